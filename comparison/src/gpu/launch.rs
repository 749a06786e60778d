//! The cost of launching a kernel that does next to nothing.

use hipkern::prelude::*;

use super::cube::Cube;
use crate::Outcome;
use crate::common::raw::{Raw, args};
use crate::results::{Contender, Results, in_turn};

pub const N: usize = 256;
/// Few enough that no driver's queue fills.
const LAUNCHES: usize = 500;
const ROUNDS: usize = 600;

#[hip_kernel]
pub fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    let i = gpu::index();
    if i < y.len() {
        y[i] += a * x[i];
    }
}

#[hip_kernel]
pub unsafe fn hip_saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    hip!("size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x; if (i < y.size()) y[i] += a * x[i];")
}

/// Takes microseconds for a launch. Its factor differs from one launch to the next, and each pair adds 1.
fn batches<'a>(
    name: &'static str,
    mut launch: impl FnMut(f32) -> Outcome + 'a,
    wait: impl Fn() -> Outcome + 'a,
) -> Outcome<Contender<'a>> {
    let factor = |i: usize| if i.is_multiple_of(2) { -(i as f32) } else { i as f32 };
    super::batches(name, LAUNCHES, move |i| launch(factor(i)), wait, |seconds| seconds * 1e6 / LAUNCHES as f64)
}

pub fn measure(stream: &Stream, results: &mut Results) -> Outcome {
    let (raw, cube, x) = (Raw::new(stream), Cube::open(), stream.upload(&[1.0f32; N])?);
    let [mut by_hand, mut in_hip, mut in_rust] = [stream.zeros::<f32>(N)?, stream.zeros(N)?, stream.zeros(N)?];
    let function = raw.function(hip_saxpy::kernel().compile(stream.device().target())?.bytes(), "hip_saxpy_kernel");
    let (from, to) = (x.as_ptr_on(stream)?, by_hand.as_mut_ptr_on(stream)?);
    let (cube_x, cube_y, wait) = (cube.upload(&[1.0; N]), cube.upload(&[0.0; N]), || Ok(stream.synchronize()?));
    #[cfg(feature = "nvidia")]
    let mut others = [
        ("cudarc", super::nvidia::Saxpy::new(true)?),
        ("cudarc, no event tracking", super::nvidia::Saxpy::new(false)?),
    ];

    let launch_by_hand = |a: f32| {
        // SAFETY: the arguments are the kernel's, and both buffers have `N` elements.
        unsafe { raw.launch(function, 1, 256, args![a, from, N, to, N]) };
        Ok(())
    };
    let wait_by_hand = || {
        raw.wait();
        Ok(())
    };
    let mut contenders = vec![
        batches("raw driver calls", launch_by_hand, wait_by_hand)?,
        // SAFETY: both buffers have `N` elements.
        batches("hipkern, HIP body", |a| Ok(unsafe { hip_saxpy(stream.over(N), a, &x, &mut in_hip) }?), wait)?,
        batches("hipkern, Rust body", |a| Ok(saxpy(stream.over(N), a, &x, &mut in_rust)?), wait)?,
    ];
    #[cfg(feature = "nvidia")]
    for (name, other) in &mut others {
        let stream = other.stream.clone();
        contenders.push(batches(name, |a| other.launch(a), move || Ok(stream.synchronize()?))?);
    }
    let launch_in_cube = |a| {
        cube.saxpy(a, &cube_x, &cube_y);
        Ok(())
    };
    contenders.push(batches("CubeCL", launch_in_cube, || cube.wait())?);
    let samples = in_turn(ROUNDS, contenders)?;

    let expected = [((ROUNDS + 1) * LAUNCHES / 2) as f32; N];
    assert_eq!([by_hand.to_vec()?, in_hip.to_vec()?, in_rust.to_vec()?, cube.download(&cube_y)?], [expected; 4]);
    #[cfg(feature = "nvidia")]
    for (_, other) in &others {
        assert_eq!(other.download()?, expected);
    }
    results.record("A launch", "µs", &samples)
}
