//! A header is the one that a compiler would find, and its text, however it is named or saved.

use std::fs;
use std::path::Path;

use hipkern::ErrorKind::Compile;
use hipkern::{Program, Target};

use crate::support::{Outcome, Trial, compiler_tests, fails};

pub fn tests() -> impl Iterator<Item = Trial> {
    let on_unix = compiler_tests![links_lead_where_the_system_says].filter(|_| cfg!(unix));
    compiler_tests![a_header_is_read_once, a_header_may_be_saved_in_any_way, a_false_if_decides_nothing].chain(on_unix)
}

fn write(root: &Path, files: &[(&str, &[u8])]) {
    for (name, bytes) in files {
        fs::create_dir_all(root.join(name).parent().unwrap()).and_then(|()| fs::write(root.join(name), bytes)).unwrap();
    }
}

fn a_header_is_read_once(target: &Target) -> Outcome {
    let root = tempfile::tempdir()?;
    let main =
        b"#include \"common.h\"\n#include \"lib/common.h\"\n#include <other.h>\n#include \"sub\\..\\common.h\"\n\
        static_assert(one == 1 && two == 2, \"\");";
    let other = b"#include \"lib/../lib/common.h\"\n#if __has_include(\"lib/k.hip\")\nconstexpr int two = 2;\n#endif";
    let common = b"#pragma once\nconstexpr int one = 1;";
    write(root.path(), &[("lib/k.hip", main), ("lib/common.h", common), ("lib/sub/empty.h", b""), ("other.h", other)]);
    Program::from_file(root.path().join("lib/k.hip"))?.include_dir(root.path()).compile(target)?;
    Ok(())
}

fn links_lead_where_the_system_says(target: &Target) -> Outcome {
    let root = tempfile::tempdir()?;
    let main = b"#include \"link/a.h\"\n#include \"size.h\"\n#include \"../far/inner/a.h\"\nstatic_assert(far == 1 && near == 2, \"\");";
    let files: [(&str, &[u8]); 4] = [
        ("src/k.hip", main),
        ("src/size.h", b"constexpr int near = 2;"),
        ("far/inner/a.h", b"#pragma once\n#include \"../size.h\""),
        ("far/size.h", b"constexpr int far = 1;"),
    ];
    write(root.path(), &files);
    #[cfg(unix)]
    std::os::unix::fs::symlink("../far/inner", root.path().join("src/link"))?;
    Program::from_file(root.path().join("src/k.hip"))?.compile(target)?;
    Ok(())
}

fn a_header_may_be_saved_in_any_way(target: &Target) -> Outcome {
    let root = tempfile::tempdir()?;
    let wide = Vec::from_iter(
        "\u{feff}static_assert(sizeof(\"é\") == 3, \"\");\r\n".encode_utf16().flat_map(u16::to_le_bytes),
    );
    let latin = b"// \xe9\n#ifdef USED\nconstexpr int size = sizeof(\"\xe9\");\n#endif";
    write(root.path(), &[("wide.h", &wide), ("latin.h", latin)]);
    let program = Program::new("k.hip", "#include <wide.h>\n#include <latin.h>").include_dir(root.path());
    program.compile(target)?;
    fails(program.define("USED", 1).compile(target), Compile, &["latin.h:3", "save the file as UTF-8"]);
    Ok(())
}

fn a_false_if_decides_nothing(target: &Target) -> Outcome {
    let source = "#if 0\n#include \"/dev/zero\"\n#endif\n#ifdef OWN_HALF\nstruct __half { short x; };\n#endif\n\
        __global__ void k(__half* x) { x[0] = __hmax_nan(x[1], x[2]); }";
    Ok(Program::new("k.hip", source).compile(target).map(drop)?)
}
