//! Compiles the candidates, and times them on copies of what they write.

use std::cell::Cell;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use super::Request;
use super::report::{self, Candidate, Progress, Report, Stage};
use super::store::Key;
use crate::compile::{Pending, in_background};
use crate::device::bench::times;
use crate::device::scratch::Scratch;
use crate::device::{Event, Graph, Stream, Timing};
use crate::error::{ErrorKind, Result};
use crate::kernel::Kernel;
use crate::kernel::instance::launch;
use crate::runtime::Part;
use crate::settings::Settings;
use crate::sync::lock;

/// A sample has as many launches as fill this, so that its events add little. Each launch has copies of its own.
const SHORTEST_SAMPLE: Duration = Duration::from_micros(300);
const MOST_LAUNCHES: usize = 32;
/// Further copies would push each other out of the cache.
const MOST_COPIED_BYTES: usize = 16 << 20;

/// Each round's most samples, the time after which a candidate's end sooner, and how many times the best time stays in.
const ROUNDS: [(usize, Duration, f64); 3] =
    [(3, Duration::from_millis(20), 1.5), (9, Duration::from_millis(50), 1.1), (31, Duration::from_millis(100), 1.0)];

/// Held by the thread that tunes. Two would disturb each other's times.
#[derive(Default)]
struct Turns(Mutex<()>);

impl Part for Turns {}

thread_local! {
    static IS_RUNNING: Cell<bool> = const { Cell::new(false) };
}

pub(super) struct Turn {
    _guard: MutexGuard<'static, ()>,
}

pub(super) fn take_turn() -> Turn {
    let turn = Turn { _guard: lock(&Turns::get().0) };
    IS_RUNNING.set(true);
    turn
}

/// Whether this thread has the turn, and so is in a closure of the user's.
pub(super) fn is_running() -> bool {
    IS_RUNNING.get()
}

impl Drop for Turn {
    fn drop(&mut self) {
        IS_RUNNING.set(false);
    }
}

struct Trial<'a, 'b> {
    request: &'a Request<'a, 'b>,
    settings: &'a Settings,
    name: &'static str,
    /// For each candidate, its samples or why it is out.
    results: Vec<Result<Vec<Duration>>>,
    /// For each candidate, the launches of a sample. Queued one by one, short kernels would all take the host's time.
    graphs: Vec<Option<Graph>>,
}

/// The index of the winner, which is then stored. `None` if no candidate ran through.
///
/// # Safety
///
/// As for [`Tuner::launch`](super::Tuner::launch).
pub(super) unsafe fn run(request: &Request, key: &Key, settings: &Settings) -> Result<Option<usize>> {
    let stream = (request.launch_of)(0).stream;
    let tuner = request.tuner;
    let name = tuner.candidates[0].definition().name;
    let graphs = tuner.candidates.iter().map(|_| None).collect();
    let mut trial = Trial { request, settings, name, results: Vec::new(), graphs };
    trial.compile();
    if trial.results.iter().all(Result::is_err) {
        return Ok(None);
    }
    let is_contained = |index: usize| {
        tuner.candidates[index]
            .launchable_for(stream.device(), request.args)
            .is_ok_and(|own| own.writes_only_buffers(stream, request.args))
    };
    if !trial.remaining(f64::INFINITY).into_iter().all(is_contained) {
        log::warn!(
            "`{name}` is not tuned, since it may write through a `DevicePtr` or to a variable, which cannot be copied"
        );
        return Ok(Some(request.first_that_fits()));
    }
    let mut scratch = Scratch::new(stream, request.args)?;
    match scratch.restore(1) {
        Err(error) if error.kind() == ErrorKind::OutOfMemory => {
            log::warn!("`{name}` is not tuned, since there is no room for copies of its outputs: {error}");
            return Ok(Some(request.first_that_fits()));
        }
        restored => restored?,
    }
    // SAFETY: the caller's duties. The copies have the sizes, the alignment and the contents of their originals.
    unsafe { trial.time(&mut scratch)? };

    let winner = trial.remaining(1.0).first().copied();
    let shapes = request.args.iter().map(|arg| arg.sizes()).filter(|sizes| !sizes.is_empty());
    let candidate = |(index, result): (usize, Result<Vec<Duration>>)| Candidate {
        values: tuner.values(index),
        timing: result.map(Timing::new),
    };
    let report = Report {
        kernel: name.to_owned(),
        device: stream.device().name().to_owned(),
        sizes: Vec::from_iter(shapes.map(|sizes| format!("{sizes:?}"))).join(" "),
        candidates: trial.results.into_iter().enumerate().map(candidate).collect(),
        winner,
    };
    winner.inspect(|winner| key.keep(&tuner.values(*winner), &report, settings));
    report::publish(report, settings);
    Ok(winner)
}

