// PyTorch's `Half` and `BFloat16`, which compute in `float`, and the types that it sums in.
#ifndef HIPKERN_TORCH_NUMBERS_H
#define HIPKERN_TORCH_NUMBERS_H

#include <hipkern/narrow/codecs.h>
#include <hipkern/parts/bf16.h>
#include <hipkern/parts/f16.h>
#include <hipkern/parts/std.h>

// clang would narrow two such operations to 16 bits, and then fuse them.
#if defined(HIPKERN_AMD)
#define HIPKERN_APART _Pragma("clang fp contract(off)")
#else
#define HIPKERN_APART
#endif

#define HIPKERN_WITH_NUMBER(Type, op, Other, Result, Wide)                                                  \
    HIPKERN_FALLBACK Result operator op(Type a, Other b) { HIPKERN_APART return (Wide)(float)a op (Wide)(Result)b; }      \
    HIPKERN_FALLBACK Result operator op(Other a, Type b) { HIPKERN_APART return (Wide)(Result)a op (Wide)(float)b; }
#define HIPKERN_ARITHMETIC(Type, op)                                                                        \
    HIPKERN_FALLBACK Type operator op(const Type& a, const Type& b) { HIPKERN_APART return (float)a op (float)b; }        \
    HIPKERN_FALLBACK Type& operator op##=(Type& a, const Type& b) { return a = a op b; }                    \
    HIPKERN_FALLBACK float& operator op##=(float& a, const Type& b) { return a op##= (float)b; }            \
    HIPKERN_WITH_NUMBER(Type, op, float, float, float) HIPKERN_WITH_NUMBER(Type, op, double, double, double) \
    HIPKERN_WITH_NUMBER(Type, op, int, Type, float) HIPKERN_WITH_NUMBER(Type, op, long, Type, float)        \
    HIPKERN_WITH_NUMBER(Type, op, long long, Type, float)

// signature.h asks for `hipkern_like`.
#define HIPKERN_TORCH_FLOAT(Type, Native, Codec, how)                                                  \
    struct alignas(2) Type {                                                                           \
        typedef Native hipkern_like;                                                                   \
        struct from_bits_t {};                                                                         \
        unsigned short x;                                                                              \
                                                                                                       \
        Type() = default;                                                                              \
        HIPKERN_FUNCTION constexpr Type(unsigned short bits, from_bits_t) : x(bits) {}                 \
        HIPKERN_FUNCTION Type(float value) : x(Codec::encode(value)) {}                                \
        HIPKERN_FUNCTION Type(const Native& value) : x(hipkern::bit_cast<unsigned short>(value)) {}    \
        HIPKERN_FUNCTION operator float() const { return Codec::decode(x); }                           \
        HIPKERN_FUNCTION how operator Native() const { return hipkern::bit_cast<Native>(x); }          \
        static HIPKERN_FUNCTION constexpr from_bits_t from_bits() { return {}; }                       \
    };                                                                                                 \
    HIPKERN_FALLBACK Type operator-(const Type& a) { return {(unsigned short)(a.x ^ 0x8000), Type::from_bits()}; } \
    HIPKERN_ARITHMETIC(Type, +) HIPKERN_ARITHMETIC(Type, -) HIPKERN_ARITHMETIC(Type, *) HIPKERN_ARITHMETIC(Type, /)

namespace c10 {
HIPKERN_TORCH_FLOAT(Half, __half, hipkern::narrow::f16, )
HIPKERN_TORCH_FLOAT(BFloat16, __hip_bfloat16, hipkern::narrow::bf16, explicit)
}  // namespace c10
#undef HIPKERN_TORCH_FLOAT
#undef HIPKERN_APART
#undef HIPKERN_ARITHMETIC
#undef HIPKERN_WITH_NUMBER

namespace hipkern {
template <> struct limits_of<c10::Half> : limits_like<c10::Half, __half> {};
template <> struct limits_of<c10::BFloat16> : limits_like<c10::BFloat16, __hip_bfloat16> {};
}  // namespace hipkern

namespace at {
using namespace c10;

template <class Type> using opmath_type = typename hipkern::choose<sizeof(Type) == 2 && hipkern::kind_of<Type>::compound, float, Type>::type;
template <class Type, bool OnGpu = true>
using acc_type = typename hipkern::choose<
    hipkern::number<Type>::integer && !hipkern::same<Type, bool>::value, int64_t,
    typename hipkern::choose<!OnGpu && hipkern::same<Type, float>::value, double, opmath_type<Type>>::type>::type;
}  // namespace at

namespace torch {
using namespace at;
}

#endif
