#include <hip/hip_fp16.h>

#include "reduce.h"

// 32 weights, each `scale * (nibble - 8)`. Byte i has weight i in its low half, and weight i + 16 in its high half.
struct Group {
    __half scale;
    uint8_t nibbles[16];
};

// One block for each row. Neighbouring threads read neighbouring bytes.
__global__ void gemv_q4(unsigned groups, const Group* weights, const float* x, float* y) {
    const Group* row = weights + (size_t)blockIdx.x * groups;
    float sum = 0;
    for (unsigned i = threadIdx.x; i < groups * 16; i += blockDim.x) {
        const Group& group = row[i / 16];
        const float* pair = x + i / 16 * 32 + i % 16;
        int byte = group.nibbles[i % 16];
        sum += __half2float(group.scale) * ((byte % 16 - 8) * pair[0] + (byte / 16 - 8) * pair[16]);
    }
    sum = reduce(sum, Sum{});
    if (threadIdx.x == 0) y[blockIdx.x] = sum;
}
