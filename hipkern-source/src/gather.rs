//! Collects a source file together with the local files that it includes.

use std::collections::HashSet;
use std::path::Path;
use std::{fmt, fs, io};

use crate::{Include, MAX_INCLUDE_DEPTH, MAX_SOURCE_BYTES, decode, includes, join, parent};

/// Why source files could not be read. `Display` gives a message that names the file.
#[derive(Debug)]
pub struct Unreadable {
    message: String,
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

/// The message for a chain of includes that passes [`MAX_INCLUDE_DEPTH`] at `name`.
pub fn too_deep(name: &str) -> String {
    format!("`{name}` is included through more than {MAX_INCLUDE_DEPTH} other files; flatten the includes")
}

/// Files under a root folder, named relative to it. A name may start with `..`.
pub struct Gatherer<'a> {
    root: &'a Path,
    include_dirs: &'a [String],
    seen: HashSet<String>,
    /// The name and the text of each file found so far.
    pub files: Vec<(String, String)>,
}

impl<'a> Gatherer<'a> {
    /// Starts with no files. `include_dirs` are relative to `root`.
    pub fn new(root: &'a Path, include_dirs: &'a [String]) -> Self {
        Self { root, include_dirs, seen: HashSet::new(), files: Vec::new() }
    }

    /// Adds the file `name` and what it includes.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, or the includes go too deep.
    pub fn add_file(&mut self, name: &str) -> Result<(), Unreadable> {
        self.file(join("", name), 0)
    }

    /// Adds what `text` includes, as if it were a file in the root. Files that are not found are
    /// left to the compiler.
    ///
    /// # Errors
    ///
    /// As for [`Self::add_file`].
    pub fn add_includes_of(&mut self, text: &str) -> Result<(), Unreadable> {
        self.follow(text, "", 0)
    }

    fn file(&mut self, name: String, depth: usize) -> Result<(), Unreadable> {
        if !self.seen.insert(name.clone()) {
            return Ok(());
        }
        if depth > MAX_INCLUDE_DEPTH {
            return Err(Unreadable { message: too_deep(&name), cause: None });
        }
        let text = decode(&read(&self.root.join(&name))?).into_owned();
        self.follow(&text, parent(&name), depth + 1)?;
        self.files.push((name, text));
        Ok(())
    }

    fn follow(&mut self, text: &str, folder: &str, depth: usize) -> Result<(), Unreadable> {
        for Include { name, quoted, .. } in includes(text).files {
            let folders = quoted.then_some(folder).into_iter().chain(self.include_dirs.iter().map(String::as_str));
            let mut candidates = folders.map(|folder| join(folder, &name)).filter(|_| !Path::new(&name).has_root());
            if let Some(found) = candidates.find(|candidate| self.root.join(candidate).is_file()) {
                self.file(found, depth)?;
            }
        }
        Ok(())
    }
}
