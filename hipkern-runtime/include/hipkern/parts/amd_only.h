// On the other devices, a call to one of AMD's well-known builtins is an error that says what to do.
// A call that an `#if` leaves out is fine.
#ifndef HIPKERN_PARTS_AMD_ONLY_H
#define HIPKERN_PARTS_AMD_ONLY_H
#if !defined(HIPKERN_AMD)

#define HIPKERN_AMD_ONLY(name)                                                                       \
    template <class... Args> HIPKERN_DEVICE auto __builtin_amdgcn_##name(Args...) {                  \
        static_assert(sizeof...(Args) == ~0u, "__builtin_amdgcn_" #name " exists only on AMD GPUs: " \
                                              "put it under `#ifdef HIPKERN_AMD`, with an `#else`"); \
        return 0;                                                                                    \
    }

HIPKERN_AMD_ONLY(ds_bpermute)
HIPKERN_AMD_ONLY(ds_permute)
HIPKERN_AMD_ONLY(ds_swizzle)
HIPKERN_AMD_ONLY(fdot2)
HIPKERN_AMD_ONLY(fence)
HIPKERN_AMD_ONLY(mfma_f32_16x16x16bf16_1k)
HIPKERN_AMD_ONLY(mfma_f32_16x16x16f16)
HIPKERN_AMD_ONLY(mfma_f32_16x16x4f32)
HIPKERN_AMD_ONLY(mfma_f32_16x16x8_xf32)
HIPKERN_AMD_ONLY(mfma_f32_16x16x8bf16)
HIPKERN_AMD_ONLY(mfma_f32_32x32x2f32)
HIPKERN_AMD_ONLY(mfma_f32_32x32x8f16)
HIPKERN_AMD_ONLY(mfma_f64_16x16x4f64)
HIPKERN_AMD_ONLY(mfma_i32_16x16x16i8)
HIPKERN_AMD_ONLY(mfma_i32_16x16x32_i8)
HIPKERN_AMD_ONLY(mfma_i32_32x32x16_i8)
HIPKERN_AMD_ONLY(mfma_i32_32x32x8i8)
HIPKERN_AMD_ONLY(mov_dpp)
HIPKERN_AMD_ONLY(perm)
HIPKERN_AMD_ONLY(readfirstlane)
HIPKERN_AMD_ONLY(readlane)
HIPKERN_AMD_ONLY(s_barrier)
HIPKERN_AMD_ONLY(s_prefetch_data)
HIPKERN_AMD_ONLY(s_sleep)
HIPKERN_AMD_ONLY(s_waitcnt)
HIPKERN_AMD_ONLY(sched_barrier)
HIPKERN_AMD_ONLY(sdot4)
HIPKERN_AMD_ONLY(sudot4)
HIPKERN_AMD_ONLY(udot4)
HIPKERN_AMD_ONLY(update_dpp)
HIPKERN_AMD_ONLY(wave_barrier)
HIPKERN_AMD_ONLY(wmma_f16_16x16x16_f16_w32)
HIPKERN_AMD_ONLY(wmma_f16_16x16x16_f16_w32_gfx12)
HIPKERN_AMD_ONLY(wmma_f32_16x16x16_bf16_w32)
HIPKERN_AMD_ONLY(wmma_f32_16x16x16_bf16_w32_gfx12)
HIPKERN_AMD_ONLY(wmma_f32_16x16x16_f16_w32)
HIPKERN_AMD_ONLY(wmma_f32_16x16x16_f16_w32_gfx12)
HIPKERN_AMD_ONLY(wmma_f32_16x16x16_f16_w64)
HIPKERN_AMD_ONLY(wmma_i32_16x16x16_iu8_w32)
HIPKERN_AMD_ONLY(wmma_i32_16x16x16_iu8_w32_gfx12)

#undef HIPKERN_AMD_ONLY

// The other compilers would ignore this attribute with a warning, and leave a scalar.
#if !defined(__clang__)
#define ext_vector_type(count) aligned(ext_vector_type_needs_an_AMD_GPU_or_clang_as_the_CPU_compiler)
#endif

#endif
#endif
