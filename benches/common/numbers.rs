//! The inputs that our kernels and their peers both get.

use hipkern::prelude::*;

/// The element at `index` of an input, from -2 to 2.
#[hip_device]
pub fn number<T: Float>(seed: usize, index: usize) -> T {
    let word = ((index + seed * 7919) as u32).wrapping_mul(2_654_435_761);
    let word = (word ^ word >> 15).wrapping_mul(739_982_445);
    T::from_f32((word >> 8) as f32 / (1 << 22) as f32 - 2.0)
}

#[hip_kernel(elementwise)]
fn fill<T: Float>(seed: usize, out: &mut T) {
    *out = number(seed, gpu::index());
}

pub fn input<T: Float>(stream: &Stream, seed: usize, count: usize) -> hipkern::Result<Buffer<T>> {
    let mut all = stream.zeros(count)?;
    fill(stream, seed, &mut all)?;
    Ok(all)
}
