//! The structs that the checker shares with `hipkern/check/watch.h`, which explains their fields.

use std::ffi::c_void;

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Mark {
    pub round: u32,
    pub block: u32,
    pub time: u32,
    pub rest: u32,
}

impl Mark {
    pub fn thread(self) -> u32 {
        self.rest & 1023
    }

    pub fn is_atomic(self) -> bool {
        self.rest >> 10 & 1 == 1
    }

    pub fn site(self) -> u32 {
        self.rest >> 12
    }
}

#[repr(C)]
pub(super) struct Area {
    pub start: u64,
    pub bytes: u64,
    /// The writes, the reads and the second reads.
    pub tables: [*mut Mark; 3],
    pub shift: u32,
    pub shared: u32,
    pub written: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Thread {
    pub sites: u64,
    pub last_site: u32,
    pub wave_time: u32,
    pub wait_site: u32,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
#[cfg_attr(not(test), expect(dead_code, reason = "the hooks make these"))]
pub(super) enum Kind {
    Race,
    Outside,
    Unwritten,
    Index,
    Skip,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Finding {
    pub kind: Kind,
    pub write: u32,
    pub other_write: u32,
    pub access: Mark,
    pub other: Mark,
    pub address: u64,
    pub bytes: u64,
}

/// No site has this number.
pub(super) const NO_SITE: u32 = u32::MAX;

#[repr(C)]
pub(super) struct State {
    pub code: u64,
    pub lock: *mut u32,
    pub fences: *mut u32,
    pub fence_mask: u32,
    pub first_round: u32,
    pub round: u32,
    pub block: u32,
    pub thread: u32,
    pub now: u32,
    pub barrier_time: u32,
    pub fence_time: u32,
    pub listening: u32,
    pub skipped_site: u32,
    pub muted: u32,
    pub host: *const c_void,
    pub find: Option<unsafe extern "C" fn(*const c_void, u64, u64, u32, u64) -> *mut Area>,
    pub found: Option<unsafe extern "C" fn(*const c_void, *const Finding, u64)>,
    pub heap: Option<unsafe extern "C" fn(*const c_void, u64, u64)>,
    pub by_site: [*mut Area; 64],
    pub recent: [*mut Area; 16],
    pub next_recent: u32,
    pub threads: [Thread; 1024],
}

#[cfg(test)]
crate::abi::mirror::mirrors! {
    "hipkern/check/watch.h" in "hipkern::check"
    struct Mark = "mark" { round, block, time, rest }
    struct Area = "area" { start, bytes, tables = "writes", shift, shared, written }
    struct Thread = "thread_state" { sites, last_site, wave_time, wait_site }
    struct Finding = "finding" { kind, write, other_write, access, other, address, bytes }
    struct State = "watch" {
        code, lock, fences, fence_mask, first_round, round, block, thread, now, barrier_time, fence_time, listening,
        skipped_site, muted, host, find, found, heap, by_site, recent, next_recent, threads
    }
    const Kind::Race => "found_race";
    const Kind::Outside => "found_outside";
    const Kind::Unwritten => "found_unwritten";
    const Kind::Index => "found_index";
    const Kind::Skip => "found_skip";
}
