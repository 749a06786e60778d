//! Follows a program's includes, to learn which files a compile reads.
//!
//! Those in memory are handed to the compiler. Those on disk are recorded, along with the places
//! where a file was looked for and not found, which no compiler lists.

use std::collections::{BTreeMap, BTreeSet, HashSet, btree_map};
use std::path::{Path, PathBuf};

use hipkern_source::{Include, MAX_INCLUDE_DEPTH, decode, includes, join, parent, read, too_deep};

use super::compiler::Export;
use super::dependencies::{Dependencies, assembles_files};
use super::dialect::{self, Text};
use super::job::Unit;
use super::pasting;
use super::toolchain::{Toolchain, utf8};
use crate::error::{Error, Result, bail, unreadable};
use crate::program::headers::{OWN, PARTS, STAND_INS, spaced};
use crate::program::{EntryKind, Language, Program, line_directive};
use crate::target::Target;

/// The folders, in a job's scratch folder, of the program's headers and of hipkern's.
const PROGRAM: &str = "program";
pub(super) const LIBRARY: &str = "library";

/// Everything that a compiler needs to read.
pub(super) struct Inputs {
    /// How the unit's source starts.
    pub head: String,
    pub unit: Unit,
    pub dependencies: Dependencies,
    /// The folders on disk that the compiler searches, in order.
    pub folders: Vec<PathBuf>,
    /// The entries whose kernels the preprocessor leaves empty, by their indices.
    pub emptied: Vec<(usize, Error)>,
}

/// A folder in which includes are looked up.
#[derive(Clone)]
pub(super) enum Folder {
    Program(String),
    /// One of the user's, on disk.
    User(PathBuf),
    Library(String),
    Sdk(PathBuf),
    System(PathBuf),
}

struct Walk<'a> {
    program: &'a Program,
    folders: Vec<Folder>,
    /// Whether real SDK headers take the place of the stand-ins.
    prefer_sdk: Option<&'a [PathBuf]>,
    files: BTreeMap<String, String>,
    dependencies: Dependencies,
    /// The triggers of the prelude's parts that the user's text holds.
    triggers: HashSet<&'static str>,
    /// The user's files, the main text first.
    texts: Vec<Text>,
    /// Whether it includes a header that is neither the user's nor hipkern's.
    reached_others: bool,
    reached_sdk: bool,
    /// Whether some file takes the name of an include from a macro.
    computed: bool,
}

