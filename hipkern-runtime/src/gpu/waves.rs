//! Shuffles, votes and reductions.

use super::{Int, Number};
use crate::rust::builtin::Role;
use crate::types::Value;

/// What a lane can hand to another: any `Copy` value of the device that borrows nothing, such as a tuple.
///
/// [`block_reduce`](fn@super::block_reduce) has an example with a tuple.
pub trait Shuffled: Value + Copy + 'static {}

impl<T: Value + Copy + 'static> Shuffled for T {}

/// Each lane gets a result of its own.
const EACH: Role = Role::Wave { is_uniform: false };
/// All get the same.
const ALL: Role = Role::Wave { is_uniform: true };
/// So do all threads of a block.
const BLOCK: Role = Role::Block { is_uniform: true };

functions! { "waves":
    /// The `value` of the lane `lane % wave_size()`. If that lane takes no part, it is its own, as in the other shuffles.
    ///
    /// ```
    /// use hipkern::prelude::*;
    ///
    /// #[hip_kernel(block = 4)]
    /// fn compare(x: &[u32], out: &mut [[u32; 3]]) {
    ///     let own = x[gpu::index()];
    ///     out[gpu::index()] = [gpu::shuffle(own, 0), gpu::shuffle_up(own, 1), gpu::ballot(own > 6) as u32];
    /// }
    ///
    /// let stream = Device::best()?.stream()?;
    /// let mut out = stream.zeros(4)?;
    /// compare(stream.grid(1), &stream.upload(&[5, 6, 7, 8])?, &mut out)?;
    /// assert_eq!(out.to_vec()?, [[5, 5, 0b1100], [5, 5, 0b1100], [5, 6, 0b1100], [5, 7, 0b1100]]);
    /// # Ok::<(), hipkern::Error>(())
    /// ```
    fn shuffle[T: Shuffled](value: T, lane: usize) -> T => [.role(EACH)];
    /// The `value` of the lane `by` below this one, or its own if there is none.
    fn shuffle_up[T: Shuffled](value: T, by: usize) -> T => [.role(EACH)];
    /// The `value` of the lane `by` above this one, or its own if there is none.
    fn shuffle_down[T: Shuffled](value: T, by: usize) -> T => [.role(EACH)];
    /// The `value` of the lane `lane() ^ mask`.
    fn shuffle_xor[T: Shuffled](value: T, mask: usize) -> T => [.role(EACH)];
    /// A bit for each lane whose `vote` is true.
    ///
    /// [`shuffle`](fn@shuffle) has an example.
    fn ballot(vote: bool) -> u64 => [.role(ALL)];
    /// A bit for each lane that has the same `value` as this one. It may cost a [`ballot`] for each bit of `T`.
    fn match_any[T: Int](value: T) -> u64 => [.role(EACH)];
    /// Whether the `vote` of any lane is true.
    fn any(vote: bool) -> bool => [.role(ALL)];
    /// Whether the `vote` of every lane is true.
    fn all(vote: bool) -> bool => [.role(ALL)];
}

functions! { "collectives":
    /// The sum over the lanes that take part, for each of them. Integers wrap.
    fn wave_sum[T: Number](value: T) -> T => [.role(ALL)];
    /// The least value of the lanes that take part, for each of them. NaN is passed over.
    fn wave_min[T: Number](value: T) -> T => [.role(ALL)];
    /// The greatest value of the lanes that take part, for each of them. NaN is passed over.
    fn wave_max[T: Number](value: T) -> T => [.role(ALL)];
    /// The sum over the block's threads that have not returned, for each of them. It includes a barrier.
    ///
    /// ```
    /// use hipkern::prelude::*;
    ///
    /// #[hip_kernel(block = 4)]
    /// fn normalise(x: &mut [f32]) {
    ///     let own = x[gpu::index()];
    ///     x[gpu::index()] = own / gpu::block_sum(own);
    /// }
    ///
    /// let stream = Device::best()?.stream()?;
    /// let mut x = stream.upload(&[1.0, 1.0, 2.0, 4.0])?;
    /// normalise(stream.grid(1), &mut x)?;
    /// assert_eq!(x.to_vec()?, [0.125, 0.125, 0.25, 0.5]);
    /// # Ok::<(), hipkern::Error>(())
    /// ```
    fn block_sum[T: Number](value: T) -> T => [.role(BLOCK)];
    /// The least value in the block, for each thread. It includes a barrier.
    fn block_min[T: Number](value: T) -> T => [.role(BLOCK)];
    /// The greatest value in the block, for each thread. It includes a barrier.
    fn block_max[T: Number](value: T) -> T => [.role(BLOCK)];
}
