//! How much of a device a kernel can fill.

use super::launch::{check_block, check_shared, refusal};
use crate::device::launchable::Launchable;
use crate::error::Result;

/// How many blocks of one size a device runs at a time.
///
/// ```
/// use hipkern::prelude::*;
///
/// #[hip_kernel]
/// fn double(x: &mut [u32]) {
///     for i in gpu::grid_stride(x.len()) {
///         x[i] *= 2;
///     }
/// }
///
/// let stream = Device::best()?.stream()?;
/// let mut x = stream.upload(&[1; 1000])?;
/// let fits = double::kernel().suggest_block(stream.device(), 0)?;
/// double(stream.grid(fits.blocks).block(fits.block), &mut x)?; // just fills the device
/// assert_eq!(x.to_vec()?, [2; 1000]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Occupancy {
    /// The threads in a block.
    pub block: u32,
    /// The blocks that one multiprocessor holds.
    pub blocks_per_multiprocessor: u32,
    /// The blocks that the device holds, which is also the largest cooperative grid.
    pub blocks: u32,
    /// The share of the device's thread slots that those fill, from 0 to 1.
    pub fraction: f32,
}

pub(super) fn of(function: &Launchable, threads: u32, shared_bytes: usize) -> Result<Occupancy> {
    let stated = function.block.filter(|block| block.iter().product::<u32>() == threads);
    let checked = check_block(function, stated.unwrap_or([threads, 1, 1]).map(i64::from))
        .and(check_shared(function, shared_bytes));
    let each = function.blocks_per_multiprocessor(threads, checked.map_err(|why| refusal(function, &why))?)?;
    let limits = function.device().limits();
    let fraction = ((each * threads) as f32 / limits.threads_per_multiprocessor as f32).min(1.0);
    Ok(Occupancy { block: threads, blocks_per_multiprocessor: each, blocks: each * limits.multiprocessors, fraction })
}

/// The block that fills the device best, and among equals the one nearest to 256 threads.
pub(super) fn best(function: &Launchable, shared_bytes: usize) -> Result<Occupancy> {
    if let Some(block) = function.block {
        return of(function, block.iter().product(), shared_bytes);
    }
    let rank = |found: &Occupancy| {
        (found.block * found.blocks_per_multiprocessor, std::cmp::Reverse(found.block.abs_diff(256)))
    };
    let mut best = of(function, function.raw.max_threads, shared_bytes)?;
    for threads in (64..function.raw.max_threads).step_by(64) {
        best = std::cmp::max_by_key(best, of(function, threads, shared_bytes)?, rank);
    }
    Ok(best)
}
