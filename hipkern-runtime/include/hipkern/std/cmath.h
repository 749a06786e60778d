// The math functions under their `std::` names. They are declared in `std` itself, where hipRTC has
// overloads that would hide them.
#ifndef HIPKERN_STD_CMATH_H
#define HIPKERN_STD_CMATH_H

// On a GPU, a `long double` is a `double`.
#define HIPKERN_LONG(name) HIPKERN_FALLBACK long double name(long double a) { return name((double)a); }
#define HIPKERN_LONG_WITH(name, Other) \
    HIPKERN_FALLBACK long double name(long double a, Other b) { return name((double)a, b); }
#if defined(HIPKERN_AMD)
HIPKERN_LONG(abs) HIPKERN_LONG(fabs) HIPKERN_LONG(floor) HIPKERN_LONG(ceil) HIPKERN_LONG(sqrt) HIPKERN_LONG(exp) HIPKERN_LONG(log)
HIPKERN_LONG_WITH(frexp, int*) HIPKERN_LONG_WITH(ldexp, int)
HIPKERN_FALLBACK long double modf(long double a, long double* whole) { return modf((double)a, (double*)whole); }
HIPKERN_FALLBACK bool signbit(long double a) { return signbit((double)a); }
#endif
#undef HIPKERN_LONG_WITH
#undef HIPKERN_LONG

namespace std {

#define HIPKERN_BOTH(name) using ::name; using ::name##f;
HIPKERN_BOTH(acos) HIPKERN_BOTH(acosh) HIPKERN_BOTH(asin) HIPKERN_BOTH(asinh)
HIPKERN_BOTH(atan) HIPKERN_BOTH(atan2) HIPKERN_BOTH(atanh) HIPKERN_BOTH(cbrt)
HIPKERN_BOTH(ceil) HIPKERN_BOTH(copysign) HIPKERN_BOTH(cos) HIPKERN_BOTH(cosh)
HIPKERN_BOTH(erf) HIPKERN_BOTH(erfc) HIPKERN_BOTH(exp) HIPKERN_BOTH(exp2)
HIPKERN_BOTH(expm1) HIPKERN_BOTH(fabs) HIPKERN_BOTH(fdim) HIPKERN_BOTH(floor)
HIPKERN_BOTH(fma) HIPKERN_BOTH(fmax) HIPKERN_BOTH(fmin) HIPKERN_BOTH(fmod)
HIPKERN_BOTH(frexp) HIPKERN_BOTH(hypot) HIPKERN_BOTH(ilogb) HIPKERN_BOTH(ldexp)
HIPKERN_BOTH(lgamma) HIPKERN_BOTH(llrint) HIPKERN_BOTH(llround) HIPKERN_BOTH(log)
HIPKERN_BOTH(log10) HIPKERN_BOTH(log1p) HIPKERN_BOTH(log2) HIPKERN_BOTH(logb)
HIPKERN_BOTH(lrint) HIPKERN_BOTH(lround) HIPKERN_BOTH(modf) HIPKERN_BOTH(nearbyint)
HIPKERN_BOTH(nextafter) HIPKERN_BOTH(pow) HIPKERN_BOTH(remainder) HIPKERN_BOTH(rint)
HIPKERN_BOTH(round) HIPKERN_BOTH(scalbn) HIPKERN_BOTH(sin) HIPKERN_BOTH(sinh)
HIPKERN_BOTH(sqrt) HIPKERN_BOTH(tan) HIPKERN_BOTH(tanh) HIPKERN_BOTH(tgamma)
HIPKERN_BOTH(trunc)
#undef HIPKERN_BOTH
using ::abs; using ::labs; using ::llabs;
using ::isfinite; using ::isinf; using ::isnan; using ::signbit;

}  // namespace std

#endif
