//! The winners and the reports of kernels that have `tune(..)`.
//!
//! `name::tuned(..)` needs nothing from here. See the manual's page on speed.

pub use crate::kernel::tune::report::{Candidate, Progress, Report, Stage, on_progress, reports};
pub use crate::kernel::tune::store::{export, import};
pub use crate::settings::Tune;
