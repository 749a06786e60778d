//! Follows includes in the order in which a compiler searches for them.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

use crate::{Include, Includes, MAX_INCLUDE_DEPTH, Mention, includes};

/// Where a [`Walk`] looks for files.
pub trait Search {
    /// What holds files.
    type Folder: Clone;
    /// Identifies one file.
    type Place: Clone + Eq + Hash;
    /// Why a walk ends early.
    type Error;

    /// The folders that every include is looked up in.
    fn folders(&self) -> &[Self::Folder];

    /// The folder in which a name in quotes is looked up first.
    fn beside(&self, includer: &Self::Place) -> Self::Folder;

    /// The folder in which an absolute name is looked up, if any.
    fn top(&self) -> Option<Self::Folder>;

    /// The file `name` in `folder`, if it is there.
    fn find(&mut self, folder: &Self::Folder, name: &str) -> Result<Option<Lead<Self::Place>>, Self::Error>;

    /// The text of a file that was found.
    fn read(&mut self, place: &Self::Place) -> Result<Arc<str>, Self::Error>;

    /// The error that has this message.
    fn error(message: String) -> Self::Error;
}

/// Where an include leads.
#[derive(Clone, Copy)]
pub struct Lead<T = usize> {
    /// A place, or the index of a source.
    pub to: T,
    /// Whether a compiler has to be told, since it would not find that file by the same name.
    pub is_indirect: bool,
}

/// A file that was reached.
pub struct Source<P> {
    /// Where it is.
    pub place: P,
    /// What it holds.
    pub text: Arc<str>,
    /// What it may include.
    pub includes: Includes,
    leads: Vec<Option<Lead>>,
    /// The number of includes on the shortest way to it.
    depth: usize,
}

impl<P> Source<P> {
    /// Each of its includes, and where that leads if it was found.
    pub fn leads(&self) -> impl Iterator<Item = (&Include, Option<Lead>)> {
        self.includes.files.iter().zip(self.leads.iter().copied())
    }
}

/// The files that some texts include, directly or not.
pub struct Walk<S: Search> {
    /// Where it looks.
    pub search: S,
    /// Each once, in the order in which they were reached.
    pub sources: Vec<Source<S::Place>>,
    numbers: HashMap<S::Place, usize>,
    /// How many of the sources have been followed.
    done: usize,
}

impl<S: Search> Walk<S> {
    /// Starts with no files.
    pub fn new(search: S) -> Self {
        Self { search, sources: Vec::new(), numbers: HashMap::new(), done: 0 }
    }

    /// Adds a `text` that nothing can include, for the next [`follow`](Self::follow).
    pub fn add_text(&mut self, place: S::Place, text: Arc<str>) {
        self.sources.push(Source { place, includes: includes(&text), text, leads: Vec::new(), depth: 0 });
    }

    /// Adds a file, unless it is there already, and gives its index.
    ///
    /// # Errors
    ///
    /// If it cannot be read.
    pub fn add_file(&mut self, place: S::Place) -> Result<usize, S::Error> {
        if let Some(number) = self.numbers.get(&place) {
            return Ok(*number);
        }
        let text = self.search.read(&place)?;
        self.numbers.insert(place.clone(), self.sources.len());
        self.add_text(place, text);
        Ok(self.sources.len() - 1)
    }

    /// Adds all that its sources include.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, or the includes go too deep.
    pub fn follow(&mut self) -> Result<(), S::Error> {
        while self.done < self.sources.len() {
            for index in 0..self.sources[self.done].includes.files.len() {
                let lead = self.lead(self.done, index)?;
                self.sources[self.done].leads.push(lead);
            }
            self.done += 1;
        }
        Ok(())
    }

    fn lead(&mut self, includer: usize, index: usize) -> Result<Option<Lead>, S::Error> {
        let source = &self.sources[includer];
        let include = &source.includes.files[index];
        let name = include.name.clone();
        let is_next = include.mention == Mention::Next;
        let depth = source.depth + 1;
        let beside = include.quoted.then(|| self.search.beside(&source.place));
        let folders = match Path::new(&name).has_root() {
            true => Vec::from_iter(self.search.top()),
            false => beside.into_iter().chain(self.search.folders().iter().cloned()).collect(),
        };
        let mut leads = Vec::new();
        for folder in &folders {
            let Some(Lead { to: place, is_indirect }) = self.search.find(folder, &name)? else { continue };
            let known = self.sources.len();
            let to = self.add_file(place)?;
            if to == known && depth > MAX_INCLUDE_DEPTH + 1 {
                let why = format!("`{name}` is included through more than {MAX_INCLUDE_DEPTH} other files");
                return Err(S::error(why + "; flatten the includes"));
            } else if to == known {
                self.sources[to].depth = depth;
            }
            leads.push(Lead { to, is_indirect });
            if !is_next {
                break;
            }
        }
        let own = leads.iter().rposition(|lead| is_next && lead.to == includer);
        Ok(leads.get(own.map_or(0, |own| own + 1)).copied())
    }
}
