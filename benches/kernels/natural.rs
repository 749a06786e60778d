//! Kernels as one first writes them, each in Rust with every check on, and in C++ with none.

#![allow(clippy::needless_range_loop, clippy::missing_safety_doc, reason = "they are written as a newcomer would")]

use hipkern::prelude::*;

/// The five-point Laplacian, which leaves the edge alone.
#[hip_kernel(block = (32, 8))]
pub fn stencil(u: &[f32], out: &mut [f32], width: usize, height: usize) {
    let (x, y) = gpu::index_2d();
    if x == 0 || y == 0 || x + 1 >= width || y + 1 >= height {
        return;
    }
    let i = y * width + x;
    out[i] = u[i - 1] + u[i + 1] + u[i - width] + u[i + width] - 4.0 * u[i];
}

#[hip_kernel(block = (32, 8))]
pub fn tensor_stencil(u: gpu::Tensor<f32, 2>, mut out: gpu::TensorMut<f32, 2>) {
    let (x, y) = gpu::index_2d();
    let [height, width] = u.shape();
    if x == 0 || y == 0 || x + 1 >= width || y + 1 >= height {
        return;
    }
    out[[y, x]] = u[[y, x - 1]] + u[[y, x + 1]] + u[[y - 1, x]] + u[[y + 1, x]] - 4.0 * u[[y, x]];
}

#[hip_kernel(block = (32, 8))]
pub unsafe fn stencil_cpp(u: &[f32], out: &mut [f32], width: usize, height: usize) {
    hip!(
        r#"
        const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, w = width, h = height;
        if (x == 0 || y == 0 || x + 1 >= w || y + 1 >= h) return;
        const int i = y * w + x;
        out[i] = u[i - 1] + u[i + 1] + u[i - w] + u[i + w] - 4.0f * u[i];
    "#
    )
}

/// A sparse matrix in compressed rows times a vector, with a thread for each row.
#[hip_kernel(block = 256)]
pub fn sparse(starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: &mut [f32]) {
    let row = gpu::index();
    if row < y.len() {
        let mut sum = 0.0;
        for k in starts[row] as usize..starts[row + 1] as usize {
            sum += values[k] * x[columns[k] as usize];
        }
        y[row] = sum;
    }
}

/// The same, with iterators.
#[hip_kernel(block = 256)]
pub fn sparse_chain(starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: &mut [f32]) {
    let row = gpu::index();
    if row < y.len() {
        let (start, end) = (starts[row] as usize, starts[row + 1] as usize);
        y[row] = values[start..end].iter().zip(&columns[start..end]).map(|(v, c)| v * x[*c as usize]).sum();
    }
}

#[hip_kernel(block = 256)]
pub unsafe fn sparse_cpp(starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: &mut [f32]) {
    hip!(
        r#"
        const size_t row = blockIdx.x * (size_t)256 + threadIdx.x;
        if (row < y.size()) {
            float sum = 0;
            for (size_t k = starts[row], end = starts[row + 1]; k < end; k++) sum += values[k] * x[columns[k]];
            y[row] = sum;
        }
    "#
    )
}

/// The sum over a list of neighbours, which is stored column by column.
#[hip_kernel(block = 256)]
pub fn neighbours(list: &[u32], count: usize, x: &[f32], y: &mut [f32]) {
    let i = gpu::index();
    if i < y.len() {
        y[i] = (0..count).map(|k| x[list[k * y.len() + i] as usize]).sum();
    }
}

#[hip_kernel(block = 256)]
pub unsafe fn neighbours_cpp(list: &[u32], count: usize, x: &[f32], y: &mut [f32]) {
    hip!(
        r#"
        const size_t i = blockIdx.x * (size_t)256 + threadIdx.x;
        if (i < y.size()) {
            float sum = 0;
            for (size_t k = 0; k < count; k++) sum += x[list[k * y.size() + i]];
            y[i] = sum;
        }
    "#
    )
}

/// The pull of all other bodies on each. A body has x, y, z and its mass.
#[hip_kernel(block = 256)]
pub fn bodies(all: &[f32], n: usize, pull: &mut [f32]) {
    let i = gpu::index();
    if i >= n {
        return;
    }
    let mut sum = [0.0f32; 3];
    for j in 0..n {
        if j == i {
            continue;
        }
        let d = [all[4 * j] - all[4 * i], all[4 * j + 1] - all[4 * i + 1], all[4 * j + 2] - all[4 * i + 2]];
        let square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01;
        let scale = all[4 * j + 3] / (square * square.sqrt());
        for (sum, d) in sum.iter_mut().zip(d) {
            *sum += scale * d;
        }
    }
    for axis in 0..3 {
        pull[3 * i + axis] = sum[axis];
    }
}

#[hip_kernel(block = 256)]
pub unsafe fn bodies_cpp(all: &[f32], n: usize, pull: &mut [f32]) {
    hip!(
        r#"
        const size_t i = blockIdx.x * (size_t)256 + threadIdx.x;
        if (i >= n) return;
        float sum[3] = {};
        for (size_t j = 0; j < n; j++) {
            if (j == i) continue;
            const float d[3] = {all[4 * j] - all[4 * i], all[4 * j + 1] - all[4 * i + 1], all[4 * j + 2] - all[4 * i + 2]};
            const float square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01f;
            const float scale = all[4 * j + 3] / (square * sqrtf(square));
            for (int axis = 0; axis < 3; axis++) sum[axis] += scale * d[axis];
        }
        for (int axis = 0; axis < 3; axis++) pull[3 * i + axis] = sum[axis];
    "#
    )
}

/// Each sums the outer products of `n` pairs of four numbers, in a tile of registers.
macro_rules! tiles {
    ($($name:ident: |$tile:ident, $a:ident, $b:ident| $product:block)*) => {$(
        #[hip_kernel(block = 256)]
        pub fn $name(x: &[f32], n: usize, y: &mut [f32]) {
            let mut $tile = [[0.0f32; 4]; 4];
            for k in 0..n {
                let $a: [f32; 4] = gpu::load(x, k * 8);
                let $b: [f32; 4] = gpu::load(x, k * 8 + 4);
                $product
            }
            gpu::store(y, gpu::index() * 16, $tile);
        }
    )*};
}

tiles! {
    tile_by_index: |tile, a, b| {
        for i in 0..4 {
            for j in 0..4 {
                tile[i][j] = a[i].mul_add(b[j], tile[i][j]);
            }
        }
    }
    tile_by_reference: |tile, a, b| {
        for (row, a) in tile.iter_mut().zip(&a) {
            for (sum, b) in row.iter_mut().zip(&b) {
                *sum = a.mul_add(*b, *sum);
            }
        }
    }
    tile_by_value: |tile, a, b| {
        for (row, a) in tile.iter_mut().zip(a) {
            for (sum, b) in row.iter_mut().zip(b) {
                *sum = a.mul_add(b, *sum);
            }
        }
    }
}
