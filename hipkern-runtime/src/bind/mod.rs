//! Writes the Rust declarations of the kernels in a file.
//!
//! | Stage | Makes |
//! |---|---|
//! | `compile/cut/outline` | What the text says: names, comments and template parameters |
//! | [`template`] | The generics of a template, and instances to try it with |
//! | [`types`] | The Rust types of the parameters, as the compiler describes them |
//! | this | The declarations that the compiler has checked |
//! | [`print`](mod@print), [`names`] | Rust |

mod names;
mod print;
mod template;
mod types;

use std::path::Path;

use template::{Argument, Template};
use types::{Type, Types};

use crate::abi::{Param, Passing, Printer, Setting};
use crate::compile::describe::Describer;
use crate::compile::{Batch, compile, compile_batch, in_parallel, outline};
use crate::error::{Error, ErrorKind, Result, bail};
use crate::object::CodeObject;
use crate::program::{Entry, Language, Program};
use crate::settings::Settings;
use crate::target::Target;

/// Each is compiled here, and then by every build that precompiles.
const MOST_INSTANCES: usize = 16;

/// The text of a Rust module that declares each kernel of `program`, as `hipkern bind` prints it.
///
/// `program` comes from [`Program::from_file`], and `package` is the folder of the `Cargo.toml` that the module is for.
/// The compiler of `target` checks each declaration. A kernel that cannot be declared becomes a comment that says why.
///
/// # Errors
///
/// If the compiler is missing, or the file has no kernel or does not compile.
pub fn bindings(program: &Program, package: &Path, target: &Target) -> Result<String> {
    if program.language != Language::Hip || !Path::new(&program.name).is_file() {
        bail!(InvalidInput, "`{}` is no file of HIP or CUDA source; only those can be bound", program.name);
    }
    let settings = &*Settings::shared()?;
    let whole = match compile(program, target, settings).map_err(Error::from) {
        Err(error) if !is_of_source(&error) => return Err(error),
        whole => whole,
    };
    let outline = outline(program, target)?;
    // Only the code knows the kernels that macros make. They stay when all others are cut.
    let of_macros = || {
        let probe = Describer::of_signatures(program, target).ok()?.probe(program);
        compile(
            &Program { entries: vec![Entry::signature("hipkern::describe::hipkern_nothing")], ..probe },
            target,
            settings,
        )
        .ok()
    };
    let compiled =
        whole.clone().ok().or_else(of_macros).and_then(|code| code.recorded_resources().ok()).unwrap_or_default();
    let compiled = Vec::from_iter(compiled.iter().map(|kernel| kernel.name.as_str()));
    let binder = Binder { program, target, settings, types: Types::new(&outline.structs) };
    let templates = template::all(&outline, &compiled);

    let mut bindings = Vec::from_iter(templates.iter().map(Binding::of));
    binder.check(&mut bindings)?;
    binder.add_instances(&mut bindings)?;
    let mut all = Vec::new();
    for generic in bindings {
        let mut instances = Vec::from_iter(
            generic
                .template
                .instances()
                .filter(|_| generic.verdict.is_err())
                .map(|name| Binding::named(generic.template, name)),
        );
        binder.check(&mut instances)?;
        instances.retain(|instance| instance.verdict.is_ok());
        all.extend(instances.is_empty().then_some(generic).into_iter().chain(instances));
    }
    match whole {
        Err(error) if all.iter().all(|binding| binding.verdict.is_err()) => Err(error),
        _ if all.is_empty() => {
            bail!(InvalidInput, "{} has no `__global__` function; give any macro that it needs with -D", program.name)
        }
        _ => print::module(program, package, target, &all),
    }
}

/// Whether one kernel can be the cause of `error`.
fn is_of_source(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Compile | ErrorKind::InvalidInput | ErrorKind::SignatureMismatch)
}

/// One declaration.
struct Binding<'a> {
    template: &'a Template<'a>,
    /// With the arguments of one instance, unless it stands for all.
    instance: Option<String>,
    params: Vec<Parameter>,
    /// The generic arguments that it was checked with, or why it cannot be declared.
    verdict: Result<Vec<Argument>, String>,
    /// The other instances that the file has, and that were checked too.
    others: Vec<Vec<Argument>>,
}

struct Parameter {
    ty: Type,
    /// For a pointer, whether it can write.
    is_mutable: Option<bool>,
}

impl<'a> Binding<'a> {
    fn of(template: &'a Template<'a>) -> Self {
        Self { template, instance: None, params: Vec::new(), verdict: Err(String::new()), others: Vec::new() }
    }

    fn named(template: &'a Template<'a>, instance: String) -> Self {
        Self { instance: Some(instance), ..Self::of(template) }
    }

    /// The C++ name whose parameters say what its own are.
    fn probe(&self) -> Result<String, String> {
        self.instance.clone().map_or_else(|| self.template.probe(), Ok)
    }

    /// The generic arguments to try, the likeliest first.
    fn candidates(&self) -> Vec<Vec<Argument>> {
        if self.instance.is_some() { vec![Vec::new()] } else { self.template.candidates() }
    }

