// The algorithm of gemm.rs, with no checks. A slab is `8 * PASSES` steps deep, where that of gemm.rs is 8.

struct alignas(16) four { float at[4]; };

template <bool WHOLE>
__device__ __forceinline__ four read(const float* matrix, size_t rows, size_t columns, size_t row, size_t column) {
    if (WHOLE) return *(const four*)&matrix[row * columns + column];
    four found = {};
#pragma unroll
    for (int i = 0; i < 4; i++)
        if (row < rows && column + i < columns) found.at[i] = matrix[row * columns + column + i];
    return found;
}

template <int PASSES, bool WHOLE>
__device__ __forceinline__ void tile(size_t m, size_t n, size_t k, size_t top, size_t side, const float* a, const float* b,
                                     float* c, float (*lefts)[8 * PASSES][132], float (*rights)[8 * PASSES][132]) {
    const unsigned thread = threadIdx.x;
    const unsigned a_row = thread / 2, a_column = thread % 2 * 4, b_row = thread / 32, b_column = thread % 32 * 4;
    const unsigned y = (thread / 64 * 4 + thread / 8 % 4) * 4, x = (thread / 32 % 2 * 8 + thread % 8) * 4;
    float sums[8][8] = {};
    four from_a[PASSES] = {}, from_b[PASSES] = {};
    auto fetch = [&](size_t next) {
#pragma unroll
        for (int pass = 0; pass < PASSES; pass++) {
            from_a[pass] = read<WHOLE>(a, m, k, top + a_row, next + pass * 8 + a_column);
            from_b[pass] = read<WHOLE>(b, k, n, next + pass * 8 + b_row, side + b_column);
        }
    };
    if (k > 0) fetch(0);
    for (size_t slab = 0; slab < (k + 8 * PASSES - 1) / (8 * PASSES); slab++) {
        auto left = lefts[slab % 2], right = rights[slab % 2];
#pragma unroll
        for (int pass = 0; pass < PASSES; pass++) {
#pragma unroll
            for (int i = 0; i < 4; i++) left[pass * 8 + a_column + i][a_row] = from_a[pass].at[i];
            *(four*)&right[pass * 8 + b_row][b_column] = from_b[pass];
        }
        if ((slab + 1) * 8 * PASSES < k) fetch((slab + 1) * 8 * PASSES);
        __syncthreads();
#pragma unroll
        for (int step = 0; step < 8 * PASSES; step++) {
            const four column[2] = {*(four*)&left[step][y], *(four*)&left[step][y + 64]};
            const four row[2] = {*(four*)&right[step][x], *(four*)&right[step][x + 64]};
#pragma unroll
            for (int i = 0; i < 8; i++)
#pragma unroll
                for (int j = 0; j < 8; j++) sums[i][j] += column[i / 4].at[i % 4] * row[j / 4].at[j % 4];
        }
    }

#pragma unroll
    for (int i = 0; i < 8; i++) {
#pragma unroll
        for (int j = 0; j < 8; j += 4) {
            const size_t row = top + y + i / 4 * 64 + i % 4, column = side + x + j * 16;
            if (WHOLE) {
                *(four*)&c[row * n + column] = {{sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]}};
                continue;
            }
#pragma unroll
            for (int offset = 0; offset < 4; offset++)
                if (row < m && column + offset < n) c[row * n + column + offset] = sums[i][j + offset];
        }
    }
}

template <int PASSES>
__global__ void __launch_bounds__(256)
    gemm(size_t m, size_t n, size_t k, const float* __restrict__ a, const float* __restrict__ b, float* c) {
    __shared__ __attribute__((aligned(16))) float left[2][8 * PASSES][132], right[2][8 * PASSES][132];
    const size_t top = blockIdx.y * (size_t)128, side = blockIdx.x * (size_t)128;
    const bool aligned = ((size_t)a | (size_t)b | (size_t)c) % 16 == 0;
    if (aligned && top + 128 <= m && side + 128 <= n && n % 4 == 0 && k % (8 * PASSES) == 0)
        tile<PASSES, true>(m, n, k, top, side, a, b, c, left, right);
    else
        tile<PASSES, false>(m, n, k, top, side, a, b, c, left, right);
}
