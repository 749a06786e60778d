//! AMD's compiler: hipRTC, and comgr below it.

mod comgr;
mod disassemble;
mod generic;
mod head;
pub(super) mod listing;

use std::path::{Path, PathBuf};

use comgr::Comgr;

use super::compiler::{Compiler, Export, Install, Request};
use super::job::{Assembly, Job, Outcome, Output, Product, Task, Unit};
use super::rtc::{self, Rtc};
use super::scratch::Scratch;
use super::toolchain::{beside, include_variables, install_root};
use crate::error::{Error, Result, bail, error};
use crate::locate::{Search, env_path, env_paths};
use crate::object::elf;
use crate::program::{Entry, EntryKind, Options, Program};
use crate::target::Target;

pub(super) struct Amd;

/// The name of a precompiled header in the scratch folder.
const HEADER: &str = "head.pch";

impl Compiler for Amd {
    fn variables(&self) -> &'static [&'static str] {
        &[
            "ROCM_PATH",
            "HIP_PATH",
            "ROCWMMA_INCLUDE_PATH",
            "HIPRTC_COMPILE_OPTIONS_APPEND",
            "HIPRTC_LINK_OPTIONS_APPEND",
            "HIPRTC_USE_RUNTIME_UNBUNDLER",
            "HIP_DEVICE_LIB_PATH",
            "AMD_COMGR_DRIVER_OPTIONS_APPEND",
            "GPU_ENABLE_WGP_MODE",
            "GPU_ENABLE_WAVE32_MODE",
            "CPATH",
            "CPLUS_INCLUDE_PATH",
        ]
    }

    fn find(&self) -> Result<Install> {
        let search = Search::rocm();
        let missing = |stem| {
            let advice = "Install ROCm 5.2 or later (no GPU is needed to compile), or set ROCM_PATH to its folder";
            error!(NoCompiler, "AMD's compiler was not found: {}. {advice}", search.not_found(stem))
        };
        // Before ROCm 6, hipRTC can be a part of the runtime.
        let hiprtc = search.find(&["hiprtc", "amdhip64"]).filter(|path| !lacks_hiprtc(path));
        let hiprtc = hiprtc.or(search.find(&["hiprtc"])).ok_or_else(|| missing("hiprtc"))?;
        let comgr = beside(&hiprtc, "amd_comgr").or(search.find(&["amd_comgr"])).ok_or_else(|| missing("amd_comgr"))?;
        let roots = [install_root(&hiprtc), env_path("ROCM_PATH"), env_path("HIP_PATH"), Some("/opt/rocm".into())];
        let mut sdk_dirs = env_paths("ROCWMMA_INCLUDE_PATH");
        sdk_dirs.extend(roots.into_iter().flatten().map(|root| root.join("include")));
        Ok(Install {
            helper: Some(comgr),
            parts: Vec::from_iter(beside(&hiprtc, "hiprtc-builtins")),
            compiler: hiprtc,
            words: Vec::new(),
            sdk_dirs,
            variable_dirs: include_variables(),
            system_dirs: ["/usr/local/include", "/usr/include"].map(PathBuf::from).into(),
        })
    }

    fn arguments(&self, options: &Options, target: &Target) -> Vec<String> {
        // hipRTC takes the first argument that holds the text of this option anywhere.
        let mut arguments = vec![format!("--offload-arch={target}"), format!("-std={}", options.std)];
        // Without `-fuse-cuid=none`, no two outputs of ROCm 6.3 are the same.
        let fixed = ["-O3", "-nogpuinc", "-fuse-cuid=none", "-Wno-macro-redefined", "-Wno-register"];
        let chosen = [
            options.fast_math.then_some("-ffast-math"),
            options.fast_atomics.then_some("-munsafe-fp-atomics"),
            wave_flag(options, target),
            generic::version_flag(target),
        ];
        arguments.extend(fixed.into_iter().chain(chosen.into_iter().flatten()).map(String::from));
        arguments
    }

    /// The default follows the compiler, and a runtime cannot load a version newer than itself.
    fn portable_flag(&self, options: &Options) -> Option<&'static str> {
        let is_chosen = options.flags.iter().any(|flag| flag.contains("code-object-version"));
        (!is_chosen).then_some("-mcode-object-version=4")
    }

    /// hipRTC's own name expressions come out in another order each time.
    fn export(&self, entry: &Entry, label: &str) -> Export {
        let pointer = format!("extern \"C\" {{ HIPKERN_DEVICE const void* {label} = (const void*)&{}; }}", entry.name);
        if entry.kind == EntryKind::Kernel { Export::Line(pointer) } else { Export::Nothing }
    }

    fn symbol(&self, entry: &Entry, label: &str, output: &Output) -> Option<String> {
        if entry.kind != EntryKind::Kernel {
            return Some(entry.name.clone());
        }
        let symbol = elf::pointee(&output.bytes.0, label).unwrap_or_else(|| entry.name.clone());
        // Only a kernel has a descriptor. A `__device__` function passes every check before this one.
        elf::has_symbol(&output.bytes.0, &format!("{symbol}.kd")).then_some(symbol)
    }

    fn compile(&self, request: &Request, program: &Program, head: &str, unit: Unit) -> Result<Outcome> {
        head::compile_quickly(request, program, head, unit)
    }

    fn assembly(&self, options: &Options, target: &Target, text: &str) -> Result<Task> {
        let mut arguments = Vec::new();
        for (name, value) in &options.defines {
            let Some(number) = value.integer() else {
                bail!(InvalidInput, "the symbol `{name}` is `{value}`, and the assembler takes only integers");
            };
            arguments.push(format!("-Wa,-defsym,{name}={number}"));
        }
        arguments.extend(wave_flag(options, target).into_iter().chain(generic::version_flag(target)).map(String::from));
        arguments.extend(options.flags.iter().cloned());
        Ok(Task::Assemble(Assembly { source: format!("{text}\n"), arguments }))
    }

    fn disassembles(&self) -> bool {
        true
    }

    fn lacks_ir(&self) -> Error {
        error!(Unsupported, "this hipRTC does not write it; use ROCm 6 or later")
    }

    fn run(&self, job: &Job, scratch: &Scratch) -> Result<Outcome, String> {
        let (hiprtc, comgr) = rtc::load(job)?;
        let comgr = Comgr::new(comgr.ok_or("the job names no comgr")?)?;
        if !comgr.knows(&job.target) {
            return Ok(Outcome::UnknownTarget(comgr.processors()));
        }
        match &job.task {
            Task::Compile(unit) => compile(&Rtc { library: hiprtc, prefix: "hiprtc" }, &job.target, unit, scratch),
            Task::Assemble(assembly) => comgr.assemble(&job.target, assembly),
            Task::Disassemble(code) => disassemble::run(comgr.library, &job.target, &code.0),
        }
    }
}

