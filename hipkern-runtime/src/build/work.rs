//! Which programs to compile for which targets, and their compiles.

use std::collections::BTreeMap;

use super::jobs::Jobs;
use super::wanted::{Asked, Wanted};
use crate::abi::Declared;
use crate::compile::{self, Batch, compile_batch, compiler, describe, embedded, generic, in_parallel};
use crate::error::{ErrorKind, Result};
use crate::kernel::{Kernel, family};
use crate::object::CodeObject;
use crate::program::Program;
use crate::settings::Settings;
use crate::target::Target;

/// One compile.
pub(super) struct Work {
    /// That of the program as it is asked for at run time.
    pub source_id: String,
    pub target: Target,
    pub program: Program,
    /// Those whose budgets hold for its code.
    kernels: Vec<Kernel>,
}

pub(super) struct Done {
    pub work: Work,
    /// The code, and its variables.
    pub result: Result<(Batch, Vec<Declared>)>,
    /// The processors that will run it, and the kernels that each takes from it.
    pub serves: Vec<(Target, Vec<Kernel>)>,
}

impl Work {
    /// Whether its code, which is for a family, has all that `member` would give.
    fn covers(&self, member: &Self) -> bool {
        let has = |id: String| self.program.entries.iter().any(|entry| entry.id() == id);
        self.source_id == member.source_id
            && self.target.runs_on(&member.target)
            && member.program.entries.iter().all(|entry| has(entry.id()))
    }
}

impl Done {
    fn failed_with(&self, kind: ErrorKind) -> bool {
        self.result.as_ref().is_err_and(|error| error.kind() == kind)
    }

    /// Whether it is code for a family that is right for each member.
    fn suits_family(&self) -> bool {
        let Ok((Batch { code: Some(code), errors }, _)) = &self.result else { return false };
        errors.is_empty() && !code.has_unknown_dependencies && generic::processor_test(code).is_none()
    }
}

/// Compiles what is `wanted` for `targets`, unless a linked crate has embedded it.
///
/// Where a family's code will not do for a member, that member gets its own: if it has another variant, if the source
/// asks which processor it is on, or if it does not compile for the family.
pub(super) fn compile(wanted: &Wanted, targets: &[Target], jobs: &Jobs, settings: &Settings) -> Result<Vec<Done>> {
    let members = targets.iter().flat_map(Target::members).filter(|member| !targets.contains(member));
    let mut of_members = plan(wanted, &Vec::from_iter(members), Target::runs_on)?;
    // Whoever names a processor wants its own code, even where its family's would run.
    let mut named = plan(wanted, targets, Target::eq)?;
    named.retain(|work| !work.target.is_generic() || of_members.iter().any(|member| work.covers(member)));

    let mut kept = Vec::new();
    for mut done in run(named, jobs, settings) {
        let is_hopeless = done.failed_with(ErrorKind::NoCompiler) || done.failed_with(ErrorKind::Timeout);
        if done.work.target.is_generic() && is_hopeless {
            of_members.retain(|member| !done.work.target.runs_on(&member.target));
        } else if done.work.target.is_generic() {
            if !done.suits_family() {
                continue;
            }
            let covered = of_members.extract_if(.., |member| done.work.covers(member));
            done.serves = covered.map(|member| (member.target, member.kernels)).collect();
        }
        kept.push(done);
    }
    // A family may have members that are newer than the compiler. That is worth a word only if all of them are.
    let (unknown, known): (Vec<_>, Vec<_>) =
        run(of_members, jobs, settings).into_iter().partition(|done| done.failed_with(ErrorKind::NoCompiler));
    kept.extend(if known.is_empty() { unknown } else { known });
    Ok(kept)
}

fn run(all: Vec<Work>, jobs: &Jobs, settings: &Settings) -> Vec<Done> {
    let mut results: Vec<_> = all.iter().map(|_| None).collect();
    let compile = |work: &Work| {
        jobs.run(|| {
            let Work { program, target, .. } = work;
            let batch = match program.entries.is_empty() {
                // Assembly declares no kernels.
                true => Batch { code: Some(compile::compile(program, target, settings)?), errors: BTreeMap::new() },
                false => compile_batch(program, target, settings)?,
            };
            let declared = batch.code.iter().flat_map(|code| describe::all_with(code, settings)).collect();
            Ok((batch, declared))
        })
    };
    in_parallel(&all, jobs.most, compile, |index, result| results[index] = Some(result));
    let done =
        |(work, result): (Work, _)| Done { serves: vec![(work.target.clone(), work.kernels.clone())], work, result };
    all.into_iter().zip(results.into_iter().flatten()).map(done).collect()
}

/// The work for `targets`. What has one source and one set of options is compiled together.
///
/// `will_do` says whether a linked crate's code for its first argument spares the work for its second.
fn plan(wanted: &Wanted, targets: &[Target], will_do: fn(&Target, &Target) -> bool) -> Result<Vec<Work>> {
    let mut groups = BTreeMap::<_, Vec<Asked>>::new();
    for target in targets {
        for asked in wanted.on(target)? {
            groups.entry((asked.source_id.clone(), target.clone())).or_default().push(asked);
        }
    }
    let work = |((source_id, target), mut group): ((String, Target), Vec<Asked>)| {
        let is_usable = |code: &&CodeObject| {
            will_do(code.target(), &target) && embedded::changed_header(&code.dependencies).is_none()
        };
        let linked = Vec::from_iter(embedded::all(&source_id).iter().filter(is_usable));
        let is_in = |asked: &Asked, code: &CodeObject| {
            asked.program.entries.iter().all(|entry| code.symbol(&entry.id()).is_some())
        };
        if linked.iter().any(|code| group.iter().all(|asked| is_in(asked, code))) {
            return None;
        }
        // Kernels share a file's `static` variables only within one code object.
        group.retain(|asked| !linked.iter().any(|code| is_in(asked, code) && code.variables().is_empty()));

        let mut program = group.first()?.program.clone();
        program.entries = family::sorted(group.iter().flat_map(|asked| asked.program.entries.iter().cloned()));
        let portable = compiler::of(target.vendor()).portable_flag(&program.options);
        program.options.flags.extend(portable.filter(|_| !target.is_generic()).map(String::from));
        Some(Work { source_id, target, program, kernels: group.iter().filter_map(|asked| asked.kernel).collect() })
    };
    Ok(groups.into_iter().filter_map(work).collect())
}
