// `float4` and its kin, with HIP's sizes and alignments.
#ifndef HIPKERN_CPU_VECTORS_H
#define HIPKERN_CPU_VECTORS_H

#define HIPKERN_VECTORS_124(name, Type)                                                             \
    struct name##1 { Type x; };                                                                     \
    struct alignas(2 * sizeof(Type)) name##2 { Type x, y; };                                        \
    struct alignas(4 * sizeof(Type)) name##4 { Type x, y, z, w; };                                  \
    HIPKERN_FALLBACK constexpr name##1 make_##name##1(Type x) { return {x}; }                       \
    HIPKERN_FALLBACK constexpr name##2 make_##name##2(Type x, Type y) { return {x, y}; }            \
    HIPKERN_FALLBACK constexpr name##3 make_##name##3(Type x, Type y, Type z) { return {x, y, z}; } \
    HIPKERN_FALLBACK constexpr name##4 make_##name##4(Type x, Type y, Type z, Type w) { return {x, y, z, w}; }
#define HIPKERN_VECTORS(name, Type)   \
    struct name##3 { Type x, y, z; }; \
    HIPKERN_VECTORS_124(name, Type)

HIPKERN_VECTORS(char, signed char)
HIPKERN_VECTORS(uchar, unsigned char)
HIPKERN_VECTORS(short, short)
HIPKERN_VECTORS(ushort, unsigned short)
HIPKERN_VECTORS(int, int)
// The executor defines uint3.
HIPKERN_VECTORS_124(uint, unsigned)
HIPKERN_VECTORS(long, long)
HIPKERN_VECTORS(ulong, unsigned long)
HIPKERN_VECTORS(longlong, long long)
HIPKERN_VECTORS(ulonglong, unsigned long long)
HIPKERN_VECTORS(float, float)
HIPKERN_VECTORS(double, double)

#undef HIPKERN_VECTORS
#undef HIPKERN_VECTORS_124

#endif
