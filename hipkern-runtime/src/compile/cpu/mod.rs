//! The host's C++ compiler, for the CPU device.

mod build;
mod instrument;
mod link;
mod loops;
mod rewrite;
mod shared;
mod steps;

use std::env;

use super::compiler::{Compiler, Export, Install};
use super::job::{Job, Outcome, Output, Task};
use super::scratch::Scratch;
use super::toolchain::include_variables;
use crate::error::{Error, Result, bail, error};
use crate::locate::env_paths;
use crate::program::{Entry, EntryKind, Options};
use crate::target::Target;
use crate::target::cpu::kernel_pointer;

pub(super) struct Cpu;

const ARGUMENTS: [&str; 18] = [
    "-O2",
    "-nostdinc",
    "-fPIC",
    "-fvisibility=hidden",
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-strict-aliasing",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fstack-clash-protection",
    // shared.rs follows what each kernel reaches.
    "-ffunction-sections",
    "-fdata-sections",
    // These three check divisions, and nothing else: see `hipkern/cpu/undefined.h`.
    "-fwrapv",
    "-fsanitize=integer-divide-by-zero,signed-integer-overflow",
    "-fno-sanitize-recover=integer-divide-by-zero",
    "-Wno-register",
    "-Wno-attributes",
    "-Wno-psabi",
];

/// The first reorders as AMD's compiler does, and keeps NaNs and infinities. The linker must not see it, or it would
/// add code that has the whole process flush subnormals. The others keep clang from splitting a call of `fma`.
const FAST_MATH: [&str; 3] = ["-funsafe-math-optimizations", "-fno-builtin-fma", "-fno-builtin-fmaf"];

impl Compiler for Cpu {
    fn variables(&self) -> &'static [&'static str] {
        &["CXX", "CPATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "LIBRARY_PATH"]
    }

    fn find(&self) -> Result<Install> {
        if !cfg!(target_os = "linux") {
            bail!(NoCompiler, "the CPU device needs Linux; use a GPU");
        }
        let on_path = |name: &str| match name.contains('/') {
            true => std::path::absolute(name).ok().filter(|path| path.is_file()),
            false => env_paths("PATH").into_iter().map(|folder| folder.join(name)).find(|path| path.is_file()),
        };
        let cxx = env::var("CXX").unwrap_or_default();
        // `CXX` is a path, which may have spaces, or a command such as `ccache g++`.
        let mut words = shlex::Shlex::new(&cxx);
        let (compiler, words) = match (on_path(&cxx), words.next()) {
            (Some(compiler), _) => (Some(compiler), Vec::new()),
            (None, Some(first)) => (on_path(&first), words.collect()),
            (None, None) => (["c++", "g++", "clang++"].into_iter().find_map(on_path), Vec::new()),
        };
        let Some(compiler) = compiler else {
            let tried =
                if cxx.trim().is_empty() { "c++, g++ and clang++ are".into() } else { format!("CXX, `{cxx}`, is") };
            bail!(NoCompiler, "the CPU device needs a C++ compiler, and {tried} not on PATH. Install g++, or set CXX");
        };
        let parts = Vec::from_iter(words.first().and_then(|wrapped: &String| on_path(wrapped)));
        Ok(Install { compiler, words, parts, variable_dirs: include_variables(), ..Install::default() })
    }

    fn arguments(&self, options: &Options, _: &Target) -> Vec<String> {
        let level = format!("-std={}", options.std.replace("c++14", "c++17"));
        let reorders = FAST_MATH.into_iter().filter(|_| options.fast_math);
        [level].into_iter().chain(reorders.chain(ARGUMENTS).map(String::from)).collect()
    }

    fn export(&self, entry: &Entry, label: &str) -> Export {
        let name = &entry.name;
        Export::Line(match entry.kind {
            EntryKind::Kernel => {
                format!("HIPKERN_CPU_ENTRY({label}, {name}) HIPKERN_CPU_KERNEL({}, {name})", kernel_pointer(label))
            }
            _ => format!("HIPKERN_CPU_ENTRY({label}, {name})"),
        })
    }

    fn symbol(&self, _: &Entry, label: &str, _: &Output) -> Option<String> {
        Some(label.to_owned())
    }

    fn lacks_ir(&self) -> Error {
        error!(Unsupported, "this C++ compiler does not write it; set CXX to clang++")
    }

    fn silence_means(&self) -> &'static str {
        "CXX names something that is no C++ compiler"
    }

    fn is_library(&self) -> bool {
        false
    }

    fn run(&self, job: &Job, scratch: &Scratch) -> Result<Outcome, String> {
        match &job.task {
            Task::Compile(unit) => build::run(job, unit, scratch),
            _ => Err("the CPU's compiler has no such task".into()),
        }
    }
}
