// Both halves of the wave bring all rows and columns. One gets the even rows of sums, and the other the odd ones.
__device__ uint8_t method[] = "RDNA3's WMMA";

struct Tile {
    typedef _Float16 Part __attribute__((ext_vector_type(16)));
    typedef float Sums __attribute__((ext_vector_type(8)));
    Sums sums = 0;

    __device__ void add_product(const __half* a, const __half* b, int stride) {
        int lane = threadIdx.x % 32, at = lane % 16 * stride;
        Part row, column;
        __builtin_memcpy(&row, a + at, sizeof row);
        __builtin_memcpy(&column, b + at, sizeof column);
        sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(row, column, sums);
    }

    __device__ void store(float* to, int stride) const {
        int lane = threadIdx.x % 32;
        for (int i = 0; i < 8; i++) to[(2 * i + lane / 16) * stride + lane % 16] = sums[i];
    }
};
