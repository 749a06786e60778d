// AMD's instructions that make 16 x 16 sums: MFMA on gfx90a, gfx942 and gfx950, and WMMA on gfx11 and gfx12.
//
// Lane `l` brings a part of line `l % 16` of each operand. The groups of 16 lanes bring different parts, except on
// gfx11, where each brings all. It gets the sums of line `l % 16` of the second operand with some lines of the first.
#ifndef HIPKERN_TILES_AMD_INSTRUCTIONS_H
#define HIPKERN_TILES_AMD_INSTRUCTIONS_H

#include <hipkern/tiles/kinds.h>

#if defined(__gfx90a__) || defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__) || \
    defined(__gfx9_4_generic__)
#define HIPKERN_MFMA
#elif defined(__GFX11__) && HIPKERN_DEVICE_LANES == 32
#define HIPKERN_WMMA 11
#elif (defined(__gfx1200__) || defined(__gfx1201__) || defined(__gfx12_generic__)) && HIPKERN_DEVICE_LANES == 32
#define HIPKERN_WMMA 12
#endif

namespace hipkern::matrix {

template <class Type, unsigned Count> using vector = Type __attribute__((ext_vector_type(Count)));

// How many sums a lane gets.
constexpr unsigned sums_each = 256 / HIPKERN_DEVICE_LANES;

// The line of the first operand to which the sum `index` of a lane in `group` belongs.
HIPKERN_INLINE constexpr unsigned line_of_sum(unsigned group, unsigned index) {
#if HIPKERN_WMMA == 11
    return 2 * index + group;
#else
    return sums_each * group + index;
#endif
}

// Calls `instruction` for each `Piece` of the operands in turn.
template <class Piece, class Words, class Sums, class Instruction>
HIPKERN_INLINE Sums in_pieces(Words first, Words second, Sums sums, Instruction instruction) {
    static_assert(sizeof(Words) % sizeof(Piece) == 0, "the operands are too short for this processor's instruction");
    struct pieces { Piece all[sizeof(Words) / sizeof(Piece)]; };
    const auto left = __builtin_bit_cast(pieces, first);
    const auto right = __builtin_bit_cast(pieces, second);
#pragma unroll
    for (unsigned index = 0; index < sizeof(Words) / sizeof(Piece); index++) sums = instruction(left.all[index], right.all[index], sums);
    return sums;
}

typedef vector<_Float16, 4> f16x4;
typedef vector<_Float16, 8> f16x8;
typedef vector<_Float16, 16> f16x16;
typedef vector<short, 4> i16x4;
typedef vector<short, 8> i16x8;
typedef vector<short, 16> i16x16;
typedef vector<int, 2> i32x2;
typedef vector<int, 4> i32x4;
typedef vector<float, 2> f32x2;

#define HIPKERN_USE(of, Piece, call) \
    if constexpr (Kind == of) \
        return in_pieces<Piece>(first, second, sums, [](auto a, auto b, auto c) __attribute__((always_inline)) { return call; }); \
    else
#define HIPKERN_USE_MFMA(of, Piece, name) HIPKERN_USE(of, Piece, __builtin_amdgcn_mfma_##name(a, b, c, 0, 0, 0))
#define HIPKERN_USE_WMMA(of, Piece, name) HIPKERN_USE(of, Piece, __builtin_amdgcn_wmma_##name(a, b, c))

// `sums` and the products of two operands. A lane's `Words` hold 8 or 16 elements, and on gfx11 always 16.
template <kind Kind, class Words, class Sums> HIPKERN_INLINE Sums multiply(Words first, Words second, Sums sums) {
#if defined(__gfx950__)
    typedef vector<__bf16, 8> bf16x8;
    HIPKERN_USE_MFMA(of_f16, f16x8, f32_16x16x32_f16)
    HIPKERN_USE_MFMA(of_bf16, bf16x8, f32_16x16x32_bf16)
    HIPKERN_USE_MFMA(of_i8 && sizeof(Words) == 16, i32x4, i32_16x16x64_i8)
    HIPKERN_USE_MFMA(of_e4m3, long, f32_16x16x32_fp8_fp8)
    HIPKERN_USE_MFMA(of_e5m2, long, f32_16x16x32_bf8_bf8)
#elif defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__)
    HIPKERN_USE_MFMA(of_tf32, f32x2, f32_16x16x8_xf32)
    HIPKERN_USE_MFMA(of_e4m3_fnuz, long, f32_16x16x32_fp8_fp8)
    HIPKERN_USE_MFMA(of_e5m2_fnuz, long, f32_16x16x32_bf8_bf8)
#elif defined(__gfx90a__)
    HIPKERN_USE_MFMA(of_i8, int, i32_16x16x16i8)
#endif
#if defined(HIPKERN_MFMA)
    HIPKERN_USE_MFMA(of_f16, f16x4, f32_16x16x16f16)
    HIPKERN_USE_MFMA(of_bf16, i16x4, f32_16x16x16bf16_1k)
    HIPKERN_USE_MFMA(of_f32 || Kind == of_tf32, float, f32_16x16x4f32)
#if !defined(__gfx90a__)
    HIPKERN_USE_MFMA(of_i8, long, i32_16x16x32_i8)
#endif
#elif HIPKERN_WMMA == 11
    HIPKERN_USE_WMMA(of_f16, f16x16, f32_16x16x16_f16_w32)
    HIPKERN_USE_WMMA(of_bf16, i16x16, f32_16x16x16_bf16_w32)
    HIPKERN_USE(of_i8, i32x4, __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, a, true, b, c, false))
#elif HIPKERN_WMMA == 12
    HIPKERN_USE_WMMA(of_f16, f16x8, f32_16x16x16_f16_w32_gfx12)
    HIPKERN_USE_WMMA(of_bf16, i16x8, f32_16x16x16_bf16_w32_gfx12)
    HIPKERN_USE_WMMA(of_e4m3, i32x2, f32_16x16x16_fp8_fp8_w32_gfx12)
    HIPKERN_USE_WMMA(of_e5m2, i32x2, f32_16x16x16_bf8_bf8_w32_gfx12)
    HIPKERN_USE(of_i8, i32x2, __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(true, a, true, b, c, false))
#endif
    static_assert(sizeof(Words) == 0, "this processor has no matrix instruction for these operands");
}

#undef HIPKERN_USE_WMMA
#undef HIPKERN_USE_MFMA
#undef HIPKERN_USE

}  // namespace hipkern::matrix

#endif
