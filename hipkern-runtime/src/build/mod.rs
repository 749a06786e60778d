//! Compiles kernels in build.rs, and embeds their code in the executable.

mod archs;
mod embedding;
mod jobs;
mod proof;
mod report;
mod wanted;
mod work;

use std::collections::BTreeMap;

use jobs::Jobs;
use report::Report;
use wanted::Wanted;
use work::{Done, Work};

use crate::compile::compiler;
use crate::compile::embedded::{self, Record};
use crate::compile::toolchain::Toolchain;
use crate::error::{ErrorKind, Result, bail, error};
use crate::kernel::Kernel;
use crate::locate::env_path;
use crate::object::CodeObject;
use crate::program::Program;
use crate::settings::{Settings, variable};
use crate::target::{Target, Vendor};

/// Compiles every kernel that is linked into the build script, for each of some archs. What a linked crate has
/// embedded already is left out.
///
/// The build script includes the modules that hold the kernels, and has `hipkern` as a
/// build-dependency:
///
/// ```no_run
/// # #[cfg(any())]
/// #[allow(dead_code, unused_imports)]
/// mod src { pub mod kernels; }
///
/// fn main() {
///     hipkern::build::Precompile::new().archs(["gfx90a", "gfx942", "gfx1100"]).run();
/// }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "call `run`"]
pub struct Precompile {
    archs: Vec<String>,
    kernels: Vec<Kernel>,
    programs: Vec<Program>,
    required: bool,
}

impl Precompile {
    /// Starts with no archs.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds archs, such as `gfx942` or `sm_90`. `native` stands for this machine's GPUs.
    ///
    /// A family such as `gfx11-generic` gets one code object for all its members. A kernel that differs between them is
    /// compiled for each.
    ///
    /// The environment variable `HIPKERN_ARCHS`, a list with commas, replaces them all.
    pub fn archs(mut self, archs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.archs.extend(archs.into_iter().map(Into::into));
        self
    }

    /// Adds an instance of a generic kernel that its `instances(..)` does not list, such as that of a library:
    /// `.kernel(blas::order::kernel::<7>())`.
    ///
    /// The library must be a build-dependency too, with the same features.
    pub fn kernel(mut self, kernel: Kernel) -> Self {
        self.kernels.push(kernel);
        self
    }

    /// Adds a program. [`Module::new`](crate::Module::new) then finds the code for any program that has the same text,
    /// headers and options, and declares no other kernels.
    ///
    /// Cargo is not told of the files that its text was read from: use `include_str!`, or print `cargo::rerun-if-changed`.
    pub fn program(mut self, program: &Program) -> Self {
        self.programs.push(program.clone());
        self
    }

    /// Fails the build if an arch cannot be compiled for on this machine, or no kernel is found, or one that
    /// was found or added is not in the executable for each arch that it supports.
    /// Without this, that is a warning, and the kernels are compiled when they are first launched.
    pub fn required(mut self) -> Self {
        self.required = true;
        self
    }

    /// Compiles, and tells cargo the results. An error in a kernel fails the build.
    pub fn run(self) {
        let mut report = Report::default();
        if let Err(error) = self.try_run(&mut report) {
            report.error(&error, None);
        }
        report.print();
    }

    fn try_run(&self, report: &mut Report) -> Result<()> {
        let vendors = [Vendor::Amd, Vendor::Nvidia, Vendor::Cpu];
        let own = ["HIPKERN_ARCHS", "HIPKERN_DUMP", "HIPKERN_DUMP_KINDS"];
        for name in vendors.iter().flat_map(|vendor| compiler::of(*vendor).variables()).chain(&own) {
            report.instruct(format!("rerun-if-env-changed={name}"));
        }
        let Some(out_dir) = env_path("OUT_DIR") else {
            bail!(InvalidInput, "OUT_DIR is not set; call `Precompile` from build.rs")
        };
        let wanted = Wanted::new(&self.kernels, &self.programs)?;
        let targets = self.usable_targets(&wanted, report)?;
        self.check_some(&wanted, report)?;

        let mut settings = Settings::current()?;
        // The cache is also what spares the kernels that did not change.
        if !crate::compile::has_cache(&settings) {
            settings.cache_dir = Some(out_dir.join("hipkern-cache"));
        }
        let jobs = Jobs::new(&mut settings)?;
        let mut records = Vec::new();
        let mut unknown = BTreeMap::new();
        for Done { work, result, serves } in work::compile(&wanted, &targets, &jobs, &settings)? {
            let Work { source_id, target, program, .. } = work;
            match result {
                Ok((batch, declared)) => {
                    batch.errors.values().for_each(|error| report.error(error, Some(&target)));
                    if let Some(code) = batch.code {
                        report.compiled(&code);
                        for (target, kernels) in &serves {
                            check_budgets(kernels, &code, target, report)?;
                        }
                        let headers = embedding::watch_headers(&program, &code, &out_dir, report)?;
                        records.push(Record::new(&program.name, source_id, &code, declared, headers));
                    }
                }
                Err(error) if error.kind() == ErrorKind::NoCompiler => drop(unknown.insert(target, error)),
                Err(error) => report.error(&error, Some(&target)),
            }
        }
        for (target, error) in &unknown {
            self.cannot(report, std::slice::from_ref(target), error);
        }

        if let Some(error) = (!records.is_empty()).then(|| embedding::missing_macro(&wanted.kernels, report)).flatten()
        {
            self.cannot(report, &[], &error);
        }
        let archive = embedded::archive(records);
        // After an error, the gaps have been explained.
        if !report.has_errors() {
            let is_explained = |target: &Target| unknown.keys().any(|other| target.runs_on(other));
            let compiled = Vec::from_iter(targets.iter().filter(|target| !is_explained(target)).cloned());
            for (target, error) in proof::gaps(&wanted, &compiled, &archive)? {
                self.cannot(report, &[target], &error);
            }
        }
        embedding::write(&out_dir, &archive, report)
    }

