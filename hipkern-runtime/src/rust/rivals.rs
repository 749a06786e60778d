//! Finds the methods that rustc would call in place of the one whose twin it found.
//!
//! A method without `#[hip_device]` has no twin, so the search for a twin passes it by. rustc tries
//! a receiver as it is, then borrowed, then dereferenced, and takes the first method that fits. For
//! each type that it tries ahead of the twin's own, the macro calls a method of the same name that
//! every type has. That call is ambiguous, or of the wrong type, if any other method fits.

use std::marker::PhantomData;

use half::{bf16, f16};

use super::slot::{Tag, any};
use crate::types::Concrete;

/// The twin is a method of `Own`, and takes that as `Mode` says.
pub struct Takes<Own: ?Sized, Mode>(PhantomData<(Mode, Own)>);
/// As `self`.
pub struct ByValue;
/// As `&self`.
pub struct ByRef;
/// As `&mut self`.
pub struct ByMut;

/// Those three, as values.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Taking {
    Itself,
    Shared,
    Mutably,
}

/// One of them.
pub(crate) trait Mode {
    const TAKING: Taking;
}
impl Mode for ByValue {
    const TAKING: Taking = Taking::Itself;
}
impl Mode for ByRef {
    const TAKING: Taking = Taking::Shared;
}
impl Mode for ByMut {
    const TAKING: Taking = Taking::Mutably;
}

/// Stands in where there is nothing to try.
pub struct Nothing;

/// A receiver of type `Receiver`, and the [`Takes`] of its twin.
pub struct Steps<Receiver: ?Sized, Kind>(PhantomData<fn(&Receiver, Kind)>);

/// Whether the twin's type is no type parameter. On one, rustc calls the bound's method and no other.
///
/// rustc takes this method if it can prove the bound where the body is checked, and else [`Parameter`]'s.
impl<Receiver: ?Sized, Own: Concrete + ?Sized, How> Steps<Receiver, Takes<Own, How>> {
    /// Says that it is none.
    pub fn is_concrete(&self) -> Tag<1> {
        Tag
    }
}

/// See `Steps::is_concrete`.
pub trait Parameter {
    /// Says that it is one.
    fn is_concrete(&self) -> Tag<0> {
        Tag
    }
}

impl<Receiver: ?Sized, Kind> Parameter for Steps<Receiver, Kind> {}

macro_rules! steps {
    ($([$($generics:tt)*] $receiver:ty, $own:ty, $mode:ty => $first:ty, $second:ty, $third:ty;)*) => {$(
        impl<$($generics)*> Steps<$receiver, Takes<$own, $mode>> {
            /// The types that rustc tries first.
            pub fn earlier(self) -> ($first, $second, $third) {
                any()
            }
        }
    )*};
}

steps! {
    ['a, T] &'a T, T, ByValue => &'a T, &'a &'a T, Nothing;
    ['a, T] &'a &'a T, T, ByValue => &'a T, &'a &'a T, &'a &'a &'a T;
    ['a, T] &'a mut T, T, ByValue => &'a mut T, &'a &'a mut T, &'a mut &'a mut T;
    ['a, T: ?Sized] &'a T, T, ByRef => Nothing, Nothing, Nothing;
    ['a, T: ?Sized] &'a &'a T, T, ByRef => &'a &'a T, &'a &'a &'a T, Nothing;
    ['a, T: ?Sized] &'a mut T, T, ByRef => &'a mut T, &'a &'a mut T, &'a mut &'a mut T;
    ['a, T: ?Sized] &'a &'a mut T, T, ByRef => &'a mut T, &'a &'a mut T, &'a mut &'a mut T;
    ['a, T: ?Sized] &'a mut T, T, ByMut => Nothing, Nothing, Nothing;
    [T] [T], [T], ByRef => Nothing, Nothing, Nothing;
    ['a, T: 'a] [T], [T], ByMut => &'a [T], Nothing, Nothing;
    ['a, T: 'a, const N: usize, Mode] [T; N], [T], Mode => [T; N], &'a [T; N], &'a mut [T; N];
    ['a, T: 'a, const N: usize, Mode] &'a [T; N], [T], Mode => [T; N], &'a [T; N], &'a &'a [T; N];
    ['a, T: 'a, const N: usize, Mode] &'a mut [T; N], [T], Mode => [T; N], &'a [T; N], &'a mut [T; N];
    // Their methods are those of `Float`, which the user may not have in scope.
    [] f16, f16, ByValue => &'static f16, &'static mut f16, Nothing;
    [] bf16, bf16, ByValue => &'static bf16, &'static mut bf16, Nothing;
}

/// The steps of every other receiver. A trait's method is used only where the type has none of its own.
pub trait OtherSteps<'a>: Sized {
    /// The types that rustc tries first.
    type Earlier;

    /// Values of those types.
    fn earlier(self) -> Self::Earlier {
        any()
    }
}

impl<T, Own: ?Sized> OtherSteps<'_> for Steps<T, Takes<Own, ByValue>> {
    type Earlier = (Nothing, Nothing, Nothing);
}

impl<T, Own: ?Sized> OtherSteps<'_> for Steps<T, Takes<Own, ByRef>> {
    type Earlier = (T, Nothing, Nothing);
}

impl<'a, T: 'a, Own: ?Sized> OtherSteps<'a> for Steps<T, Takes<Own, ByMut>> {
    type Earlier = (T, &'a T, Nothing);
}
