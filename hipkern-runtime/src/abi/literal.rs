//! The values of macros, as C++ writes them.

use std::fmt::{self, Display};

use half::{bf16, f16};

use super::Scalar;

/// What a macro is defined as. `Display` gives its text.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// A number or a `bool`, by its bits. A signed integer's are extended.
    Number(Scalar, u128),
    /// C++.
    Text(String),
}

/// A value that a macro can be defined as.
#[diagnostic::on_unimplemented(
    message = "a macro cannot be defined as a `{Self}`",
    note = "use a number, a `bool`, or a string of C++"
)]
pub trait DefineValue {
    /// The macro's value.
    fn literal(&self) -> Literal;
}

impl DefineValue for &str {
    fn literal(&self) -> Literal {
        Literal::Text((*self).to_owned())
    }
}

impl DefineValue for String {
    fn literal(&self) -> Literal {
        Literal::Text(self.clone())
    }
}

macro_rules! numbers {
    ($($($rust:ident $scalar:ident),+ => |$value:ident| $bits:expr;)*) => {
        $($(impl DefineValue for $rust {
            #[inline]
            fn literal(&self) -> Literal {
                let $value = *self;
                Literal::Number(Scalar::$scalar, $bits as u128)
            }
        })+)*

        /// The number that `text` displays, if `ty` is the name of a type of number.
        fn number(ty: &str, text: &str) -> Option<Literal> {
            $($(if ty == std::any::type_name::<$rust>() {
                return text.parse::<$rust>().ok().map(|value| value.literal());
            })+)*
            None
        }
    };
}

numbers! {
    bool Bool, i8 I8, u8 U8, i16 I16, u16 U16, i32 I32, u32 U32, i64 I64, u64 U64 => |value| value;
    i128 I128, u128 U128, isize Isize, usize Usize => |value| value;
    f16 F16, bf16 Bf16, f32 F32, f64 F64 => |value| value.to_bits();
}

impl Literal {
    /// The number that `value` is, wraps or refers to, and else its text.
    ///
    /// A trait cannot be implemented one way for numbers and another for all else that displays, and a
    /// `TypeId` is only for types that borrow nothing. Every number displays so that it reads back exactly.
    pub(crate) fn of_displayed<T: Display>(value: &T) -> Self {
        let name = std::any::type_name::<T>().trim_end_matches('>');
        let ty = name.rsplit(['&', ' ', '<']).next().unwrap_or_default();
        let text = value.to_string();
        // Behind a `dyn Display`, a whole float would pass for an integer.
        let float = || (format!("{value:.1}") == format!("{text}.0")).then(|| number("f64", &text)).flatten();
        number(ty, &text).or_else(float).unwrap_or(Self::Text(text))
    }

    /// The value as an assembler's symbol has it, in 64 bits.
    pub(crate) fn integer(&self) -> Option<i64> {
        let value = match self {
            Self::Number(scalar, bits) if scalar.is_signed() => *bits as i128,
            Self::Number(scalar, bits) if scalar.is_unsigned() || *scalar == Scalar::Bool => (*bits).try_into().ok()?,
            Self::Number(..) => return None,
            Self::Text(text) => {
                text.strip_prefix("0x").map_or(text.parse(), |hex| i128::from_str_radix(hex, 16)).ok()?
            }
        };
        (i128::from(i64::MIN)..=u64::MAX.into()).contains(&value).then_some(value as i64)
    }
}

/// An integer of up to 64 bits is fit for `#if`, so those below 32 bits are the `int` that C++ makes of them anyway.
impl Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scalar, bits) = match self {
            Self::Number(scalar, bits) => (*scalar, *bits),
            Self::Text(text) => return f.write_str(text),
        };
        let signed = bits as i128;
        let text = match scalar {
            // Rust makes a `usize` of every length and tile size, and C++ mixes those with `int`s.
            Scalar::Isize | Scalar::Usize if i32::try_from(signed).is_ok() => {
                signed_integer(signed, i32::MIN.into(), "")
            }
            Scalar::Bool | Scalar::I8 | Scalar::U8 | Scalar::I16 | Scalar::U16 | Scalar::I32 => {
                signed_integer(signed, i32::MIN.into(), "")
            }
            Scalar::U32 => format!("{bits}u"),
            Scalar::I64 | Scalar::Isize => signed_integer(signed, i64::MIN.into(), "ll"),
            Scalar::U64 | Scalar::Usize => format!("{bits}ull"),
            Scalar::I128 | Scalar::U128 => {
                format!("(({})((hipkern::u128){:#x}ull << 64 | {:#x}ull))", scalar.hip_name(), bits >> 64, bits as u64)
            }
            Scalar::F16 => format!("__half({})", single(f16::from_bits(bits as u16).to_f32())),
            Scalar::Bf16 => format!("__hip_bfloat16({})", single(bf16::from_bits(bits as u16).to_f32())),
            Scalar::F32 => single(f32::from_bits(bits as u32)),
            Scalar::F64 if f64::from_bits(bits as u64).is_finite() => format!("{:?}", f64::from_bits(bits as u64)),
            Scalar::F64 => format!("((double){})", single(f64::from_bits(bits as u64) as f32)),
        };
        if text.starts_with('-') { write!(f, "({text})") } else { f.write_str(&text) }
    }
}

/// C++ has no negative literals, and the `least` value's opposite is of a wider type.
fn signed_integer(value: i128, least: i128, suffix: &str) -> String {
    if value == least { format!("{}{suffix} - 1", value + 1) } else { format!("{value}{suffix}") }
}

/// `Display` would write 2.0 as 2, which divides as an integer.
fn single(value: f32) -> String {
    match value {
        f32::INFINITY => "INFINITY".into(),
        f32::NEG_INFINITY => "-INFINITY".into(),
        _ if value.is_nan() => "NAN".into(),
        _ => format!("{value:?}f"),
    }
}
