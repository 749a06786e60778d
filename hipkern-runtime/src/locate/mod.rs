//! Finds the vendors' shared libraries, and loads them.

mod library;
mod names;
mod places;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::env;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

#[cfg(target_os = "linux")]
pub(crate) use library::loader_message;
pub(crate) use library::{load, loaded_hip, symbol};
use names::Naming;
use places::Machine;
pub use places::{FoundBy, Installation};

/// The name of the HIP runtime's library, without a version.
pub(crate) const HIP: &str = "amdhip64";

/// Folders to look in, best first.
pub(crate) struct Search {
    naming: Naming,
    places: Vec<Installation>,
    /// The HIP runtime that the process has loaded, which is in the first folder.
    loaded: Option<PathBuf>,
    /// Whether the user's `ROCM_PATH` rules out every other place.
    exclusive: bool,
}

/// The path in the environment variable `name`, unless it is unset or empty.
pub(crate) fn env_path(name: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(name)?).ok()
}

/// The paths in a variable that is written like `PATH`.
pub(crate) fn env_paths(name: &str) -> Vec<PathBuf> {
    paths_in(&env::var_os(name).unwrap_or_default())
}

fn paths_in(list: &OsStr) -> Vec<PathBuf> {
    env::split_paths(list).filter_map(|path| std::path::absolute(path).ok()).collect()
}

/// The library `stem` in the folder of `library`: the newest of the same release, else the newest.
pub(crate) fn beside(library: &Path, stem: &str) -> Option<PathBuf> {
    let folder = library.parent()?;
    Naming::HOST.akin(folder, stem, library).or_else(|| Naming::HOST.newest(folder, stem))
}

impl Search {
    pub fn rocm() -> Self {
        Self::for_rocm(&Machine::this(), loaded_hip())
    }

    pub fn cuda() -> Self {
        Self::for_cuda(&Machine::this())
    }

    /// Mixed versions fail obscurely, so a `ROCM_PATH` is the only place but for a runtime that is `loaded`.
    fn for_rocm(machine: &Machine, loaded: Option<&Path>) -> Self {
        let chosen = machine.named_by("ROCM_PATH");
        let exclusive = !chosen.is_empty();
        let places = if exclusive { chosen } else { machine.rocm() };
        let mut search = Self { exclusive, ..Self::new(machine, places) };
        if let Some(loaded) = loaded {
            search.start_at(loaded);
        }
        search
    }

    fn for_cuda(machine: &Machine) -> Self {
        Self::new(machine, machine.cuda())
    }

    fn new(machine: &Machine, mut places: Vec<Installation>) -> Self {
        let mut seen = HashSet::new();
        places.retain(|place| seen.insert(place.folder.clone()));
        Self { naming: machine.naming, places, loaded: None, exclusive: false }
    }

    /// Streams and pointers only mix within one runtime, so another library's is ours too.
    fn start_at(&mut self, loaded: &Path) {
        let (Some(folder), Some(name)) = (loaded.parent(), loaded.file_name()) else { return };
        let mut first = Installation { folder: folder.to_owned(), found_by: FoundBy::Loaded };
        // One that would be taken anyway keeps its spelling, on which the cache's keys depend.
        if let Some(usual) = self.find(&[HIP]).filter(|usual| is_same_file(usual, loaded))
            && let Some(place) = self.places.iter().find(|place| usual.parent() == Some(&place.folder))
            && is_same_file(&place.folder, folder)
        {
            first = place.clone();
        }
        self.loaded = Some(first.folder.join(name));
        self.places.retain(|place| place.folder != first.folder);
        self.places.insert(0, first);
    }

    /// The newest library in the first folder that has any of `stems`, such as `hiprtc`. A runtime that is
    /// loaded comes before that, and so do the libraries of its release beside it.
    pub fn find(&self, stems: &[&str]) -> Option<PathBuf> {
        let with = |loaded: &PathBuf, stem| match stem {
            HIP => Some(loaded.clone()),
            _ if self.naming.release(loaded).is_none() => self.naming.newest(loaded.parent()?, stem),
            _ => self.naming.akin(loaded.parent()?, stem, loaded),
        };
        let of_loaded = self.loaded.as_ref().and_then(|loaded| stems.iter().find_map(|stem| with(loaded, *stem)));
        of_loaded.or_else(|| self.places.iter().find_map(|place| self.find_in(place, stems)))
    }

    fn find_in(&self, place: &Installation, stems: &[&str]) -> Option<PathBuf> {
        stems.iter().find_map(|stem| self.naming.newest(&place.folder, stem))
    }

    /// The folders that have any of `stems`, each once.
    pub fn installations(&self, stems: &[&str]) -> Vec<Installation> {
        let mut seen = HashSet::new();
        let found = self.places.iter().filter(|place| self.find_in(place, stems).is_some());
        found
            .filter(|place| seen.insert(fs::canonicalize(&place.folder).unwrap_or(place.folder.clone())))
            .cloned()
            .collect()
    }

    /// Says that `stem` was not found, and where it was looked for.
    pub fn not_found(&self, stem: &str) -> String {
        let folders: Vec<_> = self.places.iter().map(|place| place.folder.display().to_string()).collect();
        let why = if self.exclusive { " (ROCM_PATH is set, so nowhere else was searched)" } else { "" };
        format!("{} is in none of {}{why}", self.naming.pattern(stem), folders.join(", "))
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other || fs::canonicalize(one).is_ok_and(|one| fs::canonicalize(other).is_ok_and(|other| one == other))
}
