// What takes the place of PyTorch's headers once host code is cut: the names that they put outside their namespaces.
#ifndef HIPKERN_TORCH_MACROS_H
#define HIPKERN_TORCH_MACROS_H

#include <hipkern/parts/assert.h>
#include <hipkern/parts/atomics.h>
#include <hipkern/parts/torch.h>
#include <hipkern/parts/waves.h>

#define C10_DEVICE __device__
#define C10_HOST __host__
#define C10_HOST_DEVICE __host__ __device__
#define C10_ALWAYS_INLINE __forceinline__
#define C10_RESTRICT __restrict__
#define C10_WARP_SIZE warpSize
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads)
#define CUDA_KERNEL_ASSERT(condition) assert(condition)
#define CUDA_KERNEL_LOOP_TYPE(index, count, Index)                                       \
    int64_t hipkern_##index = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;            \
    for (Index index = hipkern_##index; hipkern_##index < (count);                       \
         hipkern_##index += (int64_t)blockDim.x * gridDim.x, index = hipkern_##index)
#define CUDA_KERNEL_LOOP(index, count) CUDA_KERNEL_LOOP_TYPE(index, count, int)

#define HIPKERN_ATOMIC_ADD(Type)                                                           \
    HIPKERN_FALLBACK Type atomicAdd(Type* at, Type value) {                                \
        return hipkern::atomic::update(at, [=](Type old) -> Type { return old + value; }); \
    }
HIPKERN_ATOMIC_ADD(c10::Half)
HIPKERN_ATOMIC_ADD(c10::BFloat16)
#undef HIPKERN_ATOMIC_ADD

// The empty pack makes these lose to a file's own template.
#define HIPKERN_GPU_ATOMIC(name, plain)  \
    template <class Type, class... None> \
    HIPKERN_FUNCTION Type name(Type* at, hipkern::when<true, Type> value, None...) { return plain(at, value); }
HIPKERN_GPU_ATOMIC(gpuAtomicAdd, atomicAdd)
HIPKERN_GPU_ATOMIC(gpuAtomicAddNoReturn, atomicAdd)
HIPKERN_GPU_ATOMIC(gpuAtomicMin, atomicMin)
HIPKERN_GPU_ATOMIC(gpuAtomicMax, atomicMax)
#undef HIPKERN_GPU_ATOMIC

#define HIPKERN_WARP_SHFL(name, kind)                                                                               \
    template <class Type, class... None>                                                                            \
    HIPKERN_FUNCTION Type name(Type value, int operand, int width = warpSize, unsigned mask = 0xffffffff, None...) { \
        return hipkern::wave::shuffle(hipkern::wave::kind, mask, value, operand, width);                            \
    }
HIPKERN_WARP_SHFL(WARP_SHFL, from_lane)
HIPKERN_WARP_SHFL(WARP_SHFL_UP, from_below)
HIPKERN_WARP_SHFL(WARP_SHFL_DOWN, from_above)
HIPKERN_WARP_SHFL(WARP_SHFL_XOR, from_xor)
#undef HIPKERN_WARP_SHFL
HIPKERN_FALLBACK hipkern::wave::votes WARP_BALLOT(int vote, unsigned mask = 0xffffffff) {
    return hipkern::wave::ballot(mask, vote);
}

#endif
