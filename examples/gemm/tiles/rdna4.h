// Each half of the wave brings half of every row and column, and gets eight rows of sums.
__device__ uint8_t method[] = "RDNA4's WMMA";

struct Tile {
    typedef _Float16 Part __attribute__((ext_vector_type(8)));
    typedef float Sums __attribute__((ext_vector_type(8)));
    Sums sums = 0;

    __device__ void add_product(const __half* a, const __half* b, int stride) {
        int lane = threadIdx.x % 32, at = lane % 16 * stride + lane / 16 * 8;
        Part row, column;
        __builtin_memcpy(&row, a + at, sizeof row);
        __builtin_memcpy(&column, b + at, sizeof column);
        sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(row, column, sums);
    }

    __device__ void store(float* to, int stride) const {
        int lane = threadIdx.x % 32;
        for (int i = 0; i < 8; i++) to[(lane / 16 * 8 + i) * stride + lane % 16] = sums[i];
    }
};
