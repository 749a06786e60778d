//! The types that a Rust body can compute with, and their constants.

use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use half::{bf16, f16};

/// A type in a Rust body. It holds no module paths, so that it is the same in build.rs.
#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    /// A number or `bool`, by its Rust name. An enum is its integer.
    Scalar(&'static str),
    /// A `DevicePtr` to this type.
    Address(Box<Ty>),
    /// So many of this type.
    Array(Box<Ty>, usize),
    /// `[T]`.
    Slice(Box<Ty>),
    /// A reference, and whether it is mutable.
    Ref(Box<Ty>, bool),
    /// A struct with the layout of C.
    Struct {
        /// Its name, without generic arguments.
        name: &'static str,
        /// `size_of` and `align_of`.
        layout: (usize, usize),
        /// HIP's name for it, if it is a vector type.
        vector: Option<&'static str>,
        /// In order.
        fields: Vec<(&'static str, Ty)>,
    },
    /// A template in `hipkern/rust/`, with its arguments.
    Library(&'static str, Vec<Ty>),
}

/// The value of a constant.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// A scalar's bits. A signed integer's are extended.
    Bits(u128),
    /// Fields or elements. An `Option` has one or none.
    Parts(Vec<Constant>),
    /// An iterator, whose state cannot be read.
    Unknown,
}

/// A type that a Rust body can use.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used on the device",
    label = "no such type on the device",
    note = "use numbers, `bool`, `#[derive(DeviceType)]` types, and arrays, slices, tuples, options and references of them"
)]
pub trait Value {
    /// What it is.
    fn __ty() -> Ty;

    /// What `value` holds.
    fn __constant(_value: &Self) -> Constant {
        Constant::Unknown
    }
}

macro_rules! values {
    ($([$($generics:tt)*] $rust:ty => $ty:expr, |$value:pat_param| $constant:expr;)*) => {$(
        impl<$($generics)*> Value for $rust {
            #[inline]
            fn __ty() -> Ty {
                $ty
            }

            #[inline]
            fn __constant($value: &Self) -> Constant {
                $constant
            }
        }
    )*};
}

macro_rules! scalars {
    ($($rust:ident)* => |$value:ident| $bits:expr) => {
        values! { $([] $rust => Ty::Scalar(stringify!($rust)), |$value| Constant::Bits($bits as u128);)* }
    };
}
scalars!(bool i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize => |value| *value);
scalars!(f16 bf16 f32 f64 => |value| value.to_bits());

fn parts<'a, T: Value + 'a>(parts: impl IntoIterator<Item = &'a T>) -> Constant {
    Constant::Parts(parts.into_iter().map(T::__constant).collect())
}

fn library<T: Value>(name: &'static str) -> Ty {
    Ty::Library(name, vec![T::__ty()])
}

values! {
    [] () => Ty::Library("unit", Vec::new()), |_| Constant::Parts(Vec::new());
    [T: Value, const N: usize] [T; N] => Ty::Array(Box::new(T::__ty()), N), |all| parts(all);
    [T: Value] [T] => Ty::Slice(Box::new(T::__ty())), |all| parts(all);
    [T: Value + ?Sized] &T => Ty::Ref(Box::new(T::__ty()), false), |value| T::__constant(value);
    [T: Value + ?Sized] &mut T => Ty::Ref(Box::new(T::__ty()), true), |_| Constant::Unknown;
    [T: Value] Option<T> => library::<T>("option"), |value| parts(value);
    [T: Value] super::DevicePtr<T> => Ty::Address(Box::new(T::__ty())), |at| Constant::Bits(at.address().into());
    [T: Value] Range<T> => library::<T>("range"), |range| parts([&range.start, &range.end]);
    [T: Value] RangeInclusive<T> => library::<T>("range_inclusive"), |range| parts([range.start(), range.end()]);
    [T: Value] RangeFrom<T> => library::<T>("range_from"), |range| parts([&range.start]);
    [T: Value] RangeTo<T> => library::<T>("range_to"), |range| parts([&range.end]);
    [T: Value] RangeToInclusive<T> => library::<T>("range_to_inclusive"), |range| parts([&range.end]);
    [] RangeFull => Ty::Library("range_full", Vec::new()), |_| Constant::Parts(Vec::new());
}

macro_rules! tuples {
    ($(($($name:ident $index:tt)+))*) => {
        values! {$(
            [$($name: Value),+] ($($name,)+) => Ty::Library("tuple", vec![$($name::__ty()),+]),
                |tuple| Constant::Parts(vec![$($name::__constant(&tuple.$index)),+]);
        )*}
    };
}
tuples! {
    (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6) (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}
