// The 8-bit float types and their conversions. CUDA's names are HIP's OCP types.
#if !defined(HIPKERN_PARTS_FP8_H) && !defined(HIPKERN_NO_FP8)
#define HIPKERN_PARTS_FP8_H

#include <hipkern/narrow/fp8_codec.h>
#include <hipkern/parts/bf16.h>
#include <hipkern/parts/f16.h>

#define HIPKERN_FP8_FUNCTIONS(prefix)                                                                                      \
    typedef unsigned char prefix##fp8_storage_t;                                                                           \
    typedef unsigned short prefix##fp8x2_storage_t;                                                                        \
    typedef unsigned prefix##fp8x4_storage_t;                                                                              \
    HIPKERN_FP8_FROM(prefix, float, float, value)                                                                          \
    HIPKERN_FP8_FROM(prefix, double, double, value)                                                                        \
    HIPKERN_FP8_FROM(prefix, halfraw, __half_raw, (float)__half(value))                                                    \
    HIPKERN_FP8_FROM(prefix, bfloat16raw, __hip_bfloat16_raw, (float)__hip_bfloat16(value))                                \
    HIPKERN_FALLBACK unsigned short prefix##cvt_float2_to_fp8x2(float2 value, int saturate, int kind) {                    \
        return prefix##cvt_float_to_fp8(value.x, saturate, kind) | prefix##cvt_float_to_fp8(value.y, saturate, kind) << 8; \
    }                                                                                                                      \
    HIPKERN_FALLBACK __half_raw prefix##cvt_fp8_to_halfraw(unsigned char bits, int kind) {                                 \
        return __float2half(hipkern::narrow::decode_fp8(bits, kind));                                                      \
    }                                                                                                                      \
    HIPKERN_FALLBACK __half2_raw prefix##cvt_fp8x2_to_halfraw2(unsigned short bits, int kind) {                            \
        return __floats2half2_rn(hipkern::narrow::decode_fp8(bits & 0xff, kind),                                           \
                                 hipkern::narrow::decode_fp8(bits >> 8, kind));                                            \
    }
#define HIPKERN_FP8_FROM(prefix, name, Type, real)                                                   \
    HIPKERN_FALLBACK unsigned char prefix##cvt_##name##_to_fp8(Type value, int saturate, int kind) { \
        return hipkern::narrow::encode_fp8(real, saturate, kind);                                    \
    }

// Making one from a wider number saturates.
#define HIPKERN_FP8_TYPES(kind)                                                                                      \
    struct __hip_fp8_##kind {                                                                                        \
        typedef hipkern::narrow::fp8<hipkern::narrow::kind> codec;                                                   \
        unsigned char __x;                                                                                           \
        __hip_fp8_##kind() = default;                                                                                \
        HIPKERN_FUNCTION __hip_fp8_##kind(double value) : __x(codec::encode(value, true)) {}                         \
        template <class Type, hipkern::when<hipkern::number<Type>::value> = 0>                                       \
        HIPKERN_FUNCTION __hip_fp8_##kind(Type value) : __x(codec::encode((float)value, true)) {}                    \
        HIPKERN_FUNCTION explicit __hip_fp8_##kind(__half value) : __x(codec::encode((float)value, true)) {}         \
        HIPKERN_FUNCTION explicit __hip_fp8_##kind(__hip_bfloat16 value) : __x(codec::encode((float)value, true)) {} \
        HIPKERN_FUNCTION operator float() const { return codec::decode(__x); }                                       \
    };                                                                                                               \
    struct __hip_fp8x2_##kind {                                                                                      \
        typedef __hip_fp8_##kind::codec codec;                                                                       \
        unsigned short __x;                                                                                          \
        __hip_fp8x2_##kind() = default;                                                                              \
        HIPKERN_FUNCTION explicit __hip_fp8x2_##kind(float2 value)                                                   \
            : __x(codec::encode((float)value.x, true) | codec::encode((float)value.y, true) << 8) {}                 \
        HIPKERN_FUNCTION operator float2() const {                                                                   \
            return make_float2(codec::decode(__x & 0xff), codec::decode(__x >> 8));                                  \
        }                                                                                                            \
    };                                                                                                               \
    struct __hip_fp8x4_##kind {                                                                                      \
        typedef __hip_fp8_##kind::codec codec;                                                                       \
        unsigned __x;                                                                                                \
        __hip_fp8x4_##kind() = default;                                                                              \
        HIPKERN_FUNCTION explicit __hip_fp8x4_##kind(float4 value)                                                   \
            : __x(__hip_fp8x2_##kind(make_float2(value.x, value.y)).__x |                                            \
                  (unsigned)__hip_fp8x2_##kind(make_float2(value.z, value.w)).__x << 16) {}                          \
        HIPKERN_FUNCTION operator float4() const {                                                                   \
            return make_float4(codec::decode(__x & 0xff), codec::decode(__x >> 8 & 0xff),                            \
                               codec::decode(__x >> 16 & 0xff), codec::decode(__x >> 24));                           \
        }                                                                                                            \
    };

// A hipRTC that has the real header built in keeps it.
#if !defined(_HIP_INCLUDE_HIP_AMD_DETAIL_HIP_FP8_H_)
enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };
enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };
HIPKERN_FP8_FUNCTIONS(__hip_)
HIPKERN_FP8_TYPES(e4m3)
HIPKERN_FP8_TYPES(e5m2)
HIPKERN_FP8_TYPES(e4m3_fnuz)
HIPKERN_FP8_TYPES(e5m2_fnuz)
#endif

#if defined(HIPKERN_NVIDIA) && defined(HIPKERN_SDK_HEADERS)
#include <cuda_fp8.h>
#else
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
HIPKERN_FP8_FUNCTIONS(__nv_)
typedef __hip_fp8_e4m3 __nv_fp8_e4m3;
typedef __hip_fp8_e5m2 __nv_fp8_e5m2;
typedef __hip_fp8x2_e4m3 __nv_fp8x2_e4m3;
typedef __hip_fp8x2_e5m2 __nv_fp8x2_e5m2;
typedef __hip_fp8x4_e4m3 __nv_fp8x4_e4m3;
typedef __hip_fp8x4_e5m2 __nv_fp8x4_e5m2;
#endif

#undef HIPKERN_FP8_FROM
#undef HIPKERN_FP8_FUNCTIONS
#undef HIPKERN_FP8_TYPES

#endif
