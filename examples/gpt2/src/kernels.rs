//! The kernels. A prompt goes through tiles. One token is bound by memory, and gets plain loads.

use std::array::from_fn;

use hipkern::gpu::{Tensor, TensorMut, Tile};
use hipkern::prelude::*;

use crate::gemm::gelu;

/// The width of a head.
pub const HEAD: usize = 64;
/// The greatest width of a model that [`layer_norm`] and [`project`] hold in their registers.
pub const MOST_WIDTH: usize = 1792;
/// What a layer norm adds to the variance.
pub const EPSILON: f64 = 1e-5;

// What a linear layer does with its sums.
pub const STORE: u8 = 0;
pub const GELU: u8 = 1;
pub const ADD: u8 = 2;

#[hip_kernel(elementwise)]
pub fn narrow(from: &f32, to: &mut f16) {
    *to = f16::from_f32(*from);
}

/// `x` has a row for each of `tokens`.
#[hip_kernel(elementwise)]
pub fn embed(tokens: &[usize], words: Tensor<f16, 2>, place: &f32, x: &mut f32) {
    let at = gpu::index() as u32;
    let width = words.shape()[1] as u32;
    *x = words[[tokens[(at / width) as usize], (at % width) as usize]].to_f32() + place;
}

/// This thread's share of the layer norm of `x`. The rows of `norm` are the gains and the shifts.
#[hip_device]
fn normed<const EACH: usize>(x: [f32; EACH], norm: Tensor<f32, 2>) -> [f32; EACH] {
    let gains: [f32; EACH] = gpu::block_load(norm.row(0), 0.0);
    let shifts: [f32; EACH] = gpu::block_load(norm.row(1), 0.0);
    let own = x.into_iter().fold((0.0, 0.0), |(sum, squares), x| (sum + x, squares + x * x));
    let (sum, squares) = gpu::block_reduce(own, |a, b| (a.0 + b.0, a.1 + b.1));
    let share = gpu::fast_recip(norm.shape()[1] as f32);
    let mean = sum * share;
    let scale = gpu::rsqrt((squares * share - mean * mean).max(0.0) + EPSILON as f32);
    from_fn(|at| (x[at] - mean) * scale * gains[at] + shifts[at])
}

/// A block takes a row.
#[hip_kernel(block = 64, contract, tune(EACH = [12, 16, 28]))]
pub fn layer_norm<const EACH: usize>(x: Tensor<f32, 2>, norm: Tensor<f32, 2>, mut out: TensorMut<f16, 2>) {
    let row = gpu::block_idx().x;
    let own = normed::<EACH>(gpu::block_load(x.row(row), 0.0), norm);
    gpu::block_store(out.row_mut(row), own.map(f16::from_f32));
}

/// `x * weights + bias`, and then `END`.
#[hip_kernel(block = 2 * M, tune(M = [64, 128], N = [32, 64, 128, 192], K = [64, 128]))]
pub fn linear<O: Float, const END: u8, const M: usize, const N: usize, const K: usize>(
    x: Tensor<f16, 2>,
    weights: Tensor<f16, 2>,
    bias: Tensor<f32, 2>,
    mut out: TensorMut<O, 2>,
) {
    let block = gpu::block_idx_grouped();
    let at = [block.y * M, block.x * N];
    let mut sum = Tile::<f32, M, N>::zero().zip_row(Tile::<f32, 1, N>::load(&bias, [0, at[1]]), |_, bias| bias);
    if END == ADD {
        sum = sum.zip_map(Tile::<O, M, N>::load(&out, at), |sum, old| sum + old.to_f32());
    }
    for (x, y) in gpu::pipeline((x.tiles_across::<M, K>(at[0]), weights.tiles_down::<K, N>(at[1]))) {
        sum.add_product(x, y);
    }
    sum.map(|sum| O::from_f32(if END == GELU { gelu(sum) } else { sum })).store(&mut out, at);
}

/// [`linear`] for one token, with `weights` the other way round. A block takes `ROWS` of its rows.
///
/// With `NORMS`, each block first works out the layer norm of `x`, which is quicker than a launch.
#[hip_kernel(block = BLOCK, contract, tune(EACH = [12, 16, 28], ROWS = [2, 4, 8]))]
pub fn project<
    I: Float,
    O: Float,
    const NORMS: bool,
    const END: u8,
    const BLOCK: usize,
    const EACH: usize,
    const ROWS: usize,
