//! Unified memory, which the host and the device both use in place.

use std::sync::atomic::Ordering;

use super::access::{Gates, Mode};
use super::allocation::Kind;
use super::profile::Work;
use super::{Buffer, Device, DeviceSlice, PinnedRead, PinnedWrite, Region, Stream, transfer};
use crate::error::{Result, bail};
use crate::types::Plain;

/// Elements at one address for the host and the device. [`Device::managed`] makes one.
///
/// On an MI300A both use the same memory. Elsewhere the driver moves its pages to whoever touches them, or leaves them
/// in the host. The host gets at it through [`read`](Self::read) and [`write`](Self::write), which wait for the work on
/// it first. Dropping it waits too.
///
/// ```
/// use hipkern::prelude::*;
///
/// let stream = Device::best()?.stream()?;
/// let mut x = stream.device().managed::<u32>(3)?;
/// x.write()?[0] = 1; // on the host
/// stream.prefetch(&x)?;
/// stream.fill(&mut x.view_mut(1..)?, 7)?; // on the device
/// assert_eq!(*x.read()?, [1, 7, 7]);
/// # Ok::<(), hipkern::Error>(())
/// ```
pub struct ManagedBuffer<T>(Buffer<T>);

/// How a [`ManagedBuffer`] will be used. It changes no result.
///
/// ```
/// use hipkern::prelude::*;
///
/// let stream = Device::best()?.stream()?;
/// let mut table = stream.device().managed::<u32>(3)?;
/// table.write()?.copy_from_slice(&[1, 4, 9]);
/// table.advise(hipkern::Advice::ReadMostly)?;
/// stream.prefetch(&table)?; // the host may keep its copy
/// assert_eq!(*table.read()?, [1, 4, 9]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Advice {
    /// It is seldom written, so the host and the device may each keep a copy.
    ReadMostly,
    /// Its pages should stay on the device.
    PreferDevice,
    /// Its pages should stay in the host.
    PreferHost,
    /// The device should be able to reach its pages wherever they are, without moving them.
    AccessedByDevice,
    /// Nobody else looks at it while a kernel writes it. An AMD GPU then caches it, and `fast_atomics` takes it.
    CoarseGrained,
}

impl Device {
    /// Allocates `len` zeroed elements of unified memory. That is slow, so keep them.
    ///
    /// # Errors
    ///
    /// If there is not enough memory, or the host may not use such memory while kernels run, as with NVIDIA on Windows.
    pub fn managed<T: Plain>(&self, len: usize) -> Result<ManagedBuffer<T>> {
        self.ready()?;
        let bytes = transfer::size_in_bytes::<T>(len)?;
        let no_room = |why: &str| format!("cannot allocate {bytes} bytes of managed memory: {why}");
        if !crate::driver::cpu::host_has_room(bytes) {
            bail!(OutOfMemory, "{}", no_room("the host has not that much memory"));
        }
        let address = self.driver().allocate_managed(bytes.max(1)).map_err(|error| error.reword(|why| no_room(why)))?;
        // SAFETY: the memory is new, and has that size.
        Ok(ManagedBuffer(unsafe { self.zeroed_by_host(Kind::Managed, address, bytes) }))
    }
}

impl<T: Plain> ManagedBuffer<T> {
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
    /// As [`PinnedBuffer::write`](super::PinnedBuffer::write).
    pub fn write(&mut self) -> Result<PinnedWrite<'_, T>> {
        PinnedRead::new(self.whole(), Mode::Write).map(PinnedWrite)
    }

    /// Tells the driver how it will be used from now on.
    ///
    /// # Errors
    ///
    /// If the driver refuses.
    pub fn advise(&self, advice: Advice) -> Result<()> {
        let Region { allocation, address, bytes, .. } = self.whole();
        allocation.device.ready()?;
        // SAFETY: the memory is managed, and has at least one byte.
        unsafe { allocation.device.driver().advise(address, bytes.max(1), advice)? };
        allocation.is_coarse_grained.fetch_or(advice == Advice::CoarseGrained, Ordering::Relaxed);
        Ok(())
    }
}

impl Stream {
    /// Moves a [`ManagedBuffer`], or a view of one, to the device, which spares later kernels its page faults.
    /// A capture leaves this out.
    ///
    /// # Errors
    ///
    /// If the memory is not managed or is of another device, or if the driver fails.
    pub fn prefetch<T: Plain>(&self, memory: &impl DeviceSlice<T>) -> Result<()> {
        self.move_pages(memory.region(), false)
    }

    /// As [`prefetch`](Self::prefetch), to the host.
    ///
    /// # Errors
    ///
    /// As there.
    pub fn prefetch_to_host<T: Plain>(&self, memory: &impl DeviceSlice<T>) -> Result<()> {
        self.move_pages(memory.region(), true)
    }

    fn move_pages(&self, region: Region, to_host: bool) -> Result<()> {
        self.owns(&region, || "the buffer".into())?;
        if region.allocation.kind != Kind::Managed {
            bail!(InvalidInput, "only managed memory can be prefetched; `Device::managed` makes some");
        } else if self.recording()?.is_some() || region.bytes == 0 {
            return Ok(());
        }
        let access = std::iter::once(region.access(Mode::Read));
        let _gates = Gates::of(access.clone());
        self.queue.pay_point(self.handle)?;
        let ordered = self.queue.order(self.handle, access)?;
        // SAFETY: the memory is managed, and was ordered, so it outlives the work.
        let start = || unsafe { self.device().driver().prefetch(region.address, region.bytes, to_host, self.handle) };
        let started = self.queue.timed(self.handle, Work::Other("prefetch", region.bytes), start);
        drop(ordered);
        self.queue.epochs.owe_point();
        started.map_err(|error| self.queue.blame(error))
    }
}
