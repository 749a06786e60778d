//! How faults flow through a stream's work, and what its waits report.

use std::sync::Arc;

use super::taint::{Flow, Launches, add_failure};
use super::timeline::{Failure, Timeline, bit, window};
use super::{Marks, Records, Taint};
use crate::device::Device;
use crate::device::access::Access;
use crate::driver::record::Sink;
use crate::error::{Error, Result};

/// Its lock is held from when a launch gets its tick until the driver has it, so that ticks are in the stream's order.
#[derive(Default)]
pub(in crate::device) struct Watch {
    /// With the records that its own launches report to.
    current: Option<(Arc<Timeline>, Arc<Records>)>,
    /// What its work has run or read since its last wait, but for the failures that a read has reported.
    seen: Taint,
    /// The part of that whose outputs hipkern does not know. Its next wait or read reports it, whoever ran it.
    loose: Taint,
    /// Whether some of that is its own work, and not that of events which it waits for.
    has_own_loose: bool,
    /// Room for a [`Flow`].
    scratch: Taint,
    /// Timelines that it has left, and that are not settled.
    earlier: Vec<Arc<Timeline>>,
    unseen: Option<Unseen>,
}

/// The launches that a borrowed stream's owner has captured. They run again at any time, so no data is known to come from them.
struct Unseen {
    records: Records,
    count: u64,
    /// The address of the queue.
    owner: usize,
}

impl Watch {
    /// Gives out `count` ticks. Returns the first, its timeline, and that one's own records.
    ///
    /// `owner` is the address of the queue.
    #[inline]
    pub fn advance(&mut self, device: Device, owner: usize, count: u64) -> Result<(u64, &Arc<Timeline>, &Records)> {
        if self.current.as_ref().is_none_or(|(timeline, _)| timeline.failure_count() > 0) {
            self.start_timeline(device, owner)?;
        }
        let (timeline, records) = self.current.as_ref().expect("one was just started");
        Ok((timeline.advance(count), timeline, records))
    }

    /// A record takes only one fault, so launches after a failure need others.
    #[cold]
    fn start_timeline(&mut self, device: Device, owner: usize) -> Result<()> {
        let old = self.current.replace(Timeline::new(device, owner)?);
        self.earlier.extend(old.map(|(timeline, _)| timeline));
        Ok(())
    }

    /// The sink of a launch that is one of the [`Unseen`].
    #[cold]
    pub fn unseen_sink(&mut self, device: Device, owner: usize, kernel: u32, shared_bytes: u32) -> Result<Sink> {
        let unseen = match &mut self.unseen {
            Some(unseen) => unseen,
            none => none.insert(Unseen { records: Records::new(device, Records::MOST)?, count: 0, owner }),
        };
        unseen.count += 1;
        Ok(unseen.records.sink(unseen.count, kernel, shared_bytes))
    }

    /// Takes in their failures, and makes room for the next.
    fn add_unseen(&mut self) {
        let Some(Unseen { records, owner, .. }) = &self.unseen else { return };
        for index in 0..records.count() {
            let Some((_, fault)) = records.read(index, None) else { continue };
            let failure = Failure::new(fault, *owner, 0, 0);
            add_failure(&mut self.seen.failures, &failure);
            add_failure(&mut self.loose.failures, &failure);
            // Only a device that has failed refuses, and that runs nothing more.
            _ = records.empty(index);
        }
    }

