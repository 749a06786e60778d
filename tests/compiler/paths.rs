//! Folders and files with long names, and with names that are not ASCII.

use std::path::PathBuf;
use std::{env, fs};

use hipkern::ErrorKind::{Compile, CompilerFailed};
use hipkern::{Origin, Program};

use crate::kernel;
use crate::support::{Child, Need, Outcome, Scenario, TEMPORARY, Trial, fails, target, trial, trial_if};

pub fn tests() -> impl Iterator<Item = Trial> {
    let compilers = [(Need::Hiprtc, "gfx90a"), (Need::Nvrtc, "sm_90")];
    let on_each = compilers.map(|(need, arch)| trial(need, format!("paths::any_name [{arch}]"), || any_name(arch)));
    let cases = trial_if(cfg!(windows) && Need::Nvrtc.is_met(), "paths::names_in_two_cases", names_in_two_cases);
    on_each.into_iter().chain([cases])
}

pub const SCENARIOS: [Scenario; 1] = [("any name", in_any_folder)];

fn long() -> PathBuf {
    PathBuf::from_iter(vec!["a name of some length, ".repeat(4) + "é"; 4])
}

fn in_any_folder() -> Outcome {
    let arch = target(&env::var("ARCH")?);
    let root = PathBuf::from(env::var("ROOT")?);
    // Western Windows has the first in its code page. The last starts with `\\?\` there.
    for folder in [root.join("café"), root.join("日本 ж"), root.join(long()), fs::canonicalize(&root)?.join("real")]
    {
        let header = folder.join("sub").join("value.h");
        fs::create_dir_all(folder.join("sub"))?;
        let program = kernel("#include <sub/value.h>").include_dir(root.join("absent 日")).include_dir(&folder);

        fs::write(&header, "x[0] = 1;")?;
        assert_eq!(
            [program.compile(&arch)?.origin(), program.compile(&arch)?.origin()],
            [Origin::Compiled, Origin::Cache]
        );
        fs::write(&header, "\nx[0] = nope;")?;
        let error = fails(program.compile(&arch), Compile, &["nope"]);
        let at = error.diagnostics()[0].location.as_ref().unwrap();
        let real = header.to_str().unwrap().trim_start_matches(r"\\?\");
        assert_eq!((PathBuf::from(at.file.trim_start_matches(r"\\?\")), at.line), (real.into(), 2));
    }

    fs::write(root.join("核.hip"), "#include \"日本 ж/é.h\"")?;
    fs::write(root.join("日本 ж/é.h"), "static_assert(sizeof(\"é核\") == 6, \"\");\nint x = nope;")?;
    let error = fails(Program::from_file(root.join("核.hip"))?.compile(&arch), Compile, &["nope"]);
    let at = error.diagnostics()[0].location.as_ref().unwrap();
    assert_eq!((PathBuf::from(&at.file), at.line), (root.join("日本 ж/é.h"), 2));
    Ok(())
}

fn any_name(arch: &str) -> Outcome {
    let root = tempfile::tempdir()?;
    let temp = root.path().join("José 日本");
    let cache = root.path().join("кэш").join(long());
    fs::create_dir(&temp)?;
    let child = Child::new("any name").env("ARCH", arch).env("ROOT", root.path());
    child.env(TEMPORARY, temp).env("HIPKERN_CACHE_DIR", cache).run();
    Ok(())
}

fn names_in_two_cases() -> Outcome {
    let program =
        Program::new("k.hip", "#include \"a.h\"\n#include \"A.h\"").header("a.h", "int a;").header("A.h", "int b;");
    fails(program.compile(&target("sm_90")), CompilerFailed, &["names the same file as another header"]);
    Ok(())
}
