//! Explains a failed check of `hipkern/signature.h`.

use super::log::Message;
use crate::abi::{Form, Param, Passing, Ty};
use crate::error::Diagnostic;
use crate::program::Program;

/// The index of the entry that `message` finds a mismatch in, and what to tell the user.
pub(super) fn explain(program: &Program, message: &Message) -> Option<(usize, Diagnostic)> {
    // Every compiler quotes the type `found<entry, parameter, how, real type>` somewhere.
    let mut texts = [&message.text].into_iter().chain(message.notes.iter().map(|(_, text)| text));
    let found = texts.find_map(|text| Some(arguments(text.split_once("hipkern::found<")?.1)))?;
    let [index, at, how, real] = found[..] else { return None };
    let (index, at, how): (usize, usize, usize) = (index.parse().ok()?, at.parse().ok()?, how.parse().ok()?);
    let entry = program.entries.get(index)?;

    let real = arguments(real.split_once('(')?.1);
    let difference = match (entry.params.get(at), real.get(at)) {
        (Some(ours), Some(theirs)) => {
            format!("parameter {} is `{ours}` in Rust and `{theirs}` in C++{}", at + 1, detail(ours, theirs, how))
        }
        _ => format!("Rust has {} parameters and C++ has {}", entry.params.len(), real.len()),
    };
    let mut diagnostic = Diagnostic::error(
        format!("the Rust signature of `{}` differs from the kernel: {difference}", entry.name),
        entry.location.clone(),
    );
    diagnostic.notes.push(format!("Rust: {}", Param::list(&entry.params)));
    diagnostic.notes.push(format!("C++:  ({})", real.join(", ")));
    Some((index, diagnostic))
}

fn detail(ours: &Param, theirs: &str, how: usize) -> String {
    let both_pointers = ours.passing != Passing::Value && theirs.contains('*');
    match ours.ty.in_hip() {
        _ if both_pointers && ours.mutable && theirs.contains("const") => {
            "; the kernel only reads it, so drop the `mut`".into()
        }
        _ if both_pointers && !ours.mutable && !theirs.contains("const") => {
            "; the kernel may write it, so it must be `mut`".into()
        }
        Ty::Struct(of) if !matches!(of.form, Form::Vector(_)) => {
            match how.checked_sub(2).and_then(|index| of.fields.get(index)) {
                Some(field) => format!(
                    "; the C++ struct has no field `{}` like `{}` at offset {} (`#[device_type(name = \"..\")]` renames a field)",
                    field.hip_name, field.ty, field.offset
                ),
                None => format!("; the Rust struct has {} bytes", of.size),
            }
        }
        _ => String::new(),
    }
}

/// The comma-separated items of a list whose opening bracket has just been passed.
fn arguments(text: &str) -> Vec<&str> {
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, c) in text.char_indices() {
        match c {
            '<' | '(' | '[' => depth += 1,
            '>' | ')' | ']' if depth > 0 => depth -= 1,
            ',' if depth > 0 => {}
            ',' | '>' | ')' => {
                items.push(text[start..at].trim());
                start = at + 1;
                if c != ',' {
                    break;
                }
            }
            _ => {}
        }
    }
    items.retain(|item| !item.is_empty());
    items
}
