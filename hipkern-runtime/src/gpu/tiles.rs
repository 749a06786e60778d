//! Matrices that a block holds in its registers, and multiplies on the matrix cores.

use std::marker::PhantomData;

use half::{bf16, f16};

use super::fp8::{E4M3, E4M3Fnuz, E5M2, E5M2Fnuz};
use super::number::Sealed;
use super::{Number, Tensor, TensorMut};
use crate::abi::Ty;
use crate::rust::parts::Cloned;
use crate::rust::resolve::library::tiles;
use crate::rust::rivals::ByMut;
use crate::types::{Concrete, Plain, Value};

/// `M` rows of `N` elements, which the threads of a block hold together. It exists only in Rust bodies.
///
/// `M` is 1 or a multiple of 16, and `N` is 1 or a multiple of 32. The kernel states its `block`, a multiple of 64
/// threads. All of them must come to each operation, with the same arguments, or the kernel is refused.
///
/// How often a closure runs, and in which threads, is not stated. It can use no tile, wave or block function.
///
/// [`pipeline`](fn@super::pipeline) has an example of a matrix product. This divides each row by its sum:
///
/// ```
/// use hipkern::prelude::*;
///
/// #[hip_kernel(block = 64)]
/// fn normalise(mut x: gpu::TensorMut<f32, 2>) {
///     let at = [gpu::block_idx().x * 16, 0];
///     let tile = gpu::Tile::<f32, 16, 32>::load(&x, at); // with zeros beyond the edges
///     tile.zip_column(tile.row_sum(), |x, sum| x / sum).store(&mut x, at);
/// }
///
/// let stream = Device::best()?.stream()?;
/// let mut x = stream.upload(&[1.0, 3.0, 4.0, 4.0])?;
/// normalise(stream.grid(1), x.tensor_mut([2, 2])?)?;
/// assert_eq!(x.to_vec()?, [0.25, 0.75, 0.5, 0.5]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Tile<T, const M: usize, const N: usize>(PhantomData<T>);

impl<T: Plain, const M: usize, const N: usize> Concrete for Tile<T, M, N> {}
impl<T: Plain, const M: usize, const N: usize> Cloned for Tile<T, M, N> {}

impl<T: Plain, const M: usize, const N: usize> Value for Tile<T, M, N> {
    fn __ty() -> Ty {
        Ty::Library("tile", vec![T::__ty(), Ty::Count(M), Ty::Count(N)])
    }
}

/// What tiles can be multiplied in, with sums in `Sum`: `i8` for `i32`, and for `f32` the floats of up to 32 bits.
///
/// [`pipeline`](fn@super::pipeline) has an example.
#[diagnostic::on_unimplemented(
    message = "tiles of `{Self}` cannot be multiplied into sums of `{Sum}`",
    note = "sums are `f32` for `f16`, `bf16`, `f32` and the types of `fp8`, and `i32` for `i8`; convert the data first, or a tile with `map`"
)]
pub trait Factor<Sum>: Plain + sealed::Factor {}

macro_rules! factors {
    ($($sum:ty: $($ty:ty),*;)*) => {$($(
        impl sealed::Factor for $ty {}
        impl Factor<$sum> for $ty {}
    )*)*};
}
factors! {
    f32: f16, bf16, f32, E4M3, E5M2, E4M3Fnuz, E5M2Fnuz;
    i32: i8;
}

mod sealed {
    pub trait Factor {}
}

/// A [`Tensor`] or a [`TensorMut`] with two axes.
///
/// [`Tile`] has an example that loads from one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no matrix of `{T}`",
    note = "a tile has its tensor's type; convert it afterwards with `map`",
    note = "`tensor.at(index)` takes the first axis away, and a vector can be passed with the shape `[1, n]`"
)]
pub trait Matrix<T>: Value + Sealed {}

impl<T> Sealed for Tensor<'_, T, 2> {}
impl<T> Sealed for TensorMut<'_, T, 2> {}
impl<T: Plain> Matrix<T> for Tensor<'_, T, 2> {}
impl<T: Plain> Matrix<T> for TensorMut<'_, T, 2> {}

#[track_caller]
pub(super) fn only_on_device() -> ! {
    panic!("tiles exist only on a device; launch the kernel with HIPKERN_DEVICE=cpu to test it")
}