fn compile(rtc: &Rtc, target: &Target, unit: &Unit, scratch: &Scratch) -> Result<Outcome, String> {
    let mut arguments =
        [unit.arguments.clone(), generic::library_arguments(rtc, target)?, scratch.lay_out(unit)?].concat();
    let mut for_clang = match unit.product {
        Product::Code => scratch.front_end_listing_arguments().into(),
        Product::Header => vec!["-emit-pch".to_owned(), "-fmodules-embed-all-files".to_owned()],
        Product::Ir | Product::Listing => vec!["-emit-llvm".to_owned()],
    };
    if let Some(header) = &unit.header {
        let path = scratch.header(header)?.display().to_string();
        for_clang.extend(["-include-pch".to_owned(), path, "-fno-validate-pch".to_owned()]);
    }
    // What hipRTC calls bitcode is whatever its front end wrote.
    let is_code = unit.product == Product::Code;
    arguments.extend((!is_code).then(|| "-fgpu-rdc".to_owned()));
    arguments.extend(for_clang.into_iter().flat_map(|flag| ["-Xclang".to_owned(), flag]));
    Ok(match rtc.compile(unit, &arguments, if is_code { "Code" } else { "Bitcode" })? {
        Outcome::Done(output) => Outcome::Done(Output { read: scratch.listed(), ..output }),
        outcome => outcome,
    })
}

fn wave_flag(options: &Options, target: &Target) -> Option<&'static str> {
    (options.wave_size(target) > target.wave_size()).then_some("-mwavefrontsize64")
}

/// Whether `path` is a runtime that hipRTC is known to be absent from.
fn lacks_hiprtc(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("amdhip64") || name.starts_with("libamdhip64.so.7")
}
