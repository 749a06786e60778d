use hipkern::prelude::*;

#[hip_kernel]
fn syntax(x: &mut [f32], raw: *const f32) {
    let _name = "text";
    let _list = vec![1];
    #[cfg(unix)]
    let _only = 1;
    if let (n, 0) | (0, n) = (1, 2) {
        const INNER: i32 = 2;
        x[0] = (n * INNER) as f32;
    }
    if let b"ab" = &[1u8, 2] {
        println!("{:>5}", x[0]);
    }
    #[unroll(N)]
    for _ in 0..2 {}
    let _ = raw;
}

#[hip_kernel(include_dirs("/usr/include"))]
fn other_headers(y: &mut [f32]) {
    y[0] = 1.0;
}

#[hip_kernel(resident = 2)]
fn resident_without_a_block(y: &mut [f32]) {
    y[0] = 1.0;
}

#[hip_kernel(flags("-ffast-math"))]
fn unchecked_option(_x: &[f32]) {}

#[hip_device]
fn recursive(n: u32) -> u32 {
    if n == 0 { 0 } else { recursive(n - 1) }
}

#[hip_device]
fn anonymous(x: &[f32]) -> impl Iterator<Item = &f32> {
    x.iter()
}

#[hip_device]
fn unvouched() {
    hip!("")
}

#[hip_kernel]
fn operator_by_path(x: &mut [u32]) {
    std::ops::AddAssign::add_assign(&mut x[0], 1);
}

fn main() {}
