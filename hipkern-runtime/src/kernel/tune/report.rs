//! What a user sees of tuning: its progress, and a table of the candidates.

use std::fmt;
use std::io::Write;
use std::sync::{Arc, Mutex};

use crate::device::Timing;
use crate::error::Result;
use crate::runtime::Part;
use crate::settings::{Settings, Tune};
use crate::sync::lock;

/// What one tuning found. `Display` gives a table.
///
/// The module [`tuning`](crate::tuning) has an example.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The function's name.
    pub kernel: String,
    /// The device's.
    pub device: String,
    /// The length of each buffer, and the shape and the strides of each tensor.
    pub sizes: String,
    /// In the order of `name::candidates()`.
    pub candidates: Vec<Candidate>,
    /// An index into those, unless none ran through.
    pub winner: Option<usize>,
}

/// One set of values for a kernel's tuned constants.
///
/// The module [`tuning`](crate::tuning) has an example.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Candidate {
    /// As in `M=64,N=128`.
    pub values: String,
    /// Its time, or why it was skipped.
    pub timing: Result<Timing>,
}

/// How far a tuning has come.
///
/// The module [`tuning`](crate::tuning) has an example.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The function's name.
    pub kernel: &'static str,
    /// What it is at.
    pub stage: Stage,
    /// The steps of that stage so far.
    pub done: usize,
    /// All of them.
    pub total: usize,
}

/// A part of a tuning.
///
/// The module [`tuning`](crate::tuning) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// The candidates are compiled and loaded.
    Compiling,
    /// They are run.
    Timing,
}

type Listener = Arc<dyn Fn(&Progress) + Send + Sync>;

#[derive(Default)]
struct Seen {
    listener: Mutex<Option<Listener>>,
    reports: Mutex<Vec<Report>>,
}

impl Part for Seen {}

/// Has `listener` called at each step of every tuning from now on, in place of any earlier one.
pub fn on_progress(listener: impl Fn(&Progress) + Send + Sync + 'static) {
    *lock(&Seen::get().listener) = Some(Arc::new(listener));
}

/// Those of this process's tunings, oldest first. A winner that was stored has none.
pub fn reports() -> Vec<Report> {
    lock(&Seen::get().reports).clone()
}

pub(super) fn tell(progress: &Progress, settings: &Settings) {
    if settings.tune == Tune::Show {
        let Progress { kernel, stage, done, total } = progress;
        let stage = if *stage == Stage::Compiling { "compiling" } else { "timing" };
        let end = if done == total { "\n" } else { "" };
        _ = write!(std::io::stderr(), "\rhipkern: tuning `{kernel}`, {stage} {done} of {total}{end}");
    }
    let listener = lock(&Seen::get().listener).clone();
    listener.inspect(|listener| listener(progress));
}

pub(super) fn publish(report: Report, settings: &Settings) {
    log::info!("{report}");
    if settings.tune == Tune::Show {
        _ = writeln!(std::io::stderr(), "{report}");
    }
    lock(&Seen::get().reports).push(report);
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` on {}, for {}", self.kernel, self.device, self.sizes)?;
        let width = self.candidates.iter().map(|candidate| candidate.values.len()).max().unwrap_or(0);
        for (index, Candidate { values, timing }) in self.candidates.iter().enumerate() {
            write!(f, "\n{} {values:width$}  ", if self.winner == Some(index) { '*' } else { ' ' })?;
            match timing {
                Ok(timing) => write!(f, "{timing}")?,
                Err(why) => write!(f, "skipped: {}", why.to_string().lines().next().unwrap_or_default())?,
            }
        }
        Ok(())
    }
}
