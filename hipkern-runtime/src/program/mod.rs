//! What to compile: text, headers, defines, options and the names to export.

mod entry;
pub(crate) mod headers;
mod options;
mod source_map;
mod unit;

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hipkern_source::{Gathered, Gatherer, Link, decode, join};

pub(crate) use entry::{ENTRY_PREFIX, Entry, EntryKind};
pub(crate) use options::Options;
pub(crate) use source_map::{SourceMap, line_directive, quoted};
pub(crate) use unit::GENERATED;

use crate::abi::Literal;
use crate::error::{Location, Result, error, unreadable};
use crate::wire::Digest;

/// Source code made or read at run time, with everything needed to compile it.
///
/// The methods that build a program never fail: a bad name or option is reported when it is
/// compiled. Load it with [`Module::new`](crate::Module::new).
///
/// ```
/// use hipkern::prelude::*;
///
/// let source = "#include \"step.h\"\n__global__ void count(int* x) { x[threadIdx.x] = step(threadIdx.x); }";
/// let program = Program::new("count.hip", source)
///     .header("step.h", "__device__ int step(int i) { return i * STEP; }")
///     .define("STEP", 5)
///     .kernel::<(*mut i32,)>("count");
///
/// let stream = Device::best()?.stream()?;
/// let count = Module::new(stream.device(), &program)?.function::<(*mut i32,)>("count")?;
/// let mut x = stream.zeros::<i32>(3)?;
/// // SAFETY: `x` has an element for each thread.
/// unsafe { count.launch(stream.grid(1).block(3), (&mut x,))? };
/// assert_eq!(x.to_vec()?, [0, 5, 10]);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone)]
pub struct Program {
    /// What messages call it. Not part of its identity.
    pub(crate) name: String,
    /// The main text. It is empty as long as there is a generator.
    pub(crate) text: Arc<str>,
    pub(crate) generator: Option<Generator>,
    /// Text of hipkern's that follows the main one, and asks for no part of the prelude.
    pub(crate) appendix: String,
    pub(crate) language: Language,
    /// Files that the source can include, by their paths in an imaginary folder.
    pub(crate) headers: Vec<(String, Arc<str>)>,
    /// Folders among the headers that are searched like an include folder.
    pub(crate) header_dirs: Vec<String>,
    /// The includes that lead to another header than their spelling says.
    pub(crate) links: Vec<Link>,
    pub(crate) options: Options,
    pub(crate) entries: Vec<Entry>,
    /// Where its text came from. Not part of its identity, so moving a kernel recompiles nothing.
    pub(crate) map: SourceMap,
    /// Where to point when the compiler names no place.
    pub(crate) location: Option<Location>,
}

