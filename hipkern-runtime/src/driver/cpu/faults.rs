//! The faults that the host finds in a kernel, and their way to its stream.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use crate::driver::record::{ON_HOST, Record, Sink};
use crate::error::{Fault, FaultKind, Location, Thread};
use crate::runtime::Part;
use crate::sync::lock;

/// Faults by their tickets. A record has room only for a ticket.
#[derive(Default)]
struct Posted {
    faults: Mutex<BTreeMap<u64, Fault>>,
    tickets: AtomicU64,
}

impl Part for Posted {}

/// The fault with this ticket. It has no kernel's name yet.
pub(crate) fn look_up(ticket: u64) -> Option<Fault> {
    lock(&Posted::get().faults).get(&ticket).cloned()
}

pub(crate) fn forget(ticket: u64) {
    lock(&Posted::get().faults).remove(&ticket);
}

/// Does for `fault` what `record_fault` of `hipkern/fault.h` does in a kernel.
///
/// # Safety
///
/// The sink's record must be of the CPU device, and live.
pub(super) unsafe fn post(sink: Sink, fault: Fault) {
    let record = sink.record as *mut Record;
    // SAFETY: the caller's duty. The claim is a word of this process, and whoever takes it is the only one to
    // write the record, which nothing reads until it is filled.
    unsafe {
        if AtomicU32::from_ptr((*record).claim as *mut u32).swap(1, Ordering::Relaxed) == 0 {
            let ticket = Posted::get().tickets.fetch_add(1, Ordering::Relaxed);
            lock(&Posted::get().faults).insert(ticket, fault);
            (*record).kind = ON_HOST;
            (*record).kernel = sink.kernel;
            (*record).first = ticket;
            (*record).ticket = sink.ticket;
            (*record).filled.store(1, Ordering::Release);
        }
    }
}

/// How a launch has failed first, once it has. What its threads do after that proves nothing.
#[derive(Default)]
pub(super) struct FirstFault(Mutex<Option<Option<Fault>>>);

impl FirstFault {
    pub fn found(&self, kind: FaultKind, location: Option<Location>, thread: Option<Thread>) {
        lock(&self.0).get_or_insert(Some(Fault { kernel: String::new(), location, kind, thread, values: None }));
    }

    /// A thread has recorded a fault itself.
    pub fn recorded(&self) {
        lock(&self.0).get_or_insert(None);
    }

    pub fn take(&self) -> Option<Fault> {
        lock(&self.0).take().flatten()
    }
}
