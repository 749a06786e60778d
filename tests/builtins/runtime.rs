//! NVRTC is told to leave textures and CUDA's runtime out of a program that shows no sign of them.

use hipkern::inspect::Emit;
use hipkern::prelude::*;

use crate::support::{Need, Outcome, Trial, says, target, trial};

pub fn test() -> Trial {
    trial(Need::Nvrtc, "runtime::a_body_gets_what_it_names [sm_90]", a_body_gets_what_it_names)
}

fn a_body_gets_what_it_names() -> Outcome {
    #[hip_kernel]
    unsafe fn sampled(handle: u64, y: &mut [f32]) {
        hip!("y[0] = tex1Dfetch<float>(handle, 0);")
    }
    #[hip_kernel]
    unsafe fn handle_size(y: &mut [u32]) {
        hip!("y[0] = sizeof(hipTextureObject_t);")
    }
    #[hip_kernel(defines(HANDLE = "cudaSurfaceObject_t"))]
    unsafe fn defined(y: &mut [u32]) {
        hip!("y[0] = sizeof(HANDLE);")
    }
    #[hip_kernel]
    unsafe fn plain(y: &mut [f32]) {
        hip!(r#"printf("%f", __shfl_xor(atomicAdd(&y[0], make_float2(1, 2).y), 1)); assert(y[1] > sinpif(y[2]));"#)
    }
    #[hip_kernel]
    unsafe fn pasted(handle: u64, y: &mut [f32]) {
        hip!("#define JOIN(a, b) a##b\n y[0] = JOIN(te, x1Dfetch)<float>(handle, 0);")
    }
    let kernels = [
        (pasted::kernel(), "tex.1d"),
        (sampled::kernel(), "tex.1d"),
        (handle_size::kernel(), "st.global"),
        (defined::kernel(), "st.global"),
        (plain::kernel(), "vprintf"),
    ];
    for (kernel, instruction) in kernels {
        says(&kernel.emit(&target("sm_90"), Emit::Isa)?, &[instruction]);
    }
    let source = "#include \"read.h\"\n__global__ void read(unsigned long long from, int* to) { *to = first(from); }";
    let header = "__device__ int first(unsigned long long from) { return surf1Dread<int>(from, 0); }";
    let code = Program::new("read.hip", source).header("read.h", header).compile(&target("sm_90"))?;
    says(&code.emit(Emit::Isa)?, &["suld"]);
    Ok(())
}
