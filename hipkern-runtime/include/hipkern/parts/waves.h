// Shuffles and votes, with and without a mask, on values of any plain type.
#ifndef HIPKERN_PARTS_WAVES_H
#define HIPKERN_PARTS_WAVES_H

#include <hipkern/lanes.h>

namespace hipkern {
namespace wave {
// Where the compiler has its own shuffles for numbers, ours take only the other types.
template <class Type> using when_compound = when<kind_of<Type>::compound && !kind_of<Type>::empty, Type>;

// What a vote gives. In CUDA's code, `~mask` must have no upper half.
#if defined(HIPKERN_MASKS_OF_32)
typedef unsigned votes;
#else
typedef unsigned long long votes;
#endif
}  // namespace wave
}  // namespace hipkern

// Under other names, ours are the only ones.
#if defined(HIPKERN_OWN_SHUFFLES)
#define __shfl hipkern_shfl
#define __shfl_up hipkern_shfl_up
#define __shfl_down hipkern_shfl_down
#define __shfl_xor hipkern_shfl_xor
#define __shfl_sync hipkern_shfl_sync
#define __shfl_up_sync hipkern_shfl_up_sync
#define __shfl_down_sync hipkern_shfl_down_sync
#define __shfl_xor_sync hipkern_shfl_xor_sync
#endif

// hipRTC's own would see both halves.
#if defined(HIPKERN_AMD) && defined(HIPKERN_SPLIT_WAVE)
#define __lane_id hipkern_lane_id
#define __lanemask_eq hipkern_lanemask_eq
#define __lanemask_lt hipkern_lanemask_lt
#define __lanemask_gt hipkern_lanemask_gt
#define __match_any hipkern_match_any
#define __match_all hipkern_match_all
#endif
#if defined(HIPKERN_AMD) && (defined(HIPKERN_SPLIT_WAVE) || defined(HIPKERN_MASKS_OF_32))
#define __activemask hipkern_activemask
#endif

#define HIPKERN_SHUFFLES(define, ...)            \
    define(__shfl, from_lane, __VA_ARGS__)       \
    define(__shfl_up, from_below, __VA_ARGS__)   \
    define(__shfl_down, from_above, __VA_ARGS__) \
    define(__shfl_xor, from_xor, __VA_ARGS__)

#define HIPKERN_SHUFFLE(name, kind, Result)                                                                   \
    template <class Type>                                                                                     \
    HIPKERN_FUNCTION hipkern::wave::Result<Type> name(Type value, int operand, int width = HIPKERN_WAVE_SIZE, \
                                                      hipkern::wave::place at = HIPKERN_HERE) {               \
        const hipkern::wave::Result<Type> own = value;                                                        \
        return hipkern::wave::shuffle(hipkern::wave::kind, hipkern::wave::active(at), own, operand, width);   \
    }

#define HIPKERN_SHUFFLE_SYNC(name, kind, Result, Mask)                                                               \
    template <class Type>                                                                                            \
    HIPKERN_FUNCTION hipkern::wave::Result<Type> name##_sync(Mask who, Type value, int operand,                      \
                                                             int width = HIPKERN_WAVE_SIZE) {                        \
        return hipkern::wave::shuffle<hipkern::wave::Result<Type>>(hipkern::wave::kind, who, value, operand, width); \
    }

#define HIPKERN_SYNC_FUNCTIONS(Mask)                                                                                     \
    HIPKERN_SHUFFLES(HIPKERN_SHUFFLE_SYNC, value_of, Mask)                                                               \
    HIPKERN_FALLBACK hipkern::wave::votes __ballot_sync(Mask who, int vote) { return hipkern::wave::ballot(who, vote); } \
    HIPKERN_FALLBACK int __any_sync(Mask who, int vote) { return hipkern::wave::ballot(who, vote) != 0; }                \
    HIPKERN_FALLBACK int __all_sync(Mask who, int vote) { return hipkern::wave::ballot(who, !vote) == 0; }               \
    template <class Type> HIPKERN_FUNCTION hipkern::wave::votes __match_any_sync(Mask who, Type value) {                 \
        return hipkern::wave::match<hipkern::wave::value_of<Type>>(who, value);                                          \
    }                                                                                                                    \
    template <class Type> HIPKERN_FUNCTION hipkern::wave::votes __match_all_sync(Mask who, Type value, int* equal) {     \
        unsigned long long group = hipkern::wave::match<hipkern::wave::value_of<Type>>(who, value);                      \
        *equal = group == hipkern::wave::ballot(who, true);                                                              \
        return *equal ? group : 0;                                                                                       \
    }                                                                                                                    \
    HIPKERN_REDUCTIONS(Mask)

