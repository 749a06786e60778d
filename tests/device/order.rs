//! Work is ordered as it was written, also where threads share a graph or a variable, and inside a capture.

use std::error::Error as _;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use hipkern::ErrorKind::{InvalidInput, Unsupported};
use hipkern::prelude::*;

use crate::support::{Outcome, Trial, device_tests, fails, scaled};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![
        replays_and_launches_lose_no_update,
        transfers_are_not_torn_by_replays,
        a_variable_is_not_torn_by_launches,
        the_outer_handle_is_recorded,
        other_threads_are_not_recorded,
        overtaking_a_capture_is_refused,
        a_capture_passes_on_its_own_errors,
    ]
    .chain(
        device_tests![|id| !id.starts_with("cpu") => an_upload_in_a_capture_has_its_data, a_second_wrapper_is_recorded],
    )
}

/// It reads, waits and writes, so that two at once lose an update.
#[hip_kernel(block = 32)]
fn slow_increment(spin: u32, x: &mut [u32]) {
    for i in gpu::grid_stride(x.len()) {
        let old = x[i];
        let mut noise = old | 1;
        for _ in 0..spin {
            noise = noise.wrapping_mul(noise) ^ 6;
        }
        x[i] = old + 1 + (noise == 0) as u32;
    }
}

fn spin() -> u32 {
    scaled(300) as u32
}

fn replays_and_launches_lose_no_update(stream: &Stream) -> Outcome {
    let [second, third] = [(); 2].map(|()| stream.device().stream().unwrap());
    let rounds = scaled(500).max(10);
    let mut x = stream.zeros::<u32>(32)?;
    let twice =
        |stream: &Stream, x: &mut Buffer<u32>| (0..2).try_for_each(|_| slow_increment(stream.grid(1), spin(), x));
    let [first_graph, second_graph] = [(); 2].map(|()| stream.capture(|stream| twice(stream, &mut x)).unwrap());
    thread::scope(|scope| {
        for (stream, graph) in [(stream, &first_graph), (&second, &first_graph), (&third, &second_graph)] {
            scope.spawn(move || (0..rounds).for_each(|_| stream.replay(graph).unwrap()));
        }
        (0..rounds).try_for_each(|round| twice([stream, &second, &third][round % 3], &mut x))
    })?;
    assert_eq!(x.to_vec()?, [8 * rounds as u32; 32]);
    Ok(())
}

/// Runs `work` over and over on another thread, while `check` runs.
fn beside(work: impl Fn() -> hipkern::Result<()> + Sync, check: impl FnOnce() -> Outcome) -> Outcome {
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                work().unwrap();
            }
        });
        let _stop = Stop(&is_done);
        check()
    })
}

fn transfers_are_not_torn_by_replays(stream: &Stream) -> Outcome {
    let other = stream.device().stream()?;
    let len = scaled(1 << 16).max(2000);
    let mut x = stream.zeros::<[u32; 3]>(len)?;
    let graph = other.capture(|other| {
        let (mut low, mut high) = x.split_at_mut(len / 2)?;
        other.fill(&mut low, [1; 3]).and(other.fill(&mut high, [1; 3]))
    })?;
    let replay = || other.replay(&graph).and_then(|()| other.synchronize());
    beside(replay, || {
        for round in 0..scaled(150).max(6) {
            match round % 3 {
                0 => stream.fill(&mut x, [2, 3, 4])?,
                1 => stream.copy_from_host(&vec![[5; 3]; len], &mut x)?,
                _ => other.fill(&mut x, [6; 3])?,
            }
            let seen = x.to_vec()?;
            assert!(seen.iter().all(|element| *element == seen[0]), "round {round}");
        }
        Ok(())
    })
}

#[hip_kernel(preamble = "__constant__ unsigned pair[2];", block = 1)]
unsafe fn compare_pair(spin: u32, torn: *mut u32) {
    hip!(
        "for (unsigned i = 0; i < spin; i++) *torn |= ((volatile unsigned*)pair)[0] != ((volatile unsigned*)pair)[1] || ((volatile unsigned*)pair)[0] != pair[1];"
    )
}

fn a_variable_is_not_torn_by_launches(stream: &Stream) -> Outcome {
    let other = stream.device().stream()?;
    let pair = compare_pair::kernel().global::<u32>(stream.device(), "pair")?;
    let torn = std::sync::Mutex::new(other.zeros::<u32>(1)?);
    let launch = || {
        unsafe { compare_pair(other.grid(1), spin(), &mut *torn.lock().unwrap()) }.and_then(|()| other.synchronize())
    };
    beside(launch, || Ok((0..scaled(500).max(6) as u32).try_for_each(|round| pair.write(stream, &[round; 2]))?))?;
    assert_eq!(torn.into_inner()?.to_vec()?, [0]);
    Ok(())
}

