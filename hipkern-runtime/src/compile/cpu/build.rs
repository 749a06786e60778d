//! Runs the host's compiler and linker, to make a shared library of a program.

use std::fmt::Write;
use std::fs::File;
use std::process::{Command, Stdio};

use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::instrument;
use crate::compile::job::{Job, Outcome, Output, Product, Unit};
use crate::compile::scratch::{Scratch, take_text};
use crate::error::error;
use crate::object::elf;
use crate::runtime::Part;
use crate::sync::Memo;
use crate::target::cpu::{DYNAMIC_SHARED, SHARED_BYTES, STACK_FRAME_BYTES};
use crate::wire::Bytes;

/// The steps of one job.
struct Steps<'a> {
    job: &'a Job,
    scratch: &'a Scratch,
    /// What they have printed.
    log: String,
}

impl Steps<'_> {
    /// Runs the compiler, and says whether it succeeded.
    fn run(&mut self, arguments: &[String], rest: &[&str]) -> Result<bool, String> {
        let compiler = &self.job.compiler;
        let mut command = Command::new(compiler);
        command.args(&self.job.words).args(arguments).args(rest);
        command.current_dir(self.scratch.path()).env("LC_ALL", "C").stdin(Stdio::null()).stdout(Stdio::null());
        // Not a pipe, which would never end if another thread forked while its writing end was open.
        let log = self.scratch.path().join("log");
        let status = File::create(&log).and_then(|file| command.stderr(file).status());
        let status = status.map_err(|error| format!("cannot run {compiler}: {error}"))?;
        self.log += &take_text(&log);
        match status.code() {
            Some(code) => Ok(code == 0),
            None => Err(format!("{compiler} died ({status}):\n{}", self.log)),
        }
    }

    /// Makes `unit.o` with every access hooked, and `hooks.o`.
    fn compile_checked(&mut self, arguments: &[String], folders: &[String], lanes: u64) -> Result<bool, String> {
        let hooks = hooks(self.job, self.scratch, folders, lanes)?;
        self.scratch.write("hooks.o", &hooks)?;
        let is_clang = hooks.windows(13).any(|text| text == b"clang version");
        let flags: Vec<_> = instrument::flags(is_clang).chain(["-S", "unit.cpp", "-o", "unit.s"]).collect();
        if !self.run(arguments, &flags)? {
            return Ok(false);
        }
        let assembly = instrument::rewrite(&String::from_utf8_lossy(&self.scratch.read("unit.s")?));
        self.scratch.write("unit.s", assembly.as_bytes())?;
        self.run(&[], &["-c", "unit.s", "-o", "unit.o"])
    }
}

pub(super) fn run(job: &Job, unit: &Unit, scratch: &Scratch) -> Result<Outcome, String> {
    let mut steps = Steps { job, scratch, log: String::new() };
    let folders = scratch.lay_out(unit)?;
    let mut arguments = [&unit.arguments[..], &folders].concat();
    scratch.write("unit.cpp", unit.source.as_bytes())?;
    if unit.product != Product::Code {
        arguments.extend((unit.product == Product::Ir).then(|| "-emit-llvm".to_owned()));
        return Ok(match steps.run(&arguments, &["-S", "unit.cpp", "-o", "unit.s"])? {
            true => Outcome::done(scratch.read("unit.s")?, steps.log),
            false => Outcome::Rejected(steps.log),
        });
    }

    // A thread of a kernel has a fixed stack, so this warning must not pass.
    arguments.push(format!("-Wframe-larger-than={STACK_FRAME_BYTES}"));
    arguments.extend(scratch.listing_arguments());
    let compiled = match unit.checked {
        Some(lanes) => steps.compile_checked(&arguments, &folders, lanes)?,
        None => steps.run(&arguments, &["-pipe", "-c", "unit.cpp", "-o", "unit.o"])?,
    };
    if !compiled || steps.log.contains("-Wframe-larger-than") {
        return Ok(Outcome::Rejected(steps.log.replace("warning: the frame", "error: the frame")));
    }
    let object = scratch.read("unit.o")?;
    let object = elf::parse(&object).map_err(|_| "the CPU device needs a compiler that writes 64-bit ELF files")?;
    // They would run when the module is loaded, which safe code can do.
    if object.sections().any(|section| section.name().is_ok_and(|name| name.starts_with(".init_array"))) {
        let why = "a variable at namespace scope needs code to initialise it, which a device cannot run";
        return Ok(Outcome::Unfit(why.into()));
    }

    let mut link = vec!["-shared", "-nodefaultlibs", "-Wl,-z,defs,-z,noexecstack", "-o", "unit.so", "unit.o"];
    // g++ exports the instances of a variable template, and the loader then shares them among all modules.
    scratch.write("exports", b"{ global: hipkern_*; local: *; };")?;
    link.push("-Wl,--version-script=exports");
    if let Some(assembly) = dynamic_shared_area(&object) {
        scratch.write("shared.s", assembly.as_bytes())?;
        link.push("shared.s");
    }
    if unit.checked.is_some() {
        link.extend(["hooks.o", instrument::LINK_FLAGS]);
    }
    link.extend(["-lm", "-lc", "-lgcc"]);
    if !steps.run(&[], &link)? {
        return Ok(Outcome::Rejected(steps.log));
    }
    let bytes = Bytes(scratch.read("unit.so")?);
    Ok(Outcome::Done(Output { bytes, log: steps.log, symbols: Vec::new(), read: scratch.listed() }))
}

/// The object file of the checker's hooks, by the lanes in a wave. It takes longer than most kernels.
#[derive(Default)]
struct Hooks(Memo<u64, Vec<u8>>);

impl Part for Hooks {}

fn hooks(job: &Job, scratch: &Scratch, folders: &[String], lanes: u64) -> Result<Vec<u8>, String> {
    let make = || {
        let mut steps = Steps { job, scratch, log: String::new() };
        let wave = format!("-DHIPKERN_WAVE_SIZE={lanes}");
        let flags =
            ["-std=c++17", "-O2", "-fPIC", "-fvisibility=hidden", "-fno-exceptions", "-pipe", &wave, "-c", "hooks.cpp"];
        let built = scratch.write("hooks.cpp", instrument::HOOKS.as_bytes()).and_then(|_| steps.run(folders, &flags));
        let object = built.and_then(|is_built| if is_built { scratch.read("hooks.o") } else { Err(steps.log) });
        object.map_err(|why| error!(CompilerFailed, "cannot build the checker: {why}"))
    };
    Hooks::get().0.get_or_make(lanes, make).map_err(|error| error.to_string())
}

/// Assembly that puts every `extern __shared__` array of `object` at the start of one area.
fn dynamic_shared_area(object: &elf::File) -> Option<String> {
    let mut labels = String::new();
    for symbol in object.symbols().filter(|symbol| symbol.is_undefined() && symbol.kind() == SymbolKind::Tls) {
        let name = symbol.name().unwrap_or_default();
        if name.starts_with("hipkern_check_") {
            continue;
        }
        _ = writeln!(labels, ".globl \"{name}\"\n.hidden \"{name}\"\n.type \"{name}\", %object\n\"{name}\":");
    }
    let area = format!(".size {DYNAMIC_SHARED}, {SHARED_BYTES}\n{DYNAMIC_SHARED}:\n.zero {SHARED_BYTES}\n");
    (!labels.is_empty()).then(|| format!(".section .tbss,\"awT\",%nobits\n.balign 128\n.zero 128\n{labels}{area}"))
}
