//! The kernels. Both the crate and build.rs include this module.

use hipkern::prelude::*;

/// `x[i] = i`.
#[hip_kernel]
pub fn iota(x: &mut [f32]) {
    // SAFETY: the index is checked, whatever the launch.
    unsafe { hip!("size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x; if (i < x.size()) x[i] = i;") }
}

/// Raises the first `n` elements to the power `N`.
///
/// # Safety
///
/// `x` has at least `n` elements.
#[hip_kernel(file = "kernels/power.hip", name = "power<{N}>", instances(<2>, <3>))]
pub unsafe fn power<const N: u32>(x: &mut [f32], n: u32);
