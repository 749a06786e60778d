//! Errors and warnings point into the user's own files.

use hipkern::ErrorKind::Compile;
use hipkern::prelude::*;
use hipkern::{Error, Program, Severity, Vendor};

use crate::kernel;
use crate::support::{Outcome, Trial, compiler_tests, fails, says, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    compiler_tests![
        in_a_rust_file,
        in_a_header,
        after_a_line_directive,
        without_a_line,
        missing_headers,
        a_missing_brace,
        warnings_survive_the_cache
    ]
    .chain(tests![Hiprtc: in_inline_assembly, in_assembly])
}

/// The file, the line, and the text from the column on.
fn place(error: &Error) -> (&str, u32, String) {
    let at = error.diagnostics()[0].location.as_ref().unwrap();
    (&at.file, at.line, at.text.as_ref().unwrap().chars().skip(at.column as usize - 1).collect())
}

const LINE: u32 = line!();
#[hip_kernel]
unsafe fn typo(x: &mut [f32]) {
    hip!(
        r#"
        x[0] = 1;
        x[1] = nope;
        "#
    )
}

#[hip_kernel(preamble = "__device__ int f() { return nada; }")]
unsafe fn on_its_first_line() {
    hip!("")
}

fn in_a_rust_file(target: &Target) -> Outcome {
    let error =
        fails(typo::kernel().compile(target), Compile, &[&format!("could not compile `typo` for {target}\n\nerror: ")]);
    let line = LINE + 6;
    let snippet = format!("  --> {}:{line}:16\n   |\n{line} |         x[1] = nope;\n   |                ^^^^", file!());
    says(&format!("{error:?}"), &[&snippet]);

    let error = on_its_first_line::kernel().compile(target).unwrap_err();
    let at = error.diagnostics()[0].location.as_ref().unwrap();
    let real = include_str!("diagnostics.rs").lines().nth(at.line as usize - 1).unwrap();
    assert!(real[at.column as usize - 1..].starts_with("nada"), "{error}");
    Ok(())
}

fn in_a_header(target: &Target) -> Outcome {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("disk.h"), "\n\nint b = on_disk;")?;
    let program =
        |text| Program::new("k.hip", text).header("sub dir/a.h", "\nint a = in_memory;").include_dir(folder.path());
    let error = program("#include \"sub dir/a.h\"").compile(target).unwrap_err();
    assert_eq!(place(&error), ("sub dir/a.h", 2, "in_memory;".into()));
    let error = program("#include <disk.h>").compile(target).unwrap_err();
    assert_eq!(place(&error), (folder.path().join("disk.h").to_str().unwrap(), 3, "on_disk;".into()));
    Ok(())
}

fn after_a_line_directive(target: &Target) -> Outcome {
    let error = kernel("#line 40 \"src/main.rs\"\n\n\t/*é*/ x[0]=nope;").compile(target).unwrap_err();
    assert_eq!(place(&error), ("src/main.rs", 41, "nope;".into()), "{error}");
    Ok(())
}

fn without_a_line(target: &Target) -> Outcome {
    let undefined =
        Program::new("k.hip", "__device__ float lost(float); __global__ void k(float* x) { *x = lost(1); }");
    fails(undefined.kernel::<(*mut f32,)>("k").compile(target), Compile, &["lost"]);
    if target.vendor() != Vendor::Cpu {
        let greedy = kernel("__shared__ float s[20000]; s[threadIdx.x] = x[0]; __syncthreads(); x[1] = s[n];");
        fails(
            greedy.compile(target),
            Compile,
            &[if target.vendor() == Vendor::Amd { "65536" } else { "too much shared data" }],
        );
    }
    Ok(())
}

fn missing_headers(target: &Target) -> Outcome {
    let error = fails(Program::new("k", "#include <no/such.h>").compile(target), Compile, &["`include_dirs`"]);
    assert_eq!(error.missing_header(), Some("no/such.h"));
    let error = kernel("nope; // k<<<1, 1>>>()").compile(target).unwrap_err();
    assert!(error.missing_header().is_none());
    Ok(())
}

fn a_missing_brace(target: &Target) -> Outcome {
    let program = Program::new("k.hip", "#include \"a.h\"\n__global__ void k() {}").kernel::<()>("k");
    let error =
        program.header("a.h", "// {\n__device__ char f() { if (1) { return '}'; }").compile(target).unwrap_err();
    assert_eq!(place(&error), ("a.h", 2, "{ if (1) { return '}'; }".into()), "{error}");
    Ok(())
}

fn warnings_survive_the_cache(target: &Target) -> Outcome {
    let program = kernel(&format!("x[{}] = n / 0;", fastrand::u32(..)));
    let (first, second) = (program.compile(target)?, program.compile(target)?);
    let warning = &second.warnings()[0];
    assert_eq!((warning.severity, warning.location.as_ref().unwrap().line), (Severity::Warning, 2));
    assert_eq!((first.warnings(), second.origin()), (second.warnings(), hipkern::Origin::Cache));
    Ok(())
}

fn in_inline_assembly() -> Outcome {
    let error = kernel("asm volatile(\"bogus_op v0\");").compile(&target("gfx90a")).unwrap_err();
    says(&error.to_string(), &["invalid instruction"]);
    Ok(())
}

fn in_assembly() -> Outcome {
    let program = Program::assembly("bad.s", ".text\n  s_mov_b32 s0, VALUE\n  bogus_op v0\n").define("VALUE", 1);
    let error = fails(program.compile(&target("gfx90a")), Compile, &["invalid instruction"]);
    assert_eq!(place(&error), ("bad.s", 3, "bogus_op v0".into()));
    fails(
        program.define("VALUE", "x,y").compile(&target("gfx90a")),
        hipkern::ErrorKind::InvalidInput,
        &["only integers"],
    );
    Ok(())
}
