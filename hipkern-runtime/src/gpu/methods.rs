//! The twins of the methods of slices, arrays and vector types.

use std::slice::{Chunks, ChunksExact, ChunksExactMut, ChunksMut, Iter, IterMut, SliceIndex, Windows};

use half::{bf16, f16};

use crate::rust::builtin::{Role, builtin};
use crate::rust::parts::Comparison;
use crate::rust::resolve::library::arrays;
use crate::rust::rivals::{ByMut, ByRef};
use crate::rust::traits::Position;
use crate::types::Value;
use crate::types::vector::*;

/// The twins of the methods of `[T]`.
pub trait SliceTwins<T: Value> {
    twins! {
        as Self, ByRef:
        fn len_needs_hip_device(&self) -> usize = builtin("slices", "len").role(Role::Measures);
        fn is_empty_needs_hip_device(&self) -> bool = builtin("slices", "is_empty").role(Role::Measures);
        fn first_needs_hip_device(&self) -> Option<&T> = builtin("slices", "first");
        fn last_needs_hip_device(&self) -> Option<&T> = builtin("slices", "last");
        fn get_needs_hip_device[I: Position + SliceIndex<[T], Output: Value>](&self, _: I) -> Option<&I::Output> = builtin("slices", "get");
        fn get_unchecked_needs_hip_device[I: Position + SliceIndex<[T], Output: Value>](&self, _: I) -> &I::Output = builtin("slices", "get_unchecked");
        fn split_at_needs_hip_device(&self, _: usize) -> (&[T], &[T]) = builtin("slices", "split_at").checked();
        fn split_first_needs_hip_device(&self) -> Option<(&T, &[T])> = builtin("slices", "split_first");
        fn split_last_needs_hip_device(&self) -> Option<(&T, &[T])> = builtin("slices", "split_last");
        fn iter_needs_hip_device(&self) -> Iter<'_, T> = builtin("iterators", "iter");
        fn chunks_exact_needs_hip_device(&self, _: usize) -> ChunksExact<'_, T> = builtin("iterators", "chunks_exact").checked();
        fn chunks_needs_hip_device(&self, _: usize) -> Chunks<'_, T> = builtin("iterators", "cut").checked();
        fn windows_needs_hip_device(&self, _: usize) -> Windows<'_, T> = builtin("iterators", "windows").checked();
        fn contains_needs_hip_device(&self, _: &T) -> bool where [T: Comparison<false>] = arrays::CONTAINS.unless(T::callee());
        fn as_flattened_needs_hip_device(&self) -> &[T::Element] where [T: Array] = builtin("slices", "as_flattened");
    }
    twins! {
        as Self, ByMut:
        fn get_mut_needs_hip_device[I: Position + SliceIndex<[T], Output: Value>](&mut self, _: I) -> Option<&mut I::Output> = builtin("slices", "get_mut");
        fn get_unchecked_mut_needs_hip_device[I: Position + SliceIndex<[T], Output: Value>](&mut self, _: I) -> &mut I::Output =
            builtin("slices", "get_unchecked_mut");
        fn split_at_mut_needs_hip_device(&mut self, _: usize) -> (&mut [T], &mut [T]) = builtin("slices", "split_at_mut").checked();
        fn swap_needs_hip_device(&mut self, _: usize, _: usize) -> () = builtin("slices", "swap").checked();
        fn reverse_needs_hip_device(&mut self) -> () = builtin("slices", "reverse");
        fn rotate_left_needs_hip_device(&mut self, _: usize) -> () = builtin("slices", "turn_left").checked();
        fn rotate_right_needs_hip_device(&mut self, _: usize) -> () = builtin("slices", "turn_right").checked();
        fn fill_needs_hip_device(&mut self, _: T) -> () = builtin("slices", "fill");
        fn copy_from_slice_needs_hip_device(&mut self, _: &[T]) -> () = builtin("slices", "copy_from_slice").checked();
        fn iter_mut_needs_hip_device(&mut self) -> IterMut<'_, T> = builtin("iterators", "iter_mut");
        fn chunks_exact_mut_needs_hip_device(&mut self, _: usize) -> ChunksExactMut<'_, T> =
            builtin("iterators", "chunks_exact_mut").checked();
        fn chunks_mut_needs_hip_device(&mut self, _: usize) -> ChunksMut<'_, T> = builtin("iterators", "cut_mut").checked();
        fn first_mut_needs_hip_device(&mut self) -> Option<&mut T> = builtin("slices", "first_mut");
        fn last_mut_needs_hip_device(&mut self) -> Option<&mut T> = builtin("slices", "last_mut");
        fn as_flattened_mut_needs_hip_device(&mut self) -> &mut [T::Element] where [T: Array] = builtin("slices", "as_flattened_mut");
    }
}

impl<T: Value> SliceTwins<T> for [T] {}

/// The twins of the methods that an array has, and a slice has not.
pub trait ArrayTwins<T: Value, const N: usize>: Sized {
    twins! {
        fn map_needs_hip_device[F: FnMut(T) -> U, U: Value](self, _: F) -> [U; N] = arrays::MAP;
    }
    twins! {
        as Self, ByRef:
        fn as_slice_needs_hip_device(&self) -> &[T] = builtin("slices", "as_slice");
    }
    twins! {
        as Self, ByMut:
        fn as_mut_slice_needs_hip_device(&mut self) -> &mut [T] = builtin("slices", "view");
    }
}

impl<T: Value, const N: usize> ArrayTwins<T, N> for [T; N] {}

/// An array.
pub trait Array {
    /// What it holds.
    type Element: Value;
}

impl<T: Value, const N: usize> Array for [T; N] {
    type Element = T;
}

macro_rules! vectors {
    ($($element:ty: $two:ident $($three:ident $four:ident)?;)*) => {$(
        vectors!(@ $two($element, $element));
        $(
            vectors!(@ $three($element, $element, $element));
            vectors!(@ $four($element, $element, $element, $element));
        )?
    )*};
    (@ $name:ident($($element:ty),*)) => {
        impl $name {
            twins! { pub fn new_needs_hip_device($(_: $element),*) -> Self = builtin("types", "make").of::<Self>(); }
        }
    };
}

vectors! {
    i8: Char2 Char3 Char4;
    u8: Uchar2 Uchar3 Uchar4;
    i16: Short2 Short3 Short4;
    u16: Ushort2 Ushort3 Ushort4;
    i32: Int2 Int3 Int4;
    u32: Uint2 Uint3 Uint4;
    i64: Longlong2 Longlong3 Longlong4;
    u64: Ulonglong2 Ulonglong3 Ulonglong4;
    f32: Float2 Float3 Float4;
    f64: Double2 Double3 Double4;
    f16: Half2;
    bf16: Bfloat162;
}