pub(super) fn gather(program: &Program, target: &Target, toolchain: &Toolchain) -> Result<Inputs> {
    let mut names = BTreeSet::new();
    let defines = program.define_lines();
    let main = program.main_text();
    let entries = program.entry_lines(|entry, label| match toolchain.compiler.export(entry, label) {
        Export::Nothing => None,
        Export::Line(line) => Some(line),
        Export::Name => {
            names.insert(entry.name.clone());
            None
        }
    });
    let walk_user_text = |prefer_sdk| {
        let mut walk = Walk::new(program, toolchain, prefer_sdk);
        walk.text("", &format!("{defines}{main}{entries}"), &Folder::Program(String::new()), 0).map(|()| walk)
    };
    let mut walk = walk_user_text(None)?;
    if walk.reached_sdk && toolchain.compiler.keeps_its_headers_together() {
        walk = walk_user_text(Some(&toolchain.install.sdk_dirs))?;
    }
    let sees_all = !(walk.reached_others || walk.computed || program.options.reads_unknown_files());
    let dialect = dialect::read(program, &walk.texts, target, sees_all)?;
    let lanes = if dialect.has_warps { 32 } else { program.options.lanes(target) };
    let head = program.head(target, lanes, walk.reached_sdk);
    let pieces = pasting::pieces(walk.texts.iter().map(|file| file.text.as_str()));
    walk.triggers.extend(PARTS.iter().flat_map(|part| part.triggers).filter(|trigger| pieces.can_make(trigger)));
    let wanted = PARTS.iter().filter(|part| part.is_wanted(|trigger| walk.triggers.contains(trigger)));
    let wanted = wanted.filter(|_| program.language == Language::Hip);
    let mut parts = String::from(if dialect.has_warps { "#define HIPKERN_MASKS_OF_32 1\n" } else { "" });
    parts.extend(wanted.map(|part| format!("#include <{}>\n", part.header)));
    parts.extend(dialect.arch.map(|arch| format!("#define __CUDA_ARCH__ {arch}\n")));
    parts.extend(dialect.own_names.iter().map(|name| format!("#define {name} own_{name}\n")));
    let reached_sdk = walk.reached_sdk;
    walk.text("", &format!("{head}{parts}"), &Folder::Library(String::new()), 0)?;
    if walk.computed {
        walk.take_everything()?;
    }
    // A flag may name a file of its own, as `@FILE` does.
    let flags = program.options.flags.iter().chain(&toolchain.install.words);
    for path in flags.filter_map(|flag| Some(Path::new(&flag[flag.find('/')?..]))).filter(|path| path.is_file()) {
        walk.dependencies.add(path)?;
    }

    let mut include_dirs = Vec::new();
    let mut folders = Vec::new();
    for folder in walk.folders {
        match folder {
            Folder::Program(folder) => include_dirs.push(join(PROGRAM, &folder)),
            Folder::Library(_) => include_dirs.push(LIBRARY.to_owned()),
            Folder::Sdk(_) if !reached_sdk => {}
            Folder::User(folder) | Folder::Sdk(folder) => {
                include_dirs.push(utf8(&folder)?);
                folders.push(folder);
            }
            Folder::System(folder) => folders.push(folder),
        }
    }
    let unit = Unit {
        source: [head.as_str(), &defines, &parts, &main, &program.appendix, &entries].concat(),
        files: walk.files.into_iter().collect(),
        include_dirs,
        arguments: [toolchain.compiler.arguments(&program.options, target), program.options.own_arguments()].concat(),
        names: names.into_iter().collect(),
        checked: program.is_checked().then_some(lanes.into()),
        has_users_kernels: program.entries.iter().any(|entry| entry.kind == EntryKind::Kernel),
        ..Unit::default()
    };
    Ok(Inputs { head, unit, dependencies: walk.dependencies, folders, emptied: dialect.emptied })
}

/// Those that the compiler searches, in order.
pub(super) fn folders(program: &Program, toolchain: &Toolchain) -> Vec<Folder> {
    let install = &toolchain.install;
    let mut folders = vec![Folder::Program(String::new())];
    folders.extend(program.header_dirs.iter().cloned().map(Folder::Program));
    folders.extend(program.options.include_dirs.iter().cloned().map(Folder::User));
    folders.push(Folder::Library(String::new()));
    folders.extend(install.sdk_dirs.iter().cloned().map(Folder::Sdk));
    folders.extend(install.variable_dirs.iter().chain(&install.system_dirs).cloned().map(Folder::System));
    folders
}

impl<'a> Walk<'a> {
    fn new(program: &'a Program, toolchain: &Toolchain, prefer_sdk: Option<&'a [PathBuf]>) -> Self {
        Self {
            program,
            folders: folders(program, toolchain),
            prefer_sdk,
            files: BTreeMap::new(),
            dependencies: Dependencies::new(),
            triggers: HashSet::new(),
            texts: Vec::new(),
            reached_others: false,
            reached_sdk: false,
            computed: false,
        }
    }

