// HIP aligns a vector of four 8-byte numbers to 32 bytes, and CUDA to 16. A struct that holds one
// must have the same layout on every device, so these take the place of NVRTC's own.
#ifndef HIPKERN_NVIDIA_VECTORS_H
#define HIPKERN_NVIDIA_VECTORS_H

#define HIPKERN_WIDE_VECTOR(name, Type)                                                   \
    struct alignas(4 * sizeof(Type)) hipkern_##name { Type x, y, z, w; };                 \
    HIPKERN_FALLBACK hipkern_##name hipkern_make_##name(Type x, Type y, Type z, Type w) { \
        return {x, y, z, w};                                                              \
    }
HIPKERN_WIDE_VECTOR(long4, long)
HIPKERN_WIDE_VECTOR(ulong4, unsigned long)
HIPKERN_WIDE_VECTOR(longlong4, long long)
HIPKERN_WIDE_VECTOR(ulonglong4, unsigned long long)
HIPKERN_WIDE_VECTOR(double4, double)
#undef HIPKERN_WIDE_VECTOR

// The SDK's headers need the types that they were written for.
#ifndef HIPKERN_SDK_HEADERS
#define long4 hipkern_long4
#define ulong4 hipkern_ulong4
#define longlong4 hipkern_longlong4
#define ulonglong4 hipkern_ulonglong4
#define double4 hipkern_double4
#define make_long4 hipkern_make_long4
#define make_ulong4 hipkern_make_ulong4
#define make_longlong4 hipkern_make_longlong4
#define make_ulonglong4 hipkern_make_ulonglong4
#define make_double4 hipkern_make_double4
#endif

#endif
