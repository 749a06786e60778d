//! From a [`Program`] to a [`CodeObject`]. Nothing here knows of a device.

mod backend;
mod background;
mod cache;
mod dump;
pub(crate) mod embedded;
mod emit;
mod explain;
mod head;
mod hints;
mod inputs;
mod job;
mod listing;
mod log;
mod mismatch;
pub(crate) mod toolchain;
mod worker;

use std::sync::Arc;

pub use background::Pending;
pub(crate) use background::{in_background, in_parallel};
use cache::Cache;
pub(crate) use dump::dump;
use inputs::Dependency;
use job::{Outcome, Status, Task};
use toolchain::Toolchain;

use crate::error::{Error, Result, bail};
use crate::object::{CodeObject, Origin, elf};
use crate::program::{ENTRY_PREFIX, Entry, EntryKind, Language, Program};
use crate::settings::Settings;
use crate::sync::Memo;
use crate::target::{Target, Vendor};
use crate::wire::{Bytes, Digest, wire};

impl Program {
    /// Compiles for `target`, or reads the code from the disk cache. It needs no GPU.
    ///
    /// # Errors
    ///
    /// If the source or an option is wrong, or the target's compiler is missing or fails.
    pub fn compile(&self, target: &Target) -> Result<CodeObject> {
        let settings = Settings::shared()?;
        if !settings.jit {
            bail!(NoCompiler, "`{}` has to be compiled at run time, which HIPKERN_JIT=0 forbids", self.name);
        }
        Ok(compile(self, target, &settings)?)
    }

    /// Starts [`compile`](Self::compile) on another thread. Loading the program meanwhile waits
    /// for that compile rather than starting another. Loading it afterwards reads the disk cache,
    /// and so compiles again if that is off.
    pub fn compile_in_background(&self, target: &Target) -> Pending<CodeObject> {
        let (program, target) = (self.clone(), target.clone());
        in_background(move || program.compile(&target))
    }
}

/// Whether `settings` name a cache that can be written.
pub(crate) fn has_cache(settings: &Settings) -> bool {
    Cache::open(settings).is_some_and(|cache| cache.can_keep(0))
}

/// A failed compile.
pub(crate) struct Failure {
    pub error: Error,
    /// If only some entries are at fault, the index and the error of each.
    pub entries: Vec<(usize, Error)>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, entries: Vec::new() }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}

/// What the cache stores. Like its key, it has none of the places in the user's files.
struct Compiled {
    code: Bytes,
    symbols: Vec<(String, String)>,
    log: String,
    /// The unit's text if there is a log, which then quotes it.
    text: String,
    dependencies: Vec<Dependency>,
}
wire!(struct Compiled { code, symbols, log, text, dependencies });

