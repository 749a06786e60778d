// The four 8-bit float formats.
#ifndef HIPKERN_NARROW_FP8_CODEC_H
#define HIPKERN_NARROW_FP8_CODEC_H

#include <hipkern/narrow/codecs.h>

namespace hipkern {
namespace narrow {

// OCP's two formats, and those of gfx942, which have no infinity and whose -0 is the only NaN.
enum fp8_kind { e4m3, e5m2, e4m3_fnuz, e5m2_fnuz };

template <int Kind> struct fp8 {
    static constexpr bool fnuz = Kind >= e4m3_fnuz, wide = Kind == e5m2 || Kind == e5m2_fnuz;
    static constexpr unsigned most = fnuz ? 0x7f : wide ? 0x7b : 0x7e, not_a_number = fnuz ? 0x80 : 0x7f;
    typedef format<wide ? 2 : 3, (wide ? 15 : 7) + fnuz> layout;

    // Too large a value becomes the largest finite one if `saturate`, and else infinity or NaN.
    static HIPKERN_FUNCTION unsigned char encode(double value, bool saturate) {
        if (value != value) return not_a_number;
        const unsigned sign = signbit(value) ? 0x80 : 0, code = layout::encode(value);
        if (code <= most) return fnuz && code == 0 ? 0 : sign | code;
        if (fnuz && (!saturate || bit_cast<unsigned long long>(value) << 1 == 0x7ffull << 53)) return not_a_number;
        return sign | (saturate ? most : most + 1);
    }

    static HIPKERN_FUNCTION unsigned char encode(float value, bool saturate) {
#if defined(HIPKERN_NVIDIA) && __CUDA_ARCH__ >= 890
        if (saturate && !fnuz) {
            unsigned short pair;
            if (wide) asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(value));
            else asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(value));
            return (unsigned char)pair;
        }
#endif
        return encode((double)value, saturate);
    }

    static HIPKERN_FUNCTION float decode(unsigned char bits) {
        if (Kind == e5m2) return f16::decode(bits << 8);
        if (fnuz ? bits == 0x80 : (bits & 0x7f) == 0x7f) return NAN;
        const float size = layout::decode(bits & 0x7f);
        return bits >> 7 ? -size : size;
    }
};

template <class Real> HIPKERN_FUNCTION unsigned char encode_fp8(Real value, bool saturate, int kind) {
    return kind == e4m3   ? fp8<e4m3>::encode(value, saturate)
           : kind == e5m2 ? fp8<e5m2>::encode(value, saturate)
           : kind == e4m3_fnuz ? fp8<e4m3_fnuz>::encode(value, saturate) : fp8<e5m2_fnuz>::encode(value, saturate);
}

HIPKERN_FALLBACK float decode_fp8(unsigned char bits, int kind) {
    return kind == e4m3   ? fp8<e4m3>::decode(bits)
           : kind == e5m2 ? fp8<e5m2>::decode(bits)
           : kind == e4m3_fnuz ? fp8<e4m3_fnuz>::decode(bits) : fp8<e5m2_fnuz>::decode(bits);
}

}  // namespace narrow
}  // namespace hipkern

#endif