pub(crate) type Generator = Arc<dyn Fn() -> String + Send + Sync>;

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
        let name = name.into();
        let mut map = SourceMap::default();
        map.add(MAIN, Location::new(&name, 1, 1));
        Self {
            name,
            text: decode(source.as_ref()).into(),
            generator: None,
            appendix: String::new(),
            language: Language::Hip,
            headers: Vec::new(),
            header_dirs: Vec::new(),
            links: Vec::new(),
            options: Options::default(),
            entries: Vec::new(),
            map,
            location: None,
        }
    }

    /// HIP C++ source that `generate` makes, each time that the program is compiled or loaded.
    ///
    /// The code is cached by that text. `version` is part of the cache's key too, and need never change.
    pub fn generated(
        name: impl Into<String>,
        version: u64,
        generate: impl Fn() -> String + Send + Sync + 'static,
    ) -> Self {
        let generator = move || format!("{}\n\n// version {version}", generate());
        Self { generator: Some(Arc::new(generator)), ..Self::new(name, "") }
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
        gatherer.add_file(&name).map_err(unreadable)?;
        let mut program = Self::new(path.display().to_string(), "");
        let root = program.add_tree(gatherer.finish(), &[], folder);
        program.text = format!("#include \"{}\"\n", join(&root, &name)).into();
        Ok(program)
    }

    /// Adds files and include folders that are named relative to `shown`, also with `..`.
    ///
    /// Returns the folder among the headers that stands for `shown`: deep enough that no name
    /// leaves the top.
    pub(crate) fn add_tree(&mut self, tree: Gathered, include_dirs: &[&str], shown: &Path) -> String {
        let Gathered { files, links } = tree;
        let names = files.iter().map(|(name, _)| name.as_str()).chain(include_dirs.iter().copied());
        let depth = names.map(|name| join("", name).split('/').take_while(|part| *part == "..").count()).max();
        let root = vec!["_"; depth.unwrap_or(0)].join("/");
        for (name, text) in files {
            self.map.add(&join(&root, &name), Location::new(&shown.join(&name).display().to_string(), 1, 1));
            self.headers.push((join(&root, &name), text));
        }
        self.links.extend(links.into_iter().map(|[folder, name, to]| [join(&root, &folder), name, join(&root, &to)]));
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
    ///
    /// A number or a `bool` becomes a C++ literal of its type, as in the `defines(..)` of a kernel:
    /// `2.0f32` is `2.0f`, `7u64` is `7ull`, and `-1` is `(-1)`. A `usize` or an `isize` is an `int`
    /// where it fits. Any other value is C++, as it displays.
    #[must_use]
    pub fn define(mut self, name: impl Into<String>, value: impl Display) -> Self {
        self.options.defines.insert(name.into(), Literal::of_displayed(&value));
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
    ///
    /// | Device | What it may do |
    /// |---|---|
    /// | AMD | Reorder sums and products, multiply by reciprocals, ignore the sign of zero, and approximate division, roots and math functions. In C++, also assume that there is no NaN or infinity |
    /// | NVIDIA | Flush subnormal `f32`s to zero, and approximate their division, roots and math functions. It reorders nothing |
    /// | CPU | Reorder, multiply by reciprocals and ignore the sign of zero, as on AMD |
    ///
    /// So it can delete the error term of a compensated sum. A Rust body that should only fuse
    /// its multiplies and adds takes the option `contract`.
    #[must_use]
    pub fn fast_math(mut self, on: bool) -> Self {
        self.options.fast_math = on;
        self
    }

    /// Uses AMD's instructions for the atomic sum, minimum and maximum of floats, where a loop would stand.
    ///
    /// GPUs such as gfx90a and gfx11 drop those on fine-grained memory, which pinned and managed memory
    /// usually are, so a launch there refuses to write those. It changes nothing on NVIDIA or the CPU.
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

    /// This program with the text that its generator gives now, if it has one.
    pub(crate) fn with_current_text(&self) -> Result<Cow<'_, Self>> {
        let Some(generate) = &self.generator else { return Ok(Cow::Borrowed(self)) };
        let text = catch_unwind(AssertUnwindSafe(|| generate()));
        let text = text.map_err(|_| error!(InvalidInput, "the generator of `{}` panicked", self.name))?;
        Ok(Cow::Owned(Self { text: decode(text.as_bytes()).into(), generator: None, ..self.clone() }))
    }

    /// A hash of everything that decides the code, but for the target, compiler and entries.
    pub(crate) fn source_id(&self) -> String {
        let mut digest = Digest::default();
        digest.add(LIBRARY_ID).add([self.language as u8]);
        digest.add(&*self.text).add(&self.appendix);
        for (name, text) in &self.headers {
            digest.add("header").add(name).add(&**text);
        }
        for folder in &self.header_dirs {
            digest.add("folder").add(folder);
        }
        for part in self.links.iter().flatten() {
            digest.add("link").add(part);
        }
        self.options.add_to(&mut digest);
        digest.finish()
    }
}

/// Identifies the headers, text and arguments that hipkern adds to a program, by the files that they come from.
/// The version alone would not do: it stays the same from one commit to the next.
pub(crate) const LIBRARY_ID: &str = env!("HIPKERN_LIBRARY_ID");

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("name", &self.name).field("options", &self.options).finish_non_exhaustive()
    }
}
