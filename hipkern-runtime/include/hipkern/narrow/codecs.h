// f16 and bf16 to and from wider floats, by the fastest way each device has.
#ifndef HIPKERN_NARROW_CODECS_H
#define HIPKERN_NARROW_CODECS_H

#include <hipkern/narrow/format.h>

namespace hipkern {
namespace narrow {

struct f16 {
    static constexpr int fraction = 10;
    static constexpr unsigned one = 0x3c00;

    static HIPKERN_FUNCTION unsigned short encode(float value) {
#if defined(HIPKERN_AMD)
        return bit_cast<unsigned short>((_Float16)value);
#elif defined(HIPKERN_NVIDIA)
        unsigned short bits;
        asm(HIPKERN_TO_BITS("f16") : "=h"(bits) : "f"(value));
        return bits;
#else
        return encode_ieee<fraction>(value, to_nearest);
#endif
    }

    static HIPKERN_FUNCTION float decode(unsigned short bits) {
#if defined(HIPKERN_AMD)
        return bit_cast<_Float16>(bits);
#elif defined(HIPKERN_NVIDIA)
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
        return value;
#else
        const unsigned code = bits & 0x7fff;
        const float size =
            code < 0x7c00 ? format<fraction, 15>::decode(code) : bit_cast<float>(code << 13 | 0x7f800000);
        return bits >> 15 ? -size : size;
#endif
    }
};

struct bf16 {
    static constexpr int fraction = 7;
    static constexpr unsigned one = 0x3f80;

    static HIPKERN_FUNCTION unsigned short encode(float value) {
#if defined(HIPKERN_NVIDIA) && __CUDA_ARCH__ >= 800
        unsigned short bits;
        asm(HIPKERN_TO_BITS("bf16") : "=h"(bits) : "f"(value));
        return bits;
#else
        const unsigned bits = bit_cast<unsigned>(value);
        return bits << 1 > 0xff000000 ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
#endif
    }

    static HIPKERN_FUNCTION float decode(unsigned short bits) { return bit_cast<float>((unsigned)bits << 16); }
};

// Rounds any number once. What a float holds exactly goes the fast way.
template <class Codec, class Type> HIPKERN_FUNCTION unsigned short encode(Type value, rounding mode = to_nearest) {
    const bool fits = same<Type, float>::value || sizeof(Type) < 4;
    // Every integer that a float would round is beyond f16's range.
    if (mode == to_nearest && (fits || (number<Type>::integer && same<Codec, f16>::value)))
        return Codec::encode((float)value);
    return encode_ieee<Codec::fraction>(widen(value), mode);
}

}  // namespace narrow
}  // namespace hipkern

#endif
