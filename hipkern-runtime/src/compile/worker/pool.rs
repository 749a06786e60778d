//! Keeps workers between jobs, and limits how many there are.

use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::process::Worker;
use crate::compile::job::{Job, Outcome};
use crate::compile::toolchain::Toolchain;
use crate::error::Result;
use crate::settings::Settings;
use crate::sync::lock;

/// An idle worker holds over 100 MB, so it is not kept longer than this.
const IDLE_LIMIT: Duration = Duration::from_secs(30);

struct Pool {
    /// With the time at which each became idle, oldest first.
    idle: Vec<(Worker, Instant)>,
    busy: usize,
    has_reaper: bool,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { idle: Vec::new(), busy: 0, has_reaper: false });
static FREED: Condvar = Condvar::new();

pub(super) fn run(job: &Job, toolchain: &'static Toolchain, settings: &Settings) -> Result<Outcome> {
    let pool = FREED.wait_while(lock(&POOL), |pool| pool.busy >= settings.workers);
    let mut pool = pool.unwrap_or_else(PoisonError::into_inner);
    pool.busy += 1;
    pool.idle.retain_mut(|(worker, _)| worker.is_alive());
    // Two vendors' builds of LLVM do not belong in one process.
    let reusable = pool.idle.iter().rposition(|(worker, _)| worker.toolchain.vendor == toolchain.vendor);
    let reused = reusable.map(|index| pool.idle.remove(index).0);
    drop(pool);

    let worker = reused.map_or_else(|| Worker::start(toolchain), Ok);
    let done = worker.and_then(|mut worker| Ok((worker.run(job, settings.compile_timeout)?, worker)));

    let mut pool = lock(&POOL);
    pool.busy -= 1;
    FREED.notify_all();
    let (outcome, worker) = done?;
    // LLVM's own options are global, so they could reach the next job.
    if !job.arguments.iter().any(|argument| argument.starts_with("-mllvm")) {
        pool.idle.push((worker, Instant::now()));
        pool.has_reaper = pool.has_reaper || thread::Builder::new().name("hipkern-reaper".into()).spawn(reap).is_ok();
    }
    Ok(outcome)
}

fn reap() {
    loop {
        thread::sleep(IDLE_LIMIT / 2);
        let mut pool = lock(&POOL);
        pool.idle.retain(|(_, since)| since.elapsed() < IDLE_LIMIT);
        if pool.idle.is_empty() {
            pool.has_reaper = false;
            return;
        }
    }
}
