// C's math functions from the host's libm, with C++'s overloads.
#ifndef HIPKERN_CPU_MATH_H
#define HIPKERN_CPU_MATH_H

#pragma GCC visibility push(default)

#define HIPKERN_LIBM_1(Float, Double, name)   \
    extern "C" Float name##f(float) noexcept; \
    extern "C" Double name(double) noexcept;  \
    HIPKERN_FALLBACK Float name(float x) { return name##f(x); }
#define HIPKERN_REAL_1(name) HIPKERN_LIBM_1(float, double, name)
#define HIPKERN_REAL_2(name)                         \
    extern "C" float name##f(float, float) noexcept; \
    extern "C" double name(double, double) noexcept; \
    HIPKERN_FALLBACK float name(float x, float y) { return name##f(x, y); }

HIPKERN_REAL_1(acos) HIPKERN_REAL_1(acosh) HIPKERN_REAL_1(asin) HIPKERN_REAL_1(asinh)
HIPKERN_REAL_1(atan) HIPKERN_REAL_1(atanh) HIPKERN_REAL_1(cbrt) HIPKERN_REAL_1(ceil)
HIPKERN_REAL_1(cos) HIPKERN_REAL_1(cosh) HIPKERN_REAL_1(erf) HIPKERN_REAL_1(erfc)
HIPKERN_REAL_1(exp) HIPKERN_REAL_1(exp10) HIPKERN_REAL_1(exp2) HIPKERN_REAL_1(expm1)
HIPKERN_REAL_1(fabs) HIPKERN_REAL_1(floor) HIPKERN_REAL_1(lgamma) HIPKERN_REAL_1(log)
HIPKERN_REAL_1(log10) HIPKERN_REAL_1(log1p) HIPKERN_REAL_1(log2) HIPKERN_REAL_1(logb)
HIPKERN_REAL_1(nearbyint) HIPKERN_REAL_1(rint) HIPKERN_REAL_1(round) HIPKERN_REAL_1(sin)
HIPKERN_REAL_1(sinh) HIPKERN_REAL_1(sqrt) HIPKERN_REAL_1(tan) HIPKERN_REAL_1(tanh)
HIPKERN_REAL_1(tgamma) HIPKERN_REAL_1(trunc)

HIPKERN_REAL_2(atan2) HIPKERN_REAL_2(copysign) HIPKERN_REAL_2(fdim) HIPKERN_REAL_2(fmax)
HIPKERN_REAL_2(fmin) HIPKERN_REAL_2(fmod) HIPKERN_REAL_2(hypot) HIPKERN_REAL_2(nextafter)
HIPKERN_REAL_2(pow) HIPKERN_REAL_2(remainder)

HIPKERN_LIBM_1(int, int, ilogb)
HIPKERN_LIBM_1(long, long, lrint)
HIPKERN_LIBM_1(long, long, lround)
HIPKERN_LIBM_1(long long, long long, llrint)
HIPKERN_LIBM_1(long long, long long, llround)

#undef HIPKERN_LIBM_1
#undef HIPKERN_REAL_1
#undef HIPKERN_REAL_2

#define HIPKERN_LIBM_REST(Real, suffix)                                      \
    extern "C" {                                                             \
    Real fma##suffix(Real, Real, Real) noexcept;                             \
    Real frexp##suffix(Real, int*) noexcept;                                 \
    Real ldexp##suffix(Real, int) noexcept;                                  \
    Real modf##suffix(Real, Real*) noexcept;                                 \
    Real nan##suffix(const char*) noexcept;                                  \
    Real remquo##suffix(Real, Real, int*) noexcept;                          \
    Real scalbn##suffix(Real, int) noexcept;                                 \
    void sincos##suffix(Real, Real*, Real*) noexcept;                        \
    }                                                                        \
    HIPKERN_FALLBACK Real abs(Real x) { return fabs##suffix(x); }            \
    HIPKERN_FALLBACK Real rsqrt(Real x) { return 1 / sqrt##suffix(x); }      \
    HIPKERN_FALLBACK bool isfinite(Real x) { return __builtin_isfinite(x); } \
    HIPKERN_FALLBACK bool isinf(Real x) { return __builtin_isinf(x); }       \
    HIPKERN_FALLBACK bool isnan(Real x) { return __builtin_isnan(x); }       \
    HIPKERN_FALLBACK bool signbit(Real x) { return __builtin_signbit(x); }
HIPKERN_LIBM_REST(float, f)
HIPKERN_LIBM_REST(double, )
#undef HIPKERN_LIBM_REST

#pragma GCC visibility pop

HIPKERN_FALLBACK long abs(long x) { return labs(x); }
HIPKERN_FALLBACK long long abs(long long x) { return llabs(x); }
HIPKERN_FALLBACK float fma(float x, float y, float z) { return fmaf(x, y, z); }
HIPKERN_FALLBACK float frexp(float x, int* exponent) { return frexpf(x, exponent); }
HIPKERN_FALLBACK float ldexp(float x, int exponent) { return ldexpf(x, exponent); }
HIPKERN_FALLBACK float modf(float x, float* whole) { return modff(x, whole); }
HIPKERN_FALLBACK float pow(float x, int y) { return powf(x, (float)y); }
HIPKERN_FALLBACK float scalbn(float x, int exponent) { return scalbnf(x, exponent); }
HIPKERN_FALLBACK void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
HIPKERN_FALLBACK float rsqrtf(float x) { return 1 / sqrtf(x); }

// A GPU trades accuracy for speed in these. The CPU gives the accurate result.
HIPKERN_FALLBACK float __cosf(float x) { return cosf(x); }
HIPKERN_FALLBACK float __exp10f(float x) { return exp10f(x); }
HIPKERN_FALLBACK float __expf(float x) { return expf(x); }
HIPKERN_FALLBACK float __fdividef(float x, float y) { return x / y; }
HIPKERN_FALLBACK float __log10f(float x) { return log10f(x); }
HIPKERN_FALLBACK float __log2f(float x) { return log2f(x); }
HIPKERN_FALLBACK float __logf(float x) { return logf(x); }
HIPKERN_FALLBACK float __powf(float x, float y) { return powf(x, y); }
HIPKERN_FALLBACK float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }
HIPKERN_FALLBACK void __sincosf(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
HIPKERN_FALLBACK float __sinf(float x) { return sinf(x); }
HIPKERN_FALLBACK float __tanf(float x) { return tanf(x); }
HIPKERN_FALLBACK float fdividef(float x, float y) { return x / y; }

#endif
