// `cuda::std` is another name for our `std`.
#ifndef HIPKERN_STD_CUDA_H
#define HIPKERN_STD_CUDA_H

#include <hipkern/parts/std.h>

namespace cuda {
namespace std {
using namespace ::std;
}
}  // namespace cuda

#endif
