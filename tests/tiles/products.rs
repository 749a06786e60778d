//! Products of every type, in every way that their matrices can lie, and the examples' kernels.

use hipkern::fp8::{E4M3, E4M3Fnuz, E5M2, E5M2Fnuz};
use hipkern::gpu::{Factor, Tensor, TensorMut, Tile};
use hipkern::prelude::*;

use crate::matrices::Lying::{self, Apart, Columns, Odd, Rows};
use crate::matrices::{Element, Matrix};
use crate::support::{Outcome, Trial, device_tests, rng};
use crate::{attention, gemm};

pub fn tests() -> Vec<Trial> {
    let everywhere = device_tests![halves_lie_in_any_way, bytes_and_words, sums_are_factors, the_examples_are_right];
    // The CPU has one way for them all.
    let on_gpus =
        device_tests!(|id| !id.starts_with("cpu") => every_type_lies_in_any_way, every_shape, sums_keep_their_bits);
    everywhere.chain(on_gpus).collect()
}

#[hip_kernel(block = THREADS)]
pub fn product<T: Factor<S>, S: Number, const THREADS: usize, const M: usize, const N: usize, const K: usize>(
    a: Tensor<T, 2>,
    b: Tensor<T, 2>,
    mut c: TensorMut<S, 2>,
) {
    let block = gpu::block_idx_grouped();
    let mut sum = Tile::<S, M, N>::zero();
    for (x, y) in gpu::pipeline((a.tiles_across::<M, K>(block.y * M), b.tiles_down::<K, N>(block.x * N))) {
        sum.add_product(x, y);
    }
    sum.store(&mut c, [block.y * M, block.x * N]);
}

#[hip_kernel(block = 128)]
pub fn product_tf32(a: Tensor<f32, 2>, b: Tensor<f32, 2>, mut c: TensorMut<f32, 2>) {
    let block = gpu::block_idx();
    let mut sum = Tile::<f32, 64, 64>::zero();
    for (x, y) in gpu::pipeline((a.tiles_across::<64, 32>(block.y * 64), b.tiles_down::<32, 64>(block.x * 64))) {
        sum.add_product_tf32(x, y);
    }
    sum.store(&mut c, [block.y * 64, block.x * 64]);
}

type Launcher<T, S> = fn(hipkern::Launch, Tensor<T, 2>, Tensor<T, 2>, TensorMut<S, 2>) -> hipkern::Result<()>;

/// Rows, columns and depth. The first are ragged for every tile, but made of whole pieces of 16 bytes.
const WHOLE: [usize; 3] = [144, 80, 656];
const RAGGED: [usize; 3] = [67, 71, 93];
const ALIGNED: [[Lying; 2]; 4] = [[Rows, Columns], [Rows, Rows], [Columns, Columns], [Columns, Rows]];

fn multiplies<T: Element, S: Element>(
    stream: &Stream,
    launch: Launcher<T, S>,
    tile: [usize; 2],
    [m, n, k]: [usize; 3],
    ways: &[[Lying; 2]],
) -> Outcome {
    for way in ways {
        let a = Matrix::<T>::random(stream, [m, k], way[0], 1)?;
        let b = Matrix::<T>::random(stream, [k, n], way[1], 2)?;
        let mut c = Matrix::<S>::poisoned(stream, [m, n], way[0])?;
        c.written(|c| launch(stream.grid((n.div_ceil(tile[1]), m.div_ceil(tile[0]))), a.tensor(), b.tensor(), c))?;
        c.is((std::any::type_name::<T>(), tile, [m, n, k], way), |row, column| a.times(&b, row, column))?;
    }
    Ok(())
}

fn in_shape<
    T: Element + Factor<S>,
    S: Element + Number,
    const THREADS: usize,
    const M: usize,
    const N: usize,
    const K: usize,
>(
    stream: &Stream,
    sizes: [usize; 3],
    ways: &[[Lying; 2]],
) -> Outcome {
    multiplies(stream, |launch, a, b, c| product::<T, S, THREADS, M, N, K>(launch, a, b, c), [M, N], sizes, ways)
}

fn of_type<T: Element + Factor<S>, S: Element + Number>(
    stream: &Stream,
    sizes: [usize; 3],
    ways: &[[Lying; 2]],
) -> Outcome {
    in_shape::<T, S, 128, 64, 64, 64>(stream, sizes, ways)
}

