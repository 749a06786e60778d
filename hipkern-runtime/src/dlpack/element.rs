//! The types that DLPack has a code for.

use std::fmt;

use half::{bf16, f16};

use super::abi::DataType;
use crate::fp8::{E4M3, E4M3Fnuz, E5M2, E5M2Fnuz};
use crate::types::Plain;

pub trait Coded {
    const TYPE: DataType;
}

/// What a tensor of [DLPack](super) can hold: integers to 64 bits, floats, [`fp8`](crate::fp8), and with the feature
/// `num-complex` complex floats.
pub trait Element: Plain + Coded {}

macro_rules! elements {
    ($($code:literal: $($ty:ty),+;)*) => {$($(
        impl Coded for $ty {
            const TYPE: DataType = DataType { code: $code, bits: 8 * size_of::<Self>() as u8, lanes: 1 };
        }

        impl Element for $ty {}
    )+)*};
}
elements! {
    0: i8, i16, i32, i64, isize;
    1: u8, u16, u32, u64, usize;
    2: f16, f32, f64;
    4: bf16;
    10: E4M3;
    11: E4M3Fnuz;
    12: E5M2;
    13: E5M2Fnuz;
}
#[cfg(feature = "num-complex")]
elements!(5: num_complex::Complex<f16>, num_complex::Complex<f32>, num_complex::Complex<f64>;);

/// As NumPy and PyTorch write it.
impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { code, bits, lanes } = *self;
        match code {
            0 | 1 | 2 | 4 | 5 => {
                write!(f, "{}{bits}", ["int", "uint", "float", "", "bfloat", "complex"][code as usize])
            }
            6 => write!(f, "bool"),
            10..=13 => write!(f, "float8_{}", ["e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz"][code as usize - 10]),
            _ => write!(f, "{bits} bits of type {code}"),
        }?;
        if lanes == 1 { Ok(()) } else { write!(f, " x {lanes}") }
    }
}
