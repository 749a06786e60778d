// rocWMMA knows each AMD GPU's instructions, and how they spread a matrix over the lanes.
#include <rocwmma/rocwmma.hpp>

__device__ uint8_t method[] = "rocWMMA";

namespace wmma = rocwmma;
using Half = rocwmma::float16_t;
