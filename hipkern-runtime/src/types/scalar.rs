//! Numbers, `bool` and arrays, as arguments and as elements.

use half::{bf16, f16};

use super::{DeviceType, Plain};

macro_rules! numbers {
    ($($rust:ident)*) => {$(
        // SAFETY: the C++ type has the same size and representation on every device.
        unsafe impl DeviceType for $rust {}
        // SAFETY: every bit pattern is a number.
        unsafe impl Plain for $rust {}
    )*};
}
numbers!(i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize f16 bf16 f32 f64);

// SAFETY: one byte that is 0 or 1, in both languages.
unsafe impl DeviceType for bool {}

// SAFETY: `hipkern::array` holds the elements one after another, and nothing else.
unsafe impl<T: DeviceType, const N: usize> DeviceType for [T; N] {
    const NO_PADDING: bool = T::NO_PADDING;
}

// SAFETY: an array is valid when its elements are.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}
