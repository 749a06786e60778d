//! The Rust signatures of the kernels in `kernels/`. build.rs includes this module too.

use hipkern::prelude::*;

/// 32 weights of 4 bits. Its fields are checked against those of `Group` in gemv_q4.hip.
#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
pub struct Group {
    pub scale: f16,
    pub nibbles: [u8; 16],
}

/// # Safety
///
/// The grid is one block, and each slice has `n` elements.
#[hip_kernel(file = "kernels/rms_norm.hip", block = 256)]
pub unsafe fn rms_norm(n: u32, epsilon: f32, x: &[f32], gains: &[f32], y: &mut [f32]);

/// # Safety
///
/// The grid has a block for each element of `y`, `weights` has `groups` elements for each of those,
/// and `x` has `32 * groups` elements.
#[hip_kernel(file = "kernels/gemv_q4.hip", block = 128)]
pub unsafe fn gemv_q4(groups: u32, weights: &[Group], x: &[f32], y: &mut [f32]);

/// # Safety
///
/// The grid is one block, and `x` has `n` elements.
#[hip_kernel(file = "kernels/softmax.hip", block = 256)]
pub unsafe fn softmax(n: u32, x: &mut [f32]);
