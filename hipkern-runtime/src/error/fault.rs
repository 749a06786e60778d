//! A check that failed on the device.

use std::fmt;

use super::Location;

/// A check that failed in a kernel. The thread ended there, on AMD with its wave, and the others went on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The kernel's name.
    pub kernel: String,
    /// The line that failed, if it is known.
    pub location: Option<Location>,
    /// What failed.
    pub kind: FaultKind,
}

/// What failed in a [`Fault`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// An assertion was false.
    Assertion,
    /// An index was not below the length. No memory was touched.
    IndexOutOfRange {
        /// The index.
        index: u64,
        /// The length, in elements.
        len: u64,
    },
}

impl FaultKind {
    /// Reads the codes of `fault_kind` in `hipkern/fault.h`.
    pub(crate) fn from_code(code: u32, first: u64, second: u64) -> Self {
        match code {
            2 => Self::IndexOutOfRange { index: first, len: second },
            _ => Self::Assertion,
        }
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Assertion => f.write_str("assertion failed"),
            Self::IndexOutOfRange { index, len } => {
                write!(f, "index out of bounds: the len is {len} but the index is {index}")
            }
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kernel `{}` failed", self.kernel)?;
        if let Some(at) = &self.location {
            write!(f, " at {at}")?;
        }
        write!(f, ": {}", self.kind)
    }
}
