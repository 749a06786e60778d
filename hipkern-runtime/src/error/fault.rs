//! A check that failed on the device.

use std::fmt;

use super::{Access, Location, Memory, MemoryKind, Thread};

/// A check that failed in a kernel. The thread ended there, on AMD with its wave, and the others went on.
///
/// ```
/// use hipkern::prelude::*;
///
/// #[hip_kernel(block = 4)]
/// fn mark(x: &mut [u32]) {
///     x[gpu::index()] = 1;
/// }
///
/// let stream = Device::best()?.stream()?;
/// let mut x = stream.zeros(3)?;
/// mark(stream.grid(1), &mut x)?; // the launch succeeds, and the read fails
/// let error = x.to_vec().unwrap_err();
/// let fault = error.fault().unwrap();
/// assert_eq!(fault.kind, hipkern::FaultKind::IndexOutOfRange { index: 3, len: 3 });
/// assert_eq!(fault.thread.unwrap().index, [3, 0, 0]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The kernel's name.
    pub kernel: String,
    /// The line that failed, if it is known.
    pub location: Option<Location>,
    /// What failed.
    pub kind: FaultKind,
    /// Who failed, if that is known.
    pub thread: Option<Thread>,
    /// The left and the right side, if a Rust body's assertion compared two numbers of up to 64 bits.
    pub values: Option<[String; 2]>,
}

/// What failed in a [`Fault`].
///
/// [`Fault`] has an example, and [`Access`] one of a race.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// The checker found two accesses that nothing orders, of which one writes and one is not atomic.
    #[non_exhaustive]
    Race {
        /// Where they met.
        memory: Memory,
        /// Whether this one wrote.
        write: bool,
        /// The earlier one.
        other: Access,
    },
    /// The checker found an access outside every buffer and array. It was not made.
    #[non_exhaustive]
    OutOfBounds {
        /// Its address.
        address: u64,
        /// Its size.
        bytes: u64,
        /// Whether it was a write.
        write: bool,
        /// The memory that it was probably meant for.
        near: Option<Memory>,
    },
    /// The checker found a read of shared memory that no thread of the block had written.
    #[non_exhaustive]
    UnwrittenShared {
        /// What was read.
        memory: Memory,
    },
    /// The CPU found a barrier that a live thread of the block did not reach.
    #[non_exhaustive]
    DivergentBarrier {
        /// That thread.
        other: Thread,
        /// The barrier at which it waited instead, if it did.
        waits_at: Option<Location>,
    },
    /// On the CPU, a thread ran out of stack. Its whole block ended there.
    StackOverflow,
    /// On the CPU, a thread went beyond the dynamic shared memory that its launch asked for.
    #[non_exhaustive]
    DynamicSharedOverrun {
        /// The byte that it reached.
        offset: u64,
        /// How many the launch asked for.
        bytes: u64,
    },
    /// An assertion was false.
    Assertion,
    /// An index was not below the length. No memory was touched.
    IndexOutOfRange {
        /// The index.
        index: u64,
        /// The length, in elements.
        len: u64,
    },
    /// A sub-slice ended beyond its slice.
    RangeOutOfRange {
        /// The end of the range.
        end: u64,
        /// The length, in elements.
        len: u64,
    },
    /// A sub-slice started after its end.
    RangeReversed {
        /// The start of the range.
        start: u64,
        /// Its end.
        end: u64,
    },
    /// The address of a typed load, store or cast was not aligned. No memory was touched.
    Misaligned {
        /// What it must be a multiple of.
        align: u64,
    },
    /// An integer was divided by zero.
    DivisionByZero,
    /// The least value of a signed integer was divided by -1.
    DivisionOverflow,
    /// `unwrap` or `expect` was called on `None`, or on an `Err`.
    UnwrapNone,
    /// A method got an argument for which it panics in Rust, as `step_by` does for 0.
    InvalidArgument,
    /// `panic!`, `unreachable!` or their like was reached.
    Panic,
    /// Integer arithmetic overflowed, in a crate that is built with overflow checks.
    Overflow,
    /// Threads of a block waited at different barriers.
    BarrierMismatch,
    /// A slice that was cast is no whole number of the new type.
    CastRemainder {
        /// Its size.
        bytes: u64,
        /// The size of that type.
        size: u64,
    },
    /// An index of a tensor was not below the size of its axis. No memory was touched.
    #[non_exhaustive]
    AxisOutOfRange {
        /// Which axis, from 0.
        axis: u32,
        /// The index.
        index: u64,
        /// The size of that axis.
        len: u64,
    },
    /// The elements of a tensor's row do not lie side by side, so it is no slice.
    #[non_exhaustive]
    StridedRow {
        /// How far apart they are.
        stride: u64,
    },
    /// A slice has more elements than the threads of a block load or store together.
    #[non_exhaustive]
    BlockTooSmall {
        /// That of the slice.
        len: u64,
        /// How many the threads hold.
        room: u64,
    },
}

