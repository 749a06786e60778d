//! A compiler on this machine, and its identity for the cache.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use super::compiler::{self, Compiler, Install};
use super::job::{Job, Task};
use crate::error::{Result, error};
pub(super) use crate::locate::beside;
use crate::locate::{env_paths, loaded_hip};
use crate::object::Dependency;
use crate::program::Program;
use crate::runtime::Part;
use crate::sync::Memo;
use crate::target::{Target, Vendor};
use crate::wire::Digest;

pub(crate) struct Toolchain {
    pub compiler: &'static dyn Compiler,
    /// Its SDK's folders are those that exist, and are not searched anyway.
    pub install: Install,
    /// The variables that change the compiler's output, as they were when it was found.
    pub environment: Vec<(&'static str, Option<OsString>)>,
    /// Changes when the compiler's files, its folders or those variables do.
    pub identity: String,
}

/// By the vendor, and whether a HIP runtime was loaded.
#[derive(Default)]
struct Toolchains(Memo<(Vendor, bool), &'static Toolchain>);

impl Part for Toolchains {}

impl Toolchain {
    /// The vendor's compiler. Once one is found, it serves for the life of the process, or on AMD until the
    /// process loads a HIP runtime, which may have another beside it.
    pub fn find(vendor: Vendor) -> Result<&'static Self> {
        let key = (vendor, vendor == Vendor::Amd && loaded_hip().is_some());
        Toolchains::get().0.get_or_make(key, || Ok(Box::leak(Box::new(Self::new(vendor)?))))
    }

    fn new(vendor: Vendor) -> Result<Self> {
        let compiler = compiler::of(vendor);
        let mut install = compiler.find()?;
        let mut searched = [&install.variable_dirs[..], &install.system_dirs].concat();
        install.sdk_dirs.retain(|folder| {
            let is_new = folder.is_dir() && !searched.contains(folder);
            searched.extend(is_new.then(|| folder.clone()));
            is_new
        });

        let environment: Vec<_> = compiler.variables().iter().map(|name| (*name, env::var_os(name))).collect();
        let mut toolchain = Self { compiler, install, environment, identity: String::new() };
        let mut digest = Digest::default();
        for file in toolchain.files() {
            let real = fs::canonicalize(&file).unwrap_or(file.clone());
            digest.add(real.as_os_str().as_encoded_bytes()).add(stamp(&file));
        }
        for (name, value) in &toolchain.environment {
            digest.add(name).add(value.as_ref().map_or(&[][..], |value| value.as_encoded_bytes()));
        }
        // A variable may name a folder by a relative path.
        for folder in searched {
            digest.add(folder.as_os_str().as_encoded_bytes());
        }
        toolchain.identity = digest.add(env::consts::ARCH).finish();
        Ok(toolchain)
    }

    /// The files that the compiler consists of.
    pub fn files(&self) -> Vec<PathBuf> {
        let Install { compiler, helper, parts, .. } = &self.install;
        [compiler].into_iter().chain(helper).chain(parts).cloned().collect()
    }

    /// Whether `path` is in the SDK or the system, which other machines may have other versions of.
    pub fn owns(&self, path: &Path) -> bool {
        let mut folders = self.install.sdk_dirs.iter().chain(&self.install.system_dirs);
        folders.any(|folder| {
            path.starts_with(folder) || hipkern_source::canonicalize(folder).is_ok_and(|real| path.starts_with(real))
        })
    }

    /// Those of the files that `program` `read` which code must still agree with on another machine. That may well have
    /// another version of an SDK's.
    pub fn users_headers(&self, program: &Program, read: &[Dependency]) -> Vec<Dependency> {
        let is_users = |file: &&Dependency| {
            let path = Path::new(&file.path);
            let is_named = program.options.include_dirs.iter().any(|folder| path.starts_with(folder));
            !path.is_dir() && (is_named || !self.owns(path))
        };
        read.iter().filter(is_users).cloned().collect()
    }

    pub(super) fn job(&self, target: &Target, task: Task) -> Result<Job> {
        let Install { compiler, words, helper, .. } = &self.install;
        let helper = helper.as_deref().map(utf8).transpose()?;
        Ok(Job { target: target.clone(), compiler: utf8(compiler)?, words: words.clone(), helper, task })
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

/// The folders that clang and GCC take from the environment.
pub(super) fn include_variables() -> Vec<PathBuf> {
    [env_paths("CPATH"), env_paths("CPLUS_INCLUDE_PATH")].concat()
}

/// The folder above the one that holds `library`, that has an `include` folder.
pub(super) fn install_root(library: &Path) -> Option<PathBuf> {
    library.ancestors().skip(2).take(2).find(|folder| folder.join("include").is_dir()).map(PathBuf::from)
}
