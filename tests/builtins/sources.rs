//! Sources that must compile unedited. Each has a kernel `k(float*, int*)`.

use std::fs;
use std::path::Path;

use hipkern::{ErrorKind, Program, Target, Vendor};

use crate::support::{Outcome, Trial, compiler_tests, fails, target, tests};

pub type Kernel = (*mut f32, *mut i32);

pub fn tests() -> impl Iterator<Item = Trial> {
    let everywhere = compiler_tests![
        stand_ins,
        own_typedefs,
        own_types,
        own_header,
        helpers_need_no_mark,
        comments_decide_nothing,
        unused_ptx,
        both_assemblies,
        amd_builtin,
        masks
    ];
    everywhere.chain(tests![Hiprtc: masks_beside_hips_own, other_language_levels])
}

fn program(source: &str) -> Program {
    Program::new("unedited.cu", source).kernel::<Kernel>("k")
}

fn compiles(program: Program, target: &Target) -> Outcome {
    Ok(program.compile(target).map(drop)?)
}

fn stand_ins(target: &Target) -> Outcome {
    // With these a program gets CUDA's own headers, if they are installed, and those do not bear such macros.
    let gives_way = target.vendor() == Vendor::Nvidia && crate::libraries::sdk_has("cuda.h");
    let text = every_stand_in(if gives_way { &["mma.h", "pipeline", "memcpy_async.h"] } else { &[] });
    compiles(SHORT_MACROS.iter().fold(program(&text), |program, name| program.define(*name, 4)), target)
}

fn other_language_levels() -> Outcome {
    ["c++14", "c++20"]
        .into_iter()
        .try_for_each(|level| compiles(program(&every_stand_in(&[])).std(level), &target("gfx1030")))
}

fn own_typedefs(target: &Target) -> Outcome {
    compiles(program(OWN_TYPEDEFS), target)
}

fn own_types(target: &Target) -> Outcome {
    compiles(program(OWN_TYPES), target)
}

fn comments_decide_nothing(target: &Target) -> Outcome {
    let source = r#"// We no longer declare struct half { .. } here.
        __device__ void twice(int3&a) { a = a + a; }
        extern "C" __global__ void k(float* x, int* n) { x[0] = __half2float(__float2half(x[1])) + sizeof("struct __half {"); }"#;
    compiles(program(source), target)
}

fn helpers_need_no_mark(target: &Target) -> Outcome {
    let source = "struct Job { cudaStream_t on; float x; };\nfloat root(Job job) { return rsqrtf(job.x); }\n\
        __global__ void k(float* x, int* n) { x[0] = root({nullptr, x[1]}); }";
    compiles(program(source), target)
}

fn own_header(target: &Target) -> Outcome {
    let source = "#include <cuda.h>\n__global__ void k(float* x, int* n) { n[0] = MINE; }";
    compiles(program(source).header("cuda.h", "#define MINE 1"), target)
}

fn unused_ptx(target: &Target) -> Outcome {
    let used = program(UNUSED_PTX).define("USE", 1).compile(target);
    match target.vendor() {
        Vendor::Nvidia => drop(used?),
        _ => drop(fails(used, ErrorKind::Compile, &["`ldu.global.u32` is inline PTX, which runs only on NVIDIA GPUs"])),
    }
    compiles(program(UNUSED_PTX), target)
}

fn both_assemblies(target: &Target) -> Outcome {
    compiles(program(BOTH_ASSEMBLIES), target)
}

fn amd_builtin(target: &Target) -> Outcome {
    let result = program(AMD_BUILTIN).compile(target);
    match target.vendor() {
        Vendor::Amd => drop(result?),
        _ => {
            drop(fails(result, ErrorKind::Compile, &["__builtin_amdgcn_perm exists only on AMD GPUs", "unedited.cu:2"]))
        }
    }
    Ok(())
}

fn masks(target: &Target) -> Outcome {
    compiles(program(MASKS), target)
}

fn masks_beside_hips_own() -> Outcome {
    compiles(program(MASKS).define("HIP_ENABLE_WARP_SYNC_BUILTINS", 1), &target("gfx90a"))
}

