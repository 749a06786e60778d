//! Shuffles, votes and reductions.

use super::Number;
use crate::types::Plain;

functions! { "waves":
    /// The `value` of the lane `lane % wave_size()`. If that lane has returned, it is unspecified.
    fn shuffle[T: Plain](value: T, lane: usize) -> T;
    /// The `value` of the lane `by` below this one, or its own if there is none.
    fn shuffle_up[T: Plain](value: T, by: usize) -> T;
    /// The `value` of the lane `by` above this one, or its own if that is beyond the wave's size.
    fn shuffle_down[T: Plain](value: T, by: usize) -> T;
    /// The `value` of the lane `lane() ^ mask`.
    fn shuffle_xor[T: Plain](value: T, mask: usize) -> T;
    /// A bit for each lane whose `vote` is true.
    fn ballot(vote: bool) -> u64;
    /// Whether the `vote` of any lane is true.
    fn any(vote: bool) -> bool;
    /// Whether the `vote` of every lane is true.
    fn all(vote: bool) -> bool;
    /// The sum over the lanes that have not returned, for each of them. Integers wrap.
    fn wave_sum[T: Number](value: T) -> T;
    /// The least value of the lanes that have not returned, for each of them. NaN is passed over.
    fn wave_min[T: Number](value: T) -> T;
    /// The greatest value of the lanes that have not returned, for each of them. NaN is passed over.
    fn wave_max[T: Number](value: T) -> T;
    /// The sum over the block, which may have any size, for each thread. It includes a barrier.
    fn block_sum[T: Number](value: T) -> T;
    /// The least value in the block, for each thread. It includes a barrier.
    fn block_min[T: Number](value: T) -> T;
    /// The greatest value in the block, for each thread. It includes a barrier.
    fn block_max[T: Number](value: T) -> T;
}
