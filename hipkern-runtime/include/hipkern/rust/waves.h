// Shuffles, votes and reductions, for waves of 32 and of 64 lanes.
#ifndef HIPKERN_RUST_WAVES_H
#define HIPKERN_RUST_WAVES_H

#include <hipkern/rust/floats.h>
#include <hipkern/rust/integer_methods.h>
#include <hipkern/rust/threads.h>

namespace rs {

constexpr u32 lanes = HIPKERN_WAVE_SIZE;

RS_FN u64 ballot(bool vote, u32 line = RS_CALLER) {
#if defined(HIPKERN_AMD) && !__has_builtin(__builtin_amdgcn_ballot_w64)
    const int not_equal = 33;
    return __builtin_amdgcn_uicmp(vote, 0, not_equal);
#elif defined(HIPKERN_AMD) && HIPKERN_WAVE_SIZE == 64
    return __builtin_amdgcn_ballot_w64(vote);
#elif defined(HIPKERN_AMD)
    return __builtin_amdgcn_ballot_w32(vote);
#elif defined(HIPKERN_NVIDIA)
    return __ballot_sync(~0u, vote);
#else
    return hipkern::cpu::ballot(vote, 0, line);
#endif
}
RS_FN bool any(bool vote, u32 line = RS_CALLER) { return rs::ballot(vote, line) != 0; }
RS_FN bool all(bool vote, u32 line = RS_CALLER) { return rs::ballot(!vote, line) == 0; }

RS_FN u32 shuffle_word(u32 word, u32 source, u32 line) {
#if defined(HIPKERN_AMD)
    return hipkern::permute(word, source);
#elif defined(HIPKERN_NVIDIA)
    return __shfl_sync(~0u, word, source);
#else
    return u32(hipkern::cpu::shuffle(word, source, 0, line));
#endif
}

template <class T> RS_FN T shuffle(T value, usize source, u32 line = RS_CALLER) {
    constexpr usize count = (sizeof(T) + 3) / 4;
    union { T value; u32 words[count]; } both;
    both.words[count - 1] = 0;
    both.value = value;
    RS_UNROLL
    for (usize i = 0; i < count; i++) both.words[i] = rs::shuffle_word(both.words[i], u32(source) % lanes, line);
    return both.value;
}
template <class T> RS_FN T shuffle_xor(T value, usize mask, u32 line = RS_CALLER) {
    return rs::shuffle(value, rs::lane() ^ mask, line);
}
template <class T> RS_FN T shuffle_up(T value, usize by, u32 line = RS_CALLER) {
    return rs::shuffle(value, by <= rs::lane() ? rs::lane() - by : rs::lane(), line);
}
template <class T> RS_FN T shuffle_down(T value, usize by, u32 line = RS_CALLER) {
    return rs::shuffle(value, by < lanes - rs::lane() ? rs::lane() + by : rs::lane(), line);
}

template <class T> RS_FN T sum(T a, T b) { return rs::wrapping_add(a, b); }
RS_FN f32 sum(f32 a, f32 b) { return a + b; }
RS_FN f64 sum(f64 a, f64 b) { return a + b; }
template <int F> RS_FN half<F> sum(half<F> a, half<F> b) { return a + b; }

// A wave that has lost lanes, or is the short last one of its block, takes them one by one.
#define RS_REDUCTIONS(combine)                                                                          \
    template <class T> RS_FN T wave_##combine(T value, u32 line = RS_CALLER) {                          \
        u64 left = rs::ballot(true, line);                                                              \
        if (__builtin_expect(left == ~0ull >> (64 - lanes), 1)) {                                       \
            RS_UNROLL                                                                                   \
            for (u32 step = lanes / 2; step; step /= 2) value = rs::combine(value, rs::shuffle_xor(value, step, line)); \
            return value;                                                                               \
        }                                                                                               \
        T total = rs::shuffle(value, rs::trailing_zeros(left), line);                                   \
        while (left &= left - 1) total = rs::combine(total, rs::shuffle(value, rs::trailing_zeros(left), line)); \
        return total;                                                                                   \
    }                                                                                                   \
    template <class T> RS_FN T block_##combine(T value, u32 line = RS_CALLER) {                         \
        static RS_SHARED T partials[1024 / lanes];                                                      \
        value = rs::wave_##combine(value, line);                                                        \
        /* An earlier call may still be reading. */                                                     \
        rs::barrier(line);                                                                              \
        if (rs::lane() == 0) partials[u32(rs::thread_rank()) / lanes] = value;                          \
        rs::barrier(line);                                                                              \
        T total = partials[0];                                                                          \
        for (u32 wave = 1; wave * lanes < rs::block_threads(); wave++) total = rs::combine(total, partials[wave]); \
        return total;                                                                                   \
    }
RS_REDUCTIONS(sum)
RS_REDUCTIONS(min)
RS_REDUCTIONS(max)
#undef RS_REDUCTIONS

}  // namespace rs

#endif
