//! The forms in which a program is put to the compiler. Whatever compiles as it is reaches the compiler as it is.

use std::borrow::Cow;

use super::cut::{self, Reach};
use super::inputs::{DEFAULT_DEVICE, SDK_HEADERS};
use super::job::Outcome;
use super::sources::{Place, Sources};
use super::toolchain::Toolchain;
use crate::error::Result;
use crate::program::{EntryKind, Program};

/// How the stand-ins start that have only a part of their libraries.
const PARTIAL: [&str; 5] = ["cooperative_groups", "cub/", "cuda/", "curand", "thrust/"];

/// What `compile` gives for the first form of `program` that it takes. The last ones have the SDK's own libraries.
pub(super) fn until_taken(
    program: &Program,
    toolchain: &Toolchain,
    mut compile: impl FnMut(&Program) -> Result<Outcome>,
) -> Result<Outcome> {
    let install = &toolchain.install;
    let first = whole_or_cut(program, toolchain, &mut compile)?;
    let is_in_sdk = |name: &str| install.sdk_dirs.iter().any(|folder| folder.join(name).is_file());
    let is_partial = |place: &Place| match place {
        Place::Library(name) => PARTIAL.iter().any(|start| name.starts_with(start)) && is_in_sdk(name),
        _ => false,
    };
    if matches!(first, Outcome::Rejected(_))
        && toolchain.compiler.keeps_its_headers_together()
        && Sources::of(program, install, false)?.all().iter().any(|source| is_partial(&source.place))
    {
        return Ok(better(first, whole_or_cut(&program.clone().define(SDK_HEADERS, 1), toolchain, &mut compile)?));
    }
    Ok(first)
}

/// Tries `program`, then that without its host code, and then with only the kernels of its entries.
fn whole_or_cut(
    program: &Program,
    toolchain: &Toolchain,
    compile: &mut impl FnMut(&Program) -> Result<Outcome>,
) -> Result<Outcome> {
    let mut outcome = compile(program)?;
    let has_kernels =
        program.entries.iter().any(|entry| matches!(entry.kind, EntryKind::Kernel | EntryKind::Signature));
    for reach in [Reach::HostCode].into_iter().chain(has_kernels.then_some(Reach::OtherKernels)) {
        if !matches!(outcome, Outcome::Rejected(_) | Outcome::Unfit(_)) {
            break;
        }
        let form = match cut::rest(&Sources::of(program, &toolchain.install, false)?, reach) {
            Some(rest) => {
                outcome = compile(&rest)?;
                Cow::Owned(rest)
            }
            None if reach == Reach::HostCode => Cow::Borrowed(program),
            None => break,
        };
        // Only clang tells the host's functions from the device's.
        if matches!(&outcome, Outcome::Rejected(log) if log.contains("__host__ function")) {
            outcome = better(outcome, compile(&form.into_owned().define(DEFAULT_DEVICE, 1))?);
        }
    }
    Ok(outcome)
}

/// `second`, unless it is a refusal that has more to say than `first`.
fn better(first: Outcome, second: Outcome) -> Outcome {
    match (&first, &second) {
        (Outcome::Rejected(old), Outcome::Rejected(new)) if new.len() >= old.len() => first,
        _ => second,
    }
}
