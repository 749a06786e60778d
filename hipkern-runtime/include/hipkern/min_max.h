// `min` and `max`. Two different types meet as they do in `a + b`: left alone, hipRTC before 6.4
// cuts `min(size_t, int)` down to an int, and NVRTC finds it ambiguous.
#ifndef HIPKERN_MIN_MAX_H
#define HIPKERN_MIN_MAX_H

#if defined(HIPKERN_CPU)
#define HIPKERN_MIN_MAX(Type)                                          \
    HIPKERN_FALLBACK Type min(Type a, Type b) { return b < a ? b : a; } \
    HIPKERN_FALLBACK Type max(Type a, Type b) { return a < b ? b : a; }
HIPKERN_MIN_MAX(int)
HIPKERN_MIN_MAX(unsigned)
HIPKERN_MIN_MAX(long)
HIPKERN_MIN_MAX(unsigned long)
HIPKERN_MIN_MAX(long long)
HIPKERN_MIN_MAX(unsigned long long)
#undef HIPKERN_MIN_MAX
HIPKERN_FALLBACK float min(float a, float b) { return fminf(a, b); }
HIPKERN_FALLBACK float max(float a, float b) { return fmaxf(a, b); }
HIPKERN_FALLBACK double min(double a, double b) { return fmin(a, b); }
HIPKERN_FALLBACK double max(double a, double b) { return fmax(a, b); }
#endif

namespace hipkern {
template <class Type> struct mixable { static constexpr bool value = number<Type>::value || __is_enum(Type); };
template <class Left, class Right>
using when_mixed = when<mixable<Left>::value && mixable<Right>::value && !same<Left, Right>::value>;
}  // namespace hipkern

template <class Left, class Right, hipkern::when_mixed<Left, Right> = 0>
HIPKERN_FUNCTION auto min(Left a, Right b) -> decltype(+a + +b) {
    return min((decltype(+a + +b))a, (decltype(+a + +b))b);
}

template <class Left, class Right, hipkern::when_mixed<Left, Right> = 0>
HIPKERN_FUNCTION auto max(Left a, Right b) -> decltype(+a + +b) {
    return max((decltype(+a + +b))a, (decltype(+a + +b))b);
}

#endif
