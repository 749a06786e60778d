//! The device-side headers that ship inside the library.

macro_rules! table {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../include/", $folder, $name)))),*]
    };
}

/// hipkern's own headers, as the name to include and the text.
pub(crate) const OWN: &[(&str, &str)] = table!("":
    "hipkern/base.h",
    "hipkern/constants.h",
    "hipkern/cpu/executor.h",
    "hipkern/cpu/libc.h",
    "hipkern/cpu/math.h",
    "hipkern/cpu/vectors.h",
    "hipkern/fault.h",
    "hipkern/integers.h",
    "hipkern/keywords.h",
    "hipkern/lanes.h",
    "hipkern/min_max.h",
    "hipkern/narrow/codecs.h",
    "hipkern/narrow/conversions.h",
    "hipkern/narrow/format.h",
    "hipkern/narrow/functions.h",
    "hipkern/narrow/types.h",
    "hipkern/nvidia/vectors.h",
    "hipkern/parts/assert.h",
    "hipkern/parts/atomics.h",
    "hipkern/parts/bf16.h",
    "hipkern/parts/bits.h",
    "hipkern/parts/f16.h",
    "hipkern/parts/vector_operators.h",
    "hipkern/parts/waves.h",
    "hipkern/prelude.h",
    "hipkern/promoted_math.h",
    "hipkern/support.h",
);

/// Stand-ins for the headers of C, C++, HIP and CUDA. A program's own file of the same name wins.
pub(crate) const STAND_INS: &[(&str, &str)] = table!("stand-ins/":
    "assert.h",
    "cassert",
    "cuda_bf16.h",
    "cuda_fp16.h",
    "cuda_runtime.h",
    "float.h",
    "hip/hip_bf16.h",
    "hip/hip_fp16.h",
    "hip/hip_runtime.h",
    "limits.h",
    "math.h",
    "stdbool.h",
    "stddef.h",
    "stdint.h",
    "stdio.h",
);

/// A piece of the prelude that costs compile time, and is left out unless the program needs it.
pub(crate) struct Part {
    /// Included after `hipkern/prelude.h`.
    pub header: &'static str,
    /// The part is included when a program's text holds one of these.
    pub triggers: &'static [&'static str],
}

/// The optional parts, in the order in which they are included.
pub(crate) const PARTS: &[Part] = &[
    Part {
        header: "hipkern/parts/assert.h",
        triggers: &["assert", "abort", "__trap"],
    },
    Part {
        header: "hipkern/parts/atomics.h",
        triggers: &["atomic", "Atomic"],
    },
    Part {
        header: "hipkern/parts/waves.h",
        triggers: &[
            "__shfl",
            "__ballot",
            "__any",
            "__all",
            "__match_",
            "__reduce_",
            "__activemask",
            "__lane",
            "__syncwarp",
            "__syncthreads_",
        ],
    },
    Part {
        header: "hipkern/parts/bits.h",
        triggers: &[
            "_as_",
            "__popc",
            "__clz",
            "__ffs",
            "__brev",
            "__byte_perm",
            "__funnel",
            "__mul",
            "__umul",
            "hadd",
            "sad",
            "__double2",
            "__hilo",
        ],
    },
    Part {
        header: "hipkern/parts/vector_operators.h",
        triggers: &[
            "char1", "char2", "char3", "char4", "short1", "short2", "short3", "short4", "int1",
            "int2", "int3", "int4", "long1", "long2", "long3", "long4", "float1", "float2",
            "float3", "float4", "double1", "double2", "double3", "double4",
        ],
    },
    Part {
        header: "hipkern/parts/f16.h",
        triggers: &["half", "fp16"],
    },
    Part {
        header: "hipkern/parts/bf16.h",
        triggers: &["bfloat16", "bf16"],
    },
];
