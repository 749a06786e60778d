//! The part of a stream that buffers keep alive, so that they can wait for it later.

use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};

use super::access::{Access, Mode};
use super::epochs::{Epoch, Epochs, Point};
use super::fault::{self, Marks, Taint, Watch};
use super::loans::Loans;
use super::tracker::Stamp;
use super::{Device, Priority};
use crate::driver::Handle;
use crate::error::{Error, ErrorKind, Result, cold};
use crate::runtime::Runtime;
use crate::sync::lock;
use crate::target::Vendor;

/// What a launch reads comes first.
#[repr(C, align(64))]
pub(crate) struct Queue {
    pub device: Device,
    /// The device's.
    pub(super) runtime: &'static Runtime,
    pub(super) epochs: Epochs,
    launches: AtomicU32,
    /// The labels of the last kernels launched, in a ring. Racing launches may lose one.
    recent: [AtomicU32; 8],
    pub(super) watch: Mutex<Watch>,
    pub(super) loans: Loans,
    /// It changes only when a borrowed stream is given back.
    handle: RwLock<Handle>,
    owned: bool,
    /// Whether the user's `Stream` is gone.
    closed: AtomicBool,
    /// Whether it runs the trials of a tuning, which no profile shows.
    pub(super) is_for_trials: AtomicBool,
}

/// Work that is being queued. If another thread starts an epoch meanwhile, the work is stamped again when this goes.
pub(super) struct Ordered<'a, A: Iterator<Item = Access<'a>> + Clone> {
    pub queue: &'a Arc<Queue>,
    pub epoch: Epoch,
    pub accesses: A,
}

impl<'a, A: Iterator<Item = Access<'a>> + Clone> Drop for Ordered<'a, A> {
    #[inline]
    fn drop(&mut self) {
        let now = self.queue.epochs.current();
        if now != self.epoch {
            // With no stream to hold back, it cannot fail.
            _ = cold(|| self.queue.stamp(now, None, self.accesses.clone()));
        }
    }
}

/// A borrowed stream that was given back with launches in flight that can fail, and an event behind them.
pub(super) struct Orphan(Arc<Queue>, Marks, Handle);

impl Queue {
    pub fn new(device: Device, handle: Handle, owned: bool) -> Arc<Self> {
        Arc::new(Self {
            device,
            runtime: device.0.runtime,
            launches: AtomicU32::new(0),
            recent: Default::default(),
            epochs: Epochs::new(owned),
            watch: Mutex::default(),
            loans: Loans::default(),
            handle: RwLock::new(handle),
            owned,
            closed: AtomicBool::new(false),
            is_for_trials: AtomicBool::new(false),
        })
    }

    #[inline]
    pub fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// The handle, which is live while the guard is.
    pub fn handle(&self) -> RwLockReadGuard<'_, Handle> {
        self.handle.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// An event behind the work now on `stream`, which is this queue's. The queue must outlive it.
    pub(super) fn record(&self, stream: Handle, is_timed: bool) -> Result<Arc<Point>> {
        // SAFETY: the caller keeps the handle live.
        unsafe { self.epochs.record(self.device, stream, is_timed) }
    }

    /// Comes ahead of what may take long on `stream`, which is this queue's. See [`Epochs::owe_point`].
    #[inline]
    pub(super) fn pay_point(&self, stream: Handle) -> Result<()> {
        if self.epochs.owes_point() {
            self.record(stream, false).map(drop).map_err(|error| self.blame(error))
        } else {
            Ok(())
        }
    }

    /// Makes work put on `stream`, which is this queue's, wait for the work of `other`.
    pub(super) fn follow(&self, stream: Handle, other: &Stamp) -> Result<()> {
        let kept = other.queue.epochs.point_after(other.epoch);
        // In this order, since a point is let go once its epoch has ended.
        if other.queue.epochs.has_ended(other.epoch) {
            return Ok(());
        }
        self.pay_point(stream)?;
        let point = kept.map_or_else(|| other.queue.record(*other.queue.handle(), false), Ok)?;
        // SAFETY: the handles are live, and memory is only ever shared within one vendor.
        unsafe { self.device.driver().follow_event(stream, point.event) }
    }

    /// Whether the work of `epoch` can be waited for without any that is queued later.
    pub(super) fn is_past(&self, epoch: Epoch) -> bool {
        self.epochs.point_after(epoch).is_some() || self.epochs.has_ended(epoch)
    }

    /// Waits for the work of `epoch`, and for as little more as it can.
    pub(super) fn await_epoch(&self, epoch: Epoch) -> Result<()> {
        match self.epochs.point_after(epoch) {
            _ if self.epochs.has_ended(epoch) => Ok(()),
            Some(point) => self.await_point(&point),
            None => self.drain(),
        }
    }

