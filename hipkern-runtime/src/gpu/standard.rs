//! The twins of the standard library's conversions, and of its methods for ranges, bytes and defaults.

use std::ops::{Range, RangeInclusive};

use half::{bf16, f16};

use super::{Int, Number};
use crate::rust::builtin::builtin;
use crate::rust::function::{Called, Callee, Hole};
use crate::rust::resolve::library::arrays;
use crate::rust::rivals::ByRef;
use crate::rust::traits::Operand;
use crate::types::Value;

/// Holds the twins of `Ord::min` and its like. The macro has their paths.
pub struct Standard {}

impl Standard {
    twins! {
        pub fn min_needs_hip_device[T: Int](_: T, _: T) -> T = builtin("integers", "min");
        pub fn max_needs_hip_device[T: Int](_: T, _: T) -> T = builtin("integers", "max");
        pub fn from_needs_hip_device[A: Operand, B: Number + From<A>](_: A) -> B = builtin("integers", "from").of::<B>().exact();
        pub fn into_needs_hip_device[A: Operand + Into<B>, B: Number](_: A) -> B = builtin("integers", "from").of::<B>().exact();
    }
}

/// The twin of `default`, which the host evaluates.
pub trait DefaultTwins<const APPLIES: bool>: Default + Value {
    #[doc(hidden)]
    fn default_needs_hip_device() -> Called<Self, impl Fn() -> Callee + Copy, ()> {
        Called::new(|| Callee::Constant(Hole::constant(&Self::default()), is_default::<Self>))
    }
}

blanket!(DefaultTwins for Default + Value);

/// Each launch calls this, so it allocates nothing.
fn is_default<T: Default + Value>(words: &[u128]) -> bool {
    let mut rest = words.iter();
    let mut is_same = true;
    T::__words(&T::default(), &mut |word| is_same &= rest.next() == Some(&word));
    is_same && rest.len() == 0
}

/// The twins of the methods of ranges.
pub trait RangeTwins<T> {
    twins! {
        as Self, ByRef:
        fn contains_needs_hip_device(&self, _: &T) -> bool = builtin("slices", "contains");
    }
}

impl<T: Number> RangeTwins<T> for Range<T> {}
impl<T: Number> RangeTwins<T> for RangeInclusive<T> {}

/// What the device can try to convert to a `T`.
#[diagnostic::on_unimplemented(message = "on the device, `try_into` converts only integers, and slices to arrays")]
pub trait Converts<T> {}
impl<A: Int, B: Int> Converts<B> for A {}
impl<T, const N: usize> Converts<[T; N]> for &[T] {}
impl<T, const N: usize> Converts<[T; N]> for &mut [T] {}
impl<T, const N: usize> Converts<&[T; N]> for &[T] {}
impl<T, const N: usize> Converts<&mut [T; N]> for &mut [T] {}

/// The twins of the conversions that can fail. Every type has them, as it has rustc's.
pub trait TryTwins: Sized {
    twins! {
        fn try_into_needs_hip_device[T: Value](self) -> Result<T, <Self as TryInto<T>>::Error>
            where [Self: TryInto<T, Error: Value> + Converts<T>] = arrays::TRY_INTO;
        fn try_from_needs_hip_device[T: Converts<Self>](_: T) -> Result<Self, <Self as TryFrom<T>>::Error>
            where [Self: TryFrom<T, Error: Value> + Value] = arrays::TRY_INTO;
    }
}

impl<T> TryTwins for T {}

/// The twins of the conversions to and from bytes. Every device is little-endian.
pub trait ByteTwins: Number {
    /// As many bytes as it has.
    type Bytes: Value;

    twins! {
        fn to_le_bytes_needs_hip_device(self) -> Self::Bytes = builtin("types", "transmute").of::<Self::Bytes>();
        fn to_ne_bytes_needs_hip_device(self) -> Self::Bytes = builtin("types", "transmute").of::<Self::Bytes>();
        fn to_be_bytes_needs_hip_device(self) -> Self::Bytes = builtin("types", "turn_bytes").of::<Self::Bytes>();
        fn from_be_bytes_needs_hip_device(_: Self::Bytes) -> Self = builtin("types", "turn_bytes").of::<Self>();
        fn from_le_bytes_needs_hip_device(_: Self::Bytes) -> Self = builtin("types", "transmute").of::<Self>();
        fn from_ne_bytes_needs_hip_device(_: Self::Bytes) -> Self = builtin("types", "transmute").of::<Self>();
    }
}

macro_rules! bytes {
    ($($ty:ty)*) => {$(
        impl ByteTwins for $ty {
            type Bytes = [u8; size_of::<$ty>()];
        }
    )*};
}
bytes!(i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize f16 bf16 f32 f64);
