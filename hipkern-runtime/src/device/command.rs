//! Copies and fills, as data that can be recorded.

use super::profile::Work;
use crate::driver::{BoxCopy, Driver, Handle, Pattern};
use crate::error::Result;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Command {
    Copy {
        to: u64,
        from: u64,
        bytes: usize,
    },
    /// Between two devices, whose `contexts` are those of `to` and of `from`.
    CopyBetween {
        to: u64,
        from: u64,
        bytes: usize,
        contexts: [Handle; 2],
    },
    CopyBox(BoxCopy),
    Fill {
        to: u64,
        pattern: Pattern,
        bytes: usize,
    },
}

impl Command {
    /// What `commands` are to a profile. A fill may be made of copies.
    pub fn work(commands: &[Self]) -> Work {
        let bytes = |command: &Self| match command {
            Self::Copy { bytes, .. } | Self::CopyBetween { bytes, .. } | Self::Fill { bytes, .. } => *bytes,
            Self::CopyBox(copy) => copy.sides.iter().product(),
        };
        let name = if matches!(commands, [Self::Fill { .. }, ..]) { "fill" } else { "copy" };
        Work::Other(name, commands.iter().map(bytes).sum())
    }

    /// # Safety
    ///
    /// The stream must be the driver's, and the memory valid until the work has ended.
    pub unsafe fn run(self, driver: &dyn Driver, stream: Handle) -> Result<()> {
        // SAFETY: the caller's duty.
        unsafe {
            match self {
                Self::Copy { to, from, bytes } => driver.copy(to, from, bytes, stream),
                Self::CopyBetween { to, from, bytes, contexts } => {
                    driver.copy_between(to, from, bytes, contexts, stream)
                }
                Self::CopyBox(copy) => driver.copy_box(&copy, stream),
                Self::Fill { to, pattern, bytes } => driver.fill(to, pattern, bytes, stream),
            }
        }
    }
}
