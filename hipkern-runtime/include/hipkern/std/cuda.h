// `cuda::std` is another name for our `std`.
#ifndef HIPKERN_STD_CUDA_H
#define HIPKERN_STD_CUDA_H

#include <hipkern/parts/std.h>
#include <hipkern/std/tuple.h>

namespace cuda {
using namespace hipkern::extremes;
namespace std {
using namespace ::std;
}
}  // namespace cuda

#endif
