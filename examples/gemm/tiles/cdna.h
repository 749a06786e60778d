// Each quarter of the wave brings a quarter of every row and column, and gets four rows of sums.
__device__ uint8_t method[] = "MFMA";

struct Tile {
    typedef _Float16 Part __attribute__((ext_vector_type(4)));
    typedef float Sums __attribute__((ext_vector_type(4)));
    Sums sums = 0;

    __device__ void add_product(const __half* a, const __half* b, int stride) {
        int lane = threadIdx.x % 64, at = lane % 16 * stride + lane / 16 * 4;
        Part row, column;
        __builtin_memcpy(&row, a + at, sizeof row);
        __builtin_memcpy(&column, b + at, sizeof column);
        sums = __builtin_amdgcn_mfma_f32_16x16x16f16(row, column, sums, 0, 0, 0);
    }

    __device__ void store(float* to, int stride) const {
        int lane = threadIdx.x % 64;
        for (int i = 0; i < 4; i++) to[(lane / 16 * 4 + i) * stride + lane % 16] = sums[i];
    }
};
