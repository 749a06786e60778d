//! Loads, stores, and what is done to elements and rows.

use hipkern::gpu::{Tensor, TensorMut, Tile};
use hipkern::prelude::*;

use crate::matrices::{Element, Lying, Matrix};
use crate::support::{Outcome, Trial, device_tests};

pub fn tests() -> Vec<Trial> {
    device_tests![
        edges_give_zeros_and_take_nothing,
        elements_rows_and_columns_combine,
        a_tile_changes_in_place,
        parts_of_tensors,
        blocks_share_rows_and_sums
    ]
    .collect()
}

#[hip_kernel(block = 128)]
fn copy<T: Number>(from: Tensor<T, 2>, start: [usize; 2], mut to: TensorMut<T, 2>, end: [usize; 2]) {
    Tile::<T, 48, 64>::load(&from, start).store(&mut to, end);
}

fn copies<T: Number + Element>(stream: &Stream) -> Outcome {
    let far = [usize::MAX - 3, 1 << 40];
    for (lying, other) in [(Lying::Rows, Lying::Rows), (Lying::Columns, Lying::Odd), (Lying::Odd, Lying::Apart)] {
        for (shape, start, end) in [
            ([48, 64], [0, 0], [0, 0]),
            ([70, 96], [30, 48], [16, 16]),
            ([41, 37], [1, 3], [2, 1]),
            ([41, 37], far, [0, 0]),
            ([41, 37], [0, 0], far),
            ([0, 5], [0, 0], [0, 0]),
        ] {
            let from = Matrix::<T>::random(stream, shape, lying, 1)?;
            let mut to = Matrix::<T>::poisoned(stream, shape, other)?;
            to.written(|to| copy(stream.grid(1), from.tensor(), start, to, end))?;
            to.is((lying, shape, start, end), |row, column| {
                match (row.checked_sub(end[0]), column.checked_sub(end[1])) {
                    (Some(y @ ..48), Some(x @ ..64)) => from.at(start[0].saturating_add(y), start[1] + x),
                    _ => T::poison().value(),
                }
            })?;
        }
    }
    Ok(())
}

/// Each block has the rows of one sequence. It scales those, and adds its whole tile and its sums to all others'.
#[hip_kernel(block = 128)]
fn sequences(
    x: Tensor<f32, 2>,
    starts: &[usize],
    mut scaled: TensorMut<f32, 2>,
    mut sum: TensorMut<f32, 2>,
    mut totals: TensorMut<f32, 2>,
) {
    let own = gpu::block_idx().x;
    let tile = Tile::<f32, 16, 32>::load(&x, [starts[own], 0]);
    tile.map(|x| x * (own + 2) as f32).store_rows(&mut scaled, [starts[own], 0], starts[own + 1] - starts[own]);
    tile.add_to(&mut sum, [0, 0]);
    tile.row_sum().add_to(&mut totals, [0, 0]);
}

fn blocks_share_rows_and_sums(stream: &Stream) -> Outcome {
    let starts = [0, 5, 5, 21, 30];
    let on_device = stream.upload(&starts)?;
    let x = Matrix::<f32>::random(stream, [35, 27], Lying::Odd, 1)?;
    let mut scaled = Matrix::<f32>::poisoned(stream, [35, 27], Lying::Rows)?;
    let mut sum = stream.zeros::<f32>(13 * 27)?;
    let mut totals = stream.zeros::<f32>(16)?;
    scaled.written(|scaled| {
        sequences(
            stream.grid(4),
            x.tensor(),
            &on_device,
            scaled,
            sum.tensor_mut([13, 27])?,
            totals.tensor_mut([16, 1])?,
        )
    })?;
    let added = |y: usize, column: usize| starts[..4].iter().map(|start| x.at(start + y, column) as f32).sum::<f32>();
    assert_eq!(sum.to_vec()?, Vec::from_iter((0..13 * 27).map(|at| added(at / 27, at % 27))));
    assert_eq!(totals.to_vec()?, Vec::from_iter((0..16).map(|y| (0..27).map(|column| added(y, column)).sum::<f32>())));
    Ok(scaled.is("scaled", |y, column| match starts.partition_point(|start| *start <= y) {
        5 => f32::poison().value(),
        next => x.at(y, column) * (next + 1) as f64,
    })?)
}

fn edges_give_zeros_and_take_nothing(stream: &Stream) -> Outcome {
    copies::<f16>(stream).and(copies::<f32>(stream)).and(copies::<i8>(stream))
}

#[hip_device]
fn scaled<const M: usize, const N: usize>(tile: Tile<f32, M, N>) -> Tile<f32, M, N> {
    tile.zip_map(tile, |a, b| a + b)
}