/// The names of the files under `folder`.
fn files(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let names = entries.flat_map(|entry| {
        let name = entry.file_name().into_string().unwrap();
        match entry.path().is_dir() {
            true => files(&entry.path()).iter().map(|inner| format!("{name}/{inner}")).collect(),
            false => vec![name],
        }
    });
    let mut names: Vec<_> = names.collect();
    names.sort();
    names
}

/// Includes each file of the stand-ins' folder twice, under the short macros that files define.
fn every_stand_in(but: &[&str]) -> String {
    let mut names = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("hipkern-runtime/include/stand-ins"));
    assert!(names.contains(&"hip/hip_runtime.h".to_owned()));
    names.retain(|name| !but.iter().any(|end| name.ends_with(end)));
    let includes: String = names.iter().map(|name| format!("#include <{name}>\n")).collect();
    includes.repeat(2) + USES_THE_STAND_INS
}

const USES_THE_STAND_INS: &str = r#"
    struct custom {};
    namespace std { template <> struct numeric_limits<custom> { static constexpr int digits = 3; }; }
    static_assert(std::numeric_limits<const custom>::digits == 3, "");
    static_assert(cuda::std::numeric_limits<int16_t>::min() == INT16_MIN, "");
    static_assert(std::is_same_v<std::make_unsigned_t<std::int64_t>, uint64_t> && !std::is_same<int, long>::value, "");
    static_assert(std::is_same_v<std::decay_t<const int&>, int> && std::is_same_v<std::decay_t<int[2]>, int*>, "");
    static_assert(std::is_same_v<std::common_type_t<char, float, int>, float>, "");
    static_assert(std::is_same_v<std::conditional_t<false, int, __nv_bfloat16>, __hip_bfloat16>, "");
    static_assert(std::is_convertible_v<int, float> && !std::is_convertible_v<int, int*>, "");
    static_assert(std::is_unsigned_v<const size_t> && !std::is_unsigned_v<float> && std::is_signed_v<int8_t>, "");
    static_assert(std::is_trivially_copyable_v<__hip_bfloat16> && sizeof(half2) == 4 && alignof(nv_bfloat162) == 4, "");
    static_assert(std::make_index_sequence<5>::size() == 5 && std::max(2, 3) == 3, "");
    struct padded { char c; double d; };
    static_assert(offsetof(padded, d) == 8, "");

    extern "C" __global__ void k(float* x, int* n) {
        __shared__ float lanes[warpSize];
        std::array<float, 2> two = {x[0], x[1]};
        std::swap(two[0], two[1]);
        lanes[hipThreadIdx_x] = std::sqrt(std::move(two[0])) + std::make_pair(1, x[2]).second + clock64() + wall_clock64();
        assert(n != NULL);
        if (n[0]) printf("%d\n", n[0]);
        x[0] = lanes[n[1]];
    }
"#;

/// Macros that a build passes to its kernels, and that the prelude's own text must not trip over.
const SHORT_MACROS: &[&str] = &["T", "U", "N", "M", "K", "A", "B", "SIZE", "BLOCK", "TYPE", "WIDTH"];

const OWN_TYPEDEFS: &str = r#"
    typedef unsigned char uint8_t;
    typedef short int16_t;
    typedef long long int64_t;
    typedef unsigned long long uint64_t;
    typedef unsigned int uint;
    #define FLT_MAX 3.402823e38f
    #define M_PI 3.14159f
    extern "C" __global__ void k(float* x, int* n) { atomicAdd((uint64_t*)n, (uint8_t)(x[0] * M_PI + FLT_MAX)); }
"#;

/// A shared header with PTX helpers, and a kernel that calls one if `USE` is defined.
const UNUSED_PTX: &str = r#"
    static __device__ inline unsigned load(const int* from) {
        unsigned value;
        asm volatile("ldu.global.u32 %0, [%1];" : "=r"(value) : "l"(from));
        return value;
    }
    extern "C" __global__ void k(float* x, int* n) {
        asm volatile("" ::: "memory");
    #ifdef USE
        x[0] = load(n);
    #endif
    }
"#;

