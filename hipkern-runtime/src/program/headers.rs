//! The device-side headers that ship inside the library.

macro_rules! table {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../include/", $folder, $name)))),*]
    };
}

/// hipkern's own headers, as the name to include and the text.
pub(crate) const OWN: &[(&str, &str)] = table!("":
    "hipkern/base.h",
    "hipkern/check/hooks.h",
    "hipkern/check/kernel.h",
    "hipkern/check/shadow.h",
    "hipkern/check/watch.h",
    "hipkern/complex.h",
    "hipkern/constants.h",
    "hipkern/cpu/abi.h",
    "hipkern/cpu/executor.h",
    "hipkern/cpu/libc.h",
    "hipkern/cpu/math.h",
    "hipkern/cpu/vectors.h",
    "hipkern/fault.h",
    "hipkern/rust/ahead.h",
    "hipkern/rust/atomics.h",
    "hipkern/rust/floats.h",
    "hipkern/rust/halves.h",
    "hipkern/rust/integer_methods.h",
    "hipkern/rust/integers.h",
    "hipkern/rust/iterators.h",
    "hipkern/rust/memory.h",
    "hipkern/rust/print.h",
    "hipkern/rust/slices.h",
    "hipkern/rust/threads.h",
    "hipkern/rust/types.h",
    "hipkern/rust/waves.h",
    "hipkern/signature.h",
    "hipkern/groups/block_and_grid.h",
    "hipkern/groups/collectives.h",
    "hipkern/groups/tiles.h",
    "hipkern/integers.h",
    "hipkern/keywords.h",
    "hipkern/lanes.h",
    "hipkern/min_max.h",
    "hipkern/narrow/codecs.h",
    "hipkern/narrow/conversions.h",
    "hipkern/narrow/format.h",
    "hipkern/narrow/fp8_codec.h",
    "hipkern/narrow/functions.h",
    "hipkern/narrow/types.h",
    "hipkern/nvidia/vectors.h",
    "hipkern/parts/amd_only.h",
    "hipkern/parts/assert.h",
    "hipkern/parts/atomics.h",
    "hipkern/parts/bf16.h",
    "hipkern/parts/bits.h",
    "hipkern/parts/clang_builtins.h",
    "hipkern/parts/clocks.h",
    "hipkern/parts/f16.h",
    "hipkern/parts/float16.h",
    "hipkern/parts/fp8.h",
    "hipkern/parts/groups.h",
    "hipkern/parts/legacy_bf16.h",
    "hipkern/parts/memory.h",
    "hipkern/parts/new.h",
    "hipkern/parts/overridable.h",
    "hipkern/parts/rounding.h",
    "hipkern/parts/simd.h",
    "hipkern/parts/special_math.h",
    "hipkern/parts/std.h",
    "hipkern/parts/textures.h",
    "hipkern/parts/unused_ptx.h",
    "hipkern/parts/vector_operators.h",
    "hipkern/parts/waves.h",
    "hipkern/prelude.h",
    "hipkern/promoted_math.h",
    "hipkern/std/cmath.h",
    "hipkern/std/cuda.h",
    "hipkern/std/limits.h",
    "hipkern/std/namespace.h",
    "hipkern/std/type_traits.h",
    "hipkern/std/utility.h",
    "hipkern/support.h",
);

/// Stand-ins for the headers of C, C++, HIP and CUDA. A program's own file of the same name wins.
pub(crate) const STAND_INS: &[(&str, &str)] = table!("stand-ins/":
    "algorithm",
    "array",
    "assert.h",
    "bit",
    "cassert",
    "cfloat",
    "cinttypes",
    "climits",
    "cmath",
    "cooperative_groups.h",
    "cooperative_groups/reduce.h",
    "cooperative_groups/scan.h",
    "cstddef",
    "cstdint",
    "cstdio",
    "cstdlib",
    "cstring",
    "cuComplex.h",
    "cuda.h",
    "cuda/std/array",
    "cuda/std/cassert",
    "cuda/std/cfloat",
    "cuda/std/climits",
    "cuda/std/cmath",
    "cuda/std/cstddef",
    "cuda/std/cstdint",
    "cuda/std/limits",
    "cuda/std/type_traits",
    "cuda/std/utility",
    "cuda_bf16.h",
    "cuda_fp16.h",
    "cuda_fp8.h",
    "cuda_pipeline.h",
    "cuda_pipeline_primitives.h",
    "cuda_runtime.h",
    "cuda_runtime_api.h",
    "device_functions.h",
    "device_launch_parameters.h",
    "float.h",
    "hip/device_functions.h",
    "hip/hip_bf16.h",
    "hip/hip_bfloat16.h",
    "hip/hip_common.h",
    "hip/hip_complex.h",
    "hip/hip_cooperative_groups.h",
    "hip/hip_fp16.h",
    "hip/hip_fp8.h",
    "hip/hip_math_constants.h",
    "hip/hip_runtime.h",
    "hip/hip_runtime_api.h",
    "hip/hip_vector_types.h",
    "hip/hip_version.h",
    "hip/math_functions.h",
    "inttypes.h",
    "limits",
    "limits.h",
    "math.h",
    "math_constants.h",
    "new",
    "stdbool.h",
    "stddef.h",
    "stdint.h",
    "stdio.h",
    "stdlib.h",
    "string.h",
    "time.h",
    "type_traits",
    "utility",
    "vector_functions.h",
    "vector_types.h",
);

