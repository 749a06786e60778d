//! Finds the code for a kernel. Kernels of one file share one compile.

use std::collections::BTreeMap;
use std::sync::Arc;

use once_cell::sync::OnceCell;

use super::definition::Plan;
use super::{Kernel, registry};
use crate::compile::exported::Bundle;
use crate::compile::{self, Batch, compile_batch, embedded};
use crate::error::{Error, ErrorKind, Result, error};
use crate::object::CodeObject;
use crate::program::{Entry, Program};
use crate::reading::Readings;
use crate::runtime::Part;
use crate::settings::Settings;
use crate::sync::Memo;
use crate::target::Target;

/// The registered kernels of one file that have the same options.
struct Family {
    entries: Vec<Entry>,
    compiled: OnceCell<Batch>,
}

/// By their source ids and targets.
#[derive(Default)]
struct Families(Memo<(String, Target), Arc<Family>>);

impl Part for Families {}

/// `entries` in the order of their ids, which does not depend on the linker, and each once.
pub(crate) fn sorted(entries: impl IntoIterator<Item = Entry>) -> Vec<Entry> {
    entries.into_iter().map(|entry| (entry.id(), entry)).collect::<BTreeMap<_, _>>().into_values().collect()
}

/// The family that `kernel` is compiled with by `plan`. An inline kernel has none, nor has an instance that was not listed.
fn family(kernel: Kernel, plan: &Plan, target: &Target) -> Result<Option<Arc<Family>>> {
    let recipe = kernel.definition().recipe(target)?;
    if !recipe.is_alike(recipe) {
        return Ok(None);
    }
    let entry = |other: Kernel| {
        let (_, theirs) = other.definition().variant(target)?;
        let belongs = theirs.is_alike(recipe) && theirs.values(&mut Readings::default()) == plan.values;
        belongs.then(|| other.definition().file_entry(theirs)).filter(|entry| entry.check().is_ok())
    };
    let gather = || {
        let entries = sorted(registry::kernels().into_iter().filter_map(entry));
        Ok(Arc::new(Family { entries, compiled: OnceCell::new() }))
    };
    let family = Families::get().0.get_or_make((plan.source_id.clone(), target.clone()), gather)?;
    let own = plan.entry().id();
    Ok((family.entries.len() > 1 && family.entries.iter().any(|entry| entry.id() == own)).then_some(family))
}

/// Code for `kernel` from the executable or the bundle, if there is some that will do.
pub(super) fn deployed(kernel: Kernel, plan: &Plan, target: &Target) -> Result<Option<CodeObject>> {
    let settings = Settings::shared()?;
    // A bundle that cannot be read stops the first kernel, and not one hours into a job.
    Bundle::of(&settings)?;
    let found = embedded::find(&plan.source_id, &plan.program.entries, target);
    let code = match found.filter(|code| embedded::changed_header(&code.dependencies).is_none()) {
        Some(code) => Some(code.clone()),
        None => bundled(kernel, plan, target, &settings)?,
    };
    let Some(code) = code else {
        if found.is_some() || embedded::has_name(&plan.program.name, target) {
            log::warn!("{}", not_embedded(kernel, plan, target));
        }
        return Ok(None);
    };
    // If build.rs saw only some kernels of a file, the others would get `static` variables of their own.
    let lacks_some = |family: Arc<Family>| family.entries.iter().any(|entry| code.symbol(&entry.id()).is_none());
    if settings.jit && !code.variables().is_empty() && family(kernel, plan, target)?.is_some_and(lacks_some) {
        return Ok(None);
    }
    compile::adopt(code, &plan.program, &settings).map(Some)
}

fn bundled(kernel: Kernel, plan: &Plan, target: &Target, settings: &Settings) -> Result<Option<CodeObject>> {
    let Some(bundle) = Bundle::of(settings)? else { return Ok(None) };
    // It may also have the file as other programs use it, and this one's kernels are to share their code.
    if let Some(family) = family(kernel, plan, target)?
        && let Some(code) = bundle.find(&plan.source_id, &family.entries, target)?
    {
        return Ok(Some(code));
    }
    bundle.find(&plan.source_id, &plan.program.entries, target)
}

/// Code for `kernel` from the cache or the compiler.
pub(super) fn compiled(kernel: Kernel, plan: &Plan, target: &Target) -> Result<CodeObject> {
    let settings = Settings::shared()?;
    let with_bundle = |error: Error| match Bundle::of(&settings) {
        Ok(Some(bundle)) => {
            error.reword(|why| format!("{why}. {}", bundle.lacks(&plan.source_id, &plan.program.entries, target)))
        }
        _ => error,
    };
    if !settings.jit {
        let absent = not_embedded(kernel, plan, target);
        return Err(with_bundle(error!(NoCompiler, "{absent}, and HIPKERN_JIT=0 forbids compiling it")));
    }
    let compile = || {
        if let Some(family) = family(kernel, plan, target)? {
            let all = || {
                compile_batch(&Program { entries: family.entries.clone(), ..plan.program.clone() }, target, &settings)
            };
            // If one kernel's body does not compile, each of the others may do so alone.
            let apart = |error: Error| match error.kind() {
                ErrorKind::Compile => Ok(Batch { code: None, errors: BTreeMap::new() }),
                _ => Err(error),
            };
            let batch = family.compiled.get_or_try_init(|| all().or_else(apart))?;
            if let (None, Some(code)) = (batch.errors.get(&plan.entry().id()), &batch.code) {
                return Ok(code.clone());
            }
        }
        // Compiled alone, an error points at this kernel even if another has the same fault.
        compile::compile(&plan.program, target, &settings).map_err(Error::from)
    };
    compile().map_err(|error| match error.kind() {
        ErrorKind::NoCompiler if !embedded::targets().is_empty() => {
            with_bundle(error.reword(|why| format!("{why}. {}", not_embedded(kernel, plan, target))))
        }
        ErrorKind::NoCompiler => with_bundle(error),
        _ => error,
    })
}

fn not_embedded(kernel: Kernel, plan: &Plan, target: &Target) -> String {
    let name = kernel.name();
    let targets = embedded::targets();
    let list = targets.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let found = embedded::find(&plan.source_id, &plan.program.entries, target);
    if let Some(header) = found.and_then(|code| embedded::changed_header(&code.dependencies)) {
        format!("the embedded code of `{name}` is older than {header} (build the program again)")
    } else if Settings::shared().is_ok_and(|settings| settings.check) {
        format!("the checked form of `{name}` is never embedded")
    } else if targets.is_empty() {
        format!("`{name}` is not embedded, nor is any other kernel (`Precompile` in build.rs embeds them)")
    } else if !targets.iter().any(|other| other.runs_on(target)) {
        format!(
            "`{name}` is not embedded for {target}; this program has code for {list} (add {target} to the archs in build.rs, or to HIPKERN_ARCHS)"
        )
    } else {
        format!(
            "`{name}` is not embedded for {target}, though other kernels are for {list} (build.rs must include its module and get the same \
             values for its options and constants, and `instances(..)` or `Precompile::kernel` must name a generic one)"
        )
    }
}
