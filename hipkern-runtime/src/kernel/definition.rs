//! What `#[hip_kernel]` says about a kernel, and the program that follows from it.

use std::path::{Path, PathBuf};

use hipkern_source::{Gathered, decode, join};

use super::recipe::{Body, Recipe, Site, Values};
use super::{inline, translated};
use crate::abi::{Convention, Param, Passing, Printer, Setting, Ty};
use crate::error::{Location, Result, bail};
use crate::program::{Entry, Program};
use crate::reading::Readings;
use crate::rust::Findings;
use crate::rust::tiles::{Form, Source};
use crate::settings::Settings;
use crate::target::{Target, Vendor};

/// One instance of a kernel.
pub struct Definition {
    /// The function's name.
    pub name: &'static str,
    /// The path of its module.
    pub module: &'static str,
    /// Where it stands.
    pub site: Site,
    /// Whether it has `tune(..)`.
    pub is_tuned: bool,
    /// Its generic parameters, with this instance's arguments.
    pub generics: Vec<(&'static str, Generic)>,
    /// Its parameters.
    pub params: Vec<Param>,
    /// A target gets the first recipe with a pattern that it matches.
    pub variants: Vec<(&'static [&'static str], Recipe)>,
}

/// A generic argument.
pub enum Generic {
    /// A type.
    Type(Ty),
    /// A constant: its type, and its value as both languages write it.
    Const(Ty, String),
}

/// How to make one kernel for one target.
#[derive(Clone)]
pub(crate) struct Plan {
    /// Its entries are the kernel, and any proved form of that.
    pub program: Program,
    pub source_id: String,
    pub convention: Convention,
    pub block: Option<[u32; 3]>,
    /// The places of its checks, by the numbers that its code has for them.
    pub sites: Vec<Location>,
    /// Those of a Rust body.
    pub findings: Findings,
    pub(super) values: Values,
    pub readings: Readings,
}

impl Plan {
    pub fn entry(&self) -> &Entry {
        &self.program.entries[0]
    }

    /// The tensors whose strides decide which form of it a launch needs.
    pub fn sources(&self) -> &[Source] {
        self.findings.tiling.as_ref().map_or(&[], |tiling| &tiling.sources)
    }

    /// As `HIPKERN_CHECK=1` has it.
    pub fn checked(&self) -> Self {
        let program = self.program.clone().checked();
        Self { source_id: program.source_id(), program, ..self.clone() }
    }
}

fn asks_for_lines(flag: &str) -> bool {
    (flag.starts_with("-g") && flag != "-g0")
        || ["-G", "-lineinfo", "--generate-line-info", "--device-debug"].contains(&flag)
}

pub(super) fn location((file, line, column): Site) -> Location {
    Location::new(file, line, column)
}

impl Definition {
    /// The name with the generic arguments, such as `fill<f32, 4>`.
    pub(super) fn full_name(&self) -> String {
        let argument = |(_, generic): &(_, Generic)| match generic {
            Generic::Type(ty) => ty.to_string(),
            Generic::Const(_, value) => value.clone(),
        };
        match self.generics.iter().map(argument).collect::<Vec<_>>() {
            arguments if arguments.is_empty() => self.name.to_owned(),
            arguments => format!("{}<{}>", self.name, arguments.join(", ")),
        }
    }

