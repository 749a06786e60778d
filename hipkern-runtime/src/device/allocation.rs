//! Something on a device that must outlive the work that uses it.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::Device;
use super::queue::Queue;
use super::tracker::Tracker;
use crate::driver::Handle;
use crate::error::Result;

pub(crate) struct Allocation {
    pub device: Device,
    pub(super) kind: Kind,
    pub address: u64,
    pub bytes: usize,
    pub(super) tracker: Tracker,
    /// The queue on which it became valid.
    home: Option<Arc<Queue>>,
    /// For pinned memory, how many of the host's borrows of it are live.
    pub(super) host_borrows: Mutex<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Device,
    Pinned,
    /// Someone else's memory, or none at all.
    Borrowed,
    Module(Handle),
    Graph(Handle),
}

/// Elements of an allocation, as a buffer or a view names them.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub(crate) allocation: &'a Arc<Allocation>,
    pub(crate) address: u64,
    pub(crate) len: usize,
    pub(crate) bytes: usize,
}

impl Region<'_> {
    #[inline]
    pub(super) fn range(&self) -> Range<u64> {
        self.address..self.address + self.bytes as u64
    }
}

impl Allocation {
    /// The address of empty buffers. It is aligned, and not null, which stands for `None`.
    pub(super) const NOWHERE: u64 = 256;

    /// `first` is the queue on which it becomes valid, if it is not valid at once.
    pub(super) fn new(device: Device, kind: Kind, address: u64, bytes: usize, first: Option<&Arc<Queue>>) -> Arc<Self> {
        let tracker = Tracker::new(address..address + bytes as u64, first);
        Arc::new(Self { device, kind, address, bytes, tracker, home: first.cloned(), host_borrows: Mutex::new(0) })
    }

    /// A module or a graph, which is tracked as if it were one byte.
    pub(super) fn of_handle(device: Device, kind: Kind) -> Arc<Self> {
        Self::new(device, kind, 0, 1, None)
    }

    /// All of it, as bytes.
    #[inline]
    pub fn whole(self: &Arc<Self>) -> Region<'_> {
        Region { allocation: self, address: self.address, len: self.bytes, bytes: self.bytes }
    }

    fn release(&self) -> Result<()> {
        let (driver, users) = (self.device.driver(), self.tracker.users());
        let drain = || users.iter().try_for_each(|user| user.drain());
        // SAFETY: nothing else refers to it, so it gets no new work, and the work that it has is
        // waited for: by the host, or by the stream that frees it. If a wait fails, it is leaked.
        unsafe {
            match self.kind {
                Kind::Borrowed => Ok(()),
                Kind::Pinned => drain().and_then(|()| driver.free_host(self.address, self.bytes)),
                Kind::Module(module) => drain().and_then(|()| driver.unload(module)),
                Kind::Graph(graph) => drain().and_then(|()| driver.destroy_graph(graph)),
                Kind::Device => {
                    // The stream that allocated it is the likeliest to want it again.
                    let Some(home) = &self.home else { return Ok(()) };
                    let stream = home.handle();
                    for other in users.iter().filter(|other| !Arc::ptr_eq(other, home)) {
                        home.follow(*stream, other).or_else(|_| other.drain())?;
                    }
                    driver.free(self.address, self.bytes, *stream)
                }
            }
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Err(error) = self.release() {
            log::warn!("could not release memory on {}: {error}", self.device.id());
        }
    }
}
