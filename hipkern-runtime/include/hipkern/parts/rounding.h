// Conversions and arithmetic that name their rounding. Both GPU compilers have the names.
#ifndef HIPKERN_PARTS_ROUNDING_H
#define HIPKERN_PARTS_ROUNDING_H

#if !defined(HIPKERN_NVIDIA)
#include <hipkern/narrow/directed.h>
#endif

HIPKERN_FALLBACK float __fmaf_ieee_rn(float a, float b, float c) { return fmaf(a, b, c); }

#if defined(HIPKERN_CPU)

#define HIPKERN_TO_INTEGER(suffix, mode, Real, name, Integer) \
    HIPKERN_FALLBACK Integer __##Real##2##name##suffix(Real a) { return hipkern::narrow::to_integer<Integer>(a, mode); }
#define HIPKERN_TO_INTEGERS(Real)                               \
    HIPKERN_ROUNDINGS(HIPKERN_TO_INTEGER, Real, int, int)       \
    HIPKERN_ROUNDINGS(HIPKERN_TO_INTEGER, Real, uint, unsigned) \
    HIPKERN_ROUNDINGS(HIPKERN_TO_INTEGER, Real, ll, long long)  \
    HIPKERN_ROUNDINGS(HIPKERN_TO_INTEGER, Real, ull, unsigned long long)
HIPKERN_TO_INTEGERS(float)
HIPKERN_TO_INTEGERS(double)

#define HIPKERN_NEAREST(Real, letter)                                          \
    HIPKERN_FALLBACK Real __##letter##add_rn(Real a, Real b) { return a + b; } \
    HIPKERN_FALLBACK Real __##letter##sub_rn(Real a, Real b) { return a - b; } \
    HIPKERN_FALLBACK Real __##letter##mul_rn(Real a, Real b) { return a * b; } \
    HIPKERN_FALLBACK Real __##letter##div_rn(Real a, Real b) { return a / b; } \
    HIPKERN_FALLBACK Real __##letter##rcp_rn(Real a) { return 1 / a; }         \
    HIPKERN_FALLBACK Real __##letter##sqrt_rn(Real a) { return sqrt(a); }
HIPKERN_NEAREST(float, f)
HIPKERN_NEAREST(double, d)
HIPKERN_FALLBACK float __frsqrt_rn(float a) { return rsqrt((double)a); }
HIPKERN_FALLBACK float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
HIPKERN_FALLBACK double __fma_rn(double a, double b, double c) { return fma(a, b, c); }

#undef HIPKERN_NEAREST
#undef HIPKERN_TO_INTEGER
#undef HIPKERN_TO_INTEGERS

#elif defined(HIPKERN_AMD)

// hipRTC's own are plain operators, which it fuses, and roots that may be 1 ulp off.
// Under other names, ours are the only ones.
#define __fadd_rn hipkern_fadd_rn
#define __fsub_rn hipkern_fsub_rn
#define __fmul_rn hipkern_fmul_rn
#define __dadd_rn hipkern_dadd_rn
#define __dsub_rn hipkern_dsub_rn
#define __dmul_rn hipkern_dmul_rn
#define __fsqrt_rn hipkern_fsqrt_rn
#define __frsqrt_rn hipkern_frsqrt_rn

#define HIPKERN_UNFUSED(Real, name, op) \
    HIPKERN_FALLBACK Real name(Real a, Real b) { _Pragma("clang fp contract(off)") return a op b; }
HIPKERN_UNFUSED(float, __fadd_rn, +) HIPKERN_UNFUSED(double, __dadd_rn, +)
HIPKERN_UNFUSED(float, __fsub_rn, -) HIPKERN_UNFUSED(double, __dsub_rn, -)
HIPKERN_UNFUSED(float, __fmul_rn, *) HIPKERN_UNFUSED(double, __dmul_rn, *)
#undef HIPKERN_UNFUSED

// In an old hipRTC, `sqrtf` is off as well.
HIPKERN_FALLBACK float __fsqrt_rn(float a) { return __clang_major__ < 18 ? (float)sqrt((double)a) : sqrtf(a); }
HIPKERN_FALLBACK float __frsqrt_rn(float a) { return rsqrt((double)a); }

#endif
#endif
