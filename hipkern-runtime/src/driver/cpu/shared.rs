//! Dynamic shared memory that ends where its launch said.

use std::ops::Range;
use std::sync::Mutex;

use super::pages::Pages;
use crate::error::{Result, error};
use crate::runtime::Part;
use crate::sync::lock;
use crate::target::cpu::SHARED_BYTES;

/// An index that is up to this far out still meets the guard.
const REACH: usize = 64 << 20;

/// As on GPUs. The bytes by which this rounds the size up hold [`MARK`], so that a write there shows.
const ALIGNMENT: usize = 16;
const MARK: u8 = 0xa5;

#[derive(Default)]
struct SpareAreas(Mutex<Vec<Pages>>);

impl Part for SpareAreas {}

/// That of the blocks which one host thread runs.
pub(super) struct DynamicShared {
    /// Only its drop takes them.
    pages: Option<Pages>,
    pub extent: Extent,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub start: usize,
    bytes: usize,
}

/// An access at `offset` of memory that has only `bytes`.
#[derive(Clone, Copy)]
pub(super) struct Overrun {
    pub offset: u64,
    pub bytes: u64,
}

impl Extent {
    fn slack(self) -> Range<usize> {
        self.start + self.bytes..self.start + self.bytes.next_multiple_of(ALIGNMENT)
    }

    /// `None` unless `address` is behind the memory.
    pub fn overrun_at(self, address: usize) -> Option<Overrun> {
        let offset = address.wrapping_sub(self.start);
        let is_behind = self.start != 0 && (self.bytes..REACH - SHARED_BYTES as usize).contains(&offset);
        is_behind.then_some(Overrun { offset: offset as u64, bytes: self.bytes as u64 })
    }
}

impl DynamicShared {
    /// `bytes` are within a block's limit.
    pub fn new(bytes: u32) -> Result<Self> {
        let spare = lock(&SpareAreas::get().0).pop();
        let pages = spare.map_or_else(|| Pages::starting_with(SHARED_BYTES as usize, REACH), Ok).map_err(|why| {
            error!(OutOfMemory, "no address space for dynamic shared memory: {why}; raise `ulimit -v`").with_source(why)
        })?;
        let guard = pages.range().start + SHARED_BYTES as usize;
        let extent = Extent { start: guard - (bytes as usize).next_multiple_of(ALIGNMENT), bytes: bytes as usize };
        // SAFETY: the slack is at the end of the usable pages, which nothing else has.
        unsafe { (extent.slack().start as *mut u8).write_bytes(MARK, extent.slack().len()) };
        Ok(Self { pages: Some(pages), extent })
    }

    /// A write that went too far, but not as far as the guard. No thread may be running.
    pub fn overrun(&self) -> Option<Overrun> {
        // SAFETY: as in `new`.
        let written = self.extent.slack().find(|&address| unsafe { (address as *const u8).read() } != MARK);
        self.extent.overrun_at(written?)
    }
}

impl Drop for DynamicShared {
    fn drop(&mut self) {
        lock(&SpareAreas::get().0).extend(self.pages.take());
    }
}
