//! The memory that a piece of work uses, and the locks that make ordering it and queueing it one step.
//!
//! Borrowing keeps conflicting uses of a buffer apart until each has been queued. A graph or a module
//! can use memory that it does not borrow, so such an allocation is *shared*, and each use takes its gate.

use std::ops::Range;
use std::sync::{Arc, MutexGuard};

use smallvec::SmallVec;

use super::allocation::{Allocation, Kind};
use crate::sync::lock;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mode {
    Read,
    /// A fault in it that has been reported is gone after this.
    Write,
    /// A kernel's, which may read it too. So a fault that only another thread's wait has reported stays.
    Update,
    /// As `Write`, where the work may well leave it alone. Its faults stay.
    MayWrite,
}

#[derive(Clone, Copy)]
pub(super) struct Access<'a> {
    pub allocation: &'a Arc<Allocation>,
    pub start: u64,
    pub end: u64,
    pub mode: Mode,
}

impl Access<'_> {
    #[inline]
    pub fn range(&self) -> Range<u64> {
        self.start..self.end
    }

    #[inline]
    pub fn is_whole(&self) -> bool {
        self.end - self.start == self.allocation.bytes as u64
    }

    #[inline]
    pub fn writes(&self) -> bool {
        self.mode != Mode::Read
    }

    /// A kernel that only reads its variables has none that a kernel can write, and so spoil.
    #[inline]
    pub fn carries_faults(&self) -> bool {
        match self.allocation.kind {
            Kind::Module(_) => false,
            Kind::Variables => self.writes(),
            _ => true,
        }
    }

    pub fn conflicts_with(&self, other: &Access) -> bool {
        let overlaps = self.start.max(other.start) < self.end.min(other.end);
        Arc::ptr_eq(self.allocation, other.allocation) && overlaps && (self.writes() || other.writes())
    }

    pub fn to_owned(self) -> OwnedAccess {
        OwnedAccess { allocation: self.allocation.clone(), range: self.range(), mode: self.mode }
    }
}

/// An [`Access`] that keeps its allocation alive.
#[derive(Clone)]
pub(super) struct OwnedAccess {
    pub allocation: Arc<Allocation>,
    pub range: Range<u64>,
    pub mode: Mode,
}

impl OwnedAccess {
    #[inline]
    pub fn get(&self) -> Access<'_> {
        Access { allocation: &self.allocation, start: self.range.start, end: self.range.end, mode: self.mode }
    }
}

/// The gates of some allocations, each with the number of the host's borrows of it.
///
/// They are taken in the order of their addresses, and ahead of any stream's lock.
pub(super) struct Gates<'a>(SmallVec<[MutexGuard<'a, usize>; 8]>);

impl<'a> Gates<'a> {
    /// Takes the gates of those of a few `accesses` that are shared, if any is.
    #[inline]
    pub fn of(accesses: impl Iterator<Item = Access<'a>> + Clone) -> Option<Self> {
        let shared = accesses.map(|access| access.allocation).filter(|allocation| allocation.is_shared());
        shared.clone().next()?;
        Some(crate::error::cold(|| {
            let mut all: SmallVec<[_; 8]> = shared.collect();
            all.sort_unstable_by_key(|allocation| Arc::as_ptr(allocation));
            all.dedup_by_key(|allocation| Arc::as_ptr(allocation));
            Self::in_order(all)
        }))
    }

    /// `allocations` are in the order of their addresses, each once.
    pub fn in_order(allocations: impl IntoIterator<Item = &'a Arc<Allocation>>) -> Self {
        Self(allocations.into_iter().map(|allocation| lock(&allocation.gate)).collect())
    }

    pub fn has_host_borrows(&self) -> bool {
        self.0.iter().any(|borrows| **borrows > 0)
    }
}
