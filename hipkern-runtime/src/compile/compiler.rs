//! What differs between AMD's, NVIDIA's and the CPU's compilers.

use std::path::PathBuf;

use super::amd::Amd;
use super::cache::Cache;
use super::cpu::Cpu;
use super::job::{Job, Outcome, Output, Task, Unit};
use super::nvidia::Nvidia;
use super::scratch::Scratch;
use super::toolchain::Toolchain;
use super::worker;
use crate::error::{Error, Result, error};
use crate::program::{Entry, Options, Program};
use crate::settings::Settings;
use crate::target::{Target, Vendor};

pub(crate) fn of(vendor: Vendor) -> &'static dyn Compiler {
    match vendor {
        Vendor::Amd => &Amd,
        Vendor::Nvidia => &Nvidia,
        Vendor::Cpu => &Cpu,
    }
}

pub(crate) trait Compiler: Sync {
    /// The environment variables that steer the search for it or change its output.
    fn variables(&self) -> &'static [&'static str];

    /// Finds it on this machine, without loading it.
    fn find(&self) -> Result<Install>;

    /// Its arguments, but for the defines, the include folders and the user's own flags.
    fn arguments(&self, options: &Options, target: &Target) -> Vec<String>;

    /// A flag that code needs if it is to run on other machines, unless `options` have settled that.
    fn portable_flag(&self, _options: &Options) -> Option<&'static str> {
        None
    }

    /// Whether a program that includes one of the SDK's headers must get no stand-in for another.
    fn keeps_its_headers_together(&self) -> bool {
        false
    }

    /// How the symbol of the kernel `entry` is learnt. `label` is a symbol that is free for that.
    fn export(&self, entry: &Entry, label: &str) -> Export;

    /// The symbol that [`export`](Self::export) led to. `None` if the entry is no kernel.
    fn symbol(&self, entry: &Entry, label: &str, output: &Output) -> Option<String>;

    /// Compiles `unit`, whose source starts with `head`.
    fn compile(&self, request: &Request, _program: &Program, _head: &str, unit: Unit) -> Result<Outcome> {
        request.run(Task::Compile(unit))
    }

    /// The task that assembles `text`.
    fn assembly(&self, _options: &Options, _target: &Target, _text: &str) -> Result<Task> {
        Err(error!(Unsupported, "assembly is for AMD targets only"))
    }

    /// Whether a listing comes from the code, by [`Task::Disassemble`], and not from another compile.
    fn disassembles(&self) -> bool {
        false
    }

    /// Why it gave no IR for source that it has compiled.
    fn lacks_ir(&self) -> Error;

    /// When it fails without a word.
    fn silence_means(&self) -> &'static str {
        "TMPDIR is full or read-only, or its libraries are of different versions"
    }

    /// Whether it is a library, which [`run`](Self::run) loads into the process.
    fn is_library(&self) -> bool {
        true
    }

    /// Does `job`. It can crash, exit or hang, so it belongs in a worker. An error is the compiler's
    /// fault or the machine's.
    fn run(&self, job: &Job, scratch: &Scratch) -> Result<Outcome, String>;
}

/// Where a compiler is.
#[derive(Default)]
pub(crate) struct Install {
    /// hipRTC or NVRTC, or the host's compiler.
    pub compiler: PathBuf,
    /// The other words of `CXX`.
    pub words: Vec<String>,
    /// The library that it opens by name, which has to be loaded ahead of it.
    pub helper: Option<PathBuf>,
    /// Any other files that it consists of.
    pub parts: Vec<PathBuf>,
    /// The SDK's include folders.
    pub sdk_dirs: Vec<PathBuf>,
    /// The folders that the user's variables make it search.
    pub variable_dirs: Vec<PathBuf>,
    /// The folders that it searches without being told.
    pub system_dirs: Vec<PathBuf>,
}

impl Install {
    /// Whether the SDK has a header of this name.
    pub fn sdk_has(&self, name: &str) -> bool {
        self.sdk_dirs.iter().any(|folder| folder.join(name).is_file())
    }
}

/// How a compiler is made to tell a kernel's symbol.
pub(crate) enum Export {
    /// The symbol is the entry's name.
    Nothing,
    /// By this line at the end of the source.
    Line(String),
    /// By asking it for the entry's name.
    Name,
}

/// All that jobs for one target have in common.
pub(crate) struct Request<'a> {
    pub toolchain: &'static Toolchain,
    pub target: &'a Target,
    pub settings: &'a Settings,
    pub cache: Option<&'a Cache>,
}

impl Request<'_> {
    pub fn run(&self, task: Task) -> Result<Outcome> {
        worker::run(&self.toolchain.job(self.target, task)?, self.toolchain, self.settings)
    }
}