/// With few rows and many threads, several waves share each row.
#[hip_kernel(block = THREADS)]
fn mix<const THREADS: usize, const M: usize>(
    x: Tensor<f16, 2>,
    bias: Tensor<i8, 2>,
    shift: f32,
    mut out: TensorMut<f32, 3>,
) {
    let tile = Tile::<f16, M, 128>::load(&x, [0, 0]).map(f16::to_f32);
    let row = Tile::<i8, 1, 128>::load(&bias, [0, 0]);
    let marked = tile.map_indexed(|[y, x], value| value + (100 * y + x) as f32 + shift);
    scaled(marked).zip_row(row, |value, bias| value + f32::from(bias)).store(&mut out.at_mut(0), [0, 0]);
    let spread = marked.row_max().zip_map(tile.row_sum(), |most, sum| most - sum);
    Tile::<i8, M, 128>::filled(3)
        .zip_column(spread, |three, own| own * f32::from(three))
        .store(&mut out.at_mut(1), [0, 0]);
    tile.transpose().store(&mut out.at_mut(2), [0, 0]);
    tile.transpose().row_sum().transpose().store(&mut out.at_mut(3), [0, 0]);
    tile.row_sum().store(&mut out.at_mut(3), [1, 5]);
}

fn combines<const THREADS: usize, const M: usize>(stream: &Stream) -> Outcome {
    let x = Matrix::<f16>::random(stream, [M - 3, 125], Lying::Rows, 2)?;
    let bias = Matrix::<i8>::random(stream, [1, 120], Lying::Odd, 3)?;
    let mut out = stream.upload(&vec![f32::poison(); 4 * 128 * 128])?;
    mix::<THREADS, M>(stream.grid(1), x.tensor(), bias.tensor(), 0.5, out.tensor_mut([4, 128, 128])?)?;
    let marked = |y: usize, column: usize| x.at(y, column) + (100 * y + column) as f64 + 0.5;
    let sum = |y: usize| (0..128).map(|column| x.at(y, column)).sum::<f64>();
    for (at, found) in out.to_vec()?.into_iter().enumerate() {
        let expected = match (at / 128 / 128, at / 128 % 128, at % 128) {
            (0, y, column) if y < M => 2.0 * marked(y, column) + bias.at(0, column),
            (1, y, _) if y < M => 3.0 * ((0..128).map(|column| marked(y, column)).fold(f64::MIN, f64::max) - sum(y)),
            (2, y, column) if column < M => x.at(column, y),
            (3, 0, column) => (0..M).map(|y| x.at(y, column)).sum(),
            (3, y, 5) if y <= M => sum(y - 1),
            _ => f32::poison().into(),
        };
        assert_eq!(f64::from(found), expected, "at {at}");
    }
    Ok(())
}

fn elements_rows_and_columns_combine(stream: &Stream) -> Outcome {
    combines::<64, 64>(stream).and(combines::<384, 32>(stream))
}

/// Each step reads what other threads wrote in the step before.
#[hip_kernel(block = (16, 8))]
fn slide(mut all: TensorMut<i32, 2>) {
    for step in 0..5 {
        Tile::<i32, 16, 32>::load(&all, [step, step]).map(|x| x + 1).store(&mut all, [step + 1, step + 1]);
    }
}

fn a_tile_changes_in_place(stream: &Stream) -> Outcome {
    let mut all = Matrix::<i32>::random(stream, [21, 37], Lying::Rows, 4)?;
    let mut expected = all.values.clone();
    for step in 0..5 {
        let before = expected.clone();
        for at in (0..16 * 32).map(|at| (step + at / 32) * 37 + step + at % 32) {
            expected[at + 38] = before[at] + 1.0;
        }
    }
    all.written(|all| slide(stream.grid(1), all))?;
    Ok(all.is("all", |row, column| expected[row * 37 + column])?)
}

#[hip_kernel]
fn parts(from: Tensor<u32, 3>, part: usize, mut to: TensorMut<u32, 2>) {
    let index = gpu::index();
    let row = from.at(part).at(1);
    if index < row.len() {
        to.at_mut(part)[index] = row[index];
    }
}

fn parts_of_tensors(stream: &Stream) -> Outcome {
    let from = stream.upload(&Vec::from_iter(0..60))?;
    let from = from.tensor([5, 3, 4])?.transpose(0, 2);
    let mut to = stream.upload(&[99; 20])?;
    parts(stream.over(5), from, 2, to.tensor_mut([4, 5])?)?;
    assert_eq!(to.to_vec()?, [[99; 5], [99; 5], [6, 18, 30, 42, 54], [99; 5]].concat());
    parts(stream.over(5), from, 4, to.tensor_mut([4, 5])?)?;
    crate::support::fails(to.to_vec(), hipkern::ErrorKind::Fault, &["elements.rs", "axis 0"]);
    Ok(())
}
