//! Runs of address space in which only a part can be touched.

use std::io;
use std::ops::Range;

pub(super) struct Pages(Range<usize>);

impl Pages {
    /// `bytes` of address space, aligned to that power of two, of which the last `usable` are memory.
    pub fn ending_in(usable: usize, bytes: usize) -> io::Result<Self> {
        Self::new(bytes, bytes - usable..bytes)
    }

    /// The same, with the memory at the start.
    pub fn starting_with(usable: usize, bytes: usize) -> io::Result<Self> {
        Self::new(bytes, 0..usable)
    }

    pub fn range(&self) -> Range<usize> {
        self.0.clone()
    }

    /// Only the pages that are touched cost memory. The ends of `usable` are multiples of 64 KiB.
    #[cfg(unix)]
    fn new(bytes: usize, usable: Range<usize>) -> io::Result<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: it asks for new address space, which nothing else knows of.
        let found = unsafe { libc::mmap(std::ptr::null_mut(), 2 * bytes, libc::PROT_NONE, flags, -1, 0) };
        if found == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let start = (found as usize).next_multiple_of(bytes);
        drop([Self(found as usize..start), Self(start + bytes..found as usize + 2 * bytes)]);
        let pages = Self(start..start + bytes);
        // SAFETY: the range is inside what was just mapped.
        match unsafe { libc::mprotect((start + usable.start) as _, usable.len(), libc::PROT_READ | libc::PROT_WRITE) } {
            0 => Ok(pages),
            _ => Err(io::Error::last_os_error()),
        }
    }

    #[cfg(not(unix))]
    fn new(_: usize, _: Range<usize>) -> io::Result<Self> {
        Err(io::Error::other("the CPU device needs Linux"))
    }
}

#[cfg(unix)]
impl Drop for Pages {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            // SAFETY: it owns the range.
            unsafe { libc::munmap(self.0.start as _, self.0.len()) };
        }
    }
}
