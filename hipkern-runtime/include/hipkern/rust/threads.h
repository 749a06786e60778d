// A thread's place in its block and grid, and the barrier.
//
// A kernel that states its block defines RS_BLOCK_x, RS_BLOCK_y and RS_BLOCK_z. The compiler then
// knows the range of a thread's index, and drops the checks that cannot fail.
#ifndef HIPKERN_RUST_THREADS_H
#define HIPKERN_RUST_THREADS_H

#include <hipkern/rust/types.h>

namespace rs {

struct dim3 { usize x, y, z; };

#if defined(HIPKERN_AMD)
#define RS_THREAD(axis) __builtin_amdgcn_workitem_id_##axis()
#define RS_BLOCK(axis) __builtin_amdgcn_workgroup_id_##axis()
#define RS_LAUNCHED_SIZE(axis) __builtin_amdgcn_workgroup_size_##axis()
#define RS_BLOCKS(axis) (__builtin_amdgcn_grid_size_##axis() / RS_SIZE(axis))
#define RS_THREADS __builtin_amdgcn_grid_size_x()
#else
#define RS_THREAD(axis) threadIdx.axis
#define RS_BLOCK(axis) blockIdx.axis
#define RS_LAUNCHED_SIZE(axis) blockDim.axis
#define RS_BLOCKS(axis) gridDim.axis
#define RS_THREADS usize(gridDim.x) * RS_SIZE(x)
#endif

#if defined(RS_BLOCK_x)
#define RS_SIZE(axis) u32(RS_BLOCK_##axis)
#else
#define RS_SIZE(axis) u32(RS_LAUNCHED_SIZE(axis))
#endif

// `value`, which is known to be below `limit`.
RS_FN u32 below(u32 value, u32 limit) {
#if defined(RS_BLOCK_x)
    // Compilers forget an assumption, but not this.
    return limit & (limit - 1) ? (value < limit ? value : limit - 1) : value & (limit - 1);
#else
    return value;
#endif
}
#define RS_OWN(axis) below(RS_THREAD(axis), RS_SIZE(axis))
#if defined(HIPKERN_AMD)
// No launch has 2^32 threads along an axis.
#define RS_GLOBAL(axis) usize(u32(RS_BLOCK(axis)) * RS_SIZE(axis) + RS_OWN(axis))
#else
#define RS_GLOBAL(axis) (usize(u32(RS_BLOCK(axis))) * RS_SIZE(axis) + RS_OWN(axis))
#endif

RS_FN dim3 thread_idx() { return {RS_OWN(x), RS_OWN(y), RS_OWN(z)}; }
RS_FN dim3 block_idx() { return {u32(RS_BLOCK(x)), u32(RS_BLOCK(y)), u32(RS_BLOCK(z))}; }
RS_FN dim3 block_dim() { return {RS_SIZE(x), RS_SIZE(y), RS_SIZE(z)}; }
RS_FN dim3 grid_dim() { return {RS_BLOCKS(x), RS_BLOCKS(y), RS_BLOCKS(z)}; }

// Blocks start in the order of x. These go down a band of rows first.
RS_FN dim3 block_idx_grouped() {
    constexpr u32 band = 16;
    const u32 width = RS_BLOCKS(x);
    if (width >= (1u << 31) / band) return rs::block_idx();
    const u32 top = u32(RS_BLOCK(y)) / band * band;
    const u32 height = RS_BLOCKS(y) - top < band ? RS_BLOCKS(y) - top : band;
    const u32 number = (RS_BLOCK(y) - top) * width + RS_BLOCK(x);
    return {number / height, top + number % height, u32(RS_BLOCK(z))};
}

RS_FN usize index() { return RS_GLOBAL(x); }
RS_FN tuple<usize, usize> index_2d() { return {RS_GLOBAL(x), RS_GLOBAL(y)}; }
RS_FN tuple<usize, usize, usize> index_3d() { return {RS_GLOBAL(x), RS_GLOBAL(y), RS_GLOBAL(z)}; }
RS_FN usize grid_threads() { return RS_THREADS; }
template <class Strided> RS_FN Strided grid_stride(usize end) { return {rs::index(), end, rs::grid_threads()}; }

RS_FN u32 block_threads() { return RS_SIZE(x) * RS_SIZE(y) * RS_SIZE(z); }
RS_FN usize thread_rank() { return RS_OWN(x) + RS_SIZE(x) * (RS_OWN(y) + RS_SIZE(y) * RS_OWN(z)); }
RS_FN usize wave_size() { return HIPKERN_WAVE_SIZE; }
RS_FN usize lane() { return u32(thread_rank()) % HIPKERN_WAVE_SIZE; }

RS_FN unit barrier() {
#if defined(HIPKERN_AMD)
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
#elif defined(HIPKERN_NVIDIA) && defined(RS_MAY_SPLIT)
    // The usual one needs all lanes of a wave to come to the same instruction.
    asm volatile("barrier.sync 0;" : : : "memory");
#elif defined(HIPKERN_NVIDIA)
    __syncthreads();
#else
    hipkern::cpu::barrier(false, 0);
#endif
    return {};
}

// A word of shared memory that several threads write at once.
#if defined(HIPKERN_CPU)
RS_FN unit post(u32* at, u32 value) { return __atomic_store_n(at, value, __ATOMIC_RELAXED), unit{}; }
RS_FN u32 posted(u32* at) { return __atomic_load_n(at, __ATOMIC_RELAXED); }
#else
RS_FN unit post(u32* at, u32 value) { return *(volatile u32*)at = value, unit{}; }
RS_FN u32 posted(u32* at) { return *(volatile u32*)at; }
#endif

RS_FN unit fence() {
#if defined(HIPKERN_AMD)
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
#elif defined(HIPKERN_NVIDIA)
    __threadfence();
#else
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
    return {};
}

}  // namespace rs

#endif
