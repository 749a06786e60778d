//! Follows a program's includes, to learn which files a compile reads.
//!
//! Those in memory are handed to the compiler. Those on disk are recorded, along with the places
//! where a file was looked for and not found, so that the cache notices any change.

use std::collections::{BTreeMap, HashSet, btree_map};
use std::fs;
use std::path::{Path, PathBuf};

use hipkern_source::{Include, MAX_INCLUDE_DEPTH, decode, includes, join, parent, read, too_deep};

use super::toolchain::{Toolchain, stamp, utf8};
use crate::error::{Result, bail, error};
use crate::program::headers::{OWN, PARTS, STAND_INS};
use crate::program::{Language, Program, line_directive};
use crate::target::{Target, Vendor};
use crate::wire::Digest;

/// The folders, in a job's scratch folder, of the program's headers and of hipkern's.
const PROGRAM: &str = "program";
pub(super) const LIBRARY: &str = "library";

/// A path on disk, and its [`state`] when it was read.
pub(super) type Dependency = (String, String);

/// Everything that a compiler needs to read.
pub(super) struct Inputs {
    pub head: String,
    /// The text that follows the head.
    pub rest: String,
    pub files: Vec<(String, String)>,
    pub include_dirs: Vec<String>,
    pub dependencies: Vec<Dependency>,
}

/// A hash of a file's bytes or of a folder's listing. Empty if there is nothing at `path`.
fn state(path: &Path) -> String {
    let mut digest = Digest::default();
    if path.is_dir() {
        add_listing(path, &mut digest, &mut 100_000);
    } else if let Ok(bytes) = read(path) {
        digest.add(bytes);
    } else {
        return String::new();
    }
    digest.finish()
}

fn add_listing(folder: &Path, digest: &mut Digest, budget: &mut usize) {
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().take(*budget).collect();
    *budget -= entries.len();
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        digest.add(entry.file_name().as_encoded_bytes());
        match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            true => add_listing(&entry.path(), digest, budget),
            false => drop(digest.add(stamp(&entry.path()))),
        }
    }
}

pub(super) fn unchanged(dependencies: &[Dependency]) -> bool {
    dependencies.iter().all(|(path, then)| state(Path::new(path)) == *then)
}

/// A folder in which includes are looked up.
#[derive(Clone)]
enum Folder {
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
    dependencies: BTreeMap<String, String>,
    /// The triggers of the prelude's parts that the user's text holds.
    triggers: HashSet<&'static str>,
    reached_sdk: bool,
    computed: bool,
}

pub(super) fn gather(program: &Program, text: &str, target: &Target, toolchain: &Toolchain) -> Result<Inputs> {
    let (defines, body) = (program.define_lines(), program.body(text, target));
    let walk_user_text = |prefer_sdk| {
        let mut walk = Walk::new(program, toolchain, prefer_sdk);
        walk.text(&format!("{defines}{body}"), &Folder::Program(String::new()), 0).map(|()| walk)
    };
    let mut walk = walk_user_text(None)?;
    if walk.reached_sdk && target.vendor() == Vendor::Nvidia {
        // CUDA's headers include one another by relative paths, so they cannot mix with stand-ins.
        walk = walk_user_text(Some(&toolchain.sdk_dirs))?;
    }
    let head = program.head(target, walk.reached_sdk);
    let wanted = PARTS.iter().filter(|part| part.is_wanted(|trigger| walk.triggers.contains(trigger)));
    let wanted = wanted.filter(|_| program.language == Language::Hip);
    let parts: String = wanted.map(|part| format!("#include <{}>\n", part.header)).collect();
    let reached_sdk = walk.reached_sdk;
    walk.text(&format!("{head}{parts}"), &Folder::Library(String::new()), 0)?;
    if walk.computed {
        walk.take_everything()?;
    }

    let mut include_dirs = Vec::new();
    for folder in &walk.folders {
        match folder {
            Folder::Program(folder) => include_dirs.push(join(PROGRAM, folder)),
            Folder::Library(_) => include_dirs.push(LIBRARY.to_owned()),
            Folder::User(folder) => include_dirs.push(utf8(folder)?),
            Folder::Sdk(folder) if reached_sdk => include_dirs.push(utf8(folder)?),
            Folder::Sdk(_) | Folder::System(_) => {}
        }
    }
    let (files, dependencies) = (walk.files.into_iter().collect(), walk.dependencies.into_iter().collect());
    Ok(Inputs { head, rest: defines + &parts + &body, files, include_dirs, dependencies })
}

impl<'a> Walk<'a> {
    fn new(program: &'a Program, toolchain: &Toolchain, prefer_sdk: Option<&'a [PathBuf]>) -> Self {
        let mut folders = vec![Folder::Program(String::new())];
        folders.extend(program.header_dirs.iter().cloned().map(Folder::Program));
        folders.extend(program.options.include_dirs.iter().cloned().map(Folder::User));
        folders.push(Folder::Library(String::new()));
        folders.extend(toolchain.sdk_dirs.iter().cloned().map(Folder::Sdk));
        folders.extend(toolchain.system_dirs.iter().cloned().map(Folder::System));
        let (files, dependencies, triggers) = Default::default();
        Self { program, folders, prefer_sdk, files, dependencies, triggers, reached_sdk: false, computed: false }
    }

    /// Follows the includes of a file that stands in `here`.
    fn text(&mut self, text: &str, here: &Folder, depth: usize) -> Result<()> {
        if matches!(here, Folder::Program(_) | Folder::User(_)) {
            // It is no use of `assert`, whose part costs each launch a little.
            let text = text.replace("static_assert", "");
            let triggers = PARTS.iter().flat_map(|part| part.triggers.iter().chain(part.unless));
            self.triggers.extend(triggers.filter(|trigger| text.contains(**trigger)));
        }
        let found = includes(text);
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
            self.text(text, &kind(parent(name).to_owned()), depth)?;
        }
        Ok(true)
    }

    fn on_disk(&mut self, path: &Path, kind: fn(PathBuf) -> Folder, depth: usize) -> Result<bool> {
        if path.is_dir() {
            return Ok(false);
        }
        // `..` is resolved, or two files that include each other would have endless names.
        let folder = path.parent().and_then(|folder| fs::canonicalize(folder).ok());
        let real = folder.as_ref().zip(path.file_name()).map_or(path.to_owned(), |(folder, name)| folder.join(name));
        let first_visit = !self.dependencies.contains_key(&utf8(&real)?);
        for path in [path, &real] {
            self.dependencies.entry(utf8(path)?).or_insert_with(|| state(path));
        }
        let found = path.exists();
        if found && first_visit {
            let bytes = read(path).map_err(|why| error!(InvalidInput, "{why}"))?;
            self.text(&decode(&bytes), &kind(folder.unwrap_or_default()), depth)?;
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
            self.dependencies.insert(utf8(folder)?, state(folder));
        }
        Ok(())
    }
}
