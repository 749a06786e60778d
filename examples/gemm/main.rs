//! Multiplies two matrices in f32 with a kernel in Rust, and in f16 on each GPU's matrix cores.
//!
//! `cargo run --example gemm [N]`

#[path = "../common/mod.rs"]
mod common;
#[path = "../../benches/kernels/gemm.rs"]
mod tiled;

use hipkern::prelude::*;
use hipkern::{ErrorKind, Kernel, Vendor};

/// The rows and columns of the product that one block of the f16 kernel works out.
const SIDE: usize = 64;

/// # Safety
///
/// Each matrix has `n * n` elements, and `n` is at most 2^15.
#[hip_kernel(
    file = "examples/gemm/f16.hip",
    block = 256,
    defines(SIDE = SIDE),
    variant("gfx908", "gfx90a", "gfx94*", "gfx95*", includes("examples/gemm/tiles/cdna.h")),
    variant("gfx11*", includes("examples/gemm/tiles/rdna3.h")),
    variant("gfx120*", includes("examples/gemm/tiles/rdna4.h")),
    variant("sm_8*", "sm_9*", "sm_1*", includes("examples/gemm/tiles/nvidia.h")),
    variant("*", includes("examples/gemm/tiles/portable.h"))
)]
unsafe fn gemm_f16(n: u32, a: &[f16], b: &[f16], c: &mut [f32]);

/// # Safety
///
/// As for [`gemm_f16`].
#[hip_kernel(
    file = "examples/gemm/f16.hip",
    name = "gemm_f16",
    block = 256,
    defines(SIDE = SIDE),
    includes("examples/gemm/tiles/rocwmma.h"),
    archs("gfx908", "gfx90a", "gfx94*", "gfx95*", "gfx11*", "gfx120*")
)]
unsafe fn gemm_rocwmma(n: u32, a: &[f16], b: &[f16], c: &mut [f32]);

/// Compares whole rows of `c` with sums in f64: all of a small product, and a sample of a large one.
fn check(n: usize, a: &[f16], b: &[f16], c: &[f32]) -> f64 {
    let dot = |row: &[f16], column: &[f16]| row.iter().zip(column).map(|(x, y)| x.to_f64() * y.to_f64()).sum();
    let (mut found, mut expected) = (Vec::new(), Vec::new());
    for (row, products) in a.chunks(n).zip(c.chunks(n)).rev().step_by((n / 128) | 1) {
        found.extend_from_slice(products);
        expected.extend(b.chunks(n).map(|column| -> f64 { dot(row, column) }));
    }
    common::check(&found, &expected, 1e-4)
}

/// The text in the kernel's variable `method`, which each tile's header defines.
fn method(kernel: Kernel, stream: &Stream) -> hipkern::Result<String> {
    let text = kernel.global::<u8>(stream.device(), "method")?.read(stream)?;
    Ok(String::from_utf8_lossy(&text).trim_end_matches('\0').into())
}

fn main() -> hipkern::Result<()> {
    let n = common::size(136, 1..=1 << 15);
    let random_matrix = || (0..n * n).map(|_| f16::from_f32(common::random())).collect::<Vec<_>>();
    let (host_a, host_b) = (random_matrix(), random_matrix());

    let device = Device::best()?;
    let stream = device.stream()?;
    println!("gemm of {n} x {n} matrices on {device}");

    // The f32 kernel takes both matrices by rows. `host_b` is stored by columns.
    let a = stream.upload(&host_a.iter().map(|x| x.to_f32()).collect::<Vec<_>>())?;
    let b = stream.upload(&(0..n * n).map(|i| host_b[i % n * n + i / n].to_f32()).collect::<Vec<_>>())?;
    let mut c = stream.zeros(n * n)?;
    let blocks = (n.div_ceil(tiled::TILE), n.div_ceil(tiled::TILE));
    tiled::gemm::<f32>(stream.grid(blocks), n, n, n, &a, &b, &mut c)?;
    println!("  f32 from a Rust body: within {:.1e} of the host", check(n, &host_a, &host_b, &c.to_vec()?));
    let timing = stream.bench(|stream| tiled::gemm::<f32>(stream.grid(blocks), n, n, n, &a, &b, &mut c))?;
    println!("    in {timing}");

    let (a, b) = (stream.upload(&host_a)?, stream.upload(&host_b)?);
    let blocks = (n.div_ceil(SIDE), n.div_ceil(SIDE));
    let mut c = stream.zeros(n * n)?;
    // SAFETY: each matrix has `n * n` elements, and `size` has checked the range.
    unsafe { gemm_f16(stream.grid(blocks), n as u32, &a, &b, &mut c)? };
    let error = check(n, &host_a, &host_b, &c.to_vec()?);
    println!("  f16 with {}: within {error:.1e} of the host", method(gemm_f16::kernel(), &stream)?);

    // Without a GPU, the other variants can still be compiled.
    if device.vendor() == Vendor::Cpu {
        for arch in ["gfx942", "gfx1100", "gfx1201", "sm_90"] {
            match gemm_f16::kernel().compile(&arch.parse()?) {
                Ok(_) => println!("  f16 for {arch} compiled, and did not run"),
                Err(error) if error.kind() == ErrorKind::NoCompiler => println!("  no compiler here knows {arch}"),
                Err(error) => return Err(error),
            }
        }
    }

    if !gemm_rocwmma::kernel().supports(device.target()) {
        println!("  rocWMMA did not run: it needs an AMD GPU with matrix cores");
        return Ok(());
    }
    let mut c = stream.zeros(n * n)?;
    // SAFETY: as above.
    match unsafe { gemm_rocwmma(stream.grid(blocks), n as u32, &a, &b, &mut c) } {
        Err(error) if error.missing_header() == Some("rocwmma/rocwmma.hpp") => {
            println!("  rocWMMA did not run: install it, or set ROCWMMA_INCLUDE_PATH to the folder of its headers");
        }
        launched => {
            launched?;
            let error = check(n, &host_a, &host_b, &c.to_vec()?);
            println!("  f16 with {}: within {error:.1e} of the host", method(gemm_rocwmma::kernel(), &stream)?);
        }
    }
    Ok(())
}
