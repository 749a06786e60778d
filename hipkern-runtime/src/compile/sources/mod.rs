//! The files that a program reaches, and the same program with some of them changed.

mod search;

use std::collections::HashSet;
use std::path::Path;

use hipkern_source::walk::{self, Walk};
use hipkern_source::{Edits, Include, Mention};
pub(super) use search::{Finder, Folder, Owner, Place, Replaced};

use super::compiler::Install;
use crate::error::Result;
use crate::program::{Program, quoted};
use crate::wire::Digest;

pub(super) type Source = walk::Source<Place>;

/// The main text comes first, and the user's defines second.
pub(super) struct Sources<'a>(pub Walk<Finder<'a>>);

pub(super) const MAIN: usize = 0;
pub(super) const DEFINES: usize = 1;

impl<'a> Sources<'a> {
    pub fn of(program: &'a Program, install: &'a Install) -> Result<Self> {
        Self::with(program, install, Replaced::None)
    }

    pub fn with(program: &'a Program, install: &'a Install, replaced: Replaced) -> Result<Self> {
        let mut walk = Walk::new(Finder::new(program, install, replaced));
        walk.add_text(Place::Main, program.text.clone());
        walk.add_text(Place::Added, program.define_lines().into());
        walk.follow()?;
        Ok(Self(walk))
    }

    pub fn all(&self) -> &[Source] {
        &self.0.sources
    }

    /// The indices of those that the program reaches by the includes which `follows` accepts, in order.
    pub fn reached(&self, follows: impl Fn(usize, &Include, &Source) -> bool) -> Vec<usize> {
        let mut seen = HashSet::from([MAIN, DEFINES]);
        let mut found = vec![MAIN, DEFINES];
        let mut next = 0;
        while let Some(&number) = found.get(next) {
            let leads = self.all()[number].leads().filter_map(|(include, lead)| Some((include, lead?.to)));
            let leads = leads.filter(|(include, to)| follows(number, include, &self.all()[*to]));
            found.extend(leads.map(|(_, to)| to).filter(|to| seen.insert(*to)));
            next += 1;
        }
        found
    }

    /// Whether a compiler would go wrong on the files as they are.
    pub fn need_rewriting(&self) -> bool {
        let mut leads = self.all().iter().filter(|source| source.place.is_users()).flat_map(Source::leads);
        self.0.search.has_decoded || leads.any(|(_, lead)| lead.is_some_and(|lead| lead.is_indirect))
    }

    /// The program with `edits` in the sources of these indices. Those on disk become headers of its own.
    pub fn rewritten(&self, edits: impl IntoIterator<Item = (usize, Edits)>) -> Program {
        let mut program = self.0.search.program.clone();
        for (number, mut edits) in edits {
            let source = &self.all()[number];
            for (include, lead) in source.leads() {
                let Some(name) = lead.and_then(|lead| self.new_name(source, lead)) else { continue };
                match include.mention {
                    Mention::Include | Mention::Next => {
                        edits.replace(include.bytes.clone(), format!("#include <{name}>"))
                    }
                    Mention::Probe => edits.replace(include.bytes.clone(), format!("<{name}>")),
                    Mention::Other => {}
                }
            }
            let text = edits.apply(&source.text);
            match &source.place {
                Place::Main => program.text = text.into(),
                Place::Program(name) => program = program.header(name, text),
                Place::Disk(_, path) => {
                    let text = format!("#line 1 {}\n{text}", quoted(&path.to_string_lossy()));
                    program = program.header(copy_name(path), text);
                }
                Place::Added | Place::Library(_) => {}
            }
        }
        program
    }

    /// The name by which `includer` has to follow `lead` once it is rewritten, unless the old one will do.
    fn new_name(&self, includer: &Source, lead: walk::Lead) -> Option<String> {
        match &self.all()[lead.to].place {
            Place::Disk(Owner::User, path) => Some(copy_name(path)),
            Place::Program(name) if lead.is_indirect || matches!(includer.place, Place::Disk(..)) => Some(name.clone()),
            _ => None,
        }
    }
}

/// What a file on disk is called once it is among the program's headers.
fn copy_name(path: &Path) -> String {
    format!("hipkern-copy-{}.h", Digest::default().add(path.as_os_str().as_encoded_bytes()).finish())
}
