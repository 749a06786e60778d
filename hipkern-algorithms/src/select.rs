//! Keeps some elements, in their order.

use hipkern::prelude::*;
use hipkern::{DeviceSlice, DeviceSliceMut, Result};

use crate::operation::{Sum, of_turns};
use crate::prefix::{ahead_of_tile, ticket, tree, within_tile};
use crate::{EACH, NEIGHBOURS, THREADS, TILE, has_length};

/// Says which elements [`select`] keeps. Mark its `impl` with `#[hip_device]`.
#[hip_device]
pub trait Test<T: Plain>: DeviceType {
    /// Whether to keep `element`, which has `index`.
    fn holds(&self, index: usize, element: T) -> bool;
}

#[hip_kernel(block = THREADS)]
fn select_tiles<T: Plain, P: Test<T>>(input: &[T], test: P, told: &mut [u64], output: &mut [T], count: &mut usize) {
    let tile = ticket(&mut told[0]);
    let start = tile * TILE;
    let elements = &input[start..input.len().min(start + TILE)];
    let own: [T; EACH] = gpu::block_load(elements, elements[0]);
    let places = gpu::block_places::<EACH>().map(|place| place as u32);
    let len = elements.len() as u32;
    let kept: [u32; EACH] =
        std::array::from_fn(|at| (places[at] < len && Test::holds(&test, start + places[at] as usize, own[at])) as u32);
    let (ahead, total) = within_tile::<u32, Sum>(of_turns::<u32, Sum>(kept), 0);

    // With those packed first, neighbouring threads write neighbours. Of a large element, only its place is packed.
    let is_small = size_of::<T>() <= size_of::<u32>();
    let packed = gpu::shared::<[u32; TILE]>();
    for (turn, first) in ahead.into_iter().enumerate() {
        let mut next = first as usize;
        for at in 0..NEIGHBOURS {
            let at = turn * NEIGHBOURS + at;
            if kept[at] == 1 && is_small {
                gpu::cast_mut_with_tail::<T, u32>(packed).0[next % TILE] = own[at];
            } else if kept[at] == 1 {
                packed[next % TILE] = places[at];
            }
            next += kept[at] as usize;
        }
    }
    gpu::barrier();
    let earlier = ahead_of_tile::<usize, Sum>(tile, total as usize, 0, told);
    let written = &mut output[earlier..earlier + total as usize];
    #[unroll]
    for turn in 0..EACH {
        let at = turn * THREADS + gpu::thread_rank();
        if let Some(place) = written.get_mut(at) {
            *place = if is_small { gpu::cast_with_tail::<T, u32>(packed).0[at] } else { elements[packed[at] as usize] };
        }
    }
    if tile + 1 == gpu::grid_dim().x && gpu::thread_rank() == 0 {
        *count = earlier + total as usize;
    }
}

/// Copies the elements that pass `test` to the start of `output`, which is as long as `input`, and their number to the one element of `count`.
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
    has_length("output", output.len(), input.len())?;
    has_length("count", count.len(), 1)?;
    if input.is_empty() {
        return stream.fill(count, 0);
    }
    let tiles = input.len().div_ceil(TILE);
    let mut told = tree::<usize>(stream, tiles)?;
    select_tiles(stream.grid(tiles), input, test, &mut told, output, count)
}
