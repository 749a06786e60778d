//! Keeps workers between jobs, and limits how many there are.

mod child;
mod process;
#[cfg_attr(unix, path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use process::Worker;
pub(super) use system::can_start;

use crate::compile::job::{Job, Outcome, Task};
use crate::compile::toolchain::Toolchain;
use crate::error::Result;
use crate::runtime::Part;
use crate::settings::Settings;
use crate::sync::lock;

/// An idle worker holds over 100 MB, so it is not kept longer than this.
const IDLE_LIMIT: Duration = Duration::from_secs(30);

#[derive(Default)]
struct Crew {
    workers: Mutex<Workers>,
    freed: Condvar,
}

impl Part for Crew {}

#[derive(Default)]
struct Workers {
    /// With the time at which each became idle, oldest first.
    idle: Vec<(Worker, Instant)>,
    busy: usize,
    has_reaper: bool,
}

pub(super) fn run(job: &Job, toolchain: &'static Toolchain, settings: &Settings) -> Result<Outcome> {
    let workers = Crew::get().freed.wait_while(lock(&Crew::get().workers), |workers| workers.busy >= settings.workers);
    let mut workers = workers.unwrap_or_else(PoisonError::into_inner);
    workers.busy += 1;
    workers.idle.retain_mut(|(worker, _)| worker.is_alive());
    // Two builds of LLVM do not belong in one process.
    let reusable = workers.idle.iter().rposition(|(worker, _)| worker.toolchain.identity == toolchain.identity);
    let reused = reusable.map(|index| workers.idle.remove(index).0);
    drop(workers);

    let worker = reused.map_or_else(|| Worker::start(toolchain), Ok);
    let done = worker.and_then(|mut worker| Ok((worker.run(job, settings.compile_timeout)?, worker)));

    let mut workers = lock(&Crew::get().workers);
    workers.busy -= 1;
    Crew::get().freed.notify_all();
    let (outcome, worker) = done?;
    // LLVM's own options are global, so they could reach the next job.
    let arguments = match &job.task {
        Task::Compile(unit) => &unit.arguments[..],
        Task::Assemble(assembly) => &assembly.arguments,
        Task::Disassemble(_) => &[],
    };
    if !arguments.iter().any(|argument| argument.starts_with("-mllvm")) {
        workers.idle.push((worker, Instant::now()));
        workers.has_reaper =
            workers.has_reaper || thread::Builder::new().name("hipkern-reaper".into()).spawn(reap).is_ok();
    }
    Ok(outcome)
}

fn reap() {
    loop {
        thread::sleep(IDLE_LIMIT / 2);
        let mut workers = lock(&Crew::get().workers);
        workers.idle.retain(|(_, since)| since.elapsed() < IDLE_LIMIT);
        if workers.idle.is_empty() {
            workers.has_reaper = false;
            return;
        }
    }
}
