//! Shared memory, and access to a slice as another type.

use crate::rust::builtin::Role;
use crate::types::Plain;

/// What [`load`] and [`store`] need of an address. Mirrors `packet` in `hipkern/rust/memory.h`.
fn alignment<V>() -> usize {
    (1 << size_of::<V>().max(1).trailing_zeros().min(4)).max(align_of::<V>())
}

/// Checks on the host what the device checks for a `V` at `index`. Bytes of padding must not be read.
#[track_caller]
fn check<V: Plain, T: Plain>(slice: &[T], index: usize) {
    assert!(V::NO_PADDING && T::NO_PADDING, "on the host, neither type may have padding");
    let covered = &slice[index..][..size_of::<V>().div_ceil(size_of::<T>())];
    assert!(covered.as_ptr().addr().is_multiple_of(alignment::<V>()), "the address is not aligned");
}

/// How many `U`s start `slice`, and how many elements those are. It is checked as for [`check`].
#[track_caller]
fn count<U: Plain, T: Plain>(slice: &[T]) -> (usize, usize) {
    assert!(U::NO_PADDING && T::NO_PADDING, "on the host, neither type may have padding");
    assert!(slice.as_ptr().cast::<U>().is_aligned(), "the address is not aligned");
    if size_of::<T>() == 0 {
        return (0, slice.len());
    }
    let most = size_of_val(slice) / size_of::<U>();
    let count = (0..=most).rfind(|count| (count * size_of::<U>()).is_multiple_of(size_of::<T>())).unwrap_or(0);
    (count, count * size_of::<U>() / size_of::<T>())
}

const TAIL: &str = "the slice is no whole number of the new type; use `gpu::cast_with_tail`";

functions! { "memory":
    /// A `T` that the threads of the block share, such as `[[f32; 33]; 32]`. It is all zeros when the kernel starts.
    ///
    /// Each call has memory of its own, aligned to 16 bytes, also each call of a helper that makes one. In
    /// a loop, every round gets the same memory, so a reference must not outlive its round. Put a
    /// [`barrier`](super::barrier) between one thread's write and another's read.
    ///
    /// ```
    /// use hipkern::prelude::*;
    ///
    /// #[hip_kernel(block = 3)]
    /// fn reverse_each(x: &mut [u32]) {
    ///     let all = gpu::shared::<[u32; 3]>();
    ///     all[gpu::thread_rank()] = x[gpu::index()];
    ///     gpu::barrier();
    ///     x[gpu::index()] = all[2 - gpu::thread_rank()];
    /// }
    ///
    /// let stream = Device::best()?.stream()?;
    /// let mut x = stream.upload(&[1, 2, 3, 4, 5, 6])?;
    /// reverse_each(stream.grid(2), &mut x)?;
    /// assert_eq!(x.to_vec()?, [3, 2, 1, 6, 5, 4]);
    /// # Ok::<(), hipkern::Error>(())
    /// ```
    fn shared[T: Plain]() -> &'static mut T => [.of::<T>().role(Role::Shared { is_dynamic: false, is_zeroed: true })];

    /// As [`shared`], without the zeros and the barrier that follows them.
    ///
    /// # Safety
    ///
    /// Each part must be written before it is read. Until then it holds what an earlier kernel left.
    @unsafe fn shared_uninit[T: Plain]() -> &'static mut T =>
        [.of::<T>().role(Role::Shared { is_dynamic: false, is_zeroed: false })];

    /// The shared memory that the launch asked for with [`shared`](crate::Launch::shared), as whole `T`s.
    /// It is all zeros when the kernel starts.
    ///
    /// Every call gives the same memory, so a second one is refused while the first's result is in use.
    /// Divide it with `split_at_mut` and [`cast_mut`].
    fn dynamic_shared[T: Plain]() -> &'static mut [T] =>
        [.of::<T>().checked().role(Role::Shared { is_dynamic: true, is_zeroed: true })];

    /// As [`dynamic_shared`], without the zeros and the barrier that follows them.
    ///
    /// # Safety
    ///
    /// As for [`shared_uninit`].
    @unsafe fn dynamic_shared_uninit[T: Plain]() -> &'static mut [T] =>
        [.of::<T>().checked().role(Role::Shared { is_dynamic: true, is_zeroed: false })];

    /// Reads the `V` that starts at element `index`, in accesses of up to 16 bytes.
    ///
    /// `gpu::load::<[f32; 4]>(x, i)` is one instruction. The address must be a multiple of the
    /// greatest power of two, up to 16, that divides `V`'s size. If it is not, or if `V` ends beyond
    /// the slice, the thread fails.
    ///
    /// ```
    /// use hipkern::prelude::*;
    ///
    /// #[hip_kernel]
    /// fn negate(x: &mut [f32]) {
    ///     for i in gpu::grid_stride(x.len() / 4) {
    ///         let four = gpu::load::<[f32; 4]>(x, 4 * i);
    ///         gpu::store(x, 4 * i, four.map(|x| -x));
    ///     }
    /// }
    ///
    /// let stream = Device::best()?.stream()?;
    /// let mut x = stream.upload(&[1.0, 2.0, 3.0, 4.0, 5.0])?;
    /// negate(stream.over(1), &mut x)?;
    /// assert_eq!(x.to_vec()?, [-1.0, -2.0, -3.0, -4.0, 5.0]);
    /// # Ok::<(), hipkern::Error>(())
    /// ```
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
    } => [.of::<V>().role(Role::Measures)];

    /// The slice as `U`s. If it is not aligned for them, or is no whole number of them, the thread fails.
    ///
    /// ```
    /// use hipkern::prelude::*;
    ///
    /// #[hip_device]
    /// fn green(pixels: &[u8], index: usize) -> u8 {
    ///     gpu::cast::<[u8; 3]>(pixels)[index][1]
    /// }
    ///
    /// assert_eq!(green(&[10, 11, 12, 20, 21, 22], 1), 21);
    /// ```
    fn cast[U: Plain](slice: &[impl Plain]) -> &[U] {
        let (whole, tail) = cast_with_tail(slice);
        assert!(tail.is_empty(), "{TAIL}");
        whole
    } => [.of::<U>().checked()];

    /// As [`cast`], for writing.
    fn cast_mut[U: Plain](slice: &mut [impl Plain]) -> &mut [U] {
        let (whole, tail) = cast_mut_with_tail(slice);
        assert!(tail.is_empty(), "{TAIL}");
        whole
    } => [.of::<U>().checked()];

    /// As much of the slice as is whole `U`s and whole elements, and the elements that are left.
    ///
    /// If it is not aligned for `U`s, the thread fails. Write `gpu::cast_with_tail::<Float4, _>(x)`.
    fn cast_with_tail[U: Plain, T: Plain](slice: &[T]) -> (&[U], &[T]) {
        let (count, used) = count::<U, T>(slice);
        // SAFETY: the `U`s are inside the slice, aligned and initialised, and any bytes are a `U`.
        (unsafe { std::slice::from_raw_parts(slice.as_ptr().cast(), count) }, &slice[used..])
    } => [.of::<U>().checked()];

    /// As [`cast_with_tail`], for writing.
    fn cast_mut_with_tail[U: Plain, T: Plain](slice: &mut [T]) -> (&mut [U], &mut [T]) {
        let (count, used) = count::<U, T>(slice);
        let (head, tail) = slice.split_at_mut(used);
        // SAFETY: as for `cast_with_tail`, and the bytes of any `U` are elements.
        (unsafe { std::slice::from_raw_parts_mut(head.as_mut_ptr().cast(), count) }, tail)
    } => [.of::<U>().checked()];
}
