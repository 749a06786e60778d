//! Which programs to compile for which targets, and their compiles.

use std::collections::BTreeMap;

use super::jobs::Jobs;
use crate::abi::Declared;
use crate::compile::{Batch, compile_batch, compiler, describe, generic, in_parallel};
use crate::error::{ErrorKind, Result};
use crate::kernel::{Kernel, family};
use crate::program::Program;
use crate::rust::tiles::Form;
use crate::settings::Settings;
use crate::target::Target;

/// One compile.
pub(super) struct Work {
    /// That of the program as it is asked for at run time.
    pub source_id: String,
    pub target: Target,
    pub program: Program,
}

pub(super) struct Done {
    pub work: Work,
    /// The code, and its variables.
    pub result: Result<(Batch, Vec<Declared>)>,
    /// The processors that will run it.
    pub serves: Vec<Target>,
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

/// Compiles `kernels` for `targets`.
///
/// Where a family's code will not do for a member, that member gets its own: if it has another variant, if the source
/// asks which processor it is on, or if it does not compile for the family.
pub(super) fn compile(kernels: &[Kernel], targets: &[Target], jobs: &Jobs, settings: &Settings) -> Result<Vec<Done>> {
    let members = targets.iter().flat_map(Target::members).filter(|member| !targets.contains(member));
    let mut of_members = plan(kernels, &Vec::from_iter(members))?;
    let mut named = plan(kernels, targets)?;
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
            done.serves =
                of_members.extract_if(.., |member| done.work.covers(member)).map(|member| member.target).collect();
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
            let batch = compile_batch(&work.program, &work.target, settings)?;
            let declared = batch.code.iter().flat_map(|code| describe::all_with(code, settings)).collect();
            Ok((batch, declared))
        })
    };
    in_parallel(&all, jobs.most, compile, |index, result| results[index] = Some(result));
    let done = |(work, result): (Work, _)| Done { serves: vec![work.target.clone()], work, result };
    all.into_iter().zip(results.into_iter().flatten()).map(done).collect()
}

/// The work for the `kernels` that support `targets`. Those of one file and one set of options are compiled together.
fn plan(kernels: &[Kernel], targets: &[Target]) -> Result<Vec<Work>> {
    let mut programs = BTreeMap::<_, Program>::new();
    for target in targets {
        for kernel in kernels.iter().filter(|kernel| kernel.supports(target)) {
            for form in Form::usual(kernel.build(target)?.plan.sources().len()) {
                let plan = &kernel.build_as(target, form)?.plan;
                let program =
                    programs.entry((plan.source_id.clone(), target.clone())).or_insert_with(|| plan.program.clone());
                program.entries.extend(plan.program.entries.iter().cloned());
            }
        }
    }
    let finish = |((source_id, target), mut program): ((String, Target), Program)| {
        program.entries = family::sorted(program.entries);
        let portable = compiler::of(target.vendor()).portable_flag(&program.options);
        program.options.flags.extend(portable.filter(|_| !target.is_generic()).map(String::from));
        Work { source_id, target, program }
    };
    Ok(programs.into_iter().map(finish).collect())
}
