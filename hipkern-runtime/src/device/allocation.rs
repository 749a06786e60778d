//! Something on a device that must outlive the work that uses it.

use std::any::Any;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::access::{Access, Mode};
use super::epochs::Epoch;
use super::fault::Provenance;
use super::queue::Queue;
use super::tracker::{Stamp, Tracker};
use super::{Device, imported};
use crate::driver::Handle;
use crate::error::Result;
use crate::sync::lock;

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
    /// The work by which it became valid.
    home: Option<Stamp>,
    /// The allocation whose memory it is.
    original: Option<Arc<Allocation>>,
    /// The `Vec` whose memory it is, or another library's tensor.
    pub(super) owner: Mutex<Option<Box<dyn Any + Send>>>,
    /// Whether the host has taken its memory back.
    is_revoked: AtomicBool,
    /// Whether it is managed, and coherent only between kernels.
    pub(super) is_coarse_grained: AtomicBool,
    /// See [`Gates`](super::access::Gates). For memory that is open to the host, it counts the host's borrows that are live.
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
    /// The host's own memory, with its address there.
    Registered(u64),
    Managed,
    /// Someone else's memory, or none at all.
    Borrowed,
    /// Another library's, which its `owner` gives back. That library may reuse it in the order of its first stream.
    Imported {
        is_stream_ordered: bool,
    },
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
        Self::made(device, kind, address, bytes, first.map(Stamp::now), None)
    }

    /// The same memory, with uses that are ordered against nothing but its allocation.
    pub(super) fn alias(self: &Arc<Self>) -> Arc<Self> {
        Self::made(self.device, Kind::Borrowed, self.address, self.bytes, self.home.clone(), Some(self.clone()))
    }

    fn made(
        device: Device,
        kind: Kind,
        address: u64,
        bytes: usize,
        home: Option<Stamp>,
        original: Option<Arc<Self>>,
    ) -> Arc<Self> {
        let tracker = Tracker::new(address..address + bytes as u64, home.clone(), original.is_some());
        Arc::new(Self {
            device,
            address,
            bytes,
            shares: AtomicUsize::new(0),
            tracker,
            provenance: Provenance::default(),
            kind,
            home,
            original,
            owner: Mutex::default(),
            is_revoked: AtomicBool::new(false),
            is_coarse_grained: AtomicBool::new(false),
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
        matches!(self.kind, Kind::Device | Kind::Borrowed | Kind::Imported { .. }) || self.is_open_to_host()
    }

    /// Whether it lies in the host's memory, where every device reaches it.
    pub(super) fn is_in_host(&self) -> bool {
        matches!(self.kind, Kind::Pinned | Kind::Registered(_))
    }

    pub(super) fn is_open_to_host(&self) -> bool {
        self.is_in_host() || self.kind == Kind::Managed
    }

    /// Whether AMD keeps it coherent with the host while a kernel runs.
    pub(super) fn is_fine_grained(&self) -> bool {
        self.is_open_to_host() && !self.is_coarse_grained.load(Ordering::Relaxed)
    }

    /// Where the host has what the device has at `address`, if it is open to the host.
    pub(super) fn on_host(&self, address: u64) -> u64 {
        if let Kind::Registered(start) = self.kind { start + (address - self.address) } else { address }
    }

    #[inline]
    pub(super) fn is_shared(&self) -> bool {
        self.shares.load(Ordering::Acquire) != 0
    }

    /// Whether work of `epoch` can use any of it with no event and no gate.
    #[inline]
    pub(super) fn is_ready_for(&self, epoch: Epoch, write: bool) -> bool {
        !self.is_shared() && self.tracker.permits_all(epoch, write)
    }

    fn await_uses(&self) -> Result<()> {
        self.tracker.all().iter().try_for_each(Stamp::wait)
    }

    /// Gives registered memory back to the host, once the work on it has ended. Graphs that use it are refused then.
    ///
    /// # Safety
    ///
    /// Only graphs may still refer to it.
    pub(super) unsafe fn revoke(&self) -> Result<()> {
        let Kind::Registered(start) = self.kind else { return Ok(()) };
        if self.is_revoked.swap(true, Ordering::Relaxed) {
            return Ok(());
        }
        *lock(&self.gate) += 1;
        // A stream whose wait fails runs nothing more, but the others may.
        let waits = Vec::from_iter(self.tracker.all().iter().map(Stamp::wait));
        // SAFETY: its work has ended, and it gets no more.
        let released = unsafe { self.device.driver().unregister(start) };
        waits.into_iter().chain([released]).collect()
    }

    fn release(&self) -> Result<()> {
        let driver = self.device.driver();
        // SAFETY: nothing else refers to it, so it gets no new work, and the work that it has is
        // waited for: by the host, or by the stream that frees it. If a wait fails, it is leaked.
        unsafe {
            match self.kind {
                Kind::Borrowed => {
                    if let Some(original) = &self.original {
                        self.tracker.all().into_iter().for_each(|stamp| original.tracker.outlive(stamp));
                    }
                    Ok(())
                }
                Kind::Imported { is_stream_ordered } => {
                    let mut uses = self.tracker.all();
                    let home = self.home.as_ref().filter(|_| is_stream_ordered);
                    uses.retain(|used| home.is_none_or(|home| !Arc::ptr_eq(&home.queue, &used.queue)));
                    lock(&self.owner).take().map_or(Ok(()), |owner| imported::give_back(self.device, owner, uses))
                }
                Kind::Variables => self.await_uses(),
                Kind::Pinned => self.await_uses().and_then(|()| driver.free_host(self.address, self.bytes)),
                Kind::Registered(_) => self.revoke(),
                Kind::Managed => self.await_uses().and_then(|()| driver.free_managed(self.address, self.bytes)),
                Kind::Module(module) => self.await_uses().and_then(|()| driver.unload(module)),
                Kind::Graph(graph) => self.await_uses().and_then(|()| driver.destroy_graph(graph)),
                Kind::Device => {
                    // The stream that allocated it is the likeliest to want it again.
                    let Some(Stamp { queue: home, .. }) = &self.home else { return Ok(()) };
                    let stream = home.handle();
                    for other in self.tracker.all().iter().filter(|other| !Arc::ptr_eq(&other.queue, home)) {
                        home.follow(*stream, other).or_else(|_| other.wait())?;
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
