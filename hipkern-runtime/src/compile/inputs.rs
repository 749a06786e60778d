//! Puts together what a compiler reads: the unit's text, the files in memory, and the folders on disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hipkern_source::walk::Search;
use hipkern_source::{Include, join};

use super::adapt;
use super::compiler::Export;
use super::dependencies::{Dependencies, assembles_files};
use super::dialect::{self, Dialect, OF_NVCC};
use super::job::Unit;
use super::pasting::{self, Pieces};
use super::sources::{Folder, Owner, Place, Replaced, Source, Sources};
use super::toolchain::{Toolchain, utf8};
use crate::error::{Error, Result};
use crate::program::headers::{PARTS, STAND_INS, spaced};
use crate::program::{EntryKind, Language, Program, line_directive};
use crate::target::{Target, Vendor};

/// The folders, in a job's scratch folder, of the program's headers and of hipkern's.
const PROGRAM: &str = "program";
pub(super) const LIBRARY: &str = "library";

/// With this defined, a program gets no stand-in for a header that the SDK has.
pub(super) const SDK_HEADERS: &str = "HIPKERN_SDK_HEADERS";

/// With this defined, clang takes a function with no mark for one that a device can call, as NVRTC does.
pub(super) const DEFAULT_DEVICE: &str = "hipkern_default_device";

/// The stand-ins that leave some of an NVIDIA GPU unused. There each set gives way, if the SDK has all of it.
const SLOWER: [&[&str]; 3] = [&["mma.h", "crt/mma.h"], &["cuda/pipeline"], &["cooperative_groups/memcpy_async.h"]];

/// A name of CUDA's runtime, or of a texture or a surface, holds one of these. The last is a launch from a kernel.
const OF_RUNTIME: [&str; 7] = ["cuda", "CU", "tex", "Tex", "surf", "Surf", "<<<"];

/// Everything that a compiler needs to read.
pub(super) struct Inputs {
    /// How the unit's source starts.
    pub head: String,
    pub unit: Unit,
    pub dependencies: Dependencies,
    /// The folders on disk that the compiler searches, in order.
    pub folders: Vec<PathBuf>,
    /// The kernels that the preprocessor leaves empty, by the indices of their entries.
    pub emptied: Vec<(usize, Error)>,
}

pub(super) fn gather(program: &Program, target: &Target, toolchain: &Toolchain) -> Result<Inputs> {
    let sources = Sources::of(program, &toolchain.install)?;
    let Some(adapted) = adapt::program(&sources, target) else { return of_sources(sources, target, toolchain) };
    let mut inputs = of_sources(Sources::of(&adapted, &toolchain.install)?, target, toolchain)?;
    inputs.dependencies.extend(sources.0.search.dependencies);
    Ok(inputs)
}

fn of_sources<'a>(mut sources: Sources<'a>, target: &Target, toolchain: &'a Toolchain) -> Result<Inputs> {
    let program = sources.0.search.program;
    let mut names = BTreeSet::new();
    let entries = program.entry_lines(|entry, label| match toolchain.compiler.export(entry, label) {
        Export::Nothing => None,
        Export::Line(line) => Some(line),
        Export::Name => {
            names.insert(entry.name.clone());
            None
        }
    });
    let dialect = dialect::read(program, sources.all(), target)?;
    let is_asked = program.options.defines.contains_key(SDK_HEADERS);
    let gives_way = |name: &str| {
        let set = SLOWER.iter().find(|set| target.vendor() == Vendor::Nvidia && set.contains(&name));
        set.is_some_and(|set| set.iter().all(|name| toolchain.install.sdk_has(name)))
    };
    let of_sdk = headers_of_sdk(&sources, &dialect, gives_way);
    let uses_sdk = is_asked || !of_sdk.is_empty();
    let lanes = if dialect.has_warps { 32 } else { program.options.lanes(target) };
    let head = program.head(target, lanes, uses_sdk);
    let words = (program.language == Language::Hip).then(|| Words::of(&sources, &entries));
    let parts = words.as_ref().map_or(String::new(), |words| parts(program, words, &dialect));
    if uses_sdk && toolchain.compiler.keeps_its_headers_together() {
        let has_cub = is_asked || of_sdk.iter().any(|name| name.starts_with("cub/"));
        sources =
            Sources::with(program, &toolchain.install, if has_cub { Replaced::All } else { Replaced::AllButCub })?;
    }

    let mut walk = sources.0;
    walk.add_text(Place::Library(String::new()), format!("{head}{parts}{entries}").into());
    walk.follow()?;
    // Where a macro names an include, that may be any file.
    let is_computed = walk.sources.iter().any(|source| source.includes.computed);
    if is_computed {
        let all = program.headers.iter().map(|(name, _)| name.as_str()).chain(STAND_INS.iter().map(|(name, _)| *name));
        walk.add_text(
            Place::Library(String::new()),
            String::from_iter(all.map(|name| format!("#include <{name}>\n"))).into(),
        );
        walk.follow()?;
    }

    let mut include_dirs = Vec::new();
    let mut folders = Vec::new();
    let needs_sdk = walk.sources.iter().any(|source| matches!(source.place, Place::Disk(Owner::Sdk, _)));
    for folder in walk.search.folders() {
        match folder {
            Folder::Program(folder) => include_dirs.push(join(PROGRAM, folder)),
            Folder::Library(_) => include_dirs.push(LIBRARY.to_owned()),
            Folder::Disk(Owner::Sdk, _) if !needs_sdk && !uses_sdk => {}
            Folder::Disk(Owner::System, folder) => folders.push(folder.clone()),
            Folder::Disk(_, folder) => {
                include_dirs.push(utf8(folder)?);
                folders.push(folder.clone());
            }
        }
    }

    let mut dependencies = walk.search.dependencies;
    for source in walk.sources.iter().filter(|source| source.place.is_users()) {
        dependencies.needs_compilers_list |= source.includes.computed;
        dependencies.is_incomplete |= source.includes.probes || assembles_files(&source.text);
    }
    // A flag may name a file of its own, as `@FILE` does.
    let flags = program.options.flags.iter().chain(&toolchain.install.words);
    let named = flags.filter_map(|flag| Some(Path::new(&flag[flag.find('/')?..]))).filter(|path| path.is_file());
    for path in named.chain(program.options.include_dirs.iter().map(PathBuf::as_path).filter(|_| is_computed)) {
        dependencies.add(path)?;
    }

    let is_plain = |words: Words| dialect.sees_all && !needs_sdk && !uses_sdk && !words.has_any(&OF_RUNTIME);
    let unit = Unit {
        source: [&head, &program.define_lines(), &parts, &program.main_text(), &program.appendix, &entries]
            .map(String::as_str)
            .concat(),
        files: walk.sources.iter().filter_map(in_scratch).collect(),
        include_dirs,
        arguments: [toolchain.compiler.arguments(&program.options, target), program.options.own_arguments()].concat(),
        names: names.into_iter().collect(),
        checked: program.is_checked().then_some(lanes.into()),
        has_users_kernels: program.entries.iter().any(|entry| entry.kind == EntryKind::Kernel),
        needs_no_runtime: words.is_none_or(is_plain),
        ..Unit::default()
    };
    Ok(Inputs { head, unit, dependencies, folders, emptied: dialect.emptied })
}

