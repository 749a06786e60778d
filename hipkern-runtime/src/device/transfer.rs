//! Allocating, filling and copying.

use std::marker::PhantomData;

use super::access::Mode;
use super::allocation::{Allocation, Kind};
use super::command::Command;
use super::slice::sealed::Slice;
use super::{Buffer, DeviceSlice, DeviceSliceMut, Region, Stream, host};
use crate::driver::Pattern;
use crate::error::{ErrorKind, Result, bail, error};
use crate::types::Plain;

pub(super) fn size_in_bytes<T>(len: usize) -> Result<usize> {
    const { assert!(size_of::<T>() > 0 && align_of::<T>() <= 256, "elements need a size, and an alignment up to 256") };
    let bytes = len.checked_mul(size_of::<T>()).filter(|bytes| *bytes < 1 << 56);
    bytes.ok_or_else(|| error!(OutOfMemory, "{len} elements of {} bytes are more than any device has", size_of::<T>()))
}

fn same_length(from: usize, to: usize) -> Result<()> {
    if from != to {
        bail!(InvalidInput, "the source has {from} elements and the destination {to}; take a view to copy a part");
    }
    Ok(())
}

impl Stream {
    /// A buffer that holds a copy of `data`. It waits until `data` has been read.
    ///
    /// # Errors
    ///
    /// If there is not enough memory, or the device has failed.
    pub fn upload<T: Plain>(&self, data: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.allocate(data.len())?;
        if !data.is_empty() && self.recording()?.is_some() {
            // The copy below is only recorded, and the buffer can be read before any replay.
            let to = buffer.whole().address;
            let from = data.as_ptr() as u64;
            // SAFETY: the memory was just allocated on this stream, and `data` is borrowed until the wait has ended.
            let copied = unsafe { self.device().driver().copy(to, from, size_of_val(data), self.handle) };
            copied.and(self.queue.drain())?;
        }
        self.copy_from_host(data, &mut buffer)?;
        Ok(buffer)
    }

    /// A buffer of `len` elements whose bytes are all zero.
    ///
    /// # Errors
    ///
    /// If there is not enough memory, or the device has failed.
    pub fn zeros<T: Plain>(&self, len: usize) -> Result<Buffer<T>> {
        let buffer = self.allocate(len)?;
        self.fill_bytes(buffer.whole(), &[0])?;
        Ok(buffer)
    }

    /// A buffer of `len` elements that are not initialised, which spares [`zeros`](Self::zeros)' fill.
    ///
    /// # Safety
    ///
    /// Each element must be written before it is read.
    ///
    /// # Errors
    ///
    /// If there is not enough memory, or the device has failed.
    pub unsafe fn uninit<T: Plain>(&self, len: usize) -> Result<Buffer<T>> {
        self.allocate(len)
    }

    pub(super) fn allocate<T: Plain>(&self, len: usize) -> Result<Buffer<T>> {
        let (device, bytes) = (*self.device(), size_in_bytes::<T>(len)?);
        let is_recorded = self.recording()?.is_some();
        if bytes == 0 {
            return Ok(Buffer {
                allocation: Allocation::new(device, Kind::Borrowed, Allocation::NOWHERE, 0, None),
                element: PhantomData,
            });
        }
        if self.is_captured_by_owner() {
            bail!(
                Unsupported,
                "cannot allocate while the stream's owner captures it, since that graph would not keep the memory; \
                 allocate before the capture, or pass the owner's memory"
            );
        }
        // SAFETY: the stream is live.
        let address = unsafe { device.driver().allocate(bytes, self.handle) }.map_err(|error| {
            match (error.kind(), device.memory()) {
                (ErrorKind::OutOfMemory, Ok(memory)) => error.reword(|_| {
                    format!(
                        "out of memory on {}: {bytes} bytes were asked for, and {} of {} are free",
                        device.id(),
                        memory.free,
                        memory.total
                    )
                }),
                _ => self.queue.blame(error),
            }
        })?;
        let allocation = Allocation::new(device, Kind::Device, address, bytes, Some(&self.queue));
        if is_recorded {
            // What would fill it is only recorded, and the buffer can be read before any replay.
            let _ordered = self.queue.order(self.handle, std::iter::once(allocation.whole().access(Mode::Write)))?;
            // SAFETY: the memory was just allocated on this stream.
            unsafe { device.driver().fill(address, Pattern::U8(0), bytes, self.handle)? };
        }
        Ok(Buffer { allocation, element: PhantomData })
    }

