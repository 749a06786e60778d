//! Finds each vendor's compiler, and identifies it for the cache, without loading it.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use once_cell::sync::OnceCell;

use super::job::{Job, Task};
use crate::error::{Result, bail, error};
use crate::locate::{Search, env_path, env_paths, library_in};
use crate::target::{Target, Vendor};
use crate::wire::{Bytes, Digest};

pub(crate) struct Toolchain {
    pub vendor: Vendor,
    /// hipRTC or NVRTC, or the host compiler and the other words of `CXX`.
    compiler: Vec<String>,
    /// comgr, or NVRTC's built-ins.
    helper: Option<PathBuf>,
    /// The SDK's include folders that exist.
    pub sdk_dirs: Vec<PathBuf>,
    /// Folders that the compiler searches without being told.
    pub system_dirs: Vec<PathBuf>,
    /// The variables that change the compiler's output, as they were when it was found.
    pub environment: Vec<(&'static str, Option<OsString>)>,
    /// Changes when the compiler's files or those variables do.
    pub identity: String,
}

/// The variables that steer the search for a vendor's compiler or change its output.
pub(crate) fn variables(vendor: Vendor) -> &'static [&'static str] {
    match vendor {
        Vendor::Amd => &[
            "ROCM_PATH",
            "HIP_PATH",
            "ROCWMMA_INCLUDE_PATH",
            "HIPRTC_COMPILE_OPTIONS_APPEND",
            "HIPRTC_LINK_OPTIONS_APPEND",
            "HIPRTC_USE_RUNTIME_UNBUNDLER",
            "HIP_DEVICE_LIB_PATH",
            "AMD_COMGR_DRIVER_OPTIONS_APPEND",
            "GPU_ENABLE_WGP_MODE",
            "GPU_ENABLE_WAVE32_MODE",
            "CPATH",
            "CPLUS_INCLUDE_PATH",
        ],
        Vendor::Nvidia => &["CUDA_HOME", "CUDA_PATH"],
        Vendor::Cpu => &["CXX", "CPATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "LIBRARY_PATH"],
    }
}

impl Toolchain {
    /// The vendor's compiler. Once one is found, it serves for the life of the process.
    pub fn find(vendor: Vendor) -> Result<&'static Self> {
        static FOUND: [OnceCell<Toolchain>; 3] = [const { OnceCell::new() }; 3];
        FOUND[vendor as usize].get_or_try_init(|| match vendor {
            Vendor::Amd => Self::amd(),
            Vendor::Nvidia => Self::nvidia(),
            Vendor::Cpu => Self::host(),
        })
    }

    fn amd() -> Result<Self> {
        let search = Search::rocm();
        let missing = |stem| {
            let advice = "Install ROCm 5.2 or later (no GPU is needed to compile), or set ROCM_PATH to its folder";
            error!(NoCompiler, "AMD's compiler was not found: {}. {advice}", search.not_found(stem))
        };
        // Before ROCm 6, hipRTC can be a part of the runtime.
        let hiprtc =
            search.find(&["hiprtc", "amdhip64"]).filter(|path| !lacks_hiprtc(path)).or(search.find(&["hiprtc"]));
        let hiprtc = hiprtc.ok_or_else(|| missing("hiprtc"))?;
        let comgr = beside(&hiprtc, "amd_comgr").or(search.find(&["amd_comgr"])).ok_or_else(|| missing("amd_comgr"))?;
        let roots = [env_path("ROCM_PATH"), env_path("HIP_PATH"), install_root(&hiprtc), Some("/opt/rocm".into())];
        let sdk_dirs = env_paths("ROCWMMA_INCLUDE_PATH").into_iter();
        let sdk_dirs = sdk_dirs.chain(roots.into_iter().flatten().map(|root| root.join("include"))).collect();
        Self::new(Vendor::Amd, &hiprtc, Vec::new(), Some(comgr), sdk_dirs)
    }

    fn nvidia() -> Result<Self> {
        let search = Search::cuda();
        let Some(nvrtc) = search.find(&["nvrtc"]) else {
            let advice = "Install the CUDA toolkit, or set CUDA_HOME to its folder";
            bail!(NoCompiler, "NVIDIA's compiler was not found: {}. {advice}", search.not_found("nvrtc"));
        };
        let include = install_root(&nvrtc).unwrap_or_default().join("include");
        let builtins = beside(&nvrtc, "nvrtc-builtins");
        Self::new(Vendor::Nvidia, &nvrtc, Vec::new(), builtins, vec![include.join("cccl"), include])
    }

    fn host() -> Result<Self> {
        if !cfg!(target_os = "linux") {
            bail!(NoCompiler, "the CPU device needs Linux; use a GPU");
        }
        let on_path = |name: &str| match name.contains('/') {
            true => std::path::absolute(name).ok().filter(|path| path.is_file()),
            false => env_paths("PATH").into_iter().map(|folder| folder.join(name)).find(|path| path.is_file()),
        };
        let cxx = env::var("CXX").unwrap_or_default();
        // `CXX` is a path, which may have spaces, or a command such as `ccache g++`.
        let mut words = cxx.split_whitespace().map(String::from);
        let (program, words) = match (on_path(&cxx), words.next()) {
            (Some(program), _) => (Some(program), Vec::new()),
            (None, Some(first)) => (on_path(&first), words.collect()),
            (None, None) => (["c++", "g++", "clang++"].into_iter().find_map(on_path), Vec::new()),
        };
        let Some(program) = program else {
            let tried =
                if cxx.trim().is_empty() { "c++, g++ and clang++ are".into() } else { format!("CXX, `{cxx}`, is") };
            bail!(NoCompiler, "the CPU device needs a C++ compiler, and {tried} not on PATH. Install g++, or set CXX");
        };
        let wrapped = words.first().and_then(|word: &String| on_path(word));
        Self::new(Vendor::Cpu, &program, words, wrapped, Vec::new())
    }

    fn new(
        vendor: Vendor,
        path: &Path,
        words: Vec<String>,
        helper: Option<PathBuf>,
        mut sdk_dirs: Vec<PathBuf>,
    ) -> Result<Self> {
        let mut system_dirs = Vec::new();
        if vendor != Vendor::Nvidia {
            system_dirs = [env_paths("CPATH"), env_paths("CPLUS_INCLUDE_PATH")].concat();
        }
        if vendor == Vendor::Amd {
            system_dirs.extend(["/usr/local/include", "/usr/include"].map(PathBuf::from));
        }
        let mut seen = system_dirs.iter().cloned().collect::<std::collections::HashSet<_>>();
        sdk_dirs.retain(|folder| folder.is_dir() && seen.insert(folder.clone()));

        let environment: Vec<_> = variables(vendor).iter().map(|name| (*name, env::var_os(name))).collect();
        let compiler = [vec![utf8(path)?], words].concat();
        let mut toolchain =
            Self { vendor, compiler, helper, sdk_dirs, system_dirs, environment, identity: String::new() };
        let mut digest = Digest::default();
        for file in toolchain.files() {
            digest
                .add(fs::canonicalize(&file).unwrap_or(file.clone()).as_os_str().as_encoded_bytes())
                .add(stamp(&file));
        }
        for (name, value) in &toolchain.environment {
            digest.add(name).add(value.as_ref().map_or(&[][..], |value| value.as_encoded_bytes()));
        }
        toolchain.identity = digest.add(env::consts::ARCH).finish();
        Ok(toolchain)
    }

    /// The files that the compiler consists of.
    pub fn files(&self) -> Vec<PathBuf> {
        let compiler = PathBuf::from(&self.compiler[0]);
        let builtins = beside(&compiler, "hiprtc-builtins").filter(|_| self.vendor == Vendor::Amd);
        [Some(compiler), self.helper.clone(), builtins].into_iter().flatten().collect()
    }

    /// Whether a variable adds options that hipkern knows nothing of.
    pub fn has_hidden_options(&self) -> bool {
        self.environment.iter().any(|(name, value)| name.ends_with("_APPEND") && value.is_some())
    }

    /// A job that compiles `source` to machine code.
    pub fn job(&self, target: &Target, source: String, arguments: Vec<String>) -> Job {
        Job {
            task: match self.vendor {
                Vendor::Amd => Task::Hip,
                Vendor::Nvidia => Task::Cuda,
                Vendor::Cpu => Task::Host,
            },
            compiler: self.compiler.clone(),
            helper: self.helper.as_ref().map(|path| path.to_string_lossy().into_owned()).unwrap_or_default(),
            target: target.to_string(),
            source,
            files: Vec::new(),
            include_dirs: Vec::new(),
            arguments,
            names: Vec::new(),
            header: Bytes::default(),
            code: Bytes::default(),
        }
    }
}

pub(super) fn utf8(path: &Path) -> Result<String> {
    let text = path.to_str().map(String::from);
    text.ok_or_else(|| error!(InvalidInput, "the path {} is not UTF-8; rename it or link to it", path.display()))
}

/// The size and the time of change of a file.
pub(super) fn stamp(path: &Path) -> String {
    let stamp = |file: fs::Metadata| Some((file.len(), file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?));
    format!("{:?}", fs::metadata(path).ok().and_then(stamp))
}

/// Whether `path` is a runtime that hipRTC is known to be absent from.
fn lacks_hiprtc(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("amdhip64") || name.starts_with("libamdhip64.so.7")
}

fn beside(library: &Path, stem: &str) -> Option<PathBuf> {
    library_in(library.parent()?, stem)
}

/// The folder above the one that holds `library`, that has an `include` folder.
fn install_root(library: &Path) -> Option<PathBuf> {
    library.ancestors().skip(2).take(2).find(|folder| folder.join("include").is_dir()).map(PathBuf::from)
}
