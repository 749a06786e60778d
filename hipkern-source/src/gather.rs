//! Collects a source file together with the local files that it includes.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::walk::{Lead, Search, Walk};
use crate::{Disk, Unreadable, decode, join, parent, read, relative};

/// A folder, a name that is included from it, and the file that this leads to, though its spelling does not say so.
pub type Link = [String; 3];

/// Files under a root folder, named relative to it. A name may start with `..`.
pub struct Gatherer(Walk<Tree>);

/// What a [`Gatherer`] has found.
pub struct Gathered {
    /// The name and the text of each file.
    pub files: Vec<(String, Arc<str>)>,
    /// Where symbolic links decide.
    pub links: Vec<Link>,
}

struct Tree {
    root: PathBuf,
    include_dirs: Vec<String>,
    disk: Disk,
    names: HashMap<PathBuf, String>,
    links: BTreeSet<Link>,
}

impl Gatherer {
    /// Starts with no files. `include_dirs` are relative to `root`.
    pub fn new(root: &Path, include_dirs: &[String]) -> Self {
        Self(Walk::new(Tree {
            root: root.to_owned(),
            include_dirs: include_dirs.to_vec(),
            disk: Disk::default(),
            names: HashMap::new(),
            links: BTreeSet::new(),
        }))
    }

    /// Adds the file `name` and what it includes.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, or the includes go too deep.
    pub fn add_file(&mut self, name: &str) -> Result<(), Unreadable> {
        let name = join("", name);
        let found = self.0.search.find(&String::new(), &name)?;
        self.0.add_file(found.map_or(name, |lead| lead.to))?;
        self.0.follow()
    }

    /// Adds what `text` includes, as if it were a file in the root. Files that are not found are
    /// left to the compiler.
    ///
    /// # Errors
    ///
    /// As for [`Self::add_file`].
    pub fn add_includes_of(&mut self, text: &str) -> Result<(), Unreadable> {
        self.0.add_text(String::new(), text.into());
        self.0.follow()
    }

    /// All that was added.
    pub fn finish(self) -> Gathered {
        let files = self.0.sources.into_iter().filter(|source| !source.place.is_empty());
        Gathered {
            files: files.map(|source| (source.place, source.text)).collect(),
            links: self.0.search.links.into_iter().collect(),
        }
    }
}

impl Search for Tree {
    type Folder = String;
    type Place = String;
    type Error = Unreadable;

    fn folders(&self) -> &[String] {
        &self.include_dirs
    }

    fn beside(&self, includer: &String) -> String {
        parent(includer).to_owned()
    }

    fn top(&self) -> Option<String> {
        None
    }

    fn find(&mut self, folder: &String, name: &str) -> Result<Option<Lead<String>>, Unreadable> {
        let path = self.root.join(folder).join(name.replace('\\', "/"));
        if !path.is_file() {
            return Ok(None);
        }
        let place = self.disk.identify(&path);
        let spelled = join(folder, name);
        let to = match self.names.get(&place) {
            Some(known) => known.clone(),
            None if self.disk.identify(&self.root.join(&spelled)) == place => spelled.clone(),
            None => relative(&self.root, &place),
        };
        self.names.insert(place, to.clone());
        let is_indirect = to != spelled;
        self.links.extend(is_indirect.then(|| [folder.clone(), name.to_owned(), to.clone()]));
        Ok(Some(Lead { to, is_indirect }))
    }

    fn read(&mut self, place: &String) -> Result<Arc<str>, Unreadable> {
        Ok(decode(&read(&self.root.join(place))?).into())
    }

    fn error(message: String) -> Unreadable {
        Unreadable { message, cause: None }
    }
}
