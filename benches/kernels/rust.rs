//! Kernels that are bound by memory, in Rust bodies with every check on.

use hipkern::prelude::*;

#[hip_kernel(block = 256)]
pub fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    let i = gpu::index();
    if i < y.len() {
        y[i] = a.mul_add(x[i], y[i]);
    }
}

/// Four elements a thread. Both slices must be aligned to 16 bytes.
#[hip_kernel(block = 256)]
pub fn wide_saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    let i = gpu::index() * 4;
    if i + 4 <= y.len() {
        let ([x0, x1, x2, x3], [y0, y1, y2, y3]): ([f32; 4], [f32; 4]) = (gpu::load(x, i), gpu::load(y, i));
        gpu::store(y, i, [a.mul_add(x0, y0), a.mul_add(x1, y1), a.mul_add(x2, y2), a.mul_add(x3, y3)]);
    } else {
        for i in i..y.len() {
            y[i] = a.mul_add(x[i], y[i]);
        }
    }
}

/// Adds all of `x` to `total[0]`.
#[hip_kernel(block = 256)]
pub fn sum(x: &[f32], total: &mut [f32]) {
    let mut own = 0.0;
    for i in gpu::grid_stride(x.len() / 4) {
        let [a, b, c, d]: [f32; 4] = gpu::load(x, i * 4);
        own += (a + b) + (c + d);
    }
    if gpu::index() < x.len() % 4 {
        own += x[x.len() - 1 - gpu::index()];
    }
    let block = gpu::block_sum(own);
    if gpu::thread_rank() == 0 {
        gpu::atomic_add(&mut total[0], block);
    }
}

/// A block moves 32 × 32 elements.
///
/// A thread starts all four loads before it uses one. A compiler does not move a load ahead of a
/// check, so it would not do that itself.
#[hip_kernel(block = (32, 8))]
pub fn transpose(from: &[f32], to: &mut [f32], width: usize, height: usize) {
    let (tile, thread) = (gpu::shared::<[[f32; 33]; 32]>(), gpu::thread_idx());
    let (side, top) = (gpu::block_idx().x * 32, gpu::block_idx().y * 32);
    let mut own = [0.0; 4];
    #[unroll]
    for (step, own) in own.iter_mut().enumerate() {
        // Beyond an edge it reads the edge again, which needs no branch. That value is not used.
        *own = from[(top + thread.y + step * 8).min(height - 1) * width + (side + thread.x).min(width - 1)];
    }
    #[unroll]
    for step in 0..4 {
        tile[thread.y + step * 8][thread.x] = own[step];
    }
    gpu::barrier();
    #[unroll]
    for step in 0..4 {
        own[step] = tile[thread.x][thread.y + step * 8];
    }
    #[unroll]
    for (step, own) in own.iter().enumerate() {
        let row = side + thread.y + step * 8;
        if top + thread.x < height && row < width {
            to[row * height + top + thread.x] = *own;
        }
    }
}

/// As [`transpose`], with each element stored as soon as it is loaded.
#[hip_kernel(block = (32, 8))]
pub fn plain_transpose(from: &[f32], to: &mut [f32], width: usize, height: usize) {
    let (tile, thread) = (gpu::shared::<[[f32; 33]; 32]>(), gpu::thread_idx());
    let (side, top) = (gpu::block_idx().x * 32, gpu::block_idx().y * 32);
    #[unroll]
    for step in 0..4 {
        let row = thread.y + step * 8;
        if side + thread.x < width && top + row < height {
            tile[row][thread.x] = from[(top + row) * width + side + thread.x];
        }
    }
    gpu::barrier();
    #[unroll]
    for step in 0..4 {
        let row = thread.y + step * 8;
        if top + thread.x < height && side + row < width {
            to[(side + row) * height + top + thread.x] = tile[thread.x][row];
        }
    }
}
