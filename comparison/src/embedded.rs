//! The only kernel that build.rs precompiles.

use hipkern::prelude::*;

/// Its name keeps the other saxpy from finding its code.
#[hip_kernel]
pub fn embedded_saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    let i = gpu::index();
    if i < y.len() {
        y[i] += a * x[i];
    }
}
