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

// For what `wait` reads. GCC takes the handler of a failed division to read no variable of this unit without it.
#if defined(__clang__)
#define HIPKERN_KEPT
#else
#define HIPKERN_KEPT __attribute__((used))
#endif

#if defined(HIPKERN_CHECK)
// check/hooks.h runs the threads. For any one of them these are constants, which no hook watches.
extern __thread const uint3 threadIdx __asm__("hipkern_check_thread"), blockIdx __asm__("hipkern_check_block"),
    blockDim __asm__("hipkern_check_block_dim"), gridDim __asm__("hipkern_check_grid_dim");
extern "C" void hipkern_check_rest();
extern "C" bool hipkern_check_first(const hipkern::cpu::block* b);
extern "C" bool hipkern_check_next();
extern "C" hipkern::cpu::u64 hipkern_check_wait(unsigned kind, unsigned line, hipkern::cpu::u64 value,
                                                hipkern::cpu::u64 mask, unsigned source, const char* file);
extern "C" void hipkern_check_poll(int cost);
#else
// Their addresses never escape, which lets the compiler keep them in registers.
static thread_local uint3 threadIdx HIPKERN_KEPT, blockIdx, blockDim HIPKERN_KEPT, gridDim;
#endif
static constexpr int warpSize = HIPKERN_WAVE_SIZE;

namespace hipkern {
namespace cpu {

static thread_local const block* current HIPKERN_KEPT;
// Whether the running thread has been parked, so that another fiber has taken over its loop.
static thread_local bool parked;
static thread_local int patience_left;
#undef HIPKERN_KEPT

// The thread's place in its block, x fastest.
inline unsigned thread_rank() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

inline unsigned lane() { return thread_rank() % HIPKERN_WAVE_SIZE; }

// Where the thread's wave starts among the lanes that the host runs together.
inline unsigned first_lane() { return thread_rank() % HIPKERN_DEVICE_LANES - lane(); }

// The bits of the thread's wave, out of a bit for each of those lanes.
inline u64 of_own_wave(u64 bits) { return bits >> first_lane() & ~0ull >> (64 - HIPKERN_WAVE_SIZE); }

#if defined(HIPKERN_CHECK)
HIPKERN_INLINE u64 wait(unsigned kind, unsigned line, u64 value = 0, u64 mask = 0, unsigned source = 0,
                        const char* file = nullptr) {
    return hipkern_check_wait(kind, line, value, mask, source, file);
}

HIPKERN_INLINE void poll(int cost = cost_of_atomic) { hipkern_check_poll(cost); }
#else
__attribute__((noinline)) inline u64 wait(unsigned kind, unsigned line, u64 value = 0, u64 mask = 0,
                                          unsigned source = 0, const char* file = nullptr) {
    const block* mine = current;
    uint3 index = threadIdx;
    wait_request request = {kind, thread_rank(), line, source, value, mask, file};
    u64 answer = mine->wait(mine->fiber, &request);
    current = mine;
    threadIdx = index;
    parked = true;
    return answer;
}

// Stands wherever a thread may be waiting for another one, and lets the others run now and then.
HIPKERN_INLINE void poll(int cost = cost_of_atomic) {
    if (__builtin_expect((patience_left -= cost) < 0, 0)) {
        wait(wait_pause, 0);
        patience_left = patience;
    }
}
#endif

// Waits for the block's live threads, and counts those whose `vote` is true. It is a fault if they come
// from different places, unless `line` is 0. `serial` tells the barriers of one line apart.
HIPKERN_INLINE unsigned barrier(bool vote, unsigned line, const char* file = nullptr, unsigned serial = 0) {
    return (unsigned)wait(wait_barrier, line, vote, 0, serial, file);
}

// Waits for the whole grid of a cooperative launch.
HIPKERN_INLINE void grid_barrier(unsigned line, const char* file) { wait(wait_grid, line, 0, 0, 0, file); }

// For the next two, `mask` names the lanes that take part. Those with the same mask meet, whatever their `line`.

// The `value` of lane `source`, or the caller's own if that lane takes no part.
inline u64 shuffle(u64 value, unsigned source, u64 mask, unsigned line) {
    return wait(wait_shuffle, line, value, mask << first_lane(), first_lane() + source);
}

// A bit for each lane whose `vote` is true.
inline u64 ballot(bool vote, u64 mask, unsigned line) {
    return of_own_wave(wait(wait_ballot, line, vote, mask << first_lane()));
}

// A shuffle or a vote among the lanes that would be in step with the caller on a GPU. The host looks for this
// name, and then builds the program so that each lane records its path: see compile/cpu/steps.rs.
__attribute__((noinline)) inline u64 wait_in_step(unsigned kind, unsigned line, u64 value, unsigned source) {
    const u64 answer = wait(kind, line, value, 0, first_lane() + source);
    return kind == wait_ballot ? of_own_wave(answer) : answer;
}

[[noreturn]] __attribute__((noinline, cold)) inline void exit_thread() {
    wait(wait_exit, 0);
    __builtin_unreachable();
}

#if defined(HIPKERN_CHECK) || defined(HIPKERN_CPU_STEPS)
// A lane's path starts here.
template <auto Kernel, class... Args> __attribute__((noinline, flatten)) void run_thread(Args... args) { Kernel(args...); }
#endif

#if defined(HIPKERN_CHECK)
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
                patience_left = patience;
#if defined(HIPKERN_CPU_STEPS)
                run_thread<Kernel, Args...>(args...);
#else
                Kernel(args...);
#endif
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
#if defined(HIPKERN_CHECK)
        hipkern_check_rest();
#endif
        [[maybe_unused]] void* const* next = b->args;
        call{b, read_arg<Args>(*next++)...};
    }
};

}  // namespace cpu
}  // namespace hipkern

// Exports `symbol`, which runs a block of the kernel that the other arguments name.
#define HIPKERN_CPU_ENTRY(symbol, ...)                                                                  \
    extern "C" __attribute__((visibility("default"), flatten)) void symbol(const hipkern::cpu::block* hipkern_block) { \
        hipkern::cpu::entry<&__VA_ARGS__>::run(hipkern_block);                                                \
    }

// From its address the host finds the module's variables, which are hidden.
extern "C" __attribute__((visibility("default"))) void hipkern_anchor() {}

template <unsigned Serial = 0>
HIPKERN_INLINE void __syncthreads(unsigned line = __builtin_LINE(), const char* file = __builtin_FILE()) {
    hipkern::cpu::barrier(false, line, file, Serial);
}
#define __syncthreads(...) __syncthreads<__COUNTER__>(__VA_ARGS__)

#include <hipkern/cpu/undefined.h>
#include <hipkern/cpu/marks.h>

#endif
