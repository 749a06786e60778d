//! A register-tiled matrix product in a Rust body, for matrices of any size.
//!
//! A block computes 128 × 128 elements, and each of its threads 8 × 8 of those. While it multiplies
//! one slab of the inputs from shared memory, the next is on its way from global memory.

use hipkern::prelude::*;

/// The side of a block's part of the result.
pub const TILE: usize = 128;
/// The threads of a block.
pub const THREADS: usize = 256;

/// Eight steps along `k`, twice over. The four more keep the transposed writes out of each other's banks.
type Slabs<T> = [[[T; TILE + 4]; 8]; 2];

/// `c = a b`, for row-major matrices of `m × k`, `k × n` and `m × n`.
///
/// Launch it on `grid((n.div_ceil(TILE), m.div_ceil(TILE)))`.
#[hip_kernel(block = THREADS, instances(<f32>))]
pub fn gemm<T: Float>(m: usize, n: usize, k: usize, a: &[T], b: &[T], c: &mut [T]) {
    let (left, right) = (gpu::shared::<Slabs<T>>(), gpu::shared::<Slabs<T>>());
    let (top, side) = (gpu::block_idx().y * TILE, gpu::block_idx().x * TILE);
    let is_aligned = gpu::is_aligned::<[T; 4]>(a) && gpu::is_aligned::<[T; 4]>(b) && gpu::is_aligned::<[T; 4]>(c);
    if is_aligned && top + TILE <= m && side + TILE <= n && n.is_multiple_of(4) && k.is_multiple_of(8) {
        tile::<T, true>([m, n, k], [top, side], a, b, c, left, right);
    } else {
        tile::<T, false>([m, n, k], [top, side], a, b, c, left, right);
    }
}

/// Four neighbours in a row of a matrix, with zeros beyond its edges.
#[hip_device]
fn read<T: Float, const WHOLE: bool>(matrix: &[T], [rows, columns]: [usize; 2], row: usize, column: usize) -> [T; 4] {
    if WHOLE {
        return gpu::load(matrix, row * columns + column);
    }
    let mut four = [T::ZERO; 4];
    #[unroll]
    for i in 0..4 {
        if row < rows && column + i < columns {
            four[i] = matrix[row * columns + column + i];
        }
    }
    four
}

/// One block's part. If it is `WHOLE`, it has no edges and is read 16 bytes at a time.
#[hip_device]
#[expect(clippy::needless_range_loop, reason = "each index is used on several arrays")]
fn tile<T: Float, const WHOLE: bool>(
    [m, n, k]: [usize; 3],
    [top, side]: [usize; 2],
    a: &[T],
    b: &[T],
    c: &mut [T],
    left: &mut Slabs<T>,
    right: &mut Slabs<T>,
) {
    let thread = gpu::thread_rank();
    let (a_row, a_column, b_row, b_column) = (thread / 2, thread % 2 * 4, thread / 32, thread % 32 * 4);
    // A thread has four squares of 4 × 4, half a tile apart. 32 threads are 4 rows of 8.
    let (y, x) = ((thread / 64 * 4 + thread / 8 % 4) * 4, (thread / 32 % 2 * 8 + thread % 8) * 4);
    let mut sums = [[T::ZERO; 8]; 8];
    let (mut from_a, mut from_b) = ([T::ZERO; 4], [T::ZERO; 4]);
    if k > 0 {
        from_a = read::<T, WHOLE>(a, [m, k], top + a_row, a_column);
        from_b = read::<T, WHOLE>(b, [k, n], b_row, side + b_column);
    }
    for slab in 0..k.div_ceil(8) {
        let (left, right) = (&mut left[slab % 2], &mut right[slab % 2]);
        #[unroll]
        for i in 0..4 {
            left[a_column + i][a_row] = from_a[i];
        }
        gpu::store(&mut right[b_row], b_column, from_b);
        let next = (slab + 1) * 8;
        if next < k {
            from_a = read::<T, WHOLE>(a, [m, k], top + a_row, next + a_column);
            from_b = read::<T, WHOLE>(b, [k, n], next + b_row, side + b_column);
        }
        gpu::barrier();
        #[unroll]
        for step in 0..8 {
            let (left, right) = (&left[step], &right[step]);
            let column: [[T; 4]; 2] = [gpu::load(left, y), gpu::load(left, y + TILE / 2)];
            let row: [[T; 4]; 2] = [gpu::load(right, x), gpu::load(right, x + TILE / 2)];
            #[unroll]
            for i in 0..8 {
                #[unroll]
                for j in 0..8 {
                    sums[i][j] = column[i / 4][i % 4].mul_add(row[j / 4][j % 4], sums[i][j]);
                }
            }
        }
    }

    #[unroll]
    for i in 0..8 {
        #[unroll]
        for half in 0..2 {
            let (row, column, j) = (top + y + i / 4 * TILE / 2 + i % 4, side + x + half * TILE / 2, half * 4);
            if WHOLE {
                gpu::store(c, row * n + column, [sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]]);
                continue;
            }
            #[unroll]
            for offset in 0..4 {
                if row < m && column + offset < n {
                    c[row * n + column + offset] = sums[i][j + offset];
                }
            }
        }
    }
}
