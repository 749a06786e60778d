//! The bound for generic floats, and the twins of their methods.

use std::ops::Neg;

use half::{bf16, f16};

use super::{Int, Number};
use crate::rust::builtin::builtin;

/// Each method has the name and the meaning of `f32`'s, and the name after `as` in `hipkern/rust/floats.h`.
macro_rules! floats {
    (
        computed { $($name:ident $twin:ident($($param:ident),*) $(as $cpp:literal)?;)* }
        tested { $($test:ident $test_twin:ident;)* }
        constants { $($constant:ident)* }
        mathematical { $($number:ident)* }
        sizes { $($size:ident: $count:ty),* }
    ) => {
        /// The bound for code that is generic over `f32`, `f64`, [`f16`](struct@f16) and [`bf16`].
        ///
        /// For the last two, each operation is that of `f32`, rounded once more.
        ///
        /// ```
        /// use hipkern::prelude::*;
        ///
        /// #[hip_device]
        /// fn half_diagonal<T: Float>(a: T, b: T) -> T {
        ///     T::of(0.5) * (a * a + b * b).sqrt()
        /// }
        ///
        /// assert_eq!(half_diagonal(3.0, 4.0), 2.5);
        /// assert_eq!(half_diagonal(f16::from_f32(3.0), f16::from_f32(4.0)).to_f32(), 2.5);
        /// assert_eq!(half_diagonal(bf16::from_f32(3.0), bf16::from_f32(4.0)).to_f32(), 2.5);
        /// ```
        pub trait Float: Number + Neg<Output = Self> {
            /// The unsigned integer of the same size.
            type Bits: Int;
            $(#[doc = concat!("As [`f32::", stringify!($constant), "`].")] const $constant: Self;)*
            $(#[doc = concat!("As [`std::f32::consts::", stringify!($number), "`].")] const $number: Self;)*
            $(#[doc = concat!("As [`f32::", stringify!($size), "`].")] const $size: $count;)*

            /// A constant of this type, as in `T::of(0.5)`. For 16 bits it is rounded to `f32` first.
            fn of(value: f64) -> Self;
            /// The nearest number of this type.
            fn from_f32(value: f32) -> Self;
            /// The nearest `f32`.
            fn to_f32(self) -> f32;
            /// The same number.
            fn to_f64(self) -> f64;
            /// As [`f32::from_bits`].
            fn from_bits(bits: Self::Bits) -> Self;
            /// As [`f32::to_bits`].
            fn to_bits(self) -> Self::Bits;
            /// As [`f32::powi`].
            fn powi(self, exponent: i32) -> Self;
            /// As [`f32::clamp`].
            fn clamp(self, low: Self, high: Self) -> Self;
            /// As [`f32::next_up`].
            fn next_up(self) -> Self {
                let bits = self.to_bits();
                match self {
                    _ if self.is_nan() || self == Self::INFINITY => self,
                    _ if self == Self::ZERO => Self::from_bits(Number::ONE),
                    _ if self > Self::ZERO => Self::from_bits(bits + Number::ONE),
                    _ => Self::from_bits(bits - Number::ONE),
                }
            }
            /// As [`f32::next_down`].
            fn next_down(self) -> Self {
                -(-self).next_up()
            }
            /// As [`f32::is_subnormal`].
            fn is_subnormal(self) -> bool {
                self != Self::ZERO && self.abs() < Self::MIN_POSITIVE
            }
            /// As [`f32::sin_cos`].
            fn sin_cos(self) -> (Self, Self) {
                (self.sin(), self.cos())
            }
            $(#[doc = concat!("As [`f32::", stringify!($name), "`].")] fn $name(self $(, $param: Self)*) -> Self;)*
            $(#[doc = concat!("As [`f32::", stringify!($test), "`].")] fn $test(self) -> bool;)*
        }

        macro_rules! implement {
            ($ty:ident, $bits:ty, $wide:ident, $narrow:expr, $constant_of:expr) => {
                #[allow(clippy::unnecessary_cast, clippy::useless_conversion, clippy::redundant_closure_call)]
                impl Float for $ty {
                    type Bits = $bits;
                    $(const $constant: Self = $ty::$constant;)*
                    $(const $number: Self = $constant_of(std::$wide::consts::$number);)*
                    $(const $size: $count = $ty::$size;)*

                    #[inline] fn of(value: f64) -> Self { $narrow(value as $wide) }
                    #[inline] fn from_f32(value: f32) -> Self { $narrow(value.into()) }
                    #[inline] fn to_f32(self) -> f32 { $wide::from(self) as f32 }
                    #[inline] fn to_f64(self) -> f64 { self.into() }
                    #[inline] fn from_bits(bits: $bits) -> Self { $ty::from_bits(bits) }
                    #[inline] fn to_bits(self) -> $bits { $ty::to_bits(self) }
                    #[inline] fn powi(self, exponent: i32) -> Self { $narrow($wide::from(self).powi(exponent)) }
                    #[inline] fn clamp(self, low: Self, high: Self) -> Self { $ty::clamp(self, low, high) }
                    $(#[inline] fn $name(self $(, $param: Self)*) -> Self { $narrow($wide::from(self).$name($($param.into()),*)) })*
                    $(#[inline] fn $test(self) -> bool { $ty::$test(self) })*
                }
            };
        }

        /// The twins of [`Float`]'s methods.
        #[allow(unused_variables)]
        pub trait FloatTwins<const APPLIES: bool>: Float {
            twins! {
                fn of_needs_hip_device(_: f64) -> Self = builtin("integers", "from").of::<Self>();
                fn from_f32_needs_hip_device(_: f32) -> Self = builtin("integers", "from").of::<Self>();
                fn to_f32_needs_hip_device(self) -> f32 = builtin("integers", "from").of::<f32>();
                fn to_f64_needs_hip_device(self) -> f64 = builtin("integers", "from").of::<f64>();
                fn from_bits_needs_hip_device(_: Self::Bits) -> Self = builtin("floats", "from_bits").of::<Self>();
                fn to_bits_needs_hip_device(self) -> Self::Bits = builtin("floats", "to_bits");
                fn powi_needs_hip_device(self, _: i32) -> Self = builtin("floats", "powi");
                fn clamp_needs_hip_device(self, _: Self, _: Self) -> Self = builtin("integers", "clamp").checked();
                fn sin_cos_needs_hip_device(self) -> (Self, Self) = builtin("floats", "sin_cos");
                fn next_up_needs_hip_device(self) -> Self = builtin("floats", "next_up");
                fn next_down_needs_hip_device(self) -> Self = builtin("floats", "next_down");
                fn is_subnormal_needs_hip_device(self) -> bool = builtin("floats", "is_subnormal");
                $(fn $twin(self $(, $param: Self)*) -> Self = builtin("floats", [$($cpp,)? stringify!($name)][0]);)*
                $(fn $test_twin(self) -> bool = builtin("floats", stringify!($test));)*
            }
        }
    };
}

floats! {
    computed {
        abs abs_needs_hip_device();
        signum signum_needs_hip_device() as "float_signum";
        copysign copysign_needs_hip_device(sign);
        min min_needs_hip_device(other);
        max max_needs_hip_device(other);
        floor floor_needs_hip_device();
        ceil ceil_needs_hip_device();
        round round_needs_hip_device();
        round_ties_even round_ties_even_needs_hip_device();
        trunc trunc_needs_hip_device();
        fract fract_needs_hip_device();
        to_degrees to_degrees_needs_hip_device();
        to_radians to_radians_needs_hip_device();
        recip recip_needs_hip_device();
        rem_euclid rem_euclid_needs_hip_device(divisor) as "float_rem_euclid";
        mul_add mul_add_needs_hip_device(factor, term);
        sqrt sqrt_needs_hip_device();
        cbrt cbrt_needs_hip_device();
        hypot hypot_needs_hip_device(other);
        powf powf_needs_hip_device(exponent);
        exp exp_needs_hip_device();
        exp2 exp2_needs_hip_device();
        exp_m1 exp_m1_needs_hip_device();
        ln ln_needs_hip_device();
        ln_1p ln_1p_needs_hip_device();
        log2 log2_needs_hip_device();
        log10 log10_needs_hip_device();
        sin sin_needs_hip_device();
        cos cos_needs_hip_device();
        tan tan_needs_hip_device();
        asin asin_needs_hip_device();
        acos acos_needs_hip_device();
        atan atan_needs_hip_device();
        atan2 atan2_needs_hip_device(x);
        sinh sinh_needs_hip_device();
        cosh cosh_needs_hip_device();
        tanh tanh_needs_hip_device();
        asinh asinh_needs_hip_device();
        acosh acosh_needs_hip_device();
        atanh atanh_needs_hip_device();
        log log_needs_hip_device(base) as "log_to_base";
        div_euclid div_euclid_needs_hip_device(divisor) as "float_div_euclid";
        midpoint midpoint_needs_hip_device(other) as "float_midpoint";
    }
    tested {
        is_nan is_nan_needs_hip_device;
        is_finite is_finite_needs_hip_device;
        is_infinite is_infinite_needs_hip_device;
        is_sign_positive is_sign_positive_needs_hip_device;
        is_sign_negative is_sign_negative_needs_hip_device;
        is_normal is_normal_needs_hip_device;
    }
    constants { INFINITY NEG_INFINITY NAN EPSILON MIN MAX MIN_POSITIVE }
    mathematical {
        PI TAU E SQRT_2 LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2
        FRAC_1_PI FRAC_2_PI FRAC_2_SQRT_PI FRAC_1_SQRT_2 FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8
    }
    sizes { RADIX: u32, MANTISSA_DIGITS: u32, DIGITS: u32, MIN_EXP: i32, MAX_EXP: i32, MIN_10_EXP: i32, MAX_10_EXP: i32 }
}

implement!(f32, u32, f32, std::convert::identity, std::convert::identity);
implement!(f64, u64, f64, std::convert::identity, std::convert::identity);
implement!(f16, u16, f32, f16::from_f32, f16::from_f32_const);
implement!(bf16, u16, f32, bf16::from_f32, bf16::from_f32_const);

blanket!(FloatTwins for Float);
