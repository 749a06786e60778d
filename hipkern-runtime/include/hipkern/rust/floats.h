// The methods of Rust's floats, from each device's own math library.
#ifndef HIPKERN_RUST_FLOATS_H
#define HIPKERN_RUST_FLOATS_H

#include <hipkern/rust/halves.h>
#include <hipkern/rust/integers.h>

namespace rs {

// `EXACT` names what is an instruction or two, and `LIBRARY` what is not.
#if defined(HIPKERN_NVIDIA)
#define RS_EXACT_32(name) ::name##f
#define RS_EXACT_64(name) ::name
#else
#define RS_EXACT_32(name) __builtin_##name##f
#define RS_EXACT_64(name) __builtin_##name
#endif
#if defined(HIPKERN_AMD)
#define RS_LIBRARY_32(name) __ocml_##name##_f32
#define RS_LIBRARY_64(name) __ocml_##name##_f64
#define RS_DECLARE(T, name, ...) extern "C" __attribute__((device)) T name(__VA_ARGS__);
#else
#define RS_LIBRARY_32 RS_EXACT_32
#define RS_LIBRARY_64 RS_EXACT_64
#define RS_DECLARE(...)
#endif

#define RS_UNARY(From, name, c)                                 \
    RS_FN f32 name(f32 x) { return From##_32(c)(x); }           \
    RS_FN f64 name(f64 x) { return From##_64(c)(x); }           \
    template <int F> RS_FN half<F> name(half<F> x) { return half<F>(rs::name(f32(x))); }
#define RS_BINARY(From, name, c)                                \
    RS_FN f32 name(f32 x, f32 y) { return From##_32(c)(x, y); } \
    RS_FN f64 name(f64 x, f64 y) { return From##_64(c)(x, y); } \
    template <int F> RS_FN half<F> name(half<F> x, half<F> y) { return half<F>(rs::name(f32(x), f32(y))); }
#define RS_LIBRARY_1(name, c) \
    RS_DECLARE(f32, RS_LIBRARY_32(c), f32) RS_DECLARE(f64, RS_LIBRARY_64(c), f64) RS_UNARY(RS_LIBRARY, name, c)
#define RS_LIBRARY_2(name, c) \
    RS_DECLARE(f32, RS_LIBRARY_32(c), f32, f32) RS_DECLARE(f64, RS_LIBRARY_64(c), f64, f64) RS_BINARY(RS_LIBRARY, name, c)

RS_UNARY(RS_EXACT, floor, floor) RS_UNARY(RS_EXACT, ceil, ceil) RS_UNARY(RS_EXACT, trunc, trunc)
RS_UNARY(RS_EXACT, round_ties_even, rint) RS_UNARY(RS_EXACT, abs, fabs)
RS_LIBRARY_1(round, round) RS_LIBRARY_1(cbrt, cbrt)
RS_LIBRARY_1(exp, exp) RS_LIBRARY_1(exp2, exp2) RS_LIBRARY_1(library_exp_m1, expm1)
RS_LIBRARY_1(ln, log) RS_LIBRARY_1(log2, log2) RS_LIBRARY_1(log10, log10) RS_LIBRARY_1(library_ln_1p, log1p)
RS_LIBRARY_1(sin, sin) RS_LIBRARY_1(cos, cos) RS_LIBRARY_1(tan, tan)
RS_LIBRARY_1(asin, asin) RS_LIBRARY_1(acos, acos) RS_LIBRARY_1(atan, atan)
RS_LIBRARY_1(sinh, sinh) RS_LIBRARY_1(cosh, cosh) RS_LIBRARY_1(tanh, tanh)
RS_LIBRARY_2(powf, pow) RS_LIBRARY_2(atan2, atan2) RS_LIBRARY_2(hypot, hypot) RS_LIBRARY_2(fmod, fmod)

// An old hipRTC links a square root of `f32` that is 1 ulp off, and 0 for subnormals. That of `f64` is exact.
#if defined(HIPKERN_AMD) && __clang_major__ < 18 && !defined(__FAST_MATH__)
RS_DECLARE(f64, __ocml_sqrt_f64, f64)
template <class T> RS_FN T sqrt(T x) { return T(__ocml_sqrt_f64(f64(x))); }
#else
RS_LIBRARY_1(sqrt, sqrt)
#endif

// The host's `fmin` gives NaN for a signalling NaN, where Rust gives the other number.
#if defined(HIPKERN_CPU)
#define RS_LEAST(x, y) (x != x || y < x ? y : x)
#define RS_GREATEST(x, y) (x != x || y > x ? y : x)
#define RS_EXTREME_32(name) name
#define RS_EXTREME_64(name) name
RS_BINARY(RS_EXTREME, min, RS_LEAST) RS_BINARY(RS_EXTREME, max, RS_GREATEST)
#else
RS_BINARY(RS_EXACT, min, fmin) RS_BINARY(RS_EXACT, max, fmax)
#endif

#if defined(HIPKERN_CPU) && defined(HIPKERN_FAST_MATH) && defined(__clang__)
// Where it may reorder, clang makes a multiply and an add of its own `fma`.
extern "C" f32 hipkern_library_fmaf(f32, f32, f32) __asm("fmaf");
extern "C" f64 hipkern_library_fma(f64, f64, f64) __asm("fma");
RS_FN f32 mul_add(f32 x, f32 y, f32 z) { return hipkern_library_fmaf(x, y, z); }
RS_FN f64 mul_add(f64 x, f64 y, f64 z) { return hipkern_library_fma(x, y, z); }
#else
RS_FN f32 mul_add(f32 x, f32 y, f32 z) { return RS_EXACT_32(fma)(x, y, z); }
RS_FN f64 mul_add(f64 x, f64 y, f64 z) { return RS_EXACT_64(fma)(x, y, z); }
#endif
template <int F> RS_FN half<F> mul_add(half<F> x, half<F> y, half<F> z) {
    return half<F>(rs::mul_add(f32(x), f32(y), f32(z)));
}

template <class T> RS_FN unsigned_of<T> to_bits(T x) { return rs::transmute<unsigned_of<T>>(x); }
template <class T> RS_FN T from_bits(unsigned_of<T> bits) { return rs::transmute<T>(bits); }
template <class T> RS_FN bool is_sign_negative(T x) { return rs::to_bits(x) >> (8 * sizeof(T) - 1); }
template <class T> RS_FN bool is_sign_positive(T x) { return !rs::is_sign_negative(x); }
template <class T> RS_FN bool is_nan(T x) { return x != x; }
template <class T> RS_FN bool is_infinite(T x) { return rs::abs(x) == T(rs::from_bits<f32>(0x7f800000)); }
template <class T> RS_FN bool is_finite(T x) { return rs::abs(x) < T(rs::from_bits<f32>(0x7f800000)); }

// As an `Ordering`. The bits of a negative number run the other way.
template <class T, class U> RS_FN i32 total_cmp(T x, U y) {
    const auto key = [](auto number) {
        const auto bits = rs::to_bits(number), top = decltype(bits)(1ull << (8 * sizeof(bits) - 1));
        return decltype(bits)(bits & top ? ~bits : bits | top);
    };
    const auto left = key(rs::place(x)), right = key(rs::place(y));
    return (left > right) - (left < right);
}

template <class T> RS_FN T copysign(T x, T sign) {
    const unsigned_of<T> size = unsigned_of<T>(-1) >> 1;
    return rs::from_bits<T>((rs::to_bits(x) & size) | (rs::to_bits(sign) & ~size));
}
// Both have the sign of `x` everywhere, but AMD's library loses that of -0.
template <class T> RS_FN T exp_m1(T x) { return rs::copysign(rs::library_exp_m1(x), x); }
template <class T> RS_FN T ln_1p(T x) { return rs::copysign(rs::library_ln_1p(x), x); }
template <class T> RS_FN T float_signum(T x) { return x != x ? x : rs::copysign(T(1), x); }
template <class T> RS_FN T fract(T x) { return x - rs::trunc(x); }
template <class T> RS_FN T recip(T x) { return T(1) / x; }
template <class T> RS_FN T scaled(T x, f64 by) { return sizeof(T) == 8 ? x * T(by) : T(f32(x) * f32(by)); }
template <class T> RS_FN T to_degrees(T x) { return rs::scaled(x, 57.29577951308232); }
template <class T> RS_FN T to_radians(T x) { return rs::scaled(x, 0.017453292519943295); }
template <class T> RS_FN tuple<T, T> sin_cos(T x) { return {rs::sin(x), rs::cos(x)}; }
template <class T> RS_FN T float_rem_euclid(T x, T y) {
    const T rest = rs::fmod(x, y);
    return rest < T(0) ? rest + rs::abs(y) : rest;
}

template <class T> RS_FN T next_up(T x) {
    const unsigned_of<T> bits = rs::to_bits(x);
    if (x != x || x == T(rs::from_bits<f32>(0x7f800000))) return x;
    return rs::from_bits<T>(x == T(0) ? 1 : x > T(0) ? bits + 1 : bits - 1);
}
template <class T> RS_FN T next_down(T x) { return -rs::next_up(-x); }

// The bits of the least normal number.
template <class T> constexpr u64 least_normal = 1ull << (sizeof(T) == 8 ? 52 : 23);
template <int F> constexpr u64 least_normal<half<F>> = 1ull << F;
template <class T> RS_FN bool is_normal(T x) { return rs::is_finite(x) && rs::to_bits(rs::abs(x)) >= least_normal<T>; }
template <class T> RS_FN bool is_subnormal(T x) { return u64(rs::to_bits(rs::abs(x))) - 1 < least_normal<T> - 1; }

// These follow the host's formulas, and so overflow where those do. `W` is what they compute in.
#define RS_WIDENED(name, ...)                    \
    template <class T> RS_FN T name(T first, T second = T(0)) { \
        typedef decltype(rs::widened(first)) W;  \
        const W x = W(first), y = W(second);     \
        return (void)y, T(W(__VA_ARGS__));       \
    }
RS_FN f64 widened(f64 x) { return x; }
template <class T> RS_FN f32 widened(T x) { return f32(x); }
RS_WIDENED(asinh, rs::copysign(rs::ln_1p(rs::abs(x) + rs::abs(x) / (rs::hypot(W(1), 1 / rs::abs(x)) + 1 / rs::abs(x))), x))
RS_WIDENED(acosh, x < 1 ? W(rs::from_bits<f32>(0x7fc00000)) : rs::ln(x + rs::sqrt(x - 1) * rs::sqrt(x + 1)))
RS_WIDENED(atanh, W(0.5) * rs::ln_1p(2 * x / (1 - x)))
RS_WIDENED(log_to_base, rs::ln(x) / rs::ln(y))
RS_WIDENED(float_div_euclid, rs::fmod(x, y) < 0 ? rs::trunc(x / y) + (y > 0 ? -1 : 1) : rs::trunc(x / y))
RS_WIDENED(float_midpoint, rs::is_finite(x + y) ? (x + y) / 2 : x / 2 + y / 2)

template <class T> RS_FN T powi(T base, i32 exponent) {
    T power = 1;
    for (u32 left = exponent < 0 ? 0 - u32(exponent) : exponent; left; left >>= 1, base *= base)
        if (left & 1) power *= base;
    return exponent < 0 ? 1 / power : power;
}
template <int F> RS_FN half<F> powi(half<F> base, i32 exponent) { return half<F>(rs::powi(f32(base), exponent)); }

}  // namespace rs

#endif
