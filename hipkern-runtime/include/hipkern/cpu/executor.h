// The device side of the CPU executor: HIP's keywords, thread indices and the ways to wait.
//
// A block runs on one host thread. Its threads are the iterations of a plain loop until one of
// them has to wait; the host then parks that fiber and goes on with the loop on a new one.
#ifndef HIPKERN_CPU_EXECUTOR_H
#define HIPKERN_CPU_EXECUTOR_H

#include <hipkern/cpu/abi.h>

#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#define __forceinline__ inline __attribute__((always_inline))
// `extern __shared__` arrays stay undefined here. The host links them all to one area.
#define __shared__ thread_local

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

#if defined(HIPKERN_CHECK)
// check/hooks.h runs the threads. For any one of them these are constants, which no hook watches.
extern __thread const uint3 threadIdx __asm__("hipkern_check_thread"), blockIdx __asm__("hipkern_check_block"),
    blockDim __asm__("hipkern_check_block_dim"), gridDim __asm__("hipkern_check_grid_dim");
extern "C" bool hipkern_check_first(const hipkern::cpu::block* b);
extern "C" bool hipkern_check_next();
extern "C" hipkern::cpu::u64 hipkern_check_wait(unsigned kind, unsigned line, hipkern::cpu::u64 value,
                                                hipkern::cpu::u64 mask, unsigned source);
#else
// Their addresses never escape, which lets the compiler keep them in registers.
static thread_local uint3 threadIdx, blockIdx, blockDim, gridDim;
#endif
static constexpr int warpSize = HIPKERN_WAVE_SIZE;

namespace hipkern {
namespace cpu {

static thread_local const block* current;
// Whether the running thread has been parked, so that another fiber has taken over its loop.
static thread_local bool parked;

// The thread's place in its block, x fastest.
inline unsigned thread_rank() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

inline unsigned lane() { return thread_rank() % HIPKERN_WAVE_SIZE; }

#if defined(HIPKERN_CHECK)
HIPKERN_INLINE u64 wait(unsigned kind, unsigned line, u64 value = 0, u64 mask = 0, unsigned source = 0) {
    return hipkern_check_wait(kind, line, value, mask, source);
}
#else
__attribute__((noinline)) inline u64 wait(unsigned kind, unsigned line, u64 value = 0, u64 mask = 0,
                                          unsigned source = 0) {
    const block* mine = current;
    uint3 index = threadIdx;
    wait_request request = {kind, thread_rank(), line, source, value, mask};
    u64 answer = mine->wait(mine->fiber, &request);
    current = mine;
    threadIdx = index;
    parked = true;
    return answer;
}
#endif

// Waits for the block's live threads, and counts those whose `vote` is true.
HIPKERN_INLINE unsigned barrier(bool vote, unsigned line) { return (unsigned)wait(wait_barrier, line, vote); }

// Waits for the whole grid of a cooperative launch.
HIPKERN_INLINE void grid_barrier(unsigned line) { wait(wait_grid, line); }

// For the next two, `mask` names the lanes that take part. With 0 they are the lanes that
// arrive from the same `line`.

// The `value` of lane `source`, or the caller's own if that lane takes no part.
inline u64 shuffle(u64 value, unsigned source, u64 mask, unsigned line) {
    return wait(wait_shuffle, line, value, mask, source);
}

// A bit for each lane whose `vote` is true.
inline u64 ballot(bool vote, u64 mask, unsigned line) { return wait(wait_ballot, line, vote, mask); }

[[noreturn]] inline void exit_thread() {
    wait(wait_exit, 0);
    __builtin_unreachable();
}

#if defined(HIPKERN_CHECK)
template <auto Kernel, class... Args> __attribute__((noinline, flatten)) void run_thread(Args... args) { Kernel(args...); }

template <auto Kernel, class... Args> inline void run_threads(const block* b, Args... args) {
    for (bool more = hipkern_check_first(b); more; more = hipkern_check_next()) run_thread<Kernel, Args...>(args...);
}
#else
// Runs the block's threads from `first_thread` on, until the last one ends or one is parked.
template <auto Kernel, class... Args> inline void run_threads(const block* b, Args... args) {
    const uint3 size = b->block_dim;
    current = b;
    parked = false;
    gridDim = b->grid_dim;
    blockDim = size;
    blockIdx = b->block_idx;
    unsigned x = b->first_thread % size.x, row = b->first_thread / size.x;
    for (unsigned y = row % size.y, z = row / size.y; z < size.z; z++, y = 0) {
        for (; y < size.y; y++, x = 0) {
            for (; x < size.x; x++) {
                threadIdx = {x, y, z};
                Kernel(args...);
                if (parked) return;
            }
        }
    }
}
#endif

template <class T> inline T read_arg(const void* from) {
    alignas(T) unsigned char bytes[sizeof(T)];
    __builtin_memcpy(bytes, from, sizeof(T));
    return *(T*)bytes;
}

template <auto Kernel, class = decltype(Kernel)> struct entry;
template <auto Kernel, class... Args, bool NoThrow> struct entry<Kernel, void (*)(Args...) noexcept(NoThrow)> {
    // Braces make the arguments be read from left to right.
    struct call {
        call(const block* b, Args... args) { run_threads<Kernel, Args...>(b, args...); }
    };
    static void run(const block* b) {
        [[maybe_unused]] void* const* next = b->args;
        call{b, read_arg<Args>(*next++)...};
    }
};

}  // namespace cpu
}  // namespace hipkern

// Exports `symbol`, which runs a block of the kernel that the other arguments name.
#define HIPKERN_CPU_ENTRY(symbol, ...)                                                                  \
    extern "C" __attribute__((visibility("default"), flatten)) void symbol(const hipkern::cpu::block* b) { \
        hipkern::cpu::entry<&__VA_ARGS__>::run(b);                                                      \
    }

// From its address the host finds the module's variables, which are hidden.
extern "C" __attribute__((visibility("default"))) void hipkern_anchor() {}

HIPKERN_INLINE void __syncthreads(unsigned line = __builtin_LINE()) { hipkern::cpu::barrier(false, line); }

#endif
