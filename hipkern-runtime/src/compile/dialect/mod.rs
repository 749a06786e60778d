//! Reads what a program takes for granted: CUDA's warps of 32 lanes and `__CUDA_ARCH__`, and that some names are free.

mod branches;
mod condition;
mod emptied;
mod lanes;
mod own;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use branches::Stretch;
use hipkern_source::tokens;

use crate::error::{Error, Result, bail, error};
use crate::program::headers::{OWN, STAND_INS};
use crate::program::{EntryKind, Language, Program};
use crate::target::{Target, Vendor};

/// One of the user's files.
pub(super) struct Text {
    pub name: String,
    pub text: String,
}

/// How a program is to be compiled for one target.
#[derive(Debug, Default)]
pub(super) struct Dialect {
    /// Whether its masks have 32 bits, and its warps 32 lanes.
    pub has_warps: bool,
    /// What `__CUDA_ARCH__` is to be, where the compiler has none.
    pub arch: Option<u32>,
    /// The prelude's names that it defines in its own way.
    pub own_names: Vec<String>,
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

/// The values that [`ARCH`] may be given. The prelude has what 800 has, but for PTX and tensor cores.
const ARCHS: [u32; 6] = [800, 700, 610, 600, 530, 350];

/// The starts of the macros that a branch for HIP tests, and hipkern's own.
const HIP_MACROS: [&str; 5] = ["__HIP", "HIP_VERSION", "__AMD", "__gfx", "__GFX"];
const VENDOR_MACROS: [&str; 3] = ["HIPKERN_AMD", "HIPKERN_NVIDIA", "HIPKERN_CPU"];

/// `texts` start with the main one. `sees_all` says that the compiler reads no headers but those and hipkern's.
pub(super) fn read(program: &Program, texts: &[Text], target: &Target, sees_all: bool) -> Result<Dialect> {
    let options = &program.options;
    let mut dialect = Dialect::default();
    if program.language != Language::Hip {
        return Ok(dialect);
    }
    let sees_all = sees_all && !options.flags.iter().any(|flag| flag.starts_with("-D") || flag.starts_with("-U"));
    let is_foreign = |name: &str| !sees_all || is_reserved(name);
    let follow = |predefined| branches::stretches(texts, predefined, &is_foreign);
    let origin = origin(texts);

    let tests_arch = texts.iter().any(|file| tokens(&file.text).any(|token| token.text == ARCH));
    let without = predefined(program, target, None);
    let candidates = ARCHS.map(|arch| predefined(program, target, Some(arch)));
    let mut stretches = follow(&without);
    if tests_arch && origin != Origin::Hip && target.vendor() != Vendor::Nvidia && !options.defines.contains_key(ARCH) {
        let all = ARCHS.into_iter().zip(&candidates).map(|(arch, predefined)| (arch, follow(predefined)));
        let best = all.min_by_key(|(_, with)| compiled(with).filter(|stretch| needs_nvidia(stretch)).count());
        if let Some((arch, with)) = best.filter(|(_, with)| !adds_only_ptx(&stretches, with)) {
            dialect.arch = Some(arch);
            stretches = with;
        }
    }

    for (index, entry) in program.entries.iter().enumerate().filter(|(_, entry)| entry.kind == EntryKind::Kernel) {
        let path = entry.name.split('<').next().unwrap_or_default();
        let name = path.rsplit(':').next().unwrap_or_default().trim();
        if let Some(directive) = emptied::by(&stretches, name) {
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
    dialect.own_names = own::names(&words);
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
fn predefined(program: &Program, target: &Target, arch: Option<u32>) -> String {
    const AMD: &[&str] = &["HIPKERN_AMD", "__HIP__", "__HIPCC__", "__HIP_PLATFORM_AMD__"];
    const NVIDIA: &[&str] = &["HIPKERN_NVIDIA", "__CUDACC__", "__CUDACC_RTC__", "__HIP_PLATFORM_NVIDIA__"];
    let mut text = format!("#undef {ARCH}\n");
    for (vendor, names) in [(Vendor::Amd, AMD), (Vendor::Nvidia, NVIDIA), (Vendor::Cpu, &["HIPKERN_CPU"])] {
        let word = if vendor == target.vendor() { "define" } else { "undef" };
        text.extend(names.iter().map(|name| format!("#{word} {name} 1\n")));
    }
    let arch = arch.or(target.capability().map(|(version, _)| version * 10));
    text.extend(arch.map(|arch| format!("#define {ARCH} {arch}\n")));
    text.extend(program.options.defines.iter().map(|(name, value)| format!("#define {name} {value}\n")));
    text
}

fn origin(texts: &[Text]) -> Origin {
    let mut origin = Origin::Either;
    for file in texts {
        let mut before = ["", ""];
        for word in tokens(&file.text).map(|token| token.text) {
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
            if header.starts_with("cuda") || header.ends_with(".cu") || header.ends_with(".cuh") {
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
    stretch.tokens.iter().any(|token| matches!(token.text, "asm" | "__asm" | "__asm__" | "nvcuda" | "wmma"))
}

/// Whether [`ARCH`] does nothing but put PTX in the place of code that works anywhere.
fn adds_only_ptx(without: &[Stretch<'_>], with: &[Stretch<'_>]) -> bool {
    let place = |stretch: &Stretch<'_>| (stretch.file, stretch.tokens[0].at);
    let before: HashSet<_> = compiled(without).map(place).collect();
    let added: Vec<_> = compiled(with).filter(|stretch| !before.contains(&place(stretch))).collect();
    let replaces = compiled(with).count() - added.len() < before.len();
    replaces && !added.is_empty() && added.into_iter().all(needs_nvidia)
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
