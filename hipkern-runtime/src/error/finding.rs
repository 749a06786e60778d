//! The threads and the memory that a fault of the checker names.

use std::fmt;

use super::Location;

/// One thread of a launch.
///
/// [`Fault`](crate::Fault) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Thread {
    /// Its `blockIdx`.
    pub block: [u32; 3],
    /// Its `threadIdx`.
    pub index: [u32; 3],
}

/// The earlier of two accesses that race.
///
/// ```
/// use hipkern::prelude::*;
/// use hipkern::{FaultKind, Settings, inspect::MemoryKind};
///
/// #[hip_kernel(block = 2)]
/// fn race(x: &mut [u32]) {
///     x[1] = gpu::index() as u32;
/// }
///
/// let mut settings = Settings::current()?;
/// settings.check = true; // as HIPKERN_CHECK=1 does
/// settings.apply();
/// let stream = Device::open("cpu")?.stream()?;
/// let mut x = stream.zeros(3)?;
/// race(stream.grid(1), &mut x)?;
/// let error = x.to_vec().unwrap_err();
/// let FaultKind::Race { memory, other, .. } = &error.fault().unwrap().kind else { panic!("{error}") };
/// assert!(other.write && !other.atomic);
/// assert_eq!((memory.kind, memory.offset, memory.bytes), (MemoryKind::Buffer, 4, 12));
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Access {
    /// Who made it.
    pub thread: Thread,
    /// Its line, if that is known.
    pub location: Option<Location>,
    /// Whether it wrote.
    pub write: bool,
    /// Whether it was atomic or `volatile`.
    pub atomic: bool,
}

/// A place in or near a piece of memory.
///
/// [`Access`] has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// What sort of memory it is.
    pub kind: MemoryKind,
    /// The name that C++ source gives it, if any.
    pub name: Option<String>,
    /// Its size in bytes.
    pub bytes: u64,
    /// The place, in bytes from its start.
    pub offset: i64,
}

/// What a [`Memory`] is.
///
/// [`Access`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MemoryKind {
    /// A whole buffer, or what a kernel got from `malloc`.
    Buffer,
    /// A shared array or variable, or a block's dynamic shared memory.
    Shared,
    /// A `__device__` or `__constant__` variable.
    Variable,
}

impl fmt::Display for Thread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [index, block] = [self.index, self.block].map(|[x, y, z]| format!("({x}, {y}, {z})"));
        write!(f, "thread {index} of block {block}")
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verb, manner) = (if self.write { "wrote" } else { "read" }, if self.atomic { " atomically" } else { "" });
        write!(f, "{} {verb}{manner}", self.thread)?;
        self.location.iter().try_for_each(|at| write!(f, " at {at}"))
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            MemoryKind::Buffer => "a buffer",
            MemoryKind::Shared => "shared memory",
            MemoryKind::Variable => "the variable",
        };
        let name = self.name.as_ref().map_or(String::new(), |name| format!(" `{name}`"));
        write!(f, "byte {} of {what}{name} of {} bytes", self.offset, self.bytes)
    }
}
