// rocWMMA knows each AMD GPU's instructions, and how they spread a matrix over the lanes.
#include <rocwmma/rocwmma.hpp>

__device__ uint8_t method[] = "rocWMMA";

struct Tile {
    using Half = rocwmma::float16_t;
    rocwmma::fragment<rocwmma::accumulator, 16, 16, 16, float> sums;

    __device__ Tile() { rocwmma::fill_fragment(sums, 0.0f); }

    __device__ void add_product(const __half* a, const __half* b, int stride) {
        rocwmma::fragment<rocwmma::matrix_a, 16, 16, 16, Half, rocwmma::row_major> rows;
        rocwmma::fragment<rocwmma::matrix_b, 16, 16, 16, Half, rocwmma::col_major> columns;
        rocwmma::load_matrix_sync(rows, (const Half*)a, stride);
        rocwmma::load_matrix_sync(columns, (const Half*)b, stride);
        rocwmma::mma_sync(sums, rows, columns, sums);
    }

    __device__ void store(float* to, int stride) const {
        rocwmma::store_matrix_sync(to, sums, stride, rocwmma::mem_row_major);
    }
};
