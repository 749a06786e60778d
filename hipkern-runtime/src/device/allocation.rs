//! Something on a device that must outlive the work that uses it.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::Device;
use super::access::{Access, Mode};
use super::fault::Provenance;
use super::queue::Queue;
use super::tracker::Tracker;
use crate::driver::Handle;
use crate::error::Result;

/// What a launch reads comes first.
#[repr(C)]
pub(crate) struct Allocation {
    pub device: Device,
    pub address: u64,
    pub bytes: usize,
    /// The number of its [`Share`]s.
    shares: AtomicUsize,
    pub(super) tracker: Tracker,
    pub(super) provenance: Provenance,
    pub(super) kind: Kind,
    /// The queue on which it became valid.
    home: Option<Arc<Queue>>,
    /// See [`Gates`](super::access::Gates). For pinned memory, it counts the host's borrows that are live.
    pub(super) gate: Mutex<usize>,
}

/// Makes every use of an allocation take its gate, while this lives.
pub(super) struct Share(Arc<Allocation>);

impl Share {
    pub fn new(allocation: &Arc<Allocation>) -> Self {
        allocation.shares.fetch_add(1, Ordering::AcqRel);
        Self(allocation.clone())
    }
}

impl Clone for Share {
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.0.shares.fetch_sub(1, Ordering::AcqRel);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Device,
    Pinned,
    /// Someone else's memory, or none at all.
    Borrowed,
    Module(Handle),
    Graph(Handle),
    /// What stands for the variables of a file or function.
    Variables,
}

/// Elements of an allocation, as a buffer or a view names them.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub(crate) allocation: &'a Arc<Allocation>,
    pub(crate) address: u64,
    pub(crate) len: usize,
    pub(crate) bytes: usize,
}

impl<'a> Region<'a> {
    #[inline]
    pub(super) fn access(&self, mode: Mode) -> Access<'a> {
        Access { allocation: self.allocation, start: self.address, end: self.address + self.bytes as u64, mode }
    }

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
        Arc::new(Self {
            device,
            address,
            bytes,
            shares: AtomicUsize::new(0),
            tracker,
            provenance: Provenance::default(),
            kind,
            home: first.cloned(),
            gate: Mutex::new(0),
        })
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

    pub(super) fn is_buffer(&self) -> bool {
        matches!(self.kind, Kind::Device | Kind::Pinned | Kind::Borrowed)
    }

    #[inline]
    pub(super) fn is_shared(&self) -> bool {
        self.shares.load(Ordering::Acquire) != 0
    }

    /// Whether work on `queue` can use any of it with no event and no gate.
    #[inline]
    pub(super) fn is_ready_for(&self, queue: &Queue, write: bool) -> bool {
        !self.is_shared() && self.tracker.permits_all(queue, write)
    }

    fn release(&self) -> Result<()> {
        let (driver, users) = (self.device.driver(), self.tracker.users());
        let drain = || users.iter().try_for_each(|user| user.drain());
        // SAFETY: nothing else refers to it, so it gets no new work, and the work that it has is
        // waited for: by the host, or by the stream that frees it. If a wait fails, it is leaked.
        unsafe {
            match self.kind {
                Kind::Borrowed => Ok(()),
                Kind::Variables => drain(),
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
        // A parent process's memory is the parent's to release.
        if self.device.ready().is_ok()
            && let Err(error) = self.release()
        {
            log::warn!("could not release memory on {}: {error}", self.device.id());
        }
    }
}
