//! Source, IR, ISA and resources of compiled code.

use std::fmt::Write;

use super::job::{Job, Outcome, Status, Task};
use super::toolchain::Toolchain;
use super::{explain, inputs, listing, names, worker};
use crate::emit::Emit;
use crate::error::{Result, bail, error};
use crate::object::CodeObject;
use crate::object::resources::Resources;
use crate::program::{Language, Program};
use crate::settings::Settings;
use crate::target::Vendor;
use crate::wire::Bytes;

impl CodeObject {
    /// What each of its kernels uses, in the order of their names. It needs no GPU and no compiler.
    ///
    /// # Errors
    ///
    /// If the code is damaged, or is for the CPU.
    pub fn resources(&self) -> Result<Vec<Resources>> {
        self.resources_with(&*Settings::shared()?)
    }

    /// Its source, IR, ISA or resources as text. It needs no GPU.
    ///
    /// AMD's ISA is read from the code. For the IR, and the ISA of the others, the source is
    /// compiled again by this machine's compiler.
    ///
    /// # Errors
    ///
    /// If the compiler is missing or cannot give that kind, or the kind needs the source and the
    /// code came without it.
    pub fn emit(&self, kind: Emit) -> Result<String> {
        self.emit_with(kind, &*Settings::shared()?)
    }

    fn resources_with(&self, settings: &Settings) -> Result<Vec<Resources>> {
        let mut kernels = self.recorded_resources()?;
        if self.target.vendor() == Vendor::Amd
            && let Ok(isa) = self.disassemble(settings)
        {
            for kernel in &mut kernels {
                kernel.float_cas_loop = Some(listing::has_float_cas_loop(&isa, &kernel.symbol));
            }
        }
        Ok(kernels)
    }

    pub(super) fn emit_with(&self, kind: Emit, settings: &Settings) -> Result<String> {
        let text = match (kind, self.target.vendor(), &self.program) {
            (Emit::Resources, ..) => {
                self.resources_with(settings).map(|all| all.iter().map(|kernel| format!("{kernel}\n")).collect())
            }
            (Emit::Isa, Vendor::Amd, _) => self.disassemble(settings),
            (Emit::Ir, Vendor::Nvidia, _) => {
                Err(error!(Unsupported, "NVRTC writes none; ask for the isa, which is PTX"))
            }
            (.., None) => Err(error!(Unsupported, "the code came without its source; inspect that instead")),
            (.., Some(program)) => self.of_source(program, kind, settings),
        };
        text.map_err(|error| error.reword(|why| format!("cannot emit the {kind} for {}: {why}", self.target)))
    }

    fn disassemble(&self, settings: &Settings) -> Result<String> {
        let toolchain = Toolchain::find(Vendor::Amd)?;
        let job = toolchain.job(&self.target, String::new(), Vec::new());
        let job = Job { task: Task::Disassemble, code: Bytes(self.bytes.to_vec()), ..job };
        let outcome = worker::run(&job, toolchain, settings)?;
        match outcome.status {
            Status::Done => Ok(text_of(&outcome)),
            Status::UnknownTarget => bail!(NoCompiler, "this comgr does not know that GPU; install a newer ROCm"),
            _ => bail!(CompilerFailed, "{}", outcome.log),
        }
    }

    fn of_source(&self, program: &Program, kind: Emit, settings: &Settings) -> Result<String> {
        let (target, text) = (&self.target, program.text()?);
        match (program.language, kind) {
            (Language::Assembly, Emit::Source) => return Ok(text.to_string()),
            (Language::Assembly, _) => bail!(Unsupported, "assembly has none; ask for the isa"),
            _ => {}
        }
        let toolchain = Toolchain::find(target.vendor())?;
        let inputs = inputs::gather(program, &text, target, toolchain)?;
        let mut unit = format!("{}{}", inputs.head, inputs.rest);
        if kind == Emit::Source {
            for (name, text) in &program.headers {
                _ = write!(unit, "\n// ---- {name} ----\n{text}");
            }
            return Ok(unit);
        }

        let mut job = toolchain.job(target, unit, program.options.arguments(target));
        (job.files, job.include_dirs) = (inputs.files, inputs.include_dirs);
        let (task, flags): (_, &[&str]) = match (target.vendor(), kind) {
            (Vendor::Amd, _) => (Task::HipFrontEnd, &["-fgpu-rdc", "-Xclang", "-emit-llvm"]),
            (Vendor::Nvidia, _) => (Task::Ptx, &[]),
            (Vendor::Cpu, Emit::Ir) => (Task::HostText, &["-emit-llvm"]),
            (Vendor::Cpu, _) => (Task::HostText, &[]),
        };
        job.arguments.extend(flags.iter().map(|flag| (*flag).to_owned()));
        (job.task, job.names) = (task, names(program, target));
        let outcome = worker::run(&job, toolchain, settings)?;
        // This source has compiled before, so a compiler that fails at IR alone does not have it.
        match (outcome.status, kind, target.vendor()) {
            (Status::Done, ..) if kind != Emit::Ir || outcome.output.0.starts_with(b"; ModuleID") => {
                Ok(text_of(&outcome))
            }
            (Status::UnknownTarget, ..) | (_, Emit::Isa, _) => {
                Err(explain::failure(program, target, &outcome, &inputs.rest).error)
            }
            (.., Vendor::Amd) => bail!(Unsupported, "this hipRTC does not write it; use ROCm 6 or later"),
            _ => bail!(Unsupported, "this C++ compiler does not write it; set CXX to clang++"),
        }
    }
}

fn text_of(outcome: &Outcome) -> String {
    String::from_utf8_lossy(&outcome.output.0).trim_end_matches('\0').to_owned()
}
