//! The checker's side in the host: it tells the hooks what memory there is and when threads have
//! met, and turns the first thing that they find into a fault.

mod abi;
mod areas;
mod layout;
mod shadow;
mod watch;

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex, PoisonError};

use abi::{Finding, Kind, Mark};
pub(super) use areas::note_buffer;
use areas::{Areas, Reach};
pub(super) use layout::Layout;
pub(super) use watch::Watch;

use super::grid::Launch;
use crate::error::{Access, Fault, FaultKind, Result, Thread, bail};
use crate::runtime::Part;
use crate::sync::lock;

/// What outlives a checked launch.
#[derive(Default)]
struct Checker {
    /// The size of each allocation of the CPU device, by its address.
    buffers: Mutex<BTreeMap<u64, u64>>,
    /// What the last checked launch used, and no more.
    marks: Mutex<Option<shadow::SpareMarks>>,
}

impl Part for Checker {}

/// What a launch of checked code needs besides.
pub(super) struct Checked {
    layout: Arc<Layout>,
    words: Vec<u64>,
}

impl Checked {
    /// # Safety
    ///
    /// Each of `args` must point to as many bytes as `sizes` says.
    pub unsafe fn new(layout: &Arc<Layout>, args: &[*const c_void], sizes: &[usize]) -> Self {
        let pointers = args.iter().zip(sizes).filter(|(_, size)| **size == 8);
        // SAFETY: the caller's duty.
        let words = pointers.map(|(arg, _)| unsafe { frozen(*arg) }).collect();
        Self { layout: layout.clone(), words }
    }
}

/// # Safety
///
/// `from` must point to 8 bytes, which may be padding.
unsafe fn frozen(from: *const c_void) -> u64 {
    let mut word = 0u64;
    // SAFETY: the caller's duty.
    unsafe { (&raw mut word).cast::<u8>().copy_from(from.cast(), 8) };
    // SAFETY: the block is empty. The compiler must assume that it wrote any bytes that it likes there.
    unsafe { std::arch::asm!("/* {} */", in(reg) &raw mut word, options(nostack, preserves_flags)) };
    word
}

/// The checking of one launch.
pub(super) struct Session<'a> {
    launch: &'a Launch,
    reach: Reach<'a>,
    areas: Mutex<Areas>,
    first_round: u32,
    last_round: AtomicU32,
    hooks_lock: AtomicU32,
    fences: Vec<AtomicU32>,
    verdict: Mutex<Verdict>,
}

#[derive(Default)]
struct Verdict {
    fault: Option<Fault>,
    /// Whether nothing can replace it. After a kernel's own check has failed, there may be none.
    settled: bool,
}

impl<'a> Session<'a> {
    pub fn new(launch: &'a Launch, checked: &'a Checked) -> Self {
        let dynamic_shared = launch.geometry.shared_bytes.into();
        let areas = Areas::new();
        let first_round = areas.spare.last_round + 1;
        // Blocks that share a slot can only hide a race.
        let slots = launch.blocks().min(1 << 20).next_power_of_two();
        Self {
            launch,
            reach: Reach { layout: &checked.layout, dynamic_shared, words: &checked.words },
            areas: Mutex::new(areas),
            first_round,
            last_round: AtomicU32::new(first_round),
            hooks_lock: AtomicU32::new(0),
            fences: (0..slots).map(|_| AtomicU32::new(0)).collect(),
            verdict: Mutex::default(),
        }
    }

    /// What it has found.
    pub fn finish(self) -> Result<Option<Fault>> {
        let areas = self.areas.into_inner().unwrap_or_else(PoisonError::into_inner);
        let exhausted = areas.exhausted;
        areas.finish(self.last_round.into_inner());
        let fault = lock(&self.verdict).fault.take();
        if exhausted && fault.is_none() {
            bail!(OutOfMemory, "there is no room to check this launch; use smaller buffers, or unset HIPKERN_CHECK");
        }
        Ok(fault)
    }

    fn thread(&self, block: u32, rank: u32) -> Thread {
        self.launch.thread(block.into(), rank)
    }

    fn access(&self, mark: Mark, write: u32) -> Access {
        let (thread, location) = (self.thread(mark.block, mark.thread()), self.reach.layout.locate(mark.site()));
        Access { thread, location, write: write != 0, atomic: mark.is_atomic() }
    }

    /// Keeps the first fault. A read that came too early is more often a race than a forgotten
    /// write, so a race in the same block takes its place.
    fn report(&self, thread: Thread, site: u32, kind: FaultKind) {
        let mut verdict = lock(&self.verdict);
        let replaces = |old: &Fault| {
            let explains = matches!(kind, FaultKind::Race { .. } | FaultKind::DivergentBarrier { .. });
            explains && old.thread.is_some_and(|old| old.block == thread.block)
        };
        if !verdict.settled && verdict.fault.as_ref().is_none_or(replaces) {
            verdict.settled = !matches!(kind, FaultKind::UnwrittenShared { .. });
            let location = self.reach.layout.locate(site);
            verdict.fault = Some(Fault { kernel: String::new(), location, kind, thread: Some(thread), values: None });
        }
    }

    fn report_access(&self, finding: &Finding, anchor: u64) {
        let &Finding { address, bytes, access, .. } = finding;
        let (memory, write) = (self.reach.describe(address, anchor), finding.write != 0);
        let kind = match (finding.kind, memory) {
            (Kind::Index, _) => FaultKind::IndexOutOfRange { index: address, len: bytes },
            (Kind::Race, Some(memory)) => {
                FaultKind::Race { memory, write, other: self.access(finding.other, finding.other_write) }
            }
            (Kind::Unwritten, Some(memory)) => FaultKind::UnwrittenShared { memory },
            (_, near) => FaultKind::OutOfBounds { address, bytes, write, near },
        };
        self.report(self.thread(access.block, access.thread()), access.site(), kind);
    }
}
