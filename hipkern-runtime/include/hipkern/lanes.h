// What each device can do across the lanes of a wave. parts/waves.h gives it HIP's names.
#ifndef HIPKERN_LANES_H
#define HIPKERN_LANES_H

// The caller's line tells the CPU which lanes have reached the same call.
#if defined(HIPKERN_CPU)
#define HIPKERN_CALLER __builtin_LINE()
#else
#define HIPKERN_CALLER 0
#endif

namespace hipkern {
namespace wave {

typedef unsigned long long lane_bits;
constexpr lane_bits every_lane = ~0ull >> (64 - HIPKERN_WAVE_SIZE);

// The lanes that take part in a call. A `_sync` function that takes its mask as this class loses to
// any version that takes it as a number.
struct lanes {
    // 0 stands for the lanes that are active.
    lane_bits mask;
    unsigned line;

    // A full 32-bit mask means the whole wave. Code that passes one to a wave of 64 may do so from
    // half of it, in `if (threadIdx.x < 32)`, so there it means the active lanes.
    HIPKERN_FUNCTION lanes(lane_bits mask, unsigned line = HIPKERN_CALLER)
        : mask(HIPKERN_WAVE_SIZE == 64 && mask == 0xffffffffu ? 0 : mask & every_lane), line(line) {}
};

enum shuffle_kind { from_lane, from_below, from_above, from_xor };

// The lane that a shuffle reads in the lane `self`.
HIPKERN_FALLBACK unsigned source_lane(shuffle_kind kind, unsigned self, unsigned step, int width) {
    const unsigned size = width > 0 && width < HIPKERN_WAVE_SIZE ? width : HIPKERN_WAVE_SIZE;
    const unsigned place = self & (size - 1), first = self - place;
    return kind == from_lane    ? first + (step & (size - 1))
           : kind == from_below ? (step <= place ? self - step : self)
           : kind == from_above ? (step < size - place ? self + step : self)
                                : ((self ^ step) < first + size ? self ^ step : self);
}

#if defined(HIPKERN_AMD)

typedef int word;

HIPKERN_FALLBACK unsigned lane() { return __lane_id(); }

HIPKERN_FALLBACK lane_bits ballot(lanes who, bool vote) {
    return __ballot(vote) & (who.mask ? who.mask : every_lane);
}

// The lanes run in step, so only memory needs ordering.
HIPKERN_FALLBACK void sync(lanes) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

HIPKERN_FALLBACK word shuffle_word(shuffle_kind kind, lanes, word value, int operand, int width) {
#if defined(HIPKERN_HALVED_WAVE)
    return permute(value, source_lane(kind, lane(), operand, width));
#else
    return kind == from_lane    ? __shfl(value, operand, width)
           : kind == from_below ? __shfl_up(value, operand, width)
           : kind == from_above ? __shfl_down(value, operand, width)
                                : __shfl_xor(value, operand, width);
#endif
}

#elif defined(HIPKERN_NVIDIA)

typedef int word;

HIPKERN_FALLBACK unsigned lane() {
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

HIPKERN_FALLBACK unsigned members(lanes who) { return who.mask ? (unsigned)who.mask : __activemask(); }
HIPKERN_FALLBACK lane_bits ballot(lanes who, bool vote) { return __ballot_sync(members(who), vote); }
HIPKERN_FALLBACK void sync(lanes who) { __syncwarp(members(who)); }

HIPKERN_FALLBACK word shuffle_word(shuffle_kind kind, lanes who, word value, int operand, int width) {
    unsigned mask = members(who);
    return kind == from_lane    ? __shfl_sync(mask, value, operand, width)
           : kind == from_below ? __shfl_up_sync(mask, value, operand, width)
           : kind == from_above ? __shfl_down_sync(mask, value, operand, width)
                                : __shfl_xor_sync(mask, value, operand, width);
}

#else

typedef cpu::u64 word;

HIPKERN_FALLBACK unsigned lane() { return cpu::lane(); }
HIPKERN_FALLBACK lane_bits ballot(lanes who, bool vote) { return cpu::ballot(vote, who.mask, who.line); }
HIPKERN_FALLBACK void sync(lanes who) { cpu::ballot(false, who.mask, who.line); }

HIPKERN_FALLBACK word shuffle_word(shuffle_kind kind, lanes who, word value, int operand, int width) {
    return cpu::shuffle(value, source_lane(kind, lane(), operand, width), who.mask, who.line);
}

#endif

// In hipRTC 5, `threadIdx.x` is an empty object that converts to a number.
template <class Type> using value_of = typename choose<kind_of<Type>::empty, unsigned, Type>::type;

template <class Type>
HIPKERN_FUNCTION Type shuffle(shuffle_kind kind, lanes who, Type value, int operand, int width) {
    word words[(sizeof(Type) + sizeof(word) - 1) / sizeof(word)] = {};
    copy_bytes(words, &value, sizeof(Type));
    for (word& part : words) part = shuffle_word(kind, who, part, operand, width);
    copy_bytes(&value, words, sizeof(Type));
    return value;
}

HIPKERN_FALLBACK int lowest(lane_bits mask) {
#if defined(HIPKERN_NVIDIA)
    return __ffsll(mask) - 1;
#else
    return __builtin_ctzll(mask);
#endif
}

// The lanes that hold the same bits as the caller.
template <class Type> HIPKERN_FUNCTION lane_bits match(lanes who, Type value) {
    const auto mine = bit_cast<typename unsigned_of<sizeof(Type)>::type>(value);
    lane_bits found = 0;
    for (lane_bits left = ballot(who, true); left;) {
        bool equal = shuffle(from_lane, who, mine, lowest(left), HIPKERN_WAVE_SIZE) == mine;
        lane_bits group = ballot(who, equal);
        if (equal) found = group;
        left &= ~group;
    }
    return found;
}

// Combines the values of all the lanes that take part, and gives each of them the result.
template <class Type, class Combine> HIPKERN_FUNCTION Type reduce(lanes who, Type value, Combine combine) {
    lane_bits left = ballot(who, true);
    if (left == every_lane) {
        for (int step = HIPKERN_WAVE_SIZE / 2; step; step /= 2)
            value = combine(value, shuffle(from_xor, who, value, step, HIPKERN_WAVE_SIZE));
        return value;
    }
    Type total = shuffle(from_lane, who, value, lowest(left), HIPKERN_WAVE_SIZE);
    while (left &= left - 1) total = combine(total, shuffle(from_lane, who, value, lowest(left), HIPKERN_WAVE_SIZE));
    return total;
}

}  // namespace wave
}  // namespace hipkern

#endif
