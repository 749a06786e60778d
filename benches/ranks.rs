//! Many processes that start at once on one cache: `cargo bench --bench ranks`. It needs only a C++ compiler, on Linux.
//!
//! Each rank of a real job has a core. So that a small machine can stand for that, the compiler here is a script that
//! sleeps for a second and refuses, or sleeps and then runs the real one.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use hipkern::{Program, Settings, inspect};

const RANKS: usize = 64;

fn rank() -> Result<(), Box<dyn Error>> {
    let program = Program::new("k.hip", "__global__ void k(float* x) { x[0] = 1; }").kernel::<(*mut f32,)>("k");
    program.compile(&"cpu".parse()?)?;
    Ok(())
}

/// Starts `ranks` processes with `variables`, and prints what that took.
fn job(name: &str, ranks: usize, folder: &Path, variables: &[(&str, &str)]) -> Result<(), Box<dyn Error>> {
    fs::write(folder.join("calls"), "")?;
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("rank").current_dir(folder).stderr(Stdio::null());
    command.env("CXX", format!("sh '{}/compiler'", folder.display()));
    command.env("HIPKERN_CACHE_DIR", "cache").envs(variables.iter().copied());
    let start = Instant::now();
    let mut succeeded = 0;
    for mut child in (0..ranks).map(|_| command.spawn()).collect::<Result<Vec<_>, _>>()? {
        succeeded += usize::from(child.wait()?.success());
    }
    let seconds = start.elapsed().as_secs_f64();
    let compiles = fs::read(folder.join("calls"))?.len();
    println!("{name:<24} {succeeded:>2} of {ranks:>2} ranks got code: {seconds:>5.2} s, {compiles:>2} compiles");
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    if std::env::args().any(|argument| argument == "rank") {
        return rank();
    }
    let temporary = tempfile::tempdir()?;
    let folder = temporary.path();
    let script = "case \"$*\" in *unit.cpp*) echo >> \"${0%/*}/calls\"; sleep 1;; esac\n\
                  [ -z \"$REFUSE\" ] || { echo 'error: refused' >&2; exit 1; }\n\
                  exec c++ \"$@\"\n";
    fs::write(folder.join("compiler"), script)?;

    for ranks in [1, 8, RANKS] {
        job("the compile fails", ranks, folder, &[("REFUSE", "1")])?;
    }
    job("an empty cache", 1, folder, &[("HIPKERN_CACHE_DIR", "other")])?;
    job("an empty cache", RANKS, folder, &[])?;
    job("a full cache", RANKS, folder, &[])?;

    let mut settings = Settings::current()?;
    settings.cache_dir = Some(folder.join("cache"));
    settings.apply();
    inspect::export_cache(folder.join("bundle"))?;
    job("a bundle", RANKS, folder, &[("HIPKERN_BUNDLE", "bundle"), ("HIPKERN_JIT", "0")])
}
