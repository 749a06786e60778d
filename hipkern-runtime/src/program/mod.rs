//! What to compile: text, headers, defines, options and the names to export.

mod entry;
pub(crate) mod headers;
mod options;
mod source_map;
mod unit;

use std::fmt::{self, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hipkern_source::{Gatherer, decode, join};
use once_cell::sync::Lazy;

pub(crate) use entry::{Entry, EntryKind};
pub(crate) use options::Options;
pub(crate) use source_map::{SourceMap, line_directive};
pub(crate) use unit::{CHECK, ENTRY_PREFIX, GENERATED};

use crate::error::{Location, Result, error};
use crate::wire::Digest;

/// Source code made or read at run time, with everything needed to compile it.
///
/// The methods that build a program never fail: a bad name or option is reported when it is
/// compiled. Load it with [`Module::new`](crate::Module::new).
#[derive(Clone)]
pub struct Program {
    /// What messages call it. Not part of its identity.
    pub(crate) name: String,
    pub(crate) source: Source,
    pub(crate) language: Language,
    /// Files that the source can include, by their paths in an imaginary folder.
    pub(crate) headers: Vec<(String, Arc<str>)>,
    /// Folders among the headers that are searched like an include folder.
    pub(crate) header_dirs: Vec<String>,
    pub(crate) options: Options,
    pub(crate) entries: Vec<Entry>,
    /// Where its text came from. Not part of its identity, so moving a kernel recompiles nothing.
    pub(crate) map: SourceMap,
    /// Where to point when the compiler names no place.
    pub(crate) location: Option<Location>,
}

#[derive(Clone)]
pub(crate) enum Source {
    Text(Arc<str>),
    Generated { key: String, version: u64, generate: Arc<dyn Fn() -> String + Send + Sync> },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Language {
    Hip,
    /// HIP C++ that uses `hipkern/base.h` and what it includes itself, so needs no prelude.
    BareHip,
    Assembly,
}

/// The file name under which the compiler sees a program's main text.
pub(crate) const MAIN: &str = "hipkern-source";

impl Program {
    /// HIP C++ source. `name` stands for its file name in messages.
    pub fn new(name: impl Into<String>, source: impl AsRef<[u8]>) -> Self {
        Self::from_source(name.into(), Source::Text(decode(source.as_ref()).into()), Language::Hip)
    }

    /// HIP C++ source that `generate` makes, which runs only when the cache has no code for it.
    ///
    /// `key` must determine the text, together with `version`: raise that when you change the
    /// generator. The cache is shared between programs, so start the key with your crate's name.
    pub fn generated(
        key: impl Into<String>,
        version: u64,
        generate: impl Fn() -> String + Send + Sync + 'static,
    ) -> Self {
        let key = key.into();
        Self::from_source(key.clone(), Source::Generated { key, version, generate: Arc::new(generate) }, Language::Hip)
    }

    /// GCN or RDNA assembly, with its `.amdhsa_kernel` and `.amdgpu_metadata` blocks.
    ///
    /// [`define`](Self::define) gives it symbols with integer values.
    pub fn assembly(name: impl Into<String>, source: impl AsRef<[u8]>) -> Self {
        Self { language: Language::Assembly, ..Self::new(name, source) }
    }

    /// Reads a HIP or CUDA file, and the files that it includes by relative paths.
    ///
    /// # Errors
    ///
    /// If one of them cannot be read.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (folder, name) = (path.parent().unwrap_or(path), path.file_name().unwrap_or_default().to_string_lossy());
        let mut gatherer = Gatherer::new(folder, &[]);
        gatherer.add_file(&name).map_err(|why| error!(InvalidInput, "{why}"))?;
        let mut program = Self::new(path.display().to_string(), "");
        let files = gatherer.files.into_iter().map(|(name, text)| (name, text.into())).collect();
        let root = program.add_tree(files, &[], folder);
        program.source = Source::Text(format!("#include \"{}\"\n", join(&root, &name)).into());
        Ok(program)
    }

    fn from_source(name: String, source: Source, language: Language) -> Self {
        let mut map = SourceMap::default();
        map.add(MAIN, Location::new(&name, 1, 1));
        let (headers, header_dirs, entries) = Default::default();
        Self { name, source, language, headers, header_dirs, options: Options::default(), entries, map, location: None }
    }

    /// Adds files and include folders that are named relative to `shown`, also with `..`.
    ///
    /// Returns the folder among the headers that stands for `shown`: deep enough that no name
    /// leaves the top.
    pub(crate) fn add_tree(&mut self, files: Vec<(String, Arc<str>)>, include_dirs: &[&str], shown: &Path) -> String {
        let names = files.iter().map(|(name, _)| name.as_str()).chain(include_dirs.iter().copied());
        let depth = names.map(|name| join("", name).split('/').take_while(|part| *part == "..").count()).max();
        let root = vec!["_"; depth.unwrap_or(0)].join("/");
        for (name, text) in files {
            self.map.add(&join(&root, &name), Location::new(&shown.join(&name).display().to_string(), 1, 1));
            self.headers.push((join(&root, &name), text));
        }
        self.header_dirs.extend(include_dirs.iter().map(|folder| join(&root, folder)));
        root
    }

    /// Adds a file that the source can include as `name`, a relative path without `..`.
    #[must_use]
    pub fn header(mut self, name: impl Into<String>, text: impl AsRef<[u8]>) -> Self {
        let name = name.into();
        self.headers.retain(|(other, _)| *other != name);
        self.headers.push((name, decode(text.as_ref()).into()));
        self
    }

    /// Defines a macro. A later value for the same name replaces this one.
    #[must_use]
    pub fn define(mut self, name: impl Into<String>, value: impl Display) -> Self {
        self.options.defines.insert(name.into(), value.to_string());
        self
    }

    /// Adds a folder to search for includes. The cache notices changes to the files found there.
    #[must_use]
    pub fn include_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        self.options.include_dirs.push(std::path::absolute(&folder).unwrap_or(folder));
        self
    }

    /// Sets the language level, such as `c++20`. It is `c++17` at first.
    #[must_use]
    pub fn std(mut self, level: impl Into<String>) -> Self {
        self.options.std = level.into();
        self
    }

    /// Lets the compiler trade floating-point accuracy for speed.
    #[must_use]
    pub fn fast_math(mut self, on: bool) -> Self {
        self.options.fast_math = on;
        self
    }

    /// Uses AMD's hardware float atomics, which can do nothing on host memory.
    #[must_use]
    pub fn fast_atomics(mut self, on: bool) -> Self {
        self.options.fast_atomics = on;
        self
    }

    /// Compiles for waves of 32 or 64 lanes, instead of the target's default.
    #[must_use]
    pub fn wave(mut self, lanes: u32) -> Self {
        self.options.wave = Some(lanes);
        self
    }

    /// Passes one argument to the target's compiler as it is.
    #[must_use]
    pub fn flag(mut self, flag: impl Into<String>) -> Self {
        let flag = flag.into();
        // These two are understood, so that they work with every compiler and the cache.
        match flag.split_at_checked(2).filter(|(_, rest)| !rest.is_empty()) {
            Some(("-I", folder)) => self.include_dir(folder),
            Some(("-D", define)) => {
                let (name, value) = define.split_once('=').unwrap_or((define, "1"));
                self.define(name, value)
            }
            _ => {
                self.options.flags.push(flag);
                self
            }
        }
    }

    /// What messages call this program.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The main text. This runs the generator, if there is one.
    pub(crate) fn text(&self) -> Result<Arc<str>> {
        match &self.source {
            Source::Text(text) => Ok(text.clone()),
            Source::Generated { generate, .. } => {
                catch_unwind(AssertUnwindSafe(|| decode(generate().as_bytes()).into()))
                    .map_err(|_| error!(InvalidInput, "the generator of `{}` panicked", self.name))
            }
        }
    }

    /// A hash of everything that decides the code, but for the target, compiler and entries.
    pub(crate) fn source_id(&self) -> String {
        let mut digest = Digest::default();
        digest.add(&*LIBRARY_ID).add([self.language as u8]);
        match &self.source {
            Source::Text(text) => digest.add("text").add(&**text),
            Source::Generated { key, version, .. } => digest.add("generated").add(key).add(version.to_le_bytes()),
        };
        for (name, text) in &self.headers {
            digest.add("header").add(name).add(&**text);
        }
        for folder in &self.header_dirs {
            digest.add("folder").add(folder);
        }
        self.options.add_to(&mut digest);
        digest.finish()
    }
}

/// Identifies what this version of hipkern adds to every program.
pub(crate) static LIBRARY_ID: Lazy<String> = Lazy::new(|| {
    let mut digest = Digest::default();
    digest.add(env!("CARGO_PKG_VERSION"));
    for (name, text) in headers::OWN.iter().chain(headers::STAND_INS) {
        digest.add(name).add(text);
    }
    for part in headers::PARTS {
        digest.add(part.header).add(part.triggers.join(" "));
    }
    digest.finish()
});

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("name", &self.name).field("options", &self.options).finish_non_exhaustive()
    }
}
