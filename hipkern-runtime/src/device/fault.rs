//! The host's side of `hipkern/fault.h`: records that kernels fill in, and waits read.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use once_cell::sync::OnceCell;

use super::Device;
use crate::driver::cpu::check;
use crate::driver::{Handle, Pattern};
use crate::error::{Fault, FaultKind, Location, Result, Thread};
use crate::program::SourceMap;
use crate::sync::lock;

/// What an error says about a kernel. Streams and records hold only its number.
pub(crate) struct Label {
    pub name: String,
    /// The places of the kernel's checks, by the numbers that its code has for them.
    pub sites: Vec<Location>,
}

static LABELS: Mutex<Vec<Arc<Label>>> = Mutex::new(Vec::new());

/// The number of this label. Equal labels share one, so loading a module again costs nothing.
pub(crate) fn intern(new: Label) -> u32 {
    let mut labels = lock(&LABELS);
    let index = labels.iter().position(|old| old.name == new.name && old.sites == new.sites).unwrap_or_else(|| {
        labels.push(Arc::new(new));
        labels.len() - 1
    });
    index as u32
}

pub(super) fn label(number: u32) -> Arc<Label> {
    let unknown = || Arc::new(Label { name: "?".into(), sites: Vec::new() });
    lock(&LABELS).get(number as usize).cloned().unwrap_or_else(unknown)
}

/// `fault_checked` of `hipkern/fault.h`.
const CHECKED: u32 = 3;

#[derive(Default)]
#[repr(C)]
struct Record {
    claim: u64,
    filled: AtomicU32,
    kind: u32,
    kernel: u32,
    site: u32,
    first: u64,
    second: u64,
    has_thread: AtomicU32,
    block: [u32; 3],
    thread: [u32; 3],
}

/// What a kernel is given, to report to.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Sink {
    record: u64,
    kernel: u32,
    pub shared_bytes: u32,
}

/// A record that is not in use, or will not be once its event is reached.
pub(super) struct Spare {
    record: u64,
    busy_until: Option<Handle>,
}

/// A record in use.
pub(crate) struct Slot {
    device: Device,
    /// The address of a [`Record`] in pinned memory, which is never freed.
    record: u64,
    /// For a module's slot, where its `assert`s are.
    map: Option<SourceMap>,
    busy_until: Mutex<Option<Handle>>,
}

impl Slot {
    pub(super) fn new(device: Device, map: Option<SourceMap>) -> Result<Arc<Self>> {
        let mut spares = lock(&device.0.spare_records);
        // SAFETY: the events are live until they are destroyed here.
        let is_done = |event| unsafe { device.driver().event_is_done(event) }.unwrap_or(false);
        let Spare { record, busy_until } = match spares.iter().position(|spare| spare.busy_until.is_none_or(is_done)) {
            Some(index) => spares.swap_remove(index),
            None => more_records(device, &mut spares)?,
        };
        drop(spares);
        if let Some(event) = busy_until {
            // SAFETY: as above.
            _ = unsafe { device.driver().destroy_event(event) };
        }
        let slot = Self { device, record, map, busy_until: Mutex::new(None) };
        slot.take()?;
        Ok(Arc::new(slot))
    }

    pub(super) fn sink(&self, kernel: u32) -> Sink {
        Sink { record: self.record, kernel, shared_bytes: 0 }
    }

    /// The fault in the record, if there is one. The record is then ready for the next.
    fn take(&self) -> Result<Option<Fault>> {
        let record = self.record as *const Record;
        // SAFETY: the record is never freed. The device writes `filled` last, and nothing more
        // until the claim is cleared.
        let found = unsafe {
            if (*record).filled.load(Ordering::Relaxed) == 0 || (*record).filled.swap(0, Ordering::Acquire) == 0 {
                return Ok(None);
            }
            let found = record.read_volatile();
            (*record).has_thread.store(0, Ordering::Relaxed);
            found
        };
        // SAFETY: the claim is a word of device memory that is never freed.
        self.device.serve(|driver, stream| unsafe { driver.fill(found.claim, Pattern::U32(0), 4, stream) })?;
        let label = label(found.kernel);
        if let Some(fault) = (found.kind == CHECKED).then(|| check::redeem(found.first)).flatten() {
            return Ok(Some(Fault { kernel: label.name.clone(), ..fault }));
        }
        let location = match &self.map {
            Some(map) => map.locate_hashed(found.first, found.site),
            None => label.sites.get(found.site as usize).cloned(),
        };
        Ok(Some(Fault {
            kernel: label.name.clone(),
            location,
            kind: FaultKind::from_code(found.kind, found.first, found.second),
            thread: (found.has_thread.into_inner() != 0).then_some(Thread { block: found.block, index: found.thread }),
        }))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        lock(&self.device.0.spare_records)
            .push(Spare { record: self.record, busy_until: lock(&self.busy_until).take() });
    }
}

