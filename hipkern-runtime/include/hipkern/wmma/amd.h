// The product of two fragments by AMD's matrix instructions. Permutes take the operands from layout.h's places to the
// instruction's, and the sums back.
//
// MFMA spreads one product over 64 lanes. So the two warps of a wave make the product of one, and then of the other.
#ifndef HIPKERN_WMMA_AMD_H
#define HIPKERN_WMMA_AMD_H

#include <hipkern/tiles/amd_instructions.h>
#include <hipkern/wmma/elements.h>
#include <hipkern/wmma/layout.h>

#if defined(HIPKERN_MFMA) || defined(HIPKERN_WMMA)
#define HIPKERN_WMMA_HAS_INSTRUCTIONS

namespace hipkern {
namespace fragments {

template <class Type> struct instruction { static constexpr bool exists = false; };
template <matrix::kind Kind> struct instruction_of {
    static constexpr bool exists = true;
    static constexpr matrix::kind kind = Kind;
};
template <> struct instruction<__half> : instruction_of<matrix::of_f16> {};
template <> struct instruction<__nv_bfloat16> : instruction_of<matrix::of_bf16> {};
template <> struct instruction<signed char> : instruction_of<matrix::of_i8> {};
template <> struct instruction<unsigned char> : instruction_of<matrix::of_i8> {};

// A lane takes its words from pairs of lanes, which are `partner` apart: one of each warp for MFMA, and else neighbours.
#if defined(HIPKERN_MFMA)
template <> struct instruction<tf32> : instruction_of<matrix::of_tf32> {};
constexpr unsigned warps = 2;
constexpr unsigned partner = 32;
#else
constexpr unsigned warps = 1;
constexpr unsigned partner = 1;
#endif

// From how many pairs. On gfx11 each lane brings a whole line.
#if HIPKERN_WMMA == 11
constexpr unsigned pairs = 2;
#else
constexpr unsigned pairs = 1;
#endif

// MFMA ignores which lanes are active, and would overwrite the registers of a warp that is elsewhere.
HIPKERN_INLINE bool all_warps_are_here() { return warps == 1 || __builtin_amdgcn_read_exec() == ~0ull; }

HIPKERN_INLINE unsigned device_lane() {
    const unsigned low = __builtin_amdgcn_mbcnt_lo(~0u, 0);
    return warps == 1 ? low : __builtin_amdgcn_mbcnt_hi(~0u, low);
}

// Each lane offers two words. This gives the one that the caller wants of the lanes `source` and `source + Apart`.
// Two permutes are enough, if the two lanes send opposite words.
template <unsigned Apart, class Word>
HIPKERN_INLINE array<Word, 2> from_pair(Word first, Word second, unsigned source, bool wants_second) {
    const auto from = [](unsigned lane, Word word) {
        return __builtin_bit_cast(Word, __builtin_amdgcn_ds_bpermute(4 * lane, __builtin_bit_cast(int, word)));
    };
    const bool is_upper = device_lane() & Apart;
    const Word one = from(source + (wants_second ? Apart : 0), is_upper ? second : first);
    const Word other = from(source + (wants_second ? 0 : Apart), is_upper ? first : second);
    return {{wants_second ? other : one, wants_second ? one : other}};
}

// What a lane brings of an operand. Zeros fill it up where the instruction is deeper than a fragment.
template <class Type, unsigned Steps> struct brought {
    static constexpr unsigned used = Steps * pairs * 2 / warps;
#if defined(__gfx950__)
    static constexpr unsigned count = same<Type, tf32>::value ? used : 2 * used;
#elif defined(HIPKERN_MFMA) && !defined(__gfx90a__)
    static constexpr unsigned count = sizeof(typename operand<Type>::stored) == 1 ? 2 * used : used;
#else
    static constexpr unsigned count = used;
#endif
    unsigned words[count];
};

// For each warp, the caller's part of `line` among the 16 lines that start at `block`. A lone block stands for both.
template <class Type, class Places>
HIPKERN_INLINE array<brought<Type, Places::steps>, warps> bring(const void* elements, unsigned block, unsigned line) {
    unsigned runs[Places::blocks * Places::steps];
    copy_bytes(runs, elements, sizeof(runs));
    if constexpr (same<Type, tf32>::value) {
#pragma unroll
        for (unsigned& run : runs) run &= operand<tf32>::bits;
    }
    const unsigned group = device_lane() / 16;
    array<brought<Type, Places::steps>, warps> parts = {};
#pragma unroll
    for (unsigned at = 0; at < pairs * Places::steps; at++) {
        const unsigned step = at % Places::steps;
        const unsigned quarter = warps == 2 ? group : 2 * (pairs == 2 ? at / Places::steps : group);
        const unsigned low = runs[Places::run_at(block, step)];
        const unsigned high = runs[Places::run_at((block + 1) % Places::blocks, step)];
        const auto found = from_pair<partner>(low, high, line % 8 * 4 + quarter, line >= 8);
        parts[0].words[2 / warps * at] = found[0];
        parts[warps - 1].words[warps == 2 ? at : 2 * at + 1] = found[1];
    }
    return parts;
}

template <class Type, unsigned Steps> HIPKERN_INLINE auto multiply(brought<Type, Steps> first, brought<Type, Steps> second) {
    constexpr matrix::kind kind = instruction<Type>::kind;
    const matrix::vector<typename operand<Type>::sum, matrix::sums_each> zero = 0;
    if constexpr (same<Type, unsigned char>::value) {
        // The instruction is signed. With x = a - 128 and y = b - 128, a b = x y - (-128 x - 128 y) + 128 * 128.
        brought<Type, Steps> lowest = {};
#pragma unroll
        for (unsigned at = 0; at < lowest.used; at++) {
            lowest.words[at] = 0x80808080;
            first.words[at] ^= 0x80808080;
            second.words[at] ^= 0x80808080;
        }
        const auto linear = matrix::multiply<kind>(first, lowest, matrix::multiply<kind>(lowest, second, zero));
        return matrix::multiply<kind>(first, second, operand<Type>::depth * 128 * 128 - linear);
    } else {
        return matrix::multiply<kind>(first, second, zero);
    }
}

// The minor operand's line that stands at `line` of the instruction. A lane then gets whole runs of the sums: those of
// both steps, for one quarter on MFMA, and else for two.
HIPKERN_INLINE unsigned minor_line(unsigned line) {
    constexpr bool groups_take_turns = matrix::line_of_sum(1, 0) == 1;
    const unsigned place = groups_take_turns ? line % 2 * 8 + line / 2 : line;
    const unsigned quarter = place / 4;
    const unsigned step = place / 2 % 2;
    return 8 * step + 2 * quarter + place % 2;
}

// As `plain_product`.
template <class Type, class Major, class Minor, class Sums, class Stored>
HIPKERN_INLINE array<typename operand<Type>::sum, Sums::count> matrix_product(const Stored* major, const Stored* minor) {
    typedef typename operand<Type>::sum sum;
    const unsigned lane = device_lane();
    const unsigned source = lane % 4 * warps / 2 * 16 + Sums::line(lane % warp_lanes, 0);
    const auto first = bring<Type, Minor>(minor, 0, minor_line(lane % 16));
    array<sum, Sums::count> sums;
#pragma unroll
    for (unsigned block = 0; block < Major::blocks; block += 2) {
        const auto second = bring<Type, Major>(major, block, lane % 16);
        sum made[8];
#pragma unroll
        for (unsigned warp = 0; warp < warps; warp++) {
            const auto of_warp = fragments::multiply(first[warp], second[warp]);
            copy_bytes(made + warp * matrix::sums_each, &of_warp, sizeof(of_warp));
        }
#pragma unroll
        for (unsigned at = 0; at < Sums::steps * Sums::run; at++) {
            const auto found = from_pair<8>(made[at], made[4 + at], source, lane & partner);
            sums[Sums::index(block, at / Sums::run, at % Sums::run)] = found[0];
            sums[Sums::index(block + 1, at / Sums::run, at % Sums::run)] = found[1];
        }
    }
    return sums;
}

}  // namespace fragments
}  // namespace hipkern

#endif
#endif