/// Those of the SDK's headers that it includes, in branches that may be compiled.
fn headers_of_sdk(sources: &Sources, dialect: &Dialect, gives_way: impl Fn(&str) -> bool) -> Vec<String> {
    let is_compiled = |number: usize, include: &Include| !dialect.left_out.contains(&(number, include.bytes.start));
    let reached = sources.reached(|number, include, _| is_compiled(number, include));
    let leads = reached
        .into_iter()
        .flat_map(|number| sources.all()[number].leads().filter(move |(include, _)| is_compiled(number, include)));
    let of_sdk = leads.filter(|(include, lead)| match lead.map(|lead| &sources.all()[lead.to].place) {
        Some(Place::Disk(Owner::Sdk, _)) => true,
        Some(Place::Library(name)) => gives_way(name),
        // Distributions put ROCm's headers among the system's.
        Some(Place::Disk(Owner::System, _)) => include.name.starts_with("hip") || include.name.starts_with("roc"),
        _ => false,
    });
    of_sdk.map(|(include, _)| include.name.clone()).collect()
}

/// What the user's text says, in any branch.
struct Words {
    spaced: String,
    pieces: Pieces,
}

impl Words {
    fn of(sources: &Sources, entries: &str) -> Self {
        let texts = sources.all().iter().filter(|source| source.place.is_users()).map(|source| &*source.text);
        let texts = texts.chain([entries]);
        Self { pieces: pasting::pieces(texts.clone()), spaced: texts.map(spaced).collect() }
    }

    /// Whether it holds one of `signs`, or its macros can paste one together.
    fn has_any(&self, signs: &[&str]) -> bool {
        signs.iter().any(|sign| self.spaced.contains(sign) || self.pieces.can_make(sign))
    }
}

/// The text between the user's defines and the main one: the parts of the prelude that the program needs.
fn parts(program: &Program, words: &Words, dialect: &Dialect) -> String {
    let wanted = PARTS
        .iter()
        .filter(|part| words.has_any(part.triggers) && !part.unless.iter().any(|sign| dialect.compiled.contains(sign)));
    let mut parts = String::from(if dialect.has_warps { "#define HIPKERN_MASKS_OF_32 1\n" } else { "" });
    parts.extend(wanted.map(|part| format!("#include <{}>\n", part.header)));
    if dialect.own_names.iter().any(|name| name.starts_with("make_")) {
        parts += "#include <hipkern/parts/own_vectors.h>\n";
    }
    parts.extend(dialect.arch.map(|arch| format!("#define __CUDA_ARCH__ {arch}\n")));
    let of_nvcc = OF_NVCC.iter().filter(|_| dialect.poses_as_nvcc);
    parts.extend(of_nvcc.map(|(name, value)| format!("#ifndef {name}\n#define {name} {value}\n#endif\n")));
    parts.extend(dialect.own_names.iter().map(|name| format!("#define {name} own_{name}\n")));
    if program.options.defines.contains_key(DEFAULT_DEVICE) {
        parts += "#pragma clang force_cuda_host_device begin\n";
    }
    parts
}

/// The name and the text of `source` in a job's scratch folder, unless it is on disk or in the unit.
fn in_scratch(source: &Source) -> Option<(String, String)> {
    // The directive keeps the scratch folder's random name out of messages and code.
    let (name, shown) = match &source.place {
        Place::Program(name) => (join(PROGRAM, name), name.clone()),
        Place::Library(name) if !name.is_empty() => (join(LIBRARY, name), format!("<{name}>")),
        _ => return None,
    };
    Some((name, format!("{}{}\n", line_directive(&shown), source.text)))
}
