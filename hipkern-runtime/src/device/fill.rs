//! Fills, by the driver's patterns and by copies. No data comes from the host's memory, so the host never waits.

use super::access::Mode;
use super::command::Command;
use super::{DeviceSliceMut, Region, Stream};
use crate::driver::Pattern;
use crate::error::Result;
use crate::types::Plain;

/// The most bytes of device memory that are filled to be copied into the host's.
const MOST_STAGED: usize = 16 << 20;

impl Stream {
    /// Sets every element of `to` to `value`. It returns at once.
    ///
    /// # Errors
    ///
    /// If `to` is on another device, or the device has failed.
    pub fn fill<T: Plain>(&self, to: &mut impl DeviceSliceMut<T>, value: T) -> Result<()> {
        let to = to.region();
        self.owns(&to, || "the buffer".into())?;
        self.fill_bytes(to, &bytes_of(&value))
    }

    /// `element` divides `to`.
    pub(super) fn fill_bytes(&self, to: Region, element: &[u8]) -> Result<()> {
        if to.bytes == 0 {
            return Ok(());
        } else if to.allocation.is_open_to_host() {
            return self.fill_through_device(to, element);
        }
        let commands = match pattern_of(element, to.address) {
            Some(pattern) => smallvec::smallvec![Command::Fill { to: to.address, pattern, bytes: to.bytes }],
            None => spread(element, to),
        };
        // SAFETY: every range is inside `to`.
        unsafe { self.submit(&[to.access(Mode::Write)], &commands) }
    }

    /// A driver does a copy within the host's memory itself, once the stream has drained.
    fn fill_through_device(&self, to: Region, element: &[u8]) -> Result<()> {
        let staged = self.allocate::<u8>(to.bytes.min(MOST_STAGED.next_multiple_of(element.len())))?;
        let from = staged.whole();
        self.fill_bytes(from, element)?;
        let copy = |done: usize| Command::Copy {
            to: to.address + done as u64,
            from: from.address,
            bytes: from.bytes.min(to.bytes - done),
        };
        let commands = Vec::from_iter((0..to.bytes).step_by(from.bytes).map(copy));
        // SAFETY: every range is inside one of the two.
        unsafe { self.submit(&[from.access(Mode::Read), to.access(Mode::Write)], &commands) }
    }
}

type Commands = smallvec::SmallVec<[Command; 1]>;

/// Writes the first `element` of `to` in small pieces, and doubles it by copies.
fn spread(element: &[u8], to: Region) -> Commands {
    let width = 1 << (to.address | element.len() as u64 | 4).trailing_zeros();
    let pieces = Vec::from_iter(element.chunks(width));
    let mut commands = Commands::new();
    let mut done = 0;
    for run in pieces.chunk_by(|one, next| one == next) {
        let at = to.address + done as u64;
        let pattern = pattern_of(run[0], at).expect("a piece is as wide as a pattern, and aligned");
        commands.push(Command::Fill { to: at, pattern, bytes: run.len() * width });
        done += run.len() * width;
    }
    while done < to.bytes {
        let bytes = done.min(to.bytes - done);
        commands.push(Command::Copy { to: to.address + done as u64, from: to.address, bytes });
        done += bytes;
    }
    commands
}

/// With zeros for its padding.
fn bytes_of<T: Plain>(value: &T) -> smallvec::SmallVec<[u8; 16]> {
    let mut bytes = smallvec::smallvec![0; size_of::<T>()];
    let mut take = |range: std::ops::Range<usize>| {
        let part: &mut [u8] = &mut bytes[range.clone()];
        // SAFETY: the range is inside the value, as it is inside its copy, and is not padding.
        part.copy_from_slice(unsafe {
            std::slice::from_raw_parts(std::ptr::from_ref(value).cast::<u8>().add(range.start), range.len())
        });
    };
    if T::NO_PADDING {
        take(0..size_of::<T>());
    } else {
        T::describe().filled_bytes(0).into_iter().for_each(take);
    }
    bytes
}

/// The pattern that repeats to `bytes` at `address`, if they are that simple.
fn pattern_of(bytes: &[u8], address: u64) -> Option<Pattern> {
    let repeats = |width: usize| {
        address.is_multiple_of(width as u64) && bytes.chunks(width).all(|chunk| Some(chunk) == bytes.get(..width))
    };
    match *bytes {
        [a, ..] if repeats(1) => Some(Pattern::U8(a)),
        [a, b, c, d, ..] if repeats(4) => Some(Pattern::U32(u32::from_ne_bytes([a, b, c, d]))),
        [a, b, ..] if repeats(2) => Some(Pattern::U16(u16::from_ne_bytes([a, b]))),
        _ => None,
    }
}
