//! Rust signatures against the real kernels.

use hipkern::ErrorKind::{Compile, InvalidInput, SignatureMismatch};
use hipkern::prelude::*;
use hipkern::vector::{Float4, Int4};
use hipkern::{CodeObject, Program, Signature};

use crate::support::{Outcome, Trial, compiler_tests, fails};

pub fn tests() -> impl Iterator<Item = Trial> {
    compiler_tests![equal_types_pass, each_difference_is_named, struct_layouts, names]
}

fn check<S: Signature>(params: &str, target: &Target) -> hipkern::Result<CodeObject> {
    let structs = "struct A { int count; float scale; }; struct Swapped { float scale; int count; }; \
                   struct Longer { int count; float scale; int more; }; struct Retyped { int count; int scale; };";
    Program::new("k.hip", format!("{structs}\n__global__ void k({params}) {{}}")).kernel::<S>("k").compile(target)
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Ours {
    count: i32,
    scale: f32,
}

fn equal_types_pass(target: &Target) -> Outcome {
    type Many = (
        i64,
        i64,
        usize,
        u8,
        i8,
        bool,
        *const f32,
        *mut u16,
        *mut f64,
        *const f16,
        bf16,
        *mut Float4,
        Ours,
        *const Ours,
    );
    let many = "long, long long, unsigned long long, char, char, const bool, const float* __restrict__, volatile unsigned short*, \
                void*, const __half*, __hip_bfloat16, float4*, A, const A*";
    // On Windows a `long` has 32 bits, also on the device.
    let many = &if cfg!(windows) { many.replacen("long", "long long", 1) } else { many.into() };
    assert_eq!(check::<Many>(many, target)?.warnings(), []);
    check::<()>("", target)?;
    let macros = "#define type float\n#define value 1\n#define list 2\n#define b 3\n__global__ void k(type*) {}";
    Program::new("k.hip", macros).kernel::<(*mut f32,)>("k").compile(target)?;
    Ok(())
}

fn each_difference_is_named(target: &Target) -> Outcome {
    for (result, words) in [
        (check::<(i32, i32, i32)>("int, int", target), "Rust has 3 parameters and C++ has 2"),
        (check::<(i32,)>("int, int", target), "Rust has 1 parameters and C++ has 2"),
        (check::<(i32, f32, i32)>("int, int, float", target), "parameter 2 is `f32` in Rust and `int` in C++"),
        (check::<(u32,)>("int", target), "`u32` in Rust and `int`"),
        (check::<(i64,)>("int", target), "`i64` in Rust and `int`"),
        (check::<(u64,)>("float*", target), "`u64` in Rust and `float"),
        (check::<(*mut i32,)>("float*", target), "`*mut i32` in Rust and `float"),
        (check::<(*const f32,)>("float*", target), "it must be `mut`"),
        (check::<(*mut f32,)>("const float*", target), "drop the `mut`"),
        (check::<(bf16,)>("__half", target), "`bf16` in Rust"),
        (check::<(*mut Int4,)>("float4*", target), "`*mut Int4` in Rust"),
    ] {
        fails(result, SignatureMismatch, &[words, "Rust: (", "C++:  ("]);
    }
    Ok(())
}

fn struct_layouts(target: &Target) -> Outcome {
    fails(check::<(Ours,)>("Swapped", target), SignatureMismatch, &["no field `count` like `i32` at offset 0"]);
    fails(check::<(*mut Ours,)>("Retyped*", target), SignatureMismatch, &["no field `scale` like `f32` at offset 4"]);
    fails(check::<(Ours,)>("Longer", target), SignatureMismatch, &["the Rust struct has 8 bytes"]);
    fails(
        mapped::kernel().compile(target),
        Compile,
        &["the Rust struct Mapped and its C++ form differ", "signatures.rs"],
    );
    Ok(())
}

#[derive(Clone, Copy, DeviceType)]
#[device_type(name = "theirs")]
#[repr(C)]
struct Mapped {
    x: f32,
}

#[hip_kernel(preamble = "struct theirs { int x; };")]
unsafe fn mapped(value: Mapped) {
    hip!("")
}

fn names(target: &Target) -> Outcome {
    type One = (*mut f32,);
    let program =
        Program::new("k.hip", "namespace n { template <class T, int N> __global__ void t(T* x) { x[0] = N; } }");
    let named = |name| program.clone().kernel::<One>(name);
    named("n::t<float, 2>").kernel::<One>("n::t<float, 2>").kernel::<One>("n::t<float,2>").compile(target)?;
    fails(named("t<float, 2>").compile(target), Compile, &["`t<float, 2>` does not name one kernel", "any namespace"]);
    fails(named("n::t").compile(target), Compile, &["`n::t` does not name one kernel"]);
    if target.vendor() != hipkern::Vendor::Cpu {
        let helper = Program::new("k.hip", "__device__ void k(float*) {}").kernel::<One>("k");
        fails(helper.compile(target), Compile, &["__global__"]);
    }
    fails(named("k; int x").compile(target), InvalidInput, &["is not a C++ name"]);
    Ok(())
}
