//! One host thread's part in checking a launch: the clock of its block, and the block's barriers.

use std::cell::{Cell, UnsafeCell};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::Ordering;

use super::abi::{Area, Finding, Kind, NO_SITE, State};
use super::{Session, note_buffer};
use crate::driver::cpu::abi::{Request, WaitKind};
use crate::error::FaultKind;
use crate::sync::lock;

pub(in crate::driver::cpu) struct Watch<'a> {
    session: &'a Session<'a>,
    /// The hooks change it while a kernel's thread runs, and this type does while none does.
    state: UnsafeCell<State>,
    /// The lines of the barriers that the block has passed.
    passed: Cell<Vec<u32>>,
    /// For the state's `skipped_site`: the barrier's site, a thread that waited, and the one that did not.
    skipped: Cell<(u32, u32, u32)>,
}

impl<'a> Watch<'a> {
    /// The hooks get its address, so it must stay in its box.
    pub fn new(session: &'a Session<'a>) -> Box<Self> {
        // SAFETY: every field is a number, a pointer or an optional function.
        let state = UnsafeCell::new(unsafe { std::mem::zeroed() });
        let watch = Box::new(Self { session, state, passed: Cell::default(), skipped: Cell::default() });
        watch.change(|state| {
            state.code = session.reach.layout.base;
            state.lock = if session.launch.geometry.cooperative { session.hooks_lock.as_ptr() } else { null_mut() };
            (state.fences, state.fence_mask) = (session.fences.as_ptr() as *mut u32, session.fences.len() as u32 - 1);
            (state.first_round, state.round) = (session.first_round, session.first_round);
            state.find = Some(find);
            state.found = Some(found);
            state.heap = Some(heap);
        });
        watch
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        // SAFETY: the hooks run on this thread, so none is running now, and no caller nests.
        change(unsafe { &mut *self.state.get() })
    }

    /// What the hooks are given.
    pub fn state(&self) -> *mut c_void {
        self.state.get().cast()
    }

    pub fn start_block(&self, block: u64) {
        self.passed.take();
        self.change(|state| {
            (state.host, state.block, state.skipped_site) = (std::ptr::from_ref(self).cast(), block as u32, NO_SITE);
            (state.now, state.barrier_time, state.fence_time, state.listening) = (0, 0, 0, 0);
        });
    }

    /// A thread has ended at a failed check. What the others do without it proves nothing.
    pub fn thread_failed(&self) {
        lock(&self.session.verdict).settled = true;
    }

    pub fn wave_met(&self, threads: impl Iterator<Item = usize>) {
        self.change(|state| {
            state.now = state.now.saturating_add(1);
            threads.for_each(|thread| state.threads[thread].wave_time = state.now);
        });
    }

    /// Every live thread is at a barrier, as `requests` say, and is about to go on.
    pub fn block_met(&self, requests: &[Option<Request>]) {
        let session = self.session;
        let Some(first) = requests.iter().flatten().next() else { return };
        let mut passed = self.passed.take();
        self.change(|state| {
            let site_of = |request: &Request| state.threads[request.thread as usize].wait_site;
            let (site, layout) = (site_of(first), session.reach.layout);
            if let Some(other) = requests.iter().flatten().find(|other| other.is_apart_from(first)) {
                let (other, waits_at) = (session.thread(state.block, other.thread), layout.locate(site_of(other)));
                let kind = FaultKind::DivergentBarrier { other, waits_at };
                session.report(session.thread(state.block, first.thread), site, kind);
            }

            // A thread may return ahead of a barrier. It went around the barrier instead if its last
            // access stands further down, and is one that the waiting threads have yet to make.
            let threads = &mut state.threads[..requests.len()];
            let line = layout.line(site).map_or(first.line, |(_, line)| line);
            if !passed.contains(&line) {
                passed.push(line);
                let reached =
                    requests.iter().flatten().fold(0, |all, request| all | threads[request.thread as usize].sites);
                let is_behind = |last: u32| {
                    let lines = layout.line(site).zip(layout.line(last));
                    reached >> (last % 64) & 1 == 0 && lines.is_some_and(|(at, last)| at.0 == last.0 && at.1 < last.1)
                };
                let mut ended = (0..requests.len()).filter(|&thread| requests[thread].is_none());
                if let Some(thread) =
                    ended.find(|&thread| threads[thread].sites != 0 && is_behind(threads[thread].last_site))
                {
                    state.skipped_site = threads[thread].last_site;
                    self.skipped.set((site, first.thread, thread as u32));
                }
            }
            threads.iter_mut().for_each(|thread| thread.sites = 0);

            state.now = state.now.saturating_add(1);
            state.barrier_time = state.now;
            if requests.iter().flatten().any(|request| request.kind == WaitKind::Grid) {
                state.round = state.round.saturating_add(1);
                session.last_round.fetch_max(state.round, Ordering::Relaxed);
            }
        });
        self.passed.set(passed);
    }
}

/// # Safety
///
/// For all three: `host` is the [`Watch`] of the hook that calls, which holds any lock on the areas.
unsafe extern "C" fn find(host: *const c_void, address: u64, bytes: u64, shift: u32, anchor: u64) -> *mut Area {
    // SAFETY: the caller's duties.
    unsafe {
        let session = (*host.cast::<Watch>()).session;
        lock(&session.areas).find(&session.reach, address, bytes, shift, anchor)
    }
}

unsafe extern "C" fn heap(host: *const c_void, address: u64, bytes: u64) {
    note_buffer(address, Some(bytes).filter(|bytes| *bytes != u64::MAX));
    // SAFETY: the caller's duties.
    unsafe { lock(&(*host.cast::<Watch>()).session.areas).forget(address) }
}

unsafe extern "C" fn found(host: *const c_void, finding: *const Finding, anchor: u64) {
    // SAFETY: the caller's duties, and the finding is on its stack.
    let (watch, finding) = unsafe { (&*host.cast::<Watch>(), &*finding) };
    let session = watch.session;
    if finding.kind == Kind::Skip {
        let ((site, waited, other), block) = (watch.skipped.get(), finding.access.block);
        let kind = FaultKind::DivergentBarrier { other: session.thread(block, other), waits_at: None };
        session.report(session.thread(block, waited), site, kind);
    } else {
        session.report_access(finding, anchor);
    }
    watch.change(|state| state.muted |= 1 << finding.kind as u32);
}
