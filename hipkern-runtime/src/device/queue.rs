//! The part of a stream that buffers keep alive, so that they can wait for it later.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use super::Device;
use super::fault::{self, Watch};
use crate::driver::Handle;
use crate::error::{Error, ErrorKind, Result};
use crate::target::Vendor;

pub(crate) struct Queue {
    pub device: Device,
    /// It changes only when a borrowed stream is given back.
    handle: RwLock<Handle>,
    owned: bool,
    /// Whether the user's `Stream` is gone.
    closed: AtomicBool,
    /// The labels of the last kernels launched, in a ring. Racing launches may lose one.
    recent: [AtomicU32; 8],
    launches: AtomicUsize,
    pub faults: Watch,
}

impl Queue {
    pub fn new(device: Device, handle: Handle, owned: bool) -> Arc<Self> {
        let (closed, recent, launches, faults) = Default::default();
        Arc::new(Self { device, handle: RwLock::new(handle), owned, closed, recent, launches, faults })
    }

    /// The handle, which is live while the guard is.
    pub fn handle(&self) -> RwLockReadGuard<'_, Handle> {
        self.handle.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes work put on `stream`, which is this queue's, wait for the work now on `other`.
    pub fn follow(&self, stream: Handle, other: &Queue) -> Result<()> {
        self.follow_stream(stream, other.device, *other.handle())
    }

    fn follow_stream(&self, stream: Handle, device: Device, other: Handle) -> Result<()> {
        let driver = device.driver();
        // SAFETY: the handles are live, and memory is only ever shared within one vendor. An event
        // may be destroyed while a stream waits for it.
        unsafe {
            let event = driver.record_event(other, false)?;
            let followed = self.device.driver().follow_event(stream, event);
            _ = driver.destroy_event(event);
            followed
        }
    }

    /// Waits for its work, and leaves any failed check for a later wait to report.
    pub fn drain(&self) -> Result<()> {
        // SAFETY: the guard keeps the handle live.
        unsafe { self.device.driver().wait_stream(*self.handle()) }.map_err(|error| self.blame(error))
    }

    /// Waits for its work, and reports a failed check.
    pub fn wait(&self) -> Result<()> {
        self.drain()?;
        self.faults.check()
    }

    pub fn is_idle(&self) -> Result<bool> {
        // SAFETY: the guard keeps the handle live.
        unsafe { self.device.driver().stream_is_idle(*self.handle()) }.map_err(|error| self.blame(error))
    }

    /// Whether it has no work and can get none.
    pub fn is_finished(&self) -> bool {
        self.closed.load(Ordering::Acquire) && self.is_idle().unwrap_or(false)
    }

    /// Called when the user's `Stream` goes. A borrowed handle must not be used after that, so
    /// one of the device's streams takes its place, behind the work that it has now.
    pub fn close(&self) {
        if !self.owned {
            let heir = self.device.0.heir.get_or_try_init(|| self.device.driver().create_stream());
            let heir = heir.map_or(Handle::NULL, |heir| *heir);
            // The lock keeps a buffer from being freed on the handle after the heir has followed it.
            let mut handle = self.handle.write().unwrap_or_else(PoisonError::into_inner);
            // SAFETY: the handle is live until this returns, and the heir comes after its work.
            unsafe {
                if self.follow_stream(heir, self.device, *handle).is_err() {
                    _ = self.device.driver().wait_stream(*handle);
                }
                self.device.driver().hand_over(*handle, heir);
            }
            *handle = heir;
        }
        self.closed.store(true, Ordering::Release);
    }

    #[inline]
    pub fn note_launch(&self, label: u32) {
        let count = self.launches.load(Ordering::Relaxed);
        self.recent[count % self.recent.len()].store(label, Ordering::Relaxed);
        self.launches.store(count.wrapping_add(1), Ordering::Relaxed);
    }

    /// Adds the recent kernels to a driver's error. A GPU reports a fault late, and not whose it is.
    #[cold]
    pub fn blame(&self, error: Error) -> Error {
        let count = self.launches.load(Ordering::Relaxed);
        let labels = (count.saturating_sub(self.recent.len())..count)
            .map(|at| self.recent[at % self.recent.len()].load(Ordering::Relaxed));
        let mut names: Vec<_> = labels.map(|label| format!("`{}`", fault::label(label).name)).collect();
        names.dedup();
        if names.is_empty() || error.kind() != ErrorKind::Driver {
            return error;
        }
        error.reword(|why| {
            format!(
                "{why} on {}. The last kernels on this stream, oldest first: {}. After a fault in a kernel, \
                 the device is unusable until the process ends",
                self.device.id(),
                names.join(", ")
            )
        })
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let handle = *self.handle();
        // An event of HIP 6.2 to 6.4 reads its stream even once that is destroyed, so none may outlive it.
        let has_ended = self.owned && self.device.vendor() == Vendor::Amd && self.drain().is_ok();
        if !has_ended {
            self.faults.retire(handle);
        }
        if self.owned {
            // SAFETY: nothing else has the handle. Work that is still on it goes on.
            _ = unsafe { self.device.driver().destroy_stream(handle) };
        }
    }
}
