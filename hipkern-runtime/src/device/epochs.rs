//! How far a stream's work has come, so that nothing waits for more of it than it needs.
//!
//! The work is cut into *epochs*. Each event and each wait starts a new one, and a use of memory is stamped with the
//! epoch in which it was queued. A launch so pays for no event of its own.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::Device;
use crate::driver::Handle;
use crate::error::Result;
use crate::sync::lock;

/// No two streams have the same, and none is 0.
pub(super) type Epoch = u64;

/// The stamp of work that another library will queue at some later time.
pub(super) const ENDLESS: Epoch = Epoch::MAX;

/// Beyond this the oldest event is let go, and the next one stands in for it.
const MOST_POINTS: usize = 64;

fn new_epoch() -> Epoch {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// An event behind all work of a stream up to the end of the epoch `last`. On AMD it must not outlive that stream.
pub(super) struct Point {
    device: Device,
    pub event: Handle,
    pub last: Epoch,
}

impl Drop for Point {
    fn drop(&mut self) {
        // SAFETY: nothing else has the handle. An event may be destroyed while a stream waits for it.
        _ = self.device.ready().and_then(|()| unsafe { self.device.driver().destroy_event(self.event) });
    }
}

/// It is small, since it lies among what every launch reads.
pub(super) struct Epochs {
    current: AtomicU64,
    /// Whether the host may want to wait for the latest work, which has no point behind it yet.
    owes_point: AtomicBool,
    /// A borrowed stream stays in one epoch, since its owner may capture our work and run it again unseen.
    is_cut: bool,
    past: Box<Past>,
}

#[derive(Default)]
struct Past {
    /// The work up to the end of this epoch is known to have ended.
    ended: AtomicU64,
    /// Those that are not known to be reached, in order.
    points: Mutex<VecDeque<Arc<Point>>>,
}

impl Epochs {
    pub fn new(is_cut: bool) -> Self {
        Self { current: AtomicU64::new(new_epoch()), owes_point: AtomicBool::new(false), is_cut, past: Box::default() }
    }

    /// It is a right stamp for all work that was queued before this call.
    #[inline]
    pub fn current(&self) -> Epoch {
        self.current.load(Ordering::SeqCst)
    }

    /// Starts another, and gives the last whose work has all been queued.
    pub fn cut(&self) -> Epoch {
        if !self.is_cut {
            return 0;
        }
        self.owes_point.store(false, Ordering::Relaxed);
        let next = new_epoch();
        self.current.fetch_max(next, Ordering::SeqCst);
        next - 1
    }

    /// Asks for a point ahead of any later work that may take long. A row of small copies so pays for none.
    pub fn owe_point(&self) {
        self.owes_point.store(self.is_cut, Ordering::Relaxed);
    }

    #[inline]
    pub fn owes_point(&self) -> bool {
        self.owes_point.load(Ordering::Relaxed)
    }

    pub fn has_ended(&self, epoch: Epoch) -> bool {
        epoch <= self.past.ended.load(Ordering::Acquire)
    }

    /// Says that the work up to the end of `last` has ended.
    pub fn end(&self, last: Epoch) {
        self.past.ended.fetch_max(last, Ordering::AcqRel);
        lock(&self.past.points).retain(|point| point.last > last);
    }

    /// The earliest point that is kept behind the work of `epoch`.
    pub fn point_after(&self, epoch: Epoch) -> Option<Arc<Point>> {
        lock(&self.past.points).iter().find(|point| point.last >= epoch).cloned()
    }

    /// A point behind the work now on `stream`.
    ///
    /// # Safety
    ///
    /// `stream` is the live stream of `device` whose epochs these are.
    pub unsafe fn record(&self, device: Device, stream: Handle, is_timed: bool) -> Result<Arc<Point>> {
        let mut points = lock(&self.past.points);
        let last = self.cut();
        // SAFETY: the caller's duty.
        let event = unsafe { device.driver().record_event(stream, is_timed)? };
        let point = Arc::new(Point { device, event, last });
        points.extend(self.is_cut.then(|| point.clone()));
        if points.len() > MOST_POINTS
            && let Some(oldest) = points.pop_front()
            // SAFETY: the event is live.
            && unsafe { device.driver().event_is_done(oldest.event) }.unwrap_or(false)
        {
            self.past.ended.fetch_max(oldest.last, Ordering::AcqRel);
        }
        Ok(point)
    }
}