>(
    x: &[I],
    norm: Tensor<f32, 2>,
    weights: Tensor<f16, 2>,
    bias: &[f32],
    out: &mut [O],
) {
    let first = gpu::block_idx().x * ROWS;
    let last = weights.shape()[0] - 1;
    let rank = gpu::thread_rank();
    let has_row = rank < ROWS && first + rank <= last;
    // All loads come first, so that they overlap.
    let rows: [[f16; EACH]; ROWS] = from_fn(|by| gpu::block_load(weights.row(last.min(first + by)), f16::ZERO));
    let mut result = if has_row { bias[first + rank] } else { 0.0 };
    let old = if has_row && END == ADD { out[first + rank].to_f32() } else { 0.0 };
    let mut own = gpu::block_load::<EACH, I>(x, I::ZERO).map(I::to_f32);
    if NORMS {
        own = normed(own, norm);
    }
    let sums = rows.map(|row| row.into_iter().zip(own).fold(0.0, |sum, (weight, x)| sum + weight.to_f32() * x));
    let sums = gpu::block_reduce(sums, |a, b| from_fn(|by| a[by] + b[by]));
    for (by, sum) in sums.into_iter().enumerate() {
        result += if by == rank { sum } else { 0.0 };
    }
    if has_row {
        out[first + rank] = O::from_f32(if END == GELU { gelu(result) } else { result + old });
    }
}

/// What one load brings.
#[derive(Clone, Copy, DeviceType)]
#[repr(C, align(16))]
pub struct Pack([f16; PACK]);

const PACK: usize = 8;
/// So many lanes share a key, and a block has so many such teams.
const LANES: usize = HEAD / PACK;
const TEAMS: usize = 128;
/// A team takes so many tokens at a time.
const TURNS: usize = 4;

/// The attention of the token at `position`. A block takes a head. Each row of `cache` has a token's queries, keys and values.
#[hip_kernel(block = TEAMS * LANES, contract)]
pub fn attend(position: usize, cache: &[Pack], out: &mut [f16]) {
    let parts = gpu::shared::<[[f32; HEAD]; TEAMS]>();
    let head = gpu::block_idx().x;
    let rank = gpu::thread_rank();
    let team = rank / LANES;
    let width = gpu::grid_dim().x * LANES;
    // A later token gets no weight, so any will do for it, and no load needs a branch.
    let load =
        |token: usize, kind: usize| cache[(3 * token.min(position) + kind) * width + head * LANES + rank % LANES];
    let query = load(position, 0).0.map(|x| x.to_f32() * (std::f32::consts::LOG2_E / (HEAD as f32).sqrt()));

    // As in the attention of a prompt, for this team's tokens.
    let mut top = f32::MIN;
    let mut total = 0.0;
    let mut sums = [0.0; PACK];
    for start in (0..=position).step_by(TURNS * TEAMS) {
        let tokens: [usize; TURNS] = from_fn(|turn| start + turn * TEAMS + team);
        let keys = tokens.map(|token| load(token, 1));
        let values = tokens.map(|token| load(token, 2));
        let scores: [f32; TURNS] = from_fn(|turn| {
            let own = keys[turn].0.into_iter().zip(query).fold(0.0, |sum, (key, query)| sum + key.to_f32() * query);
            let score = gpu::lanes_reduce::<LANES, _>(own, |a, b| a + b);
            if tokens[turn] <= position { score } else { f32::NEG_INFINITY }
        });
        let new_top = scores.into_iter().fold(top, f32::max);
        let decay = gpu::fast_exp2(top - new_top);
        let weights = scores.map(|score| gpu::fast_exp2(score - new_top));
        top = new_top;
        total = total * decay + weights.into_iter().sum::<f32>();
        sums = from_fn(|at| {
            (0..TURNS).fold(sums[at] * decay, |sum, turn| sum + weights[turn] * values[turn].0[at].to_f32())
        });
    }
    let share = gpu::fast_exp2(top - gpu::block_max(top));
    gpu::store(&mut parts[team], rank % LANES * PACK, sums.map(|sum| sum * share));
    // Each lane of a team has the same weights.
    let total = gpu::block_sum(total * share) / LANES as f32;
    if rank < HEAD {
        out[head * HEAD + rank] = f16::from_f32(parts.iter().map(|part| part[rank]).sum::<f32>() / total);
    }
}
