//! Each block reduces a run of the elements, and one block their results.

use hipkern::prelude::*;
use hipkern::{DeviceSlice, DeviceSliceMut, Result};

use crate::operation::{Operation, Sum, of_turns, turn_by_turn};
use crate::{EACH, THREADS, TILE, TURNS, has_length, runs};

#[hip_kernel(block = THREADS)]
fn reduce_runs<T: Plain, O: Operation<T>>(input: &[T], each: usize, identity: T, results: &mut [T]) {
    let block = gpu::block_idx().x;
    let end = input.len().min((block + 1) * each);
    let mut all = identity;
    for start in (block * each..end).step_by(TILE) {
        let mut turns = of_turns::<T, O>(gpu::block_load::<EACH, T>(&input[start..end.min(start + TILE)], identity));
        if !O::COMMUTES {
            turns = gpu::block_reduce(turns, |a, b| turn_by_turn::<T, O>(a, b));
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

/// Combines all of `input` into the one element of `result`. `identity` must change nothing that it is combined with.
///
/// See [`Operation`] for an example.
pub fn reduce<T: Plain, O: Operation<T>>(
    stream: &Stream,
    input: &impl DeviceSlice<T>,
    identity: T,
    _operation: O,
    result: &mut impl DeviceSliceMut<T>,
) -> Result<()> {
    has_length("result", result.len(), 1)?;
    let (blocks, each) = runs(input.len());
    if blocks <= 1 {
        return reduce_runs::<T, O>(stream.grid(1), input, each, identity, result);
    }
    // SAFETY: each block writes its own, before the next kernel reads them.
    let mut parts = unsafe { stream.uninit(blocks)? };
    reduce_runs::<T, O>(stream.grid(blocks), input, each, identity, &mut parts)?;
    reduce_runs::<T, O>(stream.grid(1), &parts, blocks, identity, result)
}

/// Adds up `input` in the one element of `result`. Integers wrap.
pub fn sum<T: Number>(stream: &Stream, input: &impl DeviceSlice<T>, result: &mut impl DeviceSliceMut<T>) -> Result<()>
where
    Sum: Operation<T>,
{
    reduce(stream, input, T::ZERO, Sum, result)
}

/// The index of no element.
const NONE: usize = usize::MAX;

/// Of two values with their indices, the one that is wanted.
#[hip_device]
fn better<T: Number, const GREATEST: bool>(a: (T, usize), b: (T, usize)) -> (T, usize) {
    let wins = if GREATEST { b.0 > a.0 } else { b.0 < a.0 };
    if b.1 != NONE && (a.1 == NONE || wins || (b.0 == a.0 && b.1 < a.1)) { b } else { a }
}

#[hip_kernel(block = THREADS)]
#[allow(clippy::eq_op, reason = "only a NaN differs from itself")]
fn best_of_runs<T: Number, const GREATEST: bool>(input: &[T], each: usize, values: &mut [T], indices: &mut [usize]) {
    let block = gpu::block_idx().x;
    let end = input.len().min((block + 1) * each);
    let mut best = (T::ZERO, NONE);
    for start in (block * each..end).step_by(TILE) {
        let tile = &input[start..end.min(start + TILE)];
        let own: [T; EACH] = gpu::block_load(tile, T::ZERO);
        let mut found = (T::ZERO, u32::MAX);
        for (value, place) in own.into_iter().zip(gpu::block_places::<EACH>()) {
            let wins = if GREATEST { value > found.0 } else { value < found.0 };
            if (place as u32) < tile.len() as u32 && (wins || (found.1 == u32::MAX && value == value)) {
                found = (value, place as u32);
            }
        }
        if found.1 != u32::MAX {
            best = better::<T, GREATEST>(best, (found.0, start + found.1 as usize));
        }
    }
    best = gpu::block_reduce(best, |a, b| better::<T, GREATEST>(a, b));
    if gpu::thread_rank() == 0 {
        values[block] = best.0;
        indices[block] = best.1;
    }
}

#[hip_kernel(block = THREADS)]
fn best_of_those<T: Number, const GREATEST: bool>(values: &[T], indices: &[usize], result: &mut usize) {
    let own =
        gpu::block_load::<EACH, T>(values, T::ZERO).into_iter().zip(gpu::block_load::<EACH, usize>(indices, NONE));
    let best = own.fold((T::ZERO, NONE), |a, b| better::<T, GREATEST>(a, b));
    let best = gpu::block_reduce(best, |a, b| better::<T, GREATEST>(a, b));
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
    best_of_those::<T, GREATEST>(stream.grid(1), &values, &indices, index)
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