#define HIPKERN_REDUCTION(name, Mask, Type, combined)                                                    \
    HIPKERN_FALLBACK Type __reduce_##name##_sync(Mask who, Type value) {                                 \
        return hipkern::wave::reduce<HIPKERN_WAVE_SIZE>(hipkern::wave::ballot(who, true), value,         \
                                                        [](Type a, Type b) -> Type { return combined; }); \
    }
#define HIPKERN_NUMBER_REDUCTIONS(Mask, Type, Wrapping)                                                \
    HIPKERN_REDUCTION(add, Mask, Type, (Wrapping)a + b) HIPKERN_REDUCTION(min, Mask, Type, b < a ? b : a) \
    HIPKERN_REDUCTION(max, Mask, Type, a < b ? b : a)
#define HIPKERN_BIT_REDUCTIONS(Mask, Type)                                             \
    HIPKERN_REDUCTION(and, Mask, Type, a & b) HIPKERN_REDUCTION(or, Mask, Type, a | b) \
    HIPKERN_REDUCTION(xor, Mask, Type, a ^ b)
#if defined(HIP_ENABLE_EXTRA_WARP_SYNC_TYPES)
#define HIPKERN_EXTRA_REDUCTIONS(Mask)                                                                \
    HIPKERN_NUMBER_REDUCTIONS(Mask, float, float) HIPKERN_NUMBER_REDUCTIONS(Mask, double, double)     \
    HIPKERN_NUMBER_REDUCTIONS(Mask, long long, unsigned long long)                                    \
    HIPKERN_NUMBER_REDUCTIONS(Mask, unsigned long long, unsigned long long)                           \
    HIPKERN_BIT_REDUCTIONS(Mask, int) HIPKERN_BIT_REDUCTIONS(Mask, long long)                         \
    HIPKERN_BIT_REDUCTIONS(Mask, unsigned long long)
#else
#define HIPKERN_EXTRA_REDUCTIONS(Mask)
#endif
#define HIPKERN_REDUCTIONS(Mask)                                                                        \
    HIPKERN_NUMBER_REDUCTIONS(Mask, int, unsigned) HIPKERN_NUMBER_REDUCTIONS(Mask, unsigned, unsigned) \
    HIPKERN_BIT_REDUCTIONS(Mask, unsigned) HIPKERN_EXTRA_REDUCTIONS(Mask)

#if defined(HIPKERN_AMD) && !defined(HIPKERN_OWN_SHUFFLES)
HIPKERN_SHUFFLES(HIPKERN_SHUFFLE, when_compound)
#else
HIPKERN_SHUFFLES(HIPKERN_SHUFFLE, value_of)
#endif

#if defined(HIPKERN_NVIDIA)
HIPKERN_SHUFFLES(HIPKERN_SHUFFLE_SYNC, when_compound, unsigned)
#if __CUDA_ARCH__ < 800
HIPKERN_REDUCTIONS(hipkern::wave::lanes)
#endif
// NVRTC declares these three, but cannot compile them for any recent GPU.
#define __ballot hipkern_ballot
#define __any hipkern_any
#define __all hipkern_all
#else
HIPKERN_SYNC_FUNCTIONS(hipkern::wave::lanes)
HIPKERN_FALLBACK void __syncwarp(hipkern::wave::lanes who) { hipkern::wave::sync(who); }
#endif

// HIP's own `_sync` functions refuse a 32-bit mask, and trap on one that names a lane which has returned.
// These are a closer match. It has them from version 6.2 if asked, and from version 7 always.
#if defined(HIPKERN_AMD) && (HIP_VERSION_MAJOR >= 7 || \
    (defined(HIP_ENABLE_WARP_SYNC_BUILTINS) && HIP_VERSION_MAJOR == 6 && HIP_VERSION_MINOR >= 2))
HIPKERN_SYNC_FUNCTIONS(unsigned)
HIPKERN_SYNC_FUNCTIONS(int)
HIPKERN_SYNC_FUNCTIONS(unsigned long)
HIPKERN_SYNC_FUNCTIONS(unsigned long long)
HIPKERN_FALLBACK void __syncwarp(unsigned who) { hipkern::wave::sync(who); }
HIPKERN_FALLBACK void __syncwarp(int who) { hipkern::wave::sync(who); }
HIPKERN_FALLBACK void __syncwarp(unsigned long who) { hipkern::wave::sync(who); }
HIPKERN_FALLBACK void __syncwarp(unsigned long long who) { hipkern::wave::sync(who); }
#endif

#undef HIPKERN_BIT_REDUCTIONS
#undef HIPKERN_EXTRA_REDUCTIONS
#undef HIPKERN_NUMBER_REDUCTIONS
#undef HIPKERN_REDUCTION
#undef HIPKERN_REDUCTIONS
#undef HIPKERN_SHUFFLE
#undef HIPKERN_SHUFFLES
#undef HIPKERN_SHUFFLE_SYNC
#undef HIPKERN_SYNC_FUNCTIONS

