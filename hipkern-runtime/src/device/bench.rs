//! Times work on a stream by the device's own clock.

use std::fmt;
use std::time::Duration;

use super::{Buffer, Event, Stream};
use crate::error::Result;
use crate::target::Vendor;

/// How [`Stream::bench_with`] measures. The default is that of [`Stream::bench`].
///
/// [`Timing`] has an example.
#[derive(Clone, Copy, Debug)]
#[must_use = "pass it to `Stream::bench_with`"]
pub struct Bench {
    time: Duration,
    flushes: bool,
}

impl Default for Bench {
    fn default() -> Self {
        Self { time: Duration::from_millis(100), flushes: false }
    }
}

impl Bench {
    /// Measures for about so long, after a quarter of that to warm up. At first it is 100 ms.
    pub fn time(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    /// Empties the device's caches ahead of each run, by filling a buffer: 256 MiB, and on AMD 512.
    pub fn flush_cache(self) -> Self {
        Self { flushes: true, ..self }
    }
}

/// The time of one run of some work. `Display` gives the median and the quartiles.
///
/// ```
/// use std::time::Duration;
/// use hipkern::prelude::*;
///
/// let stream = Device::best()?.stream()?;
/// let mut x = stream.zeros::<f32>(1 << 16)?;
/// let briefly = hipkern::Bench::default().time(Duration::from_millis(10));
/// let timing = stream.bench_with(briefly, |stream| stream.fill(&mut x, 1.0))?;
/// println!("{timing}, or {:.0} GB/s", 4e-9 * x.len() as f64 / timing.median().as_secs_f64());
/// let [low, high] = timing.quartiles();
/// assert!((low..=high).contains(&timing.median()));
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Timing {
    /// In order, and not empty.
    samples: Vec<Duration>,
}

impl Timing {
    pub(crate) fn new(mut samples: Vec<Duration>) -> Self {
        samples.sort();
        Self { samples }
    }

    /// The middle one of the samples.
    pub fn median(&self) -> Duration {
        self.samples[self.samples.len() / 2]
    }

    /// The times that a quarter and three quarters of the samples are below.
    pub fn quartiles(&self) -> [Duration; 2] {
        [1, 3].map(|quarters| self.samples[self.samples.len() * quarters / 4])
    }

    /// Each sample, shortest first. One may be the mean of several runs.
    pub fn samples(&self) -> &[Duration] {
        &self.samples
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [low, high] = self.quartiles();
        write!(f, "{:.2?} (quartiles {low:.2?} to {high:.2?})", self.median())
    }
}

/// A pair of events takes microseconds, so a sample has as many runs as fill this.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(1);
const FEWEST_SAMPLES: u32 = 5;
const MOST: u32 = 1000;

/// How often `part` goes into `whole`.
pub(crate) fn times(whole: Duration, part: Duration) -> u32 {
    whole.div_duration_f64(part.max(Duration::from_nanos(1))) as u32
}

impl Stream {
    /// Runs `work` many times, and gives the device's time for one run. Its effects on memory add up.
    ///
    /// It compiles and warms up first. Runs follow each other at once, with the caches as the last one left
    /// them. So work that is shorter than its own launch, a few microseconds, shows as that.
    ///
    /// # Errors
    ///
    /// The first of `work`, a fault of its kernels, or inside a capture.
    pub fn bench(&self, work: impl FnMut(&Self) -> Result<()>) -> Result<Timing> {
        self.bench_with(Bench::default(), work)
    }

    /// As [`bench`](Self::bench), with `options`.
    ///
    /// # Errors
    ///
    /// As there.
    pub fn bench_with(&self, options: Bench, mut work: impl FnMut(&Self) -> Result<()>) -> Result<Timing> {
        self.not_recording("time work")?;
        let mut filler = options.flushes.then(|| self.filler()).transpose()?;
        let mut sample = |runs: u32| -> Result<[Event; 3]> {
            let before = self.record()?;
            filler.iter_mut().try_for_each(|filler| self.fill(filler, 0))?;
            let start = self.record()?;
            (0..runs).try_for_each(|_| work(self))?;
            Ok([before, start, self.record()?])
        };
        // The mean time of so many runs, with any flush.
        let mut estimate = |runs: u32| -> Result<Duration> {
            let [before, _, end] = sample(runs)?;
            self.synchronize()?;
            Ok(end.elapsed_since(&before)? / runs)
        };
        estimate(1)?;
        let mut each = estimate(1)?;
        let mut runs = 1;
        let mut warmed = each;
        while warmed < options.time / 4 {
            runs = if options.flushes { 1 } else { times(SHORTEST_SAMPLE, each).clamp(1, MOST) };
            each = estimate(runs)?;
            warmed += (each * runs).max(SHORTEST_SAMPLE / 10);
        }

        let count = times(options.time, each * runs).clamp(FEWEST_SAMPLES, MOST);
        let all = Result::<Vec<_>>::from_iter((0..=count).map(|_| sample(runs)))?;
        self.synchronize()?;
        // The first found the device idle, and so has the time that the host took to queue it.
        let samples = all[1..].iter().map(|[_, start, end]| Ok(end.elapsed_since(start)? / runs));
        Ok(Timing::new(samples.collect::<Result<_>>()?))
    }

    /// A buffer that is larger than the device's last cache. AMD's reach 256 MiB, and HIP does not report them.
    fn filler(&self) -> Result<Buffer<u32>> {
        self.zeros(if self.device().vendor() == Vendor::Amd { 128 << 20 } else { 64 << 20 })
    }
}
