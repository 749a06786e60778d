#pragma once

struct Sum {
    __device__ float operator()(float a, float b) const { return a + b; }
};

struct Max {
    __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

// Combines the values of all threads of a block of whole waves, and gives each thread the result.
template <class Combine> __device__ float reduce(float value, Combine combine) {
    __shared__ float of_wave[32];
    for (int lanes = warpSize / 2; lanes > 0; lanes /= 2) value = combine(value, __shfl_xor(value, lanes));
    if (threadIdx.x % warpSize == 0) of_wave[threadIdx.x / warpSize] = value;
    __syncthreads();
    value = of_wave[0];
    for (unsigned wave = 1; wave < blockDim.x / warpSize; wave++) value = combine(value, of_wave[wave]);
    __syncthreads();  // The next call writes `of_wave` again.
    return value;
}
