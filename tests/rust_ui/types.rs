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

struct Plain {
    x: f32,
}

#[hip_kernel]
fn unmarked_struct_in_use(y: &mut [f32]) {
    let plain = Plain { x: 1.0 };
    let other = if y[0] > 0.0 { &plain } else { &plain };
    let read = |own: &Plain| own.x;
    y[0] = read(other);
}

fn main() {}
