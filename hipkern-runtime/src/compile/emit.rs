//! Source, IR, ISA and resources of compiled code.

use std::fmt::Write;

use super::amd::listing;
use super::compiler::{self, Request};
use super::job::{Outcome, Product, Task, Unit};
use super::toolchain::Toolchain;
use super::{attempts, explain, inputs};
use crate::emit::Emit;
use crate::error::{Result, bail, error};
use crate::object::CodeObject;
use crate::object::resources::Resources;
use crate::program::{Language, Program};
use crate::settings::Settings;
use crate::wire::Bytes;

impl CodeObject {
    /// What each of its kernels uses, in the order of their names. It needs no GPU and no compiler.
    ///
    /// # Errors
    ///
    /// If the code is damaged, is PTX, or is for the CPU.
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
        if compiler::of(self.target.vendor()).disassembles()
            && let Ok(isa) = self.disassemble(settings)
        {
            for kernel in &mut kernels {
                kernel.float_cas_loop = Some(listing::has_float_cas_loop(&isa, &kernel.symbol));
            }
        }
        Ok(kernels)
    }

    pub(super) fn emit_with(&self, kind: Emit, settings: &Settings) -> Result<String> {
        let text = match (kind, &self.program) {
            (Emit::Resources, _) => {
                self.resources_with(settings).map(|all| all.iter().map(|kernel| format!("{kernel}\n")).collect())
            }
            (Emit::Isa, _) if compiler::of(self.target.vendor()).disassembles() => self.disassemble(settings),
            (Emit::Isa, _) if self.is_ptx() => Ok(String::from_utf8_lossy(&self.bytes).into_owned()),
            (_, None) => Err(error!(Unsupported, "the code came without its source; inspect that instead")),
            (_, Some(program)) => self.of_source(program, kind, settings),
        };
        text.map_err(|error| error.reword(|why| format!("cannot emit the {kind} for {}: {why}", self.target)))
    }

    fn request<'a>(&'a self, settings: &'a Settings) -> Result<Request<'a>> {
        Ok(Request { toolchain: Toolchain::find(self.target.vendor())?, target: &self.target, settings, cache: None })
    }

    fn disassemble(&self, settings: &Settings) -> Result<String> {
        match self.request(settings)?.run(Task::Disassemble(Bytes(self.bytes.to_vec())))? {
            Outcome::Done(output) => Ok(output.text()),
            Outcome::UnknownTarget(_) => bail!(NoCompiler, "this comgr does not know that GPU; install a newer ROCm"),
            Outcome::Rejected(why) | Outcome::Unfit(why) | Outcome::Broken(why) => bail!(CompilerFailed, "{why}"),
        }
    }

    fn of_source(&self, program: &Program, kind: Emit, settings: &Settings) -> Result<String> {
        match (program.language, kind) {
            (Language::Assembly, Emit::Source) => return Ok(program.text.to_string()),
            (Language::Assembly, _) => bail!(Unsupported, "assembly has none; ask for the isa"),
            _ => {}
        }
        let request = self.request(settings)?;
        let unit_of = |program: &Program| inputs::gather(program, &self.target, request.toolchain).map(|all| all.unit);
        if kind == Emit::Source {
            let mut unit = unit_of(program)?;
            for (name, text) in &program.headers {
                _ = write!(unit.source, "\n// ---- {name} ----\n{text}");
            }
            return Ok(unit.source);
        }

        let product = if kind == Emit::Ir { Product::Ir } else { Product::Listing };
        let compile = |program: &Program| request.run(Task::Compile(Unit { product, ..unit_of(program)? }));
        match attempts::until_taken(program, request.toolchain, compile)? {
            Outcome::Done(output) if kind != Emit::Ir || output.bytes.0.starts_with(b"; ModuleID") => Ok(output.text()),
            outcome if kind != Emit::Ir || matches!(outcome, Outcome::UnknownTarget(_)) => {
                Err(explain::failure(program, &self.target, &outcome, &unit_of(program)?.source).error)
            }
            // This source has compiled before, so a compiler that fails at IR alone does not have it.
            _ => Err(request.toolchain.compiler.lacks_ir()),
        }
    }
}
