// The cooperative groups that span waves: the block and the grid.
#ifndef HIPKERN_GROUPS_BLOCK_AND_GRID_H
#define HIPKERN_GROUPS_BLOCK_AND_GRID_H

#include <hipkern/lanes.h>

#if defined(HIPKERN_AMD)
extern "C" HIPKERN_DEVICE void __ockl_grid_sync();
extern "C" HIPKERN_DEVICE int __ockl_grid_is_valid();
#endif

namespace cooperative_groups {

struct thread_block {
    static HIPKERN_INLINE dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    static HIPKERN_INLINE dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
    static HIPKERN_INLINE dim3 group_dim() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
    static HIPKERN_INLINE dim3 dim_threads() { return group_dim(); }
    static HIPKERN_INLINE unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    static HIPKERN_INLINE unsigned num_threads() { return size(); }
    static HIPKERN_INLINE unsigned thread_rank() {
        return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    }
    static HIPKERN_INLINE bool is_valid() { return true; }

    static HIPKERN_INLINE void sync(hipkern::wave::place at = HIPKERN_HERE) {
#if defined(HIPKERN_CPU)
        hipkern::cpu::barrier(false, at.line, at.file);
#else
        (void)at;
        __syncthreads();
#endif
    }
};

struct grid_group {
    // As in each vendor's SDK.
#if defined(HIPKERN_AMD)
    typedef unsigned count;
#else
    typedef unsigned long long count;
#endif

    static HIPKERN_INLINE dim3 group_dim() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
    static HIPKERN_INLINE dim3 dim_blocks() { return group_dim(); }
    static HIPKERN_INLINE dim3 block_index() { return thread_block::group_index(); }
    static HIPKERN_INLINE count num_blocks() { return (count)gridDim.x * gridDim.y * gridDim.z; }
    static HIPKERN_INLINE count block_rank() {
        return blockIdx.x + gridDim.x * (blockIdx.y + (count)gridDim.y * blockIdx.z);
    }
    static HIPKERN_INLINE count size() { return num_blocks() * thread_block::size(); }
    static HIPKERN_INLINE count num_threads() { return size(); }
    static HIPKERN_INLINE count thread_rank() {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }

#if defined(HIPKERN_NVIDIA)
    // The driver gives a cooperative launch a work area, whose second word is for this barrier.
    static HIPKERN_INLINE unsigned* work_area() {
        unsigned high, low;
        asm("mov.u32 %0, %%envreg1;" : "=r"(high));
        asm("mov.u32 %0, %%envreg2;" : "=r"(low));
        return (unsigned*)((count)high << 32 | low);
    }
    static HIPKERN_INLINE bool is_valid() { return work_area() != nullptr; }
#elif defined(HIPKERN_AMD)
    static HIPKERN_INLINE bool is_valid() { return __ockl_grid_is_valid(); }
#else
    static HIPKERN_INLINE bool is_valid() { return true; }
#endif

    // Needs a cooperative launch, and the first thread of every block.
    static HIPKERN_INLINE void sync(hipkern::wave::place at = HIPKERN_HERE) {
        (void)at;
#if defined(HIPKERN_AMD)
        __ockl_grid_sync();
#elif defined(HIPKERN_NVIDIA)
        __syncthreads();
        if (thread_block::thread_rank() == 0) {
            // The blocks' shares add up to 2^31, so the top bit turns when the last one arrives.
            unsigned* arrivals = work_area() + 1;
            const unsigned share = block_rank() ? 1 : 0x80000001u - (unsigned)num_blocks();
            __threadfence();
            const unsigned before = atomicAdd(arrivals, share);
            while (!((*(volatile unsigned*)arrivals ^ before) >> 31)) {}
            __threadfence();
        }
        __syncthreads();
#else
        hipkern::cpu::grid_barrier(at.line, at.file);
#endif
    }
};

// A launch has only one grid.
struct multi_grid_group : grid_group {
    static HIPKERN_INLINE unsigned num_grids() { return 1; }
    static HIPKERN_INLINE unsigned grid_rank() { return 0; }
};

HIPKERN_INLINE thread_block this_thread_block() { return {}; }
HIPKERN_INLINE grid_group this_grid() { return {}; }
HIPKERN_INLINE multi_grid_group this_multi_grid() { return {}; }

template <class Group> HIPKERN_INLINE void sync(const Group& group, hipkern::wave::place at = HIPKERN_HERE) {
    group.sync(at);
}
template <class Group> HIPKERN_INLINE bool is_valid(const Group& group) { return group.is_valid(); }
template <class Group> HIPKERN_INLINE auto thread_rank(const Group& group) { return group.thread_rank(); }
template <class Group> HIPKERN_INLINE auto group_size(const Group& group) { return group.size(); }

}  // namespace cooperative_groups

#endif
