//! From a [`Program`] to a [`CodeObject`]. Nothing here knows of a device.

mod adapt;
mod amd;
mod attempts;
mod background;
pub(crate) mod cache;
mod claim;
mod compiled;
pub(crate) mod compiler;
mod cpu;
pub(crate) mod cut;
mod dependencies;
pub(crate) mod describe;
mod dialect;
mod dump;
pub(crate) mod embedded;
mod emit;
mod explain;
pub(crate) mod exported;
pub(crate) mod generic;
mod hints;
mod inputs;
mod job;
mod log;
mod mismatch;
mod narrow;
mod nvidia;
mod pasting;
mod ptx;
mod rtc;
mod scratch;
mod sources;
pub(crate) mod toolchain;
mod worker;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use background::Pending;
pub(crate) use background::{in_background, in_parallel};
use cache::Cache;
use compiled::{Compiled, Label};
use compiler::Request;
use dependencies::Dependencies;
pub(crate) use dump::dump;
use exported::Bundle;
use job::Outcome;
use toolchain::Toolchain;

use crate::error::{Diagnostic, Error, ErrorKind, Result, Severity, error};
use crate::object::{CodeObject, Origin};
use crate::program::{Entry, Language, MAIN, Program, line_directive};
use crate::runtime::Part;
use crate::settings::Settings;
use crate::sync::Memo;
use crate::target::Target;
use crate::wire::Digest;

impl Program {
    /// Its code for `target`: from the executable, else from the bundle, the disk cache or the compiler. It needs no GPU.
    ///
    /// # Errors
    ///
    /// If the source or an option is wrong, the bundle cannot be read, or the target's compiler is missing or fails.
    pub fn compile(&self, target: &Target) -> Result<CodeObject> {
        let settings = Settings::shared()?;
        let program = self.with_current_text().map_err(|error| error.of_compile(&self.name, target))?;
        let source_id = program.source_id();
        let embedded = embedded::find(&source_id, &program.entries, target);
        let bundle = match embedded.filter(|code| embedded::changed_header(&code.dependencies).is_none()) {
            Some(code) => return adopt(code.clone(), &program, &settings),
            None => Bundle::of(&settings)?,
        };
        if let Some(bundle) = &bundle
            && let Some(code) = bundle.find(&source_id, &program.entries, target)?
        {
            return adopt(code, &program, &settings);
        }
        let compiled = match settings.jit {
            true => compile(&program, target, &settings).map_err(Error::from),
            false => {
                Err(error!(NoCompiler, "`{}` has to be compiled at run time, which HIPKERN_JIT=0 forbids", self.name))
            }
        };
        compiled.map_err(|error| {
            let stale = embedded.and_then(|code| embedded::changed_header(&code.dependencies));
            let advice = match (stale, bundle) {
                _ if error.kind() != ErrorKind::NoCompiler => return error,
                (Some(header), _) => format!("Its embedded code is older than {header} (build the program again)"),
                (None, Some(bundle)) => bundle.lacks(&source_id, &program.entries, target),
                (None, None) if settings.jit => return error,
                (None, None) => format!(
                    "Embed this very program for {target} with `Precompile::program` in build.rs, or set HIPKERN_BUNDLE \
                     to a file from `hipkern cache export`"
                ),
            };
            error.reword(|why| format!("{why}. {advice}"))
        })
    }

    /// Starts [`compile`](Self::compile) on another thread. Loading the program meanwhile waits
    /// for that compile rather than starting another. Loading it afterwards reads the disk cache,
    /// and so compiles again if that is off.
    pub fn compile_in_background(&self, target: &Target) -> Pending<CodeObject> {
        let program = self.clone();
        let target = target.clone();
        in_background(move || program.compile(&target))
    }
}

/// Makes embedded or exported `code` that of `program`.
pub(crate) fn adopt(code: CodeObject, program: &Program, settings: &Settings) -> Result<CodeObject> {
    let code = CodeObject { program: Some(Arc::new(program.clone())), ..code };
    dump(&code, settings).map(|()| code)
}

/// Whether `settings` name a cache that can be written.
pub(crate) fn has_cache(settings: &Settings) -> bool {
    Cache::open(settings).is_some_and(|cache| cache.can_keep(0))
}

