// A 16-bit float type, its pair, and their operators. Included once for f16 and once for bf16, with
//   HIPKERN_ONE, HIPKERN_TWO          the names of the type and of its pair
//   HIPKERN_ONE_RAW, HIPKERN_TWO_RAW  the names of their bare bits
//   HIPKERN_CODEC                     its struct in codecs.h
//   HIPKERN_PTX                       its name in PTX, if this GPU can do arithmetic on it

struct HIPKERN_ONE_RAW { unsigned short x; };
struct alignas(4) HIPKERN_TWO_RAW { unsigned short x, y; };

struct HIPKERN_ONE {
    unsigned short __x;

    HIPKERN_ONE() = default;
    HIPKERN_FUNCTION constexpr HIPKERN_ONE(const HIPKERN_ONE_RAW& raw) : __x(raw.x) {}
    template <class Type, hipkern::when<hipkern::number<Type>::value> = 0>
    HIPKERN_FUNCTION HIPKERN_ONE(Type value) : __x(hipkern::narrow::encode<HIPKERN_CODEC>(value)) {}
    // From the other narrow floats, and whatever else converts to a float.
    template <class Type,
              hipkern::when<!hipkern::number<Type>::value && !hipkern::is_a<HIPKERN_ONE, Type>::value> = 0,
              class = decltype((float)*(const Type*)0)>
    HIPKERN_FUNCTION explicit HIPKERN_ONE(const Type& value) : __x(HIPKERN_CODEC::encode((float)value)) {}
    HIPKERN_FALLBACK HIPKERN_ONE(const volatile HIPKERN_ONE& other) : __x(other.__x) {}
    HIPKERN_FALLBACK void operator=(const HIPKERN_ONE& other) volatile { __x = other.__x; }

    HIPKERN_FUNCTION operator float() const { return HIPKERN_CODEC::decode(__x); }
    HIPKERN_FUNCTION operator float() const volatile { return HIPKERN_CODEC::decode(__x); }
    HIPKERN_FUNCTION operator HIPKERN_ONE_RAW() const { return {__x}; }
};

struct alignas(4) HIPKERN_TWO {
    HIPKERN_ONE x, y;

    HIPKERN_TWO() = default;
    HIPKERN_FUNCTION constexpr HIPKERN_TWO(const HIPKERN_ONE& x, const HIPKERN_ONE& y) : x(x), y(y) {}
    HIPKERN_FUNCTION HIPKERN_TWO(const HIPKERN_TWO_RAW& raw) : x(HIPKERN_ONE_RAW{raw.x}), y(HIPKERN_ONE_RAW{raw.y}) {}
    HIPKERN_FUNCTION operator HIPKERN_TWO_RAW() const { return {x.__x, y.__x}; }
};

namespace hipkern {
namespace narrow {

#if defined(HIPKERN_PTX)

#define HIPKERN_FMA(Type, Bits, suffix, reg)                                                           \
    HIPKERN_FALLBACK Type fma(Type a, Type b, Type c) {                                                \
        Bits bits;                                                                                     \
        asm("fma.rn." HIPKERN_PTX suffix " %0, %1, %2, %3;"                                            \
            : "=" reg(bits) : reg(bit_cast<Bits>(a)), reg(bit_cast<Bits>(b)), reg(bit_cast<Bits>(c))); \
        return bit_cast<Type>(bits);                                                                   \
    }
HIPKERN_FMA(HIPKERN_ONE, unsigned short, "", "h")
HIPKERN_FMA(HIPKERN_TWO, unsigned, "x2", "r")
#undef HIPKERN_FMA

// One instruction each, and exact: only fma exists for both formats on all these GPUs.
#define HIPKERN_BY_FMA(Type, Bits, spread)                                                \
    HIPKERN_FALLBACK Type add(Type a, Type b) {                                           \
        return fma(a, bit_cast<Type>((Bits)(HIPKERN_CODEC::one * spread)), b);            \
    }                                                                                     \
    HIPKERN_FALLBACK Type sub(Type a, Type b) {                                           \
        return fma(b, bit_cast<Type>((Bits)((HIPKERN_CODEC::one | 0x8000) * spread)), a); \
    }                                                                                     \
    HIPKERN_FALLBACK Type mul(Type a, Type b) { return fma(a, b, bit_cast<Type>((Bits)(0x8000 * spread))); }
HIPKERN_BY_FMA(HIPKERN_ONE, unsigned short, 1u)
HIPKERN_BY_FMA(HIPKERN_TWO, unsigned, 0x10001u)
#undef HIPKERN_BY_FMA

#else

// A float has more than twice the digits, so rounding twice gives the correctly rounded result.
#define HIPKERN_BY_FLOAT(name, op)                                                                   \
    HIPKERN_FALLBACK HIPKERN_ONE name(HIPKERN_ONE a, HIPKERN_ONE b) { return (float)a op (float)b; } \
    HIPKERN_FALLBACK HIPKERN_TWO name(HIPKERN_TWO a, HIPKERN_TWO b) { return {name(a.x, b.x), name(a.y, b.y)}; }
HIPKERN_BY_FLOAT(add, +)
HIPKERN_BY_FLOAT(sub, -)
HIPKERN_BY_FLOAT(mul, *)
#undef HIPKERN_BY_FLOAT

HIPKERN_FALLBACK HIPKERN_ONE fma(HIPKERN_ONE a, HIPKERN_ONE b, HIPKERN_ONE c) {
#if defined(HIPKERN_CPU)
    return (double)a * (double)b + (double)c;
#else
    return fmaf(a, b, c);
#endif
}
HIPKERN_FALLBACK HIPKERN_TWO fma(HIPKERN_TWO a, HIPKERN_TWO b, HIPKERN_TWO c) {
    return {fma(a.x, b.x, c.x), fma(a.y, b.y, c.y)};
}

#endif

HIPKERN_FALLBACK HIPKERN_ONE div(HIPKERN_ONE a, HIPKERN_ONE b) { return (float)a / (float)b; }
HIPKERN_FALLBACK HIPKERN_TWO div(HIPKERN_TWO a, HIPKERN_TWO b) { return {div(a.x, b.x), div(a.y, b.y)}; }

}  // namespace narrow
}  // namespace hipkern

