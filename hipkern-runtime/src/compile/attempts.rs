//! The forms in which a program is put to the compiler. Whatever compiles as it is reaches the compiler as it is.

use super::cut::{self, Reach};
use super::inputs::SDK_HEADERS;
use super::job::Outcome;
use super::sources::{Place, Sources};
use super::toolchain::Toolchain;
use crate::error::Result;
use crate::program::{EntryKind, Program};

/// How the stand-ins start that have only a part of their libraries.
const PARTIAL: [&str; 5] = ["cooperative_groups", "cub/", "cuda/", "curand", "thrust/"];

/// What `compile` gives for the first that it takes: `program`, that without its host code, that with only the kernels of its
/// entries, and those three with the SDK's own libraries.
pub(super) fn until_taken(
    program: &Program,
    toolchain: &Toolchain,
    mut compile: impl FnMut(&Program) -> Result<Outcome>,
) -> Result<Outcome> {
    let install = &toolchain.install;
    let names_kernels =
        program.entries.iter().any(|entry| matches!(entry.kind, EntryKind::Kernel | EntryKind::Signature));
    let mut whole_or_cut = |program: &Program| -> Result<Outcome> {
        let mut outcome = compile(program)?;
        for reach in [Reach::HostCode].into_iter().chain(names_kernels.then_some(Reach::OtherKernels)) {
            if matches!(outcome, Outcome::Rejected(_) | Outcome::Unfit(_))
                && let Some(rest) = cut::rest(&Sources::of(program, install, false)?, reach)
            {
                outcome = compile(&rest)?;
            }
        }
        Ok(outcome)
    };
    let first = whole_or_cut(program)?;
    let Outcome::Rejected(log) = &first else { return Ok(first) };
    let is_in_sdk = |name: &str| install.sdk_dirs.iter().any(|folder| folder.join(name).is_file());
    let is_partial = |place: &Place| matches!(place, Place::Library(name) if PARTIAL.iter().any(|start| name.starts_with(start)) && is_in_sdk(name));
    if !toolchain.compiler.keeps_its_headers_together()
        || !Sources::of(program, install, false)?.all().iter().any(|source| is_partial(&source.place))
    {
        return Ok(first);
    }
    Ok(match whole_or_cut(&program.clone().define(SDK_HEADERS, 1))? {
        Outcome::Rejected(other) if other.len() >= log.len() => first,
        second => second,
    })
}
