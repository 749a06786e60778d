//! The host's C++ compiler, for the CPU device.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::write;
use crate::compile::job::{Job, Outcome, Status, Task};
use crate::object::elf;
use crate::target::cpu::{DYNAMIC_SHARED, SHARED_BYTES, STACK_FRAME_BYTES};

pub(super) fn compile(job: &Job, arguments: &[String], scratch: &Path) -> Result<Outcome, String> {
    let mut log = String::new();
    let mut run = |arguments: &[String], rest: &[&str]| {
        let mut command = Command::new(&job.compiler[0]);
        command.args(&job.compiler[1..]).args(arguments).args(rest);
        let output = command.current_dir(scratch).env("LC_ALL", "C").stdin(Stdio::null()).output();
        let output = output.map_err(|error| format!("cannot run {}: {error}", job.compiler[0]))?;
        log += &String::from_utf8_lossy(&output.stderr);
        match output.status.code() {
            Some(code) => Ok(code == 0),
            None => Err(format!("{} died ({}):\n{log}", job.compiler[0], output.status)),
        }
    };
    let read = |name| fs::read(scratch.join(name)).map_err(|error| format!("the compiler wrote no {name}: {error}"));

    write(&scratch.join("unit.cpp"), job.source.as_bytes())?;
    if job.task == Task::HostText {
        return Ok(match run(arguments, &["-S", "unit.cpp", "-o", "unit.s"])? {
            true => Outcome::done(read("unit.s")?, log),
            false => Outcome::failed(Status::Rejected, log),
        });
    }
    let frame_limit = format!("-Wframe-larger-than={STACK_FRAME_BYTES}");
    if !run(arguments, &[&frame_limit, "-pipe", "-c", "unit.cpp", "-o", "unit.o"])? {
        return Ok(Outcome::failed(Status::Rejected, log));
    }
    let mut link = vec!["-shared", "-nodefaultlibs", "-Wl,-z,defs,-z,noexecstack", "-o", "unit.so", "unit.o"];
    let object = read("unit.o")?;
    let object = elf::parse(&object).map_err(|_| "the CPU device needs a compiler that writes 64-bit ELF files")?;
    // They would run when the module is loaded, which safe code can do.
    if object.sections().any(|section| section.name().is_ok_and(|name| name.starts_with(".init_array"))) {
        let why = "error: a variable at namespace scope needs code to initialise it, which a device cannot run";
        return Ok(Outcome::failed(Status::Rejected, why.into()));
    }
    if let Some(assembly) = dynamic_shared_area(&object) {
        write(&scratch.join("shared.s"), assembly.as_bytes())?;
        link.push("shared.s");
    }
    link.extend(["-lm", "-lc", "-lgcc"]);
    // A thread of a kernel has a fixed stack, so this warning must not pass.
    if !run(&[], &link)? || log.contains("-Wframe-larger-than") {
        return Ok(Outcome::failed(Status::Rejected, log.replace("warning: the frame", "error: the frame")));
    }
    Ok(Outcome::done(read("unit.so")?, log))
}

/// Assembly that puts every `extern __shared__` array of `object` at the start of one area.
fn dynamic_shared_area(object: &elf::File) -> Option<String> {
    let mut labels = String::new();
    for symbol in object.symbols().filter(|symbol| symbol.is_undefined() && symbol.kind() == SymbolKind::Tls) {
        let name = symbol.name().unwrap_or_default();
        _ = writeln!(labels, ".globl \"{name}\"\n.hidden \"{name}\"\n.type \"{name}\", %object\n\"{name}\":");
    }
    let area = format!(".size {DYNAMIC_SHARED}, {SHARED_BYTES}\n{DYNAMIC_SHARED}:\n.zero {SHARED_BYTES}\n");
    (!labels.is_empty()).then(|| format!(".section .tbss,\"awT\",%nobits\n.balign 128\n{labels}{area}"))
}
