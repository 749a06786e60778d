//! Atomics. On the host a `&mut` is exclusive, so there they are plain reads and writes.

use std::mem::replace;

use super::{Int, Number};
use crate::rust::builtin::Role;

/// A number that has atomics: the integers and floats of 32 and 64 bits.
///
/// They work on buffers and on shared memory, are relaxed, and hold among the threads of one device.
///
/// ```
/// use hipkern::prelude::*;
///
/// /// Raises the `record`, and says whether this thread did so.
/// #[hip_device]
/// fn beats<T: gpu::Atomic>(record: &mut T, value: T) -> bool {
///     gpu::atomic_max(record, value) < value
/// }
///
/// let mut record = 5.0;
/// assert!(beats(&mut record, 7.0) && !beats(&mut record, 6.0));
/// assert_eq!(record, 7.0);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no atomics",
    note = "use an integer or a float of 32 or 64 bits"
)]
pub trait Atomic: Number {
    /// The sum and the difference, then the lesser and the greater, then whether the bits are equal.
    #[doc(hidden)]
    fn __combine(self, other: Self) -> ([Self; 2], [Self; 2], bool);
}

macro_rules! atomic {
    ($($ty:ty)* => |$a:ident, $b:ident| $arithmetic:expr) => {$(
        impl Atomic for $ty {
            #[inline]
            fn __combine(self, $b: Self) -> ([Self; 2], [Self; 2], bool) {
                let $a = self;
                ($arithmetic, [$a.min($b), $a.max($b)], $a.to_ne_bytes() == $b.to_ne_bytes())
            }
        }
    )*};
}
atomic!(i32 u32 i64 u64 isize usize => |a, b| [a.wrapping_add(b), a.wrapping_sub(b)]);
atomic!(f32 f64 => |a, b| [a + b, a - b]);

functions! { "atomics":
    /// Adds `value`, as in `gpu::atomic_add(&mut counts[i], 1)`, and returns what was there.
    ///
    /// Integers wrap. An NVIDIA GPU flushes subnormal `f32`s to zero.
    ///
    /// ```
    /// use hipkern::prelude::*;
    ///
    /// #[hip_kernel]
    /// fn keep_odd(x: &[u32], count: &mut u32, kept: &mut [u32]) {
    ///     for i in gpu::grid_stride(x.len()) {
    ///         if x[i] % 2 == 1 {
    ///             kept[gpu::atomic_add(count, 1) as usize] = x[i];
    ///         }
    ///     }
    /// }
    ///
    /// let stream = Device::best()?.stream()?;
    /// let (mut count, mut kept) = (stream.zeros(1)?, stream.zeros(2)?);
    /// keep_odd(stream.over(4), &stream.upload(&[2, 3, 4, 5])?, &mut count, &mut kept)?;
    /// assert_eq!(count.to_vec()?, [2]);
    /// assert!(matches!(kept.to_vec()?[..], [3, 5] | [5, 3]));
    /// # Ok::<(), hipkern::Error>(())
    /// ```
    fn atomic_add[T: Atomic](at: &mut T, value: T) -> T { replace(at, at.__combine(value).0[0]) } => [.role(Role::Atomic)];
    /// Subtracts `value`, and returns what was there.
    fn atomic_sub[T: Atomic](at: &mut T, value: T) -> T { replace(at, at.__combine(value).0[1]) } => [.role(Role::Atomic)];
    /// Keeps the lesser, and returns what was there. As in `f64::min`, a number wins over a NaN, and either zero may.
    fn atomic_min[T: Atomic](at: &mut T, value: T) -> T { replace(at, at.__combine(value).1[0]) } => [.role(Role::Atomic)];
    /// Keeps the greater, and returns what was there. As in `f64::max`, a number wins over a NaN, and either zero may.
    fn atomic_max[T: Atomic](at: &mut T, value: T) -> T { replace(at, at.__combine(value).1[1]) } => [.role(Role::Atomic)];
    /// Applies `&`, and returns what was there.
    fn atomic_and[T: Atomic + Int](at: &mut T, value: T) -> T { replace(at, *at & value) } => [.role(Role::Atomic)];
    /// Applies `|`, and returns what was there.
    fn atomic_or[T: Atomic + Int](at: &mut T, value: T) -> T { replace(at, *at | value) } => [.role(Role::Atomic)];
    /// Applies `^`, and returns what was there.
    fn atomic_xor[T: Atomic + Int](at: &mut T, value: T) -> T { replace(at, *at ^ value) } => [.role(Role::Atomic)];
    /// Writes `value`, and returns what was there.
    fn atomic_swap[T: Atomic](at: &mut T, value: T) -> T { replace(at, value) } => [.role(Role::Atomic)];
    /// Writes `value` if the bits there are those of `expected`, and returns what was there.
    fn atomic_compare_swap[T: Atomic](at: &mut T, expected: T, value: T) -> T {
        replace(at, if at.__combine(expected).2 { value } else { *at })
    } => [.role(Role::Atomic)];
    /// Reads a number that other threads may be changing.
    fn atomic_load[T: Atomic](at: &mut T) -> T { *at } => [.role(Role::Atomic)];
}
