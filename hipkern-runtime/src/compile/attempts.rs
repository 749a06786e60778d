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

/// A compiler stops after some errors, so that one cut can lay bare more.
const MOST_ROUNDS: usize = 4;

/// What `compile` gives for the first form of `program` that it takes. The last ones have the SDK's own libraries.
pub(super) fn until_taken(
    program: &Program,
    toolchain: &Toolchain,
    mut compile: impl FnMut(&Program) -> Result<Outcome>,
) -> Result<Outcome> {
    let install = &toolchain.install;
    let first = whole_or_cut(program, toolchain, &mut compile)?;
    let is_partial = |place: &Place| match place {
        Place::Library(name) => PARTIAL.iter().any(|start| name.starts_with(start)) && install.sdk_has(name),
        _ => false,
    };
    if matches!(first, Outcome::Rejected(_))
        && toolchain.compiler.keeps_its_headers_together()
        && Sources::of(program, install)?.all().iter().any(|source| is_partial(&source.place))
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
    let whole_calls_the_host = calls_the_host(&outcome);
    let has_kernels =
        program.entries.iter().any(|entry| matches!(entry.kind, EntryKind::Kernel | EntryKind::Signature));
    for reach in [Reach::HostCode].into_iter().chain(has_kernels.then_some(Reach::OtherKernels)) {
        if !matches!(outcome, Outcome::Rejected(_) | Outcome::Unfit(_)) {
            break;
        }
        let sources = Sources::of(program, &toolchain.install)?;
        let Some(rest) = cut::rest(&sources, reach, &[]) else { continue };
        outcome = without_blamed(&sources, reach, &rest, compile)?;
        if calls_the_host(&outcome) {
            let mut all_on_device = |form: &Program| compile(&form.clone().define(DEFAULT_DEVICE, 1));
            outcome = better(outcome, without_blamed(&sources, reach, &rest, &mut all_on_device)?);
        }
    }
    if whole_calls_the_host && matches!(outcome, Outcome::Rejected(_)) {
        outcome = better(outcome, compile(&program.clone().define(DEFAULT_DEVICE, 1))?);
    }
    Ok(outcome)
}

/// Only clang tells the host's functions from the device's.
fn calls_the_host(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Rejected(log) if log.contains("__host__ function"))
}

/// Compiles the cut `first`, and goes on cutting the host code in which the compiler finds errors. A refusal is
/// that of `first`, which has the cause if a kernel needs what is cut, unless that was cut short.
fn without_blamed(
    sources: &Sources,
    reach: Reach,
    first: &Program,
    compile: &mut impl FnMut(&Program) -> Result<Outcome>,
) -> Result<Outcome> {
    let mut refusal = match compile(first)? {
        Outcome::Rejected(log) => log,
        taken => return Ok(taken),
    };
    let mut errors = Vec::from_iter(cut::blame::places(&refusal));
    let mut last = Cow::Borrowed(first);
    for _ in 0..MOST_ROUNDS {
        let is_new = |next: &Program| next.text != last.text || next.headers != last.headers;
        let Some(next) = cut::rest(sources, reach, &errors).filter(is_new) else { break };
        last = Cow::Owned(next);
        let log = match compile(&last)? {
            Outcome::Rejected(log) => log,
            taken => return Ok(taken),
        };
        errors.extend(cut::blame::places(&log));
        if refusal.contains("too many errors") {
            refusal = log;
        }
    }
    Ok(Outcome::Rejected(refusal))
}

/// `second`, unless it is a refusal that has more to say than `first`.
fn better(first: Outcome, second: Outcome) -> Outcome {
    match (&first, &second) {
        (Outcome::Rejected(old), Outcome::Rejected(new)) if new.len() >= old.len() => first,
        _ => second,
    }
}
