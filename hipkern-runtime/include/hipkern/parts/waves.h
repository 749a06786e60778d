// Shuffles and votes, with and without a mask, on values of any plain type.
#ifndef HIPKERN_PARTS_WAVES_H
#define HIPKERN_PARTS_WAVES_H

#include <hipkern/lanes.h>

namespace hipkern {
namespace wave {
// Where the compiler has its own shuffles for numbers, ours take only the other types.
template <class Type> using when_compound = when<kind_of<Type>::compound && !kind_of<Type>::empty, Type>;
}  // namespace wave
}  // namespace hipkern

// hipRTC's own cannot reach the other half of such a wave. Under other names, ours are the only ones.
#if defined(HIPKERN_HALVED_WAVE)
#define __shfl hipkern_shfl
#define __shfl_up hipkern_shfl_up
#define __shfl_down hipkern_shfl_down
#define __shfl_xor hipkern_shfl_xor
#define __shfl_sync hipkern_shfl_sync
#define __shfl_up_sync hipkern_shfl_up_sync
#define __shfl_down_sync hipkern_shfl_down_sync
#define __shfl_xor_sync hipkern_shfl_xor_sync
#endif

#define HIPKERN_SHUFFLES(define, ...)            \
    define(__shfl, from_lane, __VA_ARGS__)       \
    define(__shfl_up, from_below, __VA_ARGS__)   \
    define(__shfl_down, from_above, __VA_ARGS__) \
    define(__shfl_xor, from_xor, __VA_ARGS__)

#define HIPKERN_SHUFFLE(name, kind, Result)                                                                   \
    template <class Type>                                                                                     \
    HIPKERN_FUNCTION hipkern::wave::Result<Type> name(Type value, int operand, int width = HIPKERN_WAVE_SIZE, \
                                                      unsigned line = HIPKERN_CALLER) {                       \
        const hipkern::wave::Result<Type> own = value;                                                        \
        return hipkern::wave::shuffle(hipkern::wave::kind, {0, line}, own, operand, width);                   \
    }

#define HIPKERN_SHUFFLE_SYNC(name, kind, Result, Mask)                                                               \
    template <class Type>                                                                                            \
    HIPKERN_FUNCTION hipkern::wave::Result<Type> name##_sync(Mask who, Type value, int operand,                      \
                                                             int width = HIPKERN_WAVE_SIZE) {                        \
        return hipkern::wave::shuffle<hipkern::wave::Result<Type>>(hipkern::wave::kind, who, value, operand, width); \
    }

#define HIPKERN_SYNC_FUNCTIONS(Mask)                                                                                   \
    HIPKERN_SHUFFLES(HIPKERN_SHUFFLE_SYNC, value_of, Mask)                                                             \
    HIPKERN_FALLBACK unsigned long long __ballot_sync(Mask who, int vote) { return hipkern::wave::ballot(who, vote); } \
    HIPKERN_FALLBACK int __any_sync(Mask who, int vote) { return hipkern::wave::ballot(who, vote) != 0; }              \
    HIPKERN_FALLBACK int __all_sync(Mask who, int vote) { return hipkern::wave::ballot(who, !vote) == 0; }             \
    template <class Type> HIPKERN_FUNCTION unsigned long long __match_any_sync(Mask who, Type value) {                 \
        return hipkern::wave::match<hipkern::wave::value_of<Type>>(who, value);                                        \
    }                                                                                                                  \
    template <class Type> HIPKERN_FUNCTION unsigned long long __match_all_sync(Mask who, Type value, int* equal) {     \
        unsigned long long group = hipkern::wave::match<hipkern::wave::value_of<Type>>(who, value);                    \
        *equal = group == hipkern::wave::ballot(who, true);                                                            \
        return *equal ? group : 0;                                                                                     \
    }                                                                                                                  \
    HIPKERN_REDUCTIONS(Mask)

#define HIPKERN_REDUCTION(name, Mask, Type, combined)                                              \
    HIPKERN_FALLBACK Type __reduce_##name##_sync(Mask who, Type value) {                           \
        return hipkern::wave::reduce(who, value, [](Type a, Type b) -> Type { return combined; }); \
    }
