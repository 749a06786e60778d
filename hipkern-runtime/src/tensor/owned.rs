//! A tensor that owns its memory.

use std::fmt;

use super::layout::Layout;
use super::{Tensor, TensorMut};
use crate::device::{Buffer, Device, View, ViewMut};
use crate::error::{Result, bail};
use crate::types::Plain;

/// A buffer with a shape and strides. Tensors come from other libraries as this, and go to them: see [`dlpack`](crate::dlpack).
///
/// ```
/// use hipkern::prelude::*;
/// use hipkern::TensorBuffer;
///
/// let stream = Device::best()?.stream()?;
/// let rows = TensorBuffer::new(stream.upload(&[1, 2, 3, 4])?, [2, 2])?;
/// let mut column = TensorBuffer::new(stream.zeros(2)?, [2, 1])?;
/// stream.copy_tensor(rows.tensor().slice(1, 1..)?, column.tensor_mut()?)?;
/// assert_eq!(column.view()?.to_vec()?, [2, 4]);
/// # Ok::<(), hipkern::Error>(())
/// ```
pub struct TensorBuffer<T, const N: usize> {
    pub(crate) buffer: Buffer<T>,
    /// It lies within the buffer.
    pub(crate) layout: Layout<N>,
    pub(crate) is_read_only: bool,
}

impl<T: Plain, const N: usize> TensorBuffer<T, N> {
    /// All of `buffer`, with the last axis counting fastest.
    ///
    /// # Errors
    ///
    /// If `shape` has another number of elements.
    pub fn new(buffer: Buffer<T>, shape: [usize; N]) -> Result<Self> {
        Ok(Self { layout: Layout::dense(shape, buffer.len())?, buffer, is_read_only: false })
    }

    /// Its size along each axis.
    pub fn shape(&self) -> [usize; N] {
        self.layout.shape
    }

    /// The device that it belongs to.
    pub fn device(&self) -> &Device {
        self.buffer.device()
    }

    /// Its elements in their order, for what takes a slice.
    ///
    /// # Errors
    ///
    /// Unless they follow one another in memory, with the last axis counting fastest.
    pub fn view(&self) -> Result<View<'_, T>> {
        self.layout.contiguous()?;
        self.buffer.view(..)
    }

    /// The same, to write.
    ///
    /// # Errors
    ///
    /// As for [`view`](Self::view) and [`tensor_mut`](Self::tensor_mut).
    pub fn view_mut(&mut self) -> Result<ViewMut<'_, T>> {
        self.layout.contiguous()?;
        self.tensor_mut()?;
        self.buffer.view_mut(..)
    }

    /// It, for a kernel to read.
    pub fn tensor(&self) -> Tensor<'_, T, N> {
        Tensor::new(self.buffer.whole(), self.layout).expect("the layout lies within the buffer")
    }

    /// It, for a kernel to write.
    ///
    /// # Errors
    ///
    /// If the library that it came from has made it read-only, or its elements may overlap.
    pub fn tensor_mut(&mut self) -> Result<TensorMut<'_, T, N>> {
        if self.is_read_only {
            bail!(InvalidInput, "the tensor's owner has made it read-only; pass a copy that can be written");
        }
        TensorMut::new(self.buffer.whole(), self.layout.apart()?)
    }
}

impl<T: Plain, const N: usize> fmt::Debug for TensorBuffer<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TensorBuffer").field(&self.tensor()).finish()
    }
}