    /// The first pattern that `target` matches, and its recipe.
    pub(super) fn variant(&self, target: &Target) -> Option<(&'static str, &Recipe)> {
        let matched = |patterns: &[&'static str]| patterns.iter().copied().find(|pattern| target.matches(pattern));
        self.variants.iter().find_map(|(patterns, recipe)| Some((matched(patterns)?, recipe)))
    }

    pub(super) fn recipe(&self, target: &Target) -> Result<&Recipe> {
        let Some((_, recipe)) = self.variant(target) else {
            let known: Vec<_> = self.variants.iter().flat_map(|(patterns, _)| *patterns).copied().collect();
            bail!(
                Unsupported,
                "`{}` has no variant for {target}, only for {}; add one, or a fallback",
                self.full_name(),
                known.join(", ")
            );
        };
        let wave = recipe.wave(&mut Readings::default());
        if let Some(lanes) = wave.filter(|lanes| matches!(lanes, 32 | 64) && !target.supports_wave(*lanes)) {
            let has = target.wave_size();
            bail!(
                Unsupported,
                "`{}` is written for waves of {lanes} lanes, and {target} has {has}; add a variant for it",
                self.full_name()
            );
        }
        Ok(recipe)
    }

    pub(super) fn plan(&self, target: &Target, form: Form) -> Result<Plan> {
        let recipe = self.recipe(target)?;
        let is_for_rust = |param: &&Param| param.passing == Passing::One || param.ty.holds_record();
        let is_rust = matches!(recipe.body, Body::Rust(_));
        if let Some(param) = self.params.iter().find(is_for_rust).filter(|_| !is_rust) {
            bail!(
                InvalidInput,
                "only a Rust body can take `{param}`, and `{}` has C++ for {target}; pass slices and structs",
                self.full_name()
            );
        }
        if let (Some(param), Body::File { .. }) = (self.params.iter().find(|param| param.axes > 0), recipe.body) {
            bail!(
                InvalidInput,
                "a kernel in a file cannot take `{param}`, as `{}` does for {target}; pass a slice and its sizes",
                self.full_name()
            );
        }
        let mut readings = Readings::default();
        let values = recipe.values(&mut readings);
        let block = recipe.block.as_ref().map(|block| readings.read("its `block`", block));
        let block = block.map(|block| block.map(|size| u32::try_from(size).unwrap_or(0)));
        if block.is_some_and(|block| !(1..=1024).contains(&block.iter().fold(1, |all, size| size.saturating_mul(all))))
        {
            bail!(
                InvalidInput,
                "the `block` of `{}` at {} must have 1 to 1024 threads",
                self.full_name(),
                location(self.site)
            );
        }

        let mut program = Program::new(self.full_name(), "");
        program.location = Some(location(self.site));
        program.options.defines.extend(values.defines.iter().map(|(name, value)| ((*name).to_owned(), value.clone())));
        program = recipe.flags.iter().fold(program, |program, flag| program.flag(*flag));
        if Settings::shared()?.line_info {
            program = program.flag(match target.vendor() {
                Vendor::Amd => "-gline-tables-only",
                Vendor::Nvidia => "-lineinfo",
                Vendor::Cpu => "-g1",
            });
        }
        let specific = self.variant(target).and_then(|(pattern, _)| Target::specific(pattern));
        program.options.specific = specific.map(|own| own.to_string());
        program = program.fast_math(recipe.fast_math).fast_atomics(recipe.fast_atomics);
        program.options.wave = values.wave;
        program.options.std = recipe.std.map_or(program.options.std, String::from);
        let (absolute, local): (Vec<&str>, _) =
            recipe.include_dirs.iter().partition(|folder| Path::new(folder).has_root());
        program.options.include_dirs.extend(absolute.iter().map(PathBuf::from));
        let files = recipe.files.iter().map(|(name, bytes)| ((*name).to_owned(), decode(bytes).into())).collect();
        let links = recipe.links.iter().map(|link| link.map(String::from)).collect();
        let root = program.add_tree(Gathered { files, links }, &local, Path::new(""));
        // The text that hipkern writes includes files as if it stood in the crate's root.
        program.header_dirs.extend(Some(root.clone()).filter(|root| !root.is_empty()));

        let preamble = values.preamble;
        let mut plan = Plan {
            program,
            source_id: String::new(),
            convention: Convention::Spans,
            block,
            sites: Vec::new(),
            findings: Findings::default(),
            values,
            readings,
        };
        let program = &mut plan.program;
        match recipe.body {
            Body::Rust(describe) => translated::write(&mut plan, recipe, &self.params, &describe(), target, form)?,
            Body::Inline(body) => {
                let mut text = inline::Writer::new(&mut program.map, recipe.includes);
                program.entries = vec![text.kernel(self, preamble, body, block)];
                program.text = text.finish().into();
            }
            Body::File { name, .. } => {
                let mut text = inline::Writer::new(&mut program.map, recipe.includes);
                text.file(preamble, &join(&root, name));
                program.text = text.finish().into();
                program.name = name.to_owned();
                program.entries = vec![self.file_entry(recipe)];
                plan.convention = Convention::Bare;
            }
        }
        if plan.program.options.flags.iter().any(|flag| asks_for_lines(flag)) {
            let program = &mut plan.program;
            // A kernel's own flag may be precompiled, and must then give the same text on another machine.
            program.text = program.map.place(&program.text, Settings::shared()?.line_info).into();
        }
        plan.source_id = plan.program.source_id();
        Ok(plan)
    }

    /// The entry of a kernel in a file.
    pub(super) fn file_entry(&self, recipe: &Recipe) -> Entry {
        let mut name = recipe.name.unwrap_or(self.name).to_owned();
        let mut printer = Printer::new(Setting::File);
        for (parameter, generic) in &self.generics {
            let hole = format!("{{{parameter}}}");
            // `{T:rust}` is for kernels that a macro stamps out as `add_f32`, `add_f16` and so on.
            let rust = format!("{{{parameter}:rust}}");
            name = match generic {
                Generic::Type(ty) if name.contains(&hole) => {
                    name.replace(&hole, &printer.ty(ty)).replace(&rust, &ty.to_string())
                }
                Generic::Type(ty) => name.replace(&rust, &ty.to_string()),
                Generic::Const(_, value) => name.replace(&hole, value),
            };
        }
        Entry { location: Some(location(self.site)), ..Entry::kernel(&name, self.params.clone(), printer) }
    }
}
