//! Rust bodies, with their checks on, against the same algorithms in C++: `cargo bench --bench rust_kernels`.
//!
//! The speeds need a GPU. The registers need only hipRTC.

#![allow(clippy::undocumented_unsafe_blocks, clippy::missing_safety_doc, reason = "each launch fits its buffers")]

mod common;
mod kernels {
    pub mod gemm;
    pub mod hip;
    pub mod rust;
}

use common::{quartiles, random};
use hipkern::prelude::*;
use hipkern::{ErrorKind, Result, Vendor};
use kernels::gemm::{TILE, gemm};
use kernels::{hip, rust};

/// Runs `work` for `true` and for `false` in turn, and prints the speed of the former over that of the latter.
fn compare(
    stream: &Stream,
    name: &str,
    amounts: [f64; 2],
    unit: &str,
    mut work: impl FnMut(bool) -> Result<()>,
) -> Result<()> {
    const REPEATS: usize = 5;
    let mut speeds = [Vec::new(), Vec::new()];
    for round in 0..21 {
        for side in [round % 2, 1 - round % 2] {
            work(side == 0)?;
            let start = stream.record()?;
            (0..REPEATS).try_for_each(|_| work(side == 0))?;
            let end = stream.record()?;
            stream.synchronize()?;
            speeds[side].push(amounts[side] * REPEATS as f64 / end.elapsed_since(&start)?.as_secs_f64());
        }
    }
    let [low, ratio, high] = quartiles(speeds[0].iter().zip(&speeds[1]).map(|(ours, theirs)| ours / theirs).collect());
    let [ours, theirs] = speeds.map(|speeds| quartiles(speeds)[1]);
    println!("{name:<34} {ours:>8.1} against {theirs:>8.1} {unit}: {ratio:.3} (quartiles {low:.3} to {high:.3})");
    Ok(())
}

fn memory(stream: &Stream) -> Result<()> {
    const SIDE: usize = 1 << 14;
    let (n, host) = (SIDE * SIDE, random(SIDE * SIDE));
    let (x, mut y, mut total) = (stream.upload(&host)?, stream.zeros(n)?, stream.zeros(1)?);
    let (bytes, blocks) = (|passes: usize| (4 * passes * n) as f64 / 1e9, stream.device().limits().multiprocessors * 8);

    let saxpy = |y: &mut Buffer<f32>, ours| match ours {
        true => rust::saxpy(stream.over(n), 2.0, &x, y),
        false => unsafe { hip::saxpy(stream.over(n), 2.0, &x, y) },
    };
    let wide = |y: &mut Buffer<f32>, ours| match ours {
        true => rust::wide_saxpy(stream.over(n / 4), 3.0, &x, y),
        false => unsafe { hip::wide_saxpy(stream.over(n / 4), 3.0, &x, y) },
    };
    let sum = |total: &mut Buffer<f32>, ours| match ours {
        true => rust::sum(stream.grid(blocks), &x, total),
        false => unsafe { hip::sum(stream.grid(blocks), &x, total) },
    };
    let transpose = |y: &mut Buffer<f32>, ours| match ours {
        true => rust::transpose(stream.grid((SIDE / 32, SIDE / 32)), &x, y, SIDE, SIDE),
        false => unsafe { hip::transpose(stream.grid((SIDE / 32, SIDE / 32)), &x, y, SIDE, SIDE) },
    };
    let plain_transpose = |y: &mut Buffer<f32>, ours| match ours {
        true => rust::plain_transpose(stream.grid((SIDE / 32, SIDE / 32)), &x, y, SIDE, SIDE),
        false => unsafe { hip::plain_transpose(stream.grid((SIDE / 32, SIDE / 32)), &x, y, SIDE, SIDE) },
    };
    for ours in [true, false] {
        stream.fill(&mut y, 1.0).and(stream.fill(&mut total, 0.0))?;
        saxpy(&mut y, ours).and(wide(&mut y, ours)).and(sum(&mut total, ours))?;
        assert!(y.to_vec()?.iter().zip(&host).all(|(y, x)| *y == 1.0 + 5.0 * x));
        assert_eq!(total.to_vec()?, [host.iter().sum::<f32>()]);
        for transpose in [&transpose as &dyn Fn(&mut Buffer<f32>, bool) -> _, &plain_transpose] {
            stream.fill(&mut y, f32::NAN).and(transpose(&mut y, ours))?;
            assert!(y.to_vec()?.iter().enumerate().step_by(101).all(|(i, y)| *y == host[i % SIDE * SIDE + i / SIDE]));
        }
    }

    compare(stream, "saxpy", [bytes(3); 2], "GB/s", |ours| saxpy(&mut y, ours))?;
    compare(stream, "16-byte saxpy", [bytes(3); 2], "GB/s", |ours| wide(&mut y, ours))?;
    compare(stream, "16-byte saxpy against a copy", [bytes(3), bytes(2)], "GB/s", |ours| match ours {
        true => wide(&mut y, true),
        false => stream.copy(&x, &mut y),
    })?;
    compare(stream, "sum", [bytes(1); 2], "GB/s", |ours| sum(&mut total, ours))?;
    compare(stream, "transpose", [bytes(2); 2], "GB/s", |ours| transpose(&mut y, ours))?;
    compare(stream, "transpose, loads not gathered", [bytes(2); 2], "GB/s", |ours| plain_transpose(&mut y, ours))
}

