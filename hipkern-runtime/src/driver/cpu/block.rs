//! Runs one block on the calling thread, with a fiber for each of its threads that waits.

use std::ffi::c_void;

use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::abi::{Block, Request, WaitKind};
use super::check::{Session, Watch};
use super::grid::{GridBarrier, Launch};
use super::shared::DynamicShared;
use super::stacks::{Stack, Stacks};
use super::traps::{Ending, Trap, Traps};
use super::wave;
use crate::error::{FaultKind, Result};

struct Fiber {
    coroutine: Coroutine<u64, Request, Ending, Stack>,
    /// That of its stack.
    region: usize,
}

/// Runs blocks one after another, and keeps its memory between them.
pub(super) struct Runner<'a> {
    launch: &'a Launch,
    stacks: Stacks,
    traps: Traps,
    shared: Option<DynamicShared>,
    /// The number of the running block.
    block: u64,
    /// For each thread of the block, its fiber and its request while it waits.
    fibers: Vec<Option<Fiber>>,
    requests: Vec<Option<Request>>,
    /// How many wait, and how many of those not at a barrier.
    waiting: usize,
    restless: usize,
    watch: Option<Box<Watch<'a>>>,
}

/// # Safety
///
/// `fiber` must be the yielder of the running fiber.
unsafe extern "C" fn wait(fiber: *const c_void, request: *const Request) -> u64 {
    // SAFETY: the kernel passes back what `start` gave it, and a request on its own stack.
    unsafe { (*fiber.cast::<Yielder<u64, Request>>()).suspend(*request) }
}

impl<'a> Runner<'a> {
    pub fn new(launch: &'a Launch, session: Option<&'a Session<'a>>) -> Result<Self> {
        let mut shared = None;
        if let Some(place) = launch.kernel.place_shared {
            let extent = shared.insert(DynamicShared::new(launch.geometry.shared_bytes)?).extent;
            // SAFETY: the library is loaded, and only keeps the address for this thread.
            unsafe { place(extent.start) };
        }
        Ok(Self {
            launch,
            stacks: Stacks::default(),
            traps: Traps::new(shared.as_ref().map(|shared| shared.extent))?,
            shared,
            block: 0,
            fibers: Vec::new(),
            requests: Vec::new(),
            waiting: 0,
            restless: 0,
            watch: session.map(Watch::new),
        })
    }

    /// Runs the block with this number. `grid` is given in a cooperative launch.
    pub fn run(&mut self, block: u64, grid: Option<&GridBarrier>) -> Result<()> {
        self.watch.iter().for_each(|watch| watch.start_block(block));
        self.block = block;
        let index = self.launch.index(block);
        let mut next = 0;
        while next < self.launch.threads() {
            let fiber = self.start(index, next)?;
            next = self.resume(fiber, 0).map_or(u32::MAX, |thread| thread + 1);
        }
        while self.waiting > 0 {
            if self.restless == 0 {
                self.release_barrier(grid);
                continue;
            }
            if !self.release_waves() && grid.is_some() {
                // Those that have paused may be waiting for another block, which needs a core.
                std::thread::yield_now();
            }
            self.release_paused();
        }
        if let Some(overrun) = self.shared.as_ref().and_then(DynamicShared::overrun) {
            self.launch.fault.found(Trap::Overrun(overrun).into(), None, None);
        }
        Ok(())
    }

    fn start(&mut self, block_idx: [u32; 3], first_thread: u32) -> Result<Fiber> {
        let entry = self.launch.kernel.run;
        let geometry = self.launch.geometry;
        let args = self.launch.args.pointers().as_ptr();
        let watch = self.watch.as_ref().map_or(std::ptr::null_mut(), |watch| watch.state());
        let stack = self.stacks.take()?;
        let region = stack.region();
        let coroutine = Coroutine::with_stack(stack, move |yielder, _| {
            let fiber = std::ptr::from_ref(yielder).cast();
            let block = Block {
                grid_dim: geometry.grid,
                block_dim: geometry.block,
                block_idx,
                first_thread,
                args,
                fiber,
                wait,
                watch,
            };
            // SAFETY: whoever launched the kernel vouched for it and for its arguments.
            unsafe { entry(&block) };
            None
        });
        Ok(Fiber { coroutine, region })
    }

    /// Runs `fiber` until it ends, or until a thread stops in it, which it returns.
    #[inline(always)]
    fn resume(&mut self, mut fiber: Fiber, answer: u64) -> Option<u32> {
        self.traps.watch(fiber.coroutine.trap_handler());
        let request = match fiber.coroutine.resume(answer) {
            CoroutineResult::Yield(request) => request,
            CoroutineResult::Return(ending) => {
                self.stacks.give(fiber.coroutine.into_stack());
                if let Some(trap) = ending {
                    self.end_block(trap.into());
                }
                return None;
            }
        };
        if matches!(request.kind, WaitKind::Exit | WaitKind::Failed) {
            self.end_thread(fiber, &request);
        } else {
            if self.fibers.is_empty() {
                self.fibers.resize_with(self.launch.threads() as usize, || None);
                self.requests.resize(self.launch.threads() as usize, None);
            }
            self.fibers[request.thread as usize] = Some(fiber);
            self.requests[request.thread as usize] = Some(request);
            self.waiting += 1;
            self.restless += usize::from(!matches!(request.kind, WaitKind::Barrier | WaitKind::Grid));
        }
        Some(request.thread)
    }

