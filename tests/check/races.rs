//! Races, and reads of shared memory that nothing wrote. `mended` takes the bug out of each kernel.

use hipkern::FaultKind;
use hipkern::prelude::*;

use crate::support::{Outcome, Trial, device_tests};
use crate::{fault, line_of, on_cpu};

const HERE: &str = include_str!("races.rs");

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![on_cpu => missing_barrier, plain_add, mixed_sizes, waves, fences, grid_barriers, unwritten, graphs]
}

/// With `mended` at 0 it lacks both barriers, and at 1 only the second.
#[hip_kernel(block = (8, 8))]
unsafe fn reverse(x: &mut [u32], mended: u32) {
    hip!(
        r#"
        __shared__ unsigned tile[64];
        unsigned t = threadIdx.y * 8 + threadIdx.x, i = blockIdx.x * 64 + t;
        tile[t] = x[i];
        if (mended > 0) __syncthreads();
        x[i] = tile[63 - t];
        if (mended > 1) __syncthreads();
        tile[t] = 0;
        "#
    )
}

fn missing_barrier(stream: &Stream) -> Outcome {
    let mut x = stream.upload(&Vec::from_iter(0..128))?;
    unsafe { reverse(stream.grid(2), &mut x, 2)? };
    assert!(x.to_vec()?.into_iter().eq((0..64).rev().chain((64..128).rev())));

    unsafe { reverse(stream.grid(2), &mut x, 0)? };
    let found = fault(stream, HERE, "tile[t] = x[i]", &["`reverse`", "shared memory `tile` of 256", "barrier"]);
    let FaultKind::Race { memory, write: true, other, .. } = found.kind else { panic!("{found}") };
    assert_eq!((found.thread.unwrap().index, other.thread.index, memory.offset), ([0, 4, 0], [7, 3, 0], 128));
    assert_eq!(other.location.unwrap().line, line_of(HERE, "x[i] = tile[63 - t]"));

    unsafe { reverse(stream.grid(2), &mut x, 1)? };
    fault(stream, HERE, "x[i] = tile[63 - t]", &["data race"]);
    Ok(stream.synchronize()?)
}

#[hip_kernel]
unsafe fn total(sum: *mut f32, mended: u32) {
    hip!(
        r#"
        if (mended == 0) *sum += 1;
        if (mended == 1 && blockIdx.x + threadIdx.x == 0) *sum = 0;
        if (mended > 0) atomicAdd(sum, 1.f);
        "#
    )
}

fn plain_add(stream: &Stream) -> Outcome {
    let mut sum = stream.zeros::<f32>(1)?;
    for _ in 0..2 {
        unsafe { total(stream.grid(3).block(50), &mut sum, 2)? };
    }
    assert_eq!(sum.to_vec()?, [300.0]);
    unsafe { total(stream.grid(1).block(2), &mut sum, 0)? };
    fault(stream, HERE, "*sum += 1", &["in thread (1, 0, 0) of block (0, 0, 0)", "a buffer of 4 bytes", "atomics"]);
    unsafe { total(stream.grid((1, 2)).block(1), &mut sum, 0)? };
    fault(
        stream,
        HERE,
        "*sum += 1",
        &["in thread (0, 0, 0) of block (0, 1, 0)", "which thread (0, 0, 0) of block (0, 0, 0)"],
    );
    unsafe { total(stream.grid(2).block(1), &mut sum, 1)? };
    fault(stream, HERE, "atomicAdd(sum", &["data race", "block (0, 0, 0) wrote at"]);
    Ok(())
}

#[hip_kernel]
unsafe fn pack(x: *mut u8, mended: u32) {
    hip!(
        r#"
        unsigned t = threadIdx.x;
        if (t == 0) *(unsigned long long*)x = 0;
        if (t == 1) memset(x + 8, 1, mended ? 2 : 3);
        if (t > 1) x[8 + t] = t;
        if (t == 5 && mended == 1) x[7] = 9;
        "#
    )
}

fn mixed_sizes(stream: &Stream) -> Outcome {
    let mut x = stream.zeros::<u8>(16)?;
    unsafe { pack(stream.grid(1).block(8), &mut x, 2)? };
    assert_eq!(x.to_vec()?[7..], [0, 1, 1, 2, 3, 4, 5, 6, 7]);
    unsafe { pack(stream.grid(1).block(8), &mut x, 1)? };
    fault(stream, HERE, "x[7] = 9", &["byte 7", "which thread (0, 0, 0)"]);
    unsafe { pack(stream.grid(1).block(8), &mut x, 0)? };
    fault(stream, HERE, "x[8 + t] = t", &["byte 10", "which thread (1, 0, 0)"]);
    Ok(())
}

