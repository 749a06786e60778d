//! Reads what a program takes for granted: CUDA's warps of 32 lanes and `__CUDA_ARCH__`, and that some names are free.

mod branches;
mod condition;
mod emptied;
mod lanes;
mod own;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use branches::Stretch;
use emptied::Emptied;
use hipkern_source::{Mention, Token, is_included_once, tokens};

use super::ptx;
use super::sources::{Place, Source};
use crate::error::{Error, Result, bail, error};
use crate::program::headers::{OWN, STAND_INS};
use crate::program::{EntryKind, Language, Program};
use crate::target::{Target, Vendor};

/// One of the user's files. Any other is empty here.
#[derive(Default)]
struct Text<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    /// The file that each `#include` leads to, by its first byte.
    leads: HashMap<usize, usize>,
    /// Whether it seems to be empty when it is included again.
    is_guarded: bool,
}

impl<'a> Text<'a> {
    fn new(text: &'a str) -> Self {
        let tokens = Vec::from_iter(tokens(text));
        let is_guarded = tokens.get(1).is_some_and(|word| word.text == "ifndef") || is_included_once(text);
        Self { text, tokens, leads: HashMap::new(), is_guarded }
    }

    fn of(source: &'a Source) -> Self {
        if !source.place.is_users() {
            return Self::default();
        }
        let includes =
            source.leads().filter(|(include, _)| matches!(include.mention, Mention::Include | Mention::Next));
        let leads = includes.filter_map(|(include, lead)| Some((include.bytes.start, lead?.to))).collect();
        Self { leads, ..Self::new(&source.text) }
    }
}

/// How a program is to be compiled for one target.
#[derive(Debug, Default)]
pub(super) struct Dialect {
    /// Whether no header or flag brings in text that has not been read here.
    pub sees_all: bool,
    /// Whether its masks have 32 bits, and its warps 32 lanes.
    pub has_warps: bool,
    /// What `__CUDA_ARCH__` is to be, where the compiler has none.
    pub arch: Option<u32>,
    /// Whether it is to see [`OF_NVCC`].
    pub poses_as_nvcc: bool,
    /// The prelude's names that it defines in its own way.
    pub own_names: Vec<String>,
    /// The file and the first byte of each `#include` that is surely left out.
    pub left_out: HashSet<(usize, usize)>,
    /// The tokens that may be compiled, but for strings, with spaces between them.
    pub compiled: String,
    /// The entries whose kernels the preprocessor leaves empty, by their indices.
    pub emptied: Vec<(usize, Error)>,
}

/// What the text mentions, in any branch.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Hip,
    /// CUDA's headers or a `.cu` file, and nothing of HIP.
    Cuda,
    Either,
}

const ARCH: &str = "__CUDA_ARCH__";

/// The values that [`ARCH`] may be given. The prelude has what 800 has, but for some PTX and wmma's experimental types.
const ARCHS: [u32; 6] = [800, 700, 610, 600, 530, 350];

/// What CUDA's compiler and runtime header define, as of version 12.0.
pub(super) const OF_NVCC: [(&str, u32); 5] = [
    ("__CUDACC__", 1),
    ("__NVCC__", 1),
    ("__CUDACC_VER_MAJOR__", 12),
    ("__CUDACC_VER_MINOR__", 0),
    ("CUDART_VERSION", 12000),
];

/// The starts of the macros that a branch for HIP tests, and hipkern's own.
const HIP_MACROS: [&str; 5] = ["__HIP", "HIP_VERSION", "__AMD", "__gfx", "__GFX"];
const VENDOR_MACROS: [&str; 3] = ["HIPKERN_AMD", "HIPKERN_NVIDIA", "HIPKERN_CPU"];