/// A piece of the prelude that costs compile time, and is left out unless the program needs it.
pub(crate) struct Part {
    /// Included after `hipkern/prelude.h`.
    pub header: &'static str,
    /// The part is included when a program's text holds one of these,
    pub triggers: &'static [&'static str],
    /// and none of these.
    pub unless: &'static [&'static str],
}

impl Part {
    const fn new(header: &'static str, triggers: &'static [&'static str]) -> Self {
        Self { header, triggers, unless: &[] }
    }

    const fn unless(self, unless: &'static [&'static str]) -> Self {
        Self { unless, ..self }
    }

    /// `found` says whether a program's text holds a string.
    pub fn is_wanted(&self, found: impl Fn(&str) -> bool) -> bool {
        self.triggers.iter().any(|trigger| found(trigger)) && !self.unless.iter().any(|trigger| found(trigger))
    }
}

/// The optional parts, in the order in which they are included.
#[rustfmt::skip]
pub(crate) const PARTS: &[Part] = &[
    Part::new("hipkern/parts/assert.h", &["assert", "abort", "__trap", "__builtin_trap"]),
    Part::new("hipkern/parts/atomics.h", &["atomic", "Atomic"]),
    Part::new("hipkern/parts/waves.h", &[
        "__shfl", "__ballot", "__any", "__all", "__match_", "__reduce_", "__activemask", "__lane", "__syncwarp",
        "__syncthreads_",
    ]),
    Part::new("hipkern/parts/bits.h", &[
        "_as_", "__popc", "__clz", "__ffs", "__brev", "__byte_perm", "__funnel", "__mul", "__umul", "hadd", "sad",
        "__double2", "__hilo",
    ]),
    Part::new("hipkern/parts/rounding.h", &["_rn", "_rz", "_ru", "_rd"]),
    Part::new("hipkern/parts/special_math.h", &[
        "sinpi", "cospi", "erfinv", "erfcinv", "normcdf", "rcbrt", "rhypot", "norm3d", "norm4d",
    ]),
    Part::new("hipkern/parts/simd.h", &["__dp4a", "__dp2a", "__va", "__vcmp", "__vh", "__vm", "__vn", "__vs"]),
    Part::new("hipkern/parts/memory.h", &["__ld", "__stc", "__stw", "__cvta_", "__pipeline_"]),
    Part::new("hipkern/parts/clocks.h", &["clock", "__nanosleep"]),
    Part::new("hipkern/parts/new.h", &["new ", "new("]).unless(&["operator new"]),
    // A character follows where the name alone would also match `int16_t`, `int32_t` or `bfloat16`.
    Part::new("hipkern/parts/vector_operators.h", &[
        "char1", "char2", "char3", "char4", "short1", "short2", "short3", "short4",
        "int1 ", "int1(", "int2", "int3 ", "int3(", "int3*", "int3>", "int4", "long1", "long2", "long3", "long4",
        "float1 ", "float1(", "float2", "float3", "float4", "double1", "double2", "double3", "double4",
    ]),
    Part::new("hipkern/parts/f16.h", &["half", "fp16"])
        .unless(&["struct __half {", "struct half {", "typedef unsigned short half;", "typedef uint16_t half;"]),
    Part::new("hipkern/parts/float16.h", &["_Float16"]),
    Part::new("hipkern/parts/bf16.h", &["bfloat16", "bf16"])
        .unless(&["struct __nv_bfloat16 {", "struct __hip_bfloat16 {", "typedef hip_bfloat16 __nv_bfloat16;"]),
    Part::new("hipkern/parts/legacy_bf16.h", &["hip_bfloat16"]).unless(&["struct hip_bfloat16 {"]),
    Part::new("hipkern/parts/fp8.h", &["__hip_fp8", "__nv_fp8", "_to_fp8", "_cvt_fp8", "_fp8.h"])
        .unless(&["struct __nv_fp8", "struct __hip_fp8"]),
    Part::new("hipkern/parts/textures.h", &["TextureObject_t", "SurfaceObject_t", "CUtexObject", "CUsurfObject"]),
    Part::new("hipkern/parts/overridable.h", &["__CUDA_ARCH__", "double atomic", "float atomic", "void atomic"]),
    Part::new("hipkern/parts/groups.h", &["cooperative_groups"]),
    // Ahead of std.h, which would otherwise decide where `numeric_limits` is declared.
    Part::new("limits", &["<limits>"]),
    Part::new("hipkern/parts/std.h", &["std::", "namespace std"]),
    Part::new("hipkern/parts/clang_builtins.h", &["__builtin_", "__atomic_"]),
    Part::new("hipkern/parts/amd_only.h", &["__builtin_amdgcn_", "ext_vector_type"]),
    // PTX's constraints for 64-bit, 16-bit and float registers.
    Part::new("hipkern/parts/unused_ptx.h", &["l\"(", "l\" (", "h\"(", "f\"("])
        .unless(&["__HIP", "__AMD", "__gfx", "__GFX", "HIPKERN_AMD", "HIPKERN_NVIDIA", "ROCM", "USE_HIP", "hip/hip_"]),
];
