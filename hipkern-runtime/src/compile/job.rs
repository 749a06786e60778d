//! One call of a compiler and its result, in forms that can be sent to and from a worker process.

use std::sync::Arc;

use crate::target::Target;
use crate::wire::{Bytes, Wire, wire};

pub(crate) struct Job {
    pub target: Target,
    /// The compiler's path.
    pub compiler: String,
    /// The other words of its command, if it is a program.
    pub words: Vec<String>,
    /// The library that the compiler opens by name, to be loaded ahead of it.
    pub helper: Option<String>,
    pub task: Task,
}
wire!(struct Job { target, compiler, words, helper, task });

pub(crate) enum Task {
    Compile(Unit),
    /// From assembly to a code object.
    Assemble(Assembly),
    /// From a code object to a listing.
    Disassemble(Bytes),
}
wire!(union Task { 0 Compile, 1 Assemble, 2 Disassemble });

/// C++ to compile.
#[derive(Clone, Default)]
pub(crate) struct Unit {
    pub product: Product,
    pub source: String,
    /// Files to write into a scratch folder, by their relative paths.
    pub files: Vec<(String, String)>,
    /// Include folders, in order. A relative one is in the scratch folder.
    pub include_dirs: Vec<String>,
    pub arguments: Vec<String>,
    /// C++ names whose symbols are wanted.
    pub names: Vec<String>,
    /// A precompiled header that comes ahead of the source.
    pub header: Option<Header>,
    /// If it is to be built for the checker, the lanes in its waves.
    pub checked: Option<u64>,
    /// Whether the user declared some of its kernels, so that only its text knows their `__launch_bounds__`.
    pub has_users_kernels: bool,
    /// Whether it surely uses no texture, no surface and nothing else of CUDA's runtime.
    pub needs_no_runtime: bool,
}
wire!(struct Unit { product, source, files, include_dirs, arguments, names, header, checked, has_users_kernels, needs_no_runtime });

/// A precompiled header. It has megabytes, so only its name is sent: a worker finds the file in its folder.
#[derive(Clone)]
pub(crate) struct Header {
    /// A file name that stands for these bytes alone.
    pub name: String,
    pub bytes: Arc<[u8]>,
}

impl Wire for Header {
    fn put(&self, out: &mut Vec<u8>) {
        self.name.put(out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        Some(Self { name: String::take(input)?, bytes: Arc::default() })
    }
}

/// What a [`Unit`] is compiled to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Product {
    /// A code object, a cubin or a shared library.
    #[default]
    Code,
    /// PTX, or the host's assembly.
    Listing,
    /// LLVM IR, as text.
    Ir,
    /// A precompiled header.
    Header,
}
wire!(
    enum Product {
        Code,
        Listing,
        Ir,
        Header,
    }
);

pub(crate) struct Assembly {
    pub source: String,
    pub arguments: Vec<String>,
}
wire!(struct Assembly { source, arguments });

pub(crate) enum Outcome {
    Done(Output),
    /// The compiler's log of what is wrong with the program.
    Rejected(String),
    /// The compiler took the program, and a device cannot run it, for this reason.
    Unfit(String),
    /// The compiler does not know the target. These are the processors that it knows.
    UnknownTarget(Vec<String>),
    /// The compiler or the machine is at fault, as this says.
    Broken(String),
}
wire!(union Outcome { 0 Done, 1 Rejected, 2 Unfit, 3 UnknownTarget, 4 Broken });

#[derive(Default)]
pub(crate) struct Output {
    pub bytes: Bytes,
    pub log: String,
    /// The symbol of each of the unit's names.
    pub symbols: Vec<(String, String)>,
    /// The files outside its scratch folder that the compiler says it read, if it says.
    pub read: Option<Vec<String>>,
}
wire!(struct Output { bytes, log, symbols, read });

impl Outcome {
    pub fn done(bytes: Vec<u8>, log: String) -> Self {
        Self::Done(Output { bytes: Bytes(bytes), log, ..Output::default() })
    }

    /// What the compiler said, if it got so far.
    pub fn log_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Done(Output { log, .. }) | Self::Rejected(log) | Self::Broken(log) => Some(log),
            Self::Unfit(_) | Self::UnknownTarget(_) => None,
        }
    }
}

impl Output {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.0).trim_end_matches('\0').to_owned()
    }
}

impl Wire for Target {
    fn put(&self, out: &mut Vec<u8>) {
        self.to_string().put(out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        String::take(input)?.parse().ok()
    }
}
