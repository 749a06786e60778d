//! Capture and replay.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use hipkern::ErrorKind::{InvalidLaunch, Unsupported};
use hipkern::prelude::*;

use crate::slow::slow_copy;
use crate::support::{Outcome, POISON, Trial, device_tests, fails, integers};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![
        owns_buffers_and_arguments,
        replays_are_ordered,
        errors_leave_the_stream_usable,
        pinned_memory,
        nested
    ]
}

/// Used by one test alone, so that its first launch is inside a capture.
#[hip_kernel]
unsafe fn accumulate(factor: [u32; 2], x: &[u32], total: &mut [u32]) {
    hip!("if (threadIdx.x < total.size()) total[threadIdx.x] += factor[1] * x[threadIdx.x];")
}

fn owns_buffers_and_arguments(stream: &Stream) -> Outcome {
    let (data, mut total) = (integers(0, 100), stream.zeros(100)?);
    let graph = stream.capture(|stream| {
        let (input, mut scratch) = (stream.upload(&data.clone())?, stream.zeros(100)?);
        for factor in 1..=3 {
            unsafe { accumulate(stream.over(100), [POISON, factor], &input, &mut scratch)? };
        }
        unsafe { accumulate(stream.over(100), [POISON, 1], &scratch, &mut total) }
    })?;
    assert_eq!(total.to_vec()?, [0; 100], "nothing runs until a replay");
    let _reused = [stream.upload(&[POISON; 100])?, stream.upload(&[POISON; 100])?];
    (0..3).try_for_each(|_| stream.replay(&graph))?;
    drop(graph);
    assert_eq!(total.to_vec()?, data.iter().map(|x| x.wrapping_mul(18)).collect::<Vec<_>>());
    Ok(())
}

fn replays_are_ordered(stream: &Stream) -> Outcome {
    let (other, mut input, mut output) = (stream.device().stream()?, stream.zeros(100)?, stream.zeros(100)?);
    let graph = stream.capture(|stream| unsafe { slow_copy(stream, &input, &mut output) })?;
    for (seed, (writer, player)) in [(stream, &other), (&other, stream)].into_iter().enumerate() {
        let data = integers(seed, 100);
        for from in [writer.zeros(100)?, writer.upload(&data)?] {
            unsafe { slow_copy(writer, &from, &mut input)? };
        }
        player.replay(&graph)?;
        writer.fill(&mut input, POISON)?;
        let mut seen = vec![0; 100];
        writer.copy_to_host(&output, &mut seen)?;
        assert_eq!(seen, data);
    }
    Ok(())
}

fn errors_leave_the_stream_usable(stream: &Stream) -> Outcome {
    let mut x = stream.zeros::<u32>(3)?;
    fails(
        stream.capture(|stream| stream.fill(&mut x, 1).and(stream.synchronize())),
        Unsupported,
        &["inside a capture"],
    );
    fails(stream.capture(|stream| stream.copy_to_host(&x, &mut [0; 3])), Unsupported, &["`PinnedBuffer`"]);
    fails(stream.capture(|_| x.to_vec().map(drop)), Unsupported, &["inside a capture"]);
    let panicking = || stream.capture(|stream| stream.fill(&mut x, 2).map(|()| resume_unwind(Box::new(()))));
    assert!(catch_unwind(AssertUnwindSafe(panicking)).is_err());
    stream.replay(&stream.capture(|_| Ok::<_, hipkern::Error>(()))?)?;
    stream.fill(&mut x.view_mut(1..)?, 3)?;
    assert_eq!(x.to_vec()?, [0, 3, 3]);
    Ok(())
}

fn pinned_memory(stream: &Stream) -> Outcome {
    let (mut input, mut output) = (stream.device().pinned::<u32>(3)?, stream.device().pinned::<u32>(3)?);
    let graph = stream.capture(|stream| {
        let (mut first, mut second) = (stream.zeros(3)?, stream.zeros(3)?);
        stream.copy(&input, &mut first)?;
        unsafe { slow_copy(stream, &first, &mut second)? };
        stream.copy(&second, &mut output)
    })?;
    for round in 1..3 {
        input.write()?.fill(round);
        stream.replay(&graph)?;
        let seen = output.read()?;
        fails(stream.replay(&graph), InvalidLaunch, &["drop that guard"]);
        assert_eq!(*seen, [round; 3]);
    }
    Ok(())
}

fn nested(stream: &Stream) -> Outcome {
    let (mut x, mut y) = (stream.zeros::<f64>(600)?, stream.zeros(600)?);
    let inner = stream.capture(|stream| stream.fill(&mut x, 0.1))?;
    let outer = stream.capture(|stream| stream.replay(&inner).and_then(|()| stream.copy(&x, &mut y)))?;
    drop((inner, x));
    stream.replay(&outer)?;
    assert_eq!(y.to_vec()?, [0.1; 600]);
    Ok(())
}
