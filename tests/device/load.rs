//! Eight threads put random launches, copies and drops on four streams.

use std::sync::{Mutex, RwLock};
use std::thread;

use hipkern::prelude::*;

use crate::support::{Outcome, Trial, device_tests, integers, rng, scaled};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![matches_a_sequential_model]
}

const LEN: usize = 96;
const BUFFERS: usize = 10;

/// The order of two of these changes the result. The delay makes later work overtake it if it can.
#[hip_kernel(block = 32)]
unsafe fn stir(delay: u32, salt: u32, from: &[u32], to: &mut [u32]) {
    hip!(
        r#"
        __shared__ volatile unsigned count;
        if (threadIdx.x == 0)
            for (count = 0; count < delay;) count = count + 1;
        __syncthreads();
        for (size_t i = threadIdx.x; i < to.size(); i += 32) to[i] = to[i] * 31 + (from[i] ^ salt);
        "#
    )
}

/// A buffer, and what it holds once all work that was put on any stream so far has run.
type Pair = (Buffer<u32>, Vec<u32>);

fn step(
    rng: &mut fastrand::Rng,
    stream: &Stream,
    (from, source): &Pair,
    (to, model): &mut Pair,
) -> hipkern::Result<()> {
    let (start, salt) = (rng.usize(..LEN / 2) * rng.usize(..2), rng.u32(..));
    let part = start..if start == 0 { LEN } else { start + LEN / 2 };
    match rng.u32(..10) {
        0..5 => {
            let delay = rng.usize(..=scaled(5000)) as u32;
            unsafe { stir(stream.grid(1), delay, salt, from, &mut to.view_mut(part.clone())?)? };
            model[part]
                .iter_mut()
                .zip(source)
                .for_each(|(to, from)| *to = to.wrapping_mul(31).wrapping_add(from ^ salt));
        }
        5 | 6 => {
            stream.copy(&from.view(part.clone())?, &mut to.view_mut(part.clone())?)?;
            model[part.clone()].copy_from_slice(&source[part]);
        }
        7 => {
            stream.fill(&mut to.view_mut(part.clone())?, salt)?;
            model[part].fill(salt);
        }
        8 => {
            let mut moved = stream.zeros(LEN)?;
            stream.copy(to, &mut moved)?;
            *to = moved;
        }
        _ => assert_eq!(from.to_vec()?, *source),
    }
    Ok(())
}

fn matches_a_sequential_model(stream: &Stream) -> Outcome {
    let streams = (0..4).map(|_| stream.device().stream()).collect::<Result<Vec<_>, _>>()?;
    let pair = |seed| Ok(RwLock::new((stream.upload(&integers(seed, LEN))?, integers(seed, LEN))));
    let pairs = (0..BUFFERS).map(pair).collect::<hipkern::Result<Vec<_>>>()?;
    // Held only while a thread takes its two locks, so that no two threads wait for each other.
    let choosing = Mutex::new(());
    let work = |seed| {
        let mut rng = rng(seed);
        for _ in 0..scaled(400).max(12) {
            let from = rng.usize(..BUFFERS);
            let to = (from + rng.usize(1..BUFFERS)) % BUFFERS;
            let (from, mut to) =
                choosing.lock().map(|_choosing| (pairs[from].read().unwrap(), pairs[to].write().unwrap())).unwrap();
            let stream = &streams[rng.usize(..streams.len())];
            step(&mut rng, stream, &from, &mut to).unwrap();
        }
    };
    thread::scope(|scope| (0..8).for_each(|seed| drop(scope.spawn(move || work(seed)))));
    for (buffer, model) in pairs.into_iter().map(|pair| pair.into_inner().unwrap()) {
        assert_eq!(buffer.to_vec()?, model);
    }
    Ok(())
}
