//! The CPU device's memory, which is the process's own.

use std::alloc::{self, Layout};

use super::check::note_buffer;
use crate::driver::{BoxCopy, Pattern, Pitched};
use crate::error::{Result, error};

/// As on GPUs, so that kernels may load vectors from the start of a buffer.
const ALIGNMENT: usize = 256;

/// Available and total bytes.
pub(super) fn available() -> Result<(usize, usize)> {
    let text = std::fs::read_to_string("/proc/meminfo").unwrap_or_default();
    let field = |name| Some(text.split_once(name)?.1.split_whitespace().next()?.parse::<usize>().ok()? << 10);
    field("MemAvailable:").zip(field("MemTotal:")).ok_or_else(|| error!(Unsupported, "/proc/meminfo cannot be read"))
}

/// Linux promises more than it has, and kills the process that then touches it.
pub(crate) fn host_has_room(bytes: usize) -> bool {
    bytes < 64 << 20 || available().map_or(true, |(free, _)| bytes <= free)
}

pub(super) fn allocate(bytes: usize) -> Result<u64> {
    let layout = Layout::from_size_align(bytes.max(1), ALIGNMENT).ok().filter(|_| host_has_room(bytes));
    // SAFETY: the size is not 0.
    let address = layout.map_or(0, |layout| unsafe { alloc::alloc(layout) } as u64);
    if address == 0 {
        return Err(error!(OutOfMemory, "the system has not that much memory"));
    }
    note_buffer(address, Some(bytes as u64));
    Ok(address)
}

/// # Safety
///
/// The memory must come from [`allocate`] with that size, and be out of use.
pub(super) unsafe fn free(address: u64, bytes: usize) {
    note_buffer(address, None);
    // SAFETY: this is the layout that `allocate` checked.
    unsafe { alloc::dealloc(address as *mut u8, Layout::from_size_align_unchecked(bytes.max(1), ALIGNMENT)) }
}

/// # Safety
///
/// The rows must be valid.
pub(super) unsafe fn copy_box(&BoxCopy { to, from, sides: [bytes, rows, slices] }: &BoxCopy) {
    for (slice, row) in (0..slices).flat_map(|slice| (0..rows).map(move |row| (slice, row))) {
        let start = |of: Pitched| (of.address as usize + (slice * of.rows + row) * of.pitch) as *mut u8;
        // SAFETY: the caller's duty.
        unsafe { start(to).copy_from(start(from), bytes) };
    }
}

/// # Safety
///
/// The memory must be valid, and aligned to the pattern's size.
pub(super) unsafe fn fill(to: u64, pattern: Pattern, bytes: usize) {
    unsafe fn repeat<T: Copy>(to: u64, value: T, bytes: usize) {
        // SAFETY: the caller's duty.
        (0..bytes / size_of::<T>()).for_each(|index| unsafe { (to as *mut T).add(index).write(value) });
    }
    // SAFETY: the caller's duty.
    unsafe {
        match pattern {
            Pattern::U8(value) => (to as *mut u8).write_bytes(value, bytes),
            Pattern::U16(value) => repeat(to, value, bytes),
            Pattern::U32(value) => repeat(to, value, bytes),
        }
    }
}
