//! The core kernels. The device tests run them, and the compiler tests build them for many archs.

#![allow(dead_code, reason = "the compiler tests launch none")]

use hipkern::prelude::*;

#[hip_kernel]
pub unsafe fn add(a: &[u32], b: &[u32], sum: &mut [u32]) {
    hip!(
        r#"
        size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
        if (i < sum.size()) sum[i] = a[i] + b[i];
        "#
    )
}

#[hip_kernel]
pub unsafe fn multiply(a: *const f32, b: *const f32, product: *mut f32, n: i32) {
    hip!(
        r#"
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) product[i] = a[i] * b[i];
        "#
    )
}

#[hip_kernel(block = (16, 16))]
pub unsafe fn transpose(from: &[f32], to: &mut [f32], width: u32, height: u32) {
    hip!(
        r#"
        __shared__ float tile[16][17];
        unsigned x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
        if (x < width && y < height) tile[threadIdx.y][threadIdx.x] = from[y * width + x];
        __syncthreads();
        x = blockIdx.y * 16 + threadIdx.x, y = blockIdx.x * 16 + threadIdx.y;
        if (x < height && y < width) to[y * height + x] = tile[threadIdx.x][threadIdx.y];
        "#
    )
}

/// Sums each block's elements. It needs a word of dynamic shared memory for each wave.
#[hip_kernel]
pub unsafe fn block_sums(x: &[u32], sums: &mut [u32]) {
    hip!(
        r#"
        extern __shared__ unsigned partial[];
        size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
        unsigned sum = i < x.size() ? x[i] : 0;
        for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_down(sum, step);
        if (threadIdx.x % warpSize == 0) partial[threadIdx.x / warpSize] = sum;
        __syncthreads();
        if (threadIdx.x >= warpSize) return;
        sum = threadIdx.x < blockDim.x / warpSize ? partial[threadIdx.x] : 0;
        for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_xor(sum, step);
        if (threadIdx.x == 0) sums[blockIdx.x] = sum;
        "#
    )
}

#[hip_kernel]
pub unsafe fn histogram(bytes: &[u8], counts: &mut [u32]) {
    hip!(
        r#"
        __shared__ unsigned local[16];
        if (threadIdx.x < 16) local[threadIdx.x] = 0;
        __syncthreads();
        size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
        if (i < bytes.size()) atomicAdd(&local[bytes[i] >> 4], 1u);
        __syncthreads();
        if (threadIdx.x < 16) atomicAdd(&counts[threadIdx.x], local[threadIdx.x]);
        "#
    )
}

/// Each thread reads its element, lets another thread change it, and reads it again.
#[hip_kernel(block = 128)]
pub unsafe fn reread(x: &mut [u32], seen: &mut [u32]) {
    hip!(
        r#"
        unsigned base = blockIdx.x * 128, mine = base + threadIdx.x;
        unsigned before = x[mine];
        __syncthreads();
        x[base + (threadIdx.x + 65) % 128] = before + 1;
        __syncthreads();
        seen[mine] = x[mine] ^ before;
        "#
    )
}

/// For each thread: the ballot of its wave's odd elements, then any and all.
#[hip_kernel]
pub unsafe fn votes(x: &[u32], out: &mut [[u64; 3]]) {
    hip!(
        r#"
        size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
        if (i >= x.size()) return;
        out[i][0] = __ballot(x[i] & 1);
        out[i][1] = __any(x[i] % 50 == 0);
        out[i][2] = __all(x[i] % 50 != 1);
        "#
    )
}
