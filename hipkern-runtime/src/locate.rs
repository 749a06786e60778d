//! Finds the vendors' shared libraries on disk, without loading them.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

/// Folders to look in, best first.
pub(crate) struct Search {
    folders: Vec<PathBuf>,
    /// Whether the user's `ROCM_PATH` rules out every other place.
    exclusive: bool,
}

/// The path in the environment variable `name`, unless it is unset or empty.
pub(crate) fn env_path(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).and_then(|value| std::path::absolute(value).ok())
}

/// The paths in a variable that is written like `PATH`.
pub(crate) fn env_paths(name: &str) -> Vec<PathBuf> {
    let list = env::var_os(name).unwrap_or_default();
    env::split_paths(&list).filter_map(|path| std::path::absolute(path).ok()).collect()
}

impl Search {
    /// Where ROCm may be. Mixed versions fail obscurely, so a runtime that is loaded comes first, and a `ROCM_PATH` is
    /// the only other place.
    pub fn rocm() -> Self {
        let wheels = ["_rocm_sdk_core/lib", "_rocm_sdk_core/bin", "torch/lib"];
        let mut search = match env_path("ROCM_PATH") {
            Some(root) => Self { folders: library_folders(&root), exclusive: true },
            None => Self::anywhere(&["HIP_PATH", "ROCM_HOME"], "/opt", "rocm", &wheels),
        };
        let loaded = loaded("amdhip64").and_then(|path| Some(path.parent()?.to_owned()));
        let loaded = loaded.filter(|folder| search.folders.first() != Some(folder));
        search.folders.splice(..0, loaded);
        search
    }

    pub fn cuda() -> Self {
        let wheels = ["nvidia/cu13/lib", "nvidia/cu13/bin/x86_64", "nvidia/cuda_nvrtc/lib", "nvidia/cuda_nvrtc/bin"];
        Self::anywhere(&["CUDA_HOME", "CUDA_PATH"], "/usr/local", "cuda", &wheels)
    }

    /// `wheels` are folders among the packages of a Python environment.
    fn anywhere(variables: &[&str], parent: &str, install: &str, wheels: &[&str]) -> Self {
        let environments = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(env_path);
        let wheels = Vec::from_iter(environments.flat_map(|root| wheel_folders(&root, wheels)));
        let roots = variables.iter().filter_map(|name| env_path(name));
        let mut folders: Vec<_> = roots.flat_map(|root| library_folders(&root)).collect();
        if cfg!(windows) {
            folders.extend(env_paths("PATH"));
            folders.extend(wheels);
        } else {
            folders.extend(env_paths("LD_LIBRARY_PATH"));
            let usual = Path::new(parent).join(install);
            let mut roots = vec![usual.clone()];
            roots.extend(newest_first(&usual, |name| name.strip_prefix("core-")));
            roots.extend(newest_first(Path::new(parent), |name| name.strip_prefix(install)?.strip_prefix('-')));
            roots.extend(env_path("CONDA_PREFIX"));
            folders.extend(roots.iter().flat_map(|root| library_folders(root)));
            folders.extend(wheels);
            folders.extend(loader_folders());
            folders.extend(library_folders(Path::new("/usr")));
        }
        let mut seen = std::collections::HashSet::new();
        folders.retain(|folder| seen.insert(folder.clone()));
        Self { folders, exclusive: false }
    }

    /// The newest library in the first folder that has any of `stems`, such as `hiprtc`.
    pub fn find(&self, stems: &[&str]) -> Option<PathBuf> {
        self.folders.iter().find_map(|folder| stems.iter().find_map(|stem| library_in(folder, stem)))
    }

    /// Says that `stem` was not found, and where it was looked for.
    pub fn not_found(&self, stem: &str) -> String {
        let name = if cfg!(windows) { format!("{stem}*.dll") } else { format!("lib{stem}.so") };
        let folders: Vec<_> = self.folders.iter().map(|folder| folder.display().to_string()).collect();
        let why = if self.exclusive { " (ROCM_PATH is set, so nowhere else was searched)" } else { "" };
        format!("{name} is in none of {}{why}", folders.join(", "))
    }
}

fn library_folders(root: &Path) -> Vec<PathBuf> {
    let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
    let names = if cfg!(windows) { vec!["bin", "bin/x64"] } else { vec!["lib", "lib64", &multiarch] };
    names.iter().map(|name| root.join(name)).collect()
}

/// Those of `wheels` that the Python environment at `root` has.
fn wheel_folders(root: &Path, wheels: &[&str]) -> Vec<PathBuf> {
    let pythons = newest_first(&root.join("lib"), |name| name.strip_prefix("python"));
    let packages = pythons.into_iter().chain([root.join("Lib")]).map(|folder| folder.join("site-packages"));
    packages.flat_map(|all| wheels.iter().map(move |wheel| all.join(wheel))).filter(|folder| folder.is_dir()).collect()
}

