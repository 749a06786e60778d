//! The structs of `hipkern/fault.h`, through which a kernel reports a fault.

use std::sync::atomic::AtomicU32;

/// The kind of a fault that the host keeps, because it found it itself.
pub(crate) const ON_HOST: u32 = 3;

#[derive(Default)]
#[repr(C)]
pub(crate) struct Record {
    pub claim: u64,
    pub filled: AtomicU32,
    pub kind: u32,
    pub kernel: u32,
    pub site: u32,
    pub first: u64,
    pub second: u64,
    pub ticket: u32,
    /// 1 if `thread` is an index. With 2, it is the packed index of the wave's first thread, the lane, and the
    /// block's width and height.
    pub has_thread: u32,
    pub block: [u32; 3],
    pub thread: [u32; 3],
}

impl Record {
    /// The index in its block of the thread that failed.
    pub fn thread_index(&self) -> [u32; 3] {
        if self.has_thread != 2 {
            return self.thread;
        }
        let [first, lane, sizes] = self.thread;
        let [width, height] = [sizes & 0xffff, sizes >> 16].map(|size| size.max(1));
        let rank = (first & 1023) + width * ((first >> 10 & 1023) + height * (first >> 20)) + lane;
        [rank % width, rank / width % height, rank / width / height]
    }
}

/// What a kernel is given, to report to.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Sink {
    pub record: u64,
    pub kernel: u32,
    pub shared_bytes: u32,
    pub ticket: u32,
    pub first_thread: u32,
}

#[cfg(test)]
crate::abi::mirror::mirrors! {
    "hipkern/fault.h" in "hipkern"
    struct Record = "fault_record" { claim, filled, kind, kernel, site, first, second, ticket, has_thread, block, thread }
    struct Sink = "fault_sink" { record, kernel, shared_bytes, ticket, first_thread }
    const ON_HOST => "fault_on_host";
}
