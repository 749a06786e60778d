//! The folders that a compiler searches, and the files in them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hipkern_source::walk::{Lead, Search};
use hipkern_source::{Disk, decode, is_included_once, join, parent, read};

use crate::compile::compiler::Install;
use crate::compile::dependencies::Dependencies;
use crate::error::{Error, Result, error, unreadable};
use crate::program::Program;
use crate::program::headers::{OWN, STAND_INS};

const ALL_OF_CUB: &str = "cub/cub.cuh";

/// Whose a folder on disk is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    User,
    Sdk,
    System,
}

#[derive(Clone)]
pub(crate) enum Folder {
    /// Among the program's headers.
    Program(String),
    Library(String),
    Disk(Owner, PathBuf),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Main,
    /// Text that hipkern puts around the main one.
    Added,
    /// One of the program's headers.
    Program(String),
    Library(String),
    Disk(Owner, PathBuf),
}

impl Place {
    /// Whether the user wrote it, or what it was made from.
    pub fn is_users(&self) -> bool {
        matches!(self, Self::Main | Self::Added | Self::Program(_) | Self::Disk(Owner::User, _))
    }
}

/// Which stand-ins give way to the SDK's own headers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Replaced {
    None,
    /// Ours needs nothing of the SDK, and compiles many times faster.
    AllButCub,
    All,
}

/// Notes each place on disk that it looks at, also in vain, which no compiler lists.
pub(crate) struct Finder<'a> {
    pub program: &'a Program,
    headers: HashMap<&'a str, &'a Arc<str>>,
    folders: Vec<Folder>,
    replaced: Replaced,
    install: &'a Install,
    disk: Disk,
    pub dependencies: Dependencies,
    /// Whether the bytes of a file of the user's are not its text, so that a compiler needs a copy.
    pub has_decoded: bool,
}

impl<'a> Finder<'a> {
    pub fn new(program: &'a Program, install: &'a Install, replaced: Replaced) -> Self {
        let on_disk = |owner: Owner, all: &'a [PathBuf]| all.iter().map(move |path| Folder::Disk(owner, path.clone()));
        let mut folders = vec![Folder::Program(String::new())];
        folders.extend(program.header_dirs.iter().cloned().map(Folder::Program));
        folders.extend(on_disk(Owner::User, &program.options.include_dirs));
        folders.push(Folder::Library(String::new()));
        folders.extend(on_disk(Owner::Sdk, &install.sdk_dirs));
        folders.extend(on_disk(Owner::System, &install.variable_dirs));
        folders.extend(on_disk(Owner::System, &install.system_dirs));
        Self {
            program,
            headers: program.headers.iter().map(|(name, text)| (name.as_str(), text)).collect(),
            folders,
            replaced,
            install,
            disk: Disk::default(),
            dependencies: Dependencies::new(),
            has_decoded: false,
        }
    }

    fn in_program(&self, folder: &str, name: &str) -> Option<Lead<Place>> {
        let link = self.program.links.iter().find(|[from, spelled, _]| from == folder && spelled == name);
        let found = link.map_or_else(|| join(folder, name), |[.., to]| to.clone());
        // The compiler may have no folder to come back from.
        let is_indirect = link.is_some() || name.contains('\\') || name.trim_start_matches("../").contains("../");
        self.headers.contains_key(&*found).then_some(Lead { to: Place::Program(found), is_indirect })
    }

    fn in_library(&self, name: String) -> Option<Lead<Place>> {
        let gives_way =
            self.replaced == Replaced::All || (self.replaced == Replaced::AllButCub && !name.starts_with("cub/"));
        let is_replaced = gives_way && name != ALL_OF_CUB && self.install.sdk_has(&name);
        let is_there = library_text(&name).is_some() && !is_replaced;
        is_there.then_some(Lead { to: Place::Library(name), is_indirect: false })
    }

    fn on_disk(&mut self, owner: Owner, path: &Path) -> Result<Option<Lead<Place>>> {
        if path.is_dir() {
            return Ok(None);
        }
        self.dependencies.add(path)?;
        if !path.exists() {
            return Ok(None);
        }
        let path = self.disk.identify(path);
        self.dependencies.add(&path)?;
        Ok(Some(match self.header_that_is(&path) {
            Some(name) => Lead { to: Place::Program(name.to_owned()), is_indirect: true },
            None => Lead { to: Place::Disk(owner, path), is_indirect: false },
        }))
    }

    /// The program's header that is a copy of the file at `path`, if `#pragma once` makes that matter.
    fn header_that_is(&self, path: &Path) -> Option<&'a str> {
        let mut named = self.program.headers.iter().filter(|(name, _)| path.ends_with(name.trim_start_matches("_/")));
        let is_copy = |text: &str| is_included_once(text) && read(path).is_ok_and(|bytes| decode(&bytes) == text);
        named.find(|(_, text)| is_copy(text)).map(|(name, _)| name.as_str())
    }
}

fn library_text(name: &str) -> Option<&'static str> {
    OWN.iter().chain(STAND_INS).find(|(other, _)| *other == name).map(|(_, text)| *text)
}

impl Search for Finder<'_> {
    type Folder = Folder;
    type Place = Place;
    type Error = Error;

    fn folders(&self) -> &[Folder] {
        &self.folders
    }

    fn beside(&self, includer: &Place) -> Folder {
        match includer {
            Place::Main | Place::Added => Folder::Program(String::new()),
            Place::Program(name) => Folder::Program(parent(name).to_owned()),
            Place::Library(name) => Folder::Library(parent(name).to_owned()),
            Place::Disk(owner, path) => Folder::Disk(*owner, path.parent().unwrap_or(path).to_owned()),
        }
    }

    fn top(&self) -> Option<Folder> {
        Some(Folder::Disk(Owner::User, PathBuf::new()))
    }

    fn find(&mut self, folder: &Folder, name: &str) -> Result<Option<Lead<Place>>> {
        match folder {
            Folder::Program(folder) => Ok(self.in_program(folder, name)),
            Folder::Library(folder) => Ok(self.in_library(join(folder, name))),
            Folder::Disk(owner, folder) => self.on_disk(*owner, &folder.join(name)),
        }
    }

    fn read(&mut self, place: &Place) -> Result<Arc<str>> {
        Ok(match place {
            Place::Main | Place::Added => self.program.text.clone(),
            Place::Program(name) => self.headers[name.as_str()].clone(),
            Place::Library(name)
                if name == ALL_OF_CUB && self.replaced == Replaced::All && self.install.sdk_has(name) =>
            {
                "#include <hipkern/cub/real.h>".into()
            }
            Place::Library(name) => library_text(name).unwrap_or_default().into(),
            Place::Disk(owner, path) => {
                let bytes = read(path).map_err(unreadable)?;
                let text = decode(&bytes);
                self.has_decoded |= *owner == Owner::User && text.as_bytes() != bytes;
                text.into()
            }
        })
    }

    fn error(message: String) -> Error {
        error!(InvalidInput, "{message}")
    }
}