/// Has PTX for one vendor and assembly for the other, which must be left alone.
const BOTH_ASSEMBLIES: &str = r#"
    extern "C" __global__ void k(float* x, int* n) {
    #if defined(__HIP_PLATFORM_AMD__)
        asm volatile("v_mov_b32 %0, 7" : "=v"(n[0]));
    #elif defined(__CUDA_ARCH__)
        asm volatile("ld.global.u32 %0, [%1];" : "=r"(n[0]) : "l"(x));
    #else
        n[0] = 7;
    #endif
    }
"#;

/// Brings its own version of much that the prelude has. Each gives a value that the real one would not.
/// NVRTC has the first six built in, so no file defines those there.
pub const OWN_VERSIONS: &str = r#"
    #ifndef __CUDACC__
    __device__ double atomicAdd(double* at, double value) { return 1; }
    __device__ __half __hmax_nan(__half a, __half b) { return 2.0f; }
    __device__ __half hsin(__half a) { return 3.0f; }
    __device__ int __dp4a(int a, int b, int c) { return 4; }
    template <class T> __device__ T __shfl_xor_sync(unsigned mask, T value, int lanes, int width = 32) { return 5; }
    #define __syncwarp() 6
    #endif
    __device__ float atomicMax(float* at, float value) { return 7; }
    __device__ __half2 __hmax2(__half2 a, __half2 b) { return __float2half2_rn(8); }
    __device__ __nv_bfloat16 __float2bfloat16(float a) { return 9.0f; }
    __device__ float4 operator+(float4 a, float4 b) { return make_float4(10, 0, 0, 0); }
    __device__ long long min(long long a, int b) { return 11; }
    namespace std {
    template <class T> struct numeric_limits { static __device__ T max() { return 12; } };
    template <class T> __device__ T clamp(T a, T least, T most) { return 13; }
    }
    __device__ int __trap(int) { return 14; }

    extern "C" __global__ void k(float* x, int* n) {
    #ifndef __CUDACC__
        n[0] = atomicAdd((double*)x, 0.0);
        n[1] = (float)__hmax_nan(__half(0.0f), __half(0.0f));
        n[2] = (float)hsin(__half(0.0f));
        n[3] = __dp4a(0, 0, 0);
        n[4] = __shfl_xor_sync(0xffffffff, 0, 1);
        n[5] = __syncwarp();
    #endif
        n[6] = atomicMax(x, 0.0f);
        n[7] = __low2float(__hmax2(__float2half2_rn(0), __float2half2_rn(0)));
        n[8] = __bfloat162float(__float2bfloat16(0));
        n[9] = (make_float4(0, 0, 0, 0) + make_float4(0, 0, 0, 0)).x;
        n[10] = min(0ll, 0);
        n[11] = std::numeric_limits<int>::max();
        n[12] = std::clamp(0, 0, 0);
        n[13] = __trap(0);
    }
"#;

/// Defines types that the prelude would.
const OWN_TYPES: &str = r#"
    struct __nv_bfloat16 { unsigned short bits; };
    struct __nv_fp8_e4m3 { unsigned char bits; };
    extern "C" __global__ void k(float* x, int* n) { n[0] = ((__nv_bfloat16*)x)->bits + ((__nv_fp8_e4m3*)x)->bits; }
"#;

/// Calls a builtin that only AMD's compiler has.
const AMD_BUILTIN: &str = r#"
    extern "C" __global__ void k(float* x, int* n) { n[0] = __builtin_amdgcn_perm(n[1], n[2], 0x03020100); }
"#;

/// A 32-bit mask, which the `_sync` functions in hipRTC 6 refuse, beside a 64-bit one.
const MASKS: &str = r#"
    extern "C" __global__ void k(float* x, int* n) {
        x[0] = __shfl_sync(0xffffffff, x[1], 0) + __shfl_down_sync(-1, x[2], 1) + __shfl_xor_sync(~0ull, x[3], 1);
        n[0] = __ballot_sync(0xffffffff, n[1]) + __any_sync(__activemask(), n[2]);
        __syncwarp(0xffffffff);
    }
"#;

pub const HEAP: &str = r#"
    extern "C" __global__ void k(float* x, int* n) {
        int* many = new int[n[0] + 1];
        *new (many + n[0]) int(4) += 1;
        n[1] = many[n[2]];
        delete[] many;
    }
"#;