fn halves_lie_in_any_way(stream: &Stream) -> Outcome {
    of_type::<f16, f32>(stream, WHOLE, &ALIGNED)?;
    of_type::<f16, f32>(stream, RAGGED, &[[Rows, Columns], [Odd, Apart]])?;
    // These have no round, or one for fewer than the stages.
    [[5, 8, 0], [1, 16, 16]].into_iter().try_for_each(|sizes| of_type::<f16, f32>(stream, sizes, &[[Rows, Rows]]))
}

fn bytes_and_words(stream: &Stream) -> Outcome {
    of_type::<i8, i32>(stream, WHOLE, &[[Rows, Rows]])?;
    of_type::<E4M3, f32>(stream, WHOLE, &[[Rows, Columns]])?;
    multiplies(stream, |launch, a, b, c| product_tf32(launch, a, b, c), [64, 64], WHOLE, &[[Rows, Columns]])
}

fn every_type_lies_in_any_way(stream: &Stream) -> Outcome {
    of_type::<f16, f32>(stream, RAGGED, &[[Columns, Rows], [Rows, Odd]])?;
    of_type::<f16, f32>(stream, WHOLE, &[[Apart, Rows]])?;
    of_type::<bf16, f32>(stream, WHOLE, &ALIGNED)?;
    of_type::<i8, i32>(stream, WHOLE, &ALIGNED)?;
    of_type::<i8, i32>(stream, RAGGED, &[[Rows, Columns], [Columns, Odd]])?;
    of_type::<E5M2, f32>(stream, WHOLE, &[[Rows, Columns], [Columns, Rows]])?;
    of_type::<E4M3Fnuz, f32>(stream, WHOLE, &[[Rows, Columns]])?;
    of_type::<E5M2Fnuz, f32>(stream, WHOLE, &[[Rows, Rows]])?;
    of_type::<f32, f32>(stream, WHOLE, &[[Rows, Columns], [Columns, Rows]])?;
    multiplies(
        stream,
        |launch, a, b, c| product_tf32(launch, a, b, c),
        [64, 64],
        WHOLE,
        &[[Columns, Rows], [Odd, Rows]],
    )
}

fn every_shape(stream: &Stream) -> Outcome {
    let sizes = [336, 304, 208];
    let ways = &[[Rows, Columns], [Columns, Rows]];
    in_shape::<f16, f32, 256, 128, 256, 64>(stream, sizes, ways)?;
    in_shape::<f16, f32, 128, 128, 96, 32>(stream, sizes, ways)?;
    in_shape::<f16, f32, 256, 64, 192, 96>(stream, sizes, ways)?;
    in_shape::<f16, f32, 384, 192, 160, 64>(stream, sizes, ways)?;
    in_shape::<f16, f32, 128, 320, 32, 32>(stream, sizes, ways)?;
    in_shape::<f16, f32, 256, 16, 128, 128>(stream, sizes, ways)?;
    in_shape::<f16, f32, 512, 48, 32, 32>(stream, sizes, ways)?;
    in_shape::<i8, i32, 64, 16, 32, 32>(stream, sizes, ways)?;
    in_shape::<E4M3, f32, 256, 128, 256, 128>(stream, sizes, ways)
}

/// Small products after a large one are lost in sums that have fewer bits than an `f32`.
fn sums_keep_their_bits(stream: &Stream) -> Outcome {
    let mut count = 0;
    let mut element = || {
        count += 1;
        E4M3::of(if count % 256 == 1 { 448.0 } else { f64::from(count % 256 > 64) })
    };
    let a = Matrix::new(stream, [64, 256], Rows, &mut element)?;
    let b = Matrix::new(stream, [64, 256], Rows, &mut element)?;
    let mut c = Matrix::<f32>::poisoned(stream, [64, 64], Rows)?;
    c.written(|c| product::<E4M3, f32, 128, 64, 64, 64>(stream.grid(1), a.tensor(), b.tensor().transpose(0, 1), c))?;
    Ok(c.is("c", |_, _| 448.0 * 448.0 + 191.0)?)
}

/// With `p` the sign of `a * b`, it gives `p * b + b * p`.
#[hip_kernel(block = THREADS)]
pub fn chained<T: Number + Factor<S>, S: Number, const THREADS: usize>(
    a: Tensor<T, 2>,
    b: Tensor<T, 2>,
    mut c: TensorMut<S, 2>,
) {
    let second = Tile::<T, 64, 64>::load(&b, [0, 0]);
    let first = Tile::<S, 64, 64>::product(Tile::<T, 64, 64>::load(&a, [0, 0]), second);
    let signs = first.map(|sum| if sum < S::ZERO { T::ZERO - T::ONE } else { T::ONE });
    let mut sums = [Tile::product(signs, second), Tile::zero()];
    sums[1].add_product(second, signs);
    sums[0].zip_map(sums[1], |left: S, right: S| left + right).store(&mut c, [0, 0]);
}

