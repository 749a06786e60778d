//! The iterators that `hipkern/rust/iterators.h` has.

use std::iter::{Copied, Enumerate, Rev, Skip, StepBy, Take, Zip};
use std::ops::{Range, RangeInclusive};
use std::slice::{ChunksExact, ChunksExactMut, Iter, IterMut};

use super::GridStride;
use crate::abi::Ty;
use crate::rust::builtin::{Role, builtin};
use crate::rust::traits::Iterable;
use crate::types::Value;

/// An integer whose ranges have a length that fits 64 bits.
pub trait Counter: Value {}

macro_rules! counters {
    ($($ty:ty)*) => { $(impl Counter for $ty {})* };
}
counters!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize);

macro_rules! iterators {
    ($([$($generic:ident: $bound:path),*] $ty:ty => $name:literal;)*) => {$(
        impl<$($generic: $bound),*> Value for $ty {
            fn __ty() -> Ty {
                Ty::Library($name, vec![$($generic::__ty()),*])
            }
        }

        impl<$($generic: $bound),*> Iterable for $ty {}
    )*};
}

iterators! {
    [T: Value] Iter<'_, T> => "elements_const";
    [T: Value] IterMut<'_, T> => "elements";
    [T: Value] ChunksExact<'_, T> => "chunks_const";
    [T: Value] ChunksExactMut<'_, T> => "chunks";
    [I: Iterable] Rev<I> => "reversed";
    [I: Iterable] StepBy<I> => "stepped";
    [I: Iterable] Skip<I> => "stepped";
    [I: Iterable] Take<I> => "stepped";
    [I: Iterable] Enumerate<I> => "enumerated";
    [I: Iterable] Copied<I> => "dereferenced";
    [A: Iterable, B: Iterable] Zip<A, B> => "zipped";
}

impl<T: Value, const N: usize> Value for std::array::IntoIter<T, N> {
    fn __ty() -> Ty {
        Ty::Library("values", vec![<[T; N]>::__ty()])
    }
}

impl Iterable for GridStride {}
#[diagnostic::do_not_recommend]
impl<T: Counter> Iterable for Range<T> {}
#[diagnostic::do_not_recommend]
impl<T: Counter> Iterable for RangeInclusive<T> {}
impl<T: Value> Iterable for &[T] {}
impl<T: Value> Iterable for &mut [T] {}
impl<T: Value, const N: usize> Iterable for [T; N] {}
impl<T: Value, const N: usize> Iterable for &[T; N] {}
impl<T: Value, const N: usize> Iterable for &mut [T; N] {}
impl<T: Value, const N: usize> Iterable for std::array::IntoIter<T, N> {}

/// The twins of the adapters.
pub trait IteratorTwins: Iterator + Iterable + Sized {
    twins! {
        fn rev_needs_hip_device(self) -> Rev<Self> = builtin("iterators", "rev");
        fn step_by_needs_hip_device(self, _: usize) -> StepBy<Self> = builtin("iterators", "step_by").checked();
        fn skip_needs_hip_device(self, _: usize) -> Skip<Self> = builtin("iterators", "skip");
        fn take_needs_hip_device(self, _: usize) -> Take<Self> = builtin("iterators", "take");
        fn enumerate_needs_hip_device(self) -> Enumerate<Self> = builtin("iterators", "enumerate").role(Role::Enumerates);
        fn copied_needs_hip_device(self) -> Copied<Self> = builtin("iterators", "copied").role(Role::Loads);
        fn zip_needs_hip_device[B: IntoIterator<IntoIter: Iterable> + Iterable](self, _: B) -> Zip<Self, B::IntoIter> = builtin("iterators", "zip").role(Role::Zips);
    }
}

impl<I: Iterator + Iterable> IteratorTwins for I {}
