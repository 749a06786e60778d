//! What can stand for a slice or a pointer on the device.

use super::{Buffer, ManagedBuffer, PinnedBuffer, Region, View, ViewMut};
use crate::types::{DevicePtr, Plain};

pub(crate) mod sealed {
    pub trait Slice {
        fn region(&self) -> super::Region<'_>;
    }

    pub trait Elements {
        /// Its memory and, for a tensor, its shape and its strides.
        fn parts(&self) -> (super::Region<'_>, Option<[&[usize]; 2]>);
    }

    pub trait Pointer {
        /// The address, and the memory there if hipkern tracks it.
        fn target(&self) -> (u64, Option<super::Region<'_>>);
    }
}

/// Elements that the device can read: a [`Buffer`], a [`View`], a [`ViewMut`], a [`PinnedBuffer`] or a [`ManagedBuffer`].
///
/// ```
/// use hipkern::prelude::*;
/// use hipkern::{DeviceSlice, DeviceSliceMut};
///
/// fn padded(stream: &Stream, x: &impl DeviceSlice<u32>, to: &mut impl DeviceSliceMut<u32>) -> hipkern::Result<()> {
///     let mut all = stream.zeros(to.len())?;
///     stream.copy(x, &mut all.view_mut(..x.len())?)?;
///     stream.copy(&all, to)
/// }
///
/// let stream = Device::best()?.stream()?;
/// let x = stream.upload(&[1, 2, 3])?;
/// let mut host = stream.device().pinned(4)?;
/// padded(&stream, &x.view(1..)?, &mut host)?;
/// assert_eq!(*host.read()?, [2, 3, 0, 0]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "expected device memory that holds `{T}`, found `{Self}`",
    label = "not a buffer or view of `{T}`",
    note = "`stream.upload(&data)?` makes a `Buffer` from a slice, and a tensor has `view()?`"
)]
pub trait DeviceSlice<T>: sealed::Slice + Elements<T> {
    /// The number of elements.
    fn len(&self) -> usize {
        self.region().len
    }

    /// Whether it has none.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// Elements that the device can write: a [`Buffer`], a [`ViewMut`], a [`PinnedBuffer`] or a [`ManagedBuffer`].
///
/// [`DeviceSlice`] has an example.
#[diagnostic::on_unimplemented(
    message = "expected writable device memory that holds `{T}`, found `{Self}`",
    label = "not a buffer or mutable view of `{T}`",
    note = "pass `&mut buffer`, or `&mut buffer.view_mut(range)?` for a part of it; a tensor has `view_mut()?`"
)]
pub trait DeviceSliceMut<T>: DeviceSlice<T> + ElementsMut<T> {}

/// What an elementwise kernel takes for a `&T`: a buffer, a view or a tensor.
///
/// ```
/// use hipkern::prelude::*;
///
/// #[hip_kernel(elementwise)]
/// fn add(x: &i32, y: &mut i32) {
///     *y += x;
/// }
///
/// let stream = Device::best()?.stream()?;
/// let row = stream.upload(&[1, 2, 3])?;
/// let mut y = stream.zeros(6)?;
/// add(&stream, &row.tensor([3])?.broadcast([2, 3])?, &mut y)?; // a tensor and a buffer
/// add(&stream, &row, &mut y.view_mut(3..)?)?; // a buffer and a view
/// assert_eq!(y.to_vec()?, [1, 2, 3, 2, 4, 6]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "expected device memory that holds `{T}`, found `{Self}`",
    label = "not a buffer, view or tensor of `{T}`",
    note = "`stream.upload(&data)?` makes a `Buffer` from a slice"
)]
pub trait Elements<T>: sealed::Elements {}

/// What an elementwise kernel takes for a `&mut T`.
///
/// [`Elements`] has an example.
#[diagnostic::on_unimplemented(
    message = "expected writable device memory that holds `{T}`, found `{Self}`",
    label = "not a buffer, mutable view or `TensorMut` of `{T}`",
    note = "pass `&mut buffer`, or `&mut buffer.tensor_mut(shape)?`"
)]
pub trait ElementsMut<T>: Elements<T> {}

/// What a `*const T` parameter takes: any [`DeviceSlice`], or a [`DevicePtr`].
///
/// [`DevicePtr`] has an example.
#[diagnostic::on_unimplemented(
    message = "expected device memory that holds `{T}`, found `{Self}`",
    label = "not a buffer, view or `DevicePtr` of `{T}`",
    note = "`stream.upload(&data)?` makes a `Buffer` from a slice"
)]
pub trait AsDevicePtr<T>: sealed::Pointer {}

/// What a `*mut T` parameter takes: any [`DeviceSliceMut`], or a [`DevicePtr`].
///
/// [`DevicePtr`] has an example.
#[diagnostic::on_unimplemented(
    message = "expected writable device memory that holds `{T}`, found `{Self}`",
    label = "not a buffer, mutable view or `DevicePtr` of `{T}`",
    note = "pass `&mut buffer`, or `&mut buffer.view_mut(range)?` for a part of it"
)]
pub trait AsDevicePtrMut<T>: AsDevicePtr<T> {}

macro_rules! readable {
    ($($ty:ty),*) => {$(
        impl<T: Plain> sealed::Slice for $ty {
            #[inline]
            fn region(&self) -> Region<'_> {
                self.whole()
            }
        }
        impl<T: Plain> sealed::Pointer for $ty {
            #[inline]
            fn target(&self) -> (u64, Option<Region<'_>>) {
                (self.whole().address, Some(self.whole()))
            }
        }
        impl<T: Plain> DeviceSlice<T> for $ty {}
        impl<T: Plain> AsDevicePtr<T> for $ty {}
    )*};
}

macro_rules! writable {
    ($($ty:ty),*) => {$(
        impl<T: Plain> DeviceSliceMut<T> for $ty {}
        impl<T: Plain> AsDevicePtrMut<T> for $ty {}
    )*};
}

readable!(Buffer<T>, View<'_, T>, ViewMut<'_, T>, PinnedBuffer<T>, ManagedBuffer<T>);
writable!(Buffer<T>, ViewMut<'_, T>, PinnedBuffer<T>, ManagedBuffer<T>);

/// So that `as_deref` makes an optional argument of an `Option<Buffer<T>>`, as it makes a slice of an `Option<Vec<T>>`.
impl<T: Plain> std::ops::Deref for Buffer<T> {
    type Target = dyn DeviceSlice<T>;

    fn deref(&self) -> &Self::Target {
        self
    }
}

impl<T> sealed::Pointer for DevicePtr<T> {
    #[inline]
    fn target(&self) -> (u64, Option<Region<'_>>) {
        (self.address(), None)
    }
}
impl<T> AsDevicePtr<T> for DevicePtr<T> {}
impl<T> AsDevicePtrMut<T> for DevicePtr<T> {}
