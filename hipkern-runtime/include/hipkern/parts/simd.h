// CUDA's operations on the four bytes or the two halves of a word. NVRTC has them.
#ifndef HIPKERN_PARTS_SIMD_H
#define HIPKERN_PARTS_SIMD_H
#if !defined(HIPKERN_NVIDIA)

namespace hipkern {
namespace simd {

template <class Field> HIPKERN_FUNCTION int field(unsigned word, int at) {
    return (Field)(word >> 8 * sizeof(Field) * at);
}

template <class Field> HIPKERN_FUNCTION int saturate(int value) {
    const int bits = 8 * sizeof(Field), least = (Field)-1 < 0 ? -(1 << (bits - 1)) : 0, most = least + (1 << bits) - 1;
    return value < least ? least : value > most ? most : value;
}

template <class Field, class Combine> HIPKERN_FUNCTION unsigned each(unsigned a, unsigned b, Combine combine) {
    const int bits = 8 * sizeof(Field);
    unsigned result = 0;
    for (int at = 0; at < 32 / bits; at++)
        result |= ((unsigned)combine(field<Field>(a, at), field<Field>(b, at)) & ((1u << bits) - 1)) << bits * at;
    return result;
}

// `sum`, plus each field of `a` times a byte of `b`.
template <class Field, class Byte> HIPKERN_FUNCTION unsigned dot(unsigned a, unsigned b, unsigned sum) {
    for (int at = 0; at < 4 / (int)sizeof(Field); at++) sum += field<Field>(a, at) * field<Byte>(b, at);
    return sum;
}

}  // namespace simd
}  // namespace hipkern

#define HIPKERN_SIMD_AS(name, Type, result)                                                  \
    HIPKERN_FALLBACK unsigned name(unsigned left, unsigned right) {                          \
        typedef Type Field;                                                                  \
        return hipkern::simd::each<Field>(left, right, [](int a, int b) { return result; }); \
    }
#define HIPKERN_SIMD(name, sign, result) \
    HIPKERN_SIMD_AS(name##4, sign char, result) HIPKERN_SIMD_AS(name##2, sign short, result)
#define HIPKERN_SIMD_BOTH(name, result) HIPKERN_SIMD(name##s, signed, result) HIPKERN_SIMD(name##u, unsigned, result)
#define HIPKERN_SIMD_ORDER(name, op) HIPKERN_SIMD_BOTH(__vcmp##name, -(a op b)) HIPKERN_SIMD_BOTH(__vset##name, a op b)

HIPKERN_SIMD(__vadd, unsigned, a + b)
HIPKERN_SIMD(__vsub, unsigned, a - b)
HIPKERN_SIMD(__vaddss, signed, hipkern::simd::saturate<Field>(a + b))
HIPKERN_SIMD(__vaddus, unsigned, hipkern::simd::saturate<Field>(a + b))
HIPKERN_SIMD(__vsubss, signed, hipkern::simd::saturate<Field>(a - b))
HIPKERN_SIMD(__vsubus, unsigned, hipkern::simd::saturate<Field>(a - b))
HIPKERN_SIMD(__vavgu, unsigned, (a + b + 1) >> 1)
HIPKERN_SIMD(__vhaddu, unsigned, (a + b) >> 1)
HIPKERN_SIMD_BOTH(__vmax, a < b ? b : a)
HIPKERN_SIMD_BOTH(__vmin, a < b ? a : b)
HIPKERN_SIMD_BOTH(__vabsdiff, a < b ? b - a : a - b)
HIPKERN_SIMD(__vcmpeq, unsigned, -(a == b)) HIPKERN_SIMD(__vseteq, unsigned, a == b)
HIPKERN_SIMD(__vcmpne, unsigned, -(a != b)) HIPKERN_SIMD(__vsetne, unsigned, a != b)
HIPKERN_SIMD_ORDER(lt, <) HIPKERN_SIMD_ORDER(le, <=) HIPKERN_SIMD_ORDER(gt, >) HIPKERN_SIMD_ORDER(ge, >=)

#undef HIPKERN_SIMD
#undef HIPKERN_SIMD_AS
#undef HIPKERN_SIMD_BOTH
#undef HIPKERN_SIMD_ORDER

HIPKERN_FALLBACK unsigned __vabs4(unsigned a) { return __vabsdiffs4(a, 0); }
HIPKERN_FALLBACK unsigned __vabs2(unsigned a) { return __vabsdiffs2(a, 0); }
HIPKERN_FALLBACK unsigned __vneg4(unsigned a) { return __vsub4(0, a); }
HIPKERN_FALLBACK unsigned __vneg2(unsigned a) { return __vsub2(0, a); }

HIPKERN_FALLBACK int __dp4a(int a, int b, int sum) {
#if defined(HIPKERN_HAS_SDOT4)
    return __builtin_amdgcn_sdot4(a, b, sum, false);
#elif defined(__GFX11__) || defined(__GFX12__)
    return __builtin_amdgcn_sudot4(true, a, true, b, sum, false);
#else
    return hipkern::simd::dot<signed char, signed char>(a, b, sum);
#endif
}
HIPKERN_FALLBACK unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
    return hipkern::simd::dot<unsigned char, unsigned char>(a, b, sum);
}
HIPKERN_FALLBACK int __dp4a(char4 a, char4 b, int sum) {
    return __dp4a(hipkern::bit_cast<int>(a), hipkern::bit_cast<int>(b), sum);
}
HIPKERN_FALLBACK unsigned __dp4a(uchar4 a, uchar4 b, unsigned sum) {
    return __dp4a(hipkern::bit_cast<unsigned>(a), hipkern::bit_cast<unsigned>(b), sum);
}
HIPKERN_FALLBACK unsigned __vsadu4(unsigned a, unsigned b) { return __dp4a(__vabsdiffu4(a, b), 0x01010101u, 0u); }
HIPKERN_FALLBACK unsigned __vsads4(unsigned a, unsigned b) { return __dp4a(__vabsdiffs4(a, b), 0x01010101u, 0u); }

HIPKERN_FALLBACK int __dp2a_lo(int a, int b, int sum) { return hipkern::simd::dot<short, signed char>(a, b, sum); }
HIPKERN_FALLBACK int __dp2a_hi(int a, int b, int sum) { return __dp2a_lo(a, b >> 16, sum); }
HIPKERN_FALLBACK unsigned __dp2a_lo(unsigned a, unsigned b, unsigned sum) {
    return hipkern::simd::dot<unsigned short, unsigned char>(a, b, sum);
}
HIPKERN_FALLBACK unsigned __dp2a_hi(unsigned a, unsigned b, unsigned sum) { return __dp2a_lo(a, b >> 16, sum); }

#endif
#endif