/// Makes a batch of records, since pinned memory is slow to get and freeing it stalls the device.
fn more_records(device: Device, spares: &mut Vec<Spare>) -> Result<Spare> {
    const COUNT: usize = 64;
    // SAFETY: the fill covers what was just allocated.
    let claims = device.serve(|driver, stream| unsafe {
        let claims = driver.allocate(4 * COUNT, stream)?;
        driver.fill(claims, Pattern::U32(0), 4 * COUNT, stream).map(|()| claims)
    })?;
    let records = device.driver().allocate_host(size_of::<Record>() * COUNT)? as *mut Record;
    let spare = |index: usize| {
        let claim = claims + 4 * index as u64;
        let record = records.wrapping_add(index);
        // SAFETY: the index is inside the new allocation.
        unsafe { record.write(Record { claim, ..Record::default() }) };
        Spare { record: record as u64, busy_until: None }
    };
    spares.extend((1..COUNT).map(spare));
    Ok(spare(0))
}

/// The records that a stream's waits look at.
#[derive(Default)]
pub(crate) struct Watch {
    /// The one that its own launches report to.
    own: OnceCell<Arc<Slot>>,
    /// Those of modules and graphs, each with the kernels that may have filled it.
    others: Mutex<Vec<(Arc<Slot>, Vec<u32>)>>,
}

impl Watch {
    #[inline]
    pub(super) fn own(&self, device: Device) -> Result<&Arc<Slot>> {
        self.own.get_or_try_init(|| Slot::new(device, None))
    }

    pub(super) fn add(&self, slot: &Arc<Slot>, kernels: &[u32]) {
        let mut others = lock(&self.others);
        let index = others.iter().position(|(other, _)| Arc::ptr_eq(other, slot)).unwrap_or_else(|| {
            others.push((slot.clone(), Vec::new()));
            others.len() - 1
        });
        let known = &mut others[index].1;
        known.retain(|kernel| !kernels.contains(kernel));
        known.extend(kernels);
    }

    /// Watches all that `other` does.
    pub(super) fn add_all(&self, other: &Watch) {
        other.own.get().inspect(|slot| self.add(slot, &[]));
        lock(&other.others).iter().for_each(|(slot, kernels)| self.add(slot, kernels));
    }

    /// Returns the first fault that has been recorded.
    pub(super) fn check(&self) -> Result<()> {
        if let Some(fault) = self.own.get().map(|slot| slot.take()).transpose()?.flatten() {
            return Err(fault.into());
        }
        let mut others = lock(&self.others);
        for (slot, kernels) in others.iter_mut() {
            let (fault, suspects) = (slot.take()?, kernels.clone());
            kernels.drain(..kernels.len().saturating_sub(1));
            if let Some(mut fault) = fault {
                // All kernels of a module share its record.
                if slot.map.is_some() {
                    fault.kernel =
                        suspects.iter().map(|kernel| label(*kernel).name.clone()).collect::<Vec<_>>().join("` or `");
                }
                return Err(fault.into());
            }
        }
        others.retain(|(slot, _)| Arc::strong_count(slot) > 1);
        Ok(())
    }

    /// Keeps its own record from being used again until the work now on `stream` has ended.
    pub(super) fn retire(&mut self, stream: Handle) {
        if let Some(slot) = self.own.take() {
            // SAFETY: the caller's stream is still live.
            match unsafe { slot.device.driver().record_event(stream, false) } {
                Ok(event) => *lock(&slot.busy_until) = Some(event),
                Err(_) => std::mem::forget(slot),
            }
        }
    }
}
