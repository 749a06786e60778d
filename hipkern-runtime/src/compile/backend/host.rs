//! The host's C++ compiler, for the CPU device.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::{instrument, write};
use crate::compile::job::{Job, Outcome, Status, Task};
use crate::error::error;
use crate::object::elf;
use crate::program::CHECK;
use crate::sync::Memo;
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
    let checked = arguments.iter().any(|argument| argument.starts_with(&format!("-D{CHECK}=")));
    let compiled = if checked {
        let hooks = hooks(job, arguments, scratch)?;
        write(&scratch.join("hooks.o"), &hooks)?;
        let clang = hooks.windows(13).any(|text| text == b"clang version");
        let flags: Vec<_> = instrument::flags(clang).chain([&*frame_limit, "-S", "unit.cpp", "-o", "unit.s"]).collect();
        run(arguments, &flags)? && {
            let assembly = instrument::rewrite(&String::from_utf8_lossy(&read("unit.s")?));
            write(&scratch.join("unit.s"), assembly.as_bytes())?;
            run(&[], &["-c", "unit.s", "-o", "unit.o"])?
        }
    } else {
        run(arguments, &[&frame_limit, "-pipe", "-c", "unit.cpp", "-o", "unit.o"])?
    };
    if !compiled {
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
    if checked {
        link.extend(["hooks.o", instrument::LINK_FLAGS]);
    }
    link.extend(["-lm", "-lc", "-lgcc"]);
    // A thread of a kernel has a fixed stack, so this warning must not pass.
    if !run(&[], &link)? || log.contains("-Wframe-larger-than") {
        return Ok(Outcome::failed(Status::Rejected, log.replace("warning: the frame", "error: the frame")));
    }
    Ok(Outcome::done(read("unit.so")?, log))
}

/// The object file of the checker's hooks. It takes longer than most kernels, so it is made once.
fn hooks(job: &Job, arguments: &[String], scratch: &Path) -> Result<Vec<u8>, String> {
    static MADE: Memo<(Vec<String>, String), Vec<u8>> = Memo::new();
    let wave = job.source.lines().find_map(|line| line.strip_prefix("#define HIPKERN_WAVE_SIZE ")).unwrap_or("32");
    let make = || {
        let failed = |why: &dyn std::fmt::Display| error!(CompilerFailed, "cannot build the checker: {why}");
        write(&scratch.join("hooks.cpp"), instrument::HOOKS.as_bytes()).map_err(|why| failed(&why))?;
        let mut command = Command::new(&job.compiler[0]);
        command.args(&job.compiler[1..]).args(arguments.iter().filter(|argument| argument.starts_with("-I")));
        command.args("-std=c++17 -O2 -fPIC -fvisibility=hidden -fno-exceptions -pipe -c hooks.cpp".split(' '));
        command.arg(format!("-DHIPKERN_WAVE_SIZE={wave}")).current_dir(scratch).stdin(Stdio::null());
        let output = command.output().map_err(|why| failed(&why))?;
        fs::read(scratch.join("hooks.o")).map_err(|_| failed(&String::from_utf8_lossy(&output.stderr)))
    };
    MADE.get_or_make((job.compiler.clone(), wave.to_owned()), make).map_err(|error| error.to_string())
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
