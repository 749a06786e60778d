// Arithmetic, comparisons and math on a 16-bit float type and its pair. Included after
// conversions.h, with the same macros.

#define HIPKERN_PAIRED_1(one, two) \
    HIPKERN_FALLBACK HIPKERN_TWO two(HIPKERN_TWO a) { return HIPKERN_TWO(one(HIPKERN_LOW(a)), one(HIPKERN_HIGH(a))); }
#define HIPKERN_PAIRED_2(one, two)                                                                      \
    HIPKERN_FALLBACK HIPKERN_TWO two(HIPKERN_TWO a, HIPKERN_TWO b) {                                    \
        return HIPKERN_TWO(one(HIPKERN_LOW(a), HIPKERN_LOW(b)), one(HIPKERN_HIGH(a), HIPKERN_HIGH(b))); \
    }

// hipRTC has these for f16.
#if !defined(HIPKERN_OWNED_BY_COMPILER)
HIPKERN_FALLBACK HIPKERN_ONE __hfma(HIPKERN_ONE a, HIPKERN_ONE b, HIPKERN_ONE c) {
    return hipkern::narrow::fma(a, b, c);
}
HIPKERN_FALLBACK HIPKERN_TWO __hfma2(HIPKERN_TWO a, HIPKERN_TWO b, HIPKERN_TWO c) {
    return hipkern::narrow::fma(a, b, c);
}
#endif

// The `_rn` forms are never fused. Our own operators are not, and hipRTC's cannot be across this.
#if defined(HIPKERN_OWNED_BY_COMPILER)
template <class Type> HIPKERN_FUNCTION Type hipkern_hidden(Type value) {
    typedef typename hipkern::unsigned_of<sizeof(Type)>::type Bits;
    unsigned word = hipkern::bit_cast<Bits>(value);
    asm("" : "+v"(word));
    return hipkern::bit_cast<Type>((Bits)word);
}
#define HIPKERN_UNFUSED(a, op, b) hipkern_hidden(hipkern_hidden(a) op hipkern_hidden(b))
#else
#define HIPKERN_UNFUSED(a, op, b) a op b
#endif

#define HIPKERN_UNIT(value) HIPKERN_ROUND(__saturatef(value))
#define HIPKERN_ARITHMETIC(name, op)                                                                            \
    HIPKERN_FALLBACK HIPKERN_ONE name(HIPKERN_ONE a, HIPKERN_ONE b) { return a op b; }                          \
    HIPKERN_FALLBACK HIPKERN_TWO name##2(HIPKERN_TWO a, HIPKERN_TWO b) { return a op b; }                       \
    HIPKERN_FALLBACK HIPKERN_ONE name##_rn(HIPKERN_ONE a, HIPKERN_ONE b) { return HIPKERN_UNFUSED(a, op, b); }  \
    HIPKERN_FALLBACK HIPKERN_TWO name##2_rn(HIPKERN_TWO a, HIPKERN_TWO b) { return HIPKERN_UNFUSED(a, op, b); } \
    HIPKERN_FALLBACK HIPKERN_ONE name##_sat(HIPKERN_ONE a, HIPKERN_ONE b) { return HIPKERN_UNIT(a op b); }      \
    HIPKERN_PAIRED_2(name##_sat, name##2_sat)
HIPKERN_ARITHMETIC(__hadd, +)
HIPKERN_ARITHMETIC(__hsub, -)
HIPKERN_ARITHMETIC(__hmul, *)
HIPKERN_FALLBACK HIPKERN_ONE __hdiv(HIPKERN_ONE a, HIPKERN_ONE b) { return a / b; }
HIPKERN_FALLBACK HIPKERN_TWO __h2div(HIPKERN_TWO a, HIPKERN_TWO b) { return a / b; }
HIPKERN_FALLBACK HIPKERN_ONE __hfma_sat(HIPKERN_ONE a, HIPKERN_ONE b, HIPKERN_ONE c) {
    return HIPKERN_UNIT(__hfma(a, b, c));
}
HIPKERN_FALLBACK HIPKERN_ONE __hfma_relu(HIPKERN_ONE a, HIPKERN_ONE b, HIPKERN_ONE c) {
    const HIPKERN_ONE sum = __hfma(a, b, c);
    return (float)sum <= 0 ? HIPKERN_FROM_BITS(0) : sum;
}
HIPKERN_FALLBACK HIPKERN_TWO __hfma2_relu(HIPKERN_TWO a, HIPKERN_TWO b, HIPKERN_TWO c) {
    return HIPKERN_TWO(__hfma_relu(HIPKERN_LOW(a), HIPKERN_LOW(b), HIPKERN_LOW(c)),
                       __hfma_relu(HIPKERN_HIGH(a), HIPKERN_HIGH(b), HIPKERN_HIGH(c)));
}
HIPKERN_FALLBACK HIPKERN_ONE __hneg(HIPKERN_ONE a) { return -a; }
HIPKERN_FALLBACK HIPKERN_ONE __habs(HIPKERN_ONE a) {
    return HIPKERN_FROM_BITS(hipkern::bit_cast<unsigned short>(a) & 0x7fff);
}
HIPKERN_PAIRED_1(__hneg, __hneg2)
HIPKERN_PAIRED_1(__habs, __habs2)

HIPKERN_FALLBACK bool __hisnan(HIPKERN_ONE a) { return isnan((float)a); }
HIPKERN_FALLBACK int __hisinf(HIPKERN_ONE a) { return isinf((float)a) ? ((float)a < 0 ? -1 : 1) : 0; }
HIPKERN_FALLBACK HIPKERN_TWO __hisnan2(HIPKERN_TWO a) {
    return HIPKERN_TWO(HIPKERN_ROUND(__hisnan(HIPKERN_LOW(a))), HIPKERN_ROUND(__hisnan(HIPKERN_HIGH(a))));
}

#define HIPKERN_EXTREME(name, of_floats)                                                                       \
    HIPKERN_FALLBACK HIPKERN_ONE name(HIPKERN_ONE a, HIPKERN_ONE b) { return HIPKERN_ROUND(of_floats(a, b)); } \
    HIPKERN_FALLBACK HIPKERN_ONE name##_nan(HIPKERN_ONE a, HIPKERN_ONE b) {                                    \
        return __hisnan(a) || __hisnan(b) ? HIPKERN_FROM_BITS(0x7fff) : name(a, b);                            \
    }                                                                                                          \
    HIPKERN_PAIRED_2(name, name##2)                                                                            \
    HIPKERN_PAIRED_2(name##_nan, name##2_nan)
HIPKERN_EXTREME(__hmax, fmaxf)
HIPKERN_EXTREME(__hmin, fminf)

// On a pair: 1.0 or 0.0 in each half, a mask in each half, or whether both hold.
#define HIPKERN_COMPARISON(name, holds)                                                                 \
    HIPKERN_FALLBACK bool __h##name(HIPKERN_ONE left, HIPKERN_ONE right) {                              \
        const float a = left, b = right;                                                                \
        return holds;                                                                                   \
    }                                                                                                   \
    HIPKERN_FALLBACK unsigned __h##name##2_mask(HIPKERN_TWO a, HIPKERN_TWO b) {                         \
        return __h##name(HIPKERN_LOW(a), HIPKERN_LOW(b)) * 0xffffu |                                    \
               __h##name(HIPKERN_HIGH(a), HIPKERN_HIGH(b)) * 0xffff0000u;                               \
    }                                                                                                   \
    HIPKERN_FALLBACK HIPKERN_TWO __h##name##2(HIPKERN_TWO a, HIPKERN_TWO b) {                           \
        return hipkern::bit_cast<HIPKERN_TWO>(__h##name##2_mask(a, b) & HIPKERN_CODEC::one * 0x10001u); \
    }                                                                                                   \
    HIPKERN_FALLBACK bool __hb##name##2(HIPKERN_TWO a, HIPKERN_TWO b) { return __h##name##2_mask(a, b) == ~0u; }
