use hipkern::prelude::*;

#[hip_kernel(elementwise, block = 64)]
fn with_a_block(out: &mut f32) {
    *out = 1.0;
}

#[hip_kernel(elementwise)]
fn without_an_output(_x: &f32) {}

#[hip_kernel(elementwise)]
fn writes_a_slice(out: &mut f32, all: &mut [f32]) {
    all[0] = *out;
}

#[hip_kernel]
fn borrowed(_x: &gpu::Tensor<f32, 2>) {}

#[hip_kernel(tune(BLOCKS = [32, 64]))]
fn misspelt<const BLOCK: u32>() {}

#[hip_kernel(tune(N = []))]
fn without_values<const N: u32>() {}

#[hip_kernel(elementwise)]
fn double(x: &f32, out: &mut f32) {
    *out = 2.0 * x;
}

fn arguments(stream: &Stream, x: &Buffer<f32>, halves: &mut Buffer<f16>) -> hipkern::Result<()> {
    double(stream, x, halves)?;
    double(stream, x, &mut x.tensor([4])?)
}

fn main() {}
