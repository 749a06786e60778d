//! Causal attention on tiles. benches/matrices times this.

use hipkern::gpu::{Factor, Tensor, TensorMut, Tile};
use hipkern::prelude::*;

/// `out = softmax(q * kᵀ / √D) * v` for each head, where a query sees the keys up to its own place.
///
/// All four have the shape `[heads, length, D]`. A block takes `M` queries, and `N` keys at a time.
#[hip_kernel(block = 2 * M, tune(M = [64, 128, 192], N = [64, 128]))]
pub fn attention<T: Float + Factor<f32>, const D: usize, const M: usize, const N: usize>(
    q: Tensor<T, 3>,
    k: Tensor<T, 3>,
    v: Tensor<T, 3>,
    mut out: TensorMut<T, 3>,
) {
    let block = gpu::block_idx_grouped();
    let head = block.y;
    // The last queries have the most to do, so they start first.
    let row = (gpu::grid_dim().x - 1 - block.x) * M;
    let scale = std::f32::consts::LOG2_E / (D as f32).sqrt();
    let queries = Tile::<T, M, D>::load(&q.at(head), [row, 0]);

    // For each query: its greatest score so far, the sum of its weights, and that of its weighted values.
    let mut top = Tile::<f32, M, 1>::filled(f32::NEG_INFINITY);
    let mut total = Tile::<f32, M, 1>::zero();
    let mut sum = Tile::<f32, M, D>::zero();
    let sources = (k.at(head).tiles_down::<N, D>(0), v.at(head).tiles_down::<N, D>(0));
    for (step, (keys, values)) in gpu::pipeline(sources).take((row + M).div_ceil(N)).enumerate() {
        let mut scores = Tile::<f32, M, N>::product(queries, keys.transpose());
        let lead = (step * N) as i32 - row as i32;
        if lead + N as i32 > 1 {
            scores =
                scores.map_indexed(|[y, x], score| if lead + x as i32 > y as i32 { f32::NEG_INFINITY } else { score });
        }
        let new_top = scores.row_max().zip_map(top, |own, top| top.max(own * scale));
        let weights = scores.zip_column(new_top, |score, top| gpu::fast_exp2(score.mul_add(scale, -top)));
        let decay = top.zip_map(new_top, |old, new| gpu::fast_exp2(old - new));
        top = new_top;
        total = total.zip_map(decay, |total, decay| total * decay).zip_map(weights.row_sum(), |old, new| old + new);
        sum = sum.zip_column(decay, |sum, decay| sum * decay);
        sum.add_product(weights.map(T::from_f32), values);
    }
    let share = total.map(f32::recip);
    sum.zip_column(share, |sum, share| T::from_f32(sum * share)).store(&mut out.at_mut(head), [row, 0]);
}
