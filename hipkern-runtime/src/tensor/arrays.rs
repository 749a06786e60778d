//! `ndarray`'s arrays, to and from tensors.

use ndarray::{Array, ArrayRef, ArrayView, Dim, Dimension, IntoDimension, ShapeBuilder};

use super::{Tensor, TensorBuffer};
use crate::device::{Stream, View};
use crate::error::{Result, error};
use crate::types::Plain;

impl Stream {
    /// Copies an array or a view of any layout to the device, where its last axis counts fastest. It needs the feature `ndarray`.
    ///
    /// ```
    /// use hipkern::prelude::*;
    /// use ndarray::array;
    ///
    /// let stream = Device::best()?.stream()?;
    /// let matrix = stream.upload_array(&array![[1, 2, 3], [4, 5, 6]])?;
    /// let part = matrix.tensor().slice(1, 1..)?.transpose(0, 1);
    /// assert_eq!(part.to_array()?, array![[2, 5], [3, 6]]);
    /// # Ok::<(), hipkern::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`upload`](Self::upload).
    pub fn upload_array<T: Plain, const N: usize>(
        &self,
        array: &ArrayRef<T, Dim<[usize; N]>>,
    ) -> Result<TensorBuffer<T, N>>
    where
        Dim<[usize; N]>: Dimension,
    {
        let rows = array.as_standard_layout();
        let buffer = self.upload(rows.as_slice().expect("it has the standard layout"))?;
        TensorBuffer::new(buffer, std::array::from_fn(|axis| array.shape()[axis]))
    }
}

impl<T: Plain, const N: usize> Tensor<'_, T, N> {
    /// Waits for the work that writes it, and copies it to an array in the standard layout. It needs the feature `ndarray`.
    ///
    /// All from its first element to its last is downloaded. [`Stream::upload_array`] has an example.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::to_vec`](crate::Buffer::to_vec).
    pub fn to_array(&self) -> Result<Array<T, Dim<[usize; N]>>>
    where
        Dim<[usize; N]>: Dimension,
        [usize; N]: IntoDimension<Dim = Dim<[usize; N]>>,
    {
        let span = View::<T>::of(self.region).to_vec()?;
        let shape = self.shape();
        // An axis that is never stepped along may have any stride.
        let strides =
            std::array::from_fn(|axis| if shape[axis] > 1 && !self.is_empty() { self.strides()[axis] } else { 0 });
        let unfit = |why| error!(InvalidInput, "ndarray cannot hold the shape {shape:?}: {why}");
        let view = ArrayView::from_shape(shape.strides(strides), &span).map_err(unfit)?;
        if view.is_standard_layout() {
            return Array::from_shape_vec(shape, span).map_err(unfit);
        }
        Ok(view.as_standard_layout().into_owned())
    }
}
