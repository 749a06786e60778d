//! Orders the uses of one allocation on several streams.
//!
//! It remembers which stream read or wrote which bytes. Only when another stream touches those is
//! an event made, at that moment, on the earlier stream. Borrowing, or else the gate,
//! guarantees that the earlier work has been put on its stream by then.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::queue::Queue;
use crate::driver::Handle;
use crate::error::Result;
use crate::sync::lock;

#[repr(C)]
pub(super) struct Tracker {
    /// The addresses of a queue that may write, and of one that may read, all of it with no more
    /// ado. Either may be 0.
    writer: AtomicUsize,
    reader: AtomicUsize,
    whole: Range<u64>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    uses: Vec<Use>,
    /// Every queue that may still touch the memory, the latest last. Freeing waits for all of them.
    users: Vec<Arc<Queue>>,
}

struct Use {
    queue: Arc<Queue>,
    range: Range<u64>,
    write: bool,
    /// Whether no other stream has conflicted with it since, so that it may be repeated freely.
    settled: bool,
}

fn covers(outer: &Range<u64>, inner: &Range<u64>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

impl Use {
    fn conflicts(&self, range: &Range<u64>, write: bool) -> bool {
        (write || self.write) && self.range.start < range.end && range.start < self.range.end
    }

    fn permits(&self, queue: &Arc<Queue>, range: &Range<u64>, write: bool) -> bool {
        Arc::ptr_eq(&self.queue, queue) && self.settled && (self.write || !write) && covers(&self.range, range)
    }
}

impl Tracker {
    /// `first` is the queue on which the memory becomes valid, if it is not valid at once.
    pub fn new(whole: Range<u64>, first: Option<&Arc<Queue>>) -> Self {
        let uses = first.map(|queue| Use { queue: queue.clone(), range: whole.clone(), write: true, settled: true });
        let state = State { uses: uses.into_iter().collect(), users: first.cloned().into_iter().collect() };
        let writer = AtomicUsize::new(first.map_or(0, |queue| Arc::as_ptr(queue).addr()));
        Self { whole, writer, reader: AtomicUsize::new(0), state: Mutex::new(state) }
    }

    /// Makes `stream`, which is `queue`'s, wait for the uses that conflict with this one.
    #[inline]
    pub fn order(&self, queue: &Arc<Queue>, stream: Handle, range: Range<u64>, write: bool) -> Result<()> {
        if self.permits_all(queue, write) { Ok(()) } else { self.order_slowly(queue, stream, range, write) }
    }

    /// Whether `queue` may use all of it with no more ado.
    #[inline]
    pub fn permits_all(&self, queue: &Queue, write: bool) -> bool {
        self.writer.load(Ordering::Acquire) == queue.id()
            || (!write && self.reader.load(Ordering::Acquire) == queue.id())
    }

    #[inline(never)]
    fn order_slowly(&self, queue: &Arc<Queue>, stream: Handle, range: Range<u64>, write: bool) -> Result<()> {
        let mut state = lock(&self.state);
        if range.is_empty() {
            return Ok(());
        } else if let Some(earlier) = state.uses.iter().find(|earlier| earlier.permits(queue, &range, write)) {
            // Streams that share an input take turns in the quick path.
            if covers(&earlier.range, &self.whole) {
                self.reader.store(Arc::as_ptr(queue).addr(), Ordering::Release);
            }
            return Ok(());
        }
        for other in state.conflicting(&range, write).iter().filter(|other| !Arc::ptr_eq(other, queue)) {
            queue.follow(stream, other)?;
        }
        self.writer.store(0, Ordering::Release);
        self.reader.store(0, Ordering::Release);
        state.uses.retain_mut(|earlier| {
            let mine = Arc::ptr_eq(&earlier.queue, queue);
            earlier.settled &= mine || !earlier.conflicts(&range, write);
            !(covers(&range, &earlier.range) && (write || (mine && !earlier.write)))
        });
        state.users.retain(|user| !Arc::ptr_eq(user, queue));
        state.shrink();
        state.users.push(queue.clone());
        if covers(&range, &self.whole) {
            if write { &self.writer } else { &self.reader }.store(Arc::as_ptr(queue).addr(), Ordering::Release);
        }
        state.uses.push(Use { queue: queue.clone(), range, write, settled: true });
        Ok(())
    }

    /// The queues whose work a use of `range` has to wait for, the latest last.
    pub fn conflicting(&self, range: &Range<u64>, write: bool) -> Vec<Arc<Queue>> {
        lock(&self.state).conflicting(range, write)
    }

    /// The queues that may still touch the memory, the latest last.
    pub fn users(&self) -> Vec<Arc<Queue>> {
        lock(&self.state).users.clone()
    }
}

impl State {
    fn conflicting(&self, range: &Range<u64>, write: bool) -> Vec<Arc<Queue>> {
        let conflicts = |user: &&Arc<Queue>| {
            self.uses.iter().any(|found| Arc::ptr_eq(&found.queue, user) && found.conflicts(range, write))
        };
        self.users.iter().filter(conflicts).cloned().collect()
    }

    /// Keeps the lists short under many views or many short-lived streams.
    fn shrink(&mut self) {
        if self.users.len() >= 8 {
            let finished: Vec<_> = self.users.extract_if(.., |user| user.is_finished()).collect();
            self.uses.retain(|found| !finished.iter().any(|user| Arc::ptr_eq(user, &found.queue)));
        }
        if self.uses.len() >= 64 + 2 * self.users.len() {
            // A use that is too wide only causes waits that were not needed.
            for next in std::mem::take(&mut self.uses) {
                match self
                    .uses
                    .iter_mut()
                    .find(|kept| Arc::ptr_eq(&kept.queue, &next.queue) && kept.write == next.write)
                {
                    Some(kept) => {
                        kept.range = kept.range.start.min(next.range.start)..kept.range.end.max(next.range.end)
                    }
                    None => self.uses.push(Use { settled: false, ..next }),
                }
            }
        }
    }
}
