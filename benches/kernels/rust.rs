//! Kernels that are bound by memory, in Rust bodies with every check on.

use hipkern::prelude::*;
use hipkern::vector::Float4;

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
        let (x, place) = (gpu::load::<Float4>(x, i), &mut gpu::cast_mut_with_tail::<Float4, _>(y).0[i / 4]);
        let y = *place;
        *place = Float4::new(a.mul_add(x.x, y.x), a.mul_add(x.y, y.y), a.mul_add(x.z, y.z), a.mul_add(x.w, y.w));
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
    let (fours, _) = gpu::cast_with_tail::<Float4, _>(x);
    for i in gpu::grid_stride(fours.len()) {
        let four = fours[i];
        own += (four.x + four.y) + (four.z + four.w);
    }
    if gpu::index() < x.len() % 4 {
        own += x[x.len() - 1 - gpu::index()];
    }
    let block = gpu::block_sum(own);
    if gpu::thread_rank() == 0 {
        gpu::atomic_add(&mut total[0], block);
    }
}

/// The textbook product of square matrices, with a thread for each element.
#[hip_kernel(block = (32, 8))]
pub fn plain_product(a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let (column, row) = gpu::index_2d();
    if row < n && column < n {
        let mut sum = 0.0;
        for k in 0..n {
            sum = a[row * n + k].mul_add(b[k * n + column], sum);
        }
        c[row * n + column] = sum;
    }
}

/// A block moves 32 × 32 elements.
///
/// A thread starts all four loads before it uses one. A compiler does not move a load ahead of a
/// check, so it would not do that itself. What it reads beyond an edge is not used.
#[hip_kernel(block = (32, 8))]
pub fn transpose(from: &[f32], to: &mut [f32], width: usize, height: usize) {
    let (tile, thread) = (gpu::shared::<[[f32; 33]; 32]>(), gpu::thread_idx());
    let (side, top) = (gpu::block_idx().x * 32, gpu::block_idx().y * 32);
    let mut own = [0.0; 4];
    let first = (top + thread.y) * width + side + thread.x;
    #[unroll]
    for (step, own) in own.iter_mut().enumerate() {
        *own = from.get(first + step * 8 * width).copied().unwrap_or(0.0);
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
    let first = (side + thread.y) * height + top + thread.x;
    #[unroll]
    for (step, own) in own.iter().enumerate() {
        if top + thread.x < height && side + thread.y + step * 8 < width {
            to[first + step * 8 * height] = *own;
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
