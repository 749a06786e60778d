//! Embedded code is never lost, and never out of date.

use std::process::Command;

use crate::project::{Project, run};
use crate::support::{Outcome, says};

/// Makes `app` one for the CPU alone, with these `kernels`, whose `main` has a `stream` and runs `work`.
fn rewrite(project: &Project, kernels: &str, work: &str) {
    project.write("app/src/kernels.rs", &format!("use hipkern::prelude::*; {kernels}"));
    let main = "fn main() -> hipkern::Result<()> { let stream = hipkern::Device::best()?.stream()?;";
    project.write("app/src/main.rs", &format!("mod kernels; {main} {work}; Ok(()) }}"));
}

fn build(project: &Project, arguments: &str) -> Command {
    let mut cargo = project.cargo(arguments);
    cargo.env("HIPKERN_ARCHS", "cpu");
    cargo
}

pub fn a_relative_target_folder(project: &Project) -> Outcome {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_dir as symlink;
    symlink(project.target(), project.root.join("../target"))?;
    run(build(project, "build").env("CARGO_TARGET_DIR", "./../target"), true);
    says(&run(&mut project.program("app"), true), &["iota on cpu: Embedded"]);
    Ok(())
}

pub fn headers_outside_the_crate(project: &Project) -> Outcome {
    let outside = project.root.with_file_name("outside");
    let write = |name: &str, value: u32| project.write(&format!("../outside/{name}"), &format!("#define V {value}\n"));
    write("first/other.h", 0);
    write("second/value.h", 1);
    let folders = format!("{:?}, {:?}", outside.join("first"), outside.join("second"));
    let options = format!("include_dirs({folders}), preamble = \"#include <value.h>\", block = 1");
    rewrite(
        project,
        &format!("#[hip_kernel({options})] pub unsafe fn k(x: &mut [u32]) {{ hip!(\"x[0] = V;\") }}"),
        "let mut x = stream.zeros(1)?; unsafe { kernels::k(stream.over(1), &mut x)? }; print!(\"{}\", x.to_vec()?[0])",
    );
    run(&mut build(project, "build"), true);
    assert_eq!(run(&mut project.program("app"), true), "1");
    for (name, value) in [("second/value.h", 2), ("first/value.h", 3)] {
        write(name, value);
        says(&run(&mut project.program("app"), false), &[name]);
        assert_eq!(run(project.program("app").env_remove("CXX"), true), value.to_string());
        run(&mut build(project, "build"), true);
        assert_eq!(run(&mut project.program("app"), true), value.to_string());
    }
    // As on the machine that it is deployed to.
    std::fs::remove_dir_all(outside)?;
    assert_eq!(run(&mut project.program("app"), true), "3");
    Ok(())
}

pub fn variables_are_checked_by_type(project: &Project) -> Outcome {
    rewrite(
        project,
        r#"#[hip_kernel(preamble = "__constant__ float gain;", block = 1)]
        pub unsafe fn k(x: &mut [f32]) { hip!("x[0] = gain;") }"#,
        r#"let kernel = kernels::k::kernel();
        kernel.global::<f32>(stream.device(), "gain")?.write(&stream, &[2.5])?;
        let mut x = stream.zeros(1)?;
        unsafe { kernels::k(stream.over(1), &mut x)? };
        println!("{:?} {}", x.to_vec()?, kernel.global::<i32>(stream.device(), "gain").unwrap_err())"#,
    );
    run(&mut build(project, "build"), true);
    says(&run(&mut project.program("app"), true), &["[2.5]", "`gain`", "`i32`", "`float`"]);
    Ok(())
}

/// One that lies by columns has a form of its own, and one with odd strides gets the form that takes any.
pub fn tiles_take_any_strides(project: &Project) -> Outcome {
    rewrite(
        project,
        r#"#[hip_kernel(block = 64)]
        pub fn k(a: gpu::Tensor<f32, 2>, mut out: gpu::TensorMut<f32, 2>) {
            for x in gpu::pipeline(a.tiles_down::<16, 32>(0)) { x.row_sum().store(&mut out, [0, 0]); }
        }"#,
        r#"let all = stream.upload(&Vec::from_iter((0..64u8).map(f32::from)))?;
        let mut out = stream.zeros(4)?;
        for strides in [[4, 1], [1, 4], [3, 7]] {
            kernels::k(stream.grid(1), all.tensor_strided([4, 4], strides)?, out.tensor_mut([4, 1])?)?;
            print!("{:?}", out.to_vec()?);
        }"#,
    );
    run(&mut build(project, "build"), true);
    let sums = "[6.0, 22.0, 38.0, 54.0][24.0, 28.0, 32.0, 36.0][42.0, 54.0, 66.0, 78.0]";
    assert_eq!(run(&mut project.program("app"), true), sums);
    Ok(())
}