    /// `point` is one of its own.
    pub(super) fn await_point(&self, point: &Point) -> Result<()> {
        // SAFETY: the event is live.
        unsafe { self.device.driver().wait_event(point.event) }.map_err(|error| self.blame(error))?;
        self.epochs.end(point.last);
        Ok(())
    }

    /// Makes the next work on `stream`, which is this queue's, wait for the uses that conflict with `accesses`.
    /// The caller holds the result, and their gates beyond that, until it has queued that work.
    #[inline]
    pub(super) fn order<'a, A: Iterator<Item = Access<'a>> + Clone>(
        self: &'a Arc<Self>,
        stream: Handle,
        accesses: A,
    ) -> Result<Ordered<'a, A>> {
        let epoch = self.epochs.current();
        self.stamp(epoch, Some(stream), accesses.clone())?;
        Ok(Ordered { queue: self, epoch, accesses })
    }

    /// See [`Tracker::order`](super::tracker::Tracker::order).
    #[inline]
    pub(super) fn stamp<'a>(
        self: &Arc<Self>,
        epoch: Epoch,
        stream: Option<Handle>,
        accesses: impl Iterator<Item = Access<'a>>,
    ) -> Result<()> {
        let mut new = accesses.filter(|access| !access.allocation.tracker.permits_all(epoch, access.writes()));
        new.try_for_each(|access| access.allocation.tracker.order(self, epoch, stream, access.range(), access.writes()))
    }

    /// Lets faults flow through work that cannot fail itself. See [`Watch::trace`].
    pub(super) fn trace<'a>(&self, accesses: impl Iterator<Item = Access<'a>> + Clone, is_loose: bool) {
        if accesses.clone().any(|access| access.allocation.provenance.is_marked()) {
            lock(&self.watch).trace(accesses, None, is_loose);
        }
    }

    /// Waits for its work, and leaves any failed check for a later call to report.
    pub fn drain(&self) -> Result<()> {
        let marks = lock(&self.watch).marks();
        self.drain_to(*self.handle(), &marks)
    }

    /// `stream` is its handle, and `marks` were taken before.
    pub(super) fn drain_to(&self, stream: Handle, marks: &Marks) -> Result<()> {
        let last = self.epochs.cut();
        // SAFETY: the caller keeps the handle live.
        unsafe { self.device.driver().wait_stream(stream) }.map_err(|error| self.blame(error))?;
        self.epochs.end(last);
        marks.settle();
        Ok(())
    }

    /// Where its work has come to, and what that has run or read since the last wait.
    pub(super) fn snapshot(&self) -> (Marks, Taint) {
        let mut watch = lock(&self.watch);
        (watch.marks(), watch.seen())
    }

    /// Waits for its work, and reports a failed check.
    pub fn wait(self: &Arc<Self>) -> Result<()> {
        let (marks, seen) = self.snapshot();
        self.drain_to(*self.handle(), &marks)?;
        self.report_wait(seen)
    }

    /// The result of a wait for the work that `seen` is of. Another stream's failure is left to the reads of
    /// what it spoilt, unless that is memory which hipkern does not track.
    pub(super) fn report_wait(self: &Arc<Self>, mut seen: Taint) -> Result<()> {
        seen.resolve();
        lock(&self.watch).forget(&seen);
        seen.keep_own(self.id());
        report(seen, std::slice::from_ref(self), std::slice::from_ref(self), true)
    }

    pub fn is_idle(&self) -> Result<bool> {
        let last = self.epochs.cut();
        // SAFETY: the guard keeps the handle live.
        let is_idle =
            unsafe { self.device.driver().stream_is_idle(*self.handle()) }.map_err(|error| self.blame(error))?;
        if is_idle {
            self.epochs.end(last);
        }
        Ok(is_idle)
    }

    pub(super) fn is_owned(&self) -> bool {
        self.owned
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Acquire)
    }

    /// Whether it has no work and can get none.
    pub fn is_finished(&self) -> bool {
        self.is_closed() && self.is_idle().unwrap_or(false)
    }

    /// Called when the user's `Stream` goes. Nobody can wait for it after that, so a fault that
    /// nobody has heard of is printed.
    pub fn close(self: &Arc<Self>) {
        self.settle_profiles();
        let marks = lock(&self.watch).marks();
        if !self.owned {
            self.give_back();
        }
        self.closed.store(true, Ordering::Release);
        // A library may lend its stream for each call, and must not be made to wait each time.
        let event = (!self.owned && !marks.are_settled()).then(|| {
            // SAFETY: the guard keeps the handle live.
            unsafe { self.device.driver().record_event(*self.handle(), false) }
        });
        match event {
            Some(Ok(event)) => lock(&self.device.0.orphans).push(Orphan(self.clone(), marks, event)),
            _ if marks.are_settled() => self.print_unreported(&marks),
            _ => drop(self.drain_to(*self.handle(), &marks).map(|()| self.print_unreported(&marks))),
        }
        self.device.close_orphans();
    }

    /// A borrowed handle must not be used any more, so one of the device's streams takes its place,
    /// behind the work that it has now.
    fn give_back(&self) {
        let heir = self.device.0.heir.get_or_try_init(|| self.device.driver().create_stream(Priority::Normal));
        let heir = heir.map_or(Handle::NULL, |heir| *heir);
        // The lock keeps a buffer from being freed on the handle after the heir has followed it.
        let mut handle = self.handle.write().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the handle is live until this returns, and the heir comes after its work.
        unsafe {
            if self
                .record(*handle, false)
                .and_then(|point| self.device.driver().follow_event(heir, point.event))
                .is_err()
            {
                _ = self.device.driver().wait_stream(*handle);
            }
            self.device.driver().hand_over(*handle, heir);
        }
        *handle = heir;
    }

    /// The work up to `marks` has ended.
    fn print_unreported(&self, marks: &Marks) {
        marks.settle();
        let unreported = lock(&self.watch).close(self.id());
        if let Some(error) = unreported {
            _ = writeln!(
                std::io::stderr(),
                "hipkern: a stream was dropped with a fault that nobody waited for: {error}"
            );
        }
    }

    #[inline]
    pub fn note_launch(&self, label: u32) {
        let count = self.launches.load(Ordering::Relaxed);
        self.recent[count as usize % self.recent.len()].store(label, Ordering::Relaxed);
        self.launches.store(count.wrapping_add(1), Ordering::Relaxed);
    }

    /// Adds the recent kernels to a driver's error. A GPU reports a fault late, and not whose it is.
    #[cold]
    pub fn blame(&self, error: Error) -> Error {
        let count = self.launches.load(Ordering::Relaxed) as usize;
        let labels = (count.saturating_sub(self.recent.len())..count)
            .map(|at| self.recent[at % self.recent.len()].load(Ordering::Relaxed));
        let mut names: Vec<_> = labels.map(|label| format!("`{}`", self.device.0.labels.name(label))).collect();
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

/// The error for the failures in `taint`, which is resolved, and for the loose ones of `waited`.
/// The next waits on `told` do not report them again.
pub(super) fn report(mut taint: Taint, waited: &[Arc<Queue>], told: &[Arc<Queue>], is_by_wait: bool) -> Result<()> {
    waited.iter().for_each(|queue| lock(&queue.watch).add_loose(&mut taint));
    fault::report(&taint, is_by_wait).inspect_err(|_| {
        for queue in told {
            lock(&queue.watch).forget(&taint);
            queue.loans.clear();
        }
    })
}

/// As [`report`], for a read of `access` on the host. Its `taint` was taken before `waited` were.
pub(super) fn report_read(access: Access, mut taint: Taint, waited: &[Arc<Queue>]) -> Result<()> {
    // Nothing says what such work has spoilt.
    waited.iter().filter(|queue| lock(&queue.watch).runs_loose_work()).try_for_each(|queue| queue.drain())?;
    taint.resolve();
    if access.mode == Mode::Write {
        taint.forget_reported();
    }
    report(taint, waited, &access.allocation.tracker.users(), false)
}

impl Device {
    /// Prints the faults of the orphans whose work has ended, and lets them go.
    fn close_orphans(&self) {
        let mut orphans = lock(&self.0.orphans);
        // SAFETY: the events are live until they are destroyed here.
        let is_done = |orphan: &&Orphan| unsafe { self.driver().event_is_done(orphan.2) }.unwrap_or(false);
        // Their events are all on the heir, so they are reached in order.
        let count = orphans.iter().take_while(is_done).count();
        let ended: Vec<_> = orphans.drain(..count).collect();
        drop(orphans);
        for Orphan(queue, marks, event) in ended {
            queue.print_unreported(&marks);
            // SAFETY: as above.
            _ = unsafe { self.driver().destroy_event(event) };
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if !self.owned || self.runtime.is_inherited() {
            return;
        }
        // An event of HIP 6.2 to 6.4 reads its stream even once that is destroyed, so none may outlive it.
        if self.device.vendor() == Vendor::Amd {
            _ = self.drain();
        }
        self.epochs.end(Epoch::MAX);
        // SAFETY: nothing else has the handle. Work that is still on it goes on.
        _ = unsafe { self.device.driver().destroy_stream(*self.handle()) };
    }
}