/// Declares methods that panic on the host, each with its twin.
macro_rules! methods {
    ($(
        $(#[$doc:meta])*
        $(@$mode:ident)? fn $name:ident / $twin:ident $([$($generics:tt)*])? ($($params:tt)*) -> $out:ty $(where [$($bounds:tt)*])? = $expansion:expr;
    )*) => {$(
        $(#[$doc])*
        #[track_caller]
        #[allow(unused_variables, clippy::unused_unit)]
        pub fn $name $(<$($generics)*>)? ($($params)*) -> $out $(where $($bounds)*)? {
            $crate::gpu::tiles::only_on_device()
        }

        twins! {
            $(as Self, $mode:)?
            #[allow(unused_variables)]
            pub fn $twin $([$($generics)*])? ($($params)*) -> $out $(where [$($bounds)*])? = $expansion;
        }
    )*};
}
pub(super) use methods;

impl<T: Plain, const M: usize, const N: usize> Tile<T, M, N> {
    methods! {
        /// The tile whose bits are all 0.
        fn zero / zero_needs_hip_device() -> Self = tiles::ZERO;
        /// The tile that has `value` everywhere.
        fn filled / filled_needs_hip_device(value: T) -> Self = tiles::FILLED;

        /// The tile whose first element is `matrix[at]`. It has zeros beyond the matrix's edge.
        ///
        /// In a loop, [`pipeline`](super::pipeline) is faster.
        fn load / load_needs_hip_device(matrix: &impl Matrix<T>, at: [usize; 2]) -> Self = tiles::LOAD;
        /// Writes it with its first element at `matrix[at]`. What lies beyond the matrix's edge is left out.
        fn store / store_needs_hip_device(self, matrix: &mut TensorMut<T, 2>, at: [usize; 2]) -> () = tiles::STORE;
        /// As [`store`](Self::store), for its first `rows` only, such as those that are left of one sequence among many.
        fn store_rows / store_rows_needs_hip_device(self, matrix: &mut TensorMut<T, 2>, at: [usize; 2], rows: usize) -> () =
            tiles::STORE;
        /// As [`store`](Self::store), but adds each element as [`atomic_add`](super::atomic_add) does. So blocks can share a sum.
        fn add_to / add_to_needs_hip_device(self, matrix: &mut TensorMut<T, 2>, at: [usize; 2]) -> () where [T: super::Atomic] =
            tiles::ADD_TO;

        /// The matrix product of `a` and `b`.
        fn product / product_needs_hip_device[F: Factor<T>, const K: usize](a: Tile<F, M, K>, b: Tile<F, K, N>) -> Self =
            tiles::PRODUCT;
        /// Adds the matrix product of `a` and `b`. The order of the sums is not stated, and integers wrap.
        @ByMut fn add_product / add_product_needs_hip_device[F: Factor<T>, const K: usize](
            &mut self, a: Tile<F, M, K>, b: Tile<F, K, N>
        ) -> () = tiles::ADD_PRODUCT;

        /// The tile of what `change` makes of each element.
        fn map / map_needs_hip_device[U: Plain](self, change: impl Fn(T) -> U) -> Tile<U, M, N> = tiles::MAP;
        /// As [`map`](Self::map), with each element's `[row, column]` in the tile.
        fn map_indexed / map_indexed_needs_hip_device[U: Plain](self, change: impl Fn([usize; 2], T) -> U) -> Tile<U, M, N> =
            tiles::MAP_INDEXED;
        /// The tile of what `combine` makes of each element and that of `other`.
        fn zip_map / zip_map_needs_hip_device[U: Plain, V: Plain](
            self, other: Tile<U, M, N>, combine: impl Fn(T, U) -> V
        ) -> Tile<V, M, N> = tiles::ZIP;
        /// As [`zip_map`](Self::zip_map), with the same `row` for each of its rows, such as a bias.
        fn zip_row / zip_row_needs_hip_device[U: Plain, V: Plain](
            self, row: Tile<U, 1, N>, combine: impl Fn(T, U) -> V
        ) -> Tile<V, M, N> = tiles::ZIP;
        /// As [`zip_map`](Self::zip_map), with the same `column` for each of its columns, such as its [`row_max`](Self::row_max).
        fn zip_column / zip_column_needs_hip_device[U: Plain, V: Plain](
            self, column: Tile<U, M, 1>, combine: impl Fn(T, U) -> V
        ) -> Tile<V, M, N> = tiles::ZIP;

        /// The greatest element of each row. As with `f32::max`, a NaN is passed over.
        fn row_max / row_max_needs_hip_device(self) -> Tile<T, M, 1> where [T: Number] = tiles::ROW_MAX;
        /// The sum of each row. Its order is not stated, and integers wrap.
        fn row_sum / row_sum_needs_hip_device(self) -> Tile<T, M, 1> where [T: Number] = tiles::ROW_SUM;

        /// It, with rows for columns. That costs nothing for a factor that comes straight from a [`pipeline`](super::pipeline).
        fn transpose / transpose_needs_hip_device(self) -> Tile<T, N, M> = tiles::TRANSPOSE;
    }
}

impl<const M: usize, const N: usize> Tile<f32, M, N> {
    methods! {
        /// As [`add_product`](Self::add_product), but the device may cut each factor to 10 bits of fraction, for speed.
        @ByMut fn add_product_tf32 / add_product_tf32_needs_hip_device[const K: usize](
            &mut self, a: Tile<f32, M, K>, b: Tile<f32, K, N>
        ) -> () = tiles::ADD_PRODUCT_TF32;
    }
}
