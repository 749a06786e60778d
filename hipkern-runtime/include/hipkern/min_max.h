// `min` and `max`. Two different types meet as they do in `a + b`: left alone, hipRTC 6.3 works
// out `min(size_t, int)` in double, and NVRTC finds it ambiguous.
#ifndef HIPKERN_MIN_MAX_H
#define HIPKERN_MIN_MAX_H

#if defined(HIPKERN_CPU)
#define HIPKERN_MIN_MAX(Type)                                           \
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

#if !defined(HIPKERN_NVIDIA)
#define HIPKERN_NAMED(prefix, Type)                                             \
    HIPKERN_FALLBACK Type prefix##min(Type a, Type b) { return b < a ? b : a; } \
    HIPKERN_FALLBACK Type prefix##max(Type a, Type b) { return a < b ? b : a; }
HIPKERN_NAMED(u, unsigned)
HIPKERN_NAMED(ll, long long)
HIPKERN_NAMED(ull, unsigned long long)
#undef HIPKERN_NAMED
#endif

namespace hipkern {
template <class Type> struct mixable { static constexpr bool value = number<Type>::value || __is_enum(Type); };
template <class Left, class Right>
using when_mixed = when<mixable<Left>::value && mixable<Right>::value && !same<Left, Right>::value>;
}  // namespace hipkern

#define HIPKERN_MIXED(name, First, ...)                                 \
    template <__VA_ARGS__, hipkern::when_mixed<First, Right> = 0>       \
    HIPKERN_FUNCTION auto name(First a, Right b) -> decltype(+a + +b) { \
        return name((decltype(+a + +b))a, (decltype(+a + +b))b);        \
    }
HIPKERN_MIXED(min, Left, class Left, class Right)
HIPKERN_MIXED(max, Left, class Left, class Right)

// With one type spelled out, these are a closer match than hipRTC's template.
#if defined(HIPKERN_AMD)
#define HIPKERN_CLOSER(Type) HIPKERN_MIXED(min, Type, class Right) HIPKERN_MIXED(max, Type, class Right)
HIPKERN_CLOSER(char) HIPKERN_CLOSER(signed char) HIPKERN_CLOSER(unsigned char)
HIPKERN_CLOSER(short) HIPKERN_CLOSER(unsigned short) HIPKERN_CLOSER(int) HIPKERN_CLOSER(unsigned)
HIPKERN_CLOSER(long) HIPKERN_CLOSER(unsigned long) HIPKERN_CLOSER(long long) HIPKERN_CLOSER(unsigned long long)
HIPKERN_CLOSER(float)
#undef HIPKERN_CLOSER
#endif
#undef HIPKERN_MIXED

#endif