#define HIPKERN_AT hipkern::wave::place at = HIPKERN_HERE
#define HIPKERN_VOTE(vote) hipkern::wave::ballot(hipkern::wave::active(at), vote)

#if !defined(HIPKERN_NVIDIA)
HIPKERN_FALLBACK void __syncwarp(HIPKERN_AT) { hipkern::wave::sync({0xffffffffu, at}); }
HIPKERN_FALLBACK hipkern::wave::votes __activemask(HIPKERN_AT) { return HIPKERN_VOTE(true); }
#endif

#if !defined(HIPKERN_AMD) || defined(HIPKERN_SPLIT_WAVE)
HIPKERN_FALLBACK unsigned __lane_id() { return hipkern::wave::lane(); }
HIPKERN_FALLBACK unsigned long long __lanemask_eq() { return 1ull << __lane_id(); }
HIPKERN_FALLBACK unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
HIPKERN_FALLBACK unsigned long long __lanemask_gt() { return (~1ull << __lane_id()) & hipkern::wave::every_lane; }
#endif

#if defined(HIPKERN_AMD) && defined(HIPKERN_SPLIT_WAVE)
template <class Type> HIPKERN_FUNCTION hipkern::wave::votes __match_any(Type value) {
    return __match_any_sync((unsigned)__activemask(), value);
}
template <class Type> HIPKERN_FUNCTION hipkern::wave::votes __match_all(Type value, int* equal) {
    return __match_all_sync((unsigned)__activemask(), value, equal);
}
#endif

// hipRTC's own lack what `hipkern::vote` does for an old compiler, and for a split wave.
#if defined(HIPKERN_AMD) && (__clang_major__ < 18 || defined(HIPKERN_SPLIT_WAVE))
#define __ballot hipkern_ballot
#define __any hipkern_any
#define __all hipkern_all
#endif
#if !defined(HIPKERN_AMD) || __clang_major__ < 18 || defined(HIPKERN_SPLIT_WAVE)
HIPKERN_FALLBACK hipkern::wave::votes __ballot(int vote, HIPKERN_AT) { return HIPKERN_VOTE(vote); }
HIPKERN_FALLBACK int __any(int vote, HIPKERN_AT) { return HIPKERN_VOTE(vote) != 0; }
HIPKERN_FALLBACK int __all(int vote, HIPKERN_AT) { return HIPKERN_VOTE(!vote) == 0; }
#endif

#if defined(HIPKERN_CPU)
template <unsigned Serial = 0> HIPKERN_FUNCTION int __syncthreads_count(int vote, HIPKERN_AT) {
    return hipkern::cpu::barrier(vote, at.line, at.file, Serial);
}
template <unsigned Serial = 0> HIPKERN_FUNCTION int __syncthreads_or(int vote, HIPKERN_AT) {
    return __syncthreads_count<Serial>(vote, at) != 0;
}
template <unsigned Serial = 0> HIPKERN_FUNCTION int __syncthreads_and(int vote, HIPKERN_AT) {
    return __syncthreads_count<Serial>(!vote, at) == 0;
}
#define __syncthreads_count(...) __syncthreads_count<__COUNTER__>(__VA_ARGS__)
#define __syncthreads_or(...) __syncthreads_or<__COUNTER__>(__VA_ARGS__)
#define __syncthreads_and(...) __syncthreads_and<__COUNTER__>(__VA_ARGS__)
#elif defined(HIPKERN_AMD)
// hipRTC's own need the first lane of every wave. Under other names, ours are the only ones.
#define __syncthreads_count hipkern_syncthreads_count
#define __syncthreads_or hipkern_syncthreads_or
#define __syncthreads_and hipkern_syncthreads_and
HIPKERN_FALLBACK int __syncthreads_count(int vote) {
    // It only ever grows, from whatever it held, so that no one thread has to be there to clear it.
    __shared__ unsigned total;
    const unsigned before = __atomic_load_n(&total, __ATOMIC_RELAXED);
    const hipkern::wave::lane_bits votes = hipkern::vote(vote);
    __syncthreads();
    if (vote && !hipkern::wave::below(votes)) __atomic_fetch_add(&total, hipkern::wave::count(votes), __ATOMIC_RELAXED);
    __syncthreads();
    return __atomic_load_n(&total, __ATOMIC_RELAXED) - before;
}
HIPKERN_FALLBACK int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
HIPKERN_FALLBACK int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }
#endif

#undef HIPKERN_AT
#undef HIPKERN_VOTE

#endif
