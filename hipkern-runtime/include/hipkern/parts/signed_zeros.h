// `expm1` and `log1p` have the sign of their argument everywhere, but AMD's library loses that of -0.
#ifndef HIPKERN_PARTS_SIGNED_ZEROS_H
#define HIPKERN_PARTS_SIGNED_ZEROS_H
#if defined(HIPKERN_AMD)

#define HIPKERN_SIGNED(name)                                                                         \
    HIPKERN_FALLBACK float hipkern_##name##f(float x) { return __builtin_copysignf(name##f(x), x); } \
    HIPKERN_FALLBACK float hipkern_##name(float x) { return hipkern_##name##f(x); }                  \
    HIPKERN_FALLBACK double hipkern_##name(double x) { return __builtin_copysign(name(x), x); }      \
    template <class Type, hipkern::when<hipkern::number<Type>::integer> = 0>                         \
    HIPKERN_FUNCTION double hipkern_##name(Type x) { return name((double)x); }                       \
    namespace std { using ::hipkern_##name; using ::hipkern_##name##f; }
HIPKERN_SIGNED(expm1)
HIPKERN_SIGNED(log1p)
#undef HIPKERN_SIGNED

// Under other names, ours are the only ones.
#define expm1 hipkern_expm1
#define expm1f hipkern_expm1f
#define log1p hipkern_log1p
#define log1pf hipkern_log1pf

#endif
#endif
