// `std::numeric_limits`, for the built-in numbers and for f16 and bf16.
#ifndef HIPKERN_STD_LIMITS_H
#define HIPKERN_STD_LIMITS_H

#include <hipkern/std/namespace.h>

namespace hipkern {

namespace standard {
enum float_denorm_style { denorm_indeterminate = -1, denorm_absent, denorm_present };
enum float_round_style {
    round_indeterminate = -1,
    round_toward_zero,
    round_to_nearest,
    round_toward_infinity,
    round_toward_neg_infinity
};
}  // namespace standard

#define HIPKERN_LIMIT(Type, name, ...) static HIPKERN_FUNCTION constexpr Type name() noexcept { return __VA_ARGS__; }

template <class Type, bool = number<Type>::integer> struct limits_of { static constexpr bool is_specialized = false; };

template <class Type> struct limits_of<Type, true> {
    static constexpr bool is_specialized = true, is_integer = true, is_exact = true, is_signed = Type(-1) < Type(1);
    static constexpr bool has_infinity = false, has_quiet_NaN = false, is_iec559 = false;
    static constexpr int digits = same<Type, bool>::value ? 1 : 8 * sizeof(Type) - is_signed;
    static constexpr int radix = 2, digits10 = digits * 3 / 10;
    HIPKERN_LIMIT(Type, max, (Type)(~0ull >> (64 - digits)))
    HIPKERN_LIMIT(Type, min, is_signed ? (Type)(~0ull << (digits & 63)) : Type())
    HIPKERN_LIMIT(Type, lowest, min())
    HIPKERN_LIMIT(Type, epsilon, Type())
    HIPKERN_LIMIT(Type, infinity, Type())
    HIPKERN_LIMIT(Type, quiet_NaN, Type())
    HIPKERN_LIMIT(Type, denorm_min, Type())
};

template <int Digits, int MaxExponent> struct real_limits {
    static constexpr bool is_specialized = true, is_integer = false, is_exact = false, is_signed = true;
    static constexpr bool has_infinity = true, has_quiet_NaN = true, is_iec559 = true;
    static constexpr int radix = 2, digits = Digits, digits10 = (Digits - 1) * 3 / 10;
    static constexpr int max_digits10 = 2 + Digits * 301 / 1000;
    static constexpr auto has_denorm = standard::denorm_present;
    static constexpr auto round_style = standard::round_to_nearest;
    static constexpr int max_exponent = MaxExponent, min_exponent = 3 - MaxExponent;
};

// The functions are templates, so `constexpr` lapses where the compiler cannot honour it.
#define HIPKERN_REAL_LIMITS(Type, digits, exponent, most, least, tiniest, step)     \
    template <> struct limits_of<Type> : real_limits<digits, exponent> {            \
        template <class Real = Type> HIPKERN_LIMIT(Real, max, Real(most))           \
        template <class Real = Type> HIPKERN_LIMIT(Real, lowest, Real(-most))       \
        template <class Real = Type> HIPKERN_LIMIT(Real, min, Real(least))          \
        template <class Real = Type> HIPKERN_LIMIT(Real, denorm_min, Real(tiniest)) \
        template <class Real = Type> HIPKERN_LIMIT(Real, epsilon, Real(step))       \
        template <class Real = Type> HIPKERN_LIMIT(Real, infinity, Real(INFINITY))  \
        template <class Real = Type> HIPKERN_LIMIT(Real, quiet_NaN, Real(NAN))      \
    };
HIPKERN_REAL_LIMITS(float, 24, 128, FLT_MAX, FLT_MIN, FLT_TRUE_MIN, FLT_EPSILON)
HIPKERN_REAL_LIMITS(double, 53, 1024, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, DBL_EPSILON)
// That is a `double` on a GPU.
template <> struct limits_of<long double> : limits_of<double> {};
#if defined(HIPKERN_PARTS_F16_H)
HIPKERN_REAL_LIMITS(__half, 11, 16, 65504.0f, 6.103515625e-5f, 5.9604644775390625e-8f, 9.765625e-4f)
#endif
#if defined(HIPKERN_PARTS_BF16_H)
HIPKERN_REAL_LIMITS(__hip_bfloat16, 8, 128, 3.3895313892515355e38f, FLT_MIN, 9.183549615799121e-41f, 7.8125e-3f)
#endif

// Those of `Other`, for a type that has the same bits.
template <class Type, class Other> struct limits_like : limits_of<Other> {
#define HIPKERN_SAME(name) \
    static HIPKERN_FUNCTION Type name() noexcept { return bit_cast<Type>(limits_of<Other>::name()); }
    HIPKERN_SAME(max) HIPKERN_SAME(lowest) HIPKERN_SAME(min) HIPKERN_SAME(denorm_min)
    HIPKERN_SAME(epsilon) HIPKERN_SAME(infinity) HIPKERN_SAME(quiet_NaN)
#undef HIPKERN_SAME
};
#undef HIPKERN_LIMIT
#undef HIPKERN_REAL_LIMITS

}  // namespace hipkern

// A file that includes <limits> may specialize the template, which must then be in `std` itself.
// Any other file may bring its own.
#if defined(HIPKERN_LIMITS_INCLUDED)
namespace std {
#else
namespace hipkern {
namespace standard {
#endif
template <class Type> struct numeric_limits : hipkern::limits_of<Type> {};
template <class Type> struct numeric_limits<const Type> : numeric_limits<Type> {};
#if !defined(HIPKERN_LIMITS_INCLUDED)
}
#endif
}

#endif
