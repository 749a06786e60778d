//! Finds the code for a kernel. Kernels of one file share one compile, and one module.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Kernel, registry};
use crate::compile::{self, Batch, compile_batch, embedded};
use crate::error::{Error, Result, error};
use crate::object::CodeObject;
use crate::program::{Entry, Program};
use crate::runtime::Part;
use crate::settings::Settings;
use crate::sync::Memo;
use crate::target::Target;

#[derive(Default)]
pub(super) struct Families {
    entries: Memo<(String, Target), Arc<[Entry]>>,
    compiled: Memo<(String, Target, Vec<String>), Arc<Batch>>,
    pub modules: Memo<(crate::Device, blake3::Hash), Arc<crate::device::module::Loaded>>,
}

impl crate::runtime::Part for Families {}

/// `entries` in the order of their ids, which does not depend on the linker, and each once.
pub(crate) fn sorted(entries: impl IntoIterator<Item = Entry>) -> Vec<Entry> {
    entries.into_iter().map(|entry| (entry.id(), entry)).collect::<BTreeMap<_, _>>().into_values().collect()
}

/// The entries that `program`, which is `kernel`'s, is compiled with: those of all registered
/// kernels of its file, or only its own if it is inline or an instance that was not listed.
fn entries(kernel: Kernel, program: &Program, target: &Target) -> Result<Arc<[Entry]>> {
    let recipe = kernel.definition().recipe(target)?;
    if !recipe.shares_program_with(recipe) {
        return Ok(program.entries.clone().into());
    }
    let family = Families::get().entries.get_or_make((program.source_id(), target.clone()), || {
        let entry = |other: Kernel| {
            let theirs = other.definition().recipe(target).ok().filter(|theirs| theirs.shares_program_with(recipe))?;
            Some(other.definition().file_entry(theirs)).filter(|entry| entry.check().is_ok())
        };
        Ok(sorted(registry::kernels().into_iter().filter_map(entry)).into())
    })?;
    let own = program.entries[0].id();
    Ok(if family.iter().any(|entry| entry.id() == own) { family } else { program.entries.clone().into() })
}

/// Embedded code for `kernel`, whose program is `program`, if there is some that will do.
pub(super) fn embedded(kernel: Kernel, program: &Program, target: &Target) -> Result<Option<CodeObject>> {
    let Some(code) = embedded::find(program, &program.entries, target) else { return Ok(None) };
    // If build.rs saw only some kernels of a file, the others would get their own variables.
    let whole = !code.has_variables()
        || entries(kernel, program, target)?.iter().all(|entry| code.symbol(&entry.id()).is_some());
    let settings = Settings::shared()?;
    if !whole && settings.jit {
        return Ok(None);
    }
    let code = CodeObject { program: Some(Arc::new(program.clone())), ..code };
    compile::dump(&code, &settings).map(|()| Some(code))
}

/// Code for `kernel` from the cache or the compiler.
pub(super) fn compiled(kernel: Kernel, program: &Program, target: &Target) -> Result<CodeObject> {
    let settings = Settings::shared()?;
    if !settings.jit {
        return Err(error!(NoCompiler, "{}, and HIPKERN_JIT=0 forbids compiling it", not_embedded(kernel, target)));
    }
    let entries = entries(kernel, program, target)?;
    let compiled = match entries.len() {
        1 => compile::compile(program, target, &settings).map_err(Error::from),
        _ => {
            let key = (program.source_id(), target.clone(), entries.iter().map(Entry::id).collect());
            let all = || {
                compile_batch(&Program { entries: entries.to_vec(), ..program.clone() }, target, &settings)
                    .map(Arc::new)
            };
            Families::get().compiled.get_or_make(key, all).and_then(|shared| {
                match (shared.errors.get(&program.entries[0].id()), &shared.code) {
                    (None, Some(code)) => Ok(code.clone()),
                    // Compiled alone, the error points at this kernel even if a twin has the same fault.
                    _ => Ok(compile::compile(program, target, &settings)?),
                }
            })
        }
    };
    compiled.map_err(|error| match error.kind() {
        crate::ErrorKind::NoCompiler if !embedded::targets().is_empty() => {
            error.reword(|why| format!("{why}. {}", not_embedded(kernel, target)))
        }
        _ => error,
    })
}

fn not_embedded(kernel: Kernel, target: &Target) -> String {
    let (name, targets) = (kernel.name(), embedded::targets());
    let list = targets.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let this_arch = targets.iter().any(|other| other.runs_on(target));
    if targets.is_empty() {
        format!("`{name}` is not embedded, nor is any other kernel (`Precompile` in build.rs embeds them)")
    } else if !this_arch {
        format!(
            "`{name}` is not embedded for {target}; this program has code for {list} (add {target} to the archs in build.rs, or to HIPKERN_ARCHS)"
        )
    } else {
        format!(
            "`{name}` is not embedded for {target}, though other kernels are for {list} (build.rs must include its module, and `instances(..)` must list a generic one)"
        )
    }
}
