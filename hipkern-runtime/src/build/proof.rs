//! Shows that the program will find all that was asked for, by looking each thing up as the program does.

use std::collections::HashMap;

use super::wanted::Wanted;
use crate::compile::embedded;
use crate::error::{Error, Result, error};
use crate::object::CodeObject;
use crate::target::Target;

/// An error for each program that has no code for one of `targets`, in `archive` or in those of the linked crates.
///
/// A family may have members that are newer than the compiler, so one member will do for it.
pub(super) fn gaps(wanted: &Wanted, targets: &[Target], archive: &[u8]) -> Result<Vec<(Target, Error)>> {
    let mut own = HashMap::<_, Vec<CodeObject>>::new();
    for (_, source_id, code) in embedded::read(archive).unwrap_or_default() {
        own.entry(source_id).or_default().push(code);
    }
    let mut gaps = Vec::new();
    for target in targets {
        let devices = if target.is_generic() { target.members().collect() } else { vec![target.clone()] };
        let mut missing = Vec::new();
        for device in &devices {
            let mut asked = wanted.on(device)?;
            asked.retain(|one| {
                let all = own.get(&one.source_id).into_iter().flatten().chain(embedded::all(&one.source_id));
                embedded::best(all, &one.program.entries, device).is_none()
            });
            missing.push(asked);
        }
        for one in missing.into_iter().min_by_key(Vec::len).unwrap_or_default() {
            gaps.push((target.clone(), error!(NoCompiler, "no code was made of `{}`", one.program.name)));
        }
    }
    Ok(gaps)
}
