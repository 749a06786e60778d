//! Finds the methods that rustc would call in place of the one whose twin it found.
//!
//! A method without `#[hip_device]` has no twin, so the search for a twin passes it by. rustc tries
//! a receiver as it is, then borrowed, then dereferenced, and takes the first method that fits. For
//! each type that it tries ahead of the twin's own, the macro calls a method of the same name that
//! every type has. That call is ambiguous, or of the wrong type, if any other method fits.

use std::marker::PhantomData;

use half::{bf16, f16};

use super::slot::any;

/// The twin takes `self`, which is an `Own`.
pub struct ByValue<Own: ?Sized>(PhantomData<Own>);
/// The twin takes `&self`.
pub struct ByRef;
/// The twin takes `&mut self`.
pub struct ByMut;
/// The twin is a slice's, and takes it as `Kind` says.
pub struct OfSlice<Kind>(Kind);

/// Stands in where there is nothing to try.
pub struct Nothing;

/// A receiver of type `Receiver`, and a twin that takes it as `Kind` says.
pub struct Steps<Receiver: ?Sized, Kind>(PhantomData<fn(&Receiver, Kind)>);

macro_rules! steps {
    ($([$($generics:tt)*] $receiver:ty, $kind:ty => $first:ty, $second:ty, $third:ty;)*) => {$(
        impl<$($generics)*> Steps<$receiver, $kind> {
            /// The types that rustc tries first.
            pub fn earlier(self) -> ($first, $second, $third) {
                any()
            }
        }
    )*};
}

steps! {
    ['a, T] &'a T, ByValue<T> => &'a T, &'a &'a T, Nothing;
    ['a, T] &'a &'a T, ByValue<T> => &'a T, &'a &'a T, &'a &'a &'a T;
    ['a, T] &'a mut T, ByValue<T> => &'a mut T, &'a &'a mut T, Nothing;
    ['a, T: ?Sized] &'a T, ByRef => Nothing, Nothing, Nothing;
    ['a, T: ?Sized] &'a mut T, ByRef => &'a mut T, &'a &'a mut T, Nothing;
    ['a, T: ?Sized] &'a mut T, ByMut => Nothing, Nothing, Nothing;
    [T] [T], ByRef => Nothing, Nothing, Nothing;
    ['a, T: 'a] [T], ByMut => &'a [T], Nothing, Nothing;
    ['a, T] &'a mut [T], OfSlice<ByRef> => &'a mut [T], &'a &'a mut [T], Nothing;
    ['a, T: 'a] [T], OfSlice<ByMut> => &'a [T], Nothing, Nothing;
    ['a, T: 'a, const N: usize, Kind] [T; N], OfSlice<Kind> => [T; N], &'a [T; N], &'a mut [T; N];
    ['a, T: 'a, const N: usize, Kind] &'a [T; N], OfSlice<Kind> => [T; N], &'a [T; N], &'a &'a [T; N];
    ['a, T: 'a, const N: usize, Kind] &'a mut [T; N], OfSlice<Kind> => [T; N], &'a [T; N], &'a mut [T; N];
    // Their methods are those of `Float`, which the user may not have in scope.
    [] f16, ByValue<f16> => &'static f16, &'static mut f16, Nothing;
    [] bf16, ByValue<bf16> => &'static bf16, &'static mut bf16, Nothing;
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

impl<T, Own> OtherSteps<'_> for Steps<T, ByValue<Own>> {
    type Earlier = (Nothing, Nothing, Nothing);
}

impl<T> OtherSteps<'_> for Steps<T, ByRef> {
    type Earlier = (T, Nothing, Nothing);
}

impl<'a, T: 'a> OtherSteps<'a> for Steps<T, ByMut> {
    type Earlier = (T, &'a T, Nothing);
}

impl<T: ?Sized, Kind> OtherSteps<'_> for Steps<T, OfSlice<Kind>> {
    type Earlier = (Nothing, Nothing, Nothing);
}
