// Any device. Lane l has every `warpSize`th sum, from the lth on.
__device__ uint8_t method[] = "plain multiplications";

struct Tile {
    float sums[256 / warpSize] = {};

    __device__ void add_product(const __half* a, const __half* b, int stride) {
        for (int i = 0; i < 256 / warpSize; i++) {
            int at = i * warpSize + threadIdx.x % warpSize;
            for (int k = 0; k < 16; k++)
                sums[i] += __half2float(a[at / 16 * stride + k]) * __half2float(b[at % 16 * stride + k]);
        }
    }

    __device__ void store(float* to, int stride) const {
        for (int i = 0; i < 256 / warpSize; i++) {
            int at = i * warpSize + threadIdx.x % warpSize;
            to[at / 16 * stride + at % 16] = sums[i];
        }
    }
};
