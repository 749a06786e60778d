//! The files on disk that code was compiled from, and whether they have changed since.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hipkern_source::read;

use super::toolchain::{stamp, utf8};
use crate::error::Result;
use crate::object::Dependency;
use crate::wire::Digest;

/// The files that one compile reads, and the places where it looks for one in vain.
pub(super) struct Dependencies {
    states: BTreeMap<String, Option<String>>,
    /// When the first was looked at.
    since: SystemTime,
    /// Whether the source names a header in a way that only the compiler can follow.
    pub needs_compilers_list: bool,
    /// Whether it reads files that no list has.
    pub is_incomplete: bool,
}

/// A hash of a file's bytes or of a folder's listing, if there is either at `path`.
fn state(path: &Path) -> Option<String> {
    let mut digest = Digest::default();
    if path.is_dir() {
        add_listing(path, &mut digest, &mut 100_000);
    } else {
        digest.add(read(path).ok()?);
    }
    Some(digest.finish())
}

fn add_listing(folder: &Path, digest: &mut Digest, budget: &mut usize) {
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().take(*budget).collect();
    *budget -= entries.len();
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        digest.add(entry.file_name().as_encoded_bytes());
        match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            true => add_listing(&entry.path(), digest, budget),
            false => drop(digest.add(stamp(&entry.path()))),
        }
    }
}

impl Dependency {
    /// Whether the same is at its path now, or again nothing.
    pub(crate) fn is_unchanged(&self) -> bool {
        state(Path::new(&self.path)) == self.state
    }
}

impl Dependencies {
    pub fn new() -> Self {
        Self { states: BTreeMap::new(), since: SystemTime::now(), needs_compilers_list: false, is_incomplete: false }
    }

    /// Notes what is at `path`, and says whether that is news.
    pub fn add(&mut self, path: &Path) -> Result<bool> {
        let key = utf8(path)?;
        let is_new = !self.states.contains_key(&key);
        self.states.entry(key).or_insert_with(|| state(path));
        Ok(is_new)
    }

    /// Notes the files that the compiler says it `read`, if it says. `folders` are those that it searched, in order.
    pub fn add_compilers_list(&mut self, read: Option<&[String]>, folders: &[PathBuf]) -> Result<()> {
        self.is_incomplete |= read.is_none() && self.needs_compilers_list;
        for path in read.into_iter().flatten().map(Path::new) {
            if !self.add(path)? {
                continue;
            }
            // This one was hashed after the compile, so the compiler may have read other bytes.
            let changed = fs::metadata(path).and_then(|file| file.modified());
            self.is_incomplete |= changed.is_ok_and(|time| time >= self.since && time <= SystemTime::now());
            // A file of its name in an earlier folder would take its place.
            for (index, folder) in folders.iter().enumerate() {
                let Ok(name) = path.strip_prefix(folder) else { continue };
                for earlier in folders[..index].iter().map(|earlier| earlier.join(name)) {
                    self.add(&earlier)?;
                }
            }
        }
        Ok(())
    }

    /// Adds what a later look has found. What was seen first of a file stands.
    pub fn extend(&mut self, later: Self) {
        later.states.into_iter().for_each(|(path, state)| _ = self.states.entry(path).or_insert(state));
        self.needs_compilers_list |= later.needs_compilers_list;
        self.is_incomplete |= later.is_incomplete;
    }

    pub fn into_list(self) -> Vec<Dependency> {
        self.states.into_iter().map(|(path, state)| Dependency { path, state }).collect()
    }
}

/// Whether `text` has an assembler read a file, which no compiler lists.
pub(super) fn assembles_files(text: &str) -> bool {
    let is_directive = |rest: &str| {
        let (word, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
        ["incbin", "include"].iter().any(|name| word.eq_ignore_ascii_case(name))
            && after.trim_start().starts_with(['"', '\\'])
    };
    text.split('.').skip(1).any(is_directive)
}
