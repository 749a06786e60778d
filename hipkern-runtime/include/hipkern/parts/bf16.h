// `__hip_bfloat16` and its pair. CUDA's names are the same types.
#if !defined(HIPKERN_PARTS_BF16_H) && !defined(HIPKERN_NO_BF16)
#define HIPKERN_PARTS_BF16_H

#if defined(HIPKERN_NVIDIA) && defined(HIPKERN_SDK_HEADERS)
#include <cuda_bf16.h>
typedef __nv_bfloat16 __hip_bfloat16;
typedef __nv_bfloat162 __hip_bfloat162;
typedef __nv_bfloat16_raw __hip_bfloat16_raw;
typedef __nv_bfloat162_raw __hip_bfloat162_raw;
#else

// A hipRTC that has the real header built in keeps it.
#if !defined(_HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BF16_H_)
#include <hipkern/narrow/codecs.h>

#define HIPKERN_ONE __hip_bfloat16
#define HIPKERN_TWO __hip_bfloat162
#define HIPKERN_ONE_RAW __hip_bfloat16_raw
#define HIPKERN_TWO_RAW __hip_bfloat162_raw
#define HIPKERN_CODEC hipkern::narrow::bf16
#define HIPKERN_NAMED(before, after) before##bfloat16##after
#if defined(HIPKERN_NVIDIA) && __CUDA_ARCH__ >= 800
#define HIPKERN_PTX "bf16"
#endif
#include <hipkern/narrow/types.h>

#include <hipkern/narrow/conversions.h>
#include <hipkern/narrow/functions.h>

HIPKERN_FALLBACK __hip_bfloat162 __bfloat162bfloat162(__hip_bfloat16 a) { return {a, a}; }
#endif

typedef __hip_bfloat16 __nv_bfloat16, nv_bfloat16;
typedef __hip_bfloat162 __nv_bfloat162, nv_bfloat162;
typedef __hip_bfloat16_raw __nv_bfloat16_raw;
typedef __hip_bfloat162_raw __nv_bfloat162_raw;
#endif

#endif
