// c = a * b for n x n matrices of any size, with sums in f32. `a` and `c` are stored by rows, and `b` by columns.
//
// A header ahead of this file defines the namespace `wmma`, and its type `Half`.

// 16 x 16 sums, spread over the lanes of a wave.
struct Tile {
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;

    __device__ Tile() { wmma::fill_fragment(sums, 0.0f); }

    // Adds the product of 16 rows and 16 columns, each 16 long and `stride` apart.
    __device__ void add_product(const __half* a, const __half* b, int stride) {
        wmma::fragment<wmma::matrix_a, 16, 16, 16, Half, wmma::row_major> rows;
        wmma::fragment<wmma::matrix_b, 16, 16, 16, Half, wmma::col_major> columns;
        wmma::load_matrix_sync(rows, (const Half*)a, stride);
        wmma::load_matrix_sync(columns, (const Half*)b, stride);
        wmma::mma_sync(sums, rows, columns, sums);
    }

    __device__ void store(float* to, int stride) const { wmma::store_matrix_sync(to, sums, stride, wmma::mem_row_major); }
};

constexpr int THREADS = 256, DEPTH = 32;
// The padding spreads a column over the banks of shared memory.
constexpr int STRIDE = DEPTH + 8;
constexpr int ACROSS = SIDE / 16, TILES_PER_WAVE = ACROSS * ACROSS / (THREADS / warpSize);

// A block works out SIDE x SIDE elements.
__global__ void gemm(unsigned n, const __half* a, const __half* b, float* c) {
    alignas(32) __shared__ __half rows[SIDE][STRIDE], columns[SIDE][STRIDE];
    alignas(32) __shared__ float sums[SIDE][SIDE];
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
