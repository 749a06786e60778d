//! What `#[hip_kernel]` says about a kernel, and the program that follows from it.

use std::path::{Path, PathBuf};

use hipkern_source::{decode, join};

use super::{inline, translated};
use crate::abi::{Convention, Literal, Param, Printer, Setting, Ty};
use crate::error::{Location, Result, bail};
use crate::object::resources::budget::Budget;
use crate::program::{Entry, EntryKind, Program};
use crate::rust;
use crate::target::Target;

/// A place in a Rust file: path, line and column.
pub type Site = (&'static str, u32, u32);

/// C++ text, and where it starts if it is a literal.
#[derive(Clone, Copy, PartialEq)]
pub struct Text(pub &'static str, pub Option<Site>);

/// One instance of a kernel.
pub struct Definition {
    /// The function's name.
    pub name: &'static str,
    /// Where that stands.
    pub site: Site,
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

/// Where a kernel's code is.
#[derive(Clone, Copy, PartialEq)]
pub enum Body {
    /// In a `hip!`.
    Inline(Text),
    /// In this one of the recipe's files.
    File(&'static str),
    /// In the function, as Rust.
    Rust(RustBody),
}

/// Describes a Rust body.
#[derive(Clone, Copy)]
pub struct RustBody(pub fn() -> rust::function::Routine);

impl PartialEq for RustBody {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::fn_addr_eq(self.0, other.0)
    }
}

/// The attribute's options, for some targets.
#[derive(Clone, PartialEq)]
#[expect(missing_docs, reason = "each field is the option of that name")]
pub struct Recipe {
    pub body: Body,
    pub name: Option<&'static str>,
    /// The embedded files, named from the crate's root.
    pub files: &'static [(&'static str, &'static [u8])],
    pub include_dirs: &'static [&'static str],
    pub includes: &'static [&'static str],
    pub preamble: Option<Text>,
    pub defines: Vec<(&'static str, Literal)>,
    pub std: Option<&'static str>,
    pub fast_math: bool,
    pub fast_atomics: bool,
    pub flags: &'static [&'static str],
    pub wave: Option<u32>,
    pub block: Option<[i64; 3]>,
    pub budget: Budget,
}

impl Recipe {
    /// A recipe with no options.
    pub fn new(body: Body) -> Self {
        let (name, files, include_dirs, includes, preamble, defines, std, flags, wave, block) = Default::default();
        Self {
            body,
            name,
            files,
            include_dirs,
            includes,
            preamble,
            defines,
            std,
            fast_math: false,
            fast_atomics: false,
            flags,
            wave,
            block,
            budget: Budget::default(),
        }
    }

    /// Whether kernels of these two recipes are in one file, compiled one way.
    pub(super) fn shares_program_with(&self, other: &Self) -> bool {
        matches!(self.body, Body::File(_))
            && self.body == other.body
            && *self == Self { name: self.name, block: self.block, budget: self.budget, ..other.clone() }
    }
}

/// How to make one kernel for one target.
pub(crate) struct Plan {
    /// Its only entry is the kernel.
    pub program: Program,
    pub convention: Convention,
    pub block: Option<[u32; 3]>,
    /// The places of its checks, by the numbers that its code has for them.
    pub sites: Vec<Location>,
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
        if let Some(lanes) = recipe.wave.filter(|lanes| matches!(lanes, 32 | 64) && !target.supports_wave(*lanes)) {
            let has = target.wave_size();
            bail!(
                Unsupported,
                "`{}` is written for waves of {lanes} lanes, and {target} has {has}; add a variant for it",
                self.full_name()
            );
        }
        Ok(recipe)
    }

    pub(super) fn plan(&self, target: &Target) -> Result<Plan> {
        let recipe = self.recipe(target)?;
        let block = recipe.block.map(|block| block.map(|size| u32::try_from(size).unwrap_or(0)));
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
        program.options.defines.extend(recipe.defines.iter().map(|(name, value)| ((*name).to_owned(), value.clone())));
        program = recipe.flags.iter().fold(program, |program, flag| program.flag(*flag));
        program = program.fast_math(recipe.fast_math).fast_atomics(recipe.fast_atomics);
        program.options.wave = recipe.wave;
        program.options.std = recipe.std.map_or(program.options.std, String::from);
        let (absolute, local): (Vec<&str>, _) =
            recipe.include_dirs.iter().partition(|folder| Path::new(folder).has_root());
        program.options.include_dirs.extend(absolute.iter().map(PathBuf::from));
        let files = recipe.files.iter().map(|(name, bytes)| ((*name).to_owned(), decode(bytes).into())).collect();
        let root = program.add_tree(files, &local, Path::new(""));
        // The text that hipkern writes includes files as if it stood in the crate's root.
        program.header_dirs.extend(Some(root.clone()).filter(|root| !root.is_empty()));

        if let Body::Rust(body) = recipe.body {
            return translated::plan(self, recipe, &body.0(), program, block, target);
        }
        let mut text = inline::Writer::new(&mut program.map, recipe.includes);
        let (entry, convention) = match recipe.body {
            Body::Inline(body) => (text.kernel(self, recipe.preamble, body, block), Convention::Spans),
            Body::File(file) => {
                text.file(recipe.preamble, &join(&root, file));
                program.name = file.to_owned();
                (self.file_entry(recipe), Convention::Bare)
            }
            Body::Rust(_) => unreachable!("it was planned above"),
        };
        program.text = text.finish().into();
        program.entries = vec![entry];
        Ok(Plan { program, convention, block, sites: Vec::new() })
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
        Entry {
            location: Some(location(self.site)),
            ..Entry::new(EntryKind::Kernel, &name, self.params.clone(), printer)
        }
    }
}
