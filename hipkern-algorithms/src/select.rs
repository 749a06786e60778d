//! Keeps some elements, in their order.

use hipkern::prelude::*;
use hipkern::{DeviceSlice, DeviceSliceMut, Result};

use crate::operation::Sum;
use crate::prefix::{ahead_of_tile, announce, ticket, tree};
use crate::{ANY_SCRATCH, LANES, THREADS, first_of_run, has_length, run_of_wave};

/// Says which elements [`select`] keeps. Mark its `impl` with `#[hip_device]`.
#[hip_device]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no test of `{T}`",
    note = "implement `Test<{T}>`, with `#[hip_device]`, for a struct that has `#[derive(DeviceType)]` and at least one field"
)]
pub trait Test<T: Plain>: DeviceType {
    /// Whether to keep `element`, which has `index`.
    fn holds(&self, index: usize, element: T) -> bool;
}

#[hip_kernel(block = THREADS, wave = 32, resident = 4, budget(scratch = ANY_SCRATCH))]
fn select_tiles<T: Plain, P: Test<T>, const EACH: usize>(
    input: &[T],
    test: P,
    told: &mut [u64],
    output: &mut [T],
    count: &mut usize,
) {
    let of_waves = gpu::shared::<[u32; THREADS / LANES]>();
    let packed = gpu::shared::<[[T; THREADS]; EACH]>().as_flattened_mut();
    let wave = gpu::thread_rank() / LANES;
    let tile = ticket(&mut told[0]);
    let start = tile * THREADS * EACH;
    let elements = &input[start..input.len().min(start + THREADS * EACH)];
    let own: [T; EACH] = run_of_wave(elements, THREADS);
    let first = first_of_run(EACH);
    let left = (elements.len() as u32).saturating_sub(first as u32).div_ceil(LANES as u32);

    // Each wave packs what it keeps at the start of its own run. The rest goes to the end, which spares a branch.
    let run = &mut packed[wave * LANES * EACH..][..LANES * EACH];
    let below = !(u32::MAX << gpu::lane());
    let mut in_wave = 0;
    for (at, element) in own.into_iter().enumerate() {
        let is_kept = (at as u32) < left && Test::holds(&test, start + first + at * LANES, element);
        let votes = gpu::ballot(is_kept) as u32;
        let kept = in_wave + (votes & below).count_ones();
        let from_end = (LANES * (EACH - at) - 1 - gpu::lane()) as u32 + kept;
        run[if is_kept { kept } else { from_end } as usize % (LANES * EACH)] = element;
        in_wave += votes.count_ones();
    }
    if gpu::lane() == 0 {
        of_waves[wave] = in_wave;
    }
    gpu::barrier();
    let total = of_waves.iter().sum::<u32>() as usize;
    announce(tile, total, told);
    let in_tile: u32 = of_waves.iter().enumerate().map(|(other, count)| if other < wave { *count } else { 0 }).sum();
    let earlier = ahead_of_tile::<usize, Sum>(tile, total, told);
    let written = &mut output[earlier + in_tile as usize..][..in_wave as usize];
    #[unroll]
    for turn in 0..EACH {
        let at = turn * LANES + gpu::lane();
        if at < written.len() {
            written[at] = run[at];
        }
    }
    if tile + 1 == gpu::grid_dim().x && gpu::thread_rank() == 0 {
        *count = earlier + total;
    }
}

fn in_tiles<T: Plain, P: Test<T>, const EACH: usize>(
    stream: &Stream,
    input: &impl DeviceSlice<T>,
    test: P,
    output: &mut impl DeviceSliceMut<T>,
    count: &mut impl DeviceSliceMut<usize>,
) -> Result<()> {
    let tiles = input.len().div_ceil(THREADS * EACH);
    let mut told = tree::<usize>(stream, tiles)?;
    select_tiles::<T, P, EACH>(stream.grid(tiles), input, test, &mut told, output, count)
}

/// Copies the elements that pass `test` to the start of `output`, which is at least as long as `input`, and their number to the one element of `count`.
///
/// ```
/// use hipkern::prelude::*;
/// use hipkern_algorithms::{Test, select};
///
/// #[derive(Clone, Copy, DeviceType)]
/// #[repr(C)]
/// struct Above(f32);
///
/// #[hip_device]
/// impl Test<f32> for Above {
///     fn holds(&self, _: usize, element: f32) -> bool {
///         element > self.0
///     }
/// }
///
/// let stream = Device::best()?.stream()?;
/// let mut kept = stream.zeros(4)?;
/// let mut count = stream.zeros(1)?;
/// select(&stream, &stream.upload(&[3.0, 1.0, 4.0, 2.0])?, Above(2.5), &mut kept, &mut count)?;
/// assert_eq!(kept.view(..count.to_vec()?[0])?.to_vec()?, [3.0, 4.0]);
/// # Ok::<(), hipkern::Error>(())
/// ```
pub fn select<T: Plain>(
    stream: &Stream,
    input: &impl DeviceSlice<T>,
    test: impl Test<T>,
    output: &mut impl DeviceSliceMut<T>,
    count: &mut impl DeviceSliceMut<usize>,
) -> Result<()> {
    has_length("output", output.len().min(input.len()), input.len())?;
    has_length("count", count.len(), 1)?;
    if input.is_empty() {
        return stream.fill(count, 0);
    }
    // A tile waits in shared memory.
    const { assert!(size_of::<T>() <= 128, "an element has at most 128 bytes; select their indices instead") };
    match size_of::<T>() {
        ..=4 => in_tiles::<T, _, 32>(stream, input, test, output, count),
        5..=8 => in_tiles::<T, _, 16>(stream, input, test, output, count),
        9..=32 => in_tiles::<T, _, 4>(stream, input, test, output, count),
        _ => in_tiles::<T, _, 1>(stream, input, test, output, count),
    }
}