    /// Copies between buffers, views or pinned buffers of one length, also between devices.
    ///
    /// It returns at once, unless the devices are of different vendors: then the data goes through
    /// the host, which waits.
    ///
    /// # Errors
    ///
    /// If the lengths differ, if neither is on this stream's device, or if a device has failed.
    pub fn copy<T: Plain>(&self, from: &impl DeviceSlice<T>, to: &mut impl DeviceSliceMut<T>) -> Result<()> {
        let (from, to) = (from.region(), to.region());
        same_length(from.len, to.len)?;
        from.allocation.device.ready().and(to.allocation.device.ready())?;
        if from.allocation.device != *self.device() {
            self.owns(&to, || format!("the source is on {}, the destination", from.allocation.device.id()))?;
        }
        if from.allocation.device.vendor() == to.allocation.device.vendor() {
            return self.copy_regions(from, to);
        }
        self.not_recording("copy between vendors")?;
        let data = host::to_vec::<T>(from)?;
        match to.allocation.device == *self.device() {
            true => self.write(&data, to),
            false => to.allocation.device.stream()?.write(&data, to),
        }
    }

    fn copy_regions(&self, from: Region, to: Region) -> Result<()> {
        let bytes = to.bytes;
        if bytes == 0 {
            return Ok(());
        }
        let allocations = [to.allocation, from.allocation];
        let mut command = Command::Copy { to: to.address, from: from.address, bytes };
        if to.allocation.device != from.allocation.device && allocations.iter().all(|one| !one.is_open_to_host()) {
            self.not_recording("copy between devices")?;
            let contexts = allocations.map(|one| one.device.driver().context());
            command = Command::CopyBetween { to: to.address, from: from.address, bytes, contexts };
        }
        // SAFETY: both have that size, and are of this stream's vendor.
        unsafe { self.submit(&[from.access(Mode::Read), to.access(Mode::Write)], &[command]) }
    }

    /// Copies `from` into `to`, and waits until it has been read. A capture keeps a copy of it.
    ///
    /// # Errors
    ///
    /// If the lengths differ, if `to` is on another device, or if the device has failed.
    pub fn copy_from_host<T: Plain>(&self, from: &[T], to: &mut impl DeviceSliceMut<T>) -> Result<()> {
        self.write(from, to.region())
    }

    pub(super) fn write<T: Plain>(&self, from: &[T], to: Region) -> Result<()> {
        same_length(from.len(), to.len)?;
        self.owns(&to, || "the destination".into())?;
        if from.is_empty() {
            return Ok(());
        } else if self.recording()?.is_some() {
            let mut kept = self.device().pinned(from.len())?;
            kept.write()?.copy_from_slice(from);
            return self.copy_regions(kept.region(), to);
        }
        // SAFETY: both have that size, and are borrowed until the copy has ended.
        let copy = || unsafe { self.device().driver().copy(to.address, from.as_ptr() as u64, to.bytes, self.handle) };
        host::write(&self.queue, to.access(Mode::Write), copy)
    }

    /// Copies `from` into `to`, and waits for that and all earlier work on this stream.
    ///
    /// # Errors
    ///
    /// If the lengths differ, if `from` is on another device, inside a capture, or as
    /// [`Buffer::to_vec`].
    pub fn copy_to_host<T: Plain>(&self, from: &impl DeviceSlice<T>, to: &mut [T]) -> Result<()> {
        let from = from.region();
        self.not_recording("copy to ordinary host memory (a `PinnedBuffer` works)")?;
        same_length(from.len, to.len())?;
        self.owns(&from, || "the source".into())?;
        // SAFETY: `to` has that size, and any bytes are a valid `T`.
        unsafe { host::read_region(&self.queue, from, to.as_mut_ptr().cast()) }
    }
}
