//! The same algorithms as in `rust.rs` and `gemm.rs`, written by hand in C++ with no checks.

use hipkern::prelude::*;

#[hip_kernel(block = 256)]
pub unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    hip!(
        r#"
        size_t i = blockIdx.x * (size_t)256 + threadIdx.x;
        if (i < y.size()) y[i] = a * x[i] + y[i];
    "#
    )
}

#[hip_kernel(block = 256)]
pub unsafe fn wide_saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    hip!(
        r#"
        size_t i = (blockIdx.x * (size_t)256 + threadIdx.x) * 4;
        if (i + 4 <= y.size()) {
            float4 p = *(const float4*)&x[i], q = *(float4*)&y[i];
            *(float4*)&y[i] = make_float4(a * p.x + q.x, a * p.y + q.y, a * p.z + q.z, a * p.w + q.w);
        } else {
            for (; i < y.size(); i++) y[i] = a * x[i] + y[i];
        }
    "#
    )
}

#[hip_kernel(block = 256)]
pub unsafe fn sum(x: &[f32], total: &mut [f32]) {
    hip!(
        r#"
        __shared__ float partials[256 / warpSize];
        const size_t first = blockIdx.x * (size_t)256 + threadIdx.x;
        float own = 0;
        for (size_t i = first; i < x.size() / 4; i += gridDim.x * (size_t)256) {
            float4 v = ((const float4*)x)[i];
            own += (v.x + v.y) + (v.z + v.w);
        }
        if (first < x.size() % 4) own += x[x.size() - 1 - first];
        for (int step = warpSize / 2; step; step /= 2) own += __shfl_xor(own, step);
        if (threadIdx.x % warpSize == 0) partials[threadIdx.x / warpSize] = own;
        __syncthreads();
        if (threadIdx.x == 0) {
            for (int wave = 1; wave < 256 / warpSize; wave++) own += partials[wave];
            atomicAdd(&total[0], own);
        }
    "#
    )
}

#[hip_kernel(block = (32, 8))]
pub unsafe fn plain_product(a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    hip!(
        r#"
        const size_t column = blockIdx.x * (size_t)32 + threadIdx.x, row = blockIdx.y * (size_t)8 + threadIdx.y;
        if (row < n && column < n) {
            float sum = 0;
            for (size_t k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
            c[row * n + column] = sum;
        }
    "#
    )
}

#[hip_kernel(block = (32, 8))]
pub unsafe fn transpose(from: &[f32], to: &mut [f32], width: usize, height: usize) {
    hip!(
        r#"
        __shared__ float tile[32][33];
        const size_t side = blockIdx.x * (size_t)32, top = blockIdx.y * (size_t)32;
        const unsigned x = threadIdx.x, y = threadIdx.y;
        float own[4] = {};
        size_t first = (top + y) * width + side + x;
        #pragma unroll
        for (unsigned step = 0; step < 4; step++) {
            if (first + step * 8 * width < from.size()) own[step] = from[first + step * 8 * width];
        }
        #pragma unroll
        for (unsigned step = 0; step < 4; step++) tile[y + step * 8][x] = own[step];
        __syncthreads();
        #pragma unroll
        for (unsigned step = 0; step < 4; step++) own[step] = tile[x][y + step * 8];
        first = (side + y) * height + top + x;
        #pragma unroll
        for (unsigned step = 0; step < 4; step++) {
            if (top + x < height && side + y + step * 8 < width) to[first + step * 8 * height] = own[step];
        }
    "#
    )
}

#[hip_kernel(block = (32, 8))]
pub unsafe fn plain_transpose(from: &[f32], to: &mut [f32], width: usize, height: usize) {
    hip!(
        r#"
        __shared__ float tile[32][33];
        const size_t side = blockIdx.x * (size_t)32, top = blockIdx.y * (size_t)32;
        const unsigned x = threadIdx.x;
        #pragma unroll
        for (unsigned step = 0; step < 4; step++) {
            const unsigned row = threadIdx.y + step * 8;
            if (side + x < width && top + row < height) tile[row][x] = from[(top + row) * width + side + x];
        }
        __syncthreads();
        #pragma unroll
        for (unsigned step = 0; step < 4; step++) {
            const unsigned row = threadIdx.y + step * 8;
            if (top + x < height && side + row < width) to[(side + row) * height + top + x] = tile[x][row];
        }
    "#
    )
}

#[hip_kernel(file = "benches/kernels/gemm.hip", name = "gemm<{PASSES}>", block = 256)]
pub unsafe fn gemm<const PASSES: usize>(m: usize, n: usize, k: usize, a: &[f32], b: &[f32], c: &mut [f32]);
