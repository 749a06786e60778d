//! Copy, triad and dot on arrays of 1 GiB, 16 bytes at a time, with bounds checks on.

use std::cell::RefCell;

use hipkern::prelude::*;
use hipkern::vector::Float4;

use super::cube::Cube;
use crate::Outcome;
use crate::common::random;
use crate::results::{Contender, Results, in_turn};

const N: usize = 1 << 28;
const REPEATS: usize = 20;
const ROUNDS: usize = 21;

#[hip_kernel(block = 256)]
fn copy(from: &[f32], to: &mut [f32]) {
    if let Some(to) = gpu::cast_mut::<Float4>(to).get_mut(gpu::index()) {
        *to = gpu::cast(from)[gpu::index()];
    }
}

#[hip_kernel(block = 256)]
fn triad(a: f32, x: &[f32], y: &[f32], out: &mut [f32]) {
    let i = gpu::index();
    if let Some(out) = gpu::cast_mut::<Float4>(out).get_mut(i) {
        let (x, y): (Float4, Float4) = (gpu::cast(x)[i], gpu::cast(y)[i]);
        *out = Float4::new(a * x.x + y.x, a * x.y + y.y, a * x.z + y.z, a * x.w + y.w);
    }
}

#[hip_kernel(block = 256)]
fn dot(x: &[f32], y: &[f32], total: &mut [f32]) {
    let (xs, ys, mut own) = (gpu::cast::<Float4>(x), gpu::cast::<Float4>(y), 0.0);
    for i in gpu::grid_stride(xs.len()) {
        let (x, y) = (xs[i], ys[i]);
        own += (x.x * y.x + x.y * y.y) + (x.z * y.z + x.w * y.w);
    }
    let block = gpu::block_sum(own);
    if gpu::thread_rank() == 0 {
        gpu::atomic_add(&mut total[0], block);
    }
}

/// Takes the speed of `work`, which moves `arrays` of them and is given a scalar that ends at `REPEATS`.
fn speed<'a>(
    name: &'static str,
    arrays: usize,
    mut work: impl FnMut(f32) -> Outcome + 'a,
    wait: impl Fn() -> Outcome + 'a,
) -> Outcome<Contender<'a>> {
    let gigabytes = (arrays * REPEATS * N * 4) as f64 / 1e9;
    super::batches(name, REPEATS, move |i| work((i + 1) as f32), wait, move |seconds| gigabytes / seconds)
}

#[expect(clippy::unit_arg, reason = "CubeCL's launches return nothing")]
pub fn measure(stream: &Stream, results: &mut Results) -> Outcome {
    let (cube, first, second) = (Cube::open(), random(N), random(N));
    let (x, y, mut out) = (stream.upload(&first)?, stream.upload(&second)?, stream.zeros(N)?);
    let (cube_x, cube_y, cube_out) = (cube.upload(&first), cube.upload(&second), cube.upload(&vec![f32::NAN; N]));
    let (wait, cube_wait, spare) = (|| Ok(stream.synchronize()?), || cube.wait(), RefCell::new(stream.zeros(N)?));
    let driver = || speed("the driver's copy", 2, |_| Ok(stream.copy(&x, &mut *spare.borrow_mut())?), wait);
    let mut record = |name, contenders: Vec<Contender<'_>>| results.record(name, "GB/s", &in_turn(ROUNDS, contenders)?);

    stream.fill(&mut out, f32::NAN)?;
    let ours = speed("hipkern", 2, |_| Ok(copy(stream.over(N / 4), &x, &mut out)?), wait)?;
    record("Copy", vec![driver()?, ours, speed("CubeCL", 2, |_| Ok(cube.copy(&cube_x, &cube_out)), cube_wait)?])?;
    assert!(out.to_vec()? == first && cube.download(&cube_out)? == first && spare.borrow().to_vec()? == first);

    let ours = speed("hipkern", 3, |a| Ok(triad(stream.over(N / 4), a, &x, &y, &mut out)?), wait)?;
    let theirs = speed("CubeCL", 3, |a| Ok(cube.triad(a, &cube_x, &cube_y, &cube_out)), cube_wait)?;
    record("Triad", vec![driver()?, ours, theirs])?;
    let expected: Vec<_> = first.iter().zip(&second).map(|(x, y)| REPEATS as f32 * x + y).collect();
    assert!(out.to_vec()? == expected && cube.download(&cube_out)? == expected);

    let (mut total, blocks) = (stream.zeros(1)?, stream.device().limits().multiprocessors as usize * 8);
    let cube_total = cube.upload(&[0.0]);
    let ours = speed("hipkern", 2, |_| Ok(dot(stream.grid(blocks), &x, &y, &mut total)?), wait)?;
    let theirs = speed("CubeCL", 2, |_| Ok(cube.dot(blocks, &cube_x, &cube_y, &cube_total)), cube_wait)?;
    record("Dot", vec![driver()?, ours, theirs])?;
    // The totals of all those launches are too large to be exact.
    let (mut total, cube_total) = (stream.zeros(1)?, cube.upload(&[0.0]));
    dot(stream.grid(blocks), &x, &y, &mut total)?;
    cube.dot(blocks, &cube_x, &cube_y, &cube_total);
    let expected = first.iter().zip(&second).map(|(x, y)| x * y).sum::<f32>();
    assert_eq!([total.to_vec()?, cube.download(&cube_total)?], [[expected]; 2]);
    Ok(())
}
