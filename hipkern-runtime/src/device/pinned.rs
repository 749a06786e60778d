//! Page-locked host memory, which the device can copy while the host goes on.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::access::Mode;
use super::allocation::{Allocation, Kind};
use super::queue::report_read;
use super::tracker::Stamp;
use super::{Buffer, Device, Region, capture, transfer};
use crate::error::Result;
use crate::sync::lock;
use crate::types::Plain;

/// Elements in page-locked host memory. [`Device::pinned`] and [`Device::register`] make one.
///
/// [`Stream::copy`](super::Stream::copy) to or from it returns at once, and kernels can use it in
/// place. The host gets at it through [`read`](Self::read) and [`write`](Self::write), which wait
/// for that work first. Dropping it waits too.
///
/// ```
/// use hipkern::prelude::*;
///
/// let stream = Device::best()?.stream()?;
/// let mut host = stream.device().pinned::<u32>(3)?;
/// let mut x = stream.zeros(3)?;
/// host.write()?.copy_from_slice(&[1, 2, 3]);
/// stream.copy(&host, &mut x)?; // returns at once
/// host.write()?[0] = 9; // waits for the copy
/// assert_eq!(x.to_vec()?, [1, 2, 3]);
/// assert_eq!(*host.read()?, [9, 2, 3]);
/// # Ok::<(), hipkern::Error>(())
/// ```
pub struct PinnedBuffer<T>(pub(super) Buffer<T>);

impl Device {
    /// Allocates `len` zeroed elements of page-locked host memory. That is slow, so keep them.
    ///
    /// # Errors
    ///
    /// If there is not enough memory.
    pub fn pinned<T: Plain>(&self, len: usize) -> Result<PinnedBuffer<T>> {
        self.ready()?;
        let bytes = transfer::size_in_bytes::<T>(len)?;
        let address = self.driver().allocate_host(bytes.max(1));
        let address =
            address.map_err(|error| error.reword(|why| format!("cannot pin {bytes} bytes of host memory: {why}")))?;
        // SAFETY: the memory is new, and has that size.
        Ok(PinnedBuffer(unsafe { self.zeroed_by_host(Kind::Pinned, address, bytes) }))
    }

    /// # Safety
    ///
    /// `address` has so many `bytes` of that `kind`, which the host can write and the result then owns.
    pub(super) unsafe fn zeroed_by_host<T>(&self, kind: Kind, address: u64, bytes: usize) -> Buffer<T> {
        // SAFETY: the caller's duty.
        unsafe { (address as *mut u8).write_bytes(0, bytes) };
        Buffer { allocation: Allocation::new(*self, kind, address, bytes, None), element: PhantomData }
    }
}

impl<T: Plain> PinnedBuffer<T> {
    #[inline]
    pub(crate) fn whole(&self) -> Region<'_> {
        self.0.whole()
    }

    /// Waits for the work that writes it, and gives its elements.
    ///
    /// # Errors
    ///
    /// As [`to_vec`](Self::to_vec).
    pub fn read(&self) -> Result<PinnedRead<'_, T>> {
        PinnedRead::new(self.whole(), Mode::Read)
    }

    /// Waits for all work that uses it, and gives its elements to change.
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read), unless the fault has been reported. The elements then count as written anew.
    pub fn write(&mut self) -> Result<PinnedWrite<'_, T>> {
        PinnedRead::new(self.whole(), Mode::Write).map(PinnedWrite)
    }
}

/// The elements of a [`PinnedBuffer`] or a [`ManagedBuffer`](super::ManagedBuffer), as a slice. A graph that uses it cannot be replayed meanwhile.
///
/// [`PinnedBuffer`] has an example.
pub struct PinnedRead<'a, T> {
    region: Region<'a>,
    element: PhantomData<&'a [T]>,
}

/// As [`PinnedRead`], as a mutable slice.
///
/// [`PinnedBuffer`] has an example.
pub struct PinnedWrite<'a, T>(pub(super) PinnedRead<'a, T>);

impl<'a, T> PinnedRead<'a, T> {
    pub(super) fn new(region: Region<'a>, mode: Mode) -> Result<Self> {
        let allocation = region.allocation;
        let access = region.access(mode);
        allocation.device.ready()?;
        capture::not_recorded(std::iter::once(access))?;
        // Borrowing keeps other work away. A graph owns its buffers, so this count keeps it away.
        *lock(&allocation.gate) += 1;
        let guard = Self { region, element: PhantomData };
        let conflicting = allocation.tracker.conflicting(&access.range(), access.writes());
        conflicting.iter().try_for_each(Stamp::wait)?;
        let queues = Vec::from_iter(conflicting.into_iter().map(|stamp| stamp.queue));
        report_read(access, allocation.provenance.of(&access.range()), &queues)?;
        if access.writes() {
            allocation.provenance.clear(&access.range());
        }
        Ok(guard)
    }

    fn start(&self) -> *mut T {
        self.region.allocation.on_host(self.region.address) as *mut T
    }
}

impl<T> Drop for PinnedRead<'_, T> {
    fn drop(&mut self) {
        if self.region.allocation.device.ready().is_ok() {
            *lock(&self.region.allocation.gate) -= 1;
        }
    }
}

impl<T: Plain> Deref for PinnedRead<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the memory is open to the host, aligned and initialised. Work that wrote it has ended,
        // and none can start while this guard lives.
        unsafe { std::slice::from_raw_parts(self.start(), self.region.len) }
    }
}

impl<T: Plain> Deref for PinnedWrite<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Plain + fmt::Debug> fmt::Debug for PinnedRead<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: Plain + fmt::Debug> fmt::Debug for PinnedWrite<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: Plain> DerefMut for PinnedWrite<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for reading; this guard also waited for readers, and borrows the buffer mutably.
        unsafe { std::slice::from_raw_parts_mut(self.0.start(), self.0.region.len) }
    }
}
