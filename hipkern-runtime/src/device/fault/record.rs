//! The host's side of `hipkern/fault.h`: records that kernels fill in.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::abi::Scalar;
use crate::device::Device;
use crate::driver::Pattern;
use crate::driver::cpu::faults;
use crate::driver::record::{ON_HOST, Record, Sink};
use crate::error::{Fault, FaultKind, Result, Thread};
use crate::program::SourceMap;
use crate::sync::lock;

/// The word that a failing thread takes, and the one in which `gpu::grid_barrier` counts.
const CLAIM_BYTES: usize = 8;

/// The addresses of runs of records that are not in use. Those at index `n` have 2ⁿ records.
#[derive(Default)]
pub(in crate::device) struct SpareRecords(Mutex<[Vec<u64>; Records::MOST.ilog2() as usize + 1]>);

/// A run of records, in pinned memory that is never freed. It must outlive the kernels that report to it.
pub(in crate::device) struct Records {
    device: Device,
    start: u64,
    count: usize,
    /// Whether a fault has been read out of one, which then takes no other.
    is_spent: AtomicBool,
}

impl Records {
    /// One for each bit of a mask.
    pub const MOST: usize = u64::BITS as usize;

    /// Empty records for `launches` launches. Beyond [`MOST`](Self::MOST), they take turns.
    pub fn new(device: Device, launches: usize) -> Result<Self> {
        let count = launches.min(Self::MOST).next_power_of_two();
        let mut spare = lock(&device.0.spare_records.0);
        let spare = &mut spare[count.ilog2() as usize];
        let start = match spare.pop() {
            Some(start) => start,
            None => make_runs(device, count, spare)?,
        };
        Ok(Self { device, start, count, is_spent: AtomicBool::new(false) })
    }

    /// Empties those that were filled in. No kernel that reports to them may be in flight.
    pub fn clear(&self) -> Result<()> {
        (0..self.count).filter(|index| self.is_filled(*index)).try_for_each(|index| self.empty(index))?;
        self.is_spent.store(false, Ordering::Relaxed);
        Ok(())
    }

    /// Lets a record that is filled take another fault.
    pub fn empty(&self, index: usize) -> Result<()> {
        let record = self.at(index);
        // SAFETY: the record and its claim, in device memory, are never freed. No kernel writes to it until the claim is free.
        unsafe {
            if (*record).kind == ON_HOST {
                faults::forget((*record).first);
            }
            (&raw mut (*record).has_thread).write_volatile(0);
            (*record).filled.store(0, Ordering::Release);
            self.device.serve(|driver, stream| driver.fill((*record).claim, Pattern::U32(0), CLAIM_BYTES, stream))
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn is_spent(&self) -> bool {
        self.is_spent.load(Ordering::Relaxed)
    }

    #[inline]
    fn at(&self, index: usize) -> *mut Record {
        (self.start as *mut Record).wrapping_add(index & (self.count - 1))
    }

    /// The sink of the launch with the number `ticket`.
    #[inline]
    pub fn sink(&self, ticket: u64, kernel: u32, shared_bytes: u32) -> Sink {
        Sink { record: self.at(ticket as usize) as u64, kernel, shared_bytes, ticket: ticket as u32, first_thread: 0 }
    }

    #[inline]
    pub fn is_filled(&self, index: usize) -> bool {
        // SAFETY: the record is never freed.
        unsafe { (*self.at(index)).filled.load(Ordering::Acquire) != 0 }
    }

    /// The ticket and the fault in a record, if it has one. With a `map`, the records are a module's.
    pub fn read(&self, index: usize, map: Option<&SourceMap>) -> Option<(u32, Fault)> {
        if !self.is_filled(index) {
            return None;
        }
        self.is_spent.store(true, Ordering::Relaxed);
        // SAFETY: the record is never freed. The device writes `filled` last, and then nothing more.
        let found = unsafe { self.at(index).read_volatile() };
        let labels = &self.device.0.labels;
        let kernel = labels.name(found.kernel);
        if let Some(fault) = (found.kind == ON_HOST).then(|| faults::look_up(found.first)).flatten() {
            return Some((found.ticket, Fault { kernel, ..fault }));
        }
        let location = match map {
            Some(map) => map.locate_hashed(found.first, found.site),
            None => labels.site(found.kernel, found.site),
        };
        let kind = FaultKind::from_code(found.kind, found.first, found.second);
        let values = compared(found.kind, [found.first, found.second]);
        let thread = (found.has_thread != 0).then_some(Thread { block: found.block, index: found.thread_index() });
        Some((found.ticket, Fault { kernel, location, kind, thread, values }))
    }
}

impl Drop for Records {
    fn drop(&mut self) {
        if self.device.ready().and_then(|()| self.clear()).is_ok() {
            lock(&self.device.0.spare_records.0)[self.count.ilog2() as usize].push(self.start);
        }
    }
}

/// The two sides of a failed comparison, if `code` is that of one: see `fault_comparison`.
fn compared(code: u32, bits: [u64; 2]) -> Option<[String; 2]> {
    let of = *Scalar::ALL.get(code.checked_sub(64)? as usize)?;
    let spare = 64 - 8 * of.size().min(8);
    Some(bits.map(|bits| match of {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::F16 => format!("{:?}", half::f16::from_bits(bits as u16)),
        Scalar::Bf16 => format!("{:?}", half::bf16::from_bits(bits as u16)),
        Scalar::F32 => format!("{:?}", f32::from_bits(bits as u32)),
        Scalar::F64 => format!("{:?}", f64::from_bits(bits)),
        _ if of.is_signed() => ((bits << spare) as i64 >> spare).to_string(),
        _ => bits.to_string(),
    }))
}

/// Makes many runs of `count` records, since pinned memory is slow to get and freeing it stalls the
/// device. Gives one, and adds the rest to `spare`.
fn make_runs(device: Device, count: usize, spare: &mut Vec<u64>) -> Result<u64> {
    const BATCH: usize = 16 * Records::MOST;
    // SAFETY: the fill covers what was just allocated.
    let claims = device.serve(|driver, stream| unsafe {
        let claims = driver.allocate(CLAIM_BYTES * BATCH, stream)?;
        driver.fill(claims, Pattern::U32(0), CLAIM_BYTES * BATCH, stream).map(|()| claims)
    })?;
    let records = device.driver().allocate_host(size_of::<Record>() * BATCH)? as *mut Record;
    for index in 0..BATCH {
        // SAFETY: the index is inside the new allocation.
        unsafe {
            records.add(index).write(Record { claim: claims + (CLAIM_BYTES * index) as u64, ..Record::default() })
        };
    }
    spare.extend((count..BATCH).step_by(count).map(|index| records.wrapping_add(index) as u64));
    Ok(records as u64)
}
