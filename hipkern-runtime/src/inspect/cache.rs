//! Measures, empties and exports the disk cache. Its folder may hold other things, which are left alone.

use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::compile::exported::{self, Exported};
use crate::error::{Error, Result, error};
use crate::kernel::tune::store;
use crate::settings::Settings;

/// An amount of cached code.
///
/// [`Exported`] has an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheUsage {
    /// The compiled programs, precompiled headers, winners of tuning and notes on programs' variables.
    pub entries: u64,
    /// Their size together.
    pub bytes: u64,
}

/// What the cache of the current [`Settings`] holds, for every version of hipkern.
///
/// # Errors
///
/// If its folder is there and cannot be read.
pub fn cache_usage() -> Result<CacheUsage> {
    visit(|_| Ok(()))
}

/// Removes every entry of that cache, and says how much that was. Running programs are not harmed.
///
/// # Errors
///
/// If an entry cannot be removed.
pub fn clear_cache() -> Result<CacheUsage> {
    visit(fs::remove_file)
}

/// Writes the code and the winners in that cache to `file`, as a bundle for [`Settings::bundle`].
///
/// Code that is older than one of its headers is left out, with a warning in the log. The file appears whole or not at all.
///
/// # Errors
///
/// If there is no cache or nothing in it, or the file cannot be written.
pub fn export_cache(file: impl AsRef<Path>) -> Result<Exported> {
    exported::export(file.as_ref(), store::export()?, &*Settings::shared()?)
}

fn visit(action: impl Fn(PathBuf) -> io::Result<()>) -> Result<CacheUsage> {
    let mut usage = CacheUsage::default();
    let Some(root) = Settings::current()?.cache_dir else { return Ok(usage) };
    let is_version = |name: &str| name.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let is_key = |key: &str| key.len() == 32 && key.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_entry = |name: &str| name.strip_suffix(".entry").is_some_and(is_key);
    // A `DirEntry` does not follow links, so neither does this.
    for version in list(&root, is_version)?.iter().filter(|found| found.file_type().is_ok_and(|kind| kind.is_dir())) {
        for entry in list(&version.path(), is_entry)? {
            let Some(size) = entry.metadata().ok().filter(fs::Metadata::is_file).map(|file| file.len()) else {
                continue;
            };
            match action(entry.path()) {
                Ok(()) => usage = CacheUsage { entries: usage.entries + 1, bytes: usage.bytes + size },
                Err(why) if why.kind() == ErrorKind::NotFound => {}
                Err(why) => return Err(failed(&entry.path(), why)),
            }
        }
    }
    Ok(usage)
}

fn list(folder: &Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<DirEntry>> {
    match fs::read_dir(folder) {
        Ok(found) => Ok(found.flatten().filter(|found| found.file_name().to_str().is_some_and(&wanted)).collect()),
        Err(why) if why.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(why) => Err(failed(folder, why)),
    }
}

fn failed(path: &Path, why: io::Error) -> Error {
    error!(InvalidInput, "cannot use {}: {}; set HIPKERN_CACHE_DIR to a folder of yours", path.display(), why.kind())
        .with_source(why)
}