fn product<const PASSES: usize>(stream: &Stream, n: usize) -> Result<()> {
    let (left, right, grid) = (random(n * n), random(n * n), stream.grid((n.div_ceil(TILE), n.div_ceil(TILE))));
    let (a, b, mut c) = (stream.upload(&left)?, stream.upload(&right)?, stream.zeros(n * n)?);
    let multiply = |c: &mut Buffer<f32>, ours| match ours {
        true => gemm::<f32>(grid, n, n, n, &a, &b, c),
        false => unsafe { hip::gemm::<PASSES>(grid, n, n, n, &a, &b, c) },
    };
    for ours in [true, false] {
        stream.fill(&mut c, f32::NAN).and(multiply(&mut c, ours))?;
        check_product(&left, &right, &c.to_vec()?, n);
    }
    compare(
        stream,
        &format!("f32 GEMM at {n}, C++ slabs of {}", 8 * PASSES),
        [2e-12 * (n as f64).powi(3); 2],
        "TFLOP/s",
        |ours| multiply(&mut c, ours),
    )
}

fn plain_product(stream: &Stream, n: usize) -> Result<()> {
    let (left, right, grid) = (random(n * n), random(n * n), stream.over((n, n)));
    let (a, b, mut c) = (stream.upload(&left)?, stream.upload(&right)?, stream.zeros(n * n)?);
    let multiply = |c: &mut Buffer<f32>, ours| match ours {
        true => rust::plain_product(grid, &a, &b, c, n),
        false => unsafe { hip::plain_product(grid, &a, &b, c, n) },
    };
    for ours in [true, false] {
        stream.fill(&mut c, f32::NAN).and(multiply(&mut c, ours))?;
        check_product(&left, &right, &c.to_vec()?, n);
    }
    compare(stream, "textbook product", [2e-12 * (n as f64).powi(3); 2], "TFLOP/s", |ours| multiply(&mut c, ours))
}

fn check_product(a: &[f32], b: &[f32], c: &[f32], n: usize) {
    let expected = |i: usize| (0..n).map(|k| a[i / n * n + k] * b[k * n + i % n]).sum::<f32>();
    assert!(c.iter().enumerate().step_by(4999).all(|(i, c)| *c == expected(i)));
}

fn registers() -> Result<()> {
    let pairs = [
        (rust::saxpy::kernel(), hip::saxpy::kernel()),
        (rust::wide_saxpy::kernel(), hip::wide_saxpy::kernel()),
        (rust::sum::kernel(), hip::sum::kernel()),
        (rust::transpose::kernel(), hip::transpose::kernel()),
        (rust::plain_product::kernel(), hip::plain_product::kernel()),
        (gemm::kernel::<f32>(), hip::gemm::kernel::<1>()),
    ];
    for target in ["gfx942".parse()?, "gfx1100".parse()?] {
        for (kernel, other) in pairs {
            let (name, ours, theirs) = (kernel.name(), kernel.resources(&target)?, other.resources(&target)?);
            let (ratio, scratch) = (f64::from(ours.vgprs) / f64::from(theirs.vgprs), ours.scratch_bytes);
            println!(
                "{name:<13} {target}: {:>3} VGPRs against {:>3}: {ratio:.2}, {scratch} bytes of scratch",
                ours.vgprs, theirs.vgprs
            );
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    match registers() {
        Err(error) if error.kind() == ErrorKind::NoCompiler => println!("no registers: there is no hipRTC"),
        result => result?,
    }
    let stream = Device::best()?.stream()?;
    if stream.device().vendor() == Vendor::Cpu {
        println!("no speeds: there is no GPU");
        return Ok(());
    }
    println!("Rust against C++ on {}", stream.device());
    memory(&stream)?;
    plain_product(&stream, 2048)?;
    product::<1>(&stream, 4096)?;
    product::<2>(&stream, 4096)?;
    product::<1>(&stream, 4001)
}
