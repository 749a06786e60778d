//! What a loop over a pipeline can do, beside adding up products.

use hipkern::gpu::{Tensor, TensorMut, Tile};
use hipkern::prelude::*;

use crate::matrices::Lying::{Columns, Rows};
use crate::matrices::Matrix;
use crate::support::{Outcome, Trial, device_tests};

pub fn tests() -> Vec<Trial> {
    device_tests![loops_may_skip_and_stop, tiles_outlive_their_round, weights_are_dequantised, tiles_start_anywhere]
        .collect()
}

/// For each column of tiles, it adds the rounds from `first` on but for `passed`, until `last`.
#[hip_kernel(block = 128)]
pub fn some_rounds(a: Tensor<f16, 2>, b: Tensor<f16, 2>, limits: [usize; 3], mut c: TensorMut<f32, 2>) {
    let [first, passed, last] = limits;
    for column in (0..b.shape()[1]).step_by(64) {
        let mut sum = Tile::<f32, 64, 64>::zero();
        let rounds = gpu::pipeline((a.tiles_across::<64, 32>(0), b.tiles_down::<32, 64>(column)));
        for (round, (x, y)) in rounds.skip(first).take(18).enumerate() {
            if round == passed {
                continue;
            }
            sum.add_product(x, y);
            if round == last {
                break;
            }
        }
        sum.store(&mut c, [0, column]);
    }
}

fn loops_may_skip_and_stop(stream: &Stream) -> Outcome {
    let a = Matrix::<f16>::random(stream, [60, 20 * 32 + 8], Rows, 1)?;
    let b = Matrix::<f16>::random(stream, [20 * 32 + 8, 136], Rows, 2)?;
    for rounds @ [first, passed, last] in
        [[0, 99, 99], [5, 2, 99], [1, 0, 1], [0, 3, 11], [21, 0, 0], [usize::MAX, 0, 0]]
    {
        let mut c = Matrix::<f32>::poisoned(stream, [60, 136], Rows)?;
        c.written(|c| some_rounds(stream.grid(1), a.tensor(), b.tensor(), rounds, c))?;
        let counts =
            |k: &usize| (k / 32).checked_sub(first).is_some_and(|round| round != passed && round <= last.min(17));
        c.is(rounds, |row, column| (0..a.shape[1]).filter(counts).map(|k| a.at(row, k) * b.at(k, column)).sum())?;
    }
    Ok(())
}

/// Both ways round, so that whatever lies well for one product does not for the other.
#[hip_device]
fn add_both(sum: &mut Tile<f32, 64, 64>, before: Tile<f16, 64, 64>, own: Tile<f16, 64, 64>) {
    sum.add_product(before, own);
    sum.add_product(own, own.transpose());
}

#[hip_kernel(block = 128)]
pub fn neighbours(all: Tensor<f16, 2>, mut out: TensorMut<f32, 2>) {
    let mut before = Tile::zero();
    let mut sum = Tile::zero();
    for own in gpu::pipeline(all.tiles_down::<64, 64>(0)) {
        add_both(&mut sum, before, own);
        before = own;
    }
    let rounds = gpu::pipeline(all.tiles_down::<64, 64>(0));
    rounds.fold(sum, |sum, own| sum.zip_map(own.transpose(), |sum, own| sum + own.to_f32())).store(&mut out, [0, 0]);
}

fn tiles_outlive_their_round(stream: &Stream) -> Outcome {
    let all = Matrix::<f16>::random(stream, [10 * 64 - 5, 64], Rows, 3)?;
    let mut out = Matrix::<f32>::poisoned(stream, [64, 64], Rows)?;
    out.written(|out| neighbours(stream.grid(1), all.tensor(), out))?;
    let of_round = |top: usize, y: usize, x: usize| {
        let before = |k: usize| top.checked_sub(64).map_or(0.0, |top| all.at(top + y, k));
        (0..64).map(|k| before(k) * all.at(top + k, x) + all.at(top + y, k) * all.at(top + x, k)).sum::<f64>()
            + all.at(top + x, y)
    };
    Ok(out.is("out", |y, x| (0..10).map(|round| of_round(64 * round, y, x)).sum())?)
}

/// Each 64 rows of `weights` have a row of `scales`.
#[hip_kernel(block = 256)]
pub fn dequantised(x: Tensor<f16, 2>, weights: Tensor<i8, 2>, scales: Tensor<f16, 2>, mut out: TensorMut<f32, 2>) {
    let column = gpu::block_idx().x * 128;
    let mut sum = Tile::<f32, 64, 128>::zero();
    let sources =
        (x.tiles_across::<64, 64>(0), weights.tiles_down::<64, 128>(column), scales.tiles_down::<1, 128>(column));
    for (x, weights, scales) in gpu::pipeline(sources) {
        sum.add_product(x, weights.zip_row(scales, |weight, scale| f16::from(weight) * scale));
    }
    sum.store(&mut out, [0, column]);
}

fn weights_are_dequantised(stream: &Stream) -> Outcome {
    let x = Matrix::<f16>::random(stream, [50, 624], Rows, 4)?;
    let weights = Matrix::<i8>::random(stream, [624, 144], Columns, 5)?;
    let scales = Matrix::<f16>::random(stream, [10, 144], Rows, 6)?;
    let mut out = Matrix::<f32>::poisoned(stream, [50, 144], Rows)?;
    out.written(|out| dequantised(stream.grid(2), x.tensor(), weights.tensor(), scales.tensor(), out))?;
    Ok(out.is("out", |y, n| (0..624).map(|k| x.at(y, k) * weights.at(k, n) * scales.at(k / 64, n)).sum())?)
}

#[hip_kernel(block = 128)]
pub fn shifted(
    a: Tensor<f16, 2>,
    one: Tensor<f16, 2>,
    other: Tensor<f16, 2>,
    which: usize,
    start: usize,
    mut c: TensorMut<f32, 2>,
) {
    let b = [one, other];
    let mut sum = Tile::<f32, 64, 32>::zero();
    let sources =
        (a.tiles_across::<64, 32>(start), b[1].tiles_down::<32, 32>(start), b[which].tiles_down::<32, 32>(32));
    for (x, y, z) in gpu::pipeline(sources) {
        sum.add_product(x, y);
        sum.add_product(x, z);
    }
    sum.store(&mut c, [0, 0]);
}

fn tiles_start_anywhere(stream: &Stream) -> Outcome {
    let a = Matrix::<f16>::random(stream, [66, 104], Rows, 7)?;
    let b = [Matrix::<f16>::random(stream, [104, 56], Rows, 8)?, Matrix::<f16>::random(stream, [104, 40], Rows, 9)?];
    for (which, start) in [(0, 3), (1, 13)] {
        let mut c = Matrix::<f32>::poisoned(stream, [64, 32], Rows)?;
        c.written(|c| shifted(stream.grid(1), a.tensor(), b[0].tensor(), b[1].tensor(), which, start, c))?;
        c.is(start, |y, x| a.times(&b[1], y + start, x + start) + a.times(&b[which], y + start, x + 32))?;
    }
    Ok(())
}
