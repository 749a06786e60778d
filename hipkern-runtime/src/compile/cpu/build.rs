//! Runs the host's compiler and linker, to make a shared library of a program.

use std::fs::File;
use std::process::{Command, Stdio};

use object::{Object, ObjectSection, ObjectSymbol};

use super::rewrite::{self, Preprocessed};
use super::{instrument, link, steps};
use crate::compile::inputs::LIBRARY;
use crate::compile::job::{Job, Outcome, Output, Product, Unit};
use crate::compile::scratch::{Scratch, take_text};
use crate::error::error;
use crate::object::elf;
use crate::runtime::Part;
use crate::sync::Memo;
use crate::target::cpu::STACK_FRAME_BYTES;
use crate::wire::Bytes;

/// The commands of one job.
struct Commands<'a> {
    job: &'a Job,
    scratch: &'a Scratch,
    /// What they have printed.
    log: String,
}

impl Commands<'_> {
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

    /// Makes `unit.o` of `source`, by way of its assembly if `edits` has any.
    fn compile(&mut self, arguments: &[String], source: &str, edits: Edits) -> Result<bool, String> {
        if !edits.checks && !edits.steps {
            return self.run(arguments, &["-pipe", "-c", source, "-o", "unit.o"]);
        }
        let mut flags = Vec::new();
        flags.extend(steps::flags(edits.is_clang).filter(|_| edits.steps));
        flags.extend(instrument::flags(edits.is_clang).filter(|_| edits.checks));
        flags.extend(["-S", source, "-o", "unit.s"]);
        if !self.run(arguments, &flags)? {
            return Ok(false);
        }
        let mut assembly = String::from_utf8_lossy(&self.scratch.read("unit.s")?).into_owned();
        if edits.steps {
            assembly = steps::rewrite(&assembly);
        }
        if edits.checks {
            assembly = instrument::rewrite(&assembly);
        }
        self.scratch.write("unit.s", assembly.as_bytes())?;
        self.run(&[], &["-c", "unit.s", "-o", "unit.o"])
    }

    /// Makes `unit.o` again from a rewritten text, if the program needs that to run as on a GPU. The first
    /// compile has shown that it is right, and has given the warnings.
    fn recompile(&mut self, unit: &Unit, arguments: &[String], edits: Edits) -> Result<(), String> {
        let mentions = mentions(unit, self.scratch);
        let has_bounds = unit.has_users_kernels && mentions("__launch_bounds__");
        let may_poll = rewrite::SIGNS_OF_POLLING.into_iter().any(mentions);
        if !edits.steps && !has_bounds && !may_poll {
            return Ok(());
        }
        let mut quiet = Commands { log: String::new(), ..*self };
        let mut arguments = [arguments, &["-w".into(), "-DHIPKERN_CPU_REWRITTEN".into()]].concat();
        arguments.extend(edits.steps.then(|| "-DHIPKERN_CPU_STEPS".into()));
        // The marks use up some of what clang allows a constant expression.
        arguments.extend(edits.is_clang.then(|| "-fconstexpr-steps=100000000".into()));
        let mut is_built = quiet.run(&arguments, &["-E", "unit.cpp", "-o", "unit.ii"])?;
        if is_built {
            let text = String::from_utf8_lossy(&self.scratch.read("unit.ii")?).into_owned();
            let Some(text) = Preprocessed::new(&text).rewrite(edits.steps) else { return Ok(()) };
            self.scratch.write("unit.ii", text.as_bytes())?;
            is_built = quiet.compile(&arguments, "unit.ii", edits)?;
        }
        match is_built {
            true => Ok(()),
            false => Err(format!("hipkern cannot adapt this source to the CPU; run it on a GPU:\n{}", quiet.log)),
        }
    }
}

/// What is done to a unit's assembly.
#[derive(Clone, Copy, Default)]
struct Edits {
    /// Every access calls the checker.
    checks: bool,
    /// Every thread records its path.
    steps: bool,
    is_clang: bool,
}

fn is_from_clang(object: &[u8]) -> bool {
    object.windows(13).any(|text| text == b"clang version")
}

/// Those that are not on disk.
fn users_texts(unit: &Unit) -> impl Iterator<Item = &String> {
    let files = unit.files.iter().filter(|(name, _)| !name.starts_with(LIBRARY));
    files.map(|(_, text)| text).chain([&unit.source]).chain(&unit.arguments)
}

