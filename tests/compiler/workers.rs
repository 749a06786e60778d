//! A compiler's crash, exit or hang is an error, and the next compile works.

use std::time::{Duration, Instant};
use std::{fs, thread};

use hipkern::ErrorKind::{CompilerFailed, InvalidInput, Timeout};
use hipkern::prelude::*;
use hipkern::{Program, Settings};

use crate::cache::wrapper;
use crate::support::{Child, Outcome, Scenario, Trial, fails, knows, says, target, tests, trial_if};
use crate::{fresh, kernel};

pub fn tests() -> impl Iterator<Item = Trial> {
    let wmma = trial_if(knows("gfx1201"), "workers::ordinary_source_that_aborts", || {
        says(&Child::new("wmma").run(), &["Cannot select"]);
        Ok(())
    });
    tests![Hiprtc: deaths_are_errors, deep_expressions, an_unusable_tmpdir, bad_variables]
        .chain(tests![Cxx: workers_are_reused, workers_end_with_their_parent, warming_up])
        .chain([wmma])
}

pub const SCENARIOS: [Scenario; 6] =
    [("wmma", wmma), ("deaths", deaths), ("deep", deep), ("error", error), ("three", three), ("warm", warm)];

/// Waits until `done`, which must come about.
#[track_caller]
pub fn eventually(done: impl Fn() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < Duration::from_secs(60));
        thread::sleep(Duration::from_millis(10));
    }
}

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

    let mut settings = Settings::current()?;
    settings.compile_timeout = Duration::from_secs(1);
    settings.clone().apply();
    let doubling: String = (0..40).map(|i| format!("#define A{} A{i} A{i}\n", i + 1)).collect();
    fails(kernel(&format!("#define A0\n{doubling}A40")).compile(&gfx), Timeout, &["1s", "HIPKERN_COMPILE_TIMEOUT"]);
    settings.compile_timeout = Duration::MAX;
    settings.apply();
    fresh().compile(&gfx)?;
    Ok(())
}

/// Also, nothing reaches standard error, and nothing stays in the temporary folder.
fn deaths_are_errors() -> Outcome {
    let temp = tempfile::Builder::new().prefix("with space é").tempdir()?;
    Child::new("deaths").env("TMPDIR", temp.path()).run();
    eventually(|| fs::read_dir(temp.path()).unwrap().next().is_none());
    Ok(())
}

fn deep() -> Outcome {
    let program = kernel(&format!("x[0] = {}{};", "x[1] + ".repeat(3000), fastrand::u32(..)));
    thread::Builder::new().stack_size(256 << 10).spawn(move || program.compile(&target("gfx90a")))?.join().unwrap()?;
    fails(kernel("").compile(&target("gfx9999")), hipkern::ErrorKind::NoCompiler, &["does not know"]);
    Ok(())
}

fn deep_expressions() -> Outcome {
    for workers in ["1", "0"] {
        Child::new("deep").env("HIPKERN_WORKERS", workers).run();
    }
    Ok(())
}

fn error() -> Outcome {
    let error = fresh().compile(&target("gfx90a")).unwrap_err();
    print!("{:?}: {error}", error.kind());
    Ok(())
}

fn an_unusable_tmpdir() -> Outcome {
    for workers in ["1", "0"] {
        says(
            &Child::new("error").env("TMPDIR", "/no/such").env("HIPKERN_WORKERS", workers).run(),
            &["CompilerFailed", "/no/such", "set TMPDIR"],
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
