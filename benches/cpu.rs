//! The CPU device against a plain Rust loop, and the checker against the CPU device, on one core.

#![allow(clippy::undocumented_unsafe_blocks, clippy::missing_safety_doc, reason = "each launch fits its buffers")]

mod common;

use std::hint::black_box;

use common::compare;
use hipkern::Settings;
use hipkern::prelude::*;

/// Whether a kernel is checked is settled when it is loaded, so each has two instances.
#[hip_kernel]
unsafe fn saxpy<const CHECKED: bool>(a: f32, x: &[f32], y: &mut [f32]) {
    hip!(
        r#"
        size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
        if (i < y.size()) y[i] = a * x[i] + y[i];
        "#
    )
}

#[hip_kernel(elementwise)]
fn elementwise_saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * x;
}

#[hip_kernel(block = (16, 16))]
unsafe fn matmul<const CHECKED: bool>(a: &[f32], b: &[f32], c: &mut [f32], n: u32) {
    hip!(
        r#"
        __shared__ float left[16][16], right[16][16];
        unsigned x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
        float sum = 0;
        for (unsigned tile = 0; tile < n; tile += 16) {
            left[y][x] = a[row * n + tile + x];
            right[y][x] = b[(tile + y) * n + column];
            __syncthreads();
            for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
            __syncthreads();
        }
        c[row * n + column] = sum;
        "#
    )
}

/// Keeps this thread, and those that it starts, on the core that it is on.
fn use_one_core() {
    unsafe extern "C" {
        fn sched_getcpu() -> i32;
        fn sched_setaffinity(thread: i32, bytes: usize, mask: *const u8) -> i32;
    }
    let (core, mut mask) = (unsafe { sched_getcpu() } as usize, [0u8; 1024]);
    mask[core / 8] = 1 << (core % 8);
    assert_eq!(unsafe { sched_setaffinity(0, mask.len(), mask.as_ptr()) }, 0);
}

fn resident_bytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse::<f64>().unwrap() * 1024.0
}

fn main() -> hipkern::Result<()> {
    use_one_core();
    let device = Device::open("cpu")?;
    let stream = device.stream()?;
    elementwise_saxpy::kernel().load(&device)?;
    let (plain, checked) =
        ([saxpy::kernel::<false>(), matmul::kernel::<false>()], [saxpy::kernel::<true>(), matmul::kernel::<true>()]);
    for (check, kernels) in [(false, plain), (true, checked)] {
        let mut settings = Settings::current()?;
        settings.check = check;
        settings.apply();
        kernels.iter().try_for_each(|kernel| kernel.load(&device))?;
    }
    let wait = |launched: hipkern::Result<()>| launched.and_then(|()| stream.synchronize()).unwrap();
    println!("{device}, one core. Times are for one launch, and ratios are of times.");

    for power in [18, 20, 22] {
        let n = 1usize << power;
        let (host_x, mut host_y) = (vec![1.0f32; n], vec![2.0f32; n]);
        let (x, mut y, mut z) = (stream.upload(&host_x)?, stream.upload(&host_y)?, stream.upload(&host_y)?);
        let mut unchecked = || wait(unsafe { saxpy::<false>(stream.over(n), 0.5, &x, &mut y) });
        let mut rust = || black_box(&mut host_y).iter_mut().zip(&host_x).for_each(|(y, x)| *y += 0.5 * x);
        compare(&format!("saxpy of 2^{power} against a Rust loop"), 31, 1, &mut unchecked, &mut rust);
        compare("  as an elementwise kernel", 31, 1, || wait(elementwise_saxpy(&stream, 0.5, &x, &mut z)), rust);

        // A launch that touches almost nothing lets go of the last size's marks.
        wait(unsafe { saxpy::<true>(stream.over(1), 0.0, &stream.zeros(1)?, &mut stream.zeros(1)?) });
        let mut checked = || wait(unsafe { saxpy::<true>(stream.over(n), 0.5, &x, &mut z) });
        let before = resident_bytes();
        let first = common::seconds(&mut checked);
        let memory = (resident_bytes() - before) / (8 * n) as f64;
        compare("  checked against unchecked", 15, 1, checked, unchecked);
        println!(
            "  the first checked launch takes {:.0} us, and {memory:.1} bytes for each of the buffers'",
            first * 1e6
        );
    }

    let n = 128;
    let (a, mut c, mut d) = (stream.upload(&vec![1.0f32; n * n])?, stream.zeros(n * n)?, stream.zeros(n * n)?);
    let checked = || wait(unsafe { matmul::<true>(stream.over((n, n)), &a, &a, &mut c, n as u32) });
    let unchecked = || wait(unsafe { matmul::<false>(stream.over((n, n)), &a, &a, &mut d, n as u32) });
    compare("tiled matmul, checked against unchecked", 15, 1, checked, unchecked);
    assert_eq!(c.to_vec()?, d.to_vec()?);
    Ok(())
}
