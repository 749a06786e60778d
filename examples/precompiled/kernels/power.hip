#include <hip/hip_runtime.h>

template <unsigned N> __global__ void power(float* x, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float result = 1;
    for (unsigned k = 0; k < N; k++) result *= x[i];
    x[i] = result;
}
