//! Files that have host code.

use std::fs;

use hipkern::ErrorKind::Compile;
use hipkern::inspect::Emit;
use hipkern::{Origin, Program, Target};

use crate::support::{Outcome, Trial, compiler_tests, fails};

const APP: &str = include_str!("../kernels/app/app.cu");
const UTIL: &str = include_str!("../kernels/app/util.h");

pub fn tests() -> impl Iterator<Item = Trial> {
    compiler_tests![
        the_code_is_that_of_a_file_cut_by_hand,
        errors_keep_their_places,
        errors_show_host_code,
        headers_on_disk_are_cut_and_watched
    ]
}

fn with_kernel(program: Program) -> Program {
    program.kernel::<(*mut u32, i32)>("demo::shift<unsigned>")
}

fn the_code_is_that_of_a_file_cut_by_hand(target: &Target) -> Outcome {
    let by_hand = |text: &str| String::from_iter(text.split("/*>*/").map(|part| part.split("/*<*/").next().unwrap()));
    let whole = with_kernel(Program::new("app.cu", APP).header("util.h", UTIL)).compile(target)?;
    let cut = with_kernel(Program::new("app.cu", by_hand(APP)).header("util.h", by_hand(UTIL))).compile(target)?;
    // A static kernel's symbol has a hash of its file, and the CPU's listing has the lines of its checks.
    let instructions = |listing: String| {
        let lines = listing.lines().filter(|line| line.starts_with(['\t', ' ']) && !line.trim_start().starts_with('.'));
        Vec::from_iter(lines.filter(|line| !line.contains("shift")).map(String::from))
    };
    let found = instructions(whole.emit(Emit::Isa)?);
    assert!(found.len() > 10 && found == instructions(cut.emit(Emit::Isa)?));
    let warnings = Vec::from_iter(whole.warnings().iter().map(ToString::to_string));
    assert!(matches!(&warnings[..], [only] if only.contains("'not_installed.h' file not found")), "{warnings:?}");
    Ok(())
}

fn errors_keep_their_places(target: &Target) -> Outcome {
    let source = "#include <vector>\n#include \"lost.h\"\nvoid é() { k<<<1, 1>>>(); } __global__ void k() { nope; }";
    let error =
        fails(Program::new("app.cu", source).compile(target), Compile, &["app.cu:3:51", "nope", "`include_dirs`"]);
    assert_eq!(error.missing_header(), Some("lost.h"));
    Ok(())
}

fn errors_show_host_code(target: &Target) -> Outcome {
    let host = "#include <logging.h>\n#define MAKE(name) inline void name(int n) { CHECK(n > 0); }\nMAKE(positive)
        struct Volume { int n; Logger log; }; inline int twice(int n) { return 2 * n; }
        inline int twice(float x) { return Unknown(x); }\nint main() { return 0; }\n";
    let compile =
        |body: &str| Program::new("app.cu", format!("{host}__global__ void k(int* p) {{ {body} }}")).compile(target);
    compile("int Volume = 3; *p = Volume;")?;
    // The other overload must not take its place.
    fails(compile("*p = twice(0.5f);"), Compile, &["Unknown"]);
    Ok(())
}

fn headers_on_disk_are_cut_and_watched(target: &Target) -> Outcome {
    let folder = tempfile::tempdir()?;
    let program = with_kernel(Program::new("app.cu", APP).include_dir(folder.path()));
    fs::write(folder.path().join("util.h"), "#include \"inner/../inner/all.h\"\n#include \"inner/all.h\"")?;
    fs::create_dir(folder.path().join("inner"))?;
    let header = folder.path().join("inner/all.h");
    fs::write(&header, UTIL)?;
    program.compile(target)?;
    assert_eq!(program.compile(target)?.origin(), Origin::Cache);
    fs::write(&header, UTIL.replace("return 500", "return nope"))?;
    fails(program.compile(target), Compile, &["all.h:28:", "nope"]);
    Ok(())
}
