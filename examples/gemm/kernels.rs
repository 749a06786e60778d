//! Matrix products on tiles. benches/matrices times these.

use hipkern::gpu::{Factor, Tensor, TensorMut, Tile};
use hipkern::prelude::*;

/// `c = a * b`, with sums in `f32`. A block makes `M` x `N` elements, and takes `K` of the depth at a time.
#[hip_kernel(block = if M < 128 { 128 } else { 256 }, tune(M = [16, 64, 128], N = [32, 128, 256], K = [64, 256]))]
pub fn matmul<T: Float + Factor<f32>, const M: usize, const N: usize, const K: usize>(
    a: Tensor<T, 2>,
    b: Tensor<T, 2>,
    mut c: TensorMut<T, 2>,
) {
    let block = gpu::block_idx_grouped();
    let row = block.y * M;
    let column = block.x * N;
    let mut sum = Tile::<f32, M, N>::zero();
    for (x, y) in gpu::pipeline((a.tiles_across::<M, K>(row), b.tiles_down::<K, N>(column))) {
        sum.add_product(x, y);
    }
    sum.map(T::from_f32).store(&mut c, [row, column]);
}

/// The form of GELU that GPT-2 has.
#[hip_device]
pub fn gelu(x: f32) -> f32 {
    let half = 0.5 * x;
    half.mul_add(gpu::fast_tanh(x * (x * x).mul_add(0.035_677_41, 0.797_884_6)), half)
}

/// `c = gelu(a * b + bias)`, where `bias` has one row.
#[hip_kernel(block = 2 * M, tune(M = [64, 128], N = [128, 256]))]
pub fn linear_gelu<T: Float + Factor<f32>, const M: usize, const N: usize>(
    a: Tensor<T, 2>,
    b: Tensor<T, 2>,
    bias: Tensor<T, 2>,
    mut c: TensorMut<T, 2>,
) {
    let block = gpu::block_idx_grouped();
    let row = block.y * M;
    let column = block.x * N;
    let mut sum = Tile::<f32, M, N>::zero();
    for (x, y) in gpu::pipeline((a.tiles_across::<M, 64>(row), b.tiles_down::<64, N>(column))) {
        sum.add_product(x, y);
    }
    let bias = Tile::<T, 1, N>::load(&bias, [0, column]);
    sum.zip_row(bias, |sum, bias| T::from_f32(gelu(sum + bias.to_f32()))).store(&mut c, [row, column]);
}
