// `f16` and `bf16`. As in the half crate, each operation is that of `f32`, rounded to nearest.
#ifndef HIPKERN_RUST_HALVES_H
#define HIPKERN_RUST_HALVES_H

#include <hipkern/rust/types.h>

namespace rs {

template <int Fraction> RS_FN u16 narrowed(f32 x) {
    const u32 bits = rs::transmute<u32>(x), sign = bits >> 16 & 0x8000, size = bits & 0x7fffffff;
    if constexpr (Fraction == 7) {
#if defined(HIPKERN_NVIDIA) && __CUDA_ARCH__ >= 800
        u16 code;
        asm(HIPKERN_TO_BITS("bf16") : "=h"(code) : "f"(x));
        return code;
#elif defined(__gfx950__)
        asm("" : "+v"(x));
        return rs::transmute<u16>(__bf16(x));
#endif
        return size > 0x7f800000 ? u16(bits >> 16 | 0x40) : u16((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
    } else {
#if defined(HIPKERN_AMD)
        // Hides where `x` came from. The compiler would otherwise round a fused multiply-add just once.
        asm("" : "+v"(x));
        return rs::transmute<u16>(_Float16(x));
#elif defined(HIPKERN_NVIDIA)
        u16 code;
        asm(HIPKERN_TO_BITS("f16") : "=h"(code) : "f"(x));
        return code;
#else
        if (size >= 0x47800000) return u16(sign | (size > 0x7f800000 ? 0x7e00 : 0x7c00));
        // Next to one half, an `f32` has the spacing of the subnormals, so the sum does the rounding.
        if (size < 0x38800000) return u16(sign | (rs::transmute<u32>(rs::transmute<f32>(size) + 0.5f) - 0x3f000000));
        return u16(sign | (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13);
#endif
    }
}

template <int Fraction> RS_FN f32 widened(u16 code) {
    if constexpr (Fraction == 7) {
        return rs::transmute<f32>(u32(code) << 16);
    } else {
#if defined(HIPKERN_AMD)
        return rs::transmute<_Float16>(code);
#elif defined(HIPKERN_NVIDIA)
        f32 x;
        asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(code));
        return x;
#else
        const u32 size = code & 0x7fff;
        const f32 x = size < 0x400 ? f32(size) * 0x1p-24f
                                   : rs::transmute<f32>((size << 13) + (size < 0x7c00 ? 0x38000000 : 0x70000000));
        return code >> 15 ? -x : x;
#endif
    }
}

struct raw_bits {};

template <int Fraction> struct half {
    u16 bits;

    half() = default;
    RS_FN constexpr half(raw_bits, u16 bits) : bits(bits) {}
    template <class T> RS_FN explicit half(T x) : bits(rs::narrowed<Fraction>(f32(x))) {}
    RS_FN explicit operator f32() const { return rs::widened<Fraction>(bits); }
    RS_FN explicit operator f64() const { return rs::widened<Fraction>(bits); }
    RS_FN half operator-() const { return {raw_bits{}, u16(bits ^ 0x8000)}; }

#define RS_OPERATOR(Result, op) \
    RS_FN Result operator op(half other) const { return Result(f32(*this) op f32(other)); }
    RS_OPERATOR(half, +) RS_OPERATOR(half, -) RS_OPERATOR(half, *) RS_OPERATOR(half, /)
    RS_OPERATOR(bool, ==) RS_OPERATOR(bool, !=) RS_OPERATOR(bool, <) RS_OPERATOR(bool, <=)
    RS_OPERATOR(bool, >) RS_OPERATOR(bool, >=)
#undef RS_OPERATOR
};

}  // namespace rs

#endif
