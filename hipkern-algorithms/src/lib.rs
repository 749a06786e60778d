//! Common algorithms for [hipkern], on AMD, NVIDIA and the CPU. All kernels are safe Rust.
//!
//! ```
//! use hipkern::prelude::*;
//!
//! let stream = Device::best()?.stream()?;
//! let mut keys = stream.upload(&[3u32, 1, 2])?;
//! let mut offsets = stream.zeros(3)?;
//! hipkern_algorithms::sort(&stream, &mut keys)?;
//! hipkern_algorithms::exclusive_sum(&stream, &keys, &mut offsets)?;
//! assert_eq!(offsets.to_vec()?, [0, 1, 3]);
//! # Ok::<(), hipkern::Error>(())
//! ```
//!
//! Each function takes buffers or views of any length, queues its work, and returns. So results stay on the device, and
//! all can be captured in a graph. The order of a float's operations depends only on the length and the kind of device,
//! so every run gives the same bits. Each takes some memory from the stream's pool.
//!
//! # Errors
//!
//! All fail as a launch does, and if lengths that must agree do not.

mod histogram;
mod matmul;
mod operation;
mod prefix;
pub mod random;
mod reduce;
mod scan;
mod select;
mod sort;

use std::array::from_fn;

use hipkern::prelude::*;
use hipkern::{Error, ErrorKind, Result};
pub use histogram::{Binning, Even, histogram};
pub use matmul::matmul;
pub use operation::{Max, Min, Operation, Sum};
pub use reduce::{arg_max, arg_min, reduce, sum};
pub use scan::{exclusive_scan, exclusive_sum, inclusive_scan, inclusive_sum};
pub use select::{Test, select};
pub use sort::{Key, sort, sort_by_key};

/// The threads of a block.
const THREADS: usize = 256;
/// A thread takes so many neighbours at a time, as `gpu::block_load` does, and has so many turns.
const NEIGHBOURS: usize = 4;
const TURNS: usize = 8;
const EACH: usize = NEIGHBOURS * TURNS;
/// The elements that a block has at a time.
const TILE: usize = THREADS * EACH;

/// With elements of more bytes than this, a thread has only one turn. More would spill kilobytes, and take minutes to compile.
const MOST_SMALL_BYTES: usize = 32;

/// Whether a kernel spills depends on the caller's types, and the caller could not follow the advice of a warning.
const ANY_SCRATCH: u32 = u32::MAX;

/// The most blocks of a reduction.
const MOST_RUNS: usize = 4096;
/// The lanes of a wave, in the kernels that state it.
const LANES: usize = 32;

/// This thread's share of a `tile` of at most `N` elements for each of `threads`. A wave has a run of them, which its lanes
/// take in turn. The last element stands for those that it lacks.
#[hip_device]
fn run_of_wave<T: Plain, const N: usize>(tile: &[T], threads: usize) -> [T; N] {
    let first = first_of_run(N);
    if tile.len() == N * threads {
        from_fn(|at| tile[first + at * LANES])
    } else {
        let mut own = [tile[tile.len() - 1]; N];
        #[unroll]
        for at in 0..N {
            if first + at * LANES < tile.len() {
                own[at] = tile[first + at * LANES];
            }
        }
        own
    }
}

/// The place of the first of those.
#[hip_device]
fn first_of_run(each: usize) -> usize {
    gpu::thread_rank() / LANES * LANES * each + gpu::lane()
}

/// In a graph, a kernel follows this sooner than it does a fill.
#[hip_kernel(elementwise)]
fn clear(word: &mut u64) {
    *word = 0;
}

/// Refuses an argument `name` that has not `wanted` elements.
fn has_length(name: &str, found: usize, wanted: usize) -> Result<()> {
    if found == wanted {
        return Ok(());
    }
    let message = format!("`{name}` has {found} elements, and needs {wanted}; take a view of that length");
    Err(Error::new(ErrorKind::InvalidInput, message))
}

/// The blocks for `len` elements, and how many whole tiles' worth each takes. It is the same on every device.
fn runs(len: usize) -> (usize, usize) {
    let each = len.div_ceil(TILE * MOST_RUNS).max(1) * TILE;
    (len.div_ceil(each), each)
}

/// As [`runs`], with this `tile`, for blocks of so many `threads` that count in their shared memory. There are just enough to fill the device.
fn counting_runs(stream: &Stream, len: usize, threads: usize, tile: usize) -> (usize, usize) {
    /// So many threads for each multiprocessor.
    const RESIDENT: usize = 2048;
    /// A block's counts have 32 bits.
    const MOST_IN_A_RUN: usize = 1 << 31;
    let wanted = RESIDENT / threads * stream.device().limits().multiprocessors as usize;
    let each = len.div_ceil(wanted).clamp(1, MOST_IN_A_RUN).next_multiple_of(tile);
    (len.div_ceil(each), each)
}
