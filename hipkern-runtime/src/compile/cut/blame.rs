//! Finds host code by the compiler's errors, where nothing else shows it.
//!
//! A declaration goes only if a kernel that needs it would then fail to compile, and could not mean something else.

use std::collections::HashSet;

use super::macros::Role;
use super::sides::Sides;
use super::split::{Declaration, Kind};
use crate::compile::log;
use crate::compile::sources::{Place, Source};
use crate::error::Severity;
use crate::program::MAIN;

/// The places of the errors in `log`. GCC gives that of a macro's call in a note.
pub(in crate::compile) fn places(log: &str) -> impl Iterator<Item = log::Place> {
    let errors = log::parse(log).into_iter().filter(|message| message.severity == Severity::Error);
    errors.flat_map(|error| {
        let calls = error.notes.into_iter().filter(|(_, note)| note.starts_with("in expansion of macro"));
        calls.filter_map(|(place, _)| place).chain(error.place)
    })
}

/// The declarations that have one of `errors`, and can go. `sources` are those of the files of `sides`.
pub(super) fn declarations(sides: &Sides, sources: &[&Source], errors: &[log::Place]) -> HashSet<usize> {
    let all = &sides.split.declarations;
    let mut of_device = HashSet::<&str>::new();
    for own in all.iter().filter(|own| is_of_device(sides, own)) {
        of_device.extend(&own.names);
        of_device.extend(outermost(all, own).iter().flat_map(|owner| &all[*owner].names));
    }
    let mut blamed = HashSet::new();
    let mut names = HashSet::new();
    for (index, at) in errors.iter().filter_map(|error| innermost(sides, sources, error)) {
        let own = &all[index];
        let is_in_body = own.kind == Kind::Function && at >= own.head_end;
        let whole = outermost(all, own).unwrap_or(index);
        if is_of_device(sides, own) || own.is_instance {
            continue;
        } else if is_in_body && (own.owner.is_some() || own.qualifier.is_some()) {
            // Its declaration stays, so a call would not link.
            blamed.insert(index);
        } else if own.kind == Kind::UsingNamespace {
            blamed.insert(index);
        } else if all[whole].kind == Kind::Invocation {
            blamed.extend((!sides.macros.any_has(sides.whole(own), Role::Type)).then_some(whole));
        } else if !all[whole].is_unnamed && !all[whole].is_instance {
            let is_free = |name: &&str| !of_device.contains(name) && !sides.library.0.contains(name);
            names.extend(all[whole].names.iter().copied().filter(is_free));
        }
    }
    // Its overloads and specialisations go too, and whatever else has that name.
    let is_named = |own: &Declaration| own.owner.is_none() && own.names.iter().any(|name| names.contains(name));
    blamed.extend((0..all.len()).filter(|index| is_named(&all[*index])));
    blamed
}

fn is_of_device(sides: &Sides, own: &Declaration) -> bool {
    sides.is_marked(own) || sides.macros.any_has(sides.head(own), Role::Space)
}

/// The type outside all others that `own` is a part of.
fn outermost(all: &[Declaration], own: &Declaration) -> Option<usize> {
    std::iter::successors(own.owner, |owner| all[*owner].owner).last()
}

/// The innermost declaration that has `error`, and the token at which that is.
fn innermost(sides: &Sides, sources: &[&Source], error: &log::Place) -> Option<(usize, usize)> {
    let is_named = |source: &&Source| match &source.place {
        Place::Main => error.file == MAIN,
        Place::Program(name) => error.file.replace('\\', "/").rsplit('/').next() == name.rsplit('/').next(),
        Place::Disk(_, path) => path.as_os_str() == error.file.as_str(),
        Place::Added | Place::Library(_) => false,
    };
    let number = sources.iter().position(is_named)?;
    let file = &sides.files[number];
    let before: usize = file.text.split_inclusive('\n').take(error.line.checked_sub(1)? as usize).map(str::len).sum();
    let at = file.code.partition_point(|token| token.at < before + (error.column as usize).saturating_sub(1));
    let index = sides.split.declarations.iter().rposition(|own| own.file == number && own.tokens.contains(&at))?;
    Some((index, at))
}
