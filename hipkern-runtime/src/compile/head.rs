//! Spares hipRTC its built-in header, which is three quarters of a small compile.
//!
//! The header and hipkern's prelude are precompiled once. clang then believes that file over its
//! own arguments, with no warning, so there is one for each compiler, target and argument list.

use once_cell::sync::OnceCell;

use super::cache::Cache;
use super::job::{Job, Outcome, Status, Task};
use super::toolchain::Toolchain;
use super::worker;
use crate::error::{Error, Result};
use crate::program::{LIBRARY_ID, Language, Program};
use crate::settings::Settings;
use crate::wire::{Bytes, Digest};

const NO_HEADER: &str = "--hiprtc-no-builtin-header";

/// Runs `job`, whose source starts with `head`, by the quickest way that gives the same code.
pub(super) fn run_quickly(
    job: &Job,
    head: &str,
    program: &Program,
    toolchain: &'static Toolchain,
    settings: &Settings,
    cache: Option<&Cache>,
) -> Result<Outcome> {
    let run = |job: &Job| worker::run(job, toolchain, settings);
    if job.task != Task::Hip || toolchain.has_hidden_options() || !can_skip_header(job, toolchain, cache, &run)? {
        return run(job);
    }
    let mut quick = job.clone();
    quick.arguments.push(NO_HEADER.into());
    if program.language == Language::BareHip {
        return run(&quick);
    }
    // Unoptimised code keeps the header's unused functions, whose order would differ.
    let Some(cache) = cache.filter(|_| !job.arguments.iter().any(|argument| argument == "-O0")) else {
        return run(job);
    };
    quick.header = precompiled(job, head, toolchain, cache, &run)?;
    if quick.header.0.is_empty() {
        return run(job);
    }
    quick.source = job.source[head.len()..].to_owned();
    // With its own cache on, comgr 3 preprocesses first, and that looks for the header's source.
    let blames_header = |log: &str| log.contains("head.pch") || log.contains("hipkern-unit' file not found");
    match run(&quick)? {
        outcome if outcome.status != Status::Done && blames_header(&outcome.log) => run(job),
        outcome => Ok(outcome),
    }
}

/// Whether this hipRTC has [`NO_HEADER`]. ROCm 5 has not.
fn can_skip_header(
    job: &Job,
    toolchain: &Toolchain,
    cache: Option<&Cache>,
    run: &impl Fn(&Job) -> Result<Outcome>,
) -> Result<bool> {
    static KNOWN: OnceCell<u64> = OnceCell::new();
    let probe = || {
        let arguments = [&job.arguments[0], NO_HEADER, "-nogpuinc", "-nogpulib"].map(String::from).into();
        let outcome =
            run(&Job { source: "int x;".into(), arguments, names: Vec::new(), ..job.clone() }).map_err(Some)?;
        match outcome.status {
            Status::Done => Ok(1),
            _ if outcome.log.contains(NO_HEADER) => Ok(0),
            // The target or the machine is at fault, which the real job will report.
            _ => Err(None::<Error>),
        }
    };
    let known = KNOWN.get_or_try_init(|| {
        let key = Digest::default().add("probe").add(&toolchain.identity).finish();
        cache.map_or_else(probe, |cache| Ok(cache.get_or_make(&key, |_| true, probe)?.0))
    });
    match known {
        Ok(answer) => Ok(*answer == 1),
        Err(None) => Ok(false),
        Err(Some(error)) => Err(error),
    }
}

/// The precompiled head for `job`, or nothing if it cannot be made or kept.
fn precompiled(
    job: &Job,
    head: &str,
    toolchain: &Toolchain,
    cache: &Cache,
    run: &impl Fn(&Job) -> Result<Outcome>,
) -> Result<Bytes> {
    let mut digest = Digest::default();
    digest.add("head").add(&*LIBRARY_ID).add(&toolchain.identity).add(head);
    let key = job.arguments.iter().fold(&mut digest, Digest::add).finish();
    let make = || {
        if !cache.can_keep(8 << 20) {
            return Ok(Bytes::default());
        }
        let mut job = Job { task: Task::HipFrontEnd, source: head.to_owned(), names: Vec::new(), ..job.clone() };
        job.include_dirs.retain(|folder| folder == super::inputs::LIBRARY);
        job.arguments
            .extend(["-fgpu-rdc", "-Xclang", "-emit-pch", "-Xclang", "-fmodules-embed-all-files"].map(String::from));
        Ok::<_, Error>(run(&job)?.output)
    };
    Ok(cache.get_or_make(&key, |header: &Bytes| !header.0.is_empty(), make)?.0)
}
