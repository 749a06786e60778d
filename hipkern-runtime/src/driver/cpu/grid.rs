//! Spreads the blocks of a launch over the cores.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;

use once_cell::sync::OnceCell;

use super::block::Runner;
use super::check::{Checked, Session};
use super::faults::{self, FirstFault};
use super::library::Entry;
use super::stacks::Reservation;
use crate::driver::record::Sink;
use crate::driver::{Geometry, OwnedArgs};
use crate::error::{Result, Thread, error};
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
    pub kernel: Arc<Entry>,
    pub geometry: Geometry,
    /// The last is a sink.
    pub args: OwnedArgs,
    pub checked: Option<Checked>,
    pub fault: FirstFault,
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

    /// The thread of this rank in that block.
    pub fn thread(&self, block: u64, rank: u32) -> Thread {
        let [width, height, _] = self.geometry.block;
        Thread { block: self.index(block), index: [rank % width, rank / width % height, rank / width / height] }
    }

    pub fn run(&self) -> Result<()> {
        let failure = Mutex::new(None);
        let report = |result: Result<()>| result.unwrap_or_else(|error| *lock(&failure) = Some(error));
        let session = self.checked.as_ref().map(|checked| Session::new(self, checked));
        if self.geometry.cooperative {
            self.run_together(session.as_ref(), &report)
        } else if session.is_some() {
            // On one core, the checker needs no lock and finds the same fault every time.
            report(self.run_here(0..self.blocks(), session.as_ref(), None));
        } else {
            self.run_in_turn(&report)
        }
        match session.map_or(Ok(None), Session::finish).map(|found| found.or(self.fault.take())) {
            Ok(found) => {
                if let Some((fault, sink)) = found.zip(self.args.pointers().last()) {
                    // SAFETY: the last argument is a sink, whose record outlives the launch.
                    unsafe { faults::post(sink.cast::<Sink>().read(), fault) };
                }
            }
            Err(error) => report(Err(error)),
        }
        #[cfg(unix)]
        // SAFETY: a null stream means all of them. This shows what the kernel printed.
        let _ = unsafe { libc::fflush(std::ptr::null_mut()) };
        lock(&failure).take().map_or(Ok(()), Err)
    }

    fn run_here(
        &self,
        mut blocks: impl Iterator<Item = u64>,
        session: Option<&Session>,
        grid: Option<&GridBarrier>,
    ) -> Result<()> {
        let mut runner = Runner::new(self, session)?;
        blocks.try_for_each(|block| runner.run(block, grid))
    }

    fn run_in_turn(&self, report: &(impl Fn(Result<()>) + Sync)) {
        let cores = Cores::get();
        let (blocks, next) = (self.blocks(), AtomicU64::new(0));
        let batch = (blocks / (cores.count as u64 * 16)).max(1);
        let work = || {
            let batches =
                std::iter::repeat_with(|| next.fetch_add(batch, Ordering::Relaxed)).take_while(|first| *first < blocks);
            report(self.run_here(batches.flat_map(|first| first..blocks.min(first + batch)), None, None));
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
        let state = Mutex::new(Arrivals { live: self.blocks(), ..Arrivals::default() });
        let barrier = GridBarrier { state, passed: Condvar::new() };
        thread::scope(|scope| {
            for block in 0..self.blocks() {
                let barrier = &barrier;
                let run = move || {
                    report(self.run_here(block..=block, session, Some(barrier)));
                    barrier.leave(block);
                };
                if let Err(why) = thread::Builder::new().spawn_scoped(scope, run) {
                    report(Err(error!(OutOfMemory, "cannot start a thread for a block: {why}; use a smaller grid")
                        .with_source(why)));
                    barrier.leave(block);
                }
            }
        });
    }
}

/// A barrier for the blocks that have not ended.
pub(super) struct GridBarrier {
    state: Mutex<Arrivals>,
    passed: Condvar,
}

#[derive(Default)]
struct Arrivals {
    live: u64,
    arrived: u64,
    /// How often it has opened.
    round: u64,
    /// A block that has ended, and one that had when it last opened.
    ended: Option<u64>,
    missed: Option<u64>,
}

impl GridBarrier {
    /// Gives a block that ended and never came, for which a GPU would wait for ever.
    pub fn wait(&self) -> Option<u64> {
        let mut state = lock(&self.state);
        let round = state.round;
        state.arrived += 1;
        self.open_if_full(&mut state);
        self.passed.wait_while(state, |state| state.round == round).unwrap_or_else(PoisonError::into_inner).missed
    }

    fn leave(&self, block: u64) {
        let mut state = lock(&self.state);
        state.live -= 1;
        state.ended.get_or_insert(block);
        self.open_if_full(&mut state);
    }

    fn open_if_full(&self, state: &mut Arrivals) {
        if state.arrived == state.live {
            *state = Arrivals { arrived: 0, round: state.round + 1, missed: state.ended, ..*state };
            self.passed.notify_all();
        }
    }
}
