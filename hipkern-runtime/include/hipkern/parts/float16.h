// clang's `_Float16`, which NVRTC lacks. It is stored as an f16, and an expression works in float.
#ifndef HIPKERN_PARTS_FLOAT16_H
#define HIPKERN_PARTS_FLOAT16_H
#if defined(HIPKERN_NVIDIA)

#include <hipkern/narrow/codecs.h>

struct hipkern_float16 {
    unsigned short bits;

    hipkern_float16() = default;
    template <class Type, hipkern::when<hipkern::number<Type>::value> = 0>
    HIPKERN_FUNCTION hipkern_float16(Type value) : bits(hipkern::narrow::encode<hipkern::narrow::f16>(value)) {}
    HIPKERN_FUNCTION operator float() const { return hipkern::narrow::f16::decode(bits); }
    HIPKERN_FUNCTION hipkern_float16& operator+=(float other) { return *this = *this + other; }
    HIPKERN_FUNCTION hipkern_float16& operator-=(float other) { return *this = *this - other; }
    HIPKERN_FUNCTION hipkern_float16& operator*=(float other) { return *this = *this * other; }
    HIPKERN_FUNCTION hipkern_float16& operator/=(float other) { return *this = *this / other; }
};
#define _Float16 hipkern_float16

#endif
#endif
