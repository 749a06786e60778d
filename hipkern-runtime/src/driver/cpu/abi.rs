//! The structs that the executor shares with `hipkern/cpu/abi.h`.

use std::ffi::{CStr, c_char, c_void};

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
#[cfg_attr(not(test), expect(dead_code, reason = "the kernel makes these"))]
pub(super) enum WaitKind {
    Barrier,
    Grid,
    Shuffle,
    Ballot,
    /// It may be waiting for another thread, and goes on once those have had a turn.
    Pause,
    /// It has recorded a fault.
    Exit,
    /// Its division has failed: by an overflow if the value is not 0.
    Failed,
}

/// Why a thread stopped.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct Request {
    pub kind: WaitKind,
    /// Its place in the block.
    pub thread: u32,
    pub line: u32,
    /// The lane that a shuffle reads, or which of its line's barriers it is.
    pub source: u32,
    pub value: u64,
    /// The lanes that take part, or 0 for those that are in step with it.
    pub mask: u64,
    /// The name of the line's file, or null.
    pub file: *const c_char,
}

impl Request {
    pub fn file(&self) -> Option<&CStr> {
        // SAFETY: it is a literal of the kernel's library, which outlives the launch that has the request.
        (!self.file.is_null()).then(|| unsafe { CStr::from_ptr(self.file) })
    }

    /// Whether the two wait at barriers that a GPU need not take for one. Line 0 goes with any.
    #[inline]
    pub fn is_apart_from(&self, other: &Self) -> bool {
        let is_same = self.line == other.line
            && self.source == other.source
            && self.kind == other.kind
            && (self.file == other.file || self.file() == other.file());
        !is_same && self.line != 0 && other.line != 0
    }
}

#[repr(C)]
pub(super) struct Block {
    pub grid_dim: [u32; 3],
    pub block_dim: [u32; 3],
    pub block_idx: [u32; 3],
    pub first_thread: u32,
    pub args: *const *const c_void,
    pub fiber: *const c_void,
    pub wait: unsafe extern "C" fn(fiber: *const c_void, request: *const Request) -> u64,
    /// The checker's state, or null.
    pub watch: *mut c_void,
}

/// Runs a block's threads from `first_thread` on, until the last one ends or one has waited.
pub(super) type EntryPoint = unsafe extern "C" fn(*const Block);

#[cfg(test)]
crate::abi::mirror::mirrors! {
    "hipkern/cpu/abi.h" in "hipkern::cpu"
    struct Request = "wait_request" { kind, thread, line, source, value, mask, file }
    struct Block = "block" { grid_dim, block_dim, block_idx, first_thread, args, fiber, wait, watch }
    const WaitKind::Barrier => "wait_barrier";
    const WaitKind::Grid => "wait_grid";
    const WaitKind::Shuffle => "wait_shuffle";
    const WaitKind::Ballot => "wait_ballot";
    const WaitKind::Pause => "wait_pause";
    const WaitKind::Exit => "wait_exit";
    const WaitKind::Failed => "wait_failed";
}
