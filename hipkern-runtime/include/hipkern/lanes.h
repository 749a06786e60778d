// What each device can do across the lanes of a wave. parts/waves.h gives it HIP's names.
#ifndef HIPKERN_LANES_H
#define HIPKERN_LANES_H

// A default argument that says where the call stands. Only the CPU has a use for it.
#if defined(HIPKERN_CPU)
#define HIPKERN_HERE hipkern::wave::place(__builtin_LINE(), __builtin_FILE())
#else
#define HIPKERN_HERE hipkern::wave::place(0, nullptr)
#endif

// hipRTC's shuffles cannot reach the other half of some waves, know no split wave, and in version 5 let a lane's
// number leave its width.
#if defined(HIPKERN_AMD) && (defined(HIPKERN_HALVED_WAVE) || defined(HIPKERN_SPLIT_WAVE) || HIP_VERSION_MAJOR < 6)
#define HIPKERN_OWN_SHUFFLES
#endif

namespace hipkern {
namespace wave {

typedef unsigned long long lane_bits;
constexpr lane_bits every_lane = ~0ull >> (64 - HIPKERN_WAVE_SIZE);

struct place {
    unsigned line;
    const char* file;
    HIPKERN_FUNCTION explicit place(unsigned line, const char* file) : line(line), file(file) {}
};

// The lanes that take part in a call. A `_sync` function that takes its mask as this class loses to
// any version that takes it as a number.
struct lanes {
    lane_bits mask;
    // Whether they are those that make the call together, whatever the mask.
    bool are_active;
    unsigned line;

    // A full 32-bit mask means the whole wave. Code that passes one to a wave of 64 may do so from
    // half of it, in `if (threadIdx.x < 32)`, so there it means the active lanes.
    HIPKERN_FUNCTION lanes(lane_bits mask, place at = HIPKERN_HERE)
        : mask(mask & every_lane), are_active(HIPKERN_WAVE_SIZE == 64 && mask == 0xffffffffu), line(at.line) {}
};

HIPKERN_FALLBACK lanes active(place at) {
    lanes who(0, at);
    who.are_active = true;
    return who;
}

// The lanes of `mask`, taken as they are even if they make a full 32-bit mask.
HIPKERN_FALLBACK lanes exactly(lane_bits mask) {
    lanes who(mask, place(0, nullptr));
    who.are_active = false;
    return who;
}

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

HIPKERN_FALLBACK unsigned lane() { return __lane_id() % HIPKERN_WAVE_SIZE; }

HIPKERN_FALLBACK lane_bits ballot(lanes who, bool vote) {
    if (__builtin_constant_p(who.are_active)) return hipkern::vote(vote) & (who.are_active ? every_lane : who.mask);
    // The lower half of a wave may pass its own mask while the upper half passes another.
    const lane_bits of_all = hipkern::vote(vote), of_active = hipkern::vote(vote && who.are_active);
    return who.are_active ? of_active : of_all & who.mask;
}

// The lanes run in step, so only memory needs ordering.
HIPKERN_FALLBACK void sync(lanes) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

HIPKERN_FALLBACK word shuffle_word(shuffle_kind kind, lanes, word value, int operand, int width) {
#if defined(HIPKERN_OWN_SHUFFLES)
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

HIPKERN_FALLBACK unsigned members(lanes who) { return who.are_active ? __activemask() : (unsigned)who.mask; }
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
HIPKERN_FALLBACK lane_bits ballot(lanes who, bool vote) {
    return who.are_active ? cpu::wait_in_step(cpu::wait_ballot, who.line, vote, 0) : cpu::ballot(vote, who.mask, who.line);
}
HIPKERN_FALLBACK void sync(lanes who) { wave::ballot(who, false); }

HIPKERN_FALLBACK word shuffle_word(shuffle_kind kind, lanes who, word value, int operand, int width) {
    const unsigned source = source_lane(kind, lane(), operand, width);
    return who.are_active ? cpu::wait_in_step(cpu::wait_shuffle, who.line, value, source)
                          : cpu::shuffle(value, source, who.mask, who.line);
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

#if defined(HIPKERN_NVIDIA)
HIPKERN_FALLBACK int lowest(lane_bits mask) { return __ffs((unsigned)mask) - 1; }
HIPKERN_FALLBACK int highest(lane_bits mask) { return 31 - __clz((unsigned)mask); }
HIPKERN_FALLBACK unsigned count(lane_bits mask) { return __popc((unsigned)mask); }
#else
HIPKERN_FALLBACK int lowest(lane_bits mask) { return __builtin_ctzll(mask); }
HIPKERN_FALLBACK int highest(lane_bits mask) { return 63 - __builtin_clzll(mask); }
HIPKERN_FALLBACK unsigned count(lane_bits mask) { return __builtin_popcountll(mask); }
#endif

// The lanes of `mask` that are below the caller.
HIPKERN_FALLBACK lane_bits below(lane_bits mask) { return mask & ((1ull << lane()) - 1); }

// The caller's run of `size` lanes.
HIPKERN_FALLBACK lane_bits tile(unsigned size) {
    return size >= HIPKERN_WAVE_SIZE ? every_lane : ~0ull >> (64 - size) << (lane() & ~(size - 1));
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

// Combines the caller's value with those of the lanes below it. `live` are the lanes that make the call.
// They may be any, but a whole run of `Width` lanes takes half as many shuffles.
template <unsigned Width, class Type, class Combine>
HIPKERN_FUNCTION Type scan(lane_bits live, Type value, Combine combine) {
    if (__builtin_expect(live == tile(Width), 1)) {
        for (unsigned step = 1; step < Width; step *= 2) {
            const Type theirs = shuffle(from_below, exactly(tile(Width)), value, step, Width);
            if (lane() % Width >= step) value = combine(theirs, value);
        }
        return value;
    }
    // The lane that is `step` live lanes down, or else the lowest.
    int source = below(live) ? highest(below(live)) : lane();
    for (unsigned step = 1; step < count(live); step *= 2) {
        const Type theirs = shuffle(from_lane, exactly(live), value, source, HIPKERN_WAVE_SIZE);
        if (count(below(live)) >= step) value = combine(theirs, value);
        source = shuffle(from_lane, exactly(live), source, source, HIPKERN_WAVE_SIZE);
    }
    return value;
}

// Combines the values of the lanes `live` in their order, and gives each of them the result.
template <unsigned Width, class Type, class Combine>
HIPKERN_FUNCTION Type reduce(lane_bits live, Type value, Combine combine) {
    if (__builtin_expect(live == tile(Width), 1)) {
        for (unsigned step = 1; step < Width; step *= 2) {
            const Type theirs = shuffle(from_xor, exactly(tile(Width)), value, step, Width);
            value = lane() & step ? combine(theirs, value) : combine(value, theirs);
        }
        return value;
    }
    return shuffle(from_lane, exactly(live), wave::scan<Width>(live, value, combine), highest(live), HIPKERN_WAVE_SIZE);
}

}  // namespace wave
}  // namespace hipkern

#endif
