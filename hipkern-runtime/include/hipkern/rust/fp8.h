// The floats of 8 bits. `Kind` is 0 for E4M3 and 1 for E5M2, and 2 more for gfx942's forms of those.
#ifndef HIPKERN_RUST_FP8_H
#define HIPKERN_RUST_FP8_H

#include <hipkern/rust/floats.h>

namespace rs {

// Mirrors `Format` in gpu/fp8.rs.
template <u32 Kind> struct fp8 {
    static constexpr bool is_fnuz = Kind >= 2;
    static constexpr u32 fraction = Kind % 2 ? 2 : 3, shift = 23 - fraction;
    static constexpr u32 most = is_fnuz ? 0x7f : Kind ? 0x7b : 0x7e, rebias = (Kind % 2 ? 112 : 120) - is_fnuz;
    static RS_FN f32 least() { return rs::from_bits<f32>((rebias + 1 - fraction) << 23); }
};

template <u32 Kind, class T> RS_FN f32 from_fp8(T value) {
    typedef fp8<Kind> format;
    const u32 bits = rs::transmute<u8>(value), code = bits & 0x7f;
    if constexpr (Kind == 1) return rs::widened<10>(u16(bits << 8));
#if defined(HIPKERN_NVIDIA) && __CUDA_ARCH__ >= 890
    if constexpr (Kind == 0) {
        u32 pair;
        asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"(u16(bits)));
        return rs::widened<10>(u16(pair));
    }
#endif
    if (format::is_fnuz ? bits == 0x80 : code > format::most) return rs::from_bits<f32>(0x7fc00000);
    const f32 size = code >> format::fraction ? rs::from_bits<f32>((code << format::shift) + (format::rebias << 23))
                                              : f32(code) * format::least();
    return bits == code ? size : -size;
}

template <class T, u32 Kind> RS_FN T to_fp8(f32 value) {
    typedef fp8<Kind> format;
#if defined(HIPKERN_NVIDIA) && __CUDA_ARCH__ >= 890
    if constexpr (!format::is_fnuz) {
        u16 pair;
        if constexpr (Kind == 0) asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(value));
        else asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(value));
        return rs::transmute<T>(u8(pair));
    }
#endif
    const u32 size = rs::to_bits(value) & 0x7fffffff, bits = size - (format::rebias << 23);
    if (size + format::is_fnuz > 0x7f800000) return rs::transmute<T>(u8(format::is_fnuz ? 0x80 : 0x7f));
    const u32 wanted = size >> 23 > format::rebias
        ? (bits + (1u << (format::shift - 1)) - 1 + (bits >> format::shift & 1)) >> format::shift
        : u32(rs::round_ties_even(rs::abs(value) * (1 / format::least())));
    const u32 code = wanted < format::most ? wanted : format::most;
    return rs::transmute<T>(u8(rs::is_sign_negative(value) && !(format::is_fnuz && code == 0) ? code | 0x80 : code));
}

}  // namespace rs

#endif