#[hip_kernel(block = 128)]
unsafe fn exchange(x: &mut [u32], distance: u32, rewrite: bool) {
    hip!(
        r#"
        struct Word { __device__ Word() {} unsigned bits; };
        __shared__ Word constructed[2];
        if (threadIdx.x < 2) constructed[threadIdx.x].bits = 0;
        __shared__ unsigned slots[128], common;
        if (threadIdx.x == 0) common = 1;
        __syncthreads();
        slots[threadIdx.x] = threadIdx.x * common;
        __syncwarp();
        x[threadIdx.x] = slots[threadIdx.x ^ distance];
        if (rewrite && threadIdx.x == 0) common = 2;
        "#
    )
}

fn waves(stream: &Stream) -> Outcome {
    let (mut x, lanes) = (stream.zeros::<u32>(128)?, stream.device().wave_size());
    unsafe { exchange(stream.grid(1), &mut x, lanes / 2, false)? };
    assert!(x.to_vec()?.into_iter().eq((0..128).map(|t| t ^ (lanes / 2))));
    unsafe { exchange(stream.grid(1), &mut x, lanes, false)? };
    fault(stream, HERE, "= slots[threadIdx.x ^ distance]", &["`slots`"]);
    unsafe { exchange(stream.grid(1), &mut x, 1, true)? };
    fault(stream, HERE, "common = 2", &["`common`", "read at"]);
    Ok(())
}

/// The last block to finish adds up what the others left.
#[hip_kernel(preamble = "__device__ unsigned parts[4];")]
unsafe fn gather(done: &mut [u32], mended: bool) {
    hip!(
        r#"
        parts[blockIdx.x] = blockIdx.x + 1;
        if (mended) __threadfence();
        if (atomicInc(&done[0], 3) == 3)
            done[1] = parts[0] + parts[1] + parts[2] + parts[3];
        "#
    )
}

fn fences(stream: &Stream) -> Outcome {
    let mut done = stream.zeros::<u32>(2)?;
    unsafe { gather(stream.grid(4).block(1), &mut done, true)? };
    assert_eq!(done.to_vec()?, [0, 10]);
    unsafe { gather(stream.grid(4).block(1), &mut done, false)? };
    fault(stream, HERE, "done[1] = parts[0]", &["the variable `parts`"]);
    Ok(())
}

#[hip_kernel(includes("<hip/hip_cooperative_groups.h>"))]
unsafe fn relay(x: &mut [u32], mended: bool) {
    hip!(
        r#"
        __shared__ unsigned own;
        own = x[blockIdx.x] = blockIdx.x + 1; if (mended) cooperative_groups::this_grid().sync(); x[2 + blockIdx.x] = own * 10 + x[(blockIdx.x + 1) % gridDim.x];
        "#
    )
}

fn grid_barriers(stream: &Stream) -> Outcome {
    let mut x = stream.zeros::<u32>(4)?;
    unsafe { relay(stream.grid(2).block(1).cooperative(), &mut x, true)? };
    assert_eq!(x.to_vec()?, [1, 2, 12, 21]);
    unsafe { relay(stream.grid(2).block(1).cooperative(), &mut x, false)? };
    fault(stream, HERE, "own = x[blockIdx.x]", &["data race"]);
    Ok(())
}

/// Only the first `cleared` blocks clear their counters, so a later one would see what they left.
#[hip_kernel]
unsafe fn tally(x: &mut [u32], cleared: u32, atomic: bool) {
    hip!(
        r#"
        extern __shared__ unsigned counts[];
        if (blockIdx.x < cleared) counts[threadIdx.x] = 0;
        __syncthreads();
        if (atomic) atomicAdd(&counts[0], 1u);
        __syncthreads();
        x[blockIdx.x * 4 + threadIdx.x] = counts[threadIdx.x];
        "#
    )
}

fn unwritten(stream: &Stream) -> Outcome {
    let (mut x, launch) = (stream.zeros::<u32>(8)?, || stream.grid(2).block(4).shared(16));
    unsafe { tally(launch(), &mut x, 2, true)? };
    assert_eq!(x.to_vec()?, [4, 0, 0, 0, 4, 0, 0, 0]);
    unsafe { tally(launch(), &mut x, 1, false)? };
    let found = fault(stream, HERE, "= counts[threadIdx.x];", &["block (1, 0, 0)", "nothing has written"]);
    assert!(matches!(found.kind, FaultKind::UnwrittenShared { .. }));
    unsafe { tally(launch(), &mut x, 0, true)? };
    fault(stream, HERE, "atomicAdd(&counts", &["block (0, 0, 0)", "nothing has written"]);
    Ok(())
}

/// A fault goes to the stream that ran the kernel, and to no other.
fn graphs(stream: &Stream) -> Outcome {
    let (mut sum, other) = (stream.zeros::<f32>(1)?, stream.device().stream()?);
    let graph = stream.capture(|stream| unsafe { total(stream.grid(1).block(2), &mut sum, 0) })?;
    for _ in 0..2 {
        stream.replay(&graph)?;
        unsafe { total(other.grid(1).block(2), &mut sum, 2)? };
        other.synchronize()?;
        fault(stream, HERE, "*sum += 1", &["`total`"]);
    }
    Ok(())
}
