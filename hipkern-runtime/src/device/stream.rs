//! Streams, and how work gets onto them.

use std::fmt;
use std::sync::{Arc, Mutex};

use super::graph::Recording;
use super::queue::Queue;
use super::{Device, Region};
use crate::driver::{Driver, Handle};
use crate::error::{Result, bail, cold};
use crate::sync::lock;

/// A queue of work on one device. Its work runs in order, after the calls that put it there return.
///
/// Buffers may be used on any streams of their device: hipkern makes each use wait for those that
/// it conflicts with. Dropping a stream does not cancel its work. On AMD, dropping the last of a
/// stream and the buffers that were used on it waits for that work.
pub struct Stream {
    pub(super) queue: Arc<Queue>,
    pub(super) handle: Handle,
    /// Set for the stream that a capture's closure gets, which records work instead of running it.
    pub(super) recording: Option<Mutex<Recording>>,
}

impl Stream {
    pub(super) fn new(device: Device, handle: Handle, owned: bool) -> Self {
        Self { queue: Queue::new(device, handle, owned), handle, recording: None }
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
    /// If a check in one of its kernels failed, or the device did.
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

    pub(super) fn not_recording(&self, action: &str) -> Result<()> {
        if self.recording.is_some() {
            bail!(Unsupported, "cannot {action} inside a capture, where nothing runs yet; do it after a replay");
        }
        Ok(())
    }

    /// Announces that the next work on this stream uses `region`, which is of the same vendor.
    #[inline]
    pub(super) fn touch(&self, region: Region, write: bool) -> Result<()> {
        match &self.recording {
            None => region.allocation.tracker.order(&self.queue, self.handle, region.range(), write),
            Some(recording) => {
                cold(|| lock(recording).add_use(region, write));
                Ok(())
            }
        }
    }

    /// Checks that `region` is on this device. `role` says what it is to the caller.
    #[inline]
    pub(super) fn owns(&self, region: &Region, role: impl FnOnce() -> String) -> Result<()> {
        let (theirs, ours) = (region.allocation.device, self.device());
        if theirs != *ours {
            return cold(|| {
                let (role, theirs, ours) = (role(), theirs.id(), ours.id());
                bail!(
                    WrongDevice,
                    "{role} is on {theirs}, and the stream is on {ours}; `Stream::copy` moves data between devices"
                )
            });
        }
        Ok(())
    }

    /// Runs or records `work`, whose memory has been [`touch`](Self::touch)ed.
    pub(super) fn submit(
        &self,
        work: impl Fn(&dyn Driver, Handle) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        let driver = self.device().driver();
        match &self.recording {
            None => work(driver, self.handle).map_err(|error| self.queue.blame(error)),
            Some(recording) => {
                lock(recording).steps.push(Arc::new(move |stream| work(driver, stream)));
                Ok(())
            }
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.recording.is_none() {
            self.queue.close();
        }
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("device", &self.device().id()).field("handle", &self.handle.0).finish()
    }
}
