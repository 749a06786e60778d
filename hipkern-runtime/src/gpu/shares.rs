//! A slice that the threads of a block hold in their registers.

use crate::rust::builtin::Role;
use crate::types::Plain;

functions! { "shares":
    /// This thread's `N` elements of `slice`, with `padding` for those beyond its end.
    ///
    /// The block's threads take turns, four neighbours at a time, so its accesses are wide and side by side.
    /// [`block_places`] says which a thread has. If the slice is longer than `N` for each thread, the thread fails.
    /// It waits for no other thread, and nobody takes the elements of one that does not call it.
    fn block_load[const N: usize, T: Plain](slice: &[T], padding: T) -> [T; N] => [.numbered(N).checked().role(Role::Shares)];
    /// Writes `values` where [`block_load`] reads them, as far as `slice` goes. It fails as that does.
    fn block_store[const N: usize, T: Plain](slice: &mut [T], values: [T; N]) -> () => [.numbered(N).checked().role(Role::Shares)];
    /// The indices of this thread's elements in [`block_load`] and [`block_store`]. They rise, and do not depend on the type.
    fn block_places[const N: usize]() -> [usize; N] => [.numbered(N).role(Role::Shares)];
}
