//! Barriers that not every live thread reaches.

use hipkern::FaultKind;
use hipkern::prelude::*;

use crate::support::{Outcome, Trial, device_tests};
use crate::{fault, line_of, on_cpu};

const HERE: &str = include_str!("barriers.rs");

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![on_cpu => two_barriers, going_around, returning_early_is_allowed]
}

#[hip_kernel]
unsafe fn forked(x: &mut [u32], split: u32) {
    hip!(
        r#"
        if (threadIdx.x < split) {
            __syncthreads();  // one
        } else {
            __syncthreads();  // the other
        }
        x[threadIdx.x] = 1;
        "#
    )
}

pub fn diverge() -> Outcome {
    let run = || {
        let stream = Device::open("cpu")?.stream()?;
        unsafe { guarded(stream.grid(1).block(8), &mut stream.zeros(8)?, 0, 5)? };
        stream.synchronize()
    };
    println!("{}", run().map_or_else(|error| error.to_string(), |()| "ended".into()));
    Ok(())
}

fn two_barriers(stream: &Stream) -> Outcome {
    let mut x = stream.zeros::<u32>(8)?;
    unsafe { forked(stream.grid(1).block(8), &mut x, 8)? };
    assert_eq!(x.to_vec()?, [1; 8]);
    unsafe { forked(stream.grid(1).block(8), &mut x, 3)? };
    let found = fault(stream, HERE, "// one", &["`forked`", "in thread (0, 0, 0)", "thread (3, 0, 0) of block"]);
    let FaultKind::DivergentBarrier { waits_at: Some(at), .. } = found.kind else { panic!("{found}") };
    assert_eq!(at.line, line_of(HERE, "// the other"));
    Ok(())
}

#[hip_kernel]
unsafe fn guarded(x: &mut [u32], low: u32, high: u32) {
    hip!(
        r#"
        if (threadIdx.x >= low && threadIdx.x < high) {
            __syncthreads();  // guarded
        }
        x[threadIdx.x] = 2;
        "#
    )
}

fn going_around(stream: &Stream) -> Outcome {
    let mut x = stream.zeros::<u32>(8)?;
    unsafe { guarded(stream.grid(1).block(8), &mut x, 0, 8)? };
    assert_eq!(x.to_vec()?, [2; 8]);
    for (low, high, other) in [(0, 5, "thread (5, 0, 0) of block (0, 0, 0) goes"), (2, 8, "and thread (0, 0, 0)")] {
        unsafe { guarded(stream.grid(1).block(8), &mut x, low, high)? };
        fault(stream, HERE, "// guarded", &["divergent barrier", other]);
    }
    Ok(())
}

#[hip_kernel(block = 16)]
unsafe fn halving(x: &mut [u32]) {
    hip!(
        r#"
        __shared__ unsigned sums[8];
        unsigned t = threadIdx.x;
        if (t >= 8) { x[t] = 0; return; }
        sums[t] = t;
        for (unsigned half = 4;; half /= 2) {
            __syncthreads();
            if (t >= half) { x[t] = sums[t]; return; }
            sums[t] += sums[t + half];
        }
        "#
    )
}

fn returning_early_is_allowed(stream: &Stream) -> Outcome {
    let mut x = stream.upload(&[9; 16])?;
    unsafe { halving(stream.grid(1), &mut x)? };
    assert_eq!(x.to_vec()?[..9], [28, 16, 8, 10, 4, 5, 6, 7, 0]);
    Ok(())
}