/// What the text of `program` says of its kernels.
pub(crate) fn outline(program: &Program, target: &Target) -> Result<cut::outline::Outline> {
    Ok(cut::outline::of(&sources::Sources::of(program, &Toolchain::find(target.vendor())?.install)?))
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

/// The result of compiling several entries: code for those that are right, errors for the rest.
pub(crate) struct Batch {
    pub code: Option<CodeObject>,
    /// By the entry's id.
    pub errors: BTreeMap<String, Error>,
}

/// Compiles `program`, leaving out the entries whose name or signature is wrong.
pub(crate) fn compile_batch(program: &Program, target: &Target, settings: &Settings) -> Result<Batch> {
    let mut program = program.clone();
    let mut errors = BTreeMap::new();
    while !program.entries.is_empty() {
        match compile(&program, target, settings) {
            Ok(code) => return Ok(Batch { code: Some(code), errors }),
            Err(failure) if failure.entries.is_empty() => return Err(failure.error),
            Err(failure) => {
                errors.extend(failure.entries.into_iter().map(|(index, error)| (program.entries[index].id(), error)))
            }
        }
        program.entries.retain(|entry| !errors.contains_key(&entry.id()));
    }
    Ok(Batch { code: None, errors })
}

/// Why there is no [`Compiled`].
enum Refusal {
    /// The compiler's answer, and the unit's text.
    Compiler(Outcome, String),
    /// The entry with this index is no kernel.
    NotKernel(usize),
    /// The preprocessor leaves nothing of these entries. There is at least one.
    Emptied(Vec<(usize, Error)>),
    Other(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

/// A compile's result, and whether it came from the cache.
type Answer = Arc<Result<(Compiled, bool), Refusal>>;

/// The compiles that are going on, by their keys.
#[derive(Default)]
struct InFlight(Memo<String, Answer>);

impl Part for InFlight {}

/// Compiles whatever `settings.jit` says. The program's text must be at hand.
pub(crate) fn compile(program: &Program, target: &Target, settings: &Settings) -> Result<CodeObject, Failure> {
    let failed = |error: Error| error.of_compile(&program.name, target);
    program.options.check(target, program.language).map_err(failed)?;
    let toolchain = Toolchain::find(target.vendor()).map_err(failed)?;
    let mut digest = Digest::default();
    digest.add(program.source_id()).add(target.to_string()).add(&toolchain.identity);
    let key = program.entries.iter().fold(&mut digest, |digest, entry| digest.add(entry.id())).finish();

    let answer = || {
        let cache = Cache::open(settings).filter(|_| !program.options.reads_unknown_files());
        let make = || run_compiler(program, &Request { toolchain, target, settings, cache: cache.as_ref() });
        Arc::new(match &cache {
            Some(cache) => cache.get_or_make(&key, Compiled::is_current, make),
            None => make().map(|compiled| (compiled, false)),
        })
    };
    let (mut result, is_own) = InFlight::get().0.share_in_flight(key.clone(), answer);
    // The compile that this one joined may have read a header before the caller changed it.
    if !is_own && result.as_ref().as_ref().is_ok_and(|(compiled, _)| !compiled.is_current()) {
        result = answer();
    }
    match &*result {
        Ok((compiled, cached)) => {
            let origin = if *cached { Origin::Cache } else { Origin::Compiled };
            ::log::debug!("`{}` for {target}: {origin:?}", program.name);
            let mut code = CodeObject {
                warnings: explain::warnings(program, &compiled.log, &compiled.text),
                dependencies: compiled.dependencies.clone(),
                has_unknown_dependencies: !compiled.is_complete,
                program: Some(Arc::new(program.clone())),
                ..CodeObject::new(&compiled.code.0, target.clone(), origin, compiled.symbols.clone())
            };
            if let Some(test) = generic::processor_test(&code) {
                let text = format!(
                    "the source uses `{test}`, and code for {target} does not know which processor it runs on; compile it for each one"
                );
                code.warnings.push(Diagnostic { severity: Severity::Warning, ..Diagnostic::error(text, None) });
            }
            dump(&code, settings)?;
            Ok(code)
        }
        Err(Refusal::Compiler(outcome, text)) => Err(explain::failure(program, target, outcome, text)),
        Err(Refusal::NotKernel(index)) => Err(explain::not_kernel(program, target, *index)),
        Err(Refusal::Emptied(entries)) => Err(Failure { error: entries[0].1.clone(), entries: entries.clone() }),
        Err(Refusal::Other(error)) => Err(failed(error.clone()).into()),
    }
}

fn run_compiler(program: &Program, request: &Request) -> Result<Compiled, Refusal> {
    let compiler = request.toolchain.compiler;
    program.check()?;
    let (outcome, text, mut dependencies, folders) = if program.language == Language::Assembly {
        let outcome = request.run(compiler.assembly(&program.options, request.target, &program.text)?)?;
        let mut dependencies = Dependencies::new();
        dependencies.is_incomplete = dependencies::assembles_files(&program.text);
        (outcome, line_directive(MAIN) + &program.text, dependencies, Vec::new())
    } else {
        // Messages quote the text of the first try, and the files that it reads decide the second too.
        let mut text = None;
        let mut dependencies = Dependencies::new();
        let mut folders = Vec::new();
        let mut emptied = Vec::new();
        let outcome = attempts::until_taken(program, request.toolchain, |program| {
            let inputs = inputs::gather(program, request.target, request.toolchain)?;
            text.get_or_insert_with(|| inputs.unit.source[inputs.head.len()..].to_owned());
            dependencies.extend(inputs.dependencies);
            folders = inputs.folders;
            emptied = inputs.emptied;
            compiler.compile(request, program, &inputs.head, inputs.unit)
        })?;
        if !emptied.is_empty() && matches!(outcome, Outcome::Done(_)) {
            return Err(Refusal::Emptied(emptied));
        }
        (outcome, text.unwrap_or_default(), dependencies, folders)
    };
    let Outcome::Done(output) = outcome else { return Err(Refusal::Compiler(outcome, text)) };
    dependencies.add_compilers_list(output.read.as_deref(), &folders)?;

    let mut symbols = Vec::new();
    for (index, entry) in program.entries.iter().enumerate() {
        let label = Entry::label(index);
        let symbol = if entry.is_kernel() { compiler.symbol(entry, &label, &output) } else { Some(label) };
        symbols.push((entry.id(), symbol.ok_or(Refusal::NotKernel(index))?));
    }
    let is_complete = !dependencies.is_incomplete;
    let dependencies = dependencies.into_list();
    Ok(Compiled {
        code: output.bytes,
        symbols,
        text: if output.log.is_empty() { String::new() } else { text },
        log: output.log,
        label: Label::new(program, request.target, request.toolchain, &dependencies),
        is_complete,
        dependencies,
    })
}
