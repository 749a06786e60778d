//! Shared memory, and access to a slice as another type.

use crate::types::Plain;

/// What [`load`] and [`store`] need of an address. Mirrors `packet` in `hipkern/rust/memory.h`.
fn alignment<V>() -> usize {
    (1 << size_of::<V>().trailing_zeros().min(4)).max(align_of::<V>())
}

/// Checks on the host what the device checks for a `V` at `index`. Bytes of padding must not be read.
#[track_caller]
fn check<V: Plain, T: Plain>(slice: &[T], index: usize) {
    assert!(V::NO_PADDING && T::NO_PADDING, "on the host, neither type may have padding");
    let covered = &slice[index..][..size_of::<V>().div_ceil(size_of::<T>())];
    assert!(covered.as_ptr().addr().is_multiple_of(alignment::<V>()), "the address is not aligned");
}

/// The number of `U`s in `slice`, which is checked as for [`check`].
#[track_caller]
fn count<U: Plain, T: Plain>(slice: &[T]) -> usize {
    assert!(U::NO_PADDING && T::NO_PADDING, "on the host, neither type may have padding");
    assert!(slice.as_ptr().cast::<U>().is_aligned(), "the address is not aligned");
    size_of_val(slice) / size_of::<U>()
}

functions! { "memory":
    /// A `T` that the threads of the block share, such as `[[f32; 33]; 32]`.
    ///
    /// Each call in the source has memory of its own, aligned to 16 bytes. It starts with
    /// unspecified contents. Put a [`barrier`](super::barrier) between one thread's write and
    /// another's read.
    fn shared[T: Plain]() -> &'static mut T => [.of::<T>().with_storage()];

    /// The shared memory that the launch asked for with [`shared`](crate::Launch::shared), as whole `T`s.
    ///
    /// Every call gives the same memory. Divide it with `split_at_mut` and [`cast_mut`].
    fn dynamic_shared[T: Plain]() -> &'static mut [T] => [.of::<T>().checked()];

    /// Reads the `V` that starts at element `index`, in accesses of up to 16 bytes.
    ///
    /// `gpu::load::<[f32; 4]>(x, i)` is one instruction. The address must be a multiple of the
    /// greatest power of two, up to 16, that divides `V`'s size. If it is not, or if `V` ends beyond
    /// the slice, the thread fails.
    fn load[V: Plain](slice: &[impl Plain], index: usize) -> V {
        check::<V, _>(slice, index);
        // SAFETY: the bytes are inside the slice, aligned and initialised, and any bytes are a `V`.
        unsafe { slice.as_ptr().add(index).cast::<V>().read() }
    } => [.of::<V>().checked()];

    /// Writes `value` from element `index` on. It is checked as [`load`] is.
    fn store[V: Plain](slice: &mut [impl Plain], index: usize, value: V) -> () {
        check::<V, _>(slice, index);
        // SAFETY: the bytes are inside the slice and aligned, and any initialised bytes are elements.
        unsafe { slice.as_mut_ptr().add(index).cast::<V>().write(value) }
    } => [.of::<V>().checked()];

    /// Whether the slice starts where a `V` can be [`load`]ed. A buffer does; a view of one may not.
    fn is_aligned[V: Plain](slice: &[impl Plain]) -> bool {
        slice.as_ptr().addr().is_multiple_of(alignment::<V>())
    } => [.of::<V>()];

    /// The slice as whole `U`s. If it is not aligned for them, the thread fails.
    fn cast[U: Plain](slice: &[impl Plain]) -> &[U] {
        // SAFETY: the `U`s are inside the slice, aligned and initialised, and any bytes are a `U`.
        unsafe { std::slice::from_raw_parts(slice.as_ptr().cast(), count::<U, _>(slice)) }
    } => [.of::<U>().checked()];

    /// As [`cast`], for writing.
    fn cast_mut[U: Plain](slice: &mut [impl Plain]) -> &mut [U] {
        let count = count::<U, _>(slice);
        // SAFETY: as for `cast`, and the bytes of any `U` are elements.
        unsafe { std::slice::from_raw_parts_mut(slice.as_mut_ptr().cast(), count) }
    } => [.of::<U>().checked()];
}
