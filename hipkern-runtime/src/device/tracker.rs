//! Orders the uses of one allocation on several streams.
//!
//! It remembers which stream read or wrote which bytes, and in which [epoch](super::epochs). Another stream that
//! touches those follows the first event behind that epoch, which is made then if there is none. Borrowing, or else
//! the gate, guarantees that the earlier work has been put on its stream by then.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::epochs::{ENDLESS, Epoch};
use super::queue::Queue;
use crate::driver::Handle;
use crate::error::Result;
use crate::sync::lock;

#[repr(C)]
pub(super) struct Tracker {
    /// The epoch of a queue that may write, and of one that may read, all of it with no more ado. Either may be 0.
    writer: AtomicU64,
    reader: AtomicU64,
    whole: Range<u64>,
    /// Whether its writes count as reads, so that they wait for nothing.
    is_lax: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    uses: Vec<Use>,
    /// Every queue that may still touch the memory, the latest last.
    users: Vec<Arc<Queue>>,
}

/// The work of a queue up to the end of an epoch.
#[derive(Clone)]
pub(super) struct Stamp {
    pub queue: Arc<Queue>,
    pub epoch: Epoch,
}

impl Stamp {
    /// The work that is on `queue` now.
    pub fn now(queue: &Arc<Queue>) -> Self {
        Self { queue: queue.clone(), epoch: queue.epochs.current() }
    }

    pub fn wait(&self) -> Result<()> {
        self.queue.await_epoch(self.epoch)
    }
}

struct Use {
    stamp: Stamp,
    range: Range<u64>,
    write: bool,
    /// Whether no other stream has conflicted with it since, so that it may be repeated freely.
    settled: bool,
}

