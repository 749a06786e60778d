// CUDA's interface, which hipkern has on every device.
#include <mma.h>

__device__ uint8_t method[] = "nvcuda::wmma";

namespace wmma = nvcuda::wmma;
using Half = __half;
