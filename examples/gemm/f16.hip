// c = a * b for n x n matrices of any size, with sums in f32. `a` and `c` are stored by rows, and `b` by columns.
//
// A header ahead of this file defines `Tile`: 16 x 16 sums, spread over the lanes of a wave.
//   add_product(a, b, stride)  adds the product of 16 rows and 16 columns, each 16 long and `stride` apart.
//   store(to, stride)          writes the sums by rows.

constexpr int THREADS = 256, DEPTH = 32;
// The padding spreads a column over the banks of shared memory.
constexpr int STRIDE = DEPTH + 8;
constexpr int ACROSS = SIDE / 16, TILES_PER_WAVE = ACROSS * ACROSS / (THREADS / warpSize);

// A block works out SIDE x SIDE elements.
__global__ void gemm_f16(unsigned n, const __half* a, const __half* b, float* c) {
    alignas(16) __shared__ __half rows[SIDE][STRIDE], columns[SIDE][STRIDE];
    alignas(16) __shared__ float sums[SIDE][SIDE];
    unsigned top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    int first = threadIdx.x / warpSize * TILES_PER_WAVE, y = first / ACROSS * 16, x = first % ACROSS * 16;
    Tile tiles[TILES_PER_WAVE];

    for (unsigned start = 0; start < n; start += DEPTH) {
        for (unsigned i = threadIdx.x; i < SIDE * DEPTH; i += THREADS) {
            unsigned line = i / DEPTH, k = start + i % DEPTH;
            rows[line][i % DEPTH] = top + line < n && k < n ? a[(top + line) * n + k] : __float2half(0);
            columns[line][i % DEPTH] = left + line < n && k < n ? b[(left + line) * n + k] : __float2half(0);
        }
        __syncthreads();
        for (int k = 0; k < DEPTH; k += 16)
            for (int t = 0; t < TILES_PER_WAVE; t++) tiles[t].add_product(&rows[y][k], &columns[x + 16 * t][k], STRIDE);
        __syncthreads();
    }

    for (int t = 0; t < TILES_PER_WAVE; t++) tiles[t].store(&sums[y][x + 16 * t], SIDE);
    __syncthreads();
    for (unsigned i = threadIdx.x; i < SIDE * SIDE; i += THREADS) {
        unsigned row = top + i / SIDE, column = left + i % SIDE;
        if (row < n && column < n) c[row * n + column] = sums[i / SIDE][i % SIDE];
    }
}
