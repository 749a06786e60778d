//! The taints of an allocation's bytes.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::taint::{Flow, Launches, Taint};
use crate::device::access::Mode;
use crate::sync::lock;

/// Beyond this, neighbours are joined, which can only make more bytes read as a fault.
const MOST_SPANS: usize = 1024;

#[derive(Default)]
#[repr(C)]
pub(in crate::device) struct Provenance {
    /// False if all of it is clean.
    is_marked: AtomicBool,
    /// In order, and apart. Bytes outside them are clean.
    spans: Mutex<Vec<Span>>,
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
            replace(&mut lock(&self.spans), range, Taint::default());
        }
    }

    #[inline]
    pub(super) fn gather(&self, range: &Range<u64>, mode: Mode, flow: &mut Flow) {
        if !self.is_marked() || range.is_empty() {
            return;
        }
        let mut spans = lock(&self.spans);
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

    /// Gives the bytes in `range` the taint of `flow`, after it has gathered theirs.
    #[inline]
    pub(super) fn rewrite(&self, range: &Range<u64>, mode: Mode, flow: &mut Flow) {
        if range.is_empty() || (flow.is_clean() && !self.is_marked()) {
            return;
        }
        let mut spans = lock(&self.spans);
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