    fn entry(&self, arguments: &[Argument]) -> Entry {
        let mut printer = Printer::new(Setting::File);
        let name =
            self.instance.clone().unwrap_or_else(|| self.template.name(|index| arguments[index].in_cpp(&mut printer)));
        let param = |param: &Parameter| Param {
            axes: 0,
            name: "",
            ty: param.ty.with(arguments),
            passing: if param.is_mutable.is_some() { Passing::Slice } else { Passing::Value },
            mutable: param.is_mutable == Some(true),
        };
        Entry::kernel(&name, self.params.iter().map(param).collect(), printer)
    }
}

struct Binder<'a> {
    program: &'a Program,
    target: &'a Target,
    settings: &'a Settings,
    types: Types<'a>,
}

impl Binder<'_> {
    /// Gives each of `bindings` its parameters and its verdict.
    fn check(&self, bindings: &mut [Binding]) -> Result<()> {
        let mut open = Vec::new();
        for binding in bindings {
            match binding.probe() {
                Ok(name) => open.push((binding, Entry::signature(&name))),
                Err(why) => binding.verdict = Err(why),
            }
        }
        if open.is_empty() {
            return Ok(());
        }
        let describer = Describer::of_signatures(self.program, self.target)?;
        let answers =
            self.compile_each(&describer.probe(self.program), open.iter().map(|(_, entry)| entry.clone()).collect())?;
        let mut described = Vec::new();
        for ((binding, entry), answer) in open.into_iter().zip(answers) {
            let types = answer.and_then(|code| {
                describer.signature(&code, &entry).ok_or_else(|| "the compiler did not describe it".into())
            });
            match types.and_then(|types| self.types.parameters(&types, binding.template)) {
                Ok(params) => {
                    binding.params = params;
                    described.push((binding.candidates().into_iter(), binding));
                }
                Err(why) => binding.verdict = Err(why),
            }
        }

        loop {
            let unsettled = described.iter_mut().filter(|(_, binding)| binding.verdict.is_err());
            let tries =
                Vec::from_iter(unsettled.filter_map(|(candidates, binding)| Some((candidates.next()?, binding))));
            if tries.is_empty() {
                return Ok(());
            }
            let entries = tries.iter().map(|(arguments, binding)| binding.entry(arguments)).collect();
            for ((arguments, binding), answer) in tries.into_iter().zip(self.compile_each(self.program, entries)?) {
                // The first try says most.
                if answer.is_ok() || binding.verdict.as_ref().is_err_and(String::is_empty) {
                    binding.verdict = answer.map(|_| arguments);
                }
            }
        }
    }

    /// Gives each of `bindings` the further instances that its file spells out, as far as they compile.
    fn add_instances(&self, bindings: &mut [Binding]) -> Result<()> {
        let mut tries = Vec::new();
        for (index, binding) in bindings.iter().enumerate() {
            let Ok(first) = &binding.verdict else { continue };
            for arguments in binding.template.spelled_out().filter(|own| own != first).take(MOST_INSTANCES) {
                let own = (index, arguments);
                tries.extend((!tries.contains(&own)).then_some(own));
            }
        }
        if tries.is_empty() {
            return Ok(());
        }
        let entries = tries.iter().map(|(index, arguments)| bindings[*index].entry(arguments)).collect();
        for ((index, arguments), answer) in tries.into_iter().zip(self.compile_each(self.program, entries)?) {
            bindings[index].others.extend(answer.is_ok().then_some(arguments));
        }
        Ok(())
    }

    /// The code that has each of `entries`, or why there is none.
    fn compile_each(&self, program: &Program, entries: Vec<Entry>) -> Result<Vec<Result<CodeObject, String>>> {
        let together = |entries: &[Entry]| {
            compile_batch(&Program { entries: entries.to_vec(), ..program.clone() }, self.target, self.settings)
        };
        let answer = |entry: &Entry, batch: &Result<Batch>| match batch
            .as_ref()
            .map(|batch| (batch.errors.get(&entry.id()), &batch.code))
        {
            Ok((Some(error), _)) | Err(error) => Err(reason(entry, error)),
            Ok((None, code)) => code.clone().ok_or_else(String::new),
        };
        match together(&entries) {
            Err(error) if !is_of_source(&error) => Err(error),
            Err(_) if entries.len() > 1 => {
                let mut answers = vec![Err(String::new()); entries.len()];
                let alone = |entry: &Entry| answer(entry, &together(std::slice::from_ref(entry)));
                let threads = std::thread::available_parallelism().map_or(1, usize::from);
                in_parallel(&entries, threads, alone, |index, found| answers[index] = found);
                Ok(answers)
            }
            batch => Ok(entries.iter().map(|entry| answer(entry, &batch)).collect()),
        }
    }
}

/// What `error` says first.
fn reason(entry: &Entry, error: &Error) -> String {
    let mut errors = error.diagnostics().iter().filter(|diagnostic| diagnostic.severity == crate::Severity::Error);
    match errors.next() {
        Some(first) if first.message.contains("does not name one") => {
            format!(
                "it is overloaded, or these defines leave it out ({})",
                first.notes.first().map_or("", String::as_str)
            )
        }
        Some(first) => {
            let place = first.location.as_ref().map_or(String::new(), |at| format!(" at {at}"));
            format!("`{}` does not compile{place}: {}", entry.name, first.message)
        }
        None => error.message(),
    }
}
