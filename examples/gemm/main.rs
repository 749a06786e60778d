//! Multiplies two matrices of `f16` on the matrix cores, in safe Rust. kernels.rs has the kernels.
//!
//! `cargo run --release --example gemm [N]`

#[path = "../common/mod.rs"]
mod common;
mod kernels;

use hipkern::prelude::*;
use kernels::{linear_gelu, matmul};

fn main() -> hipkern::Result<()> {
    let n = common::size(136, 1..=1 << 15);
    let host_a = common::random_halves(n * n);
    let host_b = common::random_halves(n * n);
    let host_bias = common::random_halves(n);

    common::skip_tuning_on_the_cpu()?;
    let stream = Device::best()?.stream()?;
    println!("product of {n} x {n} matrices on {}", stream.device());
    let a = stream.upload(&host_a)?;
    let b = stream.upload(&host_b)?;
    let bias = stream.upload(&host_bias)?;
    let mut c = stream.zeros::<f16>(n * n)?;
    // As a layer's weights do, `b` lies by columns. The kernel need not know.
    let a = a.tensor([n, n])?;
    let b = b.tensor([n, n])?.transpose(0, 1);

    let multiply = |stream: &Stream, c: &mut Buffer<f16>| {
        matmul::tuned(|t| stream.grid((n.div_ceil(t.N), n.div_ceil(t.M))), a, b, c.tensor_mut([n, n])?)
    };
    multiply(&stream, &mut c)?;
    let error = common::check_product(n, [&host_a, &host_b], &c.to_vec()?, 1e-3, |_, sum| sum);
    let timing = stream.bench(|stream| multiply(stream, &mut c))?;
    let speed = 2e-9 * (n as f64).powi(3) / timing.median().as_secs_f64();
    println!("  within {error:.1e} of the host, in {timing}: {speed:.1} GFLOP/s");

    linear_gelu::tuned(
        |t| stream.grid((n.div_ceil(t.N), n.div_ceil(t.M))),
        a,
        b,
        bias.tensor([1, n])?,
        c.tensor_mut([n, n])?,
    )?;
    // A `#[hip_device]` function runs on the host too.
    let activate = |column: usize, sum: f64| kernels::gelu(sum as f32 + host_bias[column].to_f32()).into();
    let error = common::check_product(n, [&host_a, &host_b], &c.to_vec()?, 2e-3, activate);
    println!("  with a bias and GELU: within {error:.1e} of the host");

    for target in ["gfx942", "gfx1201", "sm_90"] {
        println!("On {target}, with tiles of 128 x 128 and both matrices by rows:");
        matmul::kernel::<f16, 128, 128, 64>()
            .tile_paths(&target.parse()?)?
            .iter()
            .for_each(|line| println!("  {line}"));
    }
    Ok(())
}
