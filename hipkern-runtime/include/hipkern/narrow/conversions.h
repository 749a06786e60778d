// The functions that convert, pack and unpack a 16-bit float type. Included once for f16 and once
// for bf16, with the macros that types.h lists, and
//   HIPKERN_NAMED(before, after)  a function's name, with `half` or `bfloat16` between the two

#define HIPKERN_FROM_BITS(bits) hipkern::bit_cast<HIPKERN_ONE, unsigned short>(bits)
#define HIPKERN_ROUND(...) HIPKERN_FROM_BITS(hipkern::narrow::encode<HIPKERN_CODEC>(__VA_ARGS__))

HIPKERN_FALLBACK unsigned short HIPKERN_NAMED(__, _as_ushort)(HIPKERN_ONE a) {
    return hipkern::bit_cast<unsigned short>(a);
}
HIPKERN_FALLBACK short HIPKERN_NAMED(__, _as_short)(HIPKERN_ONE a) { return hipkern::bit_cast<short>(a); }
HIPKERN_FALLBACK HIPKERN_ONE HIPKERN_NAMED(__ushort_as_, )(unsigned short bits) { return HIPKERN_FROM_BITS(bits); }
HIPKERN_FALLBACK HIPKERN_ONE HIPKERN_NAMED(__short_as_, )(short bits) { return HIPKERN_FROM_BITS(bits); }

HIPKERN_FALLBACK float HIPKERN_NAMED(__, 2float)(HIPKERN_ONE a) { return a; }
HIPKERN_FALLBACK HIPKERN_ONE HIPKERN_NAMED(__float2, )(float a) { return HIPKERN_ROUND(a); }
HIPKERN_FALLBACK HIPKERN_ONE HIPKERN_NAMED(__double2, )(double a) { return HIPKERN_ROUND(a); }

#define HIPKERN_FROM(suffix, mode, name, Type) \
    HIPKERN_FALLBACK HIPKERN_ONE HIPKERN_NAMED(__##name##2, suffix)(Type a) { return HIPKERN_ROUND(a, mode); }
#define HIPKERN_BOTH_WAYS(suffix, mode, name, Type)                           \
    HIPKERN_FROM(suffix, mode, name, Type)                                    \
    HIPKERN_FALLBACK Type HIPKERN_NAMED(__, 2##name##suffix)(HIPKERN_ONE a) { \
        return hipkern::narrow::to_integer<Type, float>(a, mode);             \
    }
HIPKERN_ROUNDINGS(HIPKERN_FROM, float, float)
HIPKERN_ROUNDINGS(HIPKERN_BOTH_WAYS, short, short)
HIPKERN_ROUNDINGS(HIPKERN_BOTH_WAYS, ushort, unsigned short)
HIPKERN_ROUNDINGS(HIPKERN_BOTH_WAYS, int, int)
HIPKERN_ROUNDINGS(HIPKERN_BOTH_WAYS, uint, unsigned)
HIPKERN_ROUNDINGS(HIPKERN_BOTH_WAYS, ll, long long)
HIPKERN_ROUNDINGS(HIPKERN_BOTH_WAYS, ull, unsigned long long)
#undef HIPKERN_BOTH_WAYS
#undef HIPKERN_FROM

// By its bits, since in hipRTC 5 the members of a `__half2` are integers.
#define HIPKERN_LOW(pair) HIPKERN_FROM_BITS((unsigned short)hipkern::bit_cast<unsigned>(pair))
#define HIPKERN_HIGH(pair) HIPKERN_FROM_BITS((unsigned short)(hipkern::bit_cast<unsigned>(pair) >> 16))

HIPKERN_FALLBACK HIPKERN_ONE HIPKERN_NAMED(__low2, )(HIPKERN_TWO a) { return HIPKERN_LOW(a); }
HIPKERN_FALLBACK HIPKERN_ONE HIPKERN_NAMED(__high2, )(HIPKERN_TWO a) { return HIPKERN_HIGH(a); }
HIPKERN_FALLBACK float __low2float(HIPKERN_TWO a) { return HIPKERN_LOW(a); }
HIPKERN_FALLBACK float __high2float(HIPKERN_TWO a) { return HIPKERN_HIGH(a); }
HIPKERN_FALLBACK float2 HIPKERN_NAMED(__, 22float2)(HIPKERN_TWO a) {
    return make_float2(HIPKERN_LOW(a), HIPKERN_HIGH(a));
}

#define HIPKERN_PACK(name, low, high, ...) \
    HIPKERN_FALLBACK HIPKERN_TWO name(__VA_ARGS__) { return HIPKERN_TWO(low, high); }
HIPKERN_PACK(HIPKERN_NAMED(make_, 2), a, b, HIPKERN_ONE a, HIPKERN_ONE b)
HIPKERN_PACK(HIPKERN_NAMED(__halves2, 2), a, b, HIPKERN_ONE a, HIPKERN_ONE b)
HIPKERN_PACK(HIPKERN_NAMED(__low2, 2), HIPKERN_LOW(a), HIPKERN_LOW(a), HIPKERN_TWO a)
HIPKERN_PACK(HIPKERN_NAMED(__high2, 2), HIPKERN_HIGH(a), HIPKERN_HIGH(a), HIPKERN_TWO a)
HIPKERN_PACK(HIPKERN_NAMED(__lows2, 2), HIPKERN_LOW(a), HIPKERN_LOW(b), HIPKERN_TWO a, HIPKERN_TWO b)
HIPKERN_PACK(HIPKERN_NAMED(__highs2, 2), HIPKERN_HIGH(a), HIPKERN_HIGH(b), HIPKERN_TWO a, HIPKERN_TWO b)
HIPKERN_PACK(__lowhigh2highlow, HIPKERN_HIGH(a), HIPKERN_LOW(a), HIPKERN_TWO a)
HIPKERN_PACK(HIPKERN_NAMED(__float2, 2_rn), HIPKERN_ROUND(a), HIPKERN_ROUND(a), float a)
HIPKERN_PACK(HIPKERN_NAMED(__floats2, 2_rn), HIPKERN_ROUND(a), HIPKERN_ROUND(b), float a, float b)
HIPKERN_PACK(HIPKERN_NAMED(__float22, 2_rn), HIPKERN_ROUND((float)a.x), HIPKERN_ROUND((float)a.y), float2 a)
#undef HIPKERN_PACK
