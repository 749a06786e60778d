//! File descriptors that a forked child must not keep open.
//!
//! A child's copy of a lock file would go on holding the lock, and its copy of a worker's socket
//! would keep that worker from seeing the parent end.

use std::ops::{Deref, DerefMut};
use std::os::fd::{AsRawFd, RawFd};
use std::sync::atomic::{AtomicI32, Ordering};

use super::Runtime;
use crate::sync::GrowingMap;

const FREE: RawFd = -1;

/// Slots that are each a descriptor or [`FREE`].
#[derive(Default)]
pub(super) struct Descriptors(GrowingMap<usize, AtomicI32>);

impl Descriptors {
    /// For the child, in which the owners of these descriptors are never used or dropped.
    pub fn close(&self) {
        for descriptor in self.0.iter().map(|(_, slot)| slot.swap(FREE, Ordering::Relaxed)).filter(|slot| *slot != FREE)
        {
            // SAFETY: it was open at the `fork`, and its owner is on a thread or in a runtime that is gone.
            unsafe { libc::close(descriptor) };
        }
    }
}

/// A file or socket that is closed in a forked child. Its owner must not call the user's code.
pub(crate) struct Uninherited<F>(F, &'static AtomicI32);

impl<F: AsRawFd> Uninherited<F> {
    pub fn new(file: F) -> Self {
        let slots = &Runtime::current().descriptors.0;
        let mut index = 0;
        loop {
            let slot = slots.get_or_insert(&index, || AtomicI32::new(FREE));
            if slot.compare_exchange(FREE, file.as_raw_fd(), Ordering::SeqCst, Ordering::Relaxed).is_ok() {
                return Self(file, slot);
            }
            index += 1;
        }
    }
}

impl<F> Drop for Uninherited<F> {
    fn drop(&mut self) {
        self.1.store(FREE, Ordering::SeqCst);
    }
}

impl<F> Deref for Uninherited<F> {
    type Target = F;

    fn deref(&self) -> &F {
        &self.0
    }
}

impl<F> DerefMut for Uninherited<F> {
    fn deref_mut(&mut self) -> &mut F {
        &mut self.0
    }
}
