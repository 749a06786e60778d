//! Collects the files of a program that are the user's own, and says where each `#include` leads.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use hipkern_source::{decode, includes, join, parent, read};

use super::file::File;
use super::host;
use crate::compile::inputs::{Folder, folders};
use crate::compile::toolchain::{Toolchain, utf8};
use crate::error::{Result, unreadable};
use crate::program::Program;
use crate::program::headers::{OWN, STAND_INS};

/// How the headers start that a device can use, of those among the system's.
const FOR_DEVICES: [&str; 5] = ["Eigen/", "cub/", "glm/", "hip", "roc"];

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Main,
    /// One of the program's headers.
    Memory(String),
    Disk(PathBuf),
}

/// Where an `#include` leads.
pub(super) enum Lead {
    /// To the source with this index.
    Own(usize),
    Library,
    Sdk,
    /// To a header that only a host can use, whether it is installed or not.
    Host,
    Missing(String),
}

pub(super) struct Source<'a> {
    pub place: Place,
    pub text: Cow<'a, str>,
    /// By the index of the directive.
    pub leads: Vec<(usize, Lead)>,
}

struct Collector<'a> {
    program: &'a Program,
    headers: HashMap<&'a str, &'a str>,
    folders: Vec<Folder>,
    all: Vec<Source<'a>>,
    numbers: HashMap<Place, usize>,
}

/// The main text comes first.
pub(super) fn collect<'a>(program: &'a Program, toolchain: &Toolchain) -> Result<Vec<Source<'a>>> {
    let mut collector = Collector {
        program,
        headers: program.headers.iter().map(|(name, text)| (name.as_str(), &**text)).collect(),
        folders: folders(program, toolchain),
        all: Vec::new(),
        numbers: HashMap::new(),
    };
    collector.add(Place::Main)?;
    let mut next = 0;
    while let Some(Source { place, text, .. }) = collector.all.get(next) {
        let here = match place {
            Place::Main => Folder::Program(String::new()),
            Place::Memory(name) => Folder::Program(parent(name).to_owned()),
            Place::Disk(path) => Folder::User(path.parent().unwrap_or(path).to_owned()),
        };
        let file = File::new(text);
        let directives = file.directives.iter().enumerate().filter(|(_, directive)| directive.word(1) == "include");
        let named =
            directives.filter_map(|(index, directive)| Some((index, includes(&text[directive.bytes()]).files.pop()?)));
        for (index, include) in Vec::from_iter(named) {
            let lead = collector.follow(include.quoted.then(|| here.clone()), &include.name)?;
            collector.all[next].leads.push((index, lead));
        }
        next += 1;
    }
    Ok(collector.all)
}

impl<'a> Collector<'a> {
    /// Searches as the compiler does, from `here` if the name is in quotes.
    fn follow(&mut self, here: Option<Folder>, name: &str) -> Result<Lead> {
        let absolute = Path::new(name).is_absolute().then(|| Folder::User(PathBuf::new()));
        for folder in absolute.into_iter().chain(here).chain(self.folders.clone()) {
            let is_in = |folder: &Path| folder.join(name).is_file();
            match folder {
                Folder::Program(folder) if self.headers.contains_key(&*join(&folder, name)) => {
                    return self.add(Place::Memory(join(&folder, name))).map(Lead::Own);
                }
                Folder::User(folder) if is_in(&folder) => {
                    let path = folder.join(name);
                    // The compiler looks for its neighbours beside the link, not beside where that leads.
                    let real = path.parent().and_then(|folder| dunce::canonicalize(folder).ok()).zip(path.file_name());
                    return self
                        .add(Place::Disk(real.map_or(path.clone(), |(folder, name)| folder.join(name))))
                        .map(Lead::Own);
                }
                Folder::Library(_) if OWN.iter().chain(STAND_INS).any(|(own, _)| *own == name) => {
                    return Ok(Lead::Library);
                }
                Folder::Sdk(folder) if is_in(&folder) && !host::is_header(name) => return Ok(Lead::Sdk),
                Folder::System(folder) if is_in(&folder) => {
                    let suits = FOR_DEVICES.iter().any(|start| name.starts_with(start)) && !host::is_header(name);
                    return Ok(if suits { Lead::Sdk } else { Lead::Host });
                }
                _ => {}
            }
        }
        Ok(if host::is_header(name) { Lead::Host } else { Lead::Missing(name.to_owned()) })
    }

    fn add(&mut self, place: Place) -> Result<usize> {
        if let Some(number) = self.numbers.get(&place) {
            return Ok(*number);
        }
        let text = match &place {
            Place::Main => Cow::Borrowed(&*self.program.text),
            Place::Memory(name) => Cow::Borrowed(self.headers[name.as_str()]),
            Place::Disk(path) => {
                utf8(path).and(read(path).map_err(unreadable)).map(|bytes| decode(&bytes).into_owned().into())?
            }
        };
        self.numbers.insert(place.clone(), self.all.len());
        self.all.push(Source { place, text, leads: Vec::new() });
        Ok(self.all.len() - 1)
    }
}
