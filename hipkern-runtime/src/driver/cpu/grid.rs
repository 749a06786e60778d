//! Spreads the blocks of a launch over the cores.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

use once_cell::sync::OnceCell;

use super::abi::EntryPoint;
use super::block::Runner;
use super::check::{Checked, Session};
use super::stacks::Reservation;
use crate::driver::{Geometry, OwnedArgs};
use crate::error::{Result, error};
use crate::runtime::Part;
use crate::settings::cores;
use crate::sync::lock;

/// The threads that help a stream's own with its blocks.
pub(super) struct Cores {
    pub count: usize,
    helpers: OnceCell<Option<rayon_core::ThreadPool>>,
}

impl Default for Cores {
    fn default() -> Self {
        Self { count: cores(), helpers: OnceCell::new() }
    }
}

impl Part for Cores {}

impl Cores {
    fn helpers(&self) -> Option<&rayon_core::ThreadPool> {
        let builder = || rayon_core::ThreadPoolBuilder::new().num_threads(self.count.max(2) - 1);
        self.helpers.get_or_init(|| builder().thread_name(|_| "hipkern-cpu".into()).build().ok()).as_ref()
    }
}

pub(super) struct Launch {
    pub entry: EntryPoint,
    pub wave_size: u32,
    pub geometry: Geometry,
    pub args: OwnedArgs,
    pub checked: Option<Checked>,
}

impl Launch {
    pub fn threads(&self) -> u32 {
        self.geometry.block.iter().product()
    }

    pub fn blocks(&self) -> u64 {
        self.geometry.grid.iter().map(|&count| u64::from(count)).product()
    }

    pub fn index(&self, block: u64) -> [u32; 3] {
        let [width, height, _] = self.geometry.grid.map(u64::from);
        if block < width {
            [block as u32, 0, 0]
        } else {
            [block % width, block / width % height, block / width / height].map(|at| at as u32)
        }
    }

    pub fn run(&self) -> Result<()> {
        let failure = Mutex::new(None);
        let report = |result: Result<()>| result.unwrap_or_else(|error| *lock(&failure) = Some(error));
        let session = self.checked.as_ref().map(|checked| Session::new(self, checked));
        if self.geometry.cooperative {
            self.run_together(session.as_ref(), &report)
        } else if session.is_some() {
            // On one core, the checker needs no lock and finds the same fault every time.
            let mut runner = Runner::new(self, session.as_ref());
            report((0..self.blocks()).try_for_each(|block| runner.run(block, None)));
        } else {
            self.run_in_turn(&report)
        }
        report(session.map_or(Ok(()), Session::finish));
        #[cfg(unix)]
        // SAFETY: a null stream means all of them. This shows what the kernel printed.
        let _ = unsafe { libc::fflush(std::ptr::null_mut()) };
        lock(&failure).take().map_or(Ok(()), Err)
    }

    fn run_in_turn(&self, report: &(impl Fn(Result<()>) + Sync)) {
        let cores = Cores::get();
        let (blocks, next) = (self.blocks(), AtomicU64::new(0));
        let batch = (blocks / (cores.count as u64 * 16)).max(1);
        let work = || {
            let mut runner = Runner::new(self, None);
            let batches =
                std::iter::repeat_with(|| next.fetch_add(batch, Ordering::Relaxed)).take_while(|first| *first < blocks);
            let mut mine = batches.flat_map(|first| first..blocks.min(first + batch));
            report(mine.try_for_each(|block| runner.run(block, None)));
        };
        let helpers = blocks.min(cores.count as u64) - 1;
        match (helpers > 0).then(|| cores.helpers()).flatten() {
            None => work(),
            Some(pool) => pool.in_place_scope(|scope| {
                for _ in 0..helpers {
                    scope.spawn(|_| drop(Reservation::new(self.threads()).inspect(|_| work())));
                }
                work();
            }),
        }
    }

    /// Shared memory is thread-local, so blocks that wait for each other need a thread each.
    fn run_together(&self, session: Option<&Session>, report: &(impl Fn(Result<()>) + Sync)) {
        let barrier = GridBarrier { state: Mutex::new((self.blocks(), 0, 0)), passed: Condvar::new() };
        thread::scope(|scope| {
            for block in 0..self.blocks() {
                let barrier = &barrier;
                let run = move || {
                    report(Runner::new(self, session).run(block, Some(barrier)));
                    barrier.leave();
                };
                if let Err(why) = thread::Builder::new().spawn_scoped(scope, run) {
                    report(Err(error!(OutOfMemory, "cannot start a thread for a block: {why}; use a smaller grid")
                        .with_source(why)));
                    barrier.leave();
                }
            }
        });
    }
}

/// A barrier for the blocks that have not ended.
pub(super) struct GridBarrier {
    /// The blocks that are live, those that have arrived, and the number of times it opened.
    state: Mutex<(u64, u64, u64)>,
    passed: Condvar,
}

impl GridBarrier {
    pub fn wait(&self) {
        let mut state = lock(&self.state);
        let round = state.2;
        state.1 += 1;
        self.open_if_full(&mut state);
        drop(self.passed.wait_while(state, |state| state.2 == round).unwrap_or_else(PoisonError::into_inner));
    }

    fn leave(&self) {
        let mut state = lock(&self.state);
        state.0 -= 1;
        self.open_if_full(&mut state);
    }

    fn open_if_full(&self, (live, arrived, round): &mut (u64, u64, u64)) {
        if arrived == live {
            (*arrived, *round) = (0, *round + 1);
            self.passed.notify_all();
        }
    }
}
