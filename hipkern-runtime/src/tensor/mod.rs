//! Views of device memory with a shape and strides. [`body`] has what a Rust body does with them.

#[cfg(feature = "ndarray")]
mod arrays;
mod body;
pub(crate) mod layout;
mod owned;

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use layout::Layout;
pub use owned::TensorBuffer;

use crate::device::buffer::part;
use crate::device::{Buffer, ManagedBuffer, PinnedBuffer, Region, View, ViewMut};
use crate::error::Result;
use crate::types::Plain;

/// Device memory to read, with `N` axes, from 1 to 6. [`Buffer::tensor`] makes one, and a kernel takes it by value.
///
/// A Rust body reads `t[[y, x]]`, which is checked along each axis, and can call [`shape`](Self::shape),
/// [`strides`](Self::strides), [`len`](Self::len), [`is_empty`](Self::is_empty) and [`row`](Self::row). A `hip!` body has
/// `t(y, x)`, `t.shape(0)`, `t.stride(0)` and `t.data()`. Only a Rust body can call `row`, `at`, `tiles_across` and
/// `tiles_down`. Its other methods are for the host, and copy nothing.
///
/// ```
/// use hipkern::prelude::*;
///
/// #[hip_kernel]
/// fn row_sums(x: gpu::Tensor<i32, 2>, mut sums: gpu::TensorMut<i32, 1>) {
///     let [rows, columns] = x.shape();
///     for row in gpu::grid_stride(rows) {
///         sums[row] = (0..columns).map(|column| x[[row, column]]).sum();
///     }
/// }
///
/// let stream = Device::best()?.stream()?;
/// let x = stream.upload(&[1, 2, 3, 10, 20, 30])?;
/// let mut sums = stream.zeros(3)?;
/// row_sums(stream.over(3), x.tensor([2, 3])?.transpose(0, 1), sums.tensor_mut([3])?)?;
/// assert_eq!(sums.to_vec()?, [11, 22, 33]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Tensor<'a, T, const N: usize> {
    /// Just what the layout spans.
    pub(crate) region: Region<'a>,
    pub(crate) layout: Layout<N>,
    element: PhantomData<&'a [T]>,
}

/// A [`Tensor`] that can be written. No two of its elements are at one address. [`Buffer::tensor_mut`] makes one.
///
/// [`Tensor`] has an example of a kernel that writes one. A copy can too:
///
/// ```
/// use hipkern::prelude::*;
///
/// let stream = Device::best()?.stream()?;
/// let column = stream.upload(&[1, 2])?;
/// let mut grid = stream.zeros(6)?;
/// stream.copy_tensor(column.tensor([2, 1])?, grid.tensor_mut([2, 3])?.slice(1, 2..)?)?;
/// assert_eq!(grid.to_vec()?, [0, 0, 1, 0, 0, 2]);
/// assert!(grid.tensor_strided_mut([2, 3], [1, 1]).is_err()); // its rows would overlap
/// # Ok::<(), hipkern::Error>(())
/// ```
pub struct TensorMut<'a, T, const N: usize> {
    pub(crate) region: Region<'a>,
    pub(crate) layout: Layout<N>,
    element: PhantomData<&'a mut [T]>,
}

macro_rules! tensors {
    ($($name:ident),*) => {$(
        impl<'a, T: Plain, const N: usize> $name<'a, T, N> {
            fn new(whole: Region<'a>, layout: Layout<N>) -> Result<Self> {
                Ok(Self { region: part::<T>(whole, layout.span())?, layout, element: PhantomData })
            }

            /// Its size along each axis.
            pub fn shape(&self) -> [usize; N] {
                self.layout.shape
            }

            /// How many elements lie between neighbours along each axis.
            pub fn strides(&self) -> [usize; N] {
                self.layout.strides
            }

            /// The product of its shape.
            pub fn len(&self) -> usize {
                self.layout.len()
            }

            /// Whether any axis has the size 0.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// The same elements, with the axes `a` and `b` exchanged.
            ///
            /// # Panics
            ///
            /// If either is not below `N`, as [`slice::swap`] does.
            #[must_use]
            #[track_caller]
            pub fn transpose(self, a: usize, b: usize) -> Self {
                Self { layout: self.layout.transposed(a, b), ..self }
            }

            /// The part whose index along `axis` is in `range`.
            ///
            /// # Errors
            ///
            /// If it has no such axis, or the range is not inside that.
            pub fn slice(self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
                let (layout, span) = self.layout.sliced(axis, range)?;
                Self::new(part::<T>(self.region, span)?, layout)
            }
        }

        impl<T: Plain, const N: usize> fmt::Debug for $name<'_, T, N> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let Layout { shape, strides } = self.layout;
                let device = self.region.allocation.device;
                write!(f, "{}<{}>({shape:?} by {strides:?} on {})", stringify!($name), T::describe(), device.id())
            }
        }
    )*};
}
tensors!(Tensor, TensorMut);

