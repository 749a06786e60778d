//! Input that a compiler would crash on or misread is refused, with the cause.

use hipkern::ErrorKind::{Compile, InvalidInput};
use hipkern::Program;
use hipkern::prelude::*;

use crate::kernel;
use crate::support::{Outcome, Trial, compiler_tests, fails, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    compiler_tests![awkward_but_valid, endless_includes].chain(tests![Hiprtc: text_stays_text, limits])
}

fn awkward_but_valid(target: &Target) -> Outcome {
    Program::new("empty", "").header("empty.h", "").compile(target)?;
    let text = "\u{feff}#include \"empty.h\"\r\n#include \"bom.h\"\nstatic_assert(sizeof(TEXT) == 25 && TWICE(2) == 4, \"\"); // \\";
    let program = Program::new("a \"name\"\n", text).header("empty.h", "").header("bom.h", b"\xef\xbb\xbf// \xe9\n");
    program
        .define("TEXT", "\"--offload-arch=gfx0 // x\"")
        .define("__ALSO", "--offload-arch=gfx0")
        .flag("-DTWICE(x)=x*2")
        .compile(target)?;
    Ok(())
}

fn text_stays_text() -> Outcome {
    let refused = |program: Program, words| fails(program.compile(&target("gfx90a")), InvalidInput, &[words]);
    refused(kernel("x[0] = 1;\0"), "NUL character at k.hip:2");
    for name in ["../../escape.h", "a/../../escape.h", "/tmp/escape.h", "", "a\"b.h", "a\\b.h"] {
        refused(kernel("").header(name, "int x;"), "without `..`");
    }
    for value in ["1\nint x;", "1 \\", "1 /* open"] {
        refused(kernel("").define("A", value), "must end with its line");
    }
    refused(kernel("").define("A B", 1), "one C identifier");
    refused(kernel("").std("c++17 -x"), "not a language level");
    refused(kernel("").flag("--offload-arch=gfx1030"), "remove the flag");
    refused(kernel("").flag("-mllvm"), "needs a value");
    refused(Program::generated("panics", fastrand::u64(..), || std::panic::resume_unwind(Box::new(()))), "panicked");
    fails(kernel("").flag("--no-such-flag").compile(&target("gfx90a")), Compile, &["--no-such-flag"]);
    fails(Program::from_file("/no/such.hip"), InvalidInput, &["cannot read /no/such.hip"]);
    Ok(())
}

fn limits() -> Outcome {
    let gfx = target("gfx90a");
    fails(Program::new("big", vec![b' '; (64 << 20) + 1]).compile(&gfx), InvalidInput, &["the limit is 64 MiB"]);
    let chain = |depth: usize| {
        let link = |program: Program, i| program.header(format!("{i}.h"), format!("#include \"{}.h\"", i + 1));
        (1..depth).fold(Program::new("k", "#include \"1.h\"").header(format!("{depth}.h"), ""), link)
    };
    chain(120).compile(&gfx)?;
    fails(chain(5000).compile(&gfx), InvalidInput, &["more than 128 other files"]);
    fails(Program::new("k", "#include \"/dev/zero\"").compile(&gfx), InvalidInput, &["not a regular file"]);
    Ok(())
}

fn endless_includes(target: &Target) -> Outcome {
    fails(Program::new("k", "#include \"a.h\"").header("a.h", "#include \"a.h\"").compile(target), Compile, &["a.h"]);
    Ok(())
}
