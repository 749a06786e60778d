//! The taints of an allocation's bytes.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};

use super::taint::{Flow, Launches, Taint};
use super::timeline::Timeline;
use crate::device::access::{Access, Mode};
use crate::sync::lock;

/// Beyond this, neighbours are joined, which can only make more bytes read as a fault.
const MOST_SPANS: usize = 1024;

#[derive(Default)]
#[repr(C)]
pub(in crate::device) struct Provenance {
    /// False if all of it is clean.
    is_marked: AtomicBool,
    /// Whether it is or was among a stream's loans, through which work reaches it without a borrow.
    was_lent: AtomicBool,
    quick: Quick,
    /// In order, and apart. Bytes outside them are clean.
    spans: Mutex<Vec<Span>>,
}

/// The taint of an allocation that comes as a whole from one timeline, as most do. A launch needs no lock for it.
///
/// Only work that writes all of the allocation changes it, and that has it to itself. Whatever takes the lock
/// moves it back into the only span.
#[derive(Default)]
struct Quick {
    /// The timeline's address, or 0 if the spans are current.
    timeline: AtomicUsize,
    bits: AtomicU64,
    last: AtomicU64,
}

#[derive(Clone)]
struct Span {
    range: Range<u64>,
    taint: Taint,
}

/// The indices of the spans that overlap `range`, which is not empty.
#[inline]
fn overlapping(spans: &[Span], range: &Range<u64>) -> Range<usize> {
    match spans {
        [only] if only.range == *range => 0..1,
        _ => {
            spans.partition_point(|span| span.range.end <= range.start)
                ..spans.partition_point(|span| span.range.start < range.end)
        }
    }
}

impl Provenance {
    #[inline]
    pub fn is_marked(&self) -> bool {
        self.is_marked.load(Ordering::Acquire)
    }

    /// The launches that all of it comes from, if it is known without a lock that they are all of `timeline`.
    #[inline]
    pub(super) fn quick(&self, timeline: &Timeline) -> Option<Launches> {
        (self.quick.timeline.load(Ordering::Acquire) == std::ptr::from_ref(timeline).addr()).then(|| self.launches())
    }

    #[inline]
    fn launches(&self) -> Launches {
        Launches { bits: self.quick.bits.load(Ordering::Relaxed), last: self.quick.last.load(Ordering::Relaxed) }
    }

    /// For work that writes all of it, after [`quick`](Self::quick) has given some.
    #[inline]
    pub(super) fn set_quick(&self, launches: Launches) {
        self.quick.bits.store(launches.bits, Ordering::Relaxed);
        self.quick.last.store(launches.last, Ordering::Relaxed);
    }

    #[inline]
    fn spans(&self) -> MutexGuard<'_, Vec<Span>> {
        let mut spans = lock(&self.spans);
        if self.quick.timeline.load(Ordering::Relaxed) != 0 {
            self.quick.timeline.store(0, Ordering::Relaxed);
            spans[0].taint.only_source().into_iter().for_each(|(_, launches)| *launches = self.launches());
        }
        spans
    }

    /// Says that its address is being given out.
    pub fn lend(&self) {
        self.was_lent.store(true, Ordering::Relaxed);
        drop(self.spans());
    }

    /// The taint of the bytes in `range`.
    pub fn of(&self, range: &Range<u64>) -> Taint {
        let mut gathered = Taint::default();
        let mut flow = Flow { timeline: None, own: Launches::default(), others: &mut gathered };
        self.gather(range, Mode::Read, &mut flow);
        std::mem::take(flow.others)
    }

    /// Says that the host has written the bytes in `range`, when no work on them was in flight.
    pub fn clear(&self, range: &Range<u64>) {
        if self.is_marked() && !range.is_empty() {
            replace(&mut self.spans(), range, Taint::default());
        }
    }

    #[inline]
    pub(super) fn gather(&self, range: &Range<u64>, mode: Mode, flow: &mut Flow) {
        if !self.is_marked() || range.is_empty() {
            return;
        }
        let mut spans = self.spans();
        let indices = overlapping(&spans, range);
        let mut is_clean = indices.len() == spans.len();
        for span in &mut spans[indices] {
            span.taint.refresh();
            flow.take(&span.taint, mode);
            is_clean &= span.taint.is_clean();
        }
        if is_clean {
            self.is_marked.store(false, Ordering::Release);
        }
    }

    /// Gives the bytes of `access` the taint of `flow`, after it has gathered theirs.
    #[inline]
    pub(super) fn rewrite(&self, access: Access, flow: &mut Flow) {
        let range = &access.range();
        let mode = access.mode;
        if range.is_empty() || (flow.is_clean() && !self.is_marked()) {
            return;
        }
        let mut spans = self.spans();
        let indices = overlapping(&spans, range);
        for span in &mut spans[indices.clone()] {
            span.taint.refresh();
            flow.take(&span.taint, mode);
        }
        match &mut spans[indices] {
            // As most launches find it. This allocates nothing.
            [span] if span.range == *range => {
                span.taint.pass(mode);
                flow.give(&mut span.taint);
            }
            _ => {
                let mut taint = Taint::default();
                flow.give(&mut taint);
                replace(&mut spans, range, taint);
            }
        }
        self.is_marked.store(!matches!(&spans[..], [only] if only.taint.is_clean()), Ordering::Release);
        if access.is_whole()
            && access.allocation.is_buffer()
            && !self.was_lent.load(Ordering::Relaxed)
            && let Some((timeline, launches)) = spans[0].taint.only_source()
        {
            self.set_quick(*launches);
            self.quick.timeline.store(std::ptr::from_ref(timeline).addr(), Ordering::Release);
        }
    }
}

#[inline(never)]
fn replace(spans: &mut Vec<Span>, range: &Range<u64>, taint: Taint) {
    let indices = overlapping(spans, range);
    let old = &spans[indices.clone()];
    let before = old.first().filter(|span| span.range.start < range.start);
    let before = before.map(|span| Span { range: span.range.start..range.start, taint: span.taint.clone() });
    let after = old.last().filter(|span| span.range.end > range.end);
    let after = after.map(|span| Span { range: range.end..span.range.end, taint: span.taint.clone() });
    spans.splice(indices, [before, Some(Span { range: range.clone(), taint }), after].into_iter().flatten());
    if spans.len() > MOST_SPANS {
        shrink(spans);
    }
}

fn shrink(spans: &mut Vec<Span>) {
    spans.iter_mut().for_each(|span| span.taint.refresh());
    spans.retain(|span| !span.taint.is_clean());
    if spans.len() > MOST_SPANS / 2 {
        let join = |pair: &[Span]| {
            let last = &pair[pair.len() - 1];
            let mut span = Span { range: pair[0].range.start..last.range.end, taint: pair[0].taint.clone() };
            span.taint.add(&last.taint);
            span
        };
        *spans = spans.chunks(2).map(join).collect();
    }
}
