//! What a debugger or a profiler is told of a kernel's lines.

use hipkern::inspect::Emit;
use hipkern::prelude::*;

use crate::support::{Outcome, Trial, says, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    tests![Hiprtc: line_tables_name_the_rust_file]
}

#[hip_kernel(variant("amd", flags("-g")), variant("nvidia", flags("-lineinfo")))]
unsafe fn debugged(y: &mut [f32]) {
    y[gpu::index()] *= 3.0;
}

#[hip_kernel(variant("amd", flags("-gline-tables-only")))]
unsafe fn debugged_hip(y: &mut [f32]) {
    hip!("y[threadIdx.x] *= 3;")
}

fn line_tables_name_the_rust_file() -> Outcome {
    let line = include_str!("lines.rs").lines().position(|line| line.ends_with("*= 3.0;")).unwrap() + 1;
    says(&debugged::kernel().emit(&target("gfx90a"), Emit::Source)?, &[&format!("#line {line} \"{}\"", file!())]);
    for kernel in [debugged::kernel(), debugged_hip::kernel()] {
        let code = kernel.compile(&target("gfx90a"))?;
        says(&String::from_utf8_lossy(code.bytes()), &[".debug_line", "lines.rs"]);
    }
    Ok(())
}