    #[cold]
    fn end_thread(&mut self, fiber: Fiber, request: &Request) {
        self.watch.iter().for_each(|watch| watch.thread_failed());
        match (request.kind, request.value) {
            (WaitKind::Exit, _) => self.launch.fault.recorded(),
            (_, align) if request.source == 1 => self.blame(request, FaultKind::Misaligned { align }),
            (_, 0) => self.blame(request, FaultKind::DivisionByZero),
            _ => self.blame(request, FaultKind::DivisionOverflow),
        }
        self.abandon(fiber);
    }

    /// After a trap nothing says which thread was running, so none of the block's goes on.
    #[cold]
    fn end_block(&mut self, kind: FaultKind) {
        self.watch.iter().for_each(|watch| watch.thread_failed());
        self.launch.fault.found(kind, None, None);
        self.abandon_all();
    }

    #[cold]
    fn blame(&self, request: &Request, kind: FaultKind) {
        let thread = self.launch.thread(self.block, request.thread);
        self.launch.fault.found(kind, self.launch.kernel.locate(request), Some(thread));
    }

    fn abandon(&mut self, mut fiber: Fiber) {
        // SAFETY: the stack holds only a kernel's frames and plain data, so nothing needs a drop.
        unsafe { fiber.coroutine.force_reset() };
        self.stacks.give(fiber.coroutine.into_stack());
    }

    fn abandon_all(&mut self) {
        for thread in 0..self.fibers.len() {
            self.fibers[thread].take().into_iter().for_each(|fiber| self.abandon(fiber));
        }
        self.requests.fill(None);
        self.waiting = 0;
        self.restless = 0;
    }

    /// Lets `thread` go on, if it waits. `is_restless` says that it does not wait at a barrier.
    fn answer(&mut self, thread: usize, answer: u64, is_restless: bool) {
        if let Some(fiber) = self.fibers[thread].take() {
            self.requests[thread] = None;
            self.waiting -= 1;
            self.restless -= usize::from(is_restless);
            self.resume(fiber, answer);
        }
    }

    /// Lets one group of lanes of each wave go on, and says whether there was any.
    fn release_waves(&mut self) -> bool {
        let lanes = self.launch.kernel.wave_size as usize;
        let mut any = false;
        for first in (0..self.requests.len()).step_by(lanes) {
            let wave = &self.requests[first..self.requests.len().min(first + lanes)];
            let path_of = |lane: usize| match &self.fibers[first + lane] {
                // SAFETY: the code records paths, and no fiber runs until they have been compared.
                Some(fiber) if self.launch.kernel.has_paths => unsafe { wave::path(fiber.region) },
                _ => &[],
            };
            if let Some((group, answers)) = wave::resolve(wave, path_of) {
                self.watch.iter().for_each(|watch| watch.wave_met(wave::lanes(group).map(|lane| first + lane)));
                wave::lanes(group).for_each(|lane| self.answer(first + lane, answers[lane], true));
                any = true;
            }
        }
        any
    }

    /// Gives each thread that has paused another turn.
    fn release_paused(&mut self) {
        for thread in 0..self.requests.len() {
            if matches!(self.requests[thread], Some(Request { kind: WaitKind::Pause, .. })) {
                self.answer(thread, 0, true);
            }
        }
    }

    /// Every live thread is at a barrier. They all go on, even from different ones, so that a
    /// wrong kernel does not hang.
    fn release_barrier(&mut self, grid: Option<&GridBarrier>) {
        self.watch.iter().for_each(|watch| watch.block_met(&self.requests));
        let Some(&first) = self.requests.iter().flatten().next() else { return };
        let mut votes = 0;
        let mut is_for_grid = false;
        let mut apart = None;
        for request in self.requests.iter().flatten() {
            votes += request.value;
            is_for_grid |= request.kind == WaitKind::Grid;
            if request.is_apart_from(&first) {
                apart.get_or_insert(request);
            }
        }
        if let Some(other) = apart {
            self.miss(&first, self.block, other.thread, Some(other));
        }
        if let Some(grid) = grid.filter(|_| is_for_grid) {
            // On a GPU, the first thread of each block waits for the other blocks.
            if let Some(block) = grid.wait().or((first.thread != 0).then_some(self.block)) {
                self.miss(&first, block, 0, None);
            }
        }
        (0..self.requests.len()).for_each(|thread| self.answer(thread, votes, false));
    }

    /// Reports that a `thread` of `block` has not come to the barrier of `request`.
    #[cold]
    fn miss(&self, request: &Request, block: u64, thread: u32, instead: Option<&Request>) {
        let waits_at = instead.and_then(|instead| self.launch.kernel.locate(instead));
        self.blame(request, FaultKind::DivergentBarrier { other: self.launch.thread(block, thread), waits_at });
    }
}

impl Drop for Runner<'_> {
    fn drop(&mut self) {
        // Threads are left waiting only when a block failed to get a stack.
        self.abandon_all();
    }
}
