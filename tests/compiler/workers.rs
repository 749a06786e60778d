//! A compiler's crash, exit or hang is an error, and the next compile works.

use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use hipkern::ErrorKind::{CompilerFailed, InvalidInput, Timeout};
use hipkern::prelude::*;
use hipkern::{Program, Settings};

use crate::cache::wrapper;
use crate::support::{
    Child, LIBRARY, Outcome, Scenario, TEMPORARY, Trial, eventually, fails, knows, says, target, tests, trial_if,
};
use crate::{fresh, kernel};

pub fn tests() -> impl Iterator<Item = Trial> {
    let wmma = trial_if(knows("gfx1201"), "workers::ordinary_source_that_aborts", || {
        says(&Child::new("wmma").run(), &["Cannot select"]);
        Ok(())
    });
    tests![LIBRARY.0 => a_hang_is_an_error, an_orphan_cleans_up, deep_expressions, an_unusable_tmpdir, bad_variables]
        .chain(tests![Hiprtc: deaths_are_errors])
        .chain(tests![Cxx: workers_are_reused, workers_end_with_their_parent, warming_up])
        .chain([wmma])
}

pub const SCENARIOS: [Scenario; 7] = [
    ("wmma", wmma),
    ("deaths", deaths),
    ("hang", hang),
    ("deep", deep),
    ("error", error),
    ("three", three),
    ("warm", warm),
];

fn wmma() -> Outcome {
    let types = "typedef _Float16 halves __attribute__((ext_vector_type(16))); typedef float sums __attribute__((ext_vector_type(8)));";
    let program = kernel(&format!(
        "{types} *(sums*)x = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(*(halves*)x, *(halves*)x, *(sums*)x);"
    ));
    print!("{}", fails(program.compile(&target("gfx1201")), CompilerFailed, &["the compiler died"]));
    program.compile(&target("gfx1100"))?;
    Ok(())
}

fn deaths() -> Outcome {
    let gfx = target("gfx90a");
    let unknown = Program::new(
        "k",
        "__device__ int f(int, int) __asm(\"llvm.amdgcn.permlane16.no.such\"); __global__ void k(int* x) { *x = f(1, 2); }",
    );
    assert!(unknown.compile(&gfx).is_err());
    fails(kernel("#pragma clang __debug crash").compile(&gfx), CompilerFailed, &["the compiler died (signal"]);
    fails(
        kernel("").flag("-mllvm").flag("-no-such-option").compile(&gfx),
        CompilerFailed,
        &["exit status: 1", "no-such-option"],
    );
    fresh().compile(&gfx)?;

    Ok(())
}

/// Source that no compiler gets to the end of.
pub fn endless() -> String {
    let doubling: String = (0..40).map(|i| format!("#define A{} A{i} A{i}\n", i + 1)).collect();
    format!("#define A0\n{doubling}A40")
}

fn hang() -> Outcome {
    let arch = target(LIBRARY.1);
    let mut settings = Settings::current()?;
    settings.compile_timeout = Duration::from_secs(std::env::var("SECONDS")?.parse()?);
    settings.clone().apply();
    fails(kernel(&endless()).compile(&arch), Timeout, &["1s", "HIPKERN_COMPILE_TIMEOUT"]);
    settings.compile_timeout = Duration::MAX;
    settings.apply();
    fresh().compile(&arch)?;
    Ok(())
}

/// Also, nothing reaches standard error, and nothing stays in the temporary folder.
fn leaves_nothing(child: Child) -> Outcome {
    let temp = tempfile::Builder::new().prefix("with space é").tempdir()?;
    child.env(TEMPORARY, temp.path()).run();
    eventually(|| fs::read_dir(temp.path()).unwrap().next().is_none());
    Ok(())
}

fn deaths_are_errors() -> Outcome {
    leaves_nothing(Child::new("deaths"))
}

fn a_hang_is_an_error() -> Outcome {
    leaves_nothing(Child::new("hang").env("SECONDS", "1"))
}

/// The worker is at work when it has made a folder of its own inside the one that it was given.
fn an_orphan_cleans_up() -> Outcome {
    let temp = tempfile::tempdir()?;
    let inside =
        |folder: &Path| Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten().map(|found| found.path()));
    let mut parent =
        Child::new("hang").env("SECONDS", "100").env("HIPKERN_CACHE_DIR", "off").env(TEMPORARY, temp.path()).spawn();
    eventually(|| inside(temp.path()).iter().flat_map(|worker| inside(worker)).any(|job| job.join("library").exists()));
    parent.kill().and(parent.wait())?;
    eventually(|| inside(temp.path()).is_empty());
    Ok(())
}

