//! Timing for the benchmarks. Each figure is a ratio within one run.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod raw;

use std::time::Instant;

pub fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// Small whole numbers, so that every sum is exact in any order.
pub fn random(len: usize) -> Vec<f32> {
    let mut rng = fastrand::Rng::new();
    (0..len).map(|_| rng.i8(-2..=2).into()).collect()
}

/// The lower quartile, the median and the upper quartile.
pub fn quartiles(mut samples: Vec<f64>) -> [f64; 3] {
    samples.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| samples[samples.len() * quarter / 4])
}

/// Times both in turn, so that drift hits them alike, and prints microseconds for one of `count`.
pub fn compare(name: &str, rounds: usize, count: usize, mut ours: impl FnMut(), mut theirs: impl FnMut()) {
    let mut pair = |round: usize| match round % 2 {
        0 => (seconds(&mut ours), seconds(&mut theirs)),
        _ => {
            let theirs = seconds(&mut theirs);
            (seconds(&mut ours), theirs)
        }
    };
    let pairs: Vec<_> = (0..rounds + 2).map(&mut pair).skip(2).collect();
    let of = |pick: fn(&(f64, f64)) -> f64| quartiles(pairs.iter().map(pick).collect());
    let ([low, ratio, high], scale) = (of(|(ours, theirs)| ours / theirs), 1e6 / count as f64);
    let (ours, theirs) = (of(|pair| pair.0)[1] * scale, of(|pair| pair.1)[1] * scale);
    println!("{name:<42} {ours:>11.3} us against {theirs:>11.3} us: {ratio:.4} (quartiles {low:.4} to {high:.4})");
}