impl<'a, T: Plain, const N: usize> Tensor<'a, T, N> {
    /// It, repeated to fill `shape`. As in NumPy, axes are matched from the last, and one of the size 1 repeats.
    ///
    /// # Errors
    ///
    /// If it has more axes than `shape`, or one whose size is neither 1 nor that in `shape`.
    pub fn broadcast<const M: usize>(self, shape: [usize; M]) -> Result<Tensor<'a, T, M>> {
        Tensor::new(self.region, self.layout.broadcast(shape)?)
    }
}

impl<T: Plain, const N: usize> TensorMut<'_, T, N> {
    /// It, for one launch, so that it can be used again.
    pub fn reborrow(&mut self) -> TensorMut<'_, T, N> {
        TensorMut { region: self.region, layout: self.layout, element: PhantomData }
    }

    /// It, to read.
    pub fn as_tensor(&self) -> Tensor<'_, T, N> {
        Tensor { region: self.region, layout: self.layout, element: PhantomData }
    }
}

macro_rules! readable {
    ($($ty:ty => $life:lifetime),*) => {$(
        #[allow(clippy::extra_unused_lifetimes, reason = "only a view's tensors outlive the borrow of it")]
        impl<'a, T: Plain> $ty {
            /// All of it as a tensor, with the last axis counting fastest.
            ///
            /// # Errors
            ///
            /// If `shape` has another number of elements.
            pub fn tensor<const N: usize>(&self, shape: [usize; N]) -> Result<Tensor<$life, T, N>> {
                Tensor::new(self.whole(), Layout::dense(shape, self.len())?)
            }

            /// A tensor that starts at its first element. `strides` count elements.
            ///
            /// # Errors
            ///
            /// If the tensor would reach beyond it.
            pub fn tensor_strided<const N: usize>(&self, shape: [usize; N], strides: [usize; N]) -> Result<Tensor<$life, T, N>> {
                Tensor::new(self.whole(), Layout::strided(shape, strides, self.len())?)
            }
        }
    )*};
}
readable!(Buffer<T> => '_, View<'a, T> => 'a, ViewMut<'a, T> => '_, PinnedBuffer<T> => '_, ManagedBuffer<T> => '_);

macro_rules! writable {
    ($($ty:ty),*) => {$(
        impl<T: Plain> $ty {
            /// As [`tensor`](Self::tensor), for writing.
            ///
            /// # Errors
            ///
            /// As there.
            pub fn tensor_mut<const N: usize>(&mut self, shape: [usize; N]) -> Result<TensorMut<'_, T, N>> {
                TensorMut::new(self.whole(), Layout::dense(shape, self.len())?)
            }

            /// As [`tensor_strided`](Self::tensor_strided), for writing.
            ///
            /// # Errors
            ///
            /// As there, or unless each axis steps over all that the axes with smaller strides span.
            pub fn tensor_strided_mut<const N: usize>(&mut self, shape: [usize; N], strides: [usize; N]) -> Result<TensorMut<'_, T, N>> {
                TensorMut::new(self.whole(), Layout::strided(shape, strides, self.len())?.apart()?)
            }
        }
    )*};
}
writable!(Buffer<T>, ViewMut<'_, T>, PinnedBuffer<T>, ManagedBuffer<T>);
