//! Reads source files, and tells which paths name the same one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use crate::{MAX_SOURCE_BYTES, decode, is_included_once};

/// Why source files could not be read. `Display` gives a message that names the file.
#[derive(Debug)]
pub struct Unreadable {
    pub(crate) message: String,
    /// What the system said, if it refused.
    pub cause: Option<io::Error>,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// Reads a source file.
///
/// # Errors
///
/// If it cannot be read, is no regular file, or is too large.
pub fn read(path: &Path) -> Result<Vec<u8>, Unreadable> {
    let refusal =
        |why: &dyn fmt::Display| Unreadable { message: format!("cannot read {}: {why}", path.display()), cause: None };
    let failed = |error: io::Error| Unreadable { message: refusal(&error).message, cause: Some(error) };
    let metadata = fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() {
        return Err(refusal(&"it is not a regular file"));
    }
    if metadata.len() > MAX_SOURCE_BYTES as u64 {
        return Err(refusal(&format!("it is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20)));
    }
    fs::read(path).map_err(failed)
}

/// The files that have been seen, by the paths that have no link in them.
#[derive(Default)]
pub struct Disk(HashMap<PathBuf, PathBuf>);

impl Disk {
    /// The one path by which the file at `path` is known, however that is spelled.
    ///
    /// A link to a file keeps its own place, where a compiler looks for its neighbours, unless `#pragma once` makes it
    /// the same as a file seen before.
    pub fn identify(&mut self, path: &Path) -> PathBuf {
        let folder = path.parent().and_then(|folder| crate::canonicalize(folder.join(".")).ok());
        let place = folder.zip(path.file_name()).map_or(path.to_owned(), |(folder, name)| folder.join(name));
        let Ok(real) = crate::canonicalize(path) else { return place };
        let first = self.0.entry(real).or_insert_with(|| place.clone());
        let is_same = *first != place && read(path).is_ok_and(|bytes| is_included_once(&decode(&bytes)));
        if is_same { first.clone() } else { place }
    }
}
