//! Each block reduces a run of the elements, and one block their results.

use hipkern::prelude::*;
use hipkern::{DeviceSlice, DeviceSliceMut, Result};

use crate::operation::{Operation, Sum, of_turns, turn_by_turn};
use crate::{ANY_SCRATCH, EACH, MOST_RUNS, MOST_SMALL_BYTES, NEIGHBOURS, THREADS, TILE, TURNS, has_length, runs};

#[hip_kernel(block = THREADS, budget(scratch = ANY_SCRATCH))]
fn reduce_runs<T: Plain, O: Operation<T>, const EACH: usize, const TURNS: usize>(
    input: &[T],
    each: usize,
    results: &mut [T],
) {
    let block = gpu::block_idx().x;
    let end = input.len().min((block + 1) * each);
    let mut all = O::IDENTITY;
    for start in (block * each..end).step_by(THREADS * EACH) {
        let own = gpu::block_load(&input[start..end.min(start + THREADS * EACH)], O::IDENTITY);
        let mut turns = of_turns::<T, O, EACH, TURNS>(own);
        if !O::COMMUTES {
            turns = gpu::block_reduce(turns, |a, b| turn_by_turn::<T, O, TURNS>(a, b));
        }
        all = O::combine(all, (1..TURNS).fold(turns[0], |all, turn| O::combine(all, turns[turn])));
    }
    if O::COMMUTES {
        all = gpu::block_reduce(all, |a, b| O::combine(a, b));
    }
    if gpu::thread_rank() == 0 {
        results[block] = all;
    }
}

/// For no more `parts` than it has threads.
#[hip_kernel(block = THREADS)]
fn reduce_few<T: Plain, O: Operation<T>>(parts: &[T], result: &mut T) {
    let own = parts.get(gpu::thread_rank()).copied().unwrap_or(O::IDENTITY);
    let all = gpu::block_reduce(own, |a, b| O::combine(a, b));
    if gpu::thread_rank() == 0 {
        *result = all;
    }
}

/// Combines all of `input` into the one element of `result`.
///
/// See [`Operation`] for an example.
pub fn reduce<T: Plain, O: Operation<T>>(
    stream: &Stream,
    input: &impl DeviceSlice<T>,
    _operation: O,
    result: &mut impl DeviceSliceMut<T>,
) -> Result<()> {
    has_length("result", result.len(), 1)?;
    match size_of::<T>() <= MOST_SMALL_BYTES {
        true => in_runs::<T, O, EACH, TURNS>(stream, input, result),
        false => in_runs::<T, O, NEIGHBOURS, 1>(stream, input, result),
    }
}

fn in_runs<T: Plain, O: Operation<T>, const EACH: usize, const TURNS: usize>(
    stream: &Stream,
    input: &impl DeviceSlice<T>,
    result: &mut impl DeviceSliceMut<T>,
) -> Result<()> {
    let (blocks, each) = runs(input.len());
    if blocks <= 1 {
        return reduce_runs::<T, O, EACH, TURNS>(stream.grid(1), input, each, result);
    }
    // SAFETY: each block writes its own, before the next kernel reads them.
    let mut parts = unsafe { stream.uninit(blocks)? };
    reduce_runs::<T, O, EACH, TURNS>(stream.grid(blocks), input, each, &mut parts)?;
    match blocks <= THREADS {
        true => reduce_few::<T, O>(stream.grid(1), &parts, result),
        false => reduce_runs::<T, O, EACH, TURNS>(stream.grid(1), &parts, blocks, result),
    }
}

/// Adds up `input` in the one element of `result`. Integers wrap.
pub fn sum<T: Plain>(stream: &Stream, input: &impl DeviceSlice<T>, result: &mut impl DeviceSliceMut<T>) -> Result<()>
where
    Sum: Operation<T>,
{
    reduce(stream, input, Sum, result)
}

/// Of two values with their indices, the one that is wanted. The greatest index is that of no element.
#[hip_device]
fn better<T: Number, I: Int, const GREATEST: bool>(a: (T, I), b: (T, I)) -> (T, I) {
    let wins = if GREATEST { b.0 > a.0 } else { b.0 < a.0 };
    if (b.1 != I::MAX) & ((a.1 == I::MAX) | wins | ((b.0 == a.0) & (b.1 < a.1))) { b } else { a }
}