fn chains<T: Element + Number + Factor<S>, S: Element + Number, const THREADS: usize>(stream: &Stream) -> Outcome {
    let a = Matrix::<T>::random(stream, [64, 64], Rows, 3)?;
    let b = Matrix::<T>::random(stream, [64, 64], Columns, 4)?;
    let mut c = Matrix::<S>::poisoned(stream, [64, 64], Rows)?;
    c.written(|c| chained::<T, S, THREADS>(stream.grid(1), a.tensor(), b.tensor(), c))?;
    let signs = Vec::from_iter((0..64 * 64).map(|at| if a.times(&b, at / 64, at % 64) < 0.0 { -1.0 } else { 1.0 }));
    Ok(c.is(THREADS, |y, x| (0..64).map(|k| signs[y * 64 + k] * b.at(k, x) + b.at(y, k) * signs[k * 64 + x]).sum())?)
}

fn sums_are_factors(stream: &Stream) -> Outcome {
    chains::<f16, f32, 128>(stream).and(chains::<bf16, f32, 512>(stream)).and(chains::<i8, i32, 128>(stream))
}

fn the_examples_are_right(stream: &Stream) -> Outcome {
    let [m, n, k] = [70, 136, 72];
    let a = Matrix::<f16>::random(stream, [m, k], Rows, 5)?;
    let b = Matrix::<f16>::random(stream, [k, n], Columns, 6)?;
    let bias = Matrix::<f16>::random(stream, [1, n], Rows, 7)?;
    let mut c = stream.upload(&vec![f16::NAN; m * n])?;
    gemm::linear_gelu::<f16, 64, 128>(
        stream.grid((2, 2)),
        a.tensor(),
        b.tensor(),
        bias.tensor(),
        c.tensor_mut([m, n])?,
    )?;
    for (at, found) in c.to_vec()?.into_iter().enumerate() {
        let x = a.times(&b, at / n, at % n) + bias.at(0, at % n);
        let right = x / 2.0 * (1.0 + ((2.0 / std::f64::consts::PI).sqrt() * (x + 0.044715 * x.powi(3))).tanh());
        assert!((found.to_f64() - right).abs() <= 1e-3 * (1.0 + right.abs()), "{found} for {right} at {at}");
    }
    attends::<64, 128, 64>(stream, 200)?;
    if stream.device().vendor() == hipkern::Vendor::Cpu { Ok(()) } else { attends::<128, 64, 64>(stream, 333) }
}

/// The heads lie side by side in each row, as a projection leaves them.
fn attends<const D: usize, const M: usize, const N: usize>(stream: &Stream, length: usize) -> Outcome {
    const HEADS: usize = 2;
    let mut rng = rng(8);
    let host = [(); 3].map(|()| Vec::from_iter((0..length * HEADS * D).map(|_| f16::from_f32(rng.f32() * 4.0 - 2.0))));
    let all = [stream.upload(&host[0])?, stream.upload(&host[1])?, stream.upload(&host[2])?];
    let [q, k, v] = all.each_ref().map(|own| own.tensor([length, HEADS, D]).unwrap().transpose(0, 1));
    let mut out = stream.upload(&vec![f16::NAN; HEADS * length * D])?;
    attention::attention::<f16, D, M, N>(
        stream.grid((length.div_ceil(M), HEADS)),
        q,
        k,
        v,
        out.tensor_mut([HEADS, length, D])?,
    )?;
    let [q, k, v] = host.map(|own| Vec::from_iter(own.into_iter().map(f16::to_f64)));
    for (index, found) in out.to_vec()?.chunks(D).enumerate() {
        let row = |place: usize| (place * HEADS + index / length) * D;
        let score = |key: usize| (0..D).map(|i| q[row(index % length) + i] * k[row(key) + i]).sum::<f64>();
        let weights = Vec::from_iter((0..=index % length).map(|key| (score(key) / (D as f64).sqrt()).exp()));
        for (at, found) in found.iter().enumerate() {
            let sum: f64 = weights.iter().enumerate().map(|(key, weight)| weight * v[row(key) + at]).sum();
            let right = sum / weights.iter().sum::<f64>();
            assert!((found.to_f64() - right).abs() < 3e-3, "{found} for {right} in row {index}");
        }
    }
    Ok(())
}