/// Says whether any file of the user's holds a word. The unit must have been compiled.
fn mentions<'a>(unit: &'a Unit, scratch: &Scratch) -> impl Fn(&str) -> bool + 'a {
    let on_disk =
        scratch.listed().map(|paths| Vec::from_iter(paths.iter().filter_map(|path| std::fs::read(path).ok())));
    move |word| {
        users_texts(unit).any(|text| text.contains(word))
            || on_disk
                .as_ref()
                .is_none_or(|files| files.iter().any(|file| String::from_utf8_lossy(file).contains(word)))
    }
}

pub(super) fn run(job: &Job, unit: &Unit, scratch: &Scratch) -> Result<Outcome, String> {
    let mut commands = Commands { job, scratch, log: String::new() };
    let folders = scratch.lay_out(unit)?;
    let mut arguments = [&unit.arguments[..], &folders].concat();
    scratch.write("unit.cpp", unit.source.as_bytes())?;
    if unit.product != Product::Code {
        arguments.extend((unit.product == Product::Ir).then(|| "-emit-llvm".to_owned()));
        return Ok(match commands.run(&arguments, &["-S", "unit.cpp", "-o", "unit.s"])? {
            true => Outcome::done(scratch.read("unit.s")?, commands.log),
            false => Outcome::Rejected(commands.log),
        });
    }

    // Only a cast can make a pointer that is misaligned, and the check slows every access.
    if users_texts(unit).any(|text| ["*)", "* )", "&)", "_cast<"].iter().any(|cast| text.contains(cast))) {
        arguments.extend(["-fsanitize=alignment", "-fno-sanitize-recover=alignment"].map(String::from));
    }
    let mut edits = Edits::default();
    if let Some(lanes) = unit.checked {
        let hooks = hooks(job, scratch, &folders, lanes)?;
        scratch.write("hooks.o", &hooks)?;
        edits = Edits { checks: true, is_clang: is_from_clang(&hooks), ..edits };
    }
    // A thread of a kernel has a fixed stack, so this warning must not pass.
    let first = [&arguments[..], &[format!("-Wframe-larger-than={STACK_FRAME_BYTES}")], &scratch.listing_arguments()];
    if !commands.compile(&first.concat(), "unit.cpp", edits)? || commands.log.contains("-Wframe-larger-than") {
        return Ok(Outcome::Rejected(commands.log.replace("warning: the frame", "error: the frame")));
    }
    let parse = |bytes| elf::parse(bytes).map_err(|_| "the CPU device needs a compiler that writes 64-bit ELF files");
    let bytes = scratch.read("unit.o")?;
    let object = parse(&bytes)?;
    // They would run when the module is loaded, which safe code can do.
    if object.sections().any(|section| section.name().is_ok_and(|name| name.starts_with(".init_array"))) {
        let why = "a variable at namespace scope needs code to initialise it, which a device cannot run";
        return Ok(Outcome::Unfit(why.into()));
    }
    let waits_in_step = object.symbols().any(|symbol| symbol.name().is_ok_and(|name| name.contains("wait_in_step")));
    edits.steps = waits_in_step && object.architecture() == object::Architecture::X86_64;
    edits.is_clang = is_from_clang(&bytes);
    commands.recompile(unit, &arguments, edits)?;

    let bytes = scratch.read("unit.o")?;
    if !commands.run(&link::arguments(&parse(&bytes)?, edits.checks, scratch)?, &[])? {
        return Ok(Outcome::Rejected(commands.log));
    }
    let bytes = Bytes(scratch.read("unit.so")?);
    Ok(Outcome::Done(Output { bytes, log: commands.log, symbols: Vec::new(), read: scratch.listed() }))
}

/// The object file of the checker's hooks, by the lanes in a wave. It takes longer than most kernels.
#[derive(Default)]
struct Hooks(Memo<u64, Vec<u8>>);

impl Part for Hooks {}

fn hooks(job: &Job, scratch: &Scratch, folders: &[String], lanes: u64) -> Result<Vec<u8>, String> {
    let make = || {
        let mut commands = Commands { job, scratch, log: String::new() };
        let wave = format!("-DHIPKERN_WAVE_SIZE={lanes}");
        let flags =
            ["-std=c++17", "-O2", "-fPIC", "-fvisibility=hidden", "-fno-exceptions", "-pipe", &wave, "-c", "hooks.cpp"];
        let built =
            scratch.write("hooks.cpp", instrument::HOOKS.as_bytes()).and_then(|_| commands.run(folders, &flags));
        let object = built.and_then(|is_built| if is_built { scratch.read("hooks.o") } else { Err(commands.log) });
        object.map_err(|why| error!(CompilerFailed, "cannot build the checker: {why}"))
    };
    Hooks::get().0.get_or_make(lanes, make).map_err(|error| error.to_string())
}
