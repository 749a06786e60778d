//! NVIDIA's compiler, NVRTC.

use std::ffi::c_int;

use super::compiler::{Compiler, Export, Install};
use super::job::{Job, Outcome, Output, Product, Task};
use super::narrow::{Narrow, with_plain_names};
use super::rtc::{self, Rtc};
use super::scratch::{Scratch, take};
use super::toolchain::{beside, install_root};
use crate::error::{Error, Result, bail, error};
use crate::locate::Search;
use crate::program::{Entry, EntryKind, Options};
use crate::target::Target;

/// Spares NVRTC the declarations of textures and of the runtime, which are a quarter of its time.
const MINIMAL: &str = "--minimal";

pub(super) struct Nvidia;

impl Compiler for Nvidia {
    fn variables(&self) -> &'static [&'static str] {
        &["CUDA_HOME", "CUDA_PATH"]
    }

    fn find(&self) -> Result<Install> {
        let search = Search::cuda();
        let Some(nvrtc) = search.find(&["nvrtc"]) else {
            let advice = "Install the CUDA toolkit, or set CUDA_HOME to its folder";
            bail!(NoCompiler, "NVIDIA's compiler was not found: {}. {advice}", search.not_found("nvrtc"));
        };
        let include = install_root(&nvrtc).unwrap_or_default().join("include");
        let sdk_dirs = vec![include.join("cccl"), include];
        Ok(Install { helper: beside(&nvrtc, "nvrtc-builtins"), compiler: nvrtc, sdk_dirs, ..Install::default() })
    }

    fn arguments(&self, options: &Options, target: &Target) -> Vec<String> {
        let arch = options.specific.clone().unwrap_or_else(|| target.to_string());
        let mut arguments = vec![format!("-arch={arch}"), format!("-std={}", options.std)];
        // The numbers are unused variables, which the other compilers do not mention, and redefined macros.
        arguments.extend(["-default-device", "--device-int128", "-diag-suppress=47,177,550"].map(String::from));
        arguments.extend(options.fast_math.then(|| "--use_fast_math".into()));
        arguments
    }

    /// CUDA's headers include one another by relative paths.
    fn keeps_its_headers_together(&self) -> bool {
        true
    }

    fn export(&self, entry: &Entry, _: &str) -> Export {
        if entry.kind == EntryKind::Kernel { Export::Name } else { Export::Nothing }
    }

    fn symbol(&self, entry: &Entry, _: &str, output: &Output) -> Option<String> {
        match entry.kind {
            EntryKind::Kernel => {
                output.symbols.iter().find(|(name, _)| *name == entry.name).map(|found| found.1.clone())
            }
            _ => Some(entry.name.clone()),
        }
    }

    fn lacks_ir(&self) -> Error {
        error!(Unsupported, "NVRTC writes none; ask for the isa, which is PTX")
    }

    fn run(&self, job: &Job, scratch: &Scratch) -> Result<Outcome, String> {
        let (unit, product) = match &job.task {
            Task::Compile(unit) if unit.product == Product::Code => (unit, "CUBIN"),
            Task::Compile(unit) if unit.product == Product::Listing => (unit, "PTX"),
            _ => return Err("NVRTC has no such task".into()),
        };
        let rtc = Rtc { library: rtc::load(job)?.0, prefix: "nvrtc" };
        let version = version(&rtc)?;
        // NVRTC's own cache starts the driver, which takes longer than a small compile.
        let mut arguments = Vec::from_iter((version >= (12, 9)).then(|| "--no-cache".to_owned()));
        let is_minimal = unit.needs_no_runtime && version >= (12, 4) && !unit.arguments.contains(&MINIMAL.into());
        arguments.extend(is_minimal.then(|| MINIMAL.to_owned()));
        arguments.extend_from_slice(&unit.arguments);
        // Its front end prints each file that it opens, so this needs a worker's output.
        let trace = scratch.output.as_ref().filter(|_| version >= (12, 0));
        arguments.extend(trace.map(|_| "-Xcudafe=--trace_includes".to_owned()));

        let unit = &*with_plain_names(unit);
        let mut narrow = Narrow::default();
        let mut arguments: Vec<_> = arguments.into_iter().map(String::into_bytes).collect();
        for argument in scratch.lay_out(unit)? {
            arguments.extend(narrow.include(argument.trim_start_matches("-I"))?);
        }

        let mut outcome = rtc.compile_bytes(unit, &arguments, product, |log| narrow.log(log))?;
        let printed = narrow.paths(&trace.map(|file| take(file)).unwrap_or_default());
        let is_file = |line: &&str| line.starts_with("__nv_") || std::path::Path::new(line).is_file();
        if let Some(log) = outcome.log_mut() {
            log.extend(printed.lines().filter(|line| !is_file(line)).flat_map(|line| [line, "\n"]));
        }
        match &mut outcome {
            Outcome::Rejected(log) if log.contains("invalid value for --gpu-architecture") => {
                return Ok(Outcome::UnknownTarget(processors(&rtc)?));
            }
            Outcome::Done(output) if printed.lines().any(|line| is_file(&line)) => {
                output.read = scratch.outside(printed.lines().filter(is_file).map(String::from));
            }
            _ => {}
        }
        Ok(outcome)
    }
}

fn version(rtc: &Rtc) -> Result<(c_int, c_int), String> {
    let mut numbers = (0, 0);
    // SAFETY: the type is that of nvrtc.h.
    unsafe {
        let version: unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int = rtc.function("Version")?;
        rtc.check("Version", version(&mut numbers.0, &mut numbers.1))?;
    }
    Ok(numbers)
}

fn processors(rtc: &Rtc) -> Result<Vec<String>, String> {
    type Query = unsafe extern "C" fn(*mut c_int) -> c_int;
    // SAFETY: the first call writes one number, and the second that many.
    unsafe {
        let mut count = 0;
        rtc.check("GetNumSupportedArchs", rtc.function::<Query>("GetNumSupportedArchs")?(&mut count))?;
        let mut archs = vec![0; count as usize];
        rtc.check("GetSupportedArchs", rtc.function::<Query>("GetSupportedArchs")?(archs.as_mut_ptr()))?;
        Ok(archs.iter().map(|arch| format!("sm_{arch}")).collect())
    }
}
