//! What `tuned` launches, against the best that a long run of every candidate finds.

use std::time::Duration;

use hipkern::prelude::*;
use hipkern::{Bench, ErrorKind, Launch, Result};

use crate::kernels::softmax;

const LAUNCHES: u32 = 20;

type Candidate = fn(Launch, gpu::Tensor<f16, 2>, gpu::TensorMut<f16, 2>) -> Result<()>;

fn with_block<const BLOCK: usize>() -> [Candidate; 3] {
    [
        |launch, x, out| softmax::<_, BLOCK, 8>(launch, x, out),
        |launch, x, out| softmax::<_, BLOCK, 16>(launch, x, out),
        |launch, x, out| softmax::<_, BLOCK, 32>(launch, x, out),
    ]
}

pub fn compare(stream: &Stream, numbers: &Buffer<f16>) -> Result<()> {
    let all = [with_block::<32>(), with_block::<64>(), with_block::<128>(), with_block::<256>(), with_block::<512>()];
    let long = Bench::default().time(Duration::from_millis(200));
    for shape in [[1 << 18, 200], [1 << 12, 1024], [1 << 15, 2048], [1 << 8, 4096]] {
        let x = numbers.view(..shape[0] * shape[1])?;
        let seconds = |candidate: Candidate| {
            let mut out = stream.zeros(x.len())?;
            let mut run = |stream: &Stream| candidate(stream.grid(shape[0]), x.tensor(shape)?, out.tensor_mut(shape)?);
            run(stream).and(stream.synchronize())?;
            // A graph, since the shortest take less time than their launches.
            let graph = stream.capture(|stream| (0..LAUNCHES).try_for_each(|_| run(stream)))?;
            let timing = stream.bench_with(long, |stream| stream.replay(&graph))?;
            Ok::<_, hipkern::Error>((timing.median() / LAUNCHES).as_secs_f64())
        };
        let winner = seconds(|launch, x, out| softmax::tuned(|_| launch, x, out))?;
        // Some blocks cannot hold the row.
        let fitting = all
            .concat()
            .into_iter()
            .map(seconds)
            .filter(|time| !matches!(time, Err(error) if error.kind() == ErrorKind::Fault));
        let mut times = Result::<Vec<_>>::from_iter(fitting)?;
        times.sort_by(f64::total_cmp);
        let [own, worst] = [winner, times[times.len() - 1]].map(|time| time / times[0]);
        println!(
            "softmax of {shape:?}: the winner takes {own:.3} of the best's {:.1} us, and the worst {worst:.2}",
            1e6 * times[0]
        );
    }
    Ok(())
}
