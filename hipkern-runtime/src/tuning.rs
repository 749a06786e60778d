//! The winners and the reports of kernels that have `tune(..)`.
//!
//! `name::tuned(..)` needs nothing from here. Its closure gives the launch for a candidate's values, as in
//! `|t| stream.over(n.div_ceil(t.EACH))`. `docs/speed.md` has the rest.

pub use crate::kernel::tune::report::{Candidate, Progress, Report, Stage, on_progress, reports};
pub use crate::kernel::tune::store::{export, import};
pub use crate::settings::Tune;
