//! Cuts host code out of a program, since no compiler here can read that or the headers that it needs.
//!
//! What the kernels reach by name stays, with its overloads, specialisations and operators, and so does every directive.
//! The rest becomes spaces, so that lines and columns stay too.
//!
//! | Stage | Makes |
//! |---|---|
//! | [`leads`] | The user's own files |
//! | [`file`](mod@file), [`macros`] | Their tokens, and what each macro may stand for |
//! | [`split`] | Their declarations |
//! | [`sides`], [`host`] | Which of those need a host |
//! | [`blame`] | Which others do, by the errors of an earlier cut |
//! | [`rules`], [`reach`] | Which stay |
//! | [`outline`], [`comments`] | What `hipkern bind` needs of them |

pub(super) mod blame;
mod comments;
mod file;
mod host;
mod leads;
mod macros;
pub(crate) mod outline;
mod reach;
mod rules;
mod sides;
mod split;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use file::File;
use hipkern_source::{Edits, tokens};
use host::Library;
use leads::Lead;
use macros::Macros;
use reach::Fate;
use rules::Rule;
use sides::Sides;
use split::{Kind, Split};

use super::log;
use super::sources::Sources;
use crate::error::COUNTS_AS_EMPTY;
use crate::program::{EntryKind, Program};
use crate::runtime::Part;

/// What is cut.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    HostCode,
    /// That, and the kernels that no entry names.
    OtherKernels,
}

/// The program of `sources` without what `reach` says, unless it has none of that. `errors` are those of
/// earlier cuts.
pub(super) fn rest(sources: &Sources, reach: Reach, errors: &[log::Place]) -> Option<Program> {
    let program = sources.0.search.program;
    let entries =
        program.entries.iter().map(|entry| format!("\n{} {} {}", entry.name, entry.declarations, entry.patterns));
    let wanted = String::from_iter(entries);
    // A main text that hipkern wrote stays whole.
    let is_generated = program.entries.iter().any(|entry| entry.kind == EntryKind::Generated);
    let own = leads::own(sources);
    let files = Vec::from_iter(own.iter().map(|number| File::new(&sources.all()[*number].text)));
    let leads = leads::of_all(sources, &own, &files);
    let macros = Macros::new(&files);
    let wanted = Vec::from_iter(tokens(&wanted));
    let fragments = fragments(&leads, &files);
    let mut roots = vec![&wanted[..]];
    let mut split = Split::default();
    for (number, file) in files.iter().enumerate() {
        match fragments.contains(&number) || (number == 0 && is_generated) {
            true => roots.push(&file.code),
            false => split.add(file, number, &macros),
        }
    }
    let all_leads = || leads.iter().flatten().map(|(_, lead)| lead);
    let sides = Sides::new(&files, &macros, &split, Library::get());
    let mut rules = rules::of_all(&sides, all_leads().any(|lead| matches!(lead, Lead::Sdk)), reach);
    let own_sources = Vec::from_iter(own.iter().map(|number| &sources.all()[*number]));
    blame::declarations(&sides, &own_sources, errors).into_iter().for_each(|index| rules[index] = Rule::Never);
    let fates = reach::fates(&sides, roots, rules);

    let mut has_host_code = all_leads().any(|lead| matches!(lead, Lead::Host | Lead::Torch));
    let mut has_other_kernels = false;
    let mut edits = Vec::from_iter(files.iter().map(|_| Edits::default()));
    for (own, fate) in split.declarations.iter().zip(&fates) {
        let file = &files[own.file];
        let is_within_cut = own.owner.is_some_and(|owner| fates[owner] == Fate::Cut);
        let body = own.head_end..own.tokens.end;
        match fate {
            Fate::Cut if !is_within_cut => file.blank(&own.tokens, &mut edits[own.file]),
            Fate::Declared if !body.is_empty() => {
                edits[own.file].replace(file.code[body.start].at..file.code[body.start].end(), ";");
                file.blank(&body, &mut edits[own.file]);
            }
            _ => continue,
        }
        has_other_kernels |= sides.is_kernel(own);
        let is_function = own.kind == Kind::Function && !sides.is_marked(own);
        has_host_code |= is_function || sides.shows_host(sides.whole(own));
    }
    for ((leads, file), edits) in leads.iter().zip(&files).zip(&mut edits) {
        for (index, new) in leads.iter().filter_map(|(index, lead)| Some((index, include(lead)?))) {
            edits.replace(file.directives[*index].bytes(), new);
        }
    }
    let has_some = if reach == Reach::HostCode { has_host_code } else { has_other_kernels };
    has_some.then(|| sources.rewritten(own.into_iter().zip(edits)))
}

/// The sources that are included in the middle of a declaration, and so are none themselves.
fn fragments(all: &[Vec<(usize, Lead)>], files: &[File]) -> HashSet<usize> {
    let no_macros = Macros::default();
    let mut pending = Vec::new();
    for (leads, file) in all.iter().zip(files) {
        let mut split = Split::default();
        split.add(file, 0, &no_macros);
        let wholes = split.declarations.iter().filter(|own| own.owner.is_none());
        let inner = wholes.flat_map(|own| file.directives_in(&own.tokens)).map(|directive| directive.tokens[0].at);
        let inner = HashSet::<usize>::from_iter(inner);
        let leads = leads.iter().filter(|(index, _)| inner.contains(&file.directives[*index].tokens[0].at));
        pending.extend(leads.map(|(_, lead)| lead));
    }
    let mut found = HashSet::new();
    while let Some(lead) = pending.pop() {
        if let Lead::Own(number) = lead
            && found.insert(*number)
        {
            pending.extend(all[*number].iter().map(|(_, lead)| lead));
        }
    }
    found
}

/// What takes the place of an `#include` that has this `lead`, unless it stays.
fn include(lead: &Lead) -> Option<String> {
    match lead {
        Lead::Own(_) | Lead::Library | Lead::Sdk => None,
        Lead::Torch => Some("#include <hipkern/torch/macros.h>".into()),
        Lead::Host => Some(String::new()),
        // The compiler knows whether the conditions around it hold.
        Lead::Missing(name) => {
            let name = name.replace(|c: char| c.is_control() || "'\\*".contains(c), "?");
            Some(format!("#warning '{name}' file not found, {COUNTS_AS_EMPTY}"))
        }
    }
}
