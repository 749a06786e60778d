//! The iterators that a body can use, and the twins of their methods.

use std::cmp::Ordering;
use std::iter::{self, Chain, Copied, Enumerate, Filter, FilterMap, FlatMap, Flatten, Inspect, Map, MapWhile, Product};
use std::iter::{Rev, Skip, SkipWhile, StepBy, Sum, Take, TakeWhile, Zip};
use std::ops::{Deref, Range, RangeFrom, RangeInclusive};
use std::slice::{Chunks, ChunksExact, ChunksExactMut, ChunksMut, Iter, IterMut, Windows};

use super::{GridStride, Number};
use crate::abi::Ty;
use crate::rust::function::Callee;
use crate::rust::parts::{Cloned, Comparison};
use crate::rust::resolve::Expansion;
use crate::rust::resolve::library::{adapters::*, consumers::*, with_random_access};
use crate::rust::rivals::{ByMut, Taking};
use crate::rust::traits::Iterable;
use crate::types::Value;

/// An integer whose ranges have a length that fits 64 bits.
pub trait Counter: Value {}

macro_rules! counters {
    ($($ty:ty)*) => { $(impl Counter for $ty {})* };
}
counters!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize);

/// Each has random access, as the template of this name in `hipkern/rust/iterators.h`, if its parts have.
macro_rules! iterators {
    ($([$($generic:ident: $bound:path),*] $ty:ty => $name:literal;)*) => {$(
        impl<$($generic: $bound),*> Value for $ty {
            fn __ty() -> Ty {
                with_random_access($name, vec![$($generic::__ty()),*])
            }
        }

        impl<$($generic: $bound),*> Iterable for $ty where Self: Iterator<Item: Value> {}
        impl<$($generic: $bound),*> Cloned for $ty {}
    )*};
}

iterators! {
    [T: Value] Iter<'_, T> => "elements_const";
    [T: Value] IterMut<'_, T> => "elements";
    [T: Value] ChunksExact<'_, T> => "chunks_const";
    [T: Value] ChunksExactMut<'_, T> => "chunks";
    [T: Value] Chunks<'_, T> => "pieces_const";
    [T: Value] ChunksMut<'_, T> => "pieces";
    [T: Value] Windows<'_, T> => "overlaps";
    [I: Iterable] Rev<I> => "reversed";
    [I: Iterable] StepBy<I> => "stepped";
    [I: Iterable] Skip<I> => "stepped";
    [I: Iterable] Take<I> => "stepped";
    [I: Iterable] Enumerate<I> => "enumerated";
    [I: Iterable] Copied<I> => "dereferenced";
    [I: Iterable] iter::Cloned<I> => "dereferenced";
    [A: Iterable, B: Iterable] Zip<A, B> => "zipped";
}

/// Each runs in sequence.
macro_rules! sequences {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<$($generics)*> Value for $ty {
            fn __ty() -> Ty {
                Ty::Inferred
            }
        }

        impl<$($generics)*> Iterable for $ty where Self: Iterator<Item: Value> {}
    )*};
}

sequences! {
    [I, F] Map<I, F>;
    [I, F] Filter<I, F>;
    [I, F] FilterMap<I, F>;
    [I, F] MapWhile<I, F>;
    [I, F] Inspect<I, F>;
    [I, F] TakeWhile<I, F>;
    [I, F] SkipWhile<I, F>;
    [A, B] Chain<A, B>;
    [I: Iterator<Item: IntoIterator>] Flatten<I>;
    [I, U: IntoIterator, F] FlatMap<I, U, F>;
}

/// An `Option` is its own iterator.
impl<T: Value> Value for std::option::IntoIter<T> {
    fn __ty() -> Ty {
        Option::<T>::__ty()
    }
}

impl<T: Value, const N: usize> Value for std::array::IntoIter<T, N> {
    fn __ty() -> Ty {
        Ty::Library("values", vec![<[T; N]>::__ty()])
    }
}

impl Iterable for GridStride {}
#[diagnostic::do_not_recommend]
impl<T: Counter> Iterable for Range<T> where Self: Iterator<Item = T> {}
#[diagnostic::do_not_recommend]
impl<T: Counter> Iterable for RangeInclusive<T> where Self: Iterator<Item = T> {}
#[diagnostic::do_not_recommend]
impl<T: Counter> Iterable for RangeFrom<T> where Self: Iterator<Item = T> {}
#[diagnostic::do_not_recommend]
impl<I: Value + ?Sized> Iterable for &mut I where Self: IntoIterator<Item: Value> {}
impl<T: Value> Iterable for Option<T> {}
impl<T: Value> Iterable for std::option::IntoIter<T> {}
impl<T: Value> Iterable for &[T] {}
impl<T: Value, const N: usize> Iterable for [T; N] {}
impl<T: Value, const N: usize> Iterable for &[T; N] {}
impl<T: Value, const N: usize> Iterable for std::array::IntoIter<T, N> {}

/// `flatten` and `flat_map` must know the iterator `Part` of their parts.
struct Flattening(Expansion, Ty);

fn flattening<Part: Value>(expansion: Expansion) -> Flattening {
    Flattening(expansion, Part::__ty())
}

impl Flattening {
    fn into_callee(self, _: Ty, taking: Taking) -> Callee {
        self.0.into_callee(self.1, taking)
    }
}

