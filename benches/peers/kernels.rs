//! Memory-bound kernels in safe Rust.

use std::array;

use hipkern::gpu::{Tensor, TensorMut};
use hipkern::prelude::*;

#[hip_kernel(elementwise)]
pub fn swiglu<T: Float>(gate: &T, up: &T, out: &mut T) {
    let g = gate.to_f32();
    *out = T::from_f32(g / (1.0 + (-g).exp()) * up.to_f32());
}

#[hip_kernel(elementwise)]
pub fn widen<T: Float>(x: &T, out: &mut f32) {
    *out = x.to_f32();
}

#[hip_kernel(elementwise)]
pub fn add_bias<T: Float>(x: &T, bias: &T, out: &mut T) {
    *out = *x + *bias;
}

/// A block for each row, which it reads three times.
#[hip_kernel(block = BLOCK, tune(BLOCK = [64, 128, 256, 512, 1024]))]
pub fn looped_softmax<T: Float, const BLOCK: usize>(x: Tensor<T, 2>, mut out: TensorMut<T, 2>) {
    let x = x.row(gpu::block_idx().x);
    let out = out.row_mut(gpu::block_idx().x);
    let own = || (gpu::thread_rank()..x.len()).step_by(BLOCK);
    let most = gpu::block_max(own().map(|i| x[i].to_f32()).fold(f32::NEG_INFINITY, f32::max));
    let power = |i: usize| gpu::fast_exp(x[i].to_f32() - most);
    let scale = gpu::block_sum(own().map(power).sum::<f32>()).recip();
    for i in own() {
        out[i] = T::from_f32(power(i) * scale);
    }
}

#[hip_kernel(block = BLOCK, tune(BLOCK = [64, 128, 256, 512, 1024]))]
pub fn looped_layer_norm<T: Float, const BLOCK: usize>(
    x: Tensor<T, 2>,
    gain: &[T],
    bias: &[T],
    mut out: TensorMut<T, 2>,
) {
    let x = x.row(gpu::block_idx().x);
    let out = out.row_mut(gpu::block_idx().x);
    let own = || (gpu::thread_rank()..x.len()).step_by(BLOCK);
    let mean = gpu::block_sum(own().map(|i| x[i].to_f32()).sum::<f32>()) / x.len() as f32;
    let centred = |i: usize| x[i].to_f32() - mean;
    let variance = gpu::block_sum(own().map(|i| centred(i) * centred(i)).sum::<f32>()) / x.len() as f32;
    let scale = gpu::rsqrt(variance + 1e-5);
    for i in own() {
        out[i] = T::from_f32(centred(i) * scale * gain[i].to_f32() + bias[i].to_f32());
    }
}

/// Of two values with their places, the greater, or else the earlier.
#[hip_device]
fn better(a: (f32, u32), b: (f32, u32)) -> (f32, u32) {
    if b.0 > a.0 || b.0 == a.0 && b.1 < a.1 { b } else { a }
}

#[hip_kernel(block = BLOCK, tune(BLOCK = [64, 128, 256, 512, 1024]))]
pub fn looped_arg_max<T: Float, const BLOCK: usize>(x: Tensor<T, 2>, out: &mut [u32]) {
    let x = x.row(gpu::block_idx().x);
    let own = (gpu::thread_rank()..x.len()).step_by(BLOCK).map(|i| (x[i].to_f32(), i as u32));
    let (_, place) = gpu::block_reduce(own.fold((f32::NEG_INFINITY, u32::MAX), better), better);
    if gpu::thread_rank() == 0 {
        out[gpu::block_idx().x] = place;
    }
}

/// A block for each row, which its threads hold in registers as Triton's do.
#[hip_kernel(block = BLOCK, tune(BLOCK = [32, 64, 128, 256, 512], EACH = [8, 16, 32]))]
pub fn softmax<T: Float, const BLOCK: usize, const EACH: usize>(x: Tensor<T, 2>, mut out: TensorMut<T, 2>) {
    let row = gpu::block_idx().x;
    let own = gpu::block_load::<EACH, _>(x.row(row), T::NEG_INFINITY).map(T::to_f32);
    let most = gpu::block_max(own.into_iter().fold(f32::NEG_INFINITY, f32::max));
    let powers = own.map(|x| gpu::fast_exp(x - most));
    let scale = gpu::block_sum(powers.into_iter().sum::<f32>()).recip();
    gpu::block_store(out.row_mut(row), powers.map(|power| T::from_f32(power * scale)));
}

#[hip_kernel(block = BLOCK, tune(BLOCK = [32, 64, 128, 256, 512], EACH = [8, 16, 32]))]
pub fn layer_norm<T: Float, const BLOCK: usize, const EACH: usize>(
    x: Tensor<T, 2>,
    gain: &[T],
    bias: &[T],
    mut out: TensorMut<T, 2>,
) {
    let row = gpu::block_idx().x;
    let width = x.shape()[1];
    let places = gpu::block_places::<EACH>();
    let load = |all: &[T]| gpu::block_load::<EACH, _>(all, T::ZERO);
    let own = load(x.row(row)).map(T::to_f32);
    let mean = gpu::block_sum(own.into_iter().sum::<f32>()) / width as f32;
    let centred: [f32; EACH] = array::from_fn(|k| if places[k] < width { own[k] - mean } else { 0.0 });
    let scale = gpu::rsqrt(gpu::block_sum(centred.into_iter().map(|x| x * x).sum::<f32>()) / width as f32 + 1e-5);
    let [gain, bias] = [gain, bias].map(load);
    let result: [T; EACH] =
        array::from_fn(|k| T::from_f32((centred[k] * scale).mul_add(gain[k].to_f32(), bias[k].to_f32())));
    gpu::block_store(out.row_mut(row), result);
}

#[hip_kernel(block = BLOCK, tune(BLOCK = [32, 64, 128, 256, 512], EACH = [8, 16, 32]))]
pub fn arg_max<T: Float, const BLOCK: usize, const EACH: usize>(x: Tensor<T, 2>, out: &mut [u32]) {
    let row = gpu::block_idx().x;
    let own = gpu::block_load::<EACH, _>(x.row(row), T::NEG_INFINITY);
    let placed = own.into_iter().zip(gpu::block_places::<EACH>()).map(|(x, place)| (x.to_f32(), place as u32));
    let (_, place) = gpu::block_reduce(placed.fold((f32::NEG_INFINITY, u32::MAX), better), better);
    if gpu::thread_rank() == 0 {
        out[row] = place;
    }
}