/// The member `own` embeds its own instance of a kernel of `eager`, which has embedded others, and two programs.
pub fn add_own_instances(project: &Project) {
    let programs = r#"
        fn program() -> hipkern::Program {
            let source = "__constant__ int v; __global__ void a(int* x) { x[0] = v; } __global__ void other() {}";
            hipkern::Program::generated("made.hip", 1, || source.into()).kernel::<(*mut i32,)>("a")
        }
        fn assembly() -> hipkern::Program {
            hipkern::Program::assembly("a.s", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1030\"\ns_endpgm")
        }"#;
    let build = r#"fn main() {
        let [listed, own] = [eager::kernels::eager::kernel::<1>(), eager::kernels::eager::kernel::<7>()];
        let kernels = hipkern::build::Precompile::new().kernel(listed).kernel(own).kernel(own);
        kernels.program(&program()).program(&program().kernel::<()>("other")).program(&assembly()).required().run()
    }"#;
    let main = r#"hipkern::embed!();
    fn main() -> hipkern::Result<()> {
        let stream = hipkern::Device::best()?.stream()?;
        let mut x = stream.zeros(1)?;
        eager::kernels::eager::<1>(stream.grid(1).block(1), &mut x)?;
        print!("{:?}", x.to_vec()?);
        eager::kernels::eager::<7>(stream.grid(1).block(1), &mut x)?;
        print!("{:?}", x.to_vec()?);
        let module = hipkern::Module::new(stream.device(), &program())?;
        module.global::<i32>("v")?.write(&stream, &[9])?;
        unsafe { module.function::<(*mut i32,)>("a")?.launch(stream.grid(1).block(1), (&mut x,))? };
        println!("{:?} {:?}", x.to_vec()?, assembly().compile(&"gfx1030".parse()?)?.origin());
        println!("{}", eager::kernels::eager::<8>(stream.grid(1).block(1), &mut x).unwrap_err());
        println!("{}", program().define("OTHER", 1).compile(stream.device().target()).unwrap_err());
        Ok(())
    }"#;
    project.package("own", "eager", "");
    project.write("own/build.rs", &[programs, build].concat());
    project.write("own/src/main.rs", &[programs, main].concat());
}

pub fn check_own_instances(project: &Project) -> Outcome {
    let printed = run(project.program("own").env("HIPKERN_JIT", "0"), true);
    says(
        &printed,
        &["[1][7][9] Embedded", "`eager<8>` is not embedded", "`Precompile::kernel`", "`Precompile::program`"],
    );
    let executable = project.target().join("debug/own").with_extension(std::env::consts::EXE_EXTENSION);
    let found = hipkern::inspect::code_in(&std::fs::read(executable)?)?;
    let count = |name| found.iter().filter(|found| found.name.as_deref() == Some(name)).count();
    assert_eq!(["k", "eager<1>", "eager<7>", "made.hip", "a.s"].map(count), [3, 3, 3, 3, 1], "once for each arch");
    Ok(())
}

/// The linker takes from an archive only the objects that something refers to.
pub fn an_optimised_static_library(project: &Project) -> Outcome {
    project.edit("app/Cargo.toml", "[dependencies]", "[lib]\ncrate-type = [\"staticlib\"]\n[dependencies]");
    project.edit(
        "Cargo.toml",
        "[profile.other]",
        "[profile.dev.package.app]\nopt-level = 3\ncodegen-units = 256\n[profile.other]",
    );
    let kernel = |name: &str, value: u32| {
        format!("pub mod {name} {{ #[hipkern::hip_kernel] pub fn {name}(x: &mut [u32]) {{ x[0] = {value}; }} }}")
    };
    project.write("app/src/kernels.rs", &[kernel("one", 1), kernel("two", 2), kernel("three", 3)].concat());
    std::fs::remove_file(project.root.join("app/src/main.rs"))?;
    project.write(
        "app/src/lib.rs",
        r#"pub mod kernels;
        #[unsafe(no_mangle)]
        pub extern "C" fn work() {
            let stream = hipkern::Device::best().unwrap().stream().unwrap();
            let mut x = stream.zeros(1).unwrap();
            kernels::two::two(stream.grid(1).block(1), &mut x).unwrap();
            println!("{:?} of {}", x.to_vec().unwrap(), hipkern::kernels().len());
        }"#,
    );
    run(&mut build(project, "build"), true);
    project.write("../main.cpp", "extern \"C\" void work(); int main() { work(); }");
    let built = project.target().join("debug");
    let mut linker = Command::new("c++");
    linker.arg(project.root.with_file_name("main.cpp")).arg(built.join("libapp.a"));
    run(linker.args(["-Wl,--gc-sections", "-ldl", "-pthread", "-o"]).arg(built.join("from-c")), true);
    assert_eq!(run(&mut project.program("from-c"), true), "[2] of 3\n");
    Ok(())
}
