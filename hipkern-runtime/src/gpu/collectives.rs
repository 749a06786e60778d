//! Reductions and scans with the user's own operation.

use super::Shuffled;
use crate::rust::builtin::{Builtin, Role};

/// The scans of a wave, and whatever works on a part of one.
const EACH_LANE: Role = Role::Wave { is_uniform: false };
const EACH_THREAD: Role = Role::Block { is_uniform: false };

impl Builtin {
    fn of_lanes<const LANES: usize>(self) -> Self {
        const { assert!(LANES.is_power_of_two() && LANES <= 32, "a part of a wave has 1, 2, 4, 8, 16 or 32 lanes") };
        self.numbered(LANES).combining().role(EACH_LANE)
    }
}

functions! { "collectives":
    /// Combines the values of the block's threads in the order of their ranks, and gives each thread the result.
    ///
    /// `operation` must be associative, and need not commute: its first argument stands for lower ranks than its
    /// second. How often and in which threads it runs is not stated, and it can use no wave or block function. Threads
    /// that have returned are left out. It includes a barrier.
    ///
    /// ```
    /// use hipkern::prelude::*;
    ///
    /// #[hip_kernel(block = 4)]
    /// fn peaks(x: &mut [u32], first_peak: &mut [usize]) {
    ///     let i = gpu::index();
    ///     let (_, at) = gpu::block_reduce((x[i], i), |a, b| if b.0 > a.0 { b } else { a });
    ///     x[i] = gpu::block_scan(x[i], u32::max);
    ///     if gpu::thread_rank() == 0 {
    ///         first_peak[0] = at;
    ///     }
    /// }
    ///
    /// let stream = Device::best()?.stream()?;
    /// let (mut x, mut first_peak) = (stream.upload(&[3, 1, 8, 8])?, stream.zeros(1)?);
    /// peaks(stream.grid(1), &mut x, &mut first_peak)?;
    /// assert_eq!((x.to_vec()?, first_peak.to_vec()?), (vec![3, 3, 8, 8], vec![2]));
    /// # Ok::<(), hipkern::Error>(())
    /// ```
    fn block_reduce[T: Shuffled](value: T, operation: impl Fn(T, T) -> T) -> T =>
        [.combining().role(Role::Block { is_uniform: true })];
    /// As [`block_reduce`], over the threads up to this one and with it.
    fn block_scan[T: Shuffled](value: T, operation: impl Fn(T, T) -> T) -> T => [.combining().role(EACH_THREAD)];
    /// As [`block_reduce`], over this thread's `first` and the values of the threads ahead of this one.
    fn block_scan_exclusive[T: Shuffled](value: T, first: T, operation: impl Fn(T, T) -> T) -> T =>
        [.combining().role(EACH_THREAD)];

    /// As [`block_reduce`], over the lanes of the wave that take part.
    fn wave_reduce[T: Shuffled](value: T, operation: impl Fn(T, T) -> T) -> T =>
        [.combining().role(Role::Wave { is_uniform: true })];
    /// As [`block_scan`], over the lanes of the wave that take part.
    fn wave_scan[T: Shuffled](value: T, operation: impl Fn(T, T) -> T) -> T => [.combining().role(EACH_LANE)];
    /// As [`block_scan_exclusive`], over the lanes of the wave that take part.
    fn wave_scan_exclusive[T: Shuffled](value: T, first: T, operation: impl Fn(T, T) -> T) -> T =>
        [.combining().role(EACH_LANE)];

    /// As [`wave_reduce`], for each run of `LANES` lanes by itself: `gpu::lanes_reduce::<8, _>(x, f32::max)`.
    ///
    /// `LANES` is a power of two up to 32.
    fn lanes_reduce[const LANES: usize, T: Shuffled](value: T, operation: impl Fn(T, T) -> T) -> T => [.of_lanes::<LANES>()];
    /// As [`wave_scan`], for each run of `LANES` lanes by itself.
    fn lanes_scan[const LANES: usize, T: Shuffled](value: T, operation: impl Fn(T, T) -> T) -> T => [.of_lanes::<LANES>()];
    /// As [`wave_scan_exclusive`], for each run of `LANES` lanes by itself.
    fn lanes_scan_exclusive[const LANES: usize, T: Shuffled](value: T, first: T, operation: impl Fn(T, T) -> T) -> T =>
        [.of_lanes::<LANES>()];
}
