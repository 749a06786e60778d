//! The memory that remembers accesses: three marks for each cell of a buffer that a launch touches.

use std::alloc::{self, Layout};

use super::Checker;
use super::abi::{Area, Mark};
use crate::runtime::Part;
use crate::sync::lock;

/// Marks that start as zeros. Only the pages that are touched cost memory.
pub(super) struct Marks(*mut Mark, usize);

// SAFETY: it owns its memory.
unsafe impl Send for Marks {}

impl Marks {
    fn new(count: usize) -> Option<Self> {
        // SAFETY: the size is not 0.
        let marks = unsafe { alloc::alloc_zeroed(Layout::array::<Mark>(count.max(1)).ok()?) };
        (!marks.is_null()).then(|| Self(marks.cast(), count.max(1)))
    }
}

impl Drop for Marks {
    fn drop(&mut self) {
        // SAFETY: this is the layout that `new` checked.
        unsafe { alloc::dealloc(self.0.cast(), Layout::array::<Mark>(self.1).unwrap_unchecked()) }
    }
}

/// Marks for use again, since new pages cost more than checking does.
#[derive(Default)]
pub(super) struct SpareMarks {
    spare: Vec<Marks>,
    /// No mark among them is of a later round.
    pub last_round: u32,
}

impl SpareMarks {
    pub fn take() -> Self {
        lock(&Checker::get().marks).take().filter(|spare| spare.last_round < u32::MAX / 2).unwrap_or_default()
    }

    pub fn leave(spare: Vec<Marks>, last_round: u32) {
        *lock(&Checker::get().marks) = Some(Self { spare, last_round });
    }

    /// Gives `area` cells of `1 << shift` bytes. Each inherits the marks of the larger cell that held it.
    ///
    /// # Safety
    ///
    /// Any tables that `area` has are valid, and not in use.
    pub unsafe fn divide(&mut self, area: &mut Area, shift: u32) -> Option<Marks> {
        let cells = area.bytes.div_ceil(1 << shift) as usize;
        let count = cells.checked_mul(3)?;
        let marks = match self.spare.iter().position(|marks| (count..count.saturating_mul(2)).contains(&marks.1)) {
            Some(index) => self.spare.swap_remove(index),
            None => Marks::new(count)?,
        };
        let tables = [0, 1, 2].map(|table| marks.0.wrapping_add(table * cells));
        for (old, new) in area.tables.into_iter().zip(tables).filter(|(old, _)| !old.is_null()) {
            for cell in 0..cells {
                // SAFETY: each table has a mark for each of its cells.
                unsafe {
                    let mark = *old.add(cell >> (area.shift - shift));
                    if mark.round > self.last_round {
                        *new.add(cell) = mark;
                    }
                }
            }
        }
        (area.tables, area.shift) = (tables, shift);
        Some(marks)
    }
}
