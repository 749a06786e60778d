//! Cuts host code out of a program, since no compiler here can read that or the headers that it needs.
//!
//! What the kernels reach by name stays, with its overloads, specialisations and operators, and so does every directive.
//! The rest becomes spaces, so that lines and columns stay too.
//!
//! | Stage | Makes |
//! |---|---|
//! | [`sources`] | The user's own files |
//! | [`file`](mod@file), [`macros`] | Their tokens, and what each macro may stand for |
//! | [`split`] | Their declarations |
//! | [`sides`], [`host`] | Which of those need a host |
//! | [`rules`], [`reach`] | Which stay |

mod file;
mod host;
mod macros;
mod reach;
mod rules;
mod sides;
mod sources;
mod split;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use file::{Edits, File};
use hipkern_source::tokens;
use host::Library;
use macros::Macros;
use reach::Fate;
use sides::Sides;
use sources::{Lead, Place, Source};
use split::{Kind, Split};

use super::job::Outcome;
use super::toolchain::Toolchain;
use crate::error::{COUNTS_AS_EMPTY, Result};
use crate::program::{EntryKind, Program, quoted};
use crate::runtime::Part;

/// What `compile` gives for `program` or, if the compiler refuses that and it has host code, for the rest of it.
///
/// So whatever compiles as it is reaches the compiler as it is.
pub(super) fn if_refused(
    program: &Program,
    toolchain: &Toolchain,
    mut compile: impl FnMut(&Program) -> Result<Outcome>,
) -> Result<Outcome> {
    let first = compile(program)?;
    if !matches!(first, Outcome::Rejected(_) | Outcome::Unfit(_)) {
        return Ok(first);
    }
    let sources = sources::collect(program, toolchain)?;
    let mut wanted = program.appendix.clone();
    program
        .entries
        .iter()
        .for_each(|entry| wanted += &format!("\n{} {} {}", entry.name, entry.declarations, entry.patterns));
    let is_generated = program.entries.iter().any(|entry| entry.kind == EntryKind::Generated);
    let Some(texts) = device_code(&sources, &program.define_lines(), &wanted, is_generated) else { return Ok(first) };

    let mut rest = program.clone();
    for (number, (source, text)) in sources.iter().zip(texts).enumerate() {
        match &source.place {
            Place::Main => rest.text = text.into(),
            Place::Memory(name) => rest = rest.header(name, text),
            Place::Disk(path) => {
                rest = rest.header(copy_name(number), format!("#line 1 {}\n{text}", quoted(&path.to_string_lossy())));
            }
        }
    }
    compile(&rest)
}

/// What a file on disk is called once it is among the program's headers.
fn copy_name(number: usize) -> String {
    format!("hipkern-copy-{number}.h")
}

/// The text of each of `sources` without its host code, unless none has any.
///
/// `defines` are directives that come ahead of them, and `wanted` is text that follows. A main text that `is_generated`
/// stays whole.
fn device_code(sources: &[Source], defines: &str, wanted: &str, is_generated: bool) -> Option<Vec<String>> {
    let files = Vec::from_iter(sources.iter().map(|source| &*source.text).chain([defines]).map(File::new));
    let macros = Macros::new(&files);
    let wanted = Vec::from_iter(tokens(wanted));
    let fragments = fragments(sources, &files);
    let mut roots = vec![&wanted[..]];
    let mut split = Split::default();
    for (number, file) in files.iter().enumerate() {
        match fragments.contains(&number) || (number == 0 && is_generated) {
            true => roots.push(&file.code),
            false => split.add(file, number, &macros),
        }
    }
    let leads = || sources.iter().flat_map(|source| &source.leads).map(|(_, lead)| lead);
    let sides = Sides::new(&files, &macros, &split, Library::get());
    let fates = reach::fates(&sides, roots, leads().any(|lead| matches!(lead, Lead::Sdk)));

    let mut has_host_code = leads().any(|lead| matches!(lead, Lead::Host));
    let mut edits = Vec::from_iter(files.iter().map(|_| Edits::default()));
    for (own, fate) in split.declarations.iter().zip(&fates) {
        let file = &files[own.file];
        let is_within_cut = own.owner.is_some_and(|owner| fates[owner] == Fate::Cut);
        let body = own.head_end..own.tokens.end;
        match fate {
            Fate::Cut if !is_within_cut => edits[own.file].blank(file, &own.tokens),
            Fate::Declared if !body.is_empty() => {
                edits[own.file].replace(file.code[body.start].at..file.code[body.start].end(), ";");
                edits[own.file].blank(file, &body);
            }
            _ => continue,
        }
        let is_function = own.kind == Kind::Function && !sides.is_marked(own);
        has_host_code |= is_function || sides.shows_host(sides.whole(own));
    }
    let finish = |((source, file), mut edits): ((&Source, &File), Edits)| {
        for (index, lead) in &source.leads {
            include(source, lead, sources)
                .into_iter()
                .for_each(|new| edits.replace(file.directives[*index].bytes(), new));
        }
        edits.apply(file.text)
    };
    has_host_code.then(|| sources.iter().zip(&files).zip(edits).map(finish).collect())
}

/// The sources that are included in the middle of a declaration, and so are none themselves.
fn fragments(sources: &[Source], files: &[File]) -> HashSet<usize> {
    let no_macros = Macros::default();
    let mut pending = Vec::new();
    for (source, file) in sources.iter().zip(files) {
        let mut split = Split::default();
        split.add(file, 0, &no_macros);
        let wholes = split.declarations.iter().filter(|own| own.owner.is_none());
        let inner = wholes.flat_map(|own| file.directives_in(&own.tokens)).map(|directive| directive.tokens[0].at);
        let inner = HashSet::<usize>::from_iter(inner);
        let leads = source.leads.iter().filter(|(index, _)| inner.contains(&file.directives[*index].tokens[0].at));
        pending.extend(leads.map(|(_, lead)| lead));
    }
    let mut found = HashSet::new();
    while let Some(lead) = pending.pop() {
        if let Lead::Own(number) = lead
            && found.insert(*number)
        {
            pending.extend(sources[*number].leads.iter().map(|(_, lead)| lead));
        }
    }
    found
}

/// What takes the place of an `#include` of `source` that has this `lead`, unless it stays.
fn include(source: &Source, lead: &Lead, sources: &[Source]) -> Option<String> {
    match lead {
        Lead::Own(number) => match (&source.place, &sources[*number].place) {
            (_, Place::Disk(_)) => Some(format!("#include <{}>", copy_name(*number))),
            (Place::Disk(_), Place::Memory(name)) => Some(format!("#include <{name}>")),
            _ => None,
        },
        Lead::Library | Lead::Sdk => None,
        Lead::Host => Some(String::new()),
        // The compiler knows whether the conditions around it hold.
        Lead::Missing(name) => {
            let name = name.replace(|c: char| c.is_control() || "'\\*".contains(c), "?");
            Some(format!("#warning '{name}' file not found, {COUNTS_AS_EMPTY}"))
        }
    }
}