#define HIPKERN_REDUCTIONS(Mask)                                                                           \
    HIPKERN_REDUCTION(add, Mask, int, (unsigned)a + b) HIPKERN_REDUCTION(add, Mask, unsigned, a + b)       \
    HIPKERN_REDUCTION(min, Mask, int, b < a ? b : a) HIPKERN_REDUCTION(min, Mask, unsigned, b < a ? b : a) \
    HIPKERN_REDUCTION(max, Mask, int, a < b ? b : a) HIPKERN_REDUCTION(max, Mask, unsigned, a < b ? b : a) \
    HIPKERN_REDUCTION(and, Mask, unsigned, a & b) HIPKERN_REDUCTION(or, Mask, unsigned, a | b)             \
    HIPKERN_REDUCTION(xor, Mask, unsigned, a ^ b)

#if defined(HIPKERN_AMD) && !defined(HIPKERN_HALVED_WAVE)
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

// HIP's own `_sync` functions refuse a 32-bit mask. These are a closer match for one.
// It has them from version 6.2 if asked, and from version 7 always.
#if defined(HIPKERN_AMD) && (HIP_VERSION_MAJOR >= 7 || \
    (defined(HIP_ENABLE_WARP_SYNC_BUILTINS) && HIP_VERSION_MAJOR == 6 && HIP_VERSION_MINOR >= 2))
HIPKERN_SYNC_FUNCTIONS(unsigned)
HIPKERN_SYNC_FUNCTIONS(int)
HIPKERN_FALLBACK void __syncwarp(unsigned who) { hipkern::wave::sync(who); }
HIPKERN_FALLBACK void __syncwarp(int who) { hipkern::wave::sync(who); }
#endif

#undef HIPKERN_REDUCTION
#undef HIPKERN_REDUCTIONS
#undef HIPKERN_SHUFFLE
#undef HIPKERN_SHUFFLES
#undef HIPKERN_SHUFFLE_SYNC
#undef HIPKERN_SYNC_FUNCTIONS

namespace hipkern {
namespace wave {
// A last parameter that only ever takes its default.
struct caller {
    unsigned line;
    HIPKERN_FUNCTION explicit caller(unsigned line) : line(line) {}
};
}  // namespace wave
}  // namespace hipkern
#define HIPKERN_AT hipkern::wave::caller at = hipkern::wave::caller(HIPKERN_CALLER)

#if !defined(HIPKERN_NVIDIA)
HIPKERN_FALLBACK void __syncwarp(HIPKERN_AT) { hipkern::wave::sync({0xffffffffu, at.line}); }
HIPKERN_FALLBACK unsigned long long __activemask(HIPKERN_AT) { return hipkern::wave::ballot({0, at.line}, true); }
#endif

#if !defined(HIPKERN_AMD)
HIPKERN_FALLBACK unsigned __lane_id() { return hipkern::wave::lane(); }
HIPKERN_FALLBACK unsigned long long __lanemask_eq() { return 1ull << __lane_id(); }
HIPKERN_FALLBACK unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
HIPKERN_FALLBACK unsigned long long __lanemask_gt() { return (~1ull << __lane_id()) & hipkern::wave::every_lane; }
HIPKERN_FALLBACK unsigned long long __ballot(int vote, HIPKERN_AT) { return hipkern::wave::ballot({0, at.line}, vote); }
HIPKERN_FALLBACK int __any(int vote, HIPKERN_AT) { return hipkern::wave::ballot({0, at.line}, vote) != 0; }
HIPKERN_FALLBACK int __all(int vote, HIPKERN_AT) { return hipkern::wave::ballot({0, at.line}, !vote) == 0; }
#endif

#if defined(HIPKERN_CPU)
HIPKERN_FALLBACK int __syncthreads_count(int vote, HIPKERN_AT) { return hipkern::cpu::barrier(vote, at.line); }
HIPKERN_FALLBACK int __syncthreads_or(int vote, HIPKERN_AT) { return hipkern::cpu::barrier(vote, at.line) != 0; }
HIPKERN_FALLBACK int __syncthreads_and(int vote, HIPKERN_AT) { return hipkern::cpu::barrier(!vote, at.line) == 0; }
#endif

#undef HIPKERN_AT

#endif
