#pragma once
#include <stdint.h>

__device__ inline uint32_t global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