pub(super) fn read(program: &Program, sources: &[Source], target: &Target) -> Result<Dialect> {
    let options = &program.options;
    let mut dialect = Dialect::default();
    if program.language != Language::Hip {
        return Ok(dialect);
    }
    let is_unread = |source: &Source| !source.place.is_users() && matches!(source.place, Place::Disk(..));
    let sees_all = !sources.iter().any(|source| is_unread(source) || source.includes.computed)
        && !options.reads_unknown_files()
        && !options.flags.iter().any(|flag| flag.starts_with("-D") || flag.starts_with("-U"));
    dialect.sees_all = sees_all;
    let is_foreign = |name: &str| !sees_all || is_reserved(name);
    let texts = Vec::from_iter(sources.iter().map(Text::of));
    let follow = |predefined| branches::follow(&texts, predefined, &is_foreign);
    let origin = origin(&texts);

    dialect.poses_as_nvcc = origin == Origin::Cuda && target.vendor() != Vendor::Nvidia;
    let chooses_arch = texts.iter().flat_map(|file| &file.tokens).any(|token| token.text == ARCH)
        && origin != Origin::Hip
        && target.vendor() != Vendor::Nvidia
        && !options.defines.contains_key(ARCH);
    let archs = [None].into_iter().chain(ARCHS.map(Some).into_iter().filter(|_| chooses_arch));
    let lines = Vec::from_iter(archs.map(|arch| predefined(program, target, arch, dialect.poses_as_nvcc)));
    let candidates = Vec::from_iter(lines.iter().map(|lines| Text::new(lines)));
    let mut found = follow(&candidates[0]);
    let all = ARCHS.into_iter().zip(&candidates[1..]).map(|(arch, predefined)| (arch, follow(predefined)));
    let count = |all: &[Stretch], test: fn(&Stretch) -> bool| compiled(all).filter(|stretch| test(stretch)).count();
    let best =
        all.min_by_key(|(_, with)| (count(&with.stretches, needs_nvidia), count(&with.stretches, is_for_nvidia)));
    if let Some((arch, with)) = best.filter(|(_, with)| !adds_only_ptx(&found.stretches, &with.stretches)) {
        dialect.arch = Some(arch);
        found = with;
    }
    dialect.left_out = found.left_out;
    let stretches = found.stretches;

    let emptied = emptied::all(&stretches);
    let entries = program.entries.iter().enumerate().filter(|(_, entry)| entry.kind == EntryKind::Kernel);
    let named =
        entries.filter_map(|(index, entry)| Some((index, entry.name.split('<').next()?.rsplit(':').next()?.trim())));
    // Code that has no entries is there for all its kernels.
    let unnamed = emptied.iter().filter(|(_, kernel)| program.entries.is_empty() && !kernel.is_template);
    for (index, name) in named.chain(unnamed.map(|(name, _)| (0, *name))) {
        if let Some(Emptied { directive, .. }) = emptied.get(name) {
            let error = error!(InvalidInput, "`{directive}` leaves the kernel `{name}` empty; {}", cure(directive));
            dialect.emptied.push((index, error.of_compile(&program.name, target)));
        }
    }

    let words = words(&stretches);
    if let Some(name) = lanes::hardware_name(&words).filter(|_| options.splits_waves(target)) {
        bail!(
            Unsupported,
            "it asks for waves of 32 lanes, and `{name}` works on all 64 that {target} has; add a variant for it"
        );
    }
    dialect.compiled = Vec::from_iter(words.iter().copied().filter(|word| !word.contains('"'))).join(" ");
    dialect.own_names = own::names(&words);
    if target.vendor() == Vendor::Amd {
        dialect.own_names.extend(own::vectors(&words));
    }
    dialect.has_warps = options.wave != Some(64) && lanes::are_for_32(&words, origin);
    Ok(dialect)
}

/// What would make the condition of `directive` hold.
fn cure(directive: &str) -> String {
    let mut names = tokens(directive).skip(2).filter(|token| token.is_name() && token.text != "defined");
    match names.find(|name| name.text == ARCH || !is_reserved(name.text)) {
        Some(name) => {
            format!("give `{}` the value that it needs, in `defines(..)`, `Program::define` or `-D`", name.text)
        }
        None => "add a branch for this target, or a variant".to_owned(),
    }
}

/// Whether the compiler or the prelude may define `name`.
fn is_reserved(name: &str) -> bool {
    let line = format!("#define {name} ");
    name.starts_with('_')
        || ["HIP", "CUDA", "linux", "unix"].iter().any(|start| name.starts_with(start))
        || name.ends_with("_MAX")
        || name.ends_with("_MIN")
        || OWN.iter().chain(STAND_INS).any(|(_, text)| text.contains(&line))
}

