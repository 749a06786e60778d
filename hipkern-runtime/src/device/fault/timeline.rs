//! A stream's launches that can fail, in order, and the failures among them.
//!
//! Each such launch has a tick, counted from 1. A set of launches is a mask with a bit for each tick
//! modulo 64, and its last tick. That is exact while at most 64 launches are not known to have
//! ended. Beyond that a set may hold more than it should, but never one after its last.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use smallvec::SmallVec;

use super::{Records, Suspect};
use crate::device::Device;
use crate::device::access::Mode;
use crate::error::{Fault, Result};
use crate::program::SourceMap;
use crate::sync::lock;

/// Once one of its launches is found to have failed, the stream starts another.
#[repr(C)]
pub(in crate::device) struct Timeline {
    /// The last tick that was given out. It changes only under its stream's lock.
    last: AtomicU64,
    /// Every launch up to this one has ended, and its failure has been found.
    settled: AtomicU64,
    /// The length of the list of failures.
    failure_count: AtomicUsize,
    state: Mutex<State>,
    device: Device,
    /// The address of its stream's queue.
    owner: usize,
}

#[derive(Default)]
struct State {
    /// What its own launches report to, until none of them is left to.
    own: Option<Arc<Records>>,
    /// The bits of those that have been read.
    read: u64,
    /// By the address of their records.
    guests: HashMap<usize, Guest>,
    failures: Vec<Arc<Failure>>,
}

/// Launches that report to records of their own, because their sink cannot be chosen at each launch.
pub(in crate::device) struct Visit<'a> {
    pub records: &'a Arc<Records>,
    /// The tick of the launch with the ticket 0.
    pub first: u64,
    pub last: u64,
    /// Set if the records are a module's. Otherwise they are a graph's.
    pub suspect: Option<Suspect<'a>>,
}

/// All visits with one set of records, since they were last settled. A record cannot say which of
/// them filled it, so its failure is that of each.
struct Guest {
    records: Arc<Records>,
    read: u64,
    first: u64,
    last: u64,
    /// The bit of each visit's first tick.
    starts: u64,
    map: Option<Arc<SourceMap>>,
    suspects: SmallVec<[u32; 4]>,
}

/// A launch that failed.
pub(super) struct Failure {
    pub fault: Fault,
    /// The address of the queue that ran it.
    pub owner: usize,
    /// The launches that it may be: those of these bits, from this tick on.
    pub bits: u64,
    pub first: u64,
    /// Who has had it as an error: [`NOBODY`], [`EVERYBODY`], or the one thread whose wait returned it.
    told: AtomicUsize,
}

const NOBODY: usize = 0;
/// A read of what it spoilt, or an event, has returned it.
const EVERYBODY: usize = 1;

