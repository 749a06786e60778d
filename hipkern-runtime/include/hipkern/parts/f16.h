// `__half` and `__half2`. hipRTC has the types and most of the functions, and ours fill the gaps.
#if !defined(HIPKERN_PARTS_F16_H) && !defined(HIPKERN_NO_F16)
#define HIPKERN_PARTS_F16_H

#if defined(HIPKERN_NVIDIA) && defined(HIPKERN_SDK_HEADERS)
#include <cuda_fp16.h>
#else
#include <hipkern/narrow/codecs.h>

#define HIPKERN_ONE __half
#define HIPKERN_TWO __half2
#define HIPKERN_CODEC hipkern::narrow::f16
#define HIPKERN_NAMED(before, after) before##half##after

#if defined(HIPKERN_AMD)
#define HIPKERN_OWNED_BY_COMPILER
// hipRTC's own round toward zero whatever their suffix. Under other names, ours are the only ones.
#define __half2short_rn hipkern_half2short_rn
#define __half2short_ru hipkern_half2short_ru
#define __half2short_rd hipkern_half2short_rd
#define __half2ushort_rn hipkern_half2ushort_rn
#define __half2ushort_ru hipkern_half2ushort_ru
#define __half2ushort_rd hipkern_half2ushort_rd
#define __half2int_rn hipkern_half2int_rn
#define __half2int_ru hipkern_half2int_ru
#define __half2int_rd hipkern_half2int_rd
#define __half2uint_rn hipkern_half2uint_rn
#define __half2uint_ru hipkern_half2uint_ru
#define __half2uint_rd hipkern_half2uint_rd
#define __half2ll_rn hipkern_half2ll_rn
#define __half2ll_ru hipkern_half2ll_ru
#define __half2ll_rd hipkern_half2ll_rd
#define __half2ull_rn hipkern_half2ull_rn
#define __half2ull_ru hipkern_half2ull_ru
#define __half2ull_rd hipkern_half2ull_rd
// And these round to nearest.
#define __short2half_rz hipkern_short2half_rz
#define __short2half_ru hipkern_short2half_ru
#define __short2half_rd hipkern_short2half_rd
#define __ushort2half_rz hipkern_ushort2half_rz
#define __ushort2half_ru hipkern_ushort2half_ru
#define __ushort2half_rd hipkern_ushort2half_rd
#define __int2half_rz hipkern_int2half_rz
#define __int2half_ru hipkern_int2half_ru
#define __int2half_rd hipkern_int2half_rd
#define __uint2half_rz hipkern_uint2half_rz
#define __uint2half_ru hipkern_uint2half_ru
#define __uint2half_rd hipkern_uint2half_rd
#define __ll2half_rz hipkern_ll2half_rz
#define __ll2half_ru hipkern_ll2half_ru
#define __ll2half_rd hipkern_ll2half_rd
#define __ull2half_rz hipkern_ull2half_rz
#define __ull2half_ru hipkern_ull2half_ru
#define __ull2half_rd hipkern_ull2half_rd
#if HIP_VERSION_MAJOR < 6
#define __float2half_rz hipkern_float2half_rz
#define __float2half_ru hipkern_float2half_ru
#define __float2half_rd hipkern_float2half_rd
// Its own do not link.
#define hrcp hipkern_hrcp
#define h2rcp hipkern_h2rcp
#endif
#if HIP_VERSION_MAJOR < 7
// Without this, `max(float, __half)` is an error inside hipRTC's rules for mixed arguments.
namespace __hip {
template <class> struct __numeric_type;
template <> struct __numeric_type<__half> { static const bool value = false; };
}
#endif
#else
#define HIPKERN_ONE_RAW __half_raw
#define HIPKERN_TWO_RAW __half2_raw
#if defined(HIPKERN_NVIDIA) && __CUDA_ARCH__ >= 530
#define HIPKERN_PTX "f16"
#endif
#include <hipkern/narrow/types.h>
typedef __half half;
typedef __half2 half2;
#endif

#include <hipkern/narrow/conversions.h>
#include <hipkern/narrow/functions.h>

HIPKERN_FALLBACK __half2 __half2half2(__half a) { return __half2(a, a); }

typedef __half __nv_half, nv_half;
typedef __half2 __nv_half2, nv_half2;
#endif

#endif
