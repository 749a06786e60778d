//! The folders in which the vendors' installers and packages put their libraries.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use super::names::{Naming, versions_in};

/// A folder with a vendor's libraries.
///
/// ```
/// use hipkern::Vendor;
/// use hipkern::inspect::{FoundBy, installations};
///
/// for found in installations(Vendor::Amd) {
///     match found.found_by {
///         FoundBy::Variable(name) => println!("{}: change {name} for another", found.folder.display()),
///         why => println!("{}: {why}", found.folder.display()),
///     }
///     assert!(found.folder.is_dir());
/// }
/// assert_eq!(installations(Vendor::Cpu), []);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Installation {
    /// The folder of the libraries themselves, such as `/opt/rocm/lib`.
    pub folder: PathBuf,
    /// Why hipkern looks there.
    pub found_by: FoundBy,
}

/// Why hipkern looks in a folder. `Display` says it in words.
///
/// [`Installation`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FoundBy {
    /// The process has loaded the HIP runtime in it.
    Loaded,
    /// This environment variable leads to it.
    Variable(&'static str),
    /// It is in a wheel, in the Python environment that this variable names.
    Wheel(&'static str),
    /// The executable is in it, on Windows.
    Executable,
    /// The vendor's installer uses it.
    Installer,
    /// It is one of the system's own.
    System,
}

impl fmt::Display for FoundBy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Loaded => f.write_str("this process has loaded the HIP runtime there"),
            Self::Variable(name) => write!(f, "{name} leads there"),
            Self::Wheel(name) => write!(f, "it is in a wheel of the Python environment in {name}"),
            Self::Executable => f.write_str("the executable is there"),
            Self::Installer => f.write_str("the vendor's installer uses that folder"),
            Self::System => f.write_str("it is a folder of the system"),
        }
    }
}

/// All that the folders depend on, so that tests can stand for any machine.
pub(super) struct Machine<'a> {
    pub naming: Naming,
    pub variable: &'a dyn Fn(&str) -> Option<OsString>,
    /// The top of Linux's folders.
    pub root: &'a Path,
    pub executable: Option<PathBuf>,
}

/// Where one vendor's libraries go.
struct Layout<'a> {
    /// Each names an installation.
    variables: [&'static str; 2],
    installed: Vec<PathBuf>,
    /// The installations among a Python environment's packages.
    wheels: &'a dyn Fn(&Path) -> Vec<PathBuf>,
}