/// The twin of `into_iter`.
pub trait IntoIteratorTwins<const APPLIES: bool>: Iterable + Sized {
    twins! {
        fn into_iter_needs_hip_device(self) -> Self::IntoIter where [Self::IntoIter: Value] = INTO_ITER;
    }
}

blanket!(IntoIteratorTwins for Iterable);

/// The twins of the methods of an `Iterator` whose items are `T`s.
pub trait IteratorTwins<T: Value, const APPLIES: bool>: Iterator<Item = T> + Iterable + Sized {
    twins! {
        fn rev_needs_hip_device(self) -> Rev<Self> = REV;
        fn step_by_needs_hip_device(self, _: usize) -> StepBy<Self> = STEP_BY;
        fn skip_needs_hip_device(self, _: usize) -> Skip<Self> = SKIP;
        fn take_needs_hip_device(self, _: usize) -> Take<Self> = TAKE;
        fn enumerate_needs_hip_device(self) -> Enumerate<Self> = ENUMERATE;
        fn copied_needs_hip_device(self) -> Copied<Self> = COPIED;
        fn cloned_needs_hip_device(self) -> iter::Cloned<Self> where [T: Deref<Target: Cloned>] = COPIED;
        fn zip_needs_hip_device[B: Iterable<IntoIter: Iterable>](self, _: B) -> Zip<Self, B::IntoIter> = ZIP;
        fn chain_needs_hip_device[B: Iterable<Item = T>](self, _: B) -> Chain<Self, B::IntoIter> = CHAIN;
        fn map_needs_hip_device[U, F: FnMut(T) -> U](self, _: F) -> Map<Self, F> = MAP;
        fn filter_needs_hip_device[F: FnMut(&T) -> bool](self, _: F) -> Filter<Self, F> = FILTER;
        fn filter_map_needs_hip_device[U, F: FnMut(T) -> Option<U>](self, _: F) -> FilterMap<Self, F> = FILTER_MAP;
        fn map_while_needs_hip_device[U, F: FnMut(T) -> Option<U>](self, _: F) -> MapWhile<Self, F> = MAP_WHILE;
        fn inspect_needs_hip_device[F: FnMut(&T)](self, _: F) -> Inspect<Self, F> = INSPECT;
        fn take_while_needs_hip_device[F: FnMut(&T) -> bool](self, _: F) -> TakeWhile<Self, F> = TAKE_WHILE;
        fn skip_while_needs_hip_device[F: FnMut(&T) -> bool](self, _: F) -> SkipWhile<Self, F> = SKIP_WHILE;
        fn flatten_needs_hip_device(self) -> Flatten<Self> where [T: Iterable<IntoIter: Value>] = flattening::<T::IntoIter>(FLATTEN);
        fn flat_map_needs_hip_device[U: Iterable<IntoIter: Value>, F: FnMut(T) -> U](self, _: F) -> FlatMap<Self, U, F> =
            flattening::<U::IntoIter>(FLAT_MAP);

        fn fold_needs_hip_device[U: Value, F: FnMut(U, T) -> U](self, _: U, _: F) -> U = FOLD;
        fn reduce_needs_hip_device[F: FnMut(T, T) -> T](self, _: F) -> Option<T> = REDUCE;
        fn for_each_needs_hip_device[F: FnMut(T)](self, _: F) -> () = FOR_EACH;
        fn sum_needs_hip_device[U: Number + Sum<T>](self) -> U where [T: crate::rust::traits::Operand] = SUM;
        fn product_needs_hip_device[U: Number + Product<T>](self) -> U where [T: crate::rust::traits::Operand] = PRODUCT;
        fn count_needs_hip_device(self) -> usize = COUNT;
        fn last_needs_hip_device(self) -> Option<T> = LAST;
        fn min_needs_hip_device(self) -> Option<T> where [T: Comparison<true>] = MIN;
        fn max_needs_hip_device(self) -> Option<T> where [T: Comparison<true>] = MAX;
        fn min_by_needs_hip_device[F: FnMut(&T, &T) -> Ordering](self, _: F) -> Option<T> = MIN;
        fn max_by_needs_hip_device[F: FnMut(&T, &T) -> Ordering](self, _: F) -> Option<T> = MAX;
        fn min_by_key_needs_hip_device[K: Comparison<true>, F: FnMut(&T) -> K](self, _: F) -> Option<T> = MIN_BY_KEY;
        fn max_by_key_needs_hip_device[K: Comparison<true>, F: FnMut(&T) -> K](self, _: F) -> Option<T> = MAX_BY_KEY;
    }
    twins! {
        as Self, ByMut:
        fn by_ref_needs_hip_device(&mut self) -> &mut Self = BY_REF;
        fn next_needs_hip_device(&mut self) -> Option<T> = NEXT;
        fn nth_needs_hip_device(&mut self, _: usize) -> Option<T> = NTH;
        fn any_needs_hip_device[F: FnMut(T) -> bool](&mut self, _: F) -> bool = ANY;
        fn all_needs_hip_device[F: FnMut(T) -> bool](&mut self, _: F) -> bool = ALL;
        fn find_needs_hip_device[F: FnMut(&T) -> bool](&mut self, _: F) -> Option<T> = FIND;
        fn find_map_needs_hip_device[U: Value, F: FnMut(T) -> Option<U>](&mut self, _: F) -> Option<U> = FIND_MAP;
        fn position_needs_hip_device[F: FnMut(T) -> bool](&mut self, _: F) -> Option<usize> = POSITION;
    }
}

blanket!(IteratorTwins<T> for Iterator<Item = T> + Iterable);