    /// Notes that what `accesses` write now comes from all that they reach, and from the launch at `tick`.
    ///
    /// `is_loose` says that the work may have other outputs, or has none.
    #[inline]
    pub fn trace<'a>(&mut self, accesses: impl Iterator<Item = Access<'a>> + Clone, tick: Option<u64>, is_loose: bool) {
        let accesses = accesses.filter(Access::carries_faults);
        let own = tick.map_or(Launches::default(), |tick| Launches { bits: bit(tick), last: tick });
        if is_loose || self.trace_quickly(accesses.clone(), own).is_none() {
            self.trace_fully(accesses, own, is_loose);
        }
    }

    /// Gives `None`, and does nothing, unless all memory is clean or comes wholly from this stream's launches.
    #[inline]
    fn trace_quickly<'a>(&mut self, accesses: impl Iterator<Item = Access<'a>> + Clone, own: Launches) -> Option<()> {
        let (timeline, _) = self.current.as_ref()?;
        // In this order: a launch's failure is listed before it is settled.
        let settled = timeline.settled();
        if timeline.failure_count() > 0 {
            return None;
        }
        let mut all = own;
        for access in accesses.clone() {
            let provenance = &access.allocation.provenance;
            if access.writes() || provenance.is_marked() {
                let mut launches = provenance.quick(timeline).filter(|_| !access.writes() || access.is_whole())?;
                launches.bits &= window(settled, launches.last);
                // The full way finds that it is clean now, which spares later launches all of this.
                if launches.bits == 0 && (own.bits == 0 || !access.writes()) {
                    return None;
                }
                all.add(launches);
            }
        }
        accesses.filter(Access::writes).for_each(|access| access.allocation.provenance.set_quick(all));
        self.seen.add_launches(timeline, all, 0);
        Some(())
    }

    #[inline(never)]
    fn trace_fully<'a>(&mut self, accesses: impl Iterator<Item = Access<'a>> + Clone, own: Launches, is_loose: bool) {
        let timeline = self.current.as_ref().map(|(timeline, _)| timeline);
        let mut flow = Flow { timeline, own, others: &mut self.scratch };
        let is_output = |access: &Access| access.writes();
        let gather = |access: Access, flow: &mut Flow| {
            access.allocation.provenance.gather(&access.range(), access.mode, flow);
        };
        let rewrite = |access: Access, flow: &mut Flow| {
            access.allocation.provenance.rewrite(access, flow);
        };
        let mut outputs = accesses.clone().filter(is_output);
        match (outputs.next(), outputs.next()) {
            // The only output is gathered as it is rewritten, under one lock.
            (Some(output), None) => {
                accesses.filter(|access| !is_output(access)).for_each(|access| gather(access, &mut flow));
                rewrite(output, &mut flow);
            }
            _ => {
                accesses.clone().for_each(|access| gather(access, &mut flow));
                accesses.filter(is_output).for_each(|access| rewrite(access, &mut flow));
            }
        }
        flow.give(&mut self.seen);
        if is_loose {
            flow.give(&mut self.loose);
            self.has_own_loose = true;
        }
    }

    /// Makes its later events, and its next wait or read, report what is in `taint` and has not been reported.
    pub fn depend_on(&mut self, mut taint: Taint) {
        taint.refresh();
        taint.forget_reported();
        for own in [&mut self.seen, &mut self.loose] {
            own.refresh();
            own.add(&taint);
        }
    }

    /// How far its timelines have come.
    pub fn marks(&mut self) -> Marks {
        self.earlier.retain(|timeline| !timeline.finish());
        // Their masks must lose the launches that have ended, before those bits come round again.
        self.seen.refresh();
        self.loose.refresh();
        let all = self.earlier.iter().chain(self.current.as_ref().map(|(timeline, _)| timeline));
        Marks(all.map(|timeline| (timeline.clone(), timeline.last())).collect())
    }

    /// Whether work with unknown outputs may be in flight, and may yet fail.
    pub fn runs_loose_work(&mut self) -> bool {
        self.loose.refresh();
        self.has_own_loose &= self.loose.is_pending();
        self.has_own_loose
    }

    /// What its work since its last wait has run or read.
    pub fn seen(&self) -> Taint {
        self.seen.clone()
    }

    /// For after a wait: adds to `taint` the failures that no data accounts for, and that nobody was told of.
    pub fn add_loose(&mut self, taint: &mut Taint) {
        self.add_unseen();
        self.seen.refresh();
        self.loose.resolve();
        self.loose.forget_reported();
        self.loose.failures.iter().for_each(|failure| add_failure(&mut taint.failures, failure));
    }

    /// Keeps its next wait from reporting the failures in `taint` again.
    pub fn forget(&mut self, taint: &Taint) {
        self.seen.refresh();
        self.seen.failures.retain(|failure| !taint.failures.iter().any(|other| Arc::ptr_eq(failure, other)));
    }

    /// For when all work of the queue `owner` has ended for good. Gives its failures that no call has returned.
    pub fn close(&mut self, owner: usize) -> Option<Error> {
        self.add_unseen();
        self.earlier.extend(self.current.take().map(|(timeline, _)| timeline));
        self.earlier.retain(|timeline| !timeline.finish());
        self.seen.refresh();
        self.seen.forget_reported();
        self.seen.keep_own(owner);
        error_of(&std::mem::take(&mut self.seen.failures))
    }
}

/// The error for the failures in `taint`, which is resolved. They count as reported then.
pub(in crate::device) fn report(taint: &Taint, is_by_wait: bool) -> Result<()> {
    taint.failures.iter().for_each(|failure| failure.note_report(is_by_wait));
    error_of(&taint.failures).map_or(Ok(()), Err)
}

fn error_of(failures: &[Arc<Failure>]) -> Option<Error> {
    let error = Error::from(failures.first()?.fault.clone());
    Some(if failures.len() == 1 { error } else { error.reword(|first| format!("{first}. Other launches failed too")) })
}
