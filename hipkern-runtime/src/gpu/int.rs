//! The bound for generic integers, and the twins of their methods.

use std::fmt::LowerHex;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not, Shl, ShlAssign, Shr, ShrAssign};

use super::Number;
use crate::rust::builtin::{Builtin, builtin};

fn method(name: &'static str) -> Builtin {
    builtin("integer_methods", name)
}

/// Each method has the name and the meaning of `u32`'s, and that name in `hipkern/rust/integer_methods.h`.
/// What follows its result is a method of `Builtin`.
macro_rules! integers {
    ($($name:ident $twin:ident($($param:ident: $ty:ty),*) -> $out:ty $(, $property:ident)?;)*) => {
        /// The bound for code that is generic over the integers.
        ///
        /// ```
        /// use hipkern::prelude::*;
        ///
        /// /// Maps a hash evenly to `0..buckets`, with no division.
        /// #[hip_device]
        /// fn bucket<T: Int>(hash: T, buckets: u64) -> T {
        ///     hash.mul_high(T::wrap(buckets))
        /// }
        ///
        /// assert_eq!(bucket(0x8000_0000u32, 10), 5);
        /// assert_eq!(bucket(u64::MAX, 10), 9);
        /// ```
        pub trait Int:
            Number
            + Ord
            + LowerHex
            + Not<Output = Self>
            + BitAnd<Output = Self>
            + BitOr<Output = Self>
            + BitXor<Output = Self>
            + Shl<u32, Output = Self>
            + Shr<u32, Output = Self>
            + BitAndAssign
            + BitOrAssign
            + BitXorAssign
            + ShlAssign<u32>
            + ShrAssign<u32>
        {
            /// The least value.
            const MIN: Self;
            /// The greatest value.
            const MAX: Self;
            /// The size in bits.
            const BITS: u32;

            /// `value as Self`.
            fn wrap(value: u64) -> Self;
            /// `self as u64`.
            fn as_u64(self) -> u64;
            /// The upper half of the product, of which `wrapping_mul` gives the lower.
            fn mul_high(self, other: Self) -> Self;
            $(#[doc = concat!("As [`u32::", stringify!($name), "`].")] fn $name(self $(, $param: $ty)*) -> $out;)*
        }

        macro_rules! implement {
            ($int:ident, $mul_high:expr) => {
                #[allow(clippy::unnecessary_cast, clippy::redundant_closure_call)]
                impl Int for $int {
                    const MIN: Self = $int::MIN;
                    const MAX: Self = $int::MAX;
                    const BITS: u32 = $int::BITS;

                    #[inline] fn wrap(value: u64) -> Self { value as Self }
                    #[inline] fn as_u64(self) -> u64 { self as u64 }
                    #[inline] fn mul_high(self, other: Self) -> Self { $mul_high(self, other) }
                    $(#[inline] fn $name(self $(, $param: $ty)*) -> $out { $int::$name(self $(, $param)*) })*
                }
            };
        }

        /// The twins of [`Int`]'s methods.
        #[allow(unused_variables)]
        pub trait IntTwins<const APPLIES: bool>: Int {
            twins! {
                fn wrap_needs_hip_device(_: u64) -> Self = builtin("integers", "from").of::<Self>().exact();
                fn as_u64_needs_hip_device(self) -> u64 = builtin("integers", "from").of::<u64>().exact();
                fn mul_high_needs_hip_device(self, _: Self) -> Self = method("mul_high");
                fn min_needs_hip_device(self, _: Self) -> Self = builtin("integers", "min");
                fn max_needs_hip_device(self, _: Self) -> Self = builtin("integers", "max");
                fn clamp_needs_hip_device(self, _: Self, _: Self) -> Self = builtin("integers", "clamp").checked();
                $(fn $twin(self $(, $param: $ty)*) -> $out = method(stringify!($name)) $(.$property())?;)*
            }
        }
    };
}

integers! {
    wrapping_add wrapping_add_needs_hip_device(other: Self) -> Self, adds;
    wrapping_sub wrapping_sub_needs_hip_device(other: Self) -> Self, subtracts;
    wrapping_mul wrapping_mul_needs_hip_device(other: Self) -> Self, multiplies;
    wrapping_neg wrapping_neg_needs_hip_device() -> Self;
    wrapping_shl wrapping_shl_needs_hip_device(by: u32) -> Self;
    wrapping_shr wrapping_shr_needs_hip_device(by: u32) -> Self;
    wrapping_pow wrapping_pow_needs_hip_device(exponent: u32) -> Self;
    pow pow_needs_hip_device(exponent: u32) -> Self, overflows;
    saturating_add saturating_add_needs_hip_device(other: Self) -> Self;
    saturating_sub saturating_sub_needs_hip_device(other: Self) -> Self;
    saturating_mul saturating_mul_needs_hip_device(other: Self) -> Self;
    checked_add checked_add_needs_hip_device(other: Self) -> Option<Self>, adds;
    checked_sub checked_sub_needs_hip_device(other: Self) -> Option<Self>, subtracts;
    checked_mul checked_mul_needs_hip_device(other: Self) -> Option<Self>, multiplies;
    checked_div checked_div_needs_hip_device(other: Self) -> Option<Self>;
    checked_rem checked_rem_needs_hip_device(other: Self) -> Option<Self>;
    overflowing_add overflowing_add_needs_hip_device(other: Self) -> (Self, bool);
    overflowing_sub overflowing_sub_needs_hip_device(other: Self) -> (Self, bool);
    overflowing_mul overflowing_mul_needs_hip_device(other: Self) -> (Self, bool);
    div_euclid div_euclid_needs_hip_device(other: Self) -> Self, checked;
    rem_euclid rem_euclid_needs_hip_device(other: Self) -> Self, checked;
    ilog2 ilog2_needs_hip_device() -> u32, checked;
    count_ones count_ones_needs_hip_device() -> u32;
    count_zeros count_zeros_needs_hip_device() -> u32;
    leading_zeros leading_zeros_needs_hip_device() -> u32;
    trailing_zeros trailing_zeros_needs_hip_device() -> u32;
    leading_ones leading_ones_needs_hip_device() -> u32;
    trailing_ones trailing_ones_needs_hip_device() -> u32;
    rotate_left rotate_left_needs_hip_device(by: u32) -> Self;
    rotate_right rotate_right_needs_hip_device(by: u32) -> Self;
    swap_bytes swap_bytes_needs_hip_device() -> Self;
    reverse_bits reverse_bits_needs_hip_device() -> Self;
}

blanket!(IntTwins for Int);

/// The twins of the methods that only signed integers have.
pub trait SignedTwins: Int {
    /// The unsigned integer of the same size.
    type Unsigned: Int;

    twins! {
        fn abs_needs_hip_device(self) -> Self = method("abs").overflows();
        fn wrapping_abs_needs_hip_device(self) -> Self = method("wrapping_abs");
        fn signum_needs_hip_device(self) -> Self = method("signum");
        fn is_negative_needs_hip_device(self) -> bool = method("is_negative");
        fn is_positive_needs_hip_device(self) -> bool = method("is_positive");
        fn unsigned_abs_needs_hip_device(self) -> Self::Unsigned = method("unsigned_abs").of::<Self::Unsigned>();
        fn abs_diff_needs_hip_device(self, _: Self) -> Self::Unsigned = method("abs_diff").of::<Self::Unsigned>();
    }
}

/// The twins of the methods that only unsigned integers have.
pub trait UnsignedTwins: Int {
    /// The signed integer of the same size.
    type Signed: Int;

    twins! {
        fn wrapping_add_signed_needs_hip_device(self, _: Self::Signed) -> Self = builtin("integers", "wrapping_add_signed").adds();
        fn checked_add_signed_needs_hip_device(self, _: Self::Signed) -> Option<Self> = builtin("integers", "checked_add_signed").adds();
        fn abs_diff_needs_hip_device(self, _: Self) -> Self = method("abs_diff").of::<Self>();
        fn div_ceil_needs_hip_device(self, _: Self) -> Self = method("div_ceil").checked();
        fn next_multiple_of_needs_hip_device(self, _: Self) -> Self = method("next_multiple_of").checked().overflows();
        fn is_multiple_of_needs_hip_device(self, _: Self) -> bool = method("is_multiple_of");
        fn isqrt_needs_hip_device(self) -> Self = method("isqrt");
        fn is_power_of_two_needs_hip_device(self) -> bool = method("is_power_of_two");
        fn next_power_of_two_needs_hip_device(self) -> Self = method("next_power_of_two").overflows();
    }
}

macro_rules! pairs {
    ($($signed:ident $unsigned:ident),*) => {$(
        impl SignedTwins for $signed {
            type Unsigned = $unsigned;
        }
        impl UnsignedTwins for $unsigned {
            type Signed = $signed;
        }
    )*};
}
pairs!(i8 u8, i16 u16, i32 u32, i64 u64, i128 u128, isize usize);

macro_rules! narrow {
    ($($int:ident)*) => {$(
        implement!($int, |a, b| ((a as i128).wrapping_mul(b as i128) >> $int::BITS) as $int);
    )*};
}
narrow!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize);
implement!(u128, |a: u128, b: u128| {
    let ([a0, a1], [b0, b1]) = ([a as u64 as u128, a >> 64], [b as u64 as u128, b >> 64]);
    let middle = a1 * b0 + ((a0 * b0) >> 64);
    a1 * b1 + (middle >> 64) + ((a0 * b1 + middle as u64 as u128) >> 64)
});
implement!(i128, |a: i128, b: i128| {
    ((a as u128).mul_high(b as u128) as i128).wrapping_sub((a >> 127) & b).wrapping_sub((b >> 127) & a)
});
