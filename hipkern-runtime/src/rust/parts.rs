//! Comparing and cloning, which the device does part by part.

use std::cmp::Ordering;
use std::ops::{Range, RangeInclusive};

use half::{bf16, f16};

use super::function::Callee;
use crate::types::Value;

/// `==` and `!=` or, if it `ORDERS`, `<` and its like.
#[diagnostic::on_unimplemented(
    message = "the device cannot compare `{Self}` in this way",
    label = "not translated for this type",
    note = "for a type of yours, put `#[hip_device]` above its `#[derive(..)]`, or on its `impl PartialEq`",
    note = "for a generic number, use the bound `Float`, `Int` or `Number`"
)]
pub trait Comparison<const ORDERS: bool, Right: ?Sized = Self> {
    /// What it runs.
    fn callee() -> Callee {
        Callee::Primitive
    }
}

/// A type whose `clone` the device has.
#[diagnostic::on_unimplemented(
    message = "the device cannot clone `{Self}`",
    note = "for a type of yours, put `#[hip_device]` above its `#[derive(Clone)]`"
)]
pub trait Cloned {
    /// What it runs.
    fn callee() -> Callee {
        Callee::Primitive
    }
}

/// That of a whole, given those of its parts.
pub fn by_parts<const N: usize>(parts: [Callee; N]) -> Callee {
    match parts.iter().all(|part| matches!(part, Callee::Primitive)) {
        true => Callee::Primitive,
        false => Callee::Refused("a part of this value has an `==` of its own; compare part by part"),
    }
}

macro_rules! leaves {
    ($($ty:ty),*) => {$(
        impl<const ORDERS: bool> Comparison<ORDERS> for $ty {}
        impl Cloned for $ty {}
    )*};
}
leaves!((), bool, i8, u8, i16, u16, i32, u32, i64, u64, i128, u128, isize, usize, f16, bf16, f32, f64, Ordering);

macro_rules! wholes {
    ($([$($part:ident)* $(; $count:ident)?] $ty:ty;)*) => {$(
        impl<const ORDERS: bool, $($part: Comparison<ORDERS>),* $(, const $count: usize)?> Comparison<ORDERS> for $ty {
            fn callee() -> Callee {
                by_parts([$($part::callee()),*])
            }
        }

        impl<$($part: Cloned),* $(, const $count: usize)?> Cloned for $ty {}
    )*};
}
wholes! {
    [T] [T];
    [T; N] [T; N];
    [T] Option<T>;
    [T E] Result<T, E>;
    [T] Range<T>;
    [A] (A,);
    [A B] (A, B);
    [A B C] (A, B, C);
    [A B C D] (A, B, C, D);
    [A B C D E] (A, B, C, D, E);
    [A B C D E F] (A, B, C, D, E, F);
    [A B C D E F G] (A, B, C, D, E, F, G);
    [A B C D E F G H] (A, B, C, D, E, F, G, H);
}

impl<T: Cloned> Cloned for RangeInclusive<T> {}
impl<T: Value + ?Sized> Cloned for &T {}

macro_rules! mixed {
    ($([$($generics:tt)*] $left:ty, $right:ty => $inner:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<const ORDERS: bool, $($generics)*> Comparison<ORDERS, $right> for $left {
            fn callee() -> Callee {
                by_parts([<$inner>::callee()])
            }
        }
    )*};
}
mixed! {
    [T: Comparison<ORDERS>, const N: usize] [T], [T; N] => T;
    [T: Comparison<ORDERS>, const N: usize] [T; N], [T] => T;
    [T: Comparison<ORDERS>, const N: usize] &[T], [T; N] => T;
    [T: Comparison<ORDERS>, const N: usize] [T; N], &[T] => T;
}

macro_rules! references {
    ($($left:ty, $right:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<const ORDERS: bool, A: Comparison<ORDERS, B> + ?Sized, B: ?Sized> Comparison<ORDERS, $right> for $left {
            fn callee() -> Callee {
                A::callee()
            }
        }
    )*};
}
references! {
    &A, &B;
    &A, &mut B;
    &mut A, &B;
    &mut A, &mut B;
}
