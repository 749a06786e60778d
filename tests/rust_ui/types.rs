use hipkern::prelude::*;

#[derive(Clone, Copy)]
struct Host;

#[allow(non_upper_case_globals)]
const lower: u32 = 1;

#[hip_kernel]
fn host_type() {
    let _host = Host;
}

#[hip_kernel]
fn constant_taken_for_a_binding(n: u32) {
    if let lower = n {}
}

#[hip_kernel]
fn narrow_atomic(x: &mut [u8]) {
    gpu::atomic_add(&mut x[0], 1);
}

fn main() {}