impl FaultKind {
    /// Reads the codes of `fault_kind` in `hipkern/fault.h`.
    pub(crate) fn from_code(code: u32, first: u64, second: u64) -> Self {
        match code {
            // A load that starts inside its slice is reported by the first element that is not.
            2 => Self::IndexOutOfRange { index: first.max(second), len: second },
            16 => Self::RangeOutOfRange { end: first, len: second },
            17 => Self::RangeReversed { start: first, end: second },
            18 => Self::Misaligned { align: first },
            19 => Self::DivisionByZero,
            20 => Self::DivisionOverflow,
            21 => Self::UnwrapNone,
            22 => Self::InvalidArgument,
            23 => Self::Panic,
            24 => Self::Overflow,
            25 => Self::BarrierMismatch,
            26 => Self::CastRemainder { bytes: first, size: second },
            27 => Self::StridedRow { stride: first },
            28 => Self::BlockTooSmall { len: first, room: second },
            32..38 => Self::AxisOutOfRange { axis: code - 32, index: first, len: second },
            _ => Self::Assertion,
        }
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = |write: &bool| if *write { "writes" } else { "reads" };
        match self {
            Self::Race { memory, write, other } => {
                let fix = match memory.kind {
                    MemoryKind::Shared => "put a barrier between them, or use atomics",
                    _ => "give each thread its own element, or use atomics",
                };
                write!(f, "data race: it {} {memory}, which {other}; {fix}", verb(write))
            }
            Self::OutOfBounds { address, bytes, write, near } => {
                let place = near.as_ref().map_or(format!("{address:#x}, which is near no buffer"), Memory::to_string);
                write!(f, "out of bounds: it {} {bytes} bytes at {place}", verb(write))
            }
            Self::UnwrittenShared { memory } => {
                write!(f, "it reads {memory}, which nothing has written; shared memory starts with any contents")
            }
            Self::DivergentBarrier { other, waits_at } => {
                let instead = waits_at.as_ref().map_or("goes around it".into(), |at| format!("waits at {at}"));
                write!(f, "divergent barrier: it waits here, and {other} {instead}; move the barrier out of the branch")
            }
            Self::StackOverflow => {
                f.write_str("stack overflow; recurse less deeply, or move large local arrays to a buffer")
            }
            Self::DynamicSharedOverrun { offset, bytes } => write!(
                f,
                "it uses byte {offset} of dynamic shared memory, and the launch asked for {bytes} bytes; \
                 ask for enough with `.shared(..)`"
            ),
            Self::Assertion => f.write_str("assertion failed"),
            Self::IndexOutOfRange { index, len } => {
                write!(f, "index out of bounds: the len is {len} but the index is {index}")
            }
            Self::AxisOutOfRange { axis, index, len } => {
                write!(f, "index out of bounds on axis {axis}: its size is {len} but the index is {index}")
            }
            Self::StridedRow { stride } => {
                write!(f, "the elements of the row are {stride} apart, so it is no slice; index the tensor instead")
            }
            Self::BlockTooSmall { len, room } => {
                write!(
                    f,
                    "the slice has {len} elements, and the block holds {room}; take more threads, or more for each"
                )
            }
            Self::RangeOutOfRange { end, len } => {
                write!(f, "range end index {end} out of range for slice of length {len}")
            }
            Self::RangeReversed { start, end } => write!(f, "slice index starts at {start} but ends at {end}"),
            Self::Misaligned { align } => write!(f, "the address is not a multiple of {align}"),
            Self::DivisionByZero => f.write_str("attempt to divide by zero"),
            Self::DivisionOverflow => f.write_str("attempt to divide with overflow"),
            Self::UnwrapNone => f.write_str("called `unwrap` or `expect` on a `None` or an `Err`"),
            Self::InvalidArgument => f.write_str("the method cannot take this argument"),
            Self::Panic => f.write_str("explicit panic"),
            Self::Overflow => {
                f.write_str("attempt to compute with overflow; if that is meant, use a `wrapping_` method")
            }
            Self::BarrierMismatch => f.write_str(
                "other threads of the block wait at another barrier; take barriers and `gpu::block_` functions out of \
                 branches and loops that differ between threads",
            ),
            Self::CastRemainder { bytes, size } => {
                write!(
                    f,
                    "a slice of {bytes} bytes is no whole number of elements of {size}; use `gpu::cast_with_tail`"
                )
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
        if let Some(thread) = &self.thread {
            write!(f, " in {thread}")?;
        }
        write!(f, ": {}", self.kind)?;
        self.values.iter().try_for_each(|[left, right]| write!(f, ", with {left} on the left and {right} on the right"))
    }
}
