// The steps of a reduction and of a scan over runs of lanes that are all there. On AMD most are DPP
// moves, which cost no more than the operation that they feed.
#ifndef HIPKERN_RUST_STEPS_H
#define HIPKERN_RUST_STEPS_H

#include <hipkern/rust/waves.h>

namespace rs {

#if defined(HIPKERN_AMD)
template <int Control> RS_FN u32 dpp(u32 word) { return __builtin_amdgcn_update_dpp(0, word, Control, 0xf, 0xf, true); }

// In each 32 lanes, the word of the lane `(own & Keep | Set) ^ Flip`.
template <int Keep, int Set, int Flip> RS_FN u32 swizzled(u32 word) {
    return __builtin_amdgcn_ds_swizzle(word, Keep | Set << 5 | Flip << 10);
}
#endif

// The word of the other half of a run of `2 * Half` lanes. All lanes of a half have the same, so any will do.
template <u32 Half> RS_FN u32 of_other_half(u32 word, u64 mask) {
#if defined(HIPKERN_AMD)
    constexpr int swap_neighbours = 0xb1, swap_pairs = 0x4e, mirror_eight = 0x141, mirror_row = 0x140;
    if constexpr (Half == 1) return rs::dpp<swap_neighbours>(word);
    else if constexpr (Half == 2) return rs::dpp<swap_pairs>(word);
    else if constexpr (Half == 4) return rs::dpp<mirror_eight>(word);
    else if constexpr (Half == 8) return rs::dpp<mirror_row>(word);
    else return rs::swizzled<31, 0, 16>(word);
#elif defined(HIPKERN_NVIDIA)
    return __shfl_xor_sync(u32(mask), word, Half);
#else
    return rs::shuffle_word(word, u32(rs::lane()) ^ Half, mask);
#endif
}

// Combines each run of `Width` lanes in order, and gives all of them the same bits.
template <u32 Width, bool Commutes, class T, class Operation> RS_FN T reduce_run(T value, u64 mask, Operation operation) {
    if constexpr (Width == 1) {
        return value;
    } else {
        value = rs::reduce_run<Width / 2, Commutes>(value, mask, operation);
#if defined(HIPKERN_AMD)
        if constexpr (Width == 64)
            return operation(rs::by_words(value, [](u32 word) RS_INLINED { return __builtin_amdgcn_readlane(word, 0); }),
                             rs::by_words(value, [](u32 word) RS_INLINED { return __builtin_amdgcn_readlane(word, 32); }));
#endif
        const T other = rs::by_words(value, [=](u32 word) RS_INLINED { return rs::of_other_half<Width / 2>(word, mask); });
        const bool is_later = !Commutes && rs::lane() & Width / 2;
        return operation(is_later ? other : value, is_later ? value : other);
    }
}

// On AMD, a lane reaches back by `Step` only within its row of 16. Longer steps read the last lane of the half before.
#if defined(HIPKERN_AMD)
constexpr u32 row_lanes = 16;
#else
constexpr u32 row_lanes = lanes;
#endif

template <u32 Step> RS_FN u32 of_earlier_lane(u32 word, u64 mask) {
#if defined(HIPKERN_AMD)
    constexpr int shift_row_right = 0x110;
    if constexpr (Step < row_lanes) return rs::dpp<shift_row_right + Step>(word);
    else if constexpr (Step == 16) return rs::swizzled<0, 15, 0>(word);
    else return __builtin_amdgcn_readlane(word, 31);
#elif defined(HIPKERN_NVIDIA)
    return __shfl_up_sync(u32(mask), word, Step);
#else
    return rs::shuffle_word(word, u32(rs::lane()) - (rs::lane() >= Step ? Step : 0), mask);
#endif
}

// Combines the caller's value with those of the lanes below it in its run of `Width`.
template <u32 Width, u32 Step = 1, class T, class Operation> RS_FN T scan_run(T value, u64 mask, Operation operation) {
    if constexpr (Step >= Width) {
        return value;
    } else {
        const T earlier = rs::by_words(value, [=](u32 word) RS_INLINED { return rs::of_earlier_lane<Step>(word, mask); });
        const u32 own = u32(rs::lane()) % Width;
        if (Step < row_lanes ? own % row_lanes >= Step : (own & Step) != 0) value = operation(earlier, value);
        return rs::scan_run<Width, 2 * Step>(value, mask, operation);
    }
}

}  // namespace rs

#endif