    /// Reports it if nothing is `wanted`.
    fn check_some(&self, wanted: &Wanted, report: &mut Report) -> Result<()> {
        if wanted.is_empty() {
            let advice = "Include their module in build.rs, as in `mod src { pub mod kernels; }`, or link their crate with \
                          `use their_crate as _;`. A generic kernel needs `instances(..)`, or `.kernel(..)`";
            let none = error!(InvalidInput, "no kernels were found to precompile. {advice}");
            if self.required { return Err(none) } else { report.warn(none.to_string()) }
        }
        Ok(())
    }

    /// The targets that there is a compiler for.
    fn usable_targets(&self, wanted: &Wanted, report: &mut Report) -> Result<Vec<Target>> {
        let listed = variable("HIPKERN_ARCHS", "", |list| Some(vec![list.to_owned()]))?;
        let (mut targets, problem) = archs::parse(listed.as_ref().unwrap_or(&self.archs))?;
        problem.inspect(|problem| self.cannot(report, &[], problem));
        // HIPKERN_ARCHS may narrow the list on purpose.
        if listed.is_none() && !targets.is_empty() {
            wanted.unsupported(&targets).iter().for_each(|error| self.cannot(report, &[], error));
        }
        let mut missing = Vec::new();
        for group in targets.chunk_by(|a, b| a.vendor() == b.vendor()) {
            match Toolchain::find(group[0].vendor()) {
                Ok(toolchain) => toolchain.files().into_iter().for_each(|file| report.depend_on(&file)),
                Err(error) => missing.push((group.to_vec(), error)),
            }
        }
        if let Some((_, first)) = missing.first() {
            let all: Vec<_> = missing.iter().flat_map(|(targets, _)| targets.clone()).collect();
            let reasons: Vec<_> = missing.iter().map(|(_, error)| error.message()).collect();
            self.cannot(report, &all, &first.clone().reword(|_| reasons.join(". ")));
            targets.retain(|target| !all.contains(target));
        }
        Ok(targets)
    }

    /// Reports that this machine cannot compile for `targets`.
    fn cannot(&self, report: &mut Report, targets: &[Target], why: &crate::Error) {
        let names: Vec<_> = targets.iter().map(Target::to_string).collect();
        let what = if names.is_empty() {
            "not precompiled".into()
        } else {
            format!("not precompiled for {}", names.join(", "))
        };
        match self.required {
            true => report
                .error(&why.clone().reword(|why| format!("kernels were {what}, which build.rs requires: {why}")), None),
            false => report.warn(format!("kernels were {what}, and will be compiled when first launched: {why}")),
        }
    }
}

/// Reports those of `kernels` that are over their budgets for `target`, or that use scratch memory and have none for that.
fn check_budgets(kernels: &[Kernel], code: &CodeObject, target: &Target, report: &mut Report) -> Result<()> {
    for kernel in kernels {
        // One whose signature is wrong was left out.
        if code.symbol(&kernel.build(target)?.plan.entry().id()).is_none() {
            continue;
        }
        match (kernel.within_budget(target, code), kernel.scratch_warning(target, code)) {
            (Err(error), _) => report.error(&error, Some(target)),
            (Ok(()), Some(warning)) if !kernel.definition().is_tuned => report.warn(warning),
            _ => {}
        }
    }
    Ok(())
}
