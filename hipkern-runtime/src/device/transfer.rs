//! Allocating, filling and copying.

use std::marker::PhantomData;
use std::sync::Arc;

use super::allocation::{Allocation, Kind};
use super::queue::Queue;
use super::slice::sealed::Slice;
use super::{Buffer, DeviceSlice, DeviceSliceMut, PinnedRead, Region, Stream};
use crate::driver::{Handle, Pattern};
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
        self.fill_pattern(buffer.whole(), Pattern::U8(0))?;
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

    fn allocate<T: Plain>(&self, len: usize) -> Result<Buffer<T>> {
        let (device, bytes) = (*self.device(), size_in_bytes::<T>(len)?);
        if bytes == 0 {
            return Ok(Buffer {
                allocation: Allocation::new(device, Kind::Borrowed, Allocation::NOWHERE, 0, None),
                element: PhantomData,
            });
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
        if self.recording.is_some() {
            // What would fill it is only recorded, and the buffer can be read before any replay.
            // SAFETY: the memory was just allocated on this stream.
            unsafe { device.driver().fill(address, Pattern::U8(0), bytes, self.handle)? };
        }
        Ok(Buffer { allocation, element: PhantomData })
    }

    /// Sets every element of `to` to `value`.
    ///
    /// # Errors
    ///
    /// If `to` is on another device, or the device has failed.
    pub fn fill<T: Plain>(&self, to: &mut impl DeviceSliceMut<T>, value: T) -> Result<()> {
        let to = to.region();
        self.owns(&to, || "the buffer".into())?;
        if let Some(pattern) = pattern_of(&value, to.address) {
            return self.fill_pattern(to, pattern);
        }
        // Some elements come from the host, and copies then double them.
        let first = vec![value; to.len.min(4096 / size_of::<T>() + 1)];
        let mut done = size_of_val(&first[..]);
        self.write(&first, Region { len: first.len(), bytes: done, ..to })?;
        self.touch(to, true)?;
        while done < to.bytes {
            let (address, bytes) = (to.address, done.min(to.bytes - done));
            // SAFETY: both ranges are inside `to`, which was touched.
            self.submit(move |driver, stream| unsafe { driver.copy(address + done as u64, address, bytes, stream) })?;
            done += bytes;
        }
        Ok(())
    }

    fn fill_pattern(&self, to: Region, pattern: Pattern) -> Result<()> {
        let Region { address, bytes, .. } = to;
        if bytes == 0 {
            return Ok(());
        }
        self.touch(to, true)?;
        // SAFETY: the memory was touched, and the pattern divides it.
        self.submit(move |driver, stream| unsafe { driver.fill(address, pattern, bytes, stream) })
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
        if from.allocation.device != *self.device() {
            self.owns(&to, || format!("the source is on {}, the destination", from.allocation.device.id()))?;
        }
        if from.allocation.device.vendor() == to.allocation.device.vendor() {
            return self.copy_regions(from, to);
        }
        self.not_recording("copy between vendors")?;
        let data = to_vec::<T>(from)?;
        match to.allocation.device == *self.device() {
            true => self.write(&data, to),
            false => to.allocation.device.stream()?.write(&data, to),
        }
    }

    fn copy_regions(&self, from: Region, to: Region) -> Result<()> {
        let (source, destination, bytes) = (from.address, to.address, to.bytes);
        if bytes == 0 {
            return Ok(());
        }
        let allocations = [to.allocation, from.allocation];
        let peers =
            to.allocation.device != from.allocation.device && allocations.iter().all(|one| one.kind != Kind::Pinned);
        let contexts = peers.then(|| allocations.map(|one| one.device.driver().context()));
        if peers {
            self.not_recording("copy between devices")?;
        }
        self.touch(from, false)?;
        self.touch(to, true)?;
        // SAFETY: both were touched, have that size, and are of this stream's vendor.
        self.submit(move |driver, stream| unsafe {
            match contexts {
                None => driver.copy(destination, source, bytes, stream),
                Some(contexts) => driver.copy_between(destination, source, bytes, contexts, stream),
            }
        })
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
        } else if self.recording.is_some() {
            let mut kept = self.device().pinned(from.len())?;
            kept.write()?.copy_from_slice(from);
            return self.copy_regions(kept.region(), to);
        }
        self.touch(to, true)?;
        // SAFETY: `to` was touched, and `from` is borrowed until the copy has ended.
        unsafe { copy_and_drain(&self.queue, self.handle, to.address, from.as_ptr() as u64, to.bytes) }
    }

    /// Copies `from` into `to`, and waits for that and all earlier work on this stream.
    ///
    /// # Errors
    ///
    /// If the lengths differ, if `from` is on another device, inside a capture, or as
    /// [`synchronize`](Self::synchronize).
    pub fn copy_to_host<T: Plain>(&self, from: &impl DeviceSlice<T>, to: &mut [T]) -> Result<()> {
        let from = from.region();
        self.not_recording("copy to ordinary host memory (a `PinnedBuffer` works)")?;
        same_length(from.len, to.len())?;
        self.owns(&from, || "the source".into())?;
        // SAFETY: `to` has that size, and any bytes are a valid `T`.
        unsafe { read(&self.queue, from, to.as_mut_ptr().cast()) }
    }
}

