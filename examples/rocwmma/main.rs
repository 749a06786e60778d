//! Multiplies two matrices in C++, with rocWMMA where that is installed, and with `nvcuda::wmma` on any device.
//!
//! `cargo run --example rocwmma [N]`

#[path = "../common/mod.rs"]
mod common;

use hipkern::Kernel;
use hipkern::prelude::*;

/// The rows and columns of the product that one block works out.
const SIDE: usize = 64;

/// # Safety
///
/// Each matrix has `n * n` elements, and `n` is at most 2^15.
#[hip_kernel(
    file = "examples/rocwmma/gemm.hip",
    block = 256,
    defines(SIDE = SIDE),
    variant("gfx908", "gfx90a", "gfx94*", "gfx95*", "gfx11*", "gfx120*", includes("examples/rocwmma/rocwmma.h")),
    variant("*", includes("examples/rocwmma/wmma.h"))
)]
unsafe fn gemm(n: u32, a: &[f16], b: &[f16], c: &mut [f32]);

/// # Safety
///
/// As for [`gemm`].
#[hip_kernel(file = "examples/rocwmma/gemm.hip", name = "gemm", block = 256, defines(SIDE = SIDE), includes("examples/rocwmma/wmma.h"))]
unsafe fn gemm_without_rocwmma(n: u32, a: &[f16], b: &[f16], c: &mut [f32]);

/// The text in the kernel's variable `method`, which each header defines.
fn method(kernel: Kernel, stream: &Stream) -> hipkern::Result<String> {
    let text = kernel.global::<u8>(stream.device(), "method")?.read(stream)?;
    Ok(String::from_utf8_lossy(&text).trim_end_matches('\0').into())
}

fn main() -> hipkern::Result<()> {
    let n = common::size(136, 1..=1 << 15);
    let host_a = common::random_halves(n * n);
    let host_b = common::random_halves(n * n);

    let stream = Device::best()?.stream()?;
    println!("product of {n} x {n} matrices on {}", stream.device());
    let a = stream.upload(&host_a)?;
    let b = stream.upload(&host_b)?;
    let mut c = stream.zeros(n * n)?;
    let launch = stream.grid((n.div_ceil(SIDE), n.div_ceil(SIDE)));
    // SAFETY: each matrix has `n * n` elements, and `size` has checked the range.
    let kernel = match unsafe { gemm(launch, n as u32, &a, &b, &mut c) } {
        Err(error) if error.missing_header() == Some("rocwmma/rocwmma.hpp") => {
            println!("  rocWMMA did not run: install it, or set ROCWMMA_INCLUDE_PATH to the folder of its headers");
            // SAFETY: as above.
            unsafe { gemm_without_rocwmma(launch, n as u32, &a, &b, &mut c)? };
            gemm_without_rocwmma::kernel()
        }
        launched => launched.map(|()| gemm::kernel())?,
    };
    let error = common::check_product(n, [&host_a, &host_b], &c.to_vec()?, 1e-4, |_, sum| sum);
    println!("  with {}: within {error:.1e} of the host", method(kernel, &stream)?);
    Ok(())
}
