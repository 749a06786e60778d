// Conversions and arithmetic that name their rounding. Both GPU compilers have the names.
#ifndef HIPKERN_PARTS_ROUNDING_H
#define HIPKERN_PARTS_ROUNDING_H
#if defined(HIPKERN_CPU)

#include <hipkern/narrow/format.h>

namespace hipkern {
namespace cpu {

// A long double holds every 64-bit integer and every double.
template <class Real> inline Real to_real(long double exact, narrow::rounding mode) {
    const Real nearest = (Real)exact;
    if (mode == narrow::to_zero) mode = exact < 0 ? narrow::upward : narrow::downward;
    if (mode == narrow::upward && nearest < exact) return nextafter(nearest, (Real)INFINITY);
    if (mode == narrow::downward && nearest > exact) return nextafter(nearest, (Real)-INFINITY);
    return nearest;
}

}  // namespace cpu
}  // namespace hipkern

#define HIPKERN_BOTH_WAYS(suffix, mode, Real, name, Integer)     \
    HIPKERN_FALLBACK Integer __##Real##2##name##suffix(Real a) { \
        return hipkern::narrow::to_integer<Integer>(a, mode);    \
    }                                                            \
    HIPKERN_FALLBACK Real __##name##2##Real##suffix(Integer a) { return hipkern::cpu::to_real<Real>(a, mode); }
#define HIPKERN_NARROW(suffix, mode, Real) \
    HIPKERN_FALLBACK Real __double2##Real##suffix(double a) { return hipkern::cpu::to_real<Real>(a, mode); }
#define HIPKERN_CONVERSIONS(Real)                              \
    HIPKERN_ROUNDINGS(HIPKERN_BOTH_WAYS, Real, int, int)       \
    HIPKERN_ROUNDINGS(HIPKERN_BOTH_WAYS, Real, uint, unsigned) \
    HIPKERN_ROUNDINGS(HIPKERN_BOTH_WAYS, Real, ll, long long)  \
    HIPKERN_ROUNDINGS(HIPKERN_BOTH_WAYS, Real, ull, unsigned long long)
HIPKERN_CONVERSIONS(float)
HIPKERN_CONVERSIONS(double)
HIPKERN_ROUNDINGS(HIPKERN_NARROW, float)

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

#undef HIPKERN_BOTH_WAYS
#undef HIPKERN_CONVERSIONS
#undef HIPKERN_NARROW
#undef HIPKERN_NEAREST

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
