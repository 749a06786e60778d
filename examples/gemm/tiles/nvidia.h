// An instruction makes 16 x 8 sums, so a tile takes two. In each 8 x 8 part of a matrix, lane l has
// the pair l % 4 of line l / 4.
__device__ uint8_t method[] = "mma.sync";

struct Tile {
    float sums[2][4] = {};

    __device__ void add_product(const __half* a, const __half* b, int stride) {
        int lane = threadIdx.x % 32;
        auto pair = [=](const __half* from, int line, int k) {
            return *(const unsigned*)(from + (line + lane / 4) * stride + k + lane % 4 * 2);
        };
        for (int side = 0; side < 2; side++) {
            float* s = sums[side];
            asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
                         " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                         : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3])
                         : "r"(pair(a, 0, 0)), "r"(pair(a, 8, 0)), "r"(pair(a, 0, 8)), "r"(pair(a, 8, 8)),
                           "r"(pair(b, 8 * side, 0)), "r"(pair(b, 8 * side, 8)));
        }
    }

    __device__ void store(float* to, int stride) const {
        int lane = threadIdx.x % 32;
        for (int side = 0; side < 2; side++)
            for (int i = 0; i < 4; i++)
                to[(i / 2 * 8 + lane / 4) * stride + 8 * side + lane % 4 * 2 + i % 2] = sums[side][i];
    }
};