/// Why there is no [`Compiled`].
enum Refusal {
    /// The compiler's answer, and the unit's text.
    Compiler(Outcome, String),
    Other(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

/// Compiles whatever `settings.jit` says.
pub(crate) fn compile(program: &Program, target: &Target, settings: &Settings) -> Result<CodeObject, Failure> {
    type Shared = Arc<Result<(Compiled, bool), Refusal>>;
    static IN_FLIGHT: Memo<String, Shared> = Memo::new();

    let failed = |error: Error| error.reword(|why| format!("could not compile `{}` for {target}: {why}", program.name));
    program.options.check(target).map_err(failed)?;
    let toolchain = Toolchain::find(target.vendor()).map_err(failed)?;
    let mut digest = Digest::default();
    digest.add(program.source_id()).add(target.to_string()).add(&toolchain.identity);
    let key = program.entries.iter().fold(&mut digest, |digest, entry| digest.add(entry.id())).finish();

    let result = IN_FLIGHT.share_in_flight(key.clone(), || {
        let cache = Cache::open(settings).filter(|_| !program.options.reads_unknown_files());
        let make = || run_compiler(program, target, toolchain, settings, cache.as_ref());
        Arc::new(match &cache {
            Some(cache) => cache.get_or_make(&key, |found: &Compiled| inputs::unchanged(&found.dependencies), make),
            None => make().map(|compiled| (compiled, false)),
        })
    });
    match &*result {
        Ok((compiled, cached)) => {
            let origin = if *cached { Origin::Cache } else { Origin::Compiled };
            ::log::debug!("`{}` for {target}: {origin:?}", program.name);
            let code = CodeObject {
                bytes: compiled.code.0.as_slice().into(),
                target: target.clone(),
                origin,
                symbols: compiled.symbols.clone(),
                warnings: explain::warnings(program, &compiled.log, &compiled.text),
                dependencies: compiled
                    .dependencies
                    .iter()
                    .filter(|(_, state)| !state.is_empty())
                    .map(|(path, _)| path.clone())
                    .collect(),
                program: Some(Arc::new(program.clone())),
            };
            dump(&code, settings)?;
            Ok(code)
        }
        Err(Refusal::Compiler(outcome, text)) => Err(explain::failure(program, target, outcome, text)),
        Err(Refusal::Other(error)) => Err(failed(error.clone()).into()),
    }
}

fn run_compiler(
    program: &Program,
    target: &Target,
    toolchain: &'static Toolchain,
    settings: &Settings,
    cache: Option<&Cache>,
) -> Result<Compiled, Refusal> {
    let text = program.text()?;
    program.check(&text)?;
    let (outcome, text, dependencies) = if program.language == Language::Assembly {
        let job = assembler_job(program, &text, target, toolchain)?;
        (
            worker::run(&job, toolchain, settings)?,
            crate::program::line_directive(crate::program::MAIN) + &text,
            Vec::new(),
        )
    } else {
        let inputs = inputs::gather(program, &text, target, toolchain)?;
        let mut job =
            toolchain.job(target, format!("{}{}", inputs.head, inputs.rest), program.options.arguments(target));
        job.names = names(program, target);
        (job.files, job.include_dirs) = (inputs.files, inputs.include_dirs);
        let outcome = head::run_quickly(&job, &inputs.head, program, toolchain, settings, cache)?;
        (outcome, inputs.rest, inputs.dependencies)
    };
    if outcome.status != Status::Done {
        return Err(Refusal::Compiler(outcome, text));
    }

    let names = names(program, target);
    let symbol = |(index, entry): (usize, &Entry)| match names.iter().position(|name| *name == entry.name) {
        Some(position) => (entry.id(), outcome.symbols[position].clone()),
        None if target.vendor() == Vendor::Cpu => (entry.id(), format!("{ENTRY_PREFIX}{index}")),
        None => {
            let pointee = elf::pointee(&outcome.output.0, &format!("{ENTRY_PREFIX}{index}"));
            (entry.id(), pointee.unwrap_or_else(|| entry.name.clone()))
        }
    };
    let symbols: Vec<_> = program.entries.iter().enumerate().map(symbol).collect();
    // Only a kernel has a descriptor. A `__device__` function passes every check before this one.
    let is_helper = |(entry, (_, symbol)): (&Entry, &(_, String))| {
        entry.kind == EntryKind::Kernel
            && target.vendor() == Vendor::Amd
            && !elf::has_symbol(&outcome.output.0, &format!("{symbol}.kd"))
    };
    if let Some(index) = program.entries.iter().zip(&symbols).position(is_helper) {
        let log = format!("{}:1: error: it is not a kernel", Entry::file(index));
        return Err(Refusal::Compiler(Outcome::failed(Status::Rejected, log), text));
    }
    let text = if outcome.log.is_empty() { String::new() } else { text };
    Ok(Compiled { code: outcome.output, symbols, log: outcome.log, text, dependencies })
}

/// The kernels whose symbols NVRTC is asked for, each once.
fn names(program: &Program, target: &Target) -> Vec<String> {
    let written = |entry: &&Entry| entry.kind == EntryKind::Kernel;
    let entries = program.entries.iter().filter(written).filter(|_| target.vendor() == Vendor::Nvidia);
    entries.map(|entry| entry.name.clone()).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

fn assembler_job(program: &Program, text: &str, target: &Target, toolchain: &Toolchain) -> Result<job::Job> {
    if target.vendor() != Vendor::Amd {
        bail!(Unsupported, "assembly is for AMD targets only");
    }
    let mut arguments = Vec::new();
    for (name, value) in &program.options.defines {
        let Some(value) = value.strip_prefix("0x").map_or(value.parse().ok(), |hex| i64::from_str_radix(hex, 16).ok())
        else {
            bail!(InvalidInput, "the symbol `{name}` is `{value}`, and the assembler takes only integers");
        };
        arguments.push(format!("-Wa,-defsym,{name}={value}"));
    }
    if program.options.wave_size(target) > target.wave_size() {
        arguments.push("-mwavefrontsize64".into());
    }
    arguments.extend(program.options.flags.iter().cloned());
    Ok(job::Job { task: Task::Assemble, ..toolchain.job(target, format!("{text}\n"), arguments) })
}
