// Kernels in the forms that existing projects write them.
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <bias.h>
#include "../common.h"

extern "C" __global__ void plain(const int* __restrict__ x, int* y, int n) {
    if (global_index() < n) y[global_index()] = x[global_index()] * SCALE + BIAS;
}

static __global__ void mangled(long* x, const unsigned long long* y, size_t n) {
    if (global_index() < n) x[global_index()] -= y ? y[global_index()] : 1;
}

namespace ops {
template <class T, int N> __global__ void fill(T* out, T value, int n) {
    for (int i = global_index() * N; i < (global_index() + 1) * N && i < n; i++) out[i] = value;
}
}  // namespace ops

#define TWICE(name, T) \
    extern "C" __global__ void twice_##name(T* x) { x[threadIdx.x] = x[threadIdx.x] + x[threadIdx.x]; }
TWICE(f32, float)
TWICE(f16, __half)

enum Mode { Add, Subtract };

struct Affine {
    char tag;
    double gain[2];
    struct { short low, high; } range;
    const float* offsets;
    int numItems;
};

__global__ void __launch_bounds__(64) affine(Affine a, Mode mode, double* out) {
    int i = global_index();
    if (i < a.numItems) out[i] = a.gain[i % 2] * a.tag + (mode == Add ? a.offsets[i] : -a.offsets[i]) + a.range.high - a.range.low;
}

__constant__ float weights[4];
namespace stats { __device__ unsigned calls = 5; }

__global__ void weigh(float* x) {
    x[threadIdx.x] *= weights[threadIdx.x % 4];
    if (threadIdx.x == 0) atomicAdd(&stats::calls, 1);
}

__global__ void read_calls(unsigned* out) { *out = stats::calls; }