fn covers(outer: &Range<u64>, inner: &Range<u64>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

impl Use {
    fn is_on(&self, queue: &Arc<Queue>) -> bool {
        Arc::ptr_eq(&self.stamp.queue, queue)
    }

    fn conflicts(&self, range: &Range<u64>, write: bool) -> bool {
        (write || self.write) && self.range.start < range.end && range.start < self.range.end
    }

    fn permits(&self, queue: &Arc<Queue>, range: &Range<u64>, write: bool) -> bool {
        self.is_on(queue) && self.settled && (self.write || !write) && covers(&self.range, range)
    }

    /// Whether all who would wait for it will wait for `later`, which comes behind it.
    fn is_outdated_by(&self, later: &Self) -> bool {
        let is_hidden = match self.is_on(&later.stamp.queue) {
            true => (later.write || !self.write) && self.stamp.epoch <= later.stamp.epoch,
            false => later.write,
        };
        is_hidden && covers(&later.range, &self.range)
    }
}

impl Tracker {
    /// `first` is the work by which the memory becomes valid, if it is not valid at once.
    pub fn new(whole: Range<u64>, first: Option<Stamp>, is_lax: bool) -> Self {
        let writer = AtomicU64::new(first.as_ref().filter(|_| !is_lax).map_or(0, |first| first.epoch));
        let users = Vec::from_iter(first.as_ref().map(|first| first.queue.clone()));
        let uses = Vec::from_iter(first.map(|stamp| Use { stamp, range: whole.clone(), write: true, settled: true }));
        Self { whole, writer, reader: AtomicU64::new(0), is_lax, state: Mutex::new(State { uses, users }) }
    }

    /// Whether the queue that is in `epoch` may use all of it with no more ado.
    #[inline]
    pub fn permits_all(&self, epoch: Epoch, write: bool) -> bool {
        self.writer.load(Ordering::Acquire) == epoch || (!write && self.reader.load(Ordering::Acquire) == epoch)
    }

    /// Notes a use by `queue` in `epoch`. With its `stream`, makes that wait for the uses that conflict with this one.
    #[inline(never)]
    pub fn order(
        &self,
        queue: &Arc<Queue>,
        epoch: Epoch,
        stream: Option<Handle>,
        range: Range<u64>,
        write: bool,
    ) -> Result<()> {
        if range.is_empty() {
            return Ok(());
        }
        let write = write && !self.is_lax;
        let permit = if write || self.is_lax { &self.writer } else { &self.reader };
        let mut state = lock(&self.state);
        let mut permits = state.uses.iter().filter(|earlier| earlier.permits(queue, &range, write));
        if let Some(earlier) = permits.clone().find(|earlier| earlier.stamp.epoch == epoch) {
            // Streams that share an input take turns in the quick path.
            if covers(&earlier.range, &self.whole) && epoch != ENDLESS {
                permit.store(epoch, Ordering::Release);
            }
            return Ok(());
        }
        if let Some(stream) = stream.filter(|_| permits.next().is_none()) {
            let mut others = state.stamps(|earlier| !earlier.is_on(queue) && earlier.conflicts(&range, write));
            others.try_for_each(|other| queue.follow(stream, &other))?;
        }

        self.writer.store(0, Ordering::Release);
        self.reader.store(0, Ordering::Release);
        let new = Use { stamp: Stamp { queue: queue.clone(), epoch }, range, write, settled: true };
        state.uses.retain_mut(|earlier| {
            earlier.settled &= earlier.is_on(queue) || !earlier.conflicts(&new.range, write);
            !earlier.is_outdated_by(&new)
        });
        if covers(&new.range, &self.whole) && epoch != ENDLESS {
            permit.store(epoch, Ordering::Release);
        }
        state.add(new);
        Ok(())
    }

    /// Notes work that conflicts with nothing, and that the memory must outlive.
    pub fn outlive(&self, stamp: Stamp) {
        let mut state = lock(&self.state);
        let new = Use { stamp, range: 0..0, write: false, settled: false };
        state.uses.retain(|earlier| !earlier.is_outdated_by(&new));
        state.add(new);
    }

    /// The work that a use of `range` has to wait for, the latest last.
    pub fn conflicting(&self, range: &Range<u64>, write: bool) -> Vec<Stamp> {
        lock(&self.state).stamps(|earlier| earlier.conflicts(range, write)).collect()
    }

    /// The work that must end before the memory is freed.
    pub fn all(&self) -> Vec<Stamp> {
        lock(&self.state).stamps(|_| true).collect()
    }

    /// The queues that may still touch the memory, the latest last.
    pub fn users(&self) -> Vec<Arc<Queue>> {
        lock(&self.state).users.clone()
    }
}

impl State {
    /// The latest on each queue of the uses that are `wanted`.
    fn stamps(&self, wanted: impl Fn(&Use) -> bool) -> impl Iterator<Item = Stamp> {
        self.users.iter().filter_map(move |user| {
            let own = self.uses.iter().filter(|found| found.is_on(user) && wanted(found));
            own.map(|found| &found.stamp).max_by_key(|stamp| stamp.epoch).cloned()
        })
    }

    fn add(&mut self, new: Use) {
        self.users.retain(|user| !new.is_on(user));
        self.shrink();
        self.users.push(new.stamp.queue.clone());
        self.uses.push(new);
    }

    /// Keeps the lists short under many views or many short-lived streams.
    fn shrink(&mut self) {
        if self.users.len() >= 8 {
            let finished: Vec<_> = self.users.extract_if(.., |user| user.is_finished()).collect();
            self.uses.retain(|found| !finished.iter().any(|user| found.is_on(user)));
        }
        if self.uses.len() < 64 + 4 * self.users.len() {
            return;
        }
        // A use that is too wide or too late only causes waits that were not needed.
        let kind = |one: &Use| (one.stamp.queue.id(), one.write, one.stamp.queue.epochs.has_ended(one.stamp.epoch));
        for next in std::mem::take(&mut self.uses) {
            match self.uses.iter_mut().find(|kept| kind(kept) == kind(&next)) {
                Some(kept) => {
                    kept.range = kept.range.start.min(next.range.start)..kept.range.end.max(next.range.end);
                    kept.stamp.epoch = kept.stamp.epoch.max(next.stamp.epoch);
                }
                None => self.uses.push(Use { settled: false, ..next }),
            }
        }
    }
}
