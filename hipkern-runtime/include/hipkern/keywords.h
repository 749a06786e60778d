// The keywords and macros of HIP and CUDA that one compiler or another lacks.
#ifndef HIPKERN_KEYWORDS_H
#define HIPKERN_KEYWORDS_H

#if defined(HIPKERN_AMD)
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif
#ifndef __HIPCC__
#define __HIPCC__ 1
#endif
// A module has no managed variables. The host reaches one as it does any other global.
#ifndef __managed__
#define __managed__ __attribute__((device))
#endif
#ifndef __HIP_DEVICE_COMPILE__
#define __HIP_DEVICE_COMPILE__ 1
#endif
// ROCm 7's compiler has dropped these.
#ifndef __AMDGCN_WAVEFRONT_SIZE
#define __AMDGCN_WAVEFRONT_SIZE HIPKERN_WAVE_SIZE
#endif
#ifndef __AMDGCN_WAVEFRONT_SIZE__
#define __AMDGCN_WAVEFRONT_SIZE__ HIPKERN_WAVE_SIZE
#endif
#endif

#if defined(HIPKERN_NVIDIA)
#define __HIP_PLATFORM_NVIDIA__ 1
#define __extension__
#define __HIP_DEVICE_COMPILE__ 1
#endif

// That of NVRTC, and of ROCm 7, is not a constant, so it cannot size an array.
#if !defined(HIPKERN_CPU)
#define warpSize hipkern_wave_size
constexpr int hipkern_wave_size = HIPKERN_WAVE_SIZE;
#endif

#if defined(HIPKERN_CPU)
#define __align__(bytes) __attribute__((aligned(bytes)))
// Empty, since it is written both as a keyword and inside `__attribute__(())`.
#define __noinline__
#endif

#ifndef __grid_constant__
#define __grid_constant__
#endif

#ifndef HIP_DYNAMIC_SHARED
#define HIP_DYNAMIC_SHARED(Type, name) extern __shared__ Type name[];
#endif

#ifndef hipThreadIdx_x
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#endif

#endif
