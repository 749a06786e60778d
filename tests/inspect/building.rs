//! `HIPKERN_DUMP` and budgets, at run time and in a build script.

use std::fs;
use std::path::Path;

use hipkern::inspect::code_in;
use hipkern::{Origin, Program};

use crate::kernels::tiled;
use crate::support::{Child, Outcome, Scenario, Trial, says, target, tests};

pub const SCENARIOS: &[Scenario] = &[("compile", compile), ("build", build)];

pub fn tests() -> impl Iterator<Item = Trial> {
    tests![Hiprtc: dumps_are_written_once, bad_dump_settings_are_errors, a_build_dumps_and_holds_to_budgets]
}

fn compile() -> Outcome {
    let named = Program::new("../a/b c.hip", "__global__ void k() {}");
    let done = tiled::kernel().compile(&target("gfx90a")).and_then(|_| named.compile(&target("gfx90a:xnack+")));
    done.err().inspect(|error| println!("{error}"));
    Ok(())
}

fn build() -> Outcome {
    hipkern::build::Precompile::new().run();
    Ok(())
}

/// The names in `folder`, without their hashes.
fn names(folder: &Path) -> Vec<String> {
    let plain = |name: String| name.split_once('-').map(|(stem, rest)| format!("{stem}{}", &rest[8..])).unwrap();
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|file| plain(file.unwrap().file_name().into_string().unwrap())).collect();
    names.sort();
    names
}

fn dumps_are_written_once() -> Outcome {
    let folder = tempfile::tempdir()?;
    let dump = folder.path().join("new");
    let run = |kinds| Child::new("compile").env("HIPKERN_DUMP", &dump).env("HIPKERN_DUMP_KINDS", kinds).run();
    assert_eq!(run("isa"), "");
    assert_eq!(names(&dump), ["a_b_c_hip.gfx90a_xnack+.s", "tiled.gfx90a.s"]);

    let first: Vec<_> = fs::read_dir(&dump)?.map(|file| file.unwrap().path()).collect();
    for file in &first {
        says(&fs::read_to_string(file)?, &["s_endpgm"]);
        fs::write(file, "kept")?;
    }
    assert_eq!(run(""), "");
    assert!(first.iter().all(|file| fs::read(file).is_ok_and(|text| text == b"kept")));
    let endings: Vec<_> =
        names(&dump).iter().filter_map(|name| name.strip_prefix("tiled.gfx90a.")).map(String::from).collect();
    assert!(
        endings == ["hip", "ll", "s", "txt"] || (!crate::has_rocm_6() && endings == ["hip", "s", "txt"]),
        "{endings:?}"
    );
    Ok(())
}

fn bad_dump_settings_are_errors() -> Outcome {
    let file = tempfile::NamedTempFile::new()?;
    says(&Child::new("compile").env("HIPKERN_DUMP", file.path()).run(), &["cannot write in", "set HIPKERN_DUMP"]);
    says(&Child::new("compile").env("HIPKERN_DUMP_KINDS", "isa,sass").run(), &["`isa,sass`", "source, ir, isa"]);
    Ok(())
}

fn a_build_dumps_and_holds_to_budgets() -> Outcome {
    let (out, dump) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let script = |archs| Child::new("build").env("OUT_DIR", out.path()).env("HIPKERN_ARCHS", archs);
    let said = script("gfx1030").env("HIPKERN_DUMP", dump.path()).env("HIPKERN_DUMP_KINDS", "resources").run();
    assert!(!said.contains("cargo::error"), "{said}");
    says(&said, &["rerun-if-env-changed=HIPKERN_DUMP"]);
    assert_eq!(names(dump.path()), ["root.gfx1030.txt", "tiled.gfx1030.txt"]);

    let found = code_in(&[b"hipkernE", &fs::read(out.path().join("hipkern-kernels.bin"))?[..], b"more"].concat())?;
    let mut found: Vec<_> = found.iter().map(|found| (found.name.as_deref(), found.code.origin())).collect();
    found.sort_by_key(|(name, _)| *name);
    assert_eq!(found, [(Some("root"), Origin::Embedded), (Some("tiled"), Origin::Embedded)]);

    let said = script("gfx90a").run();
    says(&said, &["cargo::error=`crowded` is over its budget", "inspect/kernels.rs:", "compiling for gfx90a"]);
    assert!(!said.contains("tiled"), "{said}");
    Ok(())
}