/// The pattern that repeats to `value`, if its bytes are that simple.
fn pattern_of<T: Plain>(value: &T, address: u64) -> Option<Pattern> {
    if !T::NO_PADDING {
        return None;
    }
    // SAFETY: with no padding, every byte is initialised.
    let bytes = unsafe { std::slice::from_raw_parts(std::ptr::from_ref(value).cast::<u8>(), size_of::<T>()) };
    let repeats = |width: usize| {
        address.is_multiple_of(width as u64) && bytes.chunks(width).all(|chunk| Some(chunk) == bytes.get(..width))
    };
    match *bytes {
        [a, ..] if repeats(1) => Some(Pattern::U8(a)),
        [a, b, c, d, ..] if repeats(4) => Some(Pattern::U32(u32::from_ne_bytes([a, b, c, d]))),
        [a, b, ..] if repeats(2) => Some(Pattern::U16(u16::from_ne_bytes([a, b]))),
        _ => None,
    }
}

/// Whether a copy with ordinary host memory waits is up to the driver, so this always does.
///
/// # Safety
///
/// Both addresses must be valid for `bytes`, and `stream` must be `queue`'s.
pub(super) unsafe fn copy_and_drain(queue: &Queue, stream: Handle, to: u64, from: u64, bytes: usize) -> Result<()> {
    let driver = queue.device.driver();
    // SAFETY: the caller's duty. A wait that fails is repeated, since the copy may still be running.
    let done = unsafe {
        let copied = if bytes == 0 { Ok(()) } else { driver.copy(to, from, bytes, stream) };
        copied.and(driver.wait_stream(stream).inspect_err(|_| drop(driver.wait_stream(stream))))
    };
    done.map_err(|error| queue.blame(error))
}

/// Copies `from` to the host on `queue`, and reports a failed check of any stream that wrote it.
///
/// # Safety
///
/// `to` must be valid for the region's bytes.
unsafe fn read(queue: &Arc<Queue>, from: Region, to: *mut u8) -> Result<()> {
    let (stream, tracker) = (queue.handle(), &from.allocation.tracker);
    let writers = tracker.conflicting(&from.range(), false);
    tracker.order(queue, *stream, from.range(), false)?;
    // SAFETY: the caller's duty, and the region is borrowed until the copy has ended.
    unsafe { copy_and_drain(queue, *stream, to as u64, from.address, from.bytes)? };
    writers.iter().chain([queue]).try_for_each(|queue| queue.faults.check())
}

pub(super) fn to_vec<T: Plain>(from: Region) -> Result<Vec<T>> {
    super::graph::not_capturing()?;
    let mut data = Vec::<T>::new();
    data.try_reserve_exact(from.len)
        .map_err(|_| error!(OutOfMemory, "the host has no room for {} bytes; copy a view", from.bytes))?;
    if from.allocation.kind == Kind::Pinned {
        data.extend_from_slice(&PinnedRead::new(from, false)?);
        return Ok(data);
    }
    let (device, tracker) = (from.allocation.device, &from.allocation.tracker);
    // The last writer's stream needs no event.
    let mut queues = tracker.users().into_iter().chain(tracker.conflicting(&from.range(), false));
    let queue = match queues.rfind(|queue| queue.device == device) {
        Some(queue) => queue,
        None if from.len == 0 => return Ok(data),
        None => device.stream()?.queue.clone(),
    };
    // SAFETY: the vector has room for the region, all of which is then written with valid `T`s.
    unsafe {
        read(&queue, from, data.as_mut_ptr().cast())?;
        data.set_len(from.len);
    }
    Ok(data)
}
