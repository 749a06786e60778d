//! The device-side headers that ship inside the library.

use hipkern_source::{Token, tokens};

/// hipkern's own headers, as the name to include and the text. build.rs lists them.
pub(crate) const OWN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/own.rs"));

/// Stand-ins for the headers of C, C++, HIP and CUDA. A program's own file of the same name wins.
pub(crate) const STAND_INS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/stand_ins.rs"));

/// A piece of the prelude that costs compile time, and is left out unless the program needs it.
pub(crate) struct Part {
    /// Included after `hipkern/prelude.h`.
    pub header: &'static str,
    /// The part is included when a program's [`spaced`] text holds one of these, or its macros can paste one together,
    pub triggers: &'static [&'static str],
    /// and the code that gets compiled holds none of these.
    pub unless: &'static [&'static str],
}

impl Part {
    const fn new(header: &'static str, triggers: &'static [&'static str]) -> Self {
        Self { header, triggers, unless: &[] }
    }

    const fn unless(self, unless: &'static [&'static str]) -> Self {
        Self { unless, ..self }
    }
}

/// The tokens of `text` with a space around each, so that no comment, string or layout decides what is included.
pub(crate) fn spaced(text: &str) -> String {
    let mut all = String::from(" ");
    let mut before = "";
    for Token { text, .. } in tokens(text) {
        match text {
            _ if before == "include" => all += &spaced_name(text),
            // It is no use of `assert`, whose part costs each launch a little.
            "static_assert" => {}
            _ if text.contains('"') => {}
            _ => all.extend([text, " "]),
        }
        before = text;
    }
    all
}

fn spaced_name(name: &str) -> String {
    tokens(name.trim_matches('"')).flat_map(|token| [token.text, " "]).collect()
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
    Part::new("hipkern/parts/signed_zeros.h", &["expm1", "log1p"]),
    Part::new("hipkern/parts/simd.h", &["__dp4a", "__dp2a", "__va", "__vcmp", "__vh", "__vm", "__vn", "__vs"]),
    Part::new("hipkern/parts/memory.h", &["__ld", "__stc", "__stw", "__cvta_", "__pipeline_"]),
    Part::new("hipkern/parts/clocks.h", &["clock", "__nanosleep"]),
    Part::new("hipkern/parts/new.h", &[" new "]).unless(&["operator new"]),
    // A space follows where the name alone would also match `int16_t`, `int32_t` or `bfloat16`.
    Part::new("hipkern/parts/vector_operators.h", &[
        "char1", "char2", "char3", "char4", "short1", "short2", "short3", "short4",
        "int1 ", "int2", "int3 ", "int4", "long1", "long2", "long3", "long4",
        "float1 ", "float2", "float3", "float4", "double1", "double2", "double3", "double4",
    ]),
    Part::new("hipkern/parts/f16.h", &["half", "fp16", " at :: ", " c10 :: ", " torch :: ", "hipkern / torch"])
        .unless(&["struct __half {", "struct half {", "typedef unsigned short half ;", "typedef uint16_t half ;"]),
    Part::new("hipkern/parts/float16.h", &["_Float16"]),
    Part::new("hipkern/parts/bf16.h", &["bfloat16", "bf16", " at :: ", " c10 :: ", " torch :: ", "hipkern / torch"])
        .unless(&["struct __nv_bfloat16 {", "struct __hip_bfloat16 {", "typedef hip_bfloat16 __nv_bfloat16 ;"]),
    Part::new("hipkern/parts/legacy_bf16.h", &["hip_bfloat16"]).unless(&["struct hip_bfloat16 {"]),
    Part::new("hipkern/parts/fp8.h", &["__hip_fp8", "__nv_fp8", "_to_fp8", "_cvt_fp8", "_fp8 . h"])
        .unless(&["struct __nv_fp8", "struct __hip_fp8"]),
    Part::new("hipkern/parts/textures.h", &["TextureObject_t", "SurfaceObject_t", "CUtexObject", "CUsurfObject"]),
    Part::new("hipkern/parts/handles.h", &["cudaStream_t", "cudaEvent_t", "hipStream_t", "hipEvent_t"])
        .unless(&[" cudaStream_t =", " hipStream_t =", "* cudaStream_t ;", "* hipStream_t ;", "_t cudaStream_t ;", "_t hipStream_t ;"]),
    Part::new("hipkern/parts/pitched.h", &["PitchedPtr ", "cudaExtent ", "hipExtent ", "cudaPos ", "hipPos "])
        .unless(&["PitchedPtr {", "PitchedPtr =", "struct cudaExtent {", "struct hipExtent {", "hipPitchedPtr cudaPitchedPtr ;"]),
    Part::new("hipkern/parts/fft.h", &["fftReal", "fftComplex", "fftDouble"])
        .unless(&[" cufftComplex =", "} cufftComplex ;", "} hipfftComplex ;"]),
    Part::new("hipkern/parts/overridable.h", &["__CUDA_ARCH__", "double atomic", "float atomic", "void atomic"]),
    Part::new("hipkern/parts/groups.h", &["cooperative_groups"]),
    // Ahead of std.h, which would otherwise decide where `numeric_limits` is declared.
    Part::new("limits", &["< limits >"]),
    Part::new("hipkern/parts/std.h", &["std ::", "namespace std"]),
    Part::new("hipkern/std/tuple.h", &["tuple", "std :: tie", "std :: get", "std :: apply", "pair <", "make_pair"])
        .unless(&["struct tuple_size ;", "struct tuple_size {"]),
    // A loop over a list in braces needs it too.
    Part::new("hipkern/std/initializer_list.h", &["initializer_list", "min ( {", "max ( {", " : { "])
        .unless(&["class initializer_list", "struct initializer_list"]),
    Part::new("hipkern/std/thrust.h", &["thrust :: tuple", "thrust :: make_", "thrust :: pair"]).unless(&["namespace thrust {"]),
    Part::new("hipkern/parts/torch.h", &[" at :: ", " c10 :: ", " torch :: "]).unless(&["namespace c10 {"]),
    Part::new("hipkern/parts/clang_builtins.h", &["__builtin_", "__atomic_"]),
    Part::new("hipkern/parts/amd_only.h", &["__builtin_amdgcn_", "ext_vector_type"]),
    Part::new("hipkern/parts/ptx.h", &["HIPKERN_FROM_PTX", "HIPKERN_ONLY_ON_NVIDIA"]),
];
