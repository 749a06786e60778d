//! The launches and the failures that some data comes from.

use std::sync::Arc;

use smallvec::SmallVec;

use super::timeline::{Failure, Timeline, window};
use crate::device::access::Mode;

/// More failures than this tell nobody anything new.
const MOST_FAILURES: usize = 256;

#[derive(Clone, Default)]
pub(in crate::device) struct Taint {
    /// Launches that may yet turn out to have failed.
    pending: SmallVec<[Source; 1]>,
    pub(super) failures: Vec<Arc<Failure>>,
}

#[derive(Clone)]
struct Source {
    timeline: Arc<Timeline>,
    launches: Launches,
    /// How many of the timeline's failures have been compared with them.
    compared: usize,
}

/// A set of a timeline's launches.
#[derive(Clone, Copy, Default)]
pub(super) struct Launches {
    pub bits: u64,
    pub last: u64,
}

impl Launches {
    #[inline]
    pub fn add(&mut self, other: Self) {
        self.bits |= other.bits;
        self.last = self.last.max(other.last);
    }
}

impl Taint {
    #[inline]
    pub fn is_clean(&self) -> bool {
        self.pending.is_empty() && self.failures.is_empty()
    }

    /// All that it comes from, if that is launches of one timeline and no failure has been seen there.
    #[inline]
    pub(super) fn only_source(&mut self) -> Option<(&Timeline, &mut Launches)> {
        match &mut self.pending[..] {
            [Source { timeline, launches, compared: 0 }] if self.failures.is_empty() => Some((timeline, launches)),
            _ => None,
        }
    }

    /// Takes in the failures that have been found since, and drops the launches that have ended.
    #[inline]
    pub(super) fn refresh(&mut self) {
        self.pending.retain_mut(|source| {
            // In this order: a launch's failure is listed before it is settled.
            let settled = source.timeline.settled();
            if source.timeline.failure_count() > source.compared {
                source.compare(&mut self.failures);
            }
            source.launches.bits &= window(settled, source.launches.last);
            source.launches.bits != 0
        });
    }

    /// As [`refresh`](Self::refresh), after a look at the records. If the launches have ended, all their failures are here then.
    pub fn resolve(&mut self) {
        self.pending.iter().for_each(|source| source.timeline.scan(0));
        self.refresh();
    }

    pub(super) fn is_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    pub fn forget_reported(&mut self) {
        self.pass(Mode::Write);
    }

    /// Drops the failures that an access of `mode` ends.
    #[inline]
    pub(super) fn pass(&mut self, mode: Mode) {
        self.failures.retain(|failure| failure.outlasts(mode));
    }

    /// Keeps only the failures that the queue `owner` ran.
    pub fn keep_own(&mut self, owner: usize) {
        self.failures.retain(|failure| failure.owner == owner);
    }

    /// Keeps only the failures that have been reported.
    pub fn keep_reported(&mut self) {
        self.pending.clear();
        self.failures.retain(|failure| failure.is_reported());
    }

    #[inline]
    pub(super) fn add_launches(&mut self, timeline: &Arc<Timeline>, launches: Launches, compared: usize) {
        match self.pending.iter_mut().find(|source| Arc::ptr_eq(&source.timeline, timeline)) {
            Some(source) => {
                source.launches.add(launches);
                source.compared = source.compared.min(compared);
            }
            None => self.pending.push(Source { timeline: timeline.clone(), launches, compared }),
        }
    }

    /// Adds `other`. Both must be fresh, or a failure that one has forgotten could come back.
    pub(super) fn add(&mut self, other: &Self) {
        other.pending.iter().for_each(|source| self.add_launches(&source.timeline, source.launches, source.compared));
        other.failures.iter().for_each(|failure| add_failure(&mut self.failures, failure));
    }
}

impl Source {
    #[cold]
    fn compare(&mut self, failures: &mut Vec<Arc<Failure>>) {
        for failure in self.timeline.failures(self.compared) {
            self.compared += 1;
            if self.launches.bits & failure.bits != 0 && self.launches.last >= failure.first {
                add_failure(failures, &failure);
            }
        }
    }
}

pub(super) fn add_failure(failures: &mut Vec<Arc<Failure>>, new: &Arc<Failure>) {
    if failures.len() < MOST_FAILURES && !failures.iter().any(|old| Arc::ptr_eq(old, new)) {
        failures.push(new.clone());
    }
}

/// The taint of what one piece of work writes, while it is gathered from what that reads.
///
/// The stream's own launches are kept apart, which spares a launch any counting of references.
pub(super) struct Flow<'a> {
    pub timeline: Option<&'a Arc<Timeline>>,
    pub own: Launches,
    pub others: &'a mut Taint,
}

impl Flow<'_> {
    #[inline]
    pub fn is_clean(&self) -> bool {
        self.own.bits == 0 && self.others.is_clean()
    }

    /// Adds `taint`, which is fresh, without the failures that an access of `mode` ends.
    #[inline]
    pub fn take(&mut self, taint: &Taint, mode: Mode) {
        for source in &taint.pending {
            match self.timeline.is_some_and(|own| Arc::ptr_eq(own, &source.timeline)) && source.compared == 0 {
                true => self.own.add(source.launches),
                false => self.others.add_launches(&source.timeline, source.launches, source.compared),
            }
        }
        for failure in &taint.failures {
            if failure.outlasts(mode) {
                add_failure(&mut self.others.failures, failure);
            }
        }
    }

    #[inline]
    pub fn give(&self, taint: &mut Taint) {
        if !self.others.is_clean() {
            taint.refresh();
            taint.add(self.others);
        }
        if let Some(timeline) = self.timeline.filter(|_| self.own.bits != 0) {
            taint.add_launches(timeline, self.own, 0);
        }
    }
}

/// What was gathered is gone, and the room for it stays.
impl Drop for Flow<'_> {
    #[inline]
    fn drop(&mut self) {
        self.others.pending.clear();
        self.others.failures.clear();
    }
}