impl Trial<'_, '_> {
    fn tell(&self, stage: Stage, done: usize, total: usize) {
        report::tell(&Progress { kernel: self.name, stage, done, total }, self.settings);
    }

    fn compile(&mut self) {
        let target = (self.request.launch_of)(0).stream.device().target();
        let candidates = &self.request.tuner.candidates;
        let start = |&kernel: &Kernel| {
            let build = kernel.build_for(target, self.request.args)?;
            let target = target.clone();
            Ok(in_background(move || kernel.code(build, &target)))
        };
        let pending: Vec<Result<_>> = candidates.iter().map(start).collect();
        for (index, code) in pending.into_iter().enumerate() {
            self.tell(Stage::Compiling, index, candidates.len());
            let compiled = match code.and_then(Pending::wait) {
                // Embedded code for any strides may do.
                Err(error) if error.kind() != ErrorKind::NoCompiler => Err(error),
                _ => self.request.check(index),
            };
            self.results.push(compiled.map(|()| Vec::new()));
        }
        self.tell(Stage::Compiling, candidates.len(), candidates.len());
    }

    /// Those that are not out, and take at most so many `times` as long as the best, the best first.
    fn remaining(&self, times: f64) -> Vec<usize> {
        let median = |samples: &Vec<Duration>| {
            if samples.is_empty() { Duration::ZERO } else { Timing::new(samples.clone()).median() }
        };
        let mut all = Vec::from_iter(
            self.results.iter().zip(0..).filter_map(|(own, index)| Some((median(own.as_ref().ok()?), index))),
        );
        all.sort();
        all.iter()
            .filter(|(time, _)| *time == all[0].0 || time.div_duration_f64(all[0].0) <= times)
            .map(|(_, index)| *index)
            .collect()
    }

    /// # Safety
    ///
    /// As for [`run`].
    unsafe fn time(&mut self, scratch: &mut Scratch) -> Result<()> {
        let mut all = self.remaining(f64::INFINITY);
        let total = all.len() + ROUNDS.len();
        let mut quickest = Duration::MAX;
        // One launch of each warms it up, and shows whether it faults.
        for (done, index) in all.iter().copied().enumerate() {
            self.tell(Stage::Timing, done, total);
            // SAFETY: the caller's duties.
            quickest = quickest.min(unsafe { self.sample(scratch, index, 1)? }.unwrap_or(quickest));
        }
        let room = (MOST_COPIED_BYTES / scratch.bytes().max(1)).clamp(1, MOST_LAUNCHES);
        let launches = (times(SHORTEST_SAMPLE, quickest) as usize).clamp(1, room);
        for (round, (most, patience, stays)) in ROUNDS.into_iter().enumerate() {
            self.tell(Stage::Timing, total - ROUNDS.len() + round, total);
            let mut spent = vec![Duration::ZERO; self.results.len()];
            // They take turns, so that a change of the clock hits them alike.
            for index in (0..most).flat_map(|_| all.clone()) {
                if spent[index] > patience || self.results[index].is_err() {
                    continue;
                }
                // SAFETY: the caller's duties.
                let time = unsafe { self.sample(scratch, index, launches)? };
                if let (Some(time), Ok(samples)) = (time, &mut self.results[index]) {
                    spent[index] += time * launches as u32;
                    samples.push(time);
                }
            }
            all = self.remaining(stays);
            if all.len() <= 1 {
                break;
            }
        }
        self.tell(Stage::Timing, total, total);
        Ok(())
    }

    /// The mean time of so many `launches` of a candidate. `None` if it failed, and so is out.
    ///
    /// # Safety
    ///
    /// As for [`run`].
    unsafe fn sample(&mut self, scratch: &mut Scratch, index: usize, launches: usize) -> Result<Option<Duration>> {
        scratch.restore(launches)?;
        let stream = &scratch.stream;
        let request = self.request;
        let launch_all = |stream: &Stream| {
            let own = (request.launch_of)(index).on(stream);
            // SAFETY: the caller's duties.
            (0..launches).try_for_each(|at| unsafe { launch(request.tuner.candidates[index], &own, &scratch.args(at)) })
        };
        let graph = &mut self.graphs[index];
        let mut queue = || -> Result<[Event; 2]> {
            if launches > 1 && graph.is_none() {
                *graph = stream.capture(launch_all).ok();
            }
            let start = stream.record()?;
            graph.as_ref().map_or_else(|| launch_all(stream), |graph| stream.replay(graph))?;
            Ok([start, stream.record()?])
        };
        let queued = queue();
        let waited = stream.synchronize();
        // A device that has failed as a whole cannot go on.
        stream.is_idle()?;
        match waited.and(queued) {
            Ok([start, end]) => Ok(Some(end.time_since(&start)? / launches as u32)),
            Err(error) => {
                self.results[index] = Err(error);
                Ok(None)
            }
        }
    }
}
