#include "reduce.h"

// One block, in place.
__global__ void softmax(unsigned n, float* x) {
    float most = -INFINITY, sum = 0;
    for (unsigned i = threadIdx.x; i < n; i += blockDim.x) most = fmaxf(most, x[i]);
    most = reduce(most, Max{});
    for (unsigned i = threadIdx.x; i < n; i += blockDim.x) sum += x[i] = expf(x[i] - most);
    sum = reduce(sum, Sum{});
    for (unsigned i = threadIdx.x; i < n; i += blockDim.x) x[i] /= sum;
}