HIPKERN_COMPARISON(eq, a == b) HIPKERN_COMPARISON(equ, !(a < b || a > b))
HIPKERN_COMPARISON(ne, a < b || a > b) HIPKERN_COMPARISON(neu, a != b)
HIPKERN_COMPARISON(lt, a < b) HIPKERN_COMPARISON(ltu, !(a >= b))
HIPKERN_COMPARISON(le, a <= b) HIPKERN_COMPARISON(leu, !(a > b))
HIPKERN_COMPARISON(gt, a > b) HIPKERN_COMPARISON(gtu, !(a <= b))
HIPKERN_COMPARISON(ge, a >= b) HIPKERN_COMPARISON(geu, !(a < b))

#define HIPKERN_MATH(name, of_float)                                                                  \
    HIPKERN_FALLBACK HIPKERN_ONE h##name(HIPKERN_ONE a) { return HIPKERN_ROUND(of_float((float)a)); } \
    HIPKERN_PAIRED_1(h##name, h2##name)
HIPKERN_MATH(ceil, ceilf) HIPKERN_MATH(floor, floorf) HIPKERN_MATH(rint, rintf) HIPKERN_MATH(trunc, truncf)
HIPKERN_MATH(exp, expf) HIPKERN_MATH(exp2, exp2f) HIPKERN_MATH(exp10, exp10f)
HIPKERN_MATH(log, logf) HIPKERN_MATH(log2, log2f) HIPKERN_MATH(log10, log10f)
HIPKERN_MATH(sin, sinf) HIPKERN_MATH(cos, cosf) HIPKERN_MATH(tanh, tanhf) HIPKERN_MATH(tanh_approx, tanhf)
HIPKERN_MATH(sqrt, sqrtf) HIPKERN_MATH(rsqrt, rsqrtf) HIPKERN_MATH(rcp, 1 /)

// Only in a program that has atomics at all.
#if defined(HIPKERN_PARTS_ATOMICS_H)
#define HIPKERN_ATOMIC_ADD(Type)                                                           \
    HIPKERN_FALLBACK Type atomicAdd(Type* at, Type value) {                                \
        return hipkern::atomic::update(at, [=](Type old) -> Type { return old + value; }); \
    }                                                                                      \
    HIPKERN_FALLBACK Type unsafeAtomicAdd(Type* at, Type value) { return atomicAdd(at, value); }
HIPKERN_ATOMIC_ADD(HIPKERN_ONE)
HIPKERN_ATOMIC_ADD(HIPKERN_TWO)
#undef HIPKERN_ATOMIC_ADD
#endif

#undef HIPKERN_ARITHMETIC
#undef HIPKERN_CODEC
#undef HIPKERN_COMPARISON
#undef HIPKERN_EXTREME
#undef HIPKERN_FROM_BITS
#undef HIPKERN_HIGH
#undef HIPKERN_LOW
#undef HIPKERN_MATH
#undef HIPKERN_NAMED
#undef HIPKERN_ONE
#undef HIPKERN_OWNED_BY_COMPILER
#undef HIPKERN_PAIRED_1
#undef HIPKERN_PAIRED_2
#undef HIPKERN_ROUND
#undef HIPKERN_TWO
#undef HIPKERN_UNFUSED
#undef HIPKERN_UNIT
