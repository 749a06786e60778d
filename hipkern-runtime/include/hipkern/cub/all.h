// CUB's classes for a warp and a block. Included once for CUB and once for hipCUB, with
//   HIPKERN_CUB       the namespace
//   HIPKERN_CUB_WARP  the lanes of a warp, where the code does not say
//
// Each class has one algorithm, whichever is asked for, and needs a barrier before its storage is used again.

#include <hipkern/cub/lanes.h>
#include <hipkern/std/cuda.h>

#define HIPKERN_STORED(Class)                                                                     \
    TempStorage& storage;                                                                         \
    HIPKERN_INLINE Class() : storage(hipkern::collective::own_storage<TempStorage>()) {}          \
    HIPKERN_FUNCTION Class(TempStorage& storage) : storage(storage) {}

namespace HIPKERN_CUB {
#include <hipkern/cub/basics.h>
#include <hipkern/cub/warp.h>
#include <hipkern/cub/block.h>
#include <hipkern/cub/tiles.h>
#include <hipkern/cub/sort.h>
}  // namespace HIPKERN_CUB

#undef HIPKERN_STORED
#undef HIPKERN_CUB
#undef HIPKERN_CUB_WARP
