//! Causal attention on the matrix cores, in safe Rust. kernel.rs has the kernel.
//!
//! `cargo run --release --example attention [LENGTH]`

#[path = "../common/mod.rs"]
mod common;
mod kernel;

use hipkern::prelude::*;
use kernel::attention;

const HEADS: usize = 4;
const DEPTH: usize = 64;

/// The result for the query in `row`, in f64. A row's head starts at the row `first`.
fn reference([q, k, v]: &[Vec<f16>; 3], first: usize, row: usize) -> impl Iterator<Item = f64> {
    let at = |all: &[f16], row: usize, index: usize| all[row * DEPTH + index].to_f64();
    let score = |key: usize| (0..DEPTH).map(|index| at(q, row, index) * at(k, key, index)).sum::<f64>();
    let weights = Vec::from_iter((first..=row).map(|key| (score(key) / (DEPTH as f64).sqrt()).exp()));
    let total: f64 = weights.iter().sum();
    (0..DEPTH).map(move |index| {
        weights.iter().zip(first..).map(|(weight, key)| weight * at(v, key, index)).sum::<f64>() / total
    })
}

fn main() -> hipkern::Result<()> {
    let length = common::size(200, 1..=1 << 16);
    let shape = [HEADS, length, DEPTH];
    let host = [(); 3].map(|()| common::random_halves(HEADS * length * DEPTH));

    common::skip_tuning_on_the_cpu()?;
    let stream = Device::best()?.stream()?;
    println!("attention over {length} tokens with {HEADS} heads on {}", stream.device());
    let [q, k, v] = [stream.upload(&host[0])?, stream.upload(&host[1])?, stream.upload(&host[2])?];
    let mut out = stream.zeros::<f16>(q.len())?;
    let attend = |stream: &Stream, out: &mut Buffer<f16>| {
        let [q, k, v] = [q.tensor(shape)?, k.tensor(shape)?, v.tensor(shape)?];
        attention::tuned::<f16, DEPTH>(|t| stream.grid((length.div_ceil(t.M), HEADS)), q, k, v, out.tensor_mut(shape)?)
    };
    attend(&stream, &mut out)?;

    // All rows of a short sequence, and a sample of a long one.
    let rows = Vec::from_iter((0..HEADS * length).step_by((length / 256) | 1));
    let all = out.to_vec()?;
    let found = Vec::from_iter(rows.iter().flat_map(|row| &all[row * DEPTH..][..DEPTH]).copied());
    let expected = Vec::from_iter(rows.iter().flat_map(|row| reference(&host, row / length * length, *row)));
    let error = common::check(&found, &expected, 2e-3);
    println!("  within {error:.1e} of the host, in {}", stream.bench(|stream| attend(stream, &mut out))?);
    Ok(())
}
