//! Kernels whose resources are known from their text.

use hipkern::prelude::*;

#[hip_kernel(block = 128, budget(spills = 0, scratch = 0, vgprs = 32, lds = 20000))]
pub unsafe fn tiled(x: &mut [f32], pick: u16, scale: f64) {
    hip!(
        r#"
        __shared__ float tile[5000];
        tile[threadIdx.x] = x[threadIdx.x] * 0.25f;
        __syncthreads();
        x[threadIdx.x] = tile[pick] * scale;
        "#
    )
}

/// With blocks of 1024 threads, no GPU has 140 registers for each.
#[hip_kernel(block = 1024, archs("gfx9*", "sm_*"), budget(spills = 0, waves = 8), variant("sm_*", budget(waves = 2)))]
pub unsafe fn crowded(x: *mut f32, n: i32) {
    hip!(
        r#"
        float a[140];
        _Pragma("unroll") for (int i = 0; i < 140; i++) a[i] = x[i * n + threadIdx.x];
        for (int round = 0; round < n; round++) {
            _Pragma("unroll") for (int i = 0; i < 140; i++) a[i] = a[i] * a[(i + 7) % 140] + 1;
        }
        _Pragma("unroll") for (int i = 0; i < 140; i++) x[i * n + threadIdx.x] = a[i];
        "#
    )
}
