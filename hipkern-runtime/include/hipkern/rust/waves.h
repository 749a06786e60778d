// Shuffles and votes, for waves of 32 and of 64 lanes.
#ifndef HIPKERN_RUST_WAVES_H
#define HIPKERN_RUST_WAVES_H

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

// `value`, with `move` applied to each of its words.
template <class T, class Move> RS_FN T by_words(T value, Move move) {
    constexpr usize count = (sizeof(T) + 3) / 4;
    union { T value; u32 words[count]; } both;
    both.words[count - 1] = 0;
    both.value = value;
    RS_UNROLL
    for (usize i = 0; i < count; i++) both.words[i] = move(both.words[i]);
    return both.value;
}

// The lane `source` must be there.
template <class T> RS_FN T take(T value, u32 source, u64 mask) {
    return rs::by_words(value, [=](u32 word) RS_INLINED { return rs::shuffle_word(word, source, mask); });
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

}  // namespace rs

#endif