fn increment(stream: &Stream, x: &mut Buffer<u32>) -> hipkern::Result<()> {
    slow_increment(stream.grid(1), 0, x)
}

fn the_outer_handle_is_recorded(outer: &Stream) -> Outcome {
    let mut x = outer.zeros::<u32>(1)?;
    let mut y = outer.zeros::<u32>(1)?;
    let graph = outer.capture(|inner| {
        increment(inner, &mut x).and(increment(outer, &mut x))?;
        fails(outer.synchronize(), Unsupported, &["inside a capture"]);
        fails(outer.record(), Unsupported, &["inside a capture"]);
        fails(outer.capture(|_| increment(outer, &mut x)), Unsupported, &["another capture"]);
        outer.copy(&x, &mut y)
    })?;
    assert_eq!([x.to_vec()?, y.to_vec()?], [[0]; 2]);
    (0..3).try_for_each(|_| outer.replay(&graph))?;
    assert_eq!(y.to_vec()?, [6]);
    Ok(())
}

fn a_second_wrapper_is_recorded(stream: &Stream) -> Outcome {
    let wrapper = unsafe { Stream::from_raw(stream.device(), stream.as_raw()?)? };
    let mut x = stream.zeros::<u32>(1)?;
    let graph = stream.capture(|_| increment(&wrapper, &mut x))?;
    (0..3).try_for_each(|_| stream.replay(&graph))?;
    assert_eq!(x.to_vec()?, [3]);
    Ok(())
}

fn other_threads_are_not_recorded(outer: &Stream) -> Outcome {
    let [mut recorded, mut direct] = [(); 2].map(|()| outer.zeros::<u32>(1).unwrap());
    let graph = outer.capture(|inner| {
        let both = || increment(inner, &mut recorded).and(increment(outer, &mut direct));
        thread::scope(|scope| scope.spawn(both).join().unwrap())
    })?;
    (0..3).try_for_each(|_| outer.replay(&graph))?;
    assert_eq!([recorded.to_vec()?, direct.to_vec()?], [[3], [1]]);
    Ok(())
}

fn overtaking_a_capture_is_refused(stream: &Stream) -> Outcome {
    let side = stream.device().stream()?;
    let [mut x, mut apart] = [(); 2].map(|()| stream.zeros::<u32>(1).unwrap());
    let mut input = stream.device().pinned::<u32>(1)?;
    let words = ["ahead of the work on it that was recorded"];
    stream.capture(|stream| {
        input.write()?[0] = 1;
        stream.copy(&input, &mut x)?;
        fails(input.write(), Unsupported, &words);
        fails(side.copy(&x, &mut apart), Unsupported, &words);
        fails(side.copy_to_host(&x, &mut [0]), Unsupported, &words);
        fails(increment(&side, &mut x), Unsupported, &words);
        side.copy(&input, &mut apart)
    })?;
    assert_eq!([x.to_vec()?, apart.to_vec()?], [[0], [1]]);
    Ok(())
}

fn a_capture_passes_on_its_own_errors(stream: &Stream) -> Outcome {
    #[derive(Debug)]
    enum Own {
        Shape(usize),
        Device(hipkern::Error),
    }
    impl From<hipkern::Error> for Own {
        fn from(error: hipkern::Error) -> Self {
            Self::Device(error)
        }
    }
    assert!(matches!(stream.capture(|_| Err(Own::Shape(3))), Err(Own::Shape(3))));
    let waited = stream.capture(|stream| stream.synchronize().map_err(Own::from));
    assert!(matches!(waited, Err(Own::Device(error)) if error.kind() == Unsupported));

    let made = hipkern::Error::new(InvalidInput, "no order").with_source("x".parse::<u8>().unwrap_err());
    let error = fails(stream.capture(|_| Err(made)), InvalidInput, &["no order"]);
    assert!(error.source().is_some_and(|source| source.is::<std::num::ParseIntError>()));
    let missing = fails(Program::from_file("/no/such.hip"), InvalidInput, &[]);
    assert_eq!(
        missing.source().and_then(|why| why.downcast_ref()).map(std::io::Error::kind),
        Some(std::io::ErrorKind::NotFound)
    );
    Ok(())
}

/// As weights are that a model uploads at their first use.
fn an_upload_in_a_capture_has_its_data(stream: &Stream) -> Outcome {
    let mut weights = None;
    stream.capture(|stream| stream.upload(&[5, 6]).map(|new| weights = Some(new)))?;
    assert_eq!(weights.unwrap().to_vec()?, [5, 6]);
    Ok(())
}
