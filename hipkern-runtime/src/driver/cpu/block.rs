//! Runs one block on the calling thread, with a fiber for each of its threads that waits.

use std::ffi::c_void;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::abi::{Block, Request, WaitKind};
use super::check::{Session, Watch};
use super::grid::{GridBarrier, Launch};
use super::stacks::Stacks;
use super::wave;
use crate::error::Result;

type Fiber = Coroutine<u64, Request, (), DefaultStack>;

/// Runs blocks one after another, and keeps its memory between them.
pub(super) struct Runner<'a> {
    launch: &'a Launch,
    stacks: Stacks,
    /// For each thread of the block, its fiber and its request while it waits.
    fibers: Vec<Option<Fiber>>,
    requests: Vec<Option<Request>>,
    waiting: usize,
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
    pub fn new(launch: &'a Launch, session: Option<&'a Session<'a>>) -> Self {
        let watch = session.map(Watch::new);
        Self { launch, stacks: Stacks::default(), fibers: Vec::new(), requests: Vec::new(), waiting: 0, watch }
    }

    /// Runs the block with this number. `grid` is given in a cooperative launch.
    pub fn run(&mut self, block: u64, grid: Option<&GridBarrier>) -> Result<()> {
        self.watch.iter().for_each(|watch| watch.start_block(block));
        let (index, mut next) = (self.launch.index(block), 0);
        while next < self.launch.threads() {
            let fiber = self.start(index, next)?;
            next = self.resume(fiber, 0).map_or(u32::MAX, |thread| thread + 1);
        }
        while self.waiting > 0 {
            if !self.release_waves() {
                self.release_barrier(grid);
            }
        }
        Ok(())
    }

    fn start(&mut self, block_idx: [u32; 3], first_thread: u32) -> Result<Fiber> {
        let (entry, geometry, args) = (self.launch.entry, self.launch.geometry, self.launch.args.pointers().as_ptr());
        let watch = self.watch.as_ref().map_or(std::ptr::null_mut(), |watch| watch.state());
        Ok(Fiber::with_stack(self.stacks.take()?, move |yielder, _| {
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
            unsafe { entry(&block) }
        }))
    }

    /// Runs `fiber` until it ends, or until a thread stops in it, which it returns.
    fn resume(&mut self, mut fiber: Fiber, answer: u64) -> Option<u32> {
        let CoroutineResult::Yield(request) = fiber.resume(answer) else {
            self.stacks.give(fiber.into_stack());
            return None;
        };
        if request.kind == WaitKind::Exit {
            self.watch.iter().for_each(|watch| watch.thread_failed());
            self.abandon(fiber);
        } else {
            let threads = self.launch.threads() as usize;
            self.fibers.resize_with(threads, || None);
            self.requests.resize(threads, None);
            self.fibers[request.thread as usize] = Some(fiber);
            self.requests[request.thread as usize] = Some(request);
            self.waiting += 1;
        }
        Some(request.thread)
    }

    fn abandon(&mut self, mut fiber: Fiber) {
        // SAFETY: the stack holds only a kernel's frames and plain data, so nothing needs a drop.
        unsafe { fiber.force_reset() };
        self.stacks.give(fiber.into_stack());
    }

    fn answer(&mut self, thread: usize, answer: u64) {
        if let Some(fiber) = self.fibers[thread].take() {
            self.requests[thread] = None;
            self.waiting -= 1;
            self.resume(fiber, answer);
        }
    }

    /// Lets one group of lanes of each wave go on, and says whether there was any.
    fn release_waves(&mut self) -> bool {
        let (mut any, lanes) = (false, self.launch.wave_size as usize);
        for first in (0..self.requests.len()).step_by(lanes) {
            let wave = &self.requests[first..self.requests.len().min(first + lanes)];
            if let Some((group, answers)) = wave::resolve(wave) {
                self.watch.iter().for_each(|watch| watch.wave_met(wave::lanes(group).map(|lane| first + lane)));
                wave::lanes(group).for_each(|lane| self.answer(first + lane, answers[lane]));
                any = true;
            }
        }
        any
    }

    /// Every live thread is at a barrier. They all go on, even from different ones, so that a
    /// wrong kernel does not hang.
    fn release_barrier(&mut self, grid: Option<&GridBarrier>) {
        self.watch.iter().for_each(|watch| watch.block_met(&self.requests));
        let votes = self.requests.iter().flatten().map(|request| request.value).sum();
        if let Some(grid) =
            grid.filter(|_| self.requests.iter().flatten().any(|request| request.kind == WaitKind::Grid))
        {
            grid.wait();
        }
        (0..self.requests.len()).for_each(|thread| self.answer(thread, votes));
    }
}

impl Drop for Runner<'_> {
    fn drop(&mut self) {
        // Threads are left waiting only when a block failed to get a stack.
        std::mem::take(&mut self.fibers).into_iter().flatten().for_each(|fiber| self.abandon(fiber));
    }
}
