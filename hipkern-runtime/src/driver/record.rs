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
    pub has_thread: u32,
    pub block: [u32; 3],
    pub thread: [u32; 3],
}

/// What a kernel is given, to report to.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Sink {
    pub record: u64,
    pub kernel: u32,
    pub shared_bytes: u32,
    pub ticket: u32,
    pub unused: u32,
}

#[cfg(test)]
crate::abi::mirror::mirrors! {
    "hipkern/fault.h" in "hipkern"
    struct Record = "fault_record" { claim, filled, kind, kernel, site, first, second, ticket, has_thread, block, thread }
    struct Sink = "fault_sink" { record, kernel, shared_bytes, ticket, unused }
    const ON_HOST => "fault_on_host";
}
