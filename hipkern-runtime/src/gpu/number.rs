//! What integers and floats have in common.

use std::fmt::{Debug, Display};
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Rem, RemAssign, Sub, SubAssign};

use half::{bf16, f16};

use crate::rust::builtin::builtin;
use crate::rust::parts::{Cloned, Comparison};
use crate::rust::traits::{Operand, Printable};
use crate::types::Plain;

/// Keeps other crates from implementing the number traits, since the device would not have their methods.
pub trait Sealed {}

/// The bound for code that is generic over both [`Int`](super::Int)s and [`Float`](super::Float)s.
///
/// ```
/// use hipkern::prelude::*;
///
/// #[hip_device]
/// fn polynomial<T: Number>(coefficients: &[T], x: T) -> T {
///     coefficients.iter().fold(T::ZERO, |sum, &next| sum * x + next)
/// }
///
/// assert_eq!(polynomial(&[1, 2, 3], 10), 123);
/// assert_eq!(polynomial(&[4.0, 0.0, 1.0], 0.5), 2.0);
/// ```
pub trait Number:
    Sealed
    + Operand
    + Comparison<false>
    + Comparison<true>
    + Cloned
    + Printable
    + Sum
    + for<'a> Sum<&'a Self>
    + Product
    + for<'a> Product<&'a Self>
    + Plain
    + Debug
    + Display
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
{
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
}

macro_rules! numbers {
    ($($ty:ty)* => $zero:expr, $one:expr) => {$(
        impl Sealed for $ty {}

        impl Number for $ty {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
        }
    )*};
}
numbers!(i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize => 0, 1);
numbers!(f32 f64 => 0.0, 1.0);
numbers!(f16 bf16 => Self::from_f32_const(0.0), Self::from_f32_const(1.0));

/// The twins of the conversions that lose nothing.
pub trait NumberTwins<const APPLIES: bool>: Number {
    twins! {
        fn from_needs_hip_device[T: Operand](_: T) -> Self where [Self: From<T>] = builtin("integers", "from").of::<Self>().exact();
        fn into_needs_hip_device[T: Number](self) -> T where [Self: Into<T>] = builtin("integers", "from").of::<T>().exact();
    }
}

blanket!(NumberTwins for Number);
