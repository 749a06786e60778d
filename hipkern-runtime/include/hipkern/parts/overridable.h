// CUDA files define the functions that old NVIDIA GPUs lack, often under an `#if __CUDA_ARCH__ < ...`
// that also holds on AMD. hipRTC has those functions, so that would be a redefinition. Here each
// gets a new name, under which it steps aside.
#ifndef HIPKERN_PARTS_OVERRIDABLE_H
#define HIPKERN_PARTS_OVERRIDABLE_H
#if defined(HIPKERN_AMD)

#define HIPKERN_FORWARD(name) \
    template <class... Args>  \
    HIPKERN_FUNCTION auto hipkern_##name(Args... args) -> decltype(name(args...)) { return name(args...); }

HIPKERN_FORWARD(atomicAdd)
HIPKERN_FORWARD(atomicSub)
HIPKERN_FORWARD(atomicMax)
HIPKERN_FORWARD(atomicMin)
#define atomicAdd hipkern_atomicAdd
#define atomicSub hipkern_atomicSub
#define atomicMax hipkern_atomicMax
#define atomicMin hipkern_atomicMin

#if defined(HIPKERN_PARTS_F16_H)
HIPKERN_FORWARD(__habs)
HIPKERN_FORWARD(__hisnan)
HIPKERN_FORWARD(__hmax)
HIPKERN_FORWARD(__hmax_nan)
HIPKERN_FORWARD(__hmin)
HIPKERN_FORWARD(__hmin_nan)
HIPKERN_FORWARD(hcos)
HIPKERN_FORWARD(hexp)
HIPKERN_FORWARD(hlog)
HIPKERN_FORWARD(hrsqrt)
HIPKERN_FORWARD(hsin)
HIPKERN_FORWARD(hsqrt)
#define __habs hipkern___habs
#define __hisnan hipkern___hisnan
#define __hmax hipkern___hmax
#define __hmax_nan hipkern___hmax_nan
#define __hmin hipkern___hmin
#define __hmin_nan hipkern___hmin_nan
#define hcos hipkern_hcos
#define hexp hipkern_hexp
#define hlog hipkern_hlog
#define hrsqrt hipkern_hrsqrt
#define hsin hipkern_hsin
#define hsqrt hipkern_hsqrt
#endif

#undef HIPKERN_FORWARD

#endif
#endif
