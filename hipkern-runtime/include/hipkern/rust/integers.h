// Integer arithmetic as Rust has it without overflow checks: no promotion, and no undefined overflow.
#ifndef HIPKERN_RUST_INTEGERS_H
#define HIPKERN_RUST_INTEGERS_H

#include <hipkern/rust/types.h>

namespace rs {

// `exact` has so many bytes, and `wide` is the least unsigned type that C++ does not promote.
template <usize Bytes> struct sized;
template <> struct sized<1> { typedef u8 exact; typedef u32 wide; };
template <> struct sized<2> { typedef u16 exact; typedef u32 wide; };
template <> struct sized<4> { typedef u32 exact, wide; };
template <> struct sized<8> { typedef u64 exact, wide; };
template <> struct sized<16> { typedef u128 exact, wide; };
template <class T> using unsigned_of = typename sized<sizeof(T)>::exact;
template <class T> using wide = typename sized<sizeof(T)>::wide;

template <class T> struct limits {
    static constexpr u32 bits = 8 * sizeof(T);
    static constexpr bool is_signed = T(-1) < T(1);
    static constexpr T most = T(unsigned_of<T>(-1) >> is_signed), least = T(~most);
};

template <class T> RS_FN wide<T> bits_of(T a) { return unsigned_of<T>(a); }
template <class T> RS_FN bool is_negative(T a) { return limits<T>::is_signed && a < T(0); }

template <class T> RS_FN T wrapping_add(T a, T b) { return T(wide<T>(a) + wide<T>(b)); }
template <class T> RS_FN T wrapping_sub(T a, T b) { return T(wide<T>(a) - wide<T>(b)); }
template <class T> RS_FN T wrapping_mul(T a, T b) { return T(wide<T>(a) * wide<T>(b)); }
template <class T> RS_FN T wrapping_neg(T a) { return T(wide<T>(0) - wide<T>(a)); }
template <class T, class By> RS_FN T wrapping_shl(T a, By by) { return T(wide<T>(a) << (u32(by) & (limits<T>::bits - 1))); }
template <class T, class By> RS_FN T wrapping_shr(T a, By by) { return T(a >> (u32(by) & (limits<T>::bits - 1))); }

template <class T, class Signed> RS_FN T wrapping_add_signed(T a, Signed b) { return rs::wrapping_add(a, T(b)); }
template <class T, class Signed> RS_FN option<T> checked_add_signed(T a, Signed b) {
    const T sum = rs::wrapping_add_signed(a, b);
    return {(sum < a) == (b < 0), sum};
}

template <class T> RS_FN bool overflows_division(T a, T b) {
    return limits<T>::is_signed && a == limits<T>::least && b == T(-1);
}
template <class T> RS_FN void check_division(T a, T b, site at) {
    check(b != 0, at, hipkern::fault_zero_divisor);
    check(!rs::overflows_division(a, b), at, hipkern::fault_division_overflow);
}
template <class T> RS_FN T div(T a, T b, site at) { return rs::check_division(a, b, at), T(a / b); }
template <class T> RS_FN T rem(T a, T b, site at) { return rs::check_division(a, b, at), T(a % b); }

// `as` from a float: out of range gives the nearest end, and NaN gives 0.
template <class T, class Real> RS_FN T saturate(Real x) {
#if defined(HIPKERN_NVIDIA)
    // From `f32` to 32 bits, one instruction does all of that.
    if constexpr (sizeof(Real) == 4 && sizeof(T) == 4) return T(-1) < T(0) ? T(__float2int_rz(x)) : T(__float2uint_rz(x));
#endif
    const Real beyond = Real(limits<T>::most / 2 + 1) * 2;
    // A compiler that reorders could test one form of `x` and convert another, which may be out of range.
    // That would be undefined, and so would the check of an index made from it. This hides where `x` came from.
#if defined(HIPKERN_FAST_MATH) && defined(HIPKERN_AMD)
    asm("" : "+v"(x));
#elif defined(HIPKERN_FAST_MATH) && defined(HIPKERN_CPU)
    asm("" : "+m"(x));
#endif
    if (x != x) return 0;
    if (x <= Real(limits<T>::least)) return limits<T>::least;
    if (x >= beyond) return limits<T>::most;
    return T(x);
}

template <class To, class From> RS_FN To from(From value) { return To(value); }

template <class T> RS_FN T min(T a, T b) { return b < a ? b : a; }
template <class T> RS_FN T max(T a, T b) { return b < a ? a : b; }
template <class T> RS_FN T clamp(T a, T low, T high, site at) {
    check(low <= high, at, hipkern::fault_argument);
    return a < low ? low : a > high ? high : a;
}

// An assertion that compares two numbers. `Code` is the index of `T` among the host's scalars.
template <u32 Code, class T> RS_FN unit require_of(bool holds, T left, T right, site at) {
    check(holds, at, hipkern::fault_comparison + Code, rs::transmute<unsigned_of<T>>(left), rs::transmute<unsigned_of<T>>(right));
    return {};
}

template <class To, class From> RS_FN bool fits_in(From x) { return From(To(x)) == x && (To(x) < To(0)) == (x < From(0)); }

}  // namespace rs

#endif
