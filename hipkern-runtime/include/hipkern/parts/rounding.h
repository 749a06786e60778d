// Conversions and arithmetic that name their rounding. Both GPU compilers have them.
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

#endif
#endif