impl Machine<'_> {
    pub fn this() -> Self {
        let executable = if cfg!(windows) { env::current_exe().ok() } else { None };
        Self { naming: Naming::HOST, variable: &|name| env::var_os(name), root: Path::new("/"), executable }
    }

    pub fn rocm(&self) -> Vec<Installation> {
        let opt = self.root.join("opt");
        let installed = match self.naming {
            Naming::Linux => {
                [vec![opt.join("rocm")], versions_in(&opt.join("rocm"), "core-"), versions_in(&opt, "rocm-")].concat()
            }
            Naming::Windows => {
                let parents = ["ProgramFiles", "LOCALAPPDATA"].into_iter().filter_map(|name| self.path(name));
                let parents = parents.map(|parent| parent.join("AMD").join("ROCm"));
                parents.flat_map(|parent| [versions_in(&parent, "core-"), versions_in(&parent, "")].concat()).collect()
            }
        };
        let wheels = &|packages: &Path| vec![packages.join("_rocm_sdk_core")];
        self.places(Layout { variables: ["HIP_PATH", "ROCM_HOME"], installed, wheels })
    }

    pub fn cuda(&self) -> Vec<Installation> {
        let local = self.root.join("usr/local");
        let installed = match self.naming {
            Naming::Linux => [vec![local.join("cuda")], versions_in(&local, "cuda-")].concat(),
            Naming::Windows => {
                let toolkits = |parent: PathBuf| parent.join("NVIDIA GPU Computing Toolkit").join("CUDA");
                self.path("ProgramFiles").map_or(Vec::new(), |parent| versions_in(&toolkits(parent), "v"))
            }
        };
        // From CUDA 13 on, all of its wheels share a folder such as `cu13`. The older `cuda_nvrtc` comes after those.
        let wheels = &|packages: &Path| versions_in(&packages.join("nvidia"), "cu");
        self.places(Layout { variables: ["CUDA_HOME", "CUDA_PATH"], installed, wheels })
    }

    fn places(&self, layout: Layout) -> Vec<Installation> {
        let mut places: Vec<_> = layout.variables.into_iter().flat_map(|name| self.named_by(name)).collect();
        let mut add = |found_by, folders: Vec<PathBuf>| {
            places.extend(folders.into_iter().map(|folder| Installation { folder, found_by }));
        };
        let system = self.system_folders();
        let mut conda = self.path("CONDA_PREFIX");
        match self.naming {
            Naming::Linux => add(FoundBy::Variable("LD_LIBRARY_PATH"), self.paths("LD_LIBRARY_PATH")),
            Naming::Windows => {
                add(
                    FoundBy::Executable,
                    Vec::from_iter(self.executable.as_deref().and_then(Path::parent).map(Into::into)),
                );
                // The system's folder has the driver's HIP runtime and no compiler, so it comes last.
                let spelling = |folder: &PathBuf| PathBuf::from(folder.as_os_str().to_ascii_lowercase());
                let mut path = self.paths("PATH");
                path.retain(|folder| system.iter().all(|system| spelling(system) != spelling(folder)));
                add(FoundBy::Variable("PATH"), path);
                conda = conda.map(|prefix| prefix.join("Library"));
            }
        }
        add(FoundBy::Installer, self.library_folders(layout.installed));
        add(FoundBy::Variable("CONDA_PREFIX"), self.library_folders(conda));
        for name in ["VIRTUAL_ENV", "CONDA_PREFIX"] {
            for packages in self.path(name).iter().flat_map(|environment| self.package_folders(environment)) {
                let mut folders = self.library_folders((layout.wheels)(&packages));
                folders.push(packages.join("torch").join("lib"));
                folders.retain(|folder| folder.is_dir());
                add(FoundBy::Wheel(name), folders);
            }
        }
        add(FoundBy::System, system);
        places
    }

    /// The folders of the installation that a variable names.
    pub fn named_by(&self, name: &'static str) -> Vec<Installation> {
        let folders = self.library_folders(self.path(name));
        folders.into_iter().map(|folder| Installation { folder, found_by: FoundBy::Variable(name) }).collect()
    }

    fn library_folders(&self, installations: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
        let folders = |root: PathBuf| match self.naming {
            Naming::Linux => {
                [root.join("lib"), root.join("lib64"), root.join(format!("lib/{}-linux-gnu", env::consts::ARCH))]
            }
            Naming::Windows => {
                [root.join("bin"), root.join("bin").join("x64"), root.join("bin").join(env::consts::ARCH)]
            }
        };
        installations.into_iter().flat_map(folders).collect()
    }

    /// Where the Python environment at `root` has its packages.
    fn package_folders(&self, root: &Path) -> Vec<PathBuf> {
        let pythons = match self.naming {
            Naming::Linux => ["lib", "lib64"].map(|name| versions_in(&root.join(name), "python")).concat(),
            Naming::Windows => vec![root.join("Lib")],
        };
        pythons.into_iter().map(|python| python.join("site-packages")).collect()
    }

    fn system_folders(&self) -> Vec<PathBuf> {
        if self.naming == Naming::Windows {
            return Vec::from_iter(self.path("SystemRoot").map(|root| root.join("System32")));
        }
        // Installers tell the dynamic loader of their folders in these files.
        let files = fs::read_dir(self.root.join("etc/ld.so.conf.d")).into_iter().flatten().flatten();
        let mut files: Vec<_> = files.map(|file| file.path()).collect();
        files.sort();
        let texts: Vec<_> = files.iter().filter_map(|file| fs::read_to_string(file).ok()).collect();
        let listed = texts.iter().flat_map(|text| text.lines()).filter_map(|line| line.trim().strip_prefix('/'));
        listed.map(|folder| self.root.join(folder)).chain(self.library_folders([self.root.join("usr")])).collect()
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        std::path::absolute((self.variable)(name)?).ok()
    }

    fn paths(&self, name: &str) -> Vec<PathBuf> {
        super::paths_in(&(self.variable)(name).unwrap_or_default())
    }
}
