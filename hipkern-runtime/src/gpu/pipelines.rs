//! The tiles of a tensor, loaded ahead of the loop that uses them.

use std::marker::PhantomData;

use super::number::Sealed;
use super::tiles::{methods, only_on_device};
use super::{Tensor, Tile};
use crate::abi::Ty;
use crate::rust::parts::Cloned;
use crate::rust::resolve::library::tiles;
use crate::rust::rivals::ByRef;
use crate::rust::traits::Iterable;
use crate::types::{Concrete, Plain, Value};

/// A row of `M` x `N` tiles of a matrix if they go `ACROSS` it, and else a column of them. A [`pipeline`] loads them.
///
/// [`pipeline`](fn@pipeline) has an example.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Tiles<'a, T, const M: usize, const N: usize, const ACROSS: bool>(PhantomData<&'a [T]>);

impl<T: Plain, const M: usize, const N: usize, const ACROSS: bool> Concrete for Tiles<'_, T, M, N, ACROSS> {}
impl<T: Plain, const M: usize, const N: usize, const ACROSS: bool> Cloned for Tiles<'_, T, M, N, ACROSS> {}

impl<T: Plain, const M: usize, const N: usize, const ACROSS: bool> Value for Tiles<'_, T, M, N, ACROSS> {
    fn __ty() -> Ty {
        Ty::Library("tile_source", vec![T::__ty(), Ty::Count(M), Ty::Count(N), Ty::Count(ACROSS.into())])
    }
}

impl<'a, T: Plain> Tensor<'a, T, 2> {
    methods! {
        /// In a Rust body: the `M` x `N` tiles that start in `row`, from the left edge to the right.
        @ByRef fn tiles_across / tiles_across_needs_hip_device[const M: usize, const N: usize](
            &self, row: usize
        ) -> Tiles<'a, T, M, N, true> = tiles::TILES_OF;
        /// In a Rust body: the `M` x `N` tiles that start in `column`, from the top to the bottom.
        @ByRef fn tiles_down / tiles_down_needs_hip_device[const M: usize, const N: usize](
            &self, column: usize
        ) -> Tiles<'a, T, M, N, false> = tiles::TILES_OF;
    }
}

/// What a [`pipeline`] takes: [`Tiles`], or a tuple of two to six.
///
/// [`pipeline`](fn@pipeline) has an example.
#[diagnostic::on_unimplemented(
    message = "a pipeline cannot load `{Self}`",
    note = "give it what `tiles_across` or `tiles_down` makes of a tensor, or a tuple of up to six of those"
)]
pub trait Sources: Value + Sealed {
    /// What it gives in each round: a [`Tile`], or a tuple of them.
    type Round: Value;
}

impl<T, const M: usize, const N: usize, const ACROSS: bool> Sealed for Tiles<'_, T, M, N, ACROSS> {}

impl<T: Plain, const M: usize, const N: usize, const ACROSS: bool> Sources for Tiles<'_, T, M, N, ACROSS> {
    type Round = Tile<T, M, N>;
}

macro_rules! tuples {
    ($(($($name:ident)*))*) => {$(
        impl<$($name: Sources),*> Sealed for ($($name,)*) {}

        impl<$($name: Sources),*> Sources for ($($name,)*) {
            type Round = ($($name::Round,)*);
        }
    )*};
}
tuples!((A B) (A B C) (A B C D) (A B C D E) (A B C D E F));

/// The iterator of [`pipeline`].
///
/// [`pipeline`](fn@pipeline) has an example.
#[derive(Debug)]
#[must_use]
pub struct Pipeline<S>(PhantomData<S>);

impl<S: Sources> Iterator for Pipeline<S> {
    type Item = S::Round;

    fn next(&mut self) -> Option<S::Round> {
        only_on_device()
    }
}

impl<S: Sources> Value for Pipeline<S> {
    fn __ty() -> Ty {
        Ty::Inferred
    }
}

impl<S: Sources> Iterable for Pipeline<S> {}

/// Gives a tile of each of `sources` in each round, until the shortest ends. Later tiles are loaded meanwhile.
///
/// A tile has zeros beyond its tensor's edge. What `skip` and `take` leave out is never loaded, if they come first among
/// the adapters. One loop must use it up: it has no `next`, and its loop can hold no other pipeline.
///
/// ```
/// use hipkern::gpu::{Factor, Tensor, TensorMut, Tile};
/// use hipkern::prelude::*;
///
/// #[hip_kernel(block = 128)]
/// fn matmul<T: Factor<f32>>(a: Tensor<T, 2>, b: Tensor<T, 2>, mut c: TensorMut<f32, 2>) {
///     let row = gpu::block_idx().y * 64;
///     let column = gpu::block_idx().x * 64;
///     let mut sum = Tile::<f32, 64, 64>::zero();
///     for (x, y) in gpu::pipeline((a.tiles_across::<64, 32>(row), b.tiles_down::<32, 64>(column))) {
///         sum.add_product(x, y);
///     }
///     sum.store(&mut c, [row, column]);
/// }
///
/// let stream = Device::best()?.stream()?;
/// let a = stream.upload(&[1.0, 2.0, 3.0, 4.0].map(f16::from_f32))?;
/// let mut c = stream.zeros(4)?;
/// matmul(stream.grid(1), a.tensor([2, 2])?, a.tensor([2, 2])?, c.tensor_mut([2, 2])?)?;
/// assert_eq!(c.to_vec()?, [7.0, 10.0, 15.0, 22.0]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[track_caller]
#[allow(unused_variables)]
pub fn pipeline<S: Sources>(sources: S) -> Pipeline<S> {
    only_on_device()
}

#[doc(hidden)]
#[allow(non_camel_case_types)]
pub struct pipeline {}

impl pipeline {
    twins! {
        pub fn needs_hip_device[S: Sources](_: S) -> Pipeline<S> = tiles::PIPELINE;
    }
}
