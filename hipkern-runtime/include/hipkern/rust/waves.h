// Shuffles, votes and reductions, for waves of 32 and of 64 lanes.
#ifndef HIPKERN_RUST_WAVES_H
#define HIPKERN_RUST_WAVES_H

#include <hipkern/rust/floats.h>
#include <hipkern/rust/integer_methods.h>
#include <hipkern/rust/threads.h>

namespace rs {

constexpr u32 lanes = HIPKERN_WAVE_SIZE;
constexpr u64 every_lane = ~0ull >> (64 - lanes);

// The lanes that come to a call together. rewrite/lanes.rs works them out.
struct team {
    // It may name lanes that have returned, or that the block lacks.
    u64 mask;
    // Whether all threads of the block are there.
    bool is_whole;
};

RS_FN u64 ballot(bool vote, team with) {
#if defined(HIPKERN_AMD) && !__has_builtin(__builtin_amdgcn_ballot_w64)
    const int not_equal = 33;
    return hipkern::of_own_wave(__builtin_amdgcn_uicmp(vote, 0, not_equal)) & with.mask;
#elif defined(HIPKERN_AMD) && HIPKERN_DEVICE_LANES == 64
    return hipkern::of_own_wave(__builtin_amdgcn_ballot_w64(vote)) & with.mask;
#elif defined(HIPKERN_AMD)
    return __builtin_amdgcn_ballot_w32(vote) & with.mask;
#elif defined(HIPKERN_NVIDIA)
    return __ballot_sync(u32(with.mask), vote);
#else
    return hipkern::cpu::ballot(vote, with.mask & every_lane, 0);
#endif
}
RS_FN bool any(bool vote, team with) { return rs::ballot(vote, with) != 0; }
RS_FN bool all(bool vote, team with) { return rs::ballot(!vote, with) == 0; }

RS_FN u32 shuffle_word(u32 word, u32 source, u64 mask) {
#if defined(HIPKERN_AMD)
    return hipkern::permute(word, source);
#elif defined(HIPKERN_NVIDIA)
    return __shfl_sync(u32(mask), word, source);
#else
    return u32(hipkern::cpu::shuffle(word, source, mask & every_lane, 0));
#endif
}

// The lane `source` must be there.
template <class T> RS_FN T take(T value, u32 source, u64 mask) {
    constexpr usize count = (sizeof(T) + 3) / 4;
    union { T value; u32 words[count]; } both;
    both.words[count - 1] = 0;
    both.value = value;
    RS_UNROLL
    for (usize i = 0; i < count; i++) both.words[i] = rs::shuffle_word(both.words[i], source, mask);
    return both.value;
}

template <class T> RS_FN T shuffle(T value, usize wanted, team with) {
    const u32 own = u32(rs::lane()), source = u32(wanted) % lanes;
    const bool is_there = with.is_whole
        ? rs::block_threads() % lanes == 0 || u32(rs::thread_rank()) - own + source < rs::block_threads()
        : rs::ballot(true, with) >> source & 1;
    return rs::take(value, is_there ? source : own, with.mask);
}
template <class T> RS_FN T shuffle_xor(T value, usize mask, team with) { return rs::shuffle(value, rs::lane() ^ mask, with); }
template <class T> RS_FN T shuffle_up(T value, usize by, team with) {
    return rs::shuffle(value, by <= rs::lane() ? rs::lane() - by : rs::lane(), with);
}
template <class T> RS_FN T shuffle_down(T value, usize by, team with) {
    return rs::shuffle(value, by < lanes - rs::lane() ? rs::lane() + by : rs::lane(), with);
}

template <class T> RS_FN T sum(T a, T b) { return rs::wrapping_add(a, b); }
RS_FN f32 sum(f32 a, f32 b) { return a + b; }
RS_FN f64 sum(f64 a, f64 b) { return a + b; }
template <int F> RS_FN half<F> sum(half<F> a, half<F> b) { return a + b; }

// A wave that has lost lanes, or is the short last one of its block, takes them one by one.
template <class T, class Combine> RS_FN T wave_reduce(T value, team with, Combine combine) {
    const u64 present = rs::ballot(true, with);
    if (__builtin_expect(present == every_lane, 1)) {
        RS_UNROLL
        for (u32 step = lanes / 2; step; step /= 2) value = combine(value, rs::take(value, u32(rs::lane()) ^ step, every_lane));
        return value;
    }
    u64 left = present;
    T total = rs::take(value, rs::trailing_zeros(left), present);
    while (left &= left - 1) total = combine(total, rs::take(value, rs::trailing_zeros(left), present));
    return total;
}

template <class T, class Combine> RS_FN T block_reduce(T value, team with, Combine combine) {
    static RS_SHARED T partials[1024 / lanes];
    const u32 own = u32(rs::thread_rank()) / lanes, waves = (rs::block_threads() + lanes - 1) / lanes;
    value = rs::wave_reduce(value, with, combine);
    // An earlier call may still be reading.
    rs::barrier();
    if (with.is_whole) {
        if (rs::lane() == 0) partials[own] = value;
        rs::barrier();
        T total = partials[0];
        for (u32 wave = 1; wave < waves; wave++) total = combine(total, partials[wave]);
        return total;
    }
    // A wave whose threads have all returned leaves its place as it was, so the others mark theirs.
    static RS_SHARED u32 is_there[1024 / lanes];
    const bool leads = rs::lane() == rs::trailing_zeros(rs::ballot(true, with));
    if (leads)
        for (u32 wave = 0; wave < waves; wave++) rs::post(&is_there[wave], 0);
    rs::barrier();
    if (leads) partials[own] = value, rs::post(&is_there[own], 1);
    rs::barrier();
    bool has_any = false;
    for (u32 wave = 0; wave < waves; wave++)
        if (is_there[wave]) value = has_any ? combine(value, partials[wave]) : partials[wave], has_any = true;
    return value;
}

#define RS_REDUCTIONS(name)                                                                                 \
    struct by_##name {                                                                                      \
        template <class T> RS_FN T operator()(T a, T b) const { return rs::name(a, b); }                    \
    };                                                                                                      \
    template <class T> RS_FN T wave_##name(T value, team with) { return rs::wave_reduce(value, with, by_##name{}); } \
    template <class T> RS_FN T block_##name(T value, team with) { return rs::block_reduce(value, with, by_##name{}); }
RS_REDUCTIONS(sum)
RS_REDUCTIONS(min)
RS_REDUCTIONS(max)
#undef RS_REDUCTIONS

}  // namespace rs

#endif
