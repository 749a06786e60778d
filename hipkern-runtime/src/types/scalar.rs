//! The device's twins of numbers, `bool` and arrays.

use half::{bf16, f16};

use super::{DeviceType, Plain, Shape, TypeInfo};

macro_rules! numbers {
    ($($rust:ident => $shape:expr,)*) => {$(
        // SAFETY: the C++ type has the same size and representation on every device.
        unsafe impl DeviceType for $rust {
            fn describe() -> TypeInfo {
                TypeInfo::of::<Self>(stringify!($rust), $shape)
            }
        }
        // SAFETY: every bit pattern is a number.
        unsafe impl Plain for $rust {}
    )*};
}

macro_rules! integers {
    ($($rust:ident => $cpp:literal,)*) => {
        numbers! { $($rust => Shape::Integer { cpp: $cpp, signed: $rust::MIN != 0 },)* }
    };
}

// Never `long`: it has 32 bits on Windows.
integers! {
    i8 => "signed char",
    u8 => "unsigned char",
    i16 => "short",
    u16 => "unsigned short",
    i32 => "int",
    u32 => "unsigned",
    i64 => "long long",
    u64 => "unsigned long long",
    i128 => "hipkern::i128",
    u128 => "hipkern::u128",
    isize => "hipkern::isize",
    usize => "hipkern::usize",
}

numbers! {
    f32 => Shape::Builtin("float"),
    f64 => Shape::Builtin("double"),
    f16 => Shape::Builtin("__half"),
    bf16 => Shape::Builtin("__hip_bfloat16"),
}

// SAFETY: one byte that is 0 or 1, in both languages.
unsafe impl DeviceType for bool {
    fn describe() -> TypeInfo {
        TypeInfo::of::<Self>("bool", Shape::Builtin("bool"))
    }
}

// SAFETY: `hipkern::array` holds the elements one after another, and nothing else.
unsafe impl<T: DeviceType, const N: usize> DeviceType for [T; N] {
    const NO_PADDING: bool = T::NO_PADDING;

    fn describe() -> TypeInfo {
        const { assert!(N > 0, "C++ has no empty arrays") };
        let element = T::describe();
        TypeInfo::of::<Self>(format!("[{}; {N}]", element.rust), Shape::Array(Box::new(element), N))
    }
}

// SAFETY: an array is valid when its elements are.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}