fn deep() -> Outcome {
    let program = kernel(&format!("x[0] = {}{};", "x[1] + ".repeat(3000), fastrand::u32(..)));
    thread::Builder::new().stack_size(256 << 10).spawn(move || program.compile(&target(LIBRARY.1)))?.join().unwrap()?;
    let unknown = if cfg!(windows) { "sm_999" } else { "gfx9999" };
    fails(kernel("").compile(&target(unknown)), hipkern::ErrorKind::NoCompiler, &["does not know"]);
    Ok(())
}

fn deep_expressions() -> Outcome {
    for workers in ["1", "0"] {
        Child::new("deep").env("HIPKERN_WORKERS", workers).run();
    }
    Ok(())
}

fn error() -> Outcome {
    let error = fresh().compile(&target(LIBRARY.1)).unwrap_err();
    print!("{:?}: {error}", error.kind());
    Ok(())
}

fn an_unusable_tmpdir() -> Outcome {
    for workers in ["1", "0"] {
        says(
            &Child::new("error").env(TEMPORARY, "/no/such").env("HIPKERN_WORKERS", workers).run(),
            &["CompilerFailed", &format!("no{}such", std::path::MAIN_SEPARATOR), &format!("set {TEMPORARY}")],
        );
    }
    Ok(())
}

fn bad_variables() -> Outcome {
    for name in ["HIPKERN_JIT", "HIPKERN_WORKERS", "HIPKERN_CACHE_SIZE", "HIPKERN_COMPILE_TIMEOUT"] {
        says(&Child::new("error").env(name, "-2").run(), &[&format!("{InvalidInput:?}: {name} is `-2`; set it to")]);
    }
    says(&Child::new("error").env("HIPKERN_JIT", "0").run(), &["NoCompiler", "HIPKERN_JIT=0"]);
    Ok(())
}

fn three() -> Outcome {
    (0..3).try_for_each(|_| fresh().compile(&target("cpu")).map(drop))?;
    Ok(())
}

fn workers_are_reused() -> Outcome {
    let folder = tempfile::tempdir()?;
    let pids = folder.path().join("pids");
    let child =
        Child::new("three").env("CXX", wrapper(folder.path(), "echo $PPID >> \"$PIDS\"")).env("PIDS", &pids).spawn();
    let parent = child.id().to_string();
    Child::finish(child);
    let pids = fs::read_to_string(pids)?;
    let pids: Vec<_> = pids.lines().collect();
    assert!(pids == [pids[0]; 3] && pids[0] != parent, "{pids:?}");
    Ok(())
}

fn workers_end_with_their_parent() -> Outcome {
    let folder = tempfile::tempdir()?;
    let (pids, compiler) = (folder.path().join("pids"), wrapper(folder.path(), "echo $PPID $$ > \"$PIDS\"; sleep 100"));
    let mut parent = Child::new("three").env("CXX", compiler).env("PIDS", &pids).spawn();
    eventually(|| fs::read_to_string(&pids).is_ok_and(|text| text.ends_with('\n')));
    parent.kill().and(parent.wait())?;
    for pid in fs::read_to_string(&pids)?.split_whitespace() {
        eventually(|| fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, |stat| stat.contains(") Z ")));
    }
    Ok(())
}

fn warm() -> Outcome {
    let mut seen = Vec::new();
    // This program has kernels that are wrong on purpose.
    assert!(Device::open("cpu")?.warm_up(|progress| seen.push(progress)).is_err());
    let supported = hipkern::kernels().iter().filter(|kernel| kernel.supports(&target("cpu"))).count();
    assert!(supported < hipkern::kernels().len() && seen.iter().any(|progress| progress.kernel.name() == "votes"));
    assert!(
        seen.iter().map(|progress| (progress.done, progress.total)).eq((1..=supported).map(|done| (done, supported)))
    );

    let mut settings = Settings::current()?;
    settings.jit = false;
    settings.apply();
    Ok(crate::kernels::votes::kernel().load(&Device::open("cpu")?)?)
}

fn warming_up() -> Outcome {
    Child::new("warm").run();
    Ok(())
}
