//! Runs compiler jobs where they cannot harm the caller.
//!
//! A worker is this executable, started again and taken over by a hook that runs before `main`. If hipkern is in a
//! shared library, that is preloaded.

#[cfg(any(windows, all(target_os = "linux", target_env = "gnu")))]
mod crew;
mod in_process;

use std::path::PathBuf;

use super::compiler;
use super::job::{Job, Outcome};
use super::scratch::Scratch;
use super::toolchain::Toolchain;
use crate::error::Result;
use crate::settings::Settings;

/// The stack for a thread that runs a job. Compilers recurse once for each term of an expression.
const STACK_SIZE: usize = 512 << 20;

/// Runs `job` in a worker, or in this process where there can be none.
pub(super) fn run(job: &Job, toolchain: &'static Toolchain, settings: &Settings) -> Result<Outcome> {
    #[cfg(any(windows, all(target_os = "linux", target_env = "gnu")))]
    if settings.workers > 0 && crew::can_start() {
        return crew::run(job, toolchain, settings);
    }
    let _ = settings;
    in_process::run(job, toolchain.compiler)
}

/// Runs `job` on this thread. `output` is the file that takes what this process prints, if one does.
/// `answer` comes before the job's files are removed, so that nobody waits for that.
fn run_here<T>(job: &Job, output: Option<PathBuf>, answer: impl FnOnce(Outcome) -> T) -> T {
    let scratch = Scratch::new(output);
    let run = |scratch: &Scratch| compiler::of(job.target.vendor()).run(job, scratch);
    let mut outcome = scratch.as_ref().map_err(String::clone).and_then(run).unwrap_or_else(Outcome::Broken);
    outcome.log_mut().into_iter().for_each(|log| log.retain(|c| c != '\0'));
    answer(outcome)
}
