//! The same faults in kernels that are written in Rust.

use hipkern::prelude::*;

use crate::support::{Outcome, Trial, device_tests};
use crate::{fault, on_cpu};

const HERE: &str = include_str!("rust.rs");

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![on_cpu => each_kind]
}

/// Each `flaw` but 0 makes one mistake.
#[hip_kernel(block = 4)]
fn rotate(x: &mut [u32], total: &mut [u32], flaw: u32) {
    let tile = unsafe { gpu::shared_uninit::<[u32; 4]>() };
    let t = gpu::thread_rank();
    if flaw != 1 || t != 2 {
        tile[t] = x[t + (flaw == 2) as usize];
    }
    if flaw != 3 && (flaw != 4 || t != 0) {
        gpu::barrier(); // first
    } else if flaw == 4 {
        gpu::barrier(); // second
    }
    x[t] = tile[(t + 1) % 4];
    if flaw == 5 {
        let before = total[0];
        total[0] = before + 1;
    } else {
        total[0] += 1;
    }
}

fn each_kind(stream: &Stream) -> Outcome {
    let (mut x, mut total) = (stream.upload(&[0, 1, 2, 3])?, stream.zeros::<u32>(1)?);
    rotate(stream.grid(1), &mut x, &mut total, 0)?;
    assert_eq!((x.to_vec()?, total.to_vec()?), (vec![1, 2, 3, 0], vec![4]));
    for (flaw, marker, words) in [
        (1, "x[t] = tile[", ["in thread (1, 0, 0)", "byte 8 of shared memory of 16 bytes, which nothing has written"]),
        (2, "tile[t] = x[", ["in thread (3, 0, 0) of block (0, 0, 0)", "the len is 4 but the index is 4"]),
        (3, "tile[t] = x[", ["in thread (1, 0, 0)", "data race: it writes byte 4 of shared memory"]),
        (4, "// second", ["in thread (0, 0, 0)", "other threads of the block wait at another barrier"]),
        (5, "let before", ["in thread (1, 0, 0)", "data race: it reads byte 0 of a buffer"]),
    ] {
        rotate(stream.grid(1), &mut x, &mut total, flaw)?;
        fault(stream, HERE, marker, &words);
    }
    Ok(())
}
