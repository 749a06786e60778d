//! Floats of 8 bits, for storage. Compute with them as `f32`s.
//!
//! [`E4M3`] and [`E5M2`] are the formats of the Open Compute Project, which NVIDIA and gfx950 compute in. The two others
//! are those of gfx942. All four work on every device, and their four methods in Rust bodies too.
//!
//! ```
//! use hipkern::fp8::{E4M3, E4M3Fnuz, E5M2};
//!
//! let weights = [1.0, 0.3, 1000.0];
//! assert_eq!(weights.map(|x| E4M3::from_f32(x).to_f32()), [1.0, 0.3125, 448.0]);
//! assert_eq!(weights.map(|x| E5M2::from_f32(x).to_f32()), [1.0, 0.3125, 1024.0]);
//! assert_eq!(E4M3::from_f32(1.0).to_bits(), 0x38);
//! assert_eq!(E4M3Fnuz::from_bits(0x38).to_f32(), 0.5); // the same bits mean half as much
//! ```

use std::fmt;

use crate::abi::{Field, Form, Struct, Ty};
use crate::rust::builtin::builtin;
use crate::types::{Concrete, DeviceType, Plain, Value};

/// Mirrors `fp8` in `hipkern/rust/fp8.h`.
#[derive(Clone, Copy)]
struct Format {
    fraction_bits: u32,
    /// Whether it has no infinity, and -0 is its only NaN.
    is_fnuz: bool,
}

impl Format {
    const fn number(self) -> usize {
        (self.fraction_bits == 2) as usize + 2 * self.is_fnuz as usize
    }

    const fn most(self) -> u8 {
        [0x7e, 0x7b, 0x7f, 0x7f][self.number()]
    }

    /// How many of its exponents lie below those of `f32`.
    const fn rebias(self) -> u32 {
        127 - [7, 15, 8, 16][self.number()]
    }

    /// The least number above 0.
    fn least(self) -> f32 {
        f32::from_bits((self.rebias() + 1 - self.fraction_bits) << 23)
    }

    fn decode(self, bits: u8) -> f32 {
        let code = bits & 0x7f;
        let size = match code {
            _ if self.is_fnuz && bits == 0x80 => f32::NAN,
            0x7c if self.number() == 1 => f32::INFINITY,
            _ if code > self.most() => f32::NAN,
            _ if code >> self.fraction_bits == 0 => f32::from(code) * self.least(),
            _ => f32::from_bits((u32::from(code) << (23 - self.fraction_bits)) + (self.rebias() << 23)),
        };
        if bits == code { size } else { -size }
    }

    fn encode(self, value: f32) -> u8 {
        if value.is_nan() || (self.is_fnuz && value.is_infinite()) {
            return if self.is_fnuz { 0x80 } else { 0x7f };
        }
        let shift = 23 - self.fraction_bits;
        let code = match value.abs().to_bits().checked_sub(self.rebias() << 23) {
            Some(bits @ 0x80_0000..) => (bits + (1 << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift,
            _ => (value.abs() / self.least()).round_ties_even() as u32,
        };
        let code = code.min(self.most().into()) as u8;
        if value.is_sign_negative() && !(self.is_fnuz && code == 0) { code | 0x80 } else { code }
    }
}

macro_rules! formats {
    ($($(#[$doc:meta])* $name:ident $cpp:literal $fraction_bits:literal $is_fnuz:literal;)*) => {$(
        $(#[$doc])*
        ///
        #[doc = concat!("In C++ it is `", $cpp, "`.")]
        /// The module [`fp8`](crate::fp8) has an example.
        #[derive(Clone, Copy, Default)]
        #[repr(C)]
        pub struct $name(u8);

        impl $name {
            const FORMAT: Format = Format { fraction_bits: $fraction_bits, is_fnuz: $is_fnuz };

            /// The nearest finite one, or the even one of two. A format with no -0 takes an infinity to NaN.
            pub fn from_f32(value: f32) -> Self {
                Self(Self::FORMAT.encode(value))
            }

            /// The same number.
            pub fn to_f32(self) -> f32 {
                Self::FORMAT.decode(self.0)
            }

            /// The one with these bits.
            pub const fn from_bits(bits: u8) -> Self {
                Self(bits)
            }

            /// Its bits.
            pub const fn to_bits(self) -> u8 {
                self.0
            }

            twins! {
                pub fn from_f32_needs_hip_device(_: f32) -> Self = builtin("fp8", "to_fp8").of::<Self>().numbered(Self::FORMAT.number());
                pub fn to_f32_needs_hip_device(self) -> f32 = builtin("fp8", "from_fp8").numbered(Self::FORMAT.number());
                pub fn from_bits_needs_hip_device(_: u8) -> Self = builtin("fp8", "transmute").of::<Self>();
                pub fn to_bits_needs_hip_device(self) -> u8 = builtin("fp8", "transmute").of::<u8>();
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.to_f32() == other.to_f32()
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.to_f32().fmt(f)
            }
        }

        impl Concrete for $name {}

        impl Value for $name {
            fn __ty() -> Ty {
                let fields = vec![Field { name: "bits", hip_name: "__x", offset: 0, ty: u8::__ty() }];
                let form = Form::Vector($cpp);
                Ty::Struct(Box::new(Struct { name: stringify!($name), arguments: Vec::new(), size: 1, align: 1, form, fields }))
            }

            fn __words(value: &Self, out: &mut dyn FnMut(u128)) {
                out(value.0.into());
            }
        }

        // SAFETY: the C++ type is one byte too.
        unsafe impl DeviceType for $name {}
        // SAFETY: any byte is one.
        unsafe impl Plain for $name {}
    )*};
}

formats! {
    /// 4 bits of exponent and 3 of fraction, up to 448. It has no infinity.
    E4M3 "__hip_fp8_e4m3" 3 false;
    /// 5 bits of exponent and 2 of fraction, up to 57344.
    E5M2 "__hip_fp8_e5m2" 2 false;
    /// 4 bits of exponent and 3 of fraction, up to 240. It has no infinity and no -0.
    E4M3Fnuz "__hip_fp8_e4m3_fnuz" 3 true;
    /// 5 bits of exponent and 2 of fraction, up to 57344. It has no infinity and no -0.
    E5M2Fnuz "__hip_fp8_e5m2_fnuz" 2 true;
}
