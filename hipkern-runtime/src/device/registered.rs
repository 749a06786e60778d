//! The host's own memory, opened to a device where it lies.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::allocation::{Allocation, Kind};
use super::{Buffer, Device, PinnedBuffer, ViewMut, transfer};
use crate::error::{Error, Result};
use crate::sync::lock;
use crate::types::Plain;

/// The error of [`Device::register`]. `?` makes an [`Error`] of it.
///
/// ```
/// use hipkern::NotRegistered;
/// use hipkern::prelude::*;
///
/// let stream = Device::best()?.stream()?;
/// let mut x = stream.zeros::<u32>(3)?;
/// match stream.device().register(vec![1, 2, 3]) {
///     Ok(pinned) => stream.copy(&pinned, &mut x)?,
///     Err(NotRegistered { data, .. }) => stream.copy_from_host(&data, &mut x)?, // slower, and needs no locked pages
/// }
/// assert_eq!(x.to_vec()?, [1, 2, 3]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[non_exhaustive]
pub struct NotRegistered<T> {
    /// Why not.
    pub error: Error,
    /// The vector, as it was.
    pub data: Vec<T>,
}

impl<T> From<NotRegistered<T>> for Error {
    fn from(refusal: NotRegistered<T>) -> Self {
        refusal.error
    }
}

impl<T> fmt::Debug for NotRegistered<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.error, f)
    }
}

impl<T> fmt::Display for NotRegistered<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.error, f)
    }
}

impl<T> std::error::Error for NotRegistered<T> {}

/// Takes registered memory back, even when a panic unwinds.
struct Scope<T>(PinnedBuffer<T>);

impl<T> Drop for Scope<T> {
    fn drop(&mut self) {
        let allocation = &self.0.0.allocation;
        // SAFETY: its views have ended with their borrow of this.
        _ = allocation.device.ready().and_then(|()| unsafe { allocation.revoke() });
    }
}

impl Device {
    /// # Safety
    ///
    /// `data` must stay where it is, and be used only through the result, until that is revoked or released.
    unsafe fn open_up<T: Plain>(&self, data: &mut [T]) -> Result<PinnedBuffer<T>> {
        let bytes = transfer::size_in_bytes::<T>(data.len())?;
        if bytes == 0 {
            return self.pinned(0);
        }
        self.ready()?;
        let start = data.as_mut_ptr() as u64;
        // SAFETY: the caller's duties.
        let address = unsafe { self.driver().register(start, bytes) }
            .map_err(|error| error.reword(|why| format!("cannot register {bytes} bytes of host memory: {why}; it must not be pinned already, nor be over `ulimit -l`")))?;
        let allocation = Allocation::new(*self, Kind::Registered(start), address, bytes, None);
        Ok(PinnedBuffer(Buffer { allocation, element: PhantomData }))
    }

    /// Makes a pinned buffer of the elements of `data` where they lie. [`PinnedBuffer::into_vec`] gives them back.
    /// Locking pages is slow, so do it once.
    ///
    /// # Errors
    ///
    /// If the driver cannot lock them. The error has the vector.
    pub fn register<T: Plain>(&self, mut data: Vec<T>) -> Result<PinnedBuffer<T>, NotRegistered<T>> {
        // SAFETY: the allocation takes the vector, whose elements do not move with it.
        match unsafe { self.open_up(&mut data) } {
            Ok(buffer) => {
                *lock(&buffer.0.allocation.owner) = Some(Box::new(data));
                Ok(buffer)
            }
            Err(error) => Err(NotRegistered { error, data }),
        }
    }

    /// Lets copies and kernels use `data` where it lies while `work` runs, and then waits for them.
    /// A GPU's driver then waits for all other work too, so call it around a whole solve and not in each step.
    ///
    /// ```
    /// use hipkern::prelude::*;
    ///
    /// let device = Device::open("cpu")?;
    /// let stream = device.stream()?;
    /// let mut data = [0; 4];
    /// device.with_registered(&mut data[1..], |mut view| stream.fill(&mut view, 7))?;
    /// assert_eq!(data, [0, 7, 7, 7]);
    /// # Ok::<(), hipkern::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// That of `work`, the driver's, or the fault of a kernel that the elements now come from.
    pub fn with_registered<T: Plain, R, E: From<Error>>(
        &self,
        data: &mut [T],
        work: impl FnOnce(ViewMut<'_, T>) -> Result<R, E>,
    ) -> Result<R, E> {
        // SAFETY: `data` stays borrowed until the scope has revoked it.
        let mut scope = Scope(unsafe { self.open_up(data)? });
        let result = work(scope.0.view_mut(..)?)?;
        scope.0.read()?;
        // SAFETY: its view has ended.
        unsafe { scope.0.0.allocation.revoke()? };
        Ok(result)
    }
}

impl<T: Plain> PinnedBuffer<T> {
    /// Waits for the work on it, and gives the vector that was [registered](Device::register), or else a copy of its elements.
    ///
    /// # Errors
    ///
    /// As [`to_vec`](Self::to_vec). To keep what a failed kernel left, take a [`read`](Self::read)'s error and call
    /// [`write`](Self::write) first.
    pub fn into_vec(self) -> Result<Vec<T>> {
        let allocation: &Arc<Allocation> = &self.0.allocation;
        if !matches!(allocation.kind, Kind::Registered(_)) {
            return self.to_vec();
        }
        // The guard keeps replays away from here on.
        let _elements = self.read()?;
        // SAFETY: this is the last of its users but for graphs.
        unsafe { allocation.revoke()? };
        let owner = lock(&allocation.owner).take().and_then(|owner| owner.downcast().ok());
        Ok(*owner.expect("only `register` gives out such a buffer"))
    }
}
