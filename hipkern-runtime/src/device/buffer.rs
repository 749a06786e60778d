//! Typed device memory, and views of parts of it.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

use super::access::Mode;
use super::allocation::Allocation;
use super::{Device, ManagedBuffer, PinnedBuffer, Region, Stream, host};
use crate::error::{Result, bail};
use crate::types::{DevicePtr, Plain};

/// Elements in a device's memory. [`Stream::upload`] and [`Stream::zeros`] make one.
///
/// It may be dropped while kernels use it: the memory is freed after them.
///
/// ```
/// use hipkern::prelude::*;
///
/// let stream = Device::best()?.stream()?;
/// let x: Buffer<f32> = stream.upload(&[1.0, 2.0, 3.0])?;
/// let mut y = stream.zeros(x.len())?;
/// stream.copy(&x, &mut y)?;
/// drop(x); // the copy may still be running
/// assert_eq!(y.to_vec()?, [1.0, 2.0, 3.0]);
/// # Ok::<(), hipkern::Error>(())
/// ```
pub struct Buffer<T> {
    pub(super) allocation: Arc<Allocation>,
    pub(super) element: PhantomData<T>,
}

/// A part of a buffer, to read.
///
/// ```
/// use hipkern::prelude::*;
///
/// let x = Device::best()?.stream()?.upload(&[1u16, 2, 3, 0x0504])?;
/// assert_eq!(x.view(1..3)?.to_vec()?, [2, 3]);
/// assert_eq!(x.view(3..)?.cast::<u8>()?.to_vec()?, [4, 5]);
/// assert!(x.view(2..5).is_err());
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    region: Region<'a>,
    element: PhantomData<&'a [T]>,
}

/// A part of a buffer, to read and write.
///
/// ```
/// use hipkern::prelude::*;
///
/// let stream = Device::best()?.stream()?;
/// let mut x = stream.upload(&[1, 2, 3, 4, 5])?;
/// let (front, mut back) = x.split_at_mut(3)?;
/// stream.copy(&front.view(..2)?, &mut back)?;
/// stream.fill(&mut x.view_mut(..1)?, 0)?;
/// assert_eq!(x.to_vec()?, [0, 2, 3, 1, 2]);
/// # Ok::<(), hipkern::Error>(())
/// ```
pub struct ViewMut<'a, T> {
    region: Region<'a>,
    element: PhantomData<&'a mut [T]>,
}

impl<T> Buffer<T> {
    #[inline]
    pub(crate) fn whole(&self) -> Region<'_> {
        Region { len: self.allocation.bytes / size_of::<T>(), ..self.allocation.whole() }
    }
}

impl<'a, T> View<'a, T> {
    /// `region` counts `T`s.
    #[cfg(feature = "ndarray")]
    pub(crate) fn of(region: Region<'a>) -> Self {
        Self { region, element: PhantomData }
    }

    #[inline]
    pub(crate) fn whole(&self) -> Region<'a> {
        self.region
    }
}

impl<T> ViewMut<'_, T> {
    #[inline]
    pub(crate) fn whole(&self) -> Region<'_> {
        self.region
    }
}

/// What `range` stands for among `len` elements. It need not be inside them.
pub(crate) fn bounds(range: impl RangeBounds<usize>, len: usize) -> Range<u128> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&start) => start as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    start..end
}

/// The elements of `region` that `range` names.
pub(crate) fn part<T>(region: Region, range: impl RangeBounds<usize>) -> Result<Region> {
    let Range { start, end } = bounds(range, region.len);
    if start > end || end > region.len as u128 {
        bail!(
            InvalidInput,
            "the range {start}..{end} is not inside {} elements; ranges count elements, not bytes",
            region.len
        );
    }
    let (offset, len) = (start as usize * size_of::<T>(), (end - start) as usize);
    Ok(Region { address: region.address + offset as u64, len, bytes: len * size_of::<T>(), ..region })
}

/// The same bytes as `U`s. Padding would not be initialised.
fn cast<T: Plain, U: Plain>(region: Region) -> Result<Region> {
    const { assert!(T::NO_PADDING && U::NO_PADDING, "neither type of a cast may have padding") };
    let size = super::transfer::size_in_bytes::<U>(1)?;
    let name = U::describe;
    if !region.bytes.is_multiple_of(size) {
        bail!(
            InvalidInput,
            "{} bytes are no whole number of `{}`s; take a view without the tail",
            region.bytes,
            name()
        );
    } else if !region.address.is_multiple_of(align_of::<U>() as u64) {
        bail!(
            InvalidInput,
            "the view does not start at a multiple of {} bytes, as a `{}` must",
            align_of::<U>(),
            name()
        );
    }
    Ok(Region { len: region.bytes / size, ..region })
}

