//! Runs compiler jobs where they cannot harm the caller.
//!
//! A worker is this executable, started again and taken over by a hook that runs before `main`.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod child;
mod in_process;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod pool;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod process;

use super::job::{Job, Outcome};
use super::toolchain::Toolchain;
use crate::error::Result;
use crate::settings::Settings;

/// Runs `job` in a worker, or in this process where there can be none.
pub(super) fn run(job: &Job, toolchain: &'static Toolchain, settings: &Settings) -> Result<Outcome> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if settings.workers > 0 && child::can_start() {
        return pool::run(job, toolchain, settings);
    }
    let _ = (toolchain, settings);
    in_process::run(job)
}