/// The file of the library `stem`, if this process has loaded one, on Linux.
pub(crate) fn loaded(stem: &str) -> Option<PathBuf> {
    let maps = fs::read("/proc/self/maps").ok()?;
    let maps = String::from_utf8_lossy(&maps);
    let is_own =
        |path: &&Path| path.file_name().and_then(|name| library_version(name.to_str()?, stem, false)).is_some();
    maps.lines().filter_map(|line| Some(Path::new(&line[line.find('/')?..]))).find(is_own).map(PathBuf::from)
}

/// The folders that installers have told the dynamic loader about.
fn loader_folders() -> Vec<PathBuf> {
    let mut files: Vec<_> =
        fs::read_dir("/etc/ld.so.conf.d").into_iter().flatten().flatten().map(|file| file.path()).collect();
    files.sort();
    let text: String = files.iter().filter_map(|file| fs::read_to_string(file).ok()).map(|text| text + "\n").collect();
    text.lines().map(str::trim).filter(|line| line.starts_with('/')).map(PathBuf::from).collect()
}

/// The newest version of the library `stem` in `folder`.
pub(crate) fn library_in(folder: &Path, stem: &str) -> Option<PathBuf> {
    newest_first(folder, |name| library_version(name, stem, cfg!(windows))).into_iter().find(|path| path.is_file())
}

/// The version in a file name such as `libhiprtc.so.6` or `hiprtc0602.dll`.
fn library_version<'a>(name: &'a str, stem: &str, windows: bool) -> Option<&'a str> {
    let version = match windows {
        true => name.strip_prefix(stem)?.strip_suffix(".dll")?,
        false => name.strip_prefix("lib")?.strip_prefix(stem)?.strip_prefix(".so")?,
    };
    version.chars().all(|c| c.is_ascii_digit() || c == '.' || c == '_').then_some(version)
}

fn newest_first(folder: &Path, version: impl Fn(&str) -> Option<&str>) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if let Some(version) = entry.file_name().to_str().and_then(&version) {
            let numbers: Vec<u64> = version.split(['.', '_']).filter_map(|part| part.parse().ok()).collect();
            found.push((numbers, entry.path()));
        }
    }
    found.sort();
    found.into_iter().rev().map(|(_, path)| path).collect()
}

/// Loads a shared library for good: neither HIP nor LLVM is safe to unload.
///
/// # Safety
///
/// The library's initialisers run.
pub(crate) unsafe fn load(path: &Path) -> Result<&'static libloading::Library, String> {
    // SAFETY: the caller vouches for the library.
    match unsafe { libloading::Library::new(path) } {
        Ok(library) => Ok(Box::leak(Box::new(library))),
        Err(error) => Err(format!("{} could not be loaded: {}", path.display(), loader_message(&error))),
    }
}

/// The system loader's own words, which libloading keeps behind a general message.
pub(crate) fn loader_message(error: &libloading::Error) -> String {
    std::error::Error::source(error).map_or(error.to_string(), ToString::to_string)
}

/// The function `name` of `library`.
///
/// # Safety
///
/// `F` must be the function's type.
pub(crate) unsafe fn symbol<F: Copy>(library: &'static libloading::Library, name: &str) -> Result<F, String> {
    // SAFETY: the caller gives the right type, and the library stays loaded.
    let found = unsafe { library.get::<F>(name) };
    found.map(|symbol| *symbol).map_err(|_| format!("the library has no function `{name}`"))
}

#[test]
fn library_names_of_every_release_are_recognised() {
    for (name, stem, windows, version) in [
        ("libamdhip64.so.5", "amdhip64", false, Some(".5")),
        ("libhiprtc.so", "hiprtc", false, Some("")),
        ("libhiprtc-builtins.so.6", "hiprtc", false, None),
        ("libnvrtc.alt.so.13", "nvrtc", false, None),
        ("amdhip64_7.dll", "amdhip64", true, Some("_7")),
        ("hiprtc07013.dll", "hiprtc", true, Some("07013")),
        ("hiprtc-builtins0602.dll", "hiprtc", true, None),
        ("nvrtc64_130_0.dll", "nvrtc", true, Some("64_130_0")),
    ] {
        assert_eq!(library_version(name, stem, windows), version, "{name}");
    }
}

#[test]
fn wheels_are_found_under_the_newest_python_first() {
    let root = tempfile::tempdir().unwrap();
    let folders = [
        "lib/python3.12/site-packages/torch/lib",
        "lib/python3.9/site-packages/torch/lib",
        "Lib/site-packages/core/bin",
    ];
    let folders = folders.map(|folder| root.path().join(folder));
    folders.iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    assert_eq!(wheel_folders(root.path(), &["core/bin", "torch/lib", "absent"]), folders);
}