macro_rules! reading_methods {
    ($($name:ident: $ty:ty => $life:lifetime),*) => {$(
        #[allow(clippy::extra_unused_lifetimes, reason = "only a view's parts outlive the borrow of it")]
        impl<'a, T: Plain> $ty {
            /// The number of elements.
            pub fn len(&self) -> usize {
                self.whole().len
            }

            /// Whether it has no elements.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// The device that it belongs to.
            pub fn device(&self) -> &Device {
                &self.whole().allocation.device
            }

            /// The elements in `range`.
            ///
            /// # Errors
            ///
            /// If the range is not inside it.
            #[doc(alias = "slice")]
            pub fn view(&self, range: impl RangeBounds<usize>) -> Result<View<$life, T>> {
                Ok(View { region: part::<T>(self.whole(), range)?, element: PhantomData })
            }

            /// The elements ahead of `middle`, and the rest.
            pub fn split_at(&self, middle: usize) -> Result<(View<$life, T>, View<$life, T>)> {
                Ok((self.view(..middle)?, self.view(middle..)?))
            }

            /// The same bytes as `U`s. It is an error if they are not aligned for those, or leave a tail.
            pub fn cast<U: Plain>(&self) -> Result<View<$life, U>> {
                Ok(View { region: cast::<T, U>(self.whole())?, element: PhantomData })
            }

            /// Waits for the work that writes it, and copies it to the host.
            ///
            /// # Errors
            ///
            /// If the device has failed, or the elements come from a kernel that failed a check. They then
            /// read as that fault every time, until they are written anew after it was reported.
            #[doc(alias = "download")]
            pub fn to_vec(&self) -> Result<Vec<T>> {
                host::to_vec(self.whole())
            }

            /// Its address, for another library to read in the work that it puts on `stream` next.
            ///
            /// That work is ordered against other uses as a kernel would be, and so are its faults: see the
            /// manual's page on streams. Ask again for each use, and queue the work before another thread
            /// replays a graph that uses the buffer.
            ///
            /// # Errors
            ///
            /// If the stream is of another device, if the driver fails, or if the elements come from a
            /// fault that has been reported.
            pub fn as_ptr_on(&self, stream: &Stream) -> Result<DevicePtr<T>> {
                stream.lend(self.whole(), Mode::Read)
            }
        }

        impl<'a, T: Plain> fmt::Debug for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}<{}>({} elements on {})", stringify!($name), T::describe(), self.len(), self.device().id())
            }
        }
    )*};
}

macro_rules! writing_methods {
    ($($ty:ty),*) => {$(
        impl<T: Plain> $ty {
            /// The elements in `range`, to write.
            ///
            /// # Errors
            ///
            /// If the range is not inside it.
            #[doc(alias = "slice_mut")]
            pub fn view_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
                Ok(ViewMut { region: part::<T>(self.whole(), range)?, element: PhantomData })
            }

            /// As [`cast`](Self::cast), for writing.
            pub fn cast_mut<U: Plain>(&mut self) -> Result<ViewMut<'_, U>> {
                Ok(ViewMut { region: cast::<T, U>(self.whole())?, element: PhantomData })
            }

            /// The elements before `middle`, and the rest. Streams can work on both at once.
            ///
            /// # Errors
            ///
            /// If `middle` is past the end.
            pub fn split_at_mut(&mut self, middle: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
                let view = |region| ViewMut { region, element: PhantomData };
                Ok((view(part::<T>(self.whole(), ..middle)?), view(part::<T>(self.whole(), middle..)?)))
            }

            /// As [`as_ptr_on`](Self::as_ptr_on), for work that also writes.
            ///
            /// After a fault has been reported, the elements count as written anew. So this also serves to
            /// look at what a failed kernel left.
            ///
            /// # Errors
            ///
            /// If the stream is of another device, or the driver fails.
            pub fn as_mut_ptr_on(&mut self, stream: &Stream) -> Result<DevicePtr<T>> {
                stream.lend(self.whole(), Mode::Write)
            }
        }
    )*};
}

reading_methods!(
    Buffer: Buffer<T> => '_,
    View: View<'a, T> => 'a,
    ViewMut: ViewMut<'a, T> => '_,
    PinnedBuffer: PinnedBuffer<T> => '_,
    ManagedBuffer: ManagedBuffer<T> => '_
);
writing_methods!(Buffer<T>, ViewMut<'_, T>, PinnedBuffer<T>, ManagedBuffer<T>);
