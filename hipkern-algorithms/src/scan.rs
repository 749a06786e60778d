//! Running results.

use hipkern::prelude::*;
use hipkern::{DeviceSlice, DeviceSliceMut, Result};

use crate::operation::{Operation, Sum, of_turns, turn_by_turn};
use crate::prefix::{ahead_of_tile, announce, ticket, tree};
use crate::{ANY_SCRATCH, EACH, MOST_SMALL_BYTES, NEIGHBOURS, THREADS, TURNS, has_length};

/// What lies ahead of each of this thread's `turns` within its tile, and the tile's total.
#[hip_device]
fn within_tile<T: Plain, O: Operation<T>, const TURNS: usize>(turns: [T; TURNS]) -> ([T; TURNS], T) {
    let totals = gpu::shared::<[T; TURNS]>();
    let mut ahead = gpu::block_scan_exclusive(turns, [O::IDENTITY; TURNS], |a, b| turn_by_turn::<T, O, TURNS>(a, b));
    if gpu::thread_rank() == THREADS - 1 {
        *totals = turn_by_turn::<T, O, TURNS>(ahead, turns);
    }
    gpu::barrier();
    let mut total = O::IDENTITY;
    for turn in 0..TURNS {
        ahead[turn] = O::combine(total, ahead[turn]);
        total = O::combine(total, totals[turn]);
    }
    (ahead, total)
}

#[hip_kernel(block = THREADS, budget(scratch = ANY_SCRATCH))]
fn scan_tiles<T: Plain, O: Operation<T>, const EACH: usize, const TURNS: usize, const INCLUSIVE: bool>(
    input: &[T],
    told: &mut [u64],
    output: &mut [T],
) {
    let tile = ticket(&mut told[0]);
    let start = tile * THREADS * EACH;
    let end = input.len().min(start + THREADS * EACH);
    let mut own: [T; EACH] = gpu::block_load(&input[start..end], O::IDENTITY);
    let (ahead, total) = within_tile::<T, O, TURNS>(of_turns::<T, O, EACH, TURNS>(own));
    announce(tile, total, told);
    let earlier = ahead_of_tile::<T, O>(tile, total, told);
    for turn in 0..TURNS {
        let mut all = O::combine(earlier, ahead[turn]);
        for at in 0..NEIGHBOURS {
            let next = O::combine(all, own[turn * NEIGHBOURS + at]);
            own[turn * NEIGHBOURS + at] = if INCLUSIVE { next } else { all };
            all = next;
        }
    }
    gpu::block_store(&mut output[start..end], own);
}

fn scan<T: Plain, O: Operation<T>, const INCLUSIVE: bool>(
    stream: &Stream,
    input: &impl DeviceSlice<T>,
    output: &mut impl DeviceSliceMut<T>,
) -> Result<()> {
    has_length("output", output.len(), input.len())?;
    let is_small = size_of::<T>() <= MOST_SMALL_BYTES;
    let tiles = input.len().div_ceil(THREADS * if is_small { EACH } else { NEIGHBOURS });
    let mut told = tree::<T>(stream, tiles)?;
    let launch = stream.grid(tiles);
    match is_small {
        true => scan_tiles::<T, O, EACH, TURNS, INCLUSIVE>(launch, input, &mut told, output),
        false => scan_tiles::<T, O, NEIGHBOURS, 1, INCLUSIVE>(launch, input, &mut told, output),
    }
}

/// Makes each element of `output` the result over `input` up to it and with it.
///
/// ```
/// # use hipkern::prelude::*;
/// use hipkern_algorithms::{Max, inclusive_scan};
///
/// let stream = Device::best()?.stream()?;
/// let mut records = stream.zeros(4)?;
/// inclusive_scan(&stream, &stream.upload(&[1u32, 5, 2, 7])?, Max, &mut records)?;
/// assert_eq!(records.to_vec()?, [1, 5, 5, 7]);
/// # Ok::<(), hipkern::Error>(())
/// ```
pub fn inclusive_scan<T: Plain, O: Operation<T>>(
    stream: &Stream,
    input: &impl DeviceSlice<T>,
    _operation: O,
    output: &mut impl DeviceSliceMut<T>,
) -> Result<()> {
    scan::<T, O, true>(stream, input, output)
}

/// As [`inclusive_scan`], over the elements ahead of each. So the first result is the identity.
pub fn exclusive_scan<T: Plain, O: Operation<T>>(
    stream: &Stream,
    input: &impl DeviceSlice<T>,
    _operation: O,
    output: &mut impl DeviceSliceMut<T>,
) -> Result<()> {
    scan::<T, O, false>(stream, input, output)
}

/// [`inclusive_scan`] with [`Sum`].
pub fn inclusive_sum<T: Plain>(
    stream: &Stream,
    input: &impl DeviceSlice<T>,
    output: &mut impl DeviceSliceMut<T>,
) -> Result<()>
where
    Sum: Operation<T>,
{
    inclusive_scan(stream, input, Sum, output)
}

/// [`exclusive_scan`] with [`Sum`]: the offsets of parts that have the sizes in `input`.
pub fn exclusive_sum<T: Plain>(
    stream: &Stream,
    input: &impl DeviceSlice<T>,
    output: &mut impl DeviceSliceMut<T>,
) -> Result<()>
where
    Sum: Operation<T>,
{
    exclusive_scan(stream, input, Sum, output)
}