/// The macros that are surely defined, or surely not, ahead of the user's text.
fn predefined(program: &Program, target: &Target, arch: Option<u32>, poses_as_nvcc: bool) -> String {
    const AMD: &[&str] = &["HIPKERN_AMD", "__HIP__", "__HIPCC__", "__HIP_PLATFORM_AMD__"];
    const NVIDIA: &[&str] = &["HIPKERN_NVIDIA", "__CUDACC__", "__CUDACC_RTC__", "__HIP_PLATFORM_NVIDIA__"];
    let mut text = format!("#undef {ARCH}\n");
    for (vendor, names) in [(Vendor::Amd, AMD), (Vendor::Nvidia, NVIDIA), (Vendor::Cpu, &["HIPKERN_CPU"])] {
        let word = if vendor == target.vendor() { "define" } else { "undef" };
        text.extend(names.iter().map(|name| format!("#{word} {name} 1\n")));
    }
    text.extend(OF_NVCC.iter().filter(|_| poses_as_nvcc).map(|(name, value)| format!("#define {name} {value}\n")));
    let arch = arch.or(target.capability().map(|(version, _)| version * 10));
    text.extend(arch.map(|arch| format!("#define {ARCH} {arch}\n")));
    text.extend(program.options.defines.iter().map(|(name, value)| format!("#define {name} {value}\n")));
    text
}

fn origin(texts: &[Text]) -> Origin {
    let mut origin = Origin::Either;
    for file in texts {
        let mut before = ["", ""];
        for word in file.tokens.iter().map(|token| token.text) {
            let header = if before[1] == "include" || before == ["include", "<"] { word.trim_matches('"') } else { "" };
            let is_flag = word.ends_with("_ROCM")
                || word.ends_with("USE_HIP")
                || word.ends_with("_HIPBLAS")
                || VENDOR_MACROS.contains(&word);
            if is_flag
                || header == "hip"
                || header.starts_with("hip/")
                || HIP_MACROS.iter().any(|start| word.starts_with(start))
            {
                return Origin::Hip;
            }
            if header.starts_with("cuda") || header.ends_with(".cu") || header.ends_with(".cuh") || word == "nvcuda" {
                origin = Origin::Cuda;
            }
            before = [before[1], word];
        }
    }
    origin
}

fn compiled<'s, 'a>(stretches: &'s [Stretch<'a>]) -> impl Iterator<Item = &'s Stretch<'a>> {
    stretches.iter().filter(|stretch| stretch.left_out_by.is_none())
}

fn needs_nvidia(stretch: &Stretch<'_>) -> bool {
    let is_experimental =
        |path: &[Token<'_>]| matches!(path[0].text, "nvcuda" | "wmma") && path[2].text == "experimental";
    stretch.tokens.iter().any(|token| token.text == ptx::REFUSAL) || stretch.tokens.windows(3).any(is_experimental)
}

/// Whether it needs an NVIDIA GPU, or has PTX that was translated.
fn is_for_nvidia(stretch: &Stretch<'_>) -> bool {
    needs_nvidia(stretch) || stretch.tokens.iter().any(|token| token.text == ptx::STATEMENT)
}

/// Whether [`ARCH`] does nothing but put PTX in the place of code that works anywhere.
fn adds_only_ptx(without: &[Stretch<'_>], with: &[Stretch<'_>]) -> bool {
    let place = |stretch: &Stretch<'_>| (stretch.file, stretch.tokens[0].at);
    let before: HashSet<_> = compiled(without).map(place).collect();
    let added: Vec<_> = compiled(with).filter(|stretch| !before.contains(&place(stretch))).collect();
    let replaces = compiled(with).count() - added.len() < before.len();
    replaces && !added.is_empty() && added.into_iter().all(is_for_nvidia)
}

/// What gets compiled, with each macro as `NAME = BODY ;`.
fn words<'a>(stretches: &[Stretch<'a>]) -> Vec<&'a str> {
    let mut words = Vec::new();
    for stretch in compiled(stretches) {
        let start = words.len();
        words.extend(stretch.tokens.iter().map(|token| token.text));
        if stretch.is_macro {
            words.insert(start + 1, "=");
            words.push(";");
        }
    }
    words
}
