//! The end of a transformer's decode step: RMS norm, a 4-bit matrix times a vector, and softmax.
//!
//! `cargo run -p decode [WIDTH]`. build.rs precompiles the kernels, and one graph runs all three.

#[path = "../../common/mod.rs"]
mod common;
mod kernels;

use hipkern::prelude::*;
use kernels::{Group, gemv_q4, rms_norm, softmax};

const EPSILON: f32 = 1e-5;
const STEPS: usize = 4;

/// The probability of each token, in f64.
fn reference(hidden: &[f32], gains: &[f32], weights: &[Group]) -> Vec<f64> {
    let mean_square = hidden.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>() / hidden.len() as f64;
    let rms = (mean_square + f64::from(EPSILON)).sqrt();
    let normed: Vec<f64> = hidden.iter().zip(gains).map(|(&x, &gain)| f64::from(x) * f64::from(gain) / rms).collect();
    let unpack = |Group { scale, nibbles }| {
        let codes = nibbles.map(|byte| byte & 15).into_iter().chain(nibbles.map(|byte| byte >> 4));
        codes.map(move |code| scale.to_f64() * (f64::from(code) - 8.0))
    };
    let logit =
        |row: &[Group]| row.iter().copied().flat_map(unpack).zip(&normed).map(|(weight, x)| weight * x).sum::<f64>();
    let odds: Vec<f64> = weights.chunks(hidden.len() / 32).map(|row| logit(row).exp()).collect();
    let total: f64 = odds.iter().sum();
    odds.iter().map(|odds| odds / total).collect()
}

fn main() -> hipkern::Result<()> {
    let width = common::size(320, 1..=1 << 15).next_multiple_of(32);
    let (groups, tokens) = (width / 32, 2 * width);
    let random_vector = || (0..width).map(|_| common::random()).collect::<Vec<_>>();
    let random_group = |_| Group {
        scale: f16::from_f32(common::random() / (width as f32).sqrt()),
        nibbles: std::array::from_fn(|_| fastrand::u8(..)),
    };
    let host_gains = random_vector();
    let host_weights: Vec<Group> = (0..tokens * groups).map(random_group).collect();

    let device = Device::best()?;
    let stream = device.stream()?;
    let (gains, weights) = (stream.upload(&host_gains)?, stream.upload(&host_weights)?);
    let (mut hidden, mut normed, mut scores) = (stream.zeros(width)?, stream.zeros(width)?, stream.zeros(tokens)?);

    // SAFETY: the vectors have `width` elements, which is `32 * groups`. `scores` has `tokens`
    // elements, and `weights` has `groups` for each of those.
    let step = stream.capture(|stream| unsafe {
        rms_norm(stream.grid(1), width as u32, EPSILON, &hidden, &gains, &mut normed)?;
        gemv_q4(stream.grid(tokens), groups as u32, &weights, &normed, &mut scores)?;
        softmax(stream.grid(1), tokens as u32, &mut scores)
    })?;

    let origin = gemv_q4::kernel().compile(device.target())?.origin();
    println!("decode of width {width} for {tokens} tokens, on {device}; code: {origin:?}");
    for _ in 0..STEPS {
        // The graph keeps its buffers, so a step only changes what is in them.
        let state = random_vector();
        stream.copy_from_host(&state, &mut hidden)?;
        stream.replay(&step)?;
        let found = scores.to_vec()?;

        let error = common::check(&found, &reference(&state, &host_gains, &host_weights), 1e-4);
        let best = (0..tokens).fold(0, |best, token| if found[token] > found[best] { token } else { best });
        println!("  token {best} has the probability {:.3}; all are within {error:.1e} of the host", found[best]);
    }
    Ok(())
}
