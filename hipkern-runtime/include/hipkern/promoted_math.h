// As in <cmath>, a math function that is given an integer, or a mix of types, works in double.
// hipRTC has these overloads.
#ifndef HIPKERN_PROMOTED_MATH_H
#define HIPKERN_PROMOTED_MATH_H
#if !defined(HIPKERN_AMD)

namespace hipkern {
template <class Left, class Right>
using when_promoted =
    when<number<Left>::value && number<Right>::value && !(same<Left, Right>::value && number<Left>::real)>;
}

#define HIPKERN_PROMOTE_1(name)                                              \
    template <class Type, hipkern::when<hipkern::number<Type>::integer> = 0> \
    HIPKERN_FUNCTION auto name(Type x) -> decltype(name(0.0)) { return name((double)x); }
#define HIPKERN_PROMOTE_2(name)                                                 \
    template <class Left, class Right, hipkern::when_promoted<Left, Right> = 0> \
    HIPKERN_FUNCTION double name(Left x, Right y) { return name((double)x, (double)y); }

HIPKERN_PROMOTE_1(acos) HIPKERN_PROMOTE_1(asin) HIPKERN_PROMOTE_1(atan) HIPKERN_PROMOTE_1(cbrt)
HIPKERN_PROMOTE_1(ceil) HIPKERN_PROMOTE_1(cos) HIPKERN_PROMOTE_1(exp) HIPKERN_PROMOTE_1(exp2)
HIPKERN_PROMOTE_1(fabs) HIPKERN_PROMOTE_1(floor) HIPKERN_PROMOTE_1(isfinite) HIPKERN_PROMOTE_1(isinf)
HIPKERN_PROMOTE_1(isnan) HIPKERN_PROMOTE_1(log) HIPKERN_PROMOTE_1(log10) HIPKERN_PROMOTE_1(log2)
HIPKERN_PROMOTE_1(round) HIPKERN_PROMOTE_1(sin) HIPKERN_PROMOTE_1(sqrt) HIPKERN_PROMOTE_1(tan)
HIPKERN_PROMOTE_1(tanh) HIPKERN_PROMOTE_1(trunc) HIPKERN_PROMOTE_1(expm1) HIPKERN_PROMOTE_1(log1p)

HIPKERN_PROMOTE_2(atan2) HIPKERN_PROMOTE_2(copysign) HIPKERN_PROMOTE_2(fmax) HIPKERN_PROMOTE_2(fmin)
HIPKERN_PROMOTE_2(fmod) HIPKERN_PROMOTE_2(hypot) HIPKERN_PROMOTE_2(pow)

#undef HIPKERN_PROMOTE_1
#undef HIPKERN_PROMOTE_2

#endif
#endif