    /// Follows the includes of a file that stands in `here`.
    fn text(&mut self, name: &str, text: &str, here: &Folder, depth: usize) -> Result<()> {
        let found = includes(text);
        if matches!(here, Folder::Program(_) | Folder::User(_)) {
            self.dependencies.needs_compilers_list |= found.computed;
            let words = spaced(text);
            let triggers = PARTS.iter().flat_map(|part| part.triggers.iter().chain(part.unless));
            self.triggers.extend(triggers.filter(|trigger| words.contains(**trigger)));
            self.dependencies.is_incomplete |= found.probes || assembles_files(text);
            self.texts.push(Text { name: name.to_owned(), text: text.to_owned() });
        }
        self.reached_others |= matches!(here, Folder::Sdk(_) | Folder::System(_));
        self.computed |= found.computed;
        for Include { name, quoted, next } in found.files {
            if depth > MAX_INCLUDE_DEPTH {
                bail!(InvalidInput, "{}", too_deep(&name));
            }
            let folders = match Path::new(&name).is_absolute() {
                true => vec![Folder::User(PathBuf::new())],
                false => quoted.then(|| here.clone()).into_iter().chain(self.folders.clone()).collect(),
            };
            for folder in folders {
                if self.visit(&folder, &name, depth + 1)? && !next {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Takes `name` from `folder`, and says whether it was there.
    fn visit(&mut self, folder: &Folder, name: &str, depth: usize) -> Result<bool> {
        match folder {
            Folder::Program(folder) => {
                let (name, program) = (join(folder, name), self.program);
                let Some((_, text)) = program.headers.iter().find(|(other, _)| *other == name) else {
                    return Ok(false);
                };
                self.in_memory(PROGRAM, &name, text, Folder::Program, depth)
            }
            Folder::Library(folder) => {
                let name = join(folder, name);
                let replaced = self.prefer_sdk.is_some_and(|sdk| sdk.iter().any(|folder| folder.join(&name).is_file()));
                let mut table = OWN.iter().chain(if replaced { &[] } else { STAND_INS });
                let Some((_, text)) = table.find(|(other, _)| *other == name) else { return Ok(false) };
                self.in_memory(LIBRARY, &name, text, Folder::Library, depth)
            }
            Folder::User(folder) => self.on_disk(&folder.join(name), Folder::User, depth),
            Folder::Sdk(folder) => {
                let found = self.on_disk(&folder.join(name), Folder::Sdk, depth)?;
                self.reached_sdk |= found;
                Ok(found)
            }
            Folder::System(folder) => {
                let found = self.on_disk(&folder.join(name), Folder::System, depth)?;
                // Distributions put ROCm's headers among the system's.
                self.reached_sdk |= found && (name.starts_with("hip") || name.starts_with("roc"));
                Ok(found)
            }
        }
    }

    fn in_memory(
        &mut self,
        root: &str,
        name: &str,
        text: &str,
        kind: fn(String) -> Folder,
        depth: usize,
    ) -> Result<bool> {
        if let btree_map::Entry::Vacant(file) = self.files.entry(join(root, name)) {
            // The directive keeps the scratch folder's random name out of messages and code.
            let shown = if root == LIBRARY { &format!("<{name}>") } else { name };
            file.insert(format!("{}{text}\n", line_directive(shown)));
            self.text(name, text, &kind(parent(name).to_owned()), depth)?;
        }
        Ok(true)
    }

    fn on_disk(&mut self, path: &Path, kind: fn(PathBuf) -> Folder, depth: usize) -> Result<bool> {
        if path.is_dir() {
            return Ok(false);
        }
        // `..` is resolved, or two files that include each other would have endless names.
        let folder = path.parent().and_then(|folder| dunce::canonicalize(folder).ok());
        let real = folder.as_ref().zip(path.file_name()).map_or(path.to_owned(), |(folder, name)| folder.join(name));
        let first_visit = self.dependencies.add(&real)?;
        self.dependencies.add(path)?;
        let found = path.exists();
        if found && first_visit {
            let bytes = read(path).map_err(unreadable)?;
            self.text(&path.to_string_lossy(), &decode(&bytes), &kind(folder.unwrap_or_default()), depth)?;
        }
        Ok(found)
    }

    /// For a program whose includes cannot all be known: takes every file that it might reach.
    fn take_everything(&mut self) -> Result<()> {
        for (name, _) in &self.program.headers {
            self.visit(&Folder::Program(String::new()), name, 0)?;
        }
        for (name, _) in STAND_INS {
            self.visit(&Folder::Library(String::new()), name, 0)?;
        }
        for folder in &self.program.options.include_dirs {
            self.dependencies.add(folder)?;
        }
        Ok(())
    }
}
