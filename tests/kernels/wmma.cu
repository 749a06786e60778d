// Written as for nvcc. tests/builtins/wmma.rs has the references.
#include <cuda_runtime.h>
#include <mma.h>

#if __CUDA_ARCH__ >= 700
using namespace nvcuda;

// Each warp has matrices of its own, with a gap after each row or column.
#define STRIDE 48
#define AREA (32 * STRIDE)

template <class Fragment> __device__ void round_for_tf32(Fragment&, void*) {}
template <class Fragment> __device__ void round_for_tf32(Fragment& a, wmma::precision::tf32*) {
    for (int i = 0; i < a.num_elements; i++) a.x[i] = wmma::__float_to_tf32(a.x[i]);
}

template <class D, class A, class B, class C>
__device__ void multiply(D& d, const A& a, const B& b, const C& c, bool, void*) {
    wmma::mma_sync(d, a, b, c);
}
template <class D, class A, class B>
__device__ void multiply(D& d, const A& a, const B& b, const D& c, bool satf, int*) {
    wmma::mma_sync(d, a, b, c, satf);
}

// Warp `w` adds its product `rounds[w]` times, and returns at once if that is 0. The first shows what its lanes hold.
template <int M, int N, int K, class T, class Before, class Result, class OrderOfA, class OrderOfB>
__global__ void product(const unsigned char* in, unsigned char* out, unsigned char* held, const int* rounds,
                        int sums_by_rows, int satf) {
    wmma::fragment<wmma::matrix_a, M, N, K, T, OrderOfA> a;
    wmma::fragment<wmma::matrix_b, M, N, K, T, OrderOfB> b;
    wmma::fragment<wmma::accumulator, M, N, K, Before> c;
    wmma::fragment<wmma::accumulator, M, N, K, Result> d;
    typedef typename decltype(a)::storage_element_type Stored;

    const int warp = threadIdx.x / 32;
    if (rounds[warp] == 0) return;
    const Stored* operands = (const Stored*)(in + warp * AREA * (2 * sizeof(Stored) + sizeof(Before)));
    wmma::load_matrix_sync(a, operands, STRIDE);
    wmma::load_matrix_sync(b, operands + AREA, STRIDE);
    const wmma::layout_t order = sums_by_rows ? wmma::mem_row_major : wmma::mem_col_major;
    wmma::load_matrix_sync(c, (const Before*)(operands + 2 * AREA), STRIDE, order);
    if (warp == 0) {
        *(decltype(a)*)(held + 32 * threadIdx.x) = a;
        *(decltype(b)*)(held + 32 * threadIdx.x + 1024) = b;
        *(decltype(c)*)(held + 32 * threadIdx.x + 2048) = c;
    }
    round_for_tf32(a, (T*)nullptr);
#pragma unroll 1
    for (int round = 0; round < rounds[warp]; round++) {
        multiply(d, a, b, c, satf, (Result*)nullptr);
        for (int i = 0; i < c.num_elements; i++) c.x[i] = d.x[i];
    }
    wmma::store_matrix_sync((Result*)out + warp * AREA, d, STRIDE, sums_by_rows ? wmma::mem_col_major : wmma::mem_row_major);
}

// One warp's (S + 1) V, where S is the lower triangle of Q K'. It takes sm_80's places of the elements for granted,
// and passes data between lanes through shared memory with no `__syncwarp`.
__global__ void attention(const float* in, float* out) {
    __shared__ __align__(32) half operands[2][3 * 256];
    __shared__ __align__(32) float results[2][256];
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    for (int i = lane; i < 3 * 256; i += 32) operands[warp][i] = __float2half(in[warp * 3 * 256 + i]);

    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> q, weights;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> k;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> v;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
    wmma::load_matrix_sync(q, operands[warp], 16);
    wmma::load_matrix_sync(k, operands[warp] + 256, 16);
    wmma::load_matrix_sync(v, operands[warp] + 512, 16);
    wmma::fill_fragment(sums, 0.0f);
    wmma::mma_sync(sums, q, k, sums);

    wmma::fill_fragment(weights, 1.0f);
    for (int i = 0; i < weights.num_elements; i++) {
        const int row = lane / 4 + 8 * (i / 2 % 2), column = 2 * (lane % 4) + i % 2 + 8 * (i / 4 % 2);
        if (column <= row) weights.x[i] += __float2half(sums.x[i % sums.num_elements]);
    }
    wmma::fill_fragment(sums, 0.0f);
    wmma::mma_sync(sums, weights, v, sums);
    wmma::store_matrix_sync(results[warp], sums, 16, wmma::mem_row_major);
    for (int i = lane; i < 256; i += 32) out[warp * 256 + i] = results[warp][i];
}

#ifdef WITH_FLOAT_SATF
// CUDA 13 has `satf` only for integers.
__global__ void saturated(float* sums) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
    wmma::fragment<wmma::accumulator, 16, 16, 16, half> d;
    wmma::fill_fragment(a, 1);
    wmma::fill_fragment(b, 2);
    wmma::fill_fragment(c, sums[threadIdx.x]);
    wmma::mma_sync(d, a, b, c, true);
    sums[threadIdx.x] = d.x[0];
}
#endif
#endif
