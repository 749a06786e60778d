//! The types that a Rust body can compute with, and their constants.

use std::array::TryFromSliceError;
use std::cmp::Ordering;
use std::convert::Infallible;
use std::marker::PhantomData;
use std::num::TryFromIntError;
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use half::{bf16, f16};

use crate::abi::{Constant, Record, Scalar, Shape, Ty};

/// A type that is known by name. No bound implies it, so a type parameter never has it.
pub trait Concrete {}

/// A type that a Rust body can use.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used on the device",
    label = "no such type on the device",
    note = "put `#[hip_device]` on a struct or an enum of yours"
)]
pub trait Value {
    /// What it is.
    fn __ty() -> Ty;

    /// Gives `out` the words of the `Constant` that `value` is. An iterator has none to give.
    fn __words(_value: &Self, _out: &mut dyn FnMut(u128)) {}
}

pub(crate) fn constant_of<T: Value>(value: &T) -> Constant {
    let mut words = Vec::new();
    T::__words(value, &mut |word| words.push(word));
    words
}

macro_rules! values {
    ($([$($generics:tt)*] $rust:ty => $ty:expr, |$value:pat_param, $out:pat_param| $words:expr;)*) => {$(
        impl<$($generics)*> Concrete for $rust {}

        impl<$($generics)*> Value for $rust {
            #[inline]
            fn __ty() -> Ty {
                $ty
            }

            #[inline]
            fn __words($value: &Self, $out: &mut dyn FnMut(u128)) {
                $words
            }
        }
    )*};
}

macro_rules! scalars {
    ($($rust:ident $scalar:ident),* => |$value:ident| $bits:expr) => {
        values! { $([] $rust => Ty::Scalar(Scalar::$scalar), |$value, out| out($bits as u128);)* }
    };
}
scalars!(bool Bool, i8 I8, u8 U8, i16 I16, u16 U16, i32 I32, u32 U32, i64 I64, u64 U64 => |value| *value);
scalars!(i128 I128, u128 U128, isize Isize, usize Usize => |value| *value);
scalars!(f16 F16, bf16 Bf16, f32 F32, f64 F64 => |value| value.to_bits());

fn each<'a, T: Value + 'a>(parts: impl IntoIterator<Item = &'a T>, out: &mut dyn FnMut(u128)) {
    parts.into_iter().for_each(|part| T::__words(part, out));
}

fn counted<T: Value>(parts: &[T], out: &mut dyn FnMut(u128)) {
    out(parts.len() as u128);
    each(parts, out);
}

fn library<T: Value>(name: &'static str) -> Ty {
    Ty::Library(name, vec![T::__ty()])
}

fn empty(name: &'static str) -> Ty {
    Record::new(name, Shape::Struct, Vec::new()).into()
}

fn result<T: Value, E: Value>() -> Ty {
    let fields = vec![("tag", u32::__ty()), ("value", T::__ty()), ("error", E::__ty())];
    Record::new("Result", Shape::Enum(&[("Ok", &["0"]), ("Err", &["0"])]), fields).into()
}

values! {
    [] Ordering => Ty::Enum("Ordering", Scalar::I32), |order, out| out(*order as u128);
    [T: Value, E: Value] Result<T, E> => result::<T, E>(), |result, out| {
        out(result.is_err().into());
        each(result, out);
        each(result.as_ref().err(), out);
    };
    [T: ?Sized] PhantomData<T> => empty("PhantomData"), |_, _| ();
    [] TryFromSliceError => empty("TryFromSliceError"), |_, _| ();
    [] TryFromIntError => empty("TryFromIntError"), |_, _| ();
    [] Infallible => empty("Infallible"), |_, _| ();
    [] () => Ty::Library("unit", Vec::new()), |_, _| ();
    [T: Value, const N: usize] [T; N] => Ty::Array(Box::new(T::__ty()), N), |all, out| each(all, out);
    [T: Value] [T] => Ty::Slice(Box::new(T::__ty())), |all, out| counted(all, out);
    [T: Value + ?Sized] &T => Ty::Ref(Box::new(T::__ty()), false), |value, out| T::__words(value, out);
    [T: Value + ?Sized] &mut T => Ty::Ref(Box::new(T::__ty()), true), |_, _| ();
    [T: Value] Option<T> => library::<T>("option"), |value, out| counted(value.as_slice(), out);
    [T: Value] super::DevicePtr<T> => Ty::Address(Box::new(T::__ty())), |at, out| out(at.address().into());
    [T: Value] Range<T> => library::<T>("range"), |range, out| each([&range.start, &range.end], out);
    [T: Value] RangeInclusive<T> => library::<T>("range_inclusive"), |range, out| each([range.start(), range.end()], out);
    [T: Value] RangeFrom<T> => library::<T>("range_from"), |range, out| each([&range.start], out);
    [T: Value] RangeTo<T> => library::<T>("range_to"), |range, out| each([&range.end], out);
    [T: Value] RangeToInclusive<T> => library::<T>("range_to_inclusive"), |range, out| each([&range.end], out);
    [] RangeFull => Ty::Library("range_full", Vec::new()), |_, _| ();
}

macro_rules! tuples {
    ($(($($name:ident $index:tt)+))*) => {
        values! {$(
            [$($name: Value),+] ($($name,)+) => Ty::Library("tuple", vec![$($name::__ty()),+]),
                |tuple, out| { $($name::__words(&tuple.$index, out);)+ };
        )*}
    };
}
tuples! {
    (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6) (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}
