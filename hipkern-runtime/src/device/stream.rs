//! Streams, and how work gets onto them.

use std::fmt;
use std::sync::Arc;

use super::access::{Access, Gates};
use super::capture::{Action, Recording, Step};
use super::command::Command;
use super::queue::Queue;
use super::{Device, Region};
use crate::driver::Handle;
use crate::error::{Result, bail, cold};

/// A copy or a fill of no more than this takes about as long as a few events.
const MOST_QUICK_BYTES: u64 = 256 << 10;

/// A queue of work on one device. Its work runs in order, after the calls that put it there return.
///
/// Buffers may be used on any streams of their device: hipkern makes each use wait for those that
/// it conflicts with.
///
/// Dropping a stream does not cancel its work. It waits for any kernel in flight that has a check, and
/// prints a fault that no call has returned. On AMD, dropping the last of a stream and the buffers that
/// were used on it waits for all of its work.
///
/// ```
/// use hipkern::prelude::*;
///
/// let device = Device::best()?;
/// let (first, second) = (device.stream()?, device.stream()?);
/// let mut x = first.zeros::<u32>(3)?;
/// let mut y = second.zeros::<u32>(3)?;
/// first.fill(&mut x, 7)?;
/// second.copy(&x, &mut y)?; // runs after the fill, since it reads `x`
/// second.synchronize()?;
/// assert_eq!(y.to_vec()?, [7, 7, 7]);
/// # Ok::<(), hipkern::Error>(())
/// ```
pub struct Stream {
    pub(super) queue: Arc<Queue>,
    pub(super) handle: Handle,
    /// Set for the stream that a capture's closure gets, which records work instead of running it.
    pub(super) recorder: Option<Arc<Recording>>,
}

/// Whose blocks a GPU starts first, where several streams have some waiting. The CPU device ignores it.
///
/// ```
/// use hipkern::prelude::*;
///
/// let device = Device::best()?;
/// let grid = device.stream()?.upload(&[1, 2, 3, 4])?;
/// let urgent = device.stream_with(hipkern::Priority::High)?;
/// let mut halo = urgent.zeros(1)?;
/// urgent.copy(&grid.view(3..)?, &mut halo)?;
/// assert_eq!(halo.to_vec()?, [4]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Priority {
    /// On NVIDIA, this is the same as `Normal`.
    Low,
    /// That of [`Device::stream`].
    Normal,
    /// For small work that others wait for, such as packing a halo.
    High,
}

impl Stream {
    pub(super) fn new(device: Device, handle: Handle, owned: bool) -> Self {
        Self { queue: Queue::new(device, handle, owned), handle, recorder: None }
    }

    /// Its device.
    #[inline]
    pub fn device(&self) -> &Device {
        &self.queue.device
    }

    /// Waits for all of its work.
    ///
    /// # Errors
    ///
    /// If the device has failed. Or, once, if one of its kernels failed a check, unless a read of
    /// that kernel's outputs has reported it.
    pub fn synchronize(&self) -> Result<()> {
        self.not_recording("wait for a stream")?;
        self.queue.wait()
    }

    /// Whether all of its work has ended.
    ///
    /// # Errors
    ///
    /// If the device has failed.
    pub fn is_idle(&self) -> Result<bool> {
        self.not_recording("ask whether a stream is idle")?;
        self.queue.is_idle()
    }

    /// Checks that `region` is on this device. `role` says what it is to the caller.
    #[inline]
    pub(super) fn owns(&self, region: &Region, role: impl FnOnce() -> String) -> Result<()> {
        self.is_on(region.allocation.device, role)
    }

    #[inline]
    pub(super) fn is_on(&self, device: Device, role: impl FnOnce() -> String) -> Result<()> {
        if device == *self.device() {
            return Ok(());
        }
        cold(|| {
            device.ready()?;
            bail!(
                WrongDevice,
                "{} is on {}, and the stream is on {}; `Stream::copy` moves data between devices",
                role(),
                device.id(),
                self.device().id()
            )
        })
    }

    /// Runs or records `commands` as one piece of work.
    ///
    /// # Safety
    ///
    /// They must use only the memory of `accesses`, which is of this stream's vendor.
    pub(super) unsafe fn submit(&self, accesses: &[Access], commands: &[Command]) -> Result<()> {
        let accesses = accesses.iter().copied();
        if let Some(recording) = self.recording()? {
            recording.add([Step::new(Action::Commands(commands.to_vec()), accesses, &[], false)]);
            return Ok(());
        }
        self.not_overtaking(accesses.clone())?;
        let _gates = Gates::of(accesses.clone());
        if accesses.clone().any(|access| access.end - access.start > MOST_QUICK_BYTES) {
            self.queue.pay_point(self.handle)?;
        }
        let ordered = self.queue.order(self.handle, accesses.clone())?;
        // SAFETY: the caller's duty, and the memory was ordered, so it outlives the work.
        let run = |command: &Command| unsafe { command.run(self.device().driver(), self.handle) };
        let queued = self.queue.timed(self.handle, Command::work(commands), || commands.iter().try_for_each(run));
        drop(ordered);
        queued.map_err(|error| self.queue.blame(error))?;
        self.queue.trace(accesses.clone(), false);
        if accesses.into_iter().any(|access| access.allocation.is_open_to_host()) {
            self.queue.epochs.owe_point();
        }
        Ok(())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.recorder.is_none() && !self.queue.runtime.is_inherited() {
            self.queue.close();
        }
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("device", &self.device().id()).field("handle", &self.handle.0).finish()
    }
}