/// A run has fewer than 2³² elements, since no device has 2⁴⁴.
#[hip_kernel(block = THREADS, budget(scratch = ANY_SCRATCH))]
#[allow(clippy::eq_op, reason = "only a NaN differs from itself")]
fn best_of_runs<T: Number, const GREATEST: bool>(input: &[T], each: usize, values: &mut [T], indices: &mut [usize]) {
    let block = gpu::block_idx().x;
    let first = block * each;
    let end = input.len().min(first + each);
    let beats = |a: T, b: T| if GREATEST { a > b } else { a < b };
    let mut best = (T::ZERO, u32::MAX);
    for start in (first..end).step_by(TILE) {
        let tile = &input[start..end.min(start + TILE)];
        // The padding loses to the element that it repeats. A whole tile does not wait for it.
        let own: [T; EACH] =
            if tile.len() == TILE { gpu::block_load(tile, T::ZERO) } else { gpu::block_load(tile, tile[0]) };
        let value = (1..EACH).fold(own[0], |all, at| if beats(own[at], all) || all != all { own[at] } else { all });
        if beats(value, best.0) || (best.1 == u32::MAX && value == value) {
            let places = gpu::block_places::<EACH>();
            let place = (0..EACH).rev().fold(0, |place, at| if own[at] == value { places[at] as u32 } else { place });
            best = (value, (start - first) as u32 + place);
        }
    }
    best = gpu::block_reduce(best, |a, b| better::<T, u32, GREATEST>(a, b));
    if gpu::thread_rank() == 0 {
        values[block] = best.0;
        indices[block] = if best.1 == u32::MAX { usize::MAX } else { first + best.1 as usize };
    }
}

#[hip_kernel(block = THREADS)]
fn best_of_those<T: Number, const GREATEST: bool, const EACH: usize>(
    values: &[T],
    indices: &[usize],
    result: &mut usize,
) {
    let own = gpu::block_load::<EACH, T>(values, T::ZERO)
        .into_iter()
        .zip(gpu::block_load::<EACH, usize>(indices, usize::MAX));
    let best = own.fold((T::ZERO, usize::MAX), |a, b| better::<T, usize, GREATEST>(a, b));
    let best = gpu::block_reduce(best, |a, b| better::<T, usize, GREATEST>(a, b));
    if gpu::thread_rank() == 0 {
        *result = best.1;
    }
}

fn index_of_best<T: Number, const GREATEST: bool>(
    stream: &Stream,
    input: &impl DeviceSlice<T>,
    index: &mut impl DeviceSliceMut<usize>,
) -> Result<()> {
    has_length("index", index.len(), 1)?;
    let (blocks, each) = runs(input.len());
    // SAFETY: each block writes its own, before the next kernel reads them.
    let mut values = unsafe { stream.uninit(blocks)? };
    // SAFETY: likewise.
    let mut indices = unsafe { stream.uninit(blocks)? };
    best_of_runs::<T, GREATEST>(stream.grid(blocks), input, each, &mut values, &mut indices)?;
    let launch = stream.grid(1);
    match blocks <= THREADS {
        true => best_of_those::<T, GREATEST, 1>(launch, &values, &indices, index),
        false => best_of_those::<T, GREATEST, { MOST_RUNS / THREADS }>(launch, &values, &indices, index),
    }
}

/// Writes the index of the first least element to the one element of `index`. NaNs are passed over, and with nothing else it is `usize::MAX`.
///
/// ```
/// # use hipkern::prelude::*;
/// let stream = Device::best()?.stream()?;
/// let mut index = stream.zeros(1)?;
/// hipkern_algorithms::arg_min(&stream, &stream.upload(&[f32::NAN, 2.0, 1.0, 1.0])?, &mut index)?;
/// assert_eq!(index.to_vec()?, [2]);
/// # Ok::<(), hipkern::Error>(())
/// ```
pub fn arg_min<T: Number>(
    stream: &Stream,
    input: &impl DeviceSlice<T>,
    index: &mut impl DeviceSliceMut<usize>,
) -> Result<()> {
    index_of_best::<T, false>(stream, input, index)
}

/// As [`arg_min`], for the greatest.
pub fn arg_max<T: Number>(
    stream: &Stream,
    input: &impl DeviceSlice<T>,
    index: &mut impl DeviceSliceMut<usize>,
) -> Result<()> {
    index_of_best::<T, true>(stream, input, index)
}