#define HIPKERN_ARITHMETIC(Type, op, name)                                                                  \
    HIPKERN_FALLBACK Type operator op(const Type& a, const Type& b) { return hipkern::narrow::name(a, b); } \
    HIPKERN_FALLBACK Type& operator op##=(Type& a, const Type& b) { return a = hipkern::narrow::name(a, b); }
#define HIPKERN_COMPARISON(op)                                                                                     \
    HIPKERN_FALLBACK bool operator op(const HIPKERN_ONE& a, const HIPKERN_ONE& b) { return (float)a op (float)b; } \
    HIPKERN_FALLBACK bool operator op(const HIPKERN_TWO& a, const HIPKERN_TWO& b) { return a.x op b.x && a.y op b.y; }
#define HIPKERN_OPERATORS(Type)                                       \
    HIPKERN_ARITHMETIC(Type, +, add) HIPKERN_ARITHMETIC(Type, -, sub) \
    HIPKERN_ARITHMETIC(Type, *, mul) HIPKERN_ARITHMETIC(Type, /, div) \
    HIPKERN_FALLBACK Type operator+(const Type& a) { return a; }

HIPKERN_OPERATORS(HIPKERN_ONE)
HIPKERN_OPERATORS(HIPKERN_TWO)
HIPKERN_COMPARISON(==) HIPKERN_COMPARISON(!=) HIPKERN_COMPARISON(<)
HIPKERN_COMPARISON(<=) HIPKERN_COMPARISON(>) HIPKERN_COMPARISON(>=)

HIPKERN_FALLBACK HIPKERN_ONE operator-(const HIPKERN_ONE& a) {
    return HIPKERN_ONE_RAW{(unsigned short)(a.__x ^ 0x8000)};
}
HIPKERN_FALLBACK HIPKERN_TWO operator-(const HIPKERN_TWO& a) { return {-a.x, -a.y}; }
HIPKERN_FALLBACK HIPKERN_ONE& operator++(HIPKERN_ONE& a) { return a += HIPKERN_ONE(1.0f); }
HIPKERN_FALLBACK HIPKERN_ONE& operator--(HIPKERN_ONE& a) { return a -= HIPKERN_ONE(1.0f); }
HIPKERN_FALLBACK HIPKERN_ONE operator++(HIPKERN_ONE& a, int) { HIPKERN_ONE old = a; ++a; return old; }
HIPKERN_FALLBACK HIPKERN_ONE operator--(HIPKERN_ONE& a, int) { HIPKERN_ONE old = a; --a; return old; }

#undef HIPKERN_ARITHMETIC
#undef HIPKERN_COMPARISON
#undef HIPKERN_OPERATORS
#undef HIPKERN_ONE_RAW
#undef HIPKERN_TWO_RAW
#undef HIPKERN_PTX