fn this_thread() -> usize {
    thread_local!(static MARK: u16 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

impl Failure {
    pub fn new(fault: Fault, owner: usize, bits: u64, first: u64) -> Arc<Self> {
        Arc::new(Self { fault, owner, bits, first, told: AtomicUsize::new(NOBODY) })
    }

    pub fn is_reported(&self) -> bool {
        self.told.load(Ordering::Relaxed) != NOBODY
    }

    /// Threads can share a stream, so a wait tells only its own.
    pub fn note_report(&self, is_by_wait: bool) {
        match is_by_wait {
            true => _ = self.told.compare_exchange(NOBODY, this_thread(), Ordering::Relaxed, Ordering::Relaxed),
            false => self.told.store(EVERYBODY, Ordering::Relaxed),
        }
    }

    /// Whether memory that it has spoilt is still spoilt after such an access by this thread.
    #[inline]
    pub fn outlasts(&self, mode: Mode) -> bool {
        match mode {
            Mode::Read | Mode::MayWrite => true,
            Mode::Write => !self.is_reported(),
            Mode::Update => ![EVERYBODY, this_thread()].contains(&self.told.load(Ordering::Relaxed)),
        }
    }
}

#[inline]
pub(super) fn bit(tick: u64) -> u64 {
    1 << (tick % 64)
}

/// The bits of the ticks after `settled`, up to `last`.
#[inline]
pub(super) fn window(settled: u64, last: u64) -> u64 {
    match last.saturating_sub(settled) {
        64.. => u64::MAX,
        count => ((1u64 << count) - 1).rotate_left(((settled + 1) % 64) as u32),
    }
}

impl Timeline {
    /// It comes with the records for its own launches.
    pub(super) fn new(device: Device, owner: usize) -> Result<(Arc<Self>, Arc<Records>)> {
        let records = Arc::new(Records::new(device, Records::MOST)?);
        let timeline = Self {
            last: AtomicU64::new(0),
            settled: AtomicU64::new(0),
            failure_count: AtomicUsize::new(0),
            state: Mutex::new(State { own: Some(records.clone()), ..State::default() }),
            device,
            owner,
        };
        Ok((Arc::new(timeline), records))
    }

    /// Gives out `count` ticks, and returns the first.
    #[inline]
    pub(super) fn advance(&self, count: u64) -> u64 {
        let last = self.last();
        self.last.store(last + count, Ordering::Release);
        last + 1
    }

    #[inline]
    pub(super) fn last(&self) -> u64 {
        self.last.load(Ordering::Acquire)
    }

    #[inline]
    pub(super) fn settled(&self) -> u64 {
        self.settled.load(Ordering::Acquire)
    }

    #[inline]
    pub(super) fn failure_count(&self) -> usize {
        self.failure_count.load(Ordering::Acquire)
    }

    /// The failures that have been found, in that order, but for the first `skip`.
    pub(super) fn failures(&self, skip: usize) -> Vec<Arc<Failure>> {
        lock(&self.state).failures[skip..].to_vec()
    }

    pub fn host(&self, visit: &Visit) {
        let mut state = lock(&self.state);
        let guest = state.guests.entry(Arc::as_ptr(visit.records).addr()).or_insert_with(|| Guest {
            records: visit.records.clone(),
            read: 0,
            first: visit.first,
            last: visit.last,
            starts: 0,
            map: visit.suspect.map(|suspect| suspect.map.clone()),
            suspects: SmallVec::new(),
        });
        guest.last = visit.last;
        guest.starts |= bit(visit.first);
        // A record that another thread has just read would hide this visit's fault, so it is read again.
        guest.read = 0;
        if let Some(suspect) = visit.suspect.filter(|suspect| !guest.suspects.contains(&suspect.label)) {
            guest.suspects.push(suspect.label);
        }
    }

    /// Looks at the records, and notes the failures that are new. Launches up to `ended` have ended.
    pub(super) fn scan(&self, ended: u64) {
        let mut state = lock(&self.state);
        let State { own, read, guests, failures } = &mut *state;
        let settled = self.settled();
        let known = failures.len();
        let mut add = |fault: Fault, bits: u64, first: u64| failures.push(Failure::new(fault, self.owner, bits, first));
        for (index, ticket, fault) in own.iter().flat_map(|records| unread(records, read, None)) {
            let last = self.last();
            let tick = last.saturating_sub((last as u32).wrapping_sub(ticket).into());
            add(fault, bit(index), tick);
        }
        for guest in guests.values_mut() {
            for (index, ticket, mut fault) in unread(&guest.records, &mut guest.read, guest.map.as_deref()) {
                if guest.map.is_some() {
                    let names: Vec<_> = guest.suspects.iter().map(|label| self.device.0.labels.name(*label)).collect();
                    fault.kernel = names.join("` or `");
                }
                add(fault, guest.starts.rotate_left(index as u32), (guest.first + u64::from(ticket)).max(settled + 1));
            }
        }
        failures[known..].sort_by_key(|failure| failure.first);
        self.failure_count.store(failures.len(), Ordering::Release);

        if ended > settled {
            self.settled.store(ended, Ordering::Release);
            guests.retain(|_, guest| guest.last > ended);
            // A table that was once large would be slow to go through.
            guests.shrink_to(16);
        }
    }

    /// Lets go of its records, if it is settled. Its stream must have left it.
    pub(super) fn finish(&self) -> bool {
        let is_settled = self.settled() >= self.last();
        if is_settled {
            lock(&self.state).own = None;
        }
        is_settled
    }
}

/// The index, the ticket and the fault of each record that is filled, and is not among the bits of `read`.
fn unread(records: &Records, read: &mut u64, map: Option<&SourceMap>) -> Vec<(u64, u32, Fault)> {
    let mut found = Vec::new();
    for index in (0..records.count() as u64).filter(|index| records.is_filled(*index as usize)) {
        if *read & bit(index) == 0
            && let Some((ticket, fault)) = records.read(index as usize, map)
        {
            *read |= bit(index);
            found.push((index, ticket, fault));
        }
    }
    found
}

impl Drop for Timeline {
    fn drop(&mut self) {
        // The device has failed, or is a parent's. Kernels may still write to the records.
        if self.settled() < self.last() {
            std::mem::forget(self.state.get_mut().map(std::mem::take));
        }
    }
}

/// How far a stream's timelines had come at some moment.
#[derive(Default)]
pub(in crate::device) struct Marks(pub(super) SmallVec<[(Arc<Timeline>, u64); 2]>);

impl Marks {
    /// Whether every launch up to then is known to have ended.
    pub fn are_settled(&self) -> bool {
        self.0.iter().all(|(timeline, tick)| timeline.settled() >= *tick)
    }

    /// For when the work that the stream had at that moment has ended.
    pub fn settle(&self) {
        self.0.iter().for_each(|(timeline, tick)| timeline.scan(*tick));
    }
}

#[test]
fn a_window_has_the_bit_of_each_tick_in_it() {
    for (settled, last) in [(0, 0), (0, 1), (5, 3), (60, 70), (1, 64), (7, 71), (7, 1000)] {
        assert_eq!(window(settled, last), (settled + 1..=last).fold(0, |bits, tick| bits | bit(tick)));
    }
}
