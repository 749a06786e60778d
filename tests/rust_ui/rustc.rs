//! rustc's own checks hold in a body.

use hipkern::prelude::*;

#[hip_kernel]
fn mismatch(x: &mut [f32], n: u32) {
    x[0] = n;
}

#[hip_kernel]
fn read_only(x: &[f32]) {
    x[0] = 1.0;
}

#[hip_kernel]
fn unchecked(x: &mut [f32]) {
    *x.get_unchecked_mut(0) = 1.0;
}

fn main() {}
