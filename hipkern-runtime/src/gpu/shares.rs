//! A slice that the threads of a block hold in their registers.

use crate::rust::builtin::Role;
use crate::types::Plain;

functions! { "shares":
    /// This thread's `N` elements of `slice`, with `padding` for those beyond its end.
    ///
    /// The block's threads take turns, four neighbours at a time, so its accesses are wide and side by side.
    /// [`block_places`] says which a thread has. If the slice is longer than `N` for each thread, the thread fails.
    /// It waits for no other thread, and nobody takes the elements of one that does not call it.
    ///
    /// ```
    /// use hipkern::prelude::*;
    ///
    /// #[hip_kernel(block = 64)]
    /// fn subtract_least(row: &mut [i32]) {
    ///     let own: [i32; 4] = gpu::block_load(row, i32::MAX);
    ///     let least = gpu::block_min(own.into_iter().fold(i32::MAX, i32::min));
    ///     gpu::block_store(row, own.map(|x| x - least));
    /// }
    ///
    /// let stream = Device::best()?.stream()?;
    /// let mut row = stream.upload(&[5, 9, 4, 6, 3, 7])?; // or any length up to 64 * 4
    /// subtract_least(stream.grid(1), &mut row)?;
    /// assert_eq!(row.to_vec()?, [2, 6, 1, 3, 0, 4]);
    /// # Ok::<(), hipkern::Error>(())
    /// ```
    fn block_load[const N: usize, T: Plain](slice: &[T], padding: T) -> [T; N] => [.numbered(N).checked().role(Role::Shares)];
    /// Writes `values` where [`block_load`] reads them, as far as `slice` goes. It fails as that does.
    fn block_store[const N: usize, T: Plain](slice: &mut [T], values: [T; N]) -> () => [.numbered(N).checked().role(Role::Shares)];
    /// The indices of this thread's elements in [`block_load`] and [`block_store`]. They rise, and do not depend on the type.
    fn block_places[const N: usize]() -> [usize; N] => [.numbered(N).role(Role::Shares)];
}
