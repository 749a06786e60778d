//! Cached code is never older than a file that the compiler read.

use std::fs;
use std::path::Path;

use hipkern::{Origin, Program};

use crate::kernel;
use crate::support::{Child, Need, Outcome, Scenario, Trial, target, trial_if};

pub fn tests() -> impl Iterator<Item = Trial> {
    let compilers = [(Need::Hiprtc, "gfx90a"), (Need::Nvrtc, "sm_90"), (Need::Cxx, "cpu")];
    let on_each = compilers.map(|(need, arch)| {
        trial_if(need.is_met(), format!("headers::however_they_are_named [{arch}]"), || however_they_are_named(arch))
    });
    let others = [
        trial_if(Need::Cxx.is_met(), "headers::found_through_cpath", found_through_cpath),
        trial_if(Need::Cxx.is_met(), "headers::included_by_the_assembler", included_by_the_assembler),
    ];
    on_each.into_iter().chain(others)
}

pub const SCENARIOS: [Scenario; 1] = [("from cpath", from_cpath)];

fn write(root: &Path, name: &str, text: &str) {
    let path = root.join(name);
    fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
}

/// `change` must change the code of `program`, which is cached before and after.
#[track_caller]
fn is_seen(program: &Program, arch: &str, change: impl FnOnce()) {
    let compile = || program.compile(&target(arch)).unwrap();
    let before = compile();
    assert_eq!(compile().origin(), Origin::Cache);
    change();
    assert!(compile().bytes() != before.bytes());
    assert_eq!(compile().origin(), Origin::Cache);
}

fn however_they_are_named(arch: &str) -> Outcome {
    let root = tempfile::Builder::new().prefix("my #1 ").tempdir()?;
    let root = root.path();
    write(root, "second/outer.h", "#include \"../deep/inner.h\"");
    for name in ["second/by_macro.h", "deep/inner.h", "apart/absolute.h", "apart/real.h"] {
        write(root, name, "#define VALUE 1");
    }
    let program = |include: &str| {
        let program = kernel(&format!("\n{include}\nx[0] = VALUE;")).kernel::<(*mut f32, i32)>("k");
        program.include_dir(root.join("first")).include_dir(root.join("second"))
    };
    let direct = program("#include <outer.h>");
    is_seen(&direct, arch, || write(root, "deep/inner.h", "#define VALUE 2"));
    is_seen(&direct, arch, || write(root, "first/outer.h", "#define VALUE 3"));

    let computed = program("#define TEXT(x) #x\n#include TEXT(by_macro.h)");
    is_seen(&computed, arch, || write(root, "second/by_macro.h", "#define VALUE 4"));
    is_seen(&computed, arch, || write(root, "first/by_macro.h", "#define VALUE 5"));

    let absolute = program("#include WHERE").define("WHERE", format!("{:?}", root.join("apart/absolute.h")));
    is_seen(&absolute, arch, || write(root, "apart/absolute.h", "#define VALUE 6"));

    let optional = program("#if __has_include(<maybe.h>)\n#define VALUE 7\n#else\n#define VALUE 8\n#endif");
    is_seen(&optional, arch, || write(root, "second/maybe.h", ""));

    let wrapped =
        program("#define HAS(x) __has_include(x)\n#if HAS(<late.h>)\n#define VALUE 9\n#else\n#define VALUE 0\n#endif");
    let code = || wrapped.compile(&target(arch));
    let before = code()?;
    write(root, "second/late.h", "");
    assert!(code()?.bytes() != before.bytes());

    #[cfg(unix)]
    {
        let link = root.join("second/link.h");
        std::os::unix::fs::symlink("../apart/real.h", &link)?;
        is_seen(&program("#include <link.h>"), arch, || {
            fs::remove_file(&link).and_then(|()| std::os::unix::fs::symlink("../apart/absolute.h", &link)).unwrap();
        });
    }
    Ok(())
}

fn from_cpath() -> Outcome {
    let program = kernel("\n#include <value.h>\nx[0] = VALUE;").kernel::<(*mut f32, i32)>("k");
    print!("{:?}", program.compile(&target("cpu"))?.bytes());
    Ok(())
}

/// The same relative path names another folder, from elsewhere.
fn found_through_cpath() -> Outcome {
    let root = tempfile::tempdir()?;
    let code = |folder: &str, value: u32| {
        write(root.path(), &format!("{folder}/include/value.h"), &format!("#define VALUE {value}"));
        let mut child = Child::new("from cpath").env("CPATH", "include");
        child.0.current_dir(root.path().join(folder));
        child.run()
    };
    let codes = [code("a", 1), code("b", 2), code("b", 3), code("a", 1)];
    assert!(codes[0] != codes[1] && codes[1] != codes[2] && codes[0] == codes[3]);
    Ok(())
}

fn included_by_the_assembler() -> Outcome {
    let root = tempfile::tempdir()?;
    let path = root.path().join("table.bin");
    let assembly = format!(".pushsection .rodata; table: .incbin {path:?}; .popsection");
    let source =
        format!("asm({assembly:?}); extern \"C\" char table[]; __global__ void k(char* x) {{ *x = table[0]; }}");
    let program = Program::new("k.hip", source).kernel::<(*mut i8,)>("k");
    for text in ["the first table", "the other table"] {
        fs::write(&path, text)?;
        assert!(program.compile(&target("cpu"))?.bytes().windows(text.len()).any(|bytes| bytes == text.as_bytes()));
    }
    Ok(())
}
