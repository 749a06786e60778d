//! One code object for a family of AMD's GPUs.

use crate::project::{Project, run};
use crate::support::{Outcome, knows, says};

const KERNELS: &str = r##"use hipkern::prelude::*;
#[hip_kernel] pub fn alike(x: &mut [f32]) { x[gpu::index()] = x[0].sin(); }
#[hip_kernel(defines(N = 1), variant("gfx1100", defines(N = 2)))] pub unsafe fn varied(x: &mut [u32]) { hip!("x[0] = N;") }
#[hip_kernel(includes("kernels/which.h"))] pub unsafe fn asking(x: &mut [u32]) { hip!("x[0] = WHICH;") }
"##;

const MAIN: &str = r#"#[allow(dead_code)] mod kernels;
fn main() -> hipkern::Result<()> {
    for kernel in hipkern::kernels() {
        for arch in std::env::args().skip(1) {
            match kernel.compile(&arch.parse()?) {
                Ok(code) => println!("{} on {arch}: {:?} for {}.", kernel.name(), code.origin(), code.target()),
                Err(error) => println!("{} on {arch}: {:?}.", kernel.name(), error.kind()),
            }
        }
    }
    Ok(())
}"#;

pub fn each_member_gets_the_right_code(project: &Project) -> Outcome {
    project.write("app/src/kernels.rs", KERNELS);
    project.write("app/src/main.rs", MAIN);
    project.write("app/kernels/which.h", "#ifdef __gfx1151__\n#define WHICH 1\n#else\n#define WHICH 0\n#endif\n");
    project.edit("app/build.rs", ".run()", ".required().run()");
    let build = |archs: &str, succeeds| run(project.cargo("build").env("HIPKERN_ARCHS", archs), succeeds);
    let log = build("gfx11-generic,gfx1101,gfx950", true);
    assert!(!log.contains("__gfx1151__"), "{log}");

    let found = run(project.program("app").args(["gfx1100", "gfx1101", "gfx1151", "gfx1201", "gfx950"]), true);
    for (kernel, arch, code) in [
        ("alike", "gfx1100", "gfx11-generic"),
        ("alike", "gfx1151", "gfx11-generic"),
        ("alike", "gfx1101", "gfx1101"),
        ("alike", "gfx950", "gfx950"),
        ("varied", "gfx1100", "gfx1100"),
        ("varied", "gfx1151", "gfx11-generic"),
        ("asking", "gfx1100", "gfx1100"),
        ("asking", "gfx1151", "gfx1151"),
    ] {
        says(&found, &[&format!("{kernel} on {arch}: Embedded for {code}.")]);
    }
    says(&found, &["alike on gfx1201: NoCompiler."]);

    says(&build("gfx14-generic", false), &["does not know which GPUs run gfx14-generic", "gfx11-generic"]);
    if !knows("gfx13-generic") {
        says(&build("gfx13-generic", false), &["which build.rs requires", "cannot make code for the family"]);
    }
    Ok(())
}
