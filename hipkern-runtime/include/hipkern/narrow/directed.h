// Conversions to `float` and `double` in each direction of rounding.
#ifndef HIPKERN_NARROW_DIRECTED_H
#define HIPKERN_NARROW_DIRECTED_H

#include <hipkern/narrow/format.h>

namespace hipkern {
namespace narrow {

template <class Real, class Integer> HIPKERN_FUNCTION Real to_real(Integer value, rounding mode) {
    if (mode == to_nearest) return (Real)value;
    const bool negative = value < 0;
    const unsigned long long size = negative ? 0 - (unsigned long long)value : value;
    const int excess = 64 - __builtin_clzll(size | 1) - (sizeof(Real) == 4 ? 24 : 53);
    const unsigned long long unit = 1ull << (excess > 0 ? excess : 0), kept = size & (0 - unit);
    // Both conversions are exact, and so is the sum.
    const Real rounded = (Real)kept + (Real)(kept != size && mode == (negative ? downward : upward) ? unit : 0);
    return negative ? -rounded : rounded;
}

template <class Real> HIPKERN_FUNCTION Real to_real(double value, rounding mode) {
    const Real nearest = (Real)value;
    if (mode == to_nearest) return nearest;
    // Without their signs, floats are in the order of their codes. The next code is the next one away from zero.
    typedef unsigned long long Bits;
    const Bits exact = bit_cast<Bits>(value) << 1, found = bit_cast<Bits>((double)nearest) << 1;
    const bool outward = mode == (bit_cast<Bits>(value) >> 63 ? downward : upward);
    const int step = exact > 0x7ffull << 53 ? 0 : outward ? found < exact : -(found > exact);
    return bit_cast<Real>(bit_cast<unsigned>(nearest) + step);
}

}  // namespace narrow
}  // namespace hipkern

// Those of hipRTC 5 round to nearest whatever their suffix. Under other names, ours are the only ones.
#if defined(HIPKERN_AMD)
#define __int2float_rz hipkern_int2float_rz
#define __int2float_ru hipkern_int2float_ru
#define __int2float_rd hipkern_int2float_rd
#define __uint2float_rz hipkern_uint2float_rz
#define __uint2float_ru hipkern_uint2float_ru
#define __uint2float_rd hipkern_uint2float_rd
#define __ll2float_rz hipkern_ll2float_rz
#define __ll2float_ru hipkern_ll2float_ru
#define __ll2float_rd hipkern_ll2float_rd
#define __ull2float_rz hipkern_ull2float_rz
#define __ull2float_ru hipkern_ull2float_ru
#define __ull2float_rd hipkern_ull2float_rd
#define __double2float_rz hipkern_double2float_rz
#define __double2float_ru hipkern_double2float_ru
#define __double2float_rd hipkern_double2float_rd
#define __ll2double_rz hipkern_ll2double_rz
#define __ll2double_ru hipkern_ll2double_ru
#define __ll2double_rd hipkern_ll2double_rd
#define __ull2double_rz hipkern_ull2double_rz
#define __ull2double_ru hipkern_ull2double_ru
#define __ull2double_rd hipkern_ull2double_rd
#endif

#define HIPKERN_TO_REAL(suffix, mode, Real, name, Type) \
    HIPKERN_FALLBACK Real __##name##2##Real##suffix(Type a) { return hipkern::narrow::to_real<Real>(a, mode); }
#define HIPKERN_FROM_INTEGERS(Real)                          \
    HIPKERN_ROUNDINGS(HIPKERN_TO_REAL, Real, int, int)       \
    HIPKERN_ROUNDINGS(HIPKERN_TO_REAL, Real, uint, unsigned) \
    HIPKERN_ROUNDINGS(HIPKERN_TO_REAL, Real, ll, long long)  \
    HIPKERN_ROUNDINGS(HIPKERN_TO_REAL, Real, ull, unsigned long long)
HIPKERN_FROM_INTEGERS(float)
HIPKERN_FROM_INTEGERS(double)
HIPKERN_ROUNDINGS(HIPKERN_TO_REAL, float, double, double)
#undef HIPKERN_FROM_INTEGERS
#undef HIPKERN_TO_REAL

#endif
