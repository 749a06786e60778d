#include "reduce.h"

// One block.
__global__ void rms_norm(unsigned n, float epsilon, const float* x, const float* gains, float* y) {
    float squares = 0;
    for (unsigned i = threadIdx.x; i < n; i += blockDim.x) squares += x[i] * x[i];
    float scale = rsqrtf(reduce(squares, Sum{}) / n + epsilon);
    for (unsigned i = threadIdx.x; i < n; i += blockDim.x) y[i] = x[i] * scale * gains[i];
}
