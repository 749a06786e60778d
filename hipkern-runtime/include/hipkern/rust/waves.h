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

#if defined(HIPKERN_NVIDIA)
// All ones, which the assembler does not know.
RS_FN u32 hidden_ones() {
    u32 ones;
    asm("{ .reg .b32 a, b; mov.u32 a, %%lanemask_lt; mov.u32 b, %%lanemask_ge; or.b32 %0, a, b; }" : "=r"(ones));
    return ones;
}

// The lanes of a full wave whose `word` agrees with this one's in `bit`. From C++, NVRTC makes seven instructions of it.
// The product is a `not` that spares the busy integer unit.
RS_FN u32 agreeing(u32 word, u32 bit) {
    u32 votes;
    asm volatile("{ .reg .pred p; .reg .b32 t; and.b32 t, %1, %2; setp.ne.u32 p, t, 0; vote.sync.ballot.b32 %0, p, -1;"
                 "  @!p mad.lo.s32 %0, %0, %3, %3; }"
                 : "=r"(votes) : "r"(word), "r"(bit), "r"(rs::hidden_ones()));
    return votes;
}

// Those of `all` that agree in the low four bits.
RS_FN u32 agreeing_in_four(u32 all, u32 word) {
    RS_UNROLL
    for (u32 bit = 1; bit < 16; bit *= 4) {
        const u32 first = rs::agreeing(word, bit);
        const u32 second = rs::agreeing(word, 2 * bit);
        asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(all) : "r"(first), "r"(second));
    }
    return all;
}
#endif

// A vote for each bit.
template <class T> RS_FN u64 match_any(T value, team with) {
    const bool is_full = with.is_whole && rs::block_threads() % lanes == 0;
    u64 all = is_full ? every_lane : rs::ballot(true, with);
#if defined(HIPKERN_NVIDIA) && __CUDA_ARCH__ >= 700
    // NVIDIA's instruction takes a turn for each value that differs, so votes are quicker for a byte. If CUDA 13.0's
    // assembler saw all eight bits in one word, it would put them in predicates at once, and might run out of those.
    if (sizeof(T) == 1 && is_full)
        return rs::agreeing_in_four(rs::agreeing_in_four(u32(all), u32(value)), u32(value) >> (rs::hidden_ones() & 4));
    const u32 present = u32(all);
    if constexpr (sizeof(T) > 8) all = __match_any_sync(present, u64(value >> 64));
    if constexpr (sizeof(T) > 4) return all & __match_any_sync(present, u64(value));
    else return __match_any_sync(present, u32(value));
#else
    RS_UNROLL
    for (u32 bit = 0; bit < 8 * sizeof(T); bit++) {
        const bool is_set = value >> bit & 1;
        all &= rs::ballot(is_set, with) ^ (is_set ? 0 : every_lane);
    }
    return all;
#endif
}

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
