//! The winners and the reports of kernels that have `tune(..)`.
//!
//! `name::tuned(..)` needs nothing from here. Its closure gives the launch for a candidate's values, as in
//! `|t| stream.over(n.div_ceil(t.EACH))`. `docs/speed.md` has the rest.
//!
//! ```
//! use hipkern::prelude::*;
//! use hipkern::tuning::{self, Stage, Tune};
//!
//! #[hip_kernel(block = BLOCK, tune(BLOCK = [64, 256]))]
//! fn double<const BLOCK: usize>(x: &mut [u32]) {
//!     for i in gpu::grid_stride(x.len()) {
//!         x[i] *= 2;
//!     }
//! }
//!
//! let mut settings = hipkern::Settings::current()?;
//! settings.tune = Tune::On;
//! settings.cache_dir = None; // so that no stored winner spares the tuning
//! settings.apply();
//! tuning::on_progress(|at| {
//!     if at.stage == Stage::Timing {
//!         println!("timing {}: {} of {}", at.kernel, at.done, at.total);
//!     }
//! });
//!
//! let stream = Device::best()?.stream()?;
//! let mut x = stream.upload(&[1; 1000])?;
//! double::tuned(|_| stream.over(1000), &mut x)?;
//! assert_eq!(x.to_vec()?, [2; 1000]); // as after one launch
//!
//! let report = &tuning::reports()[0];
//! assert!(report.candidates.iter().map(|candidate| &candidate.values).eq(["BLOCK=64", "BLOCK=256"]));
//! assert!(report.candidates[report.winner.unwrap()].timing.is_ok());
//! # Ok::<(), hipkern::Error>(())
//! ```

pub use crate::kernel::tune::report::{Candidate, Progress, Report, Stage, on_progress, reports};
pub use crate::kernel::tune::store::{export, import};
pub use crate::settings::Tune;
