//! The cost of a launch, and bandwidths. Each is a median, with the final wait.

use std::time::{Duration, Instant};

use hipkern::prelude::*;

use super::Finding;
use super::ordering::advance;
use super::rounds::expect;
use crate::output::size;

/// The seconds that `work` takes. It is repeated for about `time`, after a run that is not timed.
fn median(stream: &Stream, time: Duration, mut work: impl FnMut() -> hipkern::Result<()>) -> Finding<f64> {
    work()?;
    stream.synchronize()?;
    let mut all = Vec::new();
    let start = Instant::now();
    while all.is_empty() || start.elapsed() < time {
        let before = Instant::now();
        work()?;
        stream.synchronize()?;
        all.push(before.elapsed());
    }
    all.sort();
    Ok(all[all.len() / 2].as_secs_f64())
}

/// The greatest of `least`, four times that and so on up to `most`, whose `work` is a small part of `time`.
fn fitting(
    stream: &Stream,
    time: Duration,
    [least, most]: [usize; 2],
    mut work: impl FnMut(usize) -> hipkern::Result<()>,
) -> Finding<usize> {
    let mut count = least;
    while 4 * count <= most && median(stream, Duration::ZERO, || work(count))? < time.as_secs_f64() / 100.0 {
        count *= 4;
    }
    Ok(count)
}

pub fn launches(stream: &Stream, time: Duration) -> Finding {
    let mut x = stream.zeros(64)?;
    let mut batch = |stream: &Stream, count: usize| (0..count).try_for_each(|_| advance(stream.over(64), 1, &mut x));
    let count = fitting(stream, time, [2, 512], |count| batch(stream, count))?;
    let alone = median(stream, time / 3, || batch(stream, 1))?;
    let queued = median(stream, time / 3, || batch(stream, count))?;
    let graph = stream.capture(|stream| batch(stream, count))?;
    let replayed = median(stream, time / 3, || stream.replay(&graph))?;
    let [queued, replayed] = [queued, replayed].map(|seconds| 1e6 * seconds / count as f64);
    Ok(format!("{queued:.1} µs each among {count}, {replayed:.1} in a graph, and {:.1} alone", 1e6 * alone))
}

#[hip_kernel]
fn copy(from: &[u32], to: &mut [u32]) {
    let at = 4 * gpu::index();
    if at < to.len() {
        gpu::store(to, at, gpu::load::<[u32; 4]>(from, at));
    }
}

/// The most elements of a buffer: far more than a cache holds, and a small part of the memory.
fn most_elements(device: &Device) -> Finding<usize> {
    Ok((device.memory()?.free / 32).min(1 << 28))
}

pub fn bandwidth(stream: &Stream, time: Duration) -> Finding {
    let len = fitting(stream, time, [1024, most_elements(stream.device())?], |len| {
        copy(stream.over(len / 4), &stream.zeros(len)?, &mut stream.zeros(len)?)
    })?;
    let mut from = stream.zeros(len)?;
    let mut to = stream.zeros(len)?;
    stream.fill(&mut from, 7)?;
    let by_kernel = median(stream, time / 2, || copy(stream.over(len / 4), &from, &mut to))?;
    expect("a copy", &to, |_| 7)?;
    let by_driver = median(stream, time / 2, || stream.copy(&from, &mut to))?;
    let [by_kernel, by_driver] = [by_kernel, by_driver].map(|seconds| 8e-9 * len as f64 / seconds);
    let size = size(4 * len as u64);
    Ok(format!("{by_kernel:.1} GB/s read and written by a kernel, and {by_driver:.1} by a copy, of {size}"))
}

pub fn transfers(stream: &Stream, time: Duration) -> Finding {
    let most = most_elements(stream.device())?.min(1 << 24);
    let len = fitting(stream, time, [1024, most], |len| stream.zeros::<u32>(len)?.to_vec().map(drop))?;
    let mut pinned = stream.device().pinned::<u32>(len)?;
    let mut x = stream.zeros(len)?;
    pinned.write()?.fill(7);
    let up = median(stream, time / 2, || stream.copy(&pinned, &mut x))?;
    let down = median(stream, time / 2, || stream.copy(&x, &mut pinned))?;
    expect("an upload", &x, |_| 7)?;
    let [up, down] = [up, down].map(|seconds| 4e-9 * len as f64 / seconds);
    Ok(format!("{up:.1} GB/s to the device, and {down:.1} back, of {} of pinned memory", size(4 * len as u64)))
}
