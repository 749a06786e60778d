//! Counts elements into bins.

use hipkern::prelude::*;
use hipkern::{DeviceSlice, DeviceSliceMut, Error, ErrorKind, Result};

use crate::{ANY_SCRATCH, clear, counting_runs};

/// Blocks are large, since each adds to all counts at its end.
const THREADS: usize = 1024;
/// A thread takes so many elements at a time.
const EACH: usize = 8;
const TILE: usize = THREADS * EACH;

/// With no more bins than this, each block counts in its shared memory first.
const MOST_SHARED_BINS: usize = 8192;

/// Says into which bin an element falls. Mark its `impl` with `#[hip_device]`.
///
/// ```
/// use hipkern::prelude::*;
/// use hipkern_algorithms::{Binning, histogram};
///
/// #[derive(Clone, Copy, DeviceType)]
/// #[repr(C)]
/// struct Logarithm(u32);
///
/// #[hip_device]
/// impl Binning<u32> for Logarithm {
///     fn bin(&self, element: u32, _: u32) -> u32 {
///         (element / self.0).max(1).ilog2()
///     }
/// }
///
/// let stream = Device::best()?.stream()?;
/// let mut counts = stream.zeros(3)?;
/// histogram(&stream, &stream.upload(&[10, 45, 70, 900])?, Logarithm(10), &mut counts)?;
/// assert_eq!(counts.to_vec()?, [1, 0, 2]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[hip_device]
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no bins for `{T}`",
    note = "floats take an `Even` of their own type, and all integers an `Even<i64>`"
)]
pub trait Binning<T: Plain>: DeviceType {
    /// The bin of `element`, among so many `bins`. Any greater number leaves it out.
    fn bin(&self, element: T, bins: u32) -> u32;
}

/// Bins of one width, from `low` up to `high` and without it. Elements outside, and NaNs, are left out.
///
/// A float that is within rounding of the edge between two bins may count for either. [`histogram`] has an example.
#[derive(Clone, Copy, Debug, DeviceType)]
#[repr(C)]
pub struct Even<T> {
    low: T,
    high: T,
}

impl<T: Number> Even<T> {
    /// Floats take bounds of their own type. Integers take `i64`s, so that the bins can take in every value below `i64::MAX`.
    ///
    /// # Errors
    ///
    /// Unless both are finite, and `low` is less than `high`.
    #[allow(clippy::eq_op, reason = "only what is finite gives zero")]
    pub fn new(low: T, high: T) -> Result<Self> {
        if low < high && low - low == T::ZERO && high - high == T::ZERO {
            return Ok(Self { low, high });
        }
        let message = format!("there are no bins from {low} up to {high}; give finite bounds, the lesser first");
        Err(Error::new(ErrorKind::InvalidInput, message))
    }
}

macro_rules! floats {
    ($($ty:ty)*) => {$(
        #[hip_device]
        impl Binning<$ty> for Even<$ty> {
            fn bin(&self, element: $ty, bins: u32) -> u32 {
                // Halves, so that no difference is infinite.
                let scale = bins as $ty / (0.5 * self.high - 0.5 * self.low);
                let bin = (((0.5 * element - 0.5 * self.low) * scale) as u32).min(bins.wrapping_sub(1));
                if self.low <= element && element < self.high { bin } else { u32::MAX }
            }
        }
    )*};
}
floats!(f32 f64);

macro_rules! integers {
    ($($ty:ty)*) => {$(
        #[hip_device]
        impl Binning<$ty> for Even<i64> {
            fn bin(&self, element: $ty, bins: u32) -> u32 {
                let width = self.high.wrapping_sub(self.low) as u64;
                let offset = (element as i64).wrapping_sub(self.low) as u64;
                let is_beyond_i64 = <$ty>::MIN == 0 && (element as i64) < 0;
                if is_beyond_i64 || (element as i64) < self.low || element as i64 >= self.high {
                    u32::MAX
                } else if width == bins as u64 {
                    offset as u32
                } else if width >> 32 == 0 {
                    (offset * bins as u64 / width) as u32
                } else {
                    (offset as u128 * bins as u128 / width as u128) as u32
                }
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

#[hip_kernel(block = THREADS, resident = 2, budget(scratch = ANY_SCRATCH))]
fn count_runs<T: Plain, B: Binning<T>, const IS_SHARED: bool>(
    input: &[T],
    each: usize,
    binning: B,
    counts: &mut [u64],
) {
    let shared = gpu::dynamic_shared::<u32>();
    // One more bin takes what is left out, so that no element needs a branch.
    let bins = if IS_SHARED { (shared.len() as u32).saturating_sub(1) } else { counts.len() as u32 };
    let block = gpu::block_idx().x;
    let end = input.len().min((block + 1) * each);
    for start in (block * each..end).step_by(TILE) {
        let tile = &input[start..end.min(start + TILE)];
        let mut count = |element: T| {
            let bin = Binning::bin(&binning, element, bins);
            if IS_SHARED {
                gpu::atomic_add(&mut shared[..bins as usize + 1][bin.min(bins) as usize], 1);
            } else if bin < bins {
                gpu::atomic_add(&mut counts[bin as usize], 1);
            }
        };
        if tile.len() == TILE {
            gpu::block_load::<EACH, T>(tile, tile[0]).into_iter().for_each(count);
        } else {
            tile.iter().skip(gpu::thread_rank()).step_by(THREADS).for_each(|element| count(*element));
        }
    }
    gpu::barrier();
    for bin in (gpu::thread_rank()..if IS_SHARED { bins as usize } else { 0 }).step_by(THREADS) {
        if shared[bin] > 0 {
            gpu::atomic_add(&mut counts[bin], shared[bin] as u64);
        }
    }
}

/// Sets each of `counts`, of which there are fewer than 2³², to the number of elements in that bin.
///
/// ```
/// # use hipkern::prelude::*;
/// use hipkern_algorithms::{Even, histogram};
///
/// let stream = Device::best()?.stream()?;
/// let mut counts = stream.zeros(2)?;
/// histogram(&stream, &stream.upload(&[0.1f32, 0.7, 0.9, 1.0])?, Even::new(0.0, 1.0)?, &mut counts)?;
/// assert_eq!(counts.to_vec()?, [1, 2]);
/// # Ok::<(), hipkern::Error>(())
/// ```
pub fn histogram<T: Plain, B: Binning<T>>(
    stream: &Stream,
    input: &impl DeviceSlice<T>,
    binning: B,
    counts: &mut impl DeviceSliceMut<u64>,
) -> Result<()> {
    let bins = counts.len();
    crate::has_length("counts", bins, bins.min(u32::MAX as usize))?;
    clear(stream, counts)?;
    let (blocks, each) = counting_runs(stream, input.len(), THREADS, TILE);
    let launch = stream.grid(blocks);
    match bins <= MOST_SHARED_BINS {
        true => count_runs::<T, B, true>(launch.shared((bins + 1) * size_of::<u32>()), input, each, binning, counts),
        false => count_runs::<T, B, false>(launch, input, each, binning, counts),
    }
}
