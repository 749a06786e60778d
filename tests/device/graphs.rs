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
        nested,
        arguments_change,
        faults_follow_changed_arguments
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

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Padded {
    factor: u8,
    term: u32,
}

#[hip_kernel]
fn add_at(start: usize, by: u32, x: &mut [u32]) {
    x[start + gpu::index()] += by;
}

#[hip_kernel]
fn scale(by: Padded, x: &mut [u32]) {
    x[gpu::index()] = x[gpu::index()].wrapping_mul(by.factor as u32).wrapping_add(by.term);
}

/// Values, grids, buffers and the steps themselves change at random, while earlier replays are under way on two streams.
fn arguments_change(stream: &Stream) -> Outcome {
    let other = stream.device().stream()?;
    let mut random = fastrand::Rng::with_seed(7);
    let mut expected = [integers(1, 100), integers(2, 100)];
    let mut buffers = [stream.upload(&expected[0])?, stream.upload(&expected[1])?];
    let mut graph = stream.capture(|stream| stream.fill(&mut buffers[0], POISON))?;
    for round in 0..40 {
        let start = random.usize(..50);
        let threads = random.usize(1..50);
        let by = random.u32(..3);
        let side = random.usize(..2);
        let padded = Padded { factor: random.u8(..) | 1, term: random.u32(..) };
        let scales = round % 10 < 8;
        stream.recapture(&mut graph, |stream| {
            add_at(stream.grid(threads).block(1), start, by, &mut buffers[side])?;
            add_at(stream.grid(1).block(100), 0, 1, &mut buffers[0])?;
            if scales { scale(stream.grid(1).block(100), padded, &mut buffers[1]) } else { Ok(()) }
        })?;
        let failed = stream.recapture(&mut graph, |stream| stream.fill(&mut buffers[0], 0).and(stream.synchronize()));
        fails(failed, Unsupported, &["inside a capture"]);
        [stream, &other][random.usize(..2)].replay(&graph)?;
        expected[side][start..][..threads].iter_mut().for_each(|x| *x = x.wrapping_add(by));
        expected[0].iter_mut().for_each(|x| *x = x.wrapping_add(1));
        let scaled = |x: &mut u32| *x = x.wrapping_mul(padded.factor.into()).wrapping_add(padded.term);
        expected[1].iter_mut().filter(|_| scales).for_each(scaled);
    }
    assert_eq!([buffers[0].to_vec()?, buffers[1].to_vec()?], expected);
    Ok(())
}

/// The first launch is proved, and so has no check. The changed one must have it again.
fn faults_follow_changed_arguments(stream: &Stream) -> Outcome {
    let mut x = stream.zeros(8)?;
    let mut graph = stream.capture(|stream| add_at(stream.grid(1).block(4), 0, 1, &mut x.view_mut(..4)?))?;
    for (start, is_inside) in [(0, true), (1, false), (0, true)] {
        stream.fill(&mut x, 0)?;
        stream.recapture(&mut graph, |stream| add_at(stream.grid(1).block(4), start, 1, &mut x.view_mut(..4)?))?;
        stream.replay(&graph)?;
        match x.to_vec() {
            Ok(found) => assert!(is_inside && found == [1, 1, 1, 1, 0, 0, 0, 0], "{start}: {found:?}"),
            Err(error) => assert!(!is_inside && error.to_string().contains("the index is 4"), "{start}: {error}"),
        }
        assert_eq!(x.view(4..)?.to_vec()?, [0; 4]);
    }
    Ok(())
}
