//! Spares hipRTC its built-in header, which is three quarters of a small compile.
//!
//! The header and hipkern's prelude are precompiled once. clang then believes that file over its
//! own arguments, with no warning, so there is one for each compiler, target and argument list.

use std::sync::Mutex;

use once_cell::sync::OnceCell;

use super::{HEADER, generic};
use crate::compile::cache::Cache;
use crate::compile::compiler::Request;
use crate::compile::inputs::LIBRARY;
use crate::compile::job::{Header, Outcome, Product, Task, Unit};
use crate::error::{Error, Result};
use crate::program::{LIBRARY_ID, Language, Program};
use crate::runtime::Part;
use crate::sync::lock;
use crate::wire::Digest;

const NO_HEADER: &str = "--hiprtc-no-builtin-header";

/// Whether this hipRTC has [`NO_HEADER`], as 0 or 1. ROCm 5 has not.
#[derive(Default)]
struct CanSkipHeader(OnceCell<u64>);

impl Part for CanSkipHeader {}

/// The headers that were read last, oldest first. Reading and checking one is a tenth of a small compile.
#[derive(Default)]
struct Recent(Mutex<Vec<Header>>);

impl Part for Recent {}

const MOST_RECENT: usize = 4;

/// Compiles `unit`, whose source starts with `head`, by the quickest way that gives the same code.
pub(super) fn compile_quickly(request: &Request, program: &Program, head: &str, unit: Unit) -> Result<Outcome> {
    let run = |unit: Unit| request.run(Task::Compile(unit));
    let mut variables = request.toolchain.environment.iter();
    let has_hidden_options = variables.any(|(name, value)| name.ends_with("_APPEND") && value.is_some());
    if has_hidden_options || !can_skip_header(request)? {
        return run(unit);
    }
    let mut quick = unit.clone();
    quick.arguments.push(NO_HEADER.into());
    if program.language == Language::BareHip {
        return run(quick);
    }
    // Unoptimised code keeps the header's unused functions, whose order would differ.
    let Some(cache) = request.cache.filter(|_| !unit.arguments.iter().any(|argument| argument == "-O0")) else {
        return run(unit);
    };
    let Some(header) = precompiled(request, cache, head, &unit)? else { return run(unit) };
    quick.header = Some(header);
    quick.source = unit.source[head.len()..].to_owned();
    match run(quick)? {
        // With its own cache on, comgr 3 preprocesses first, and that looks for the header's source.
        Outcome::Rejected(log) if log.contains(HEADER) || log.contains("hipkern-unit' file not found") => {
            log::info!("hipRTC refused the precompiled header, so `{}` is compiled without it", program.name);
            run(unit)
        }
        outcome => {
            log::debug!("`{}` was compiled with the precompiled header", program.name);
            Ok(outcome)
        }
    }
}

fn can_skip_header(request: &Request) -> Result<bool> {
    let probe = || {
        let arch = format!("--offload-arch={}", request.target);
        let arguments = [&arch, NO_HEADER, "-nogpuinc", "-nogpulib"].into_iter();
        let arguments = arguments.chain(generic::version_flag(request.target)).map(String::from).collect();
        match request
            .run(Task::Compile(Unit { source: "int x;".into(), arguments, ..Unit::default() }))
            .map_err(Some)?
        {
            Outcome::Done(_) => Ok(1),
            Outcome::Rejected(log) if log.contains(NO_HEADER) => Ok(0),
            // The target or the machine is at fault, which the real job will report.
            _ => Err(None::<Error>),
        }
    };
    let known = CanSkipHeader::get().0.get_or_try_init(|| {
        let key = Digest::default().add("probe").add(&request.toolchain.identity).finish();
        request.cache.map_or_else(probe, |cache| Ok(cache.get_or_make(&key, |_| true, probe)?.0))
    });
    match known {
        Ok(answer) => Ok(*answer == 1),
        Err(None) => Ok(false),
        Err(Some(error)) => Err(error),
    }
}

/// The precompiled head for `unit`, unless it cannot be made or kept.
fn precompiled(request: &Request, cache: &Cache, head: &str, unit: &Unit) -> Result<Option<Header>> {
    let mut digest = Digest::default();
    digest.add("head").add(LIBRARY_ID).add(&request.toolchain.identity).add(head);
    let key = unit.arguments.iter().fold(&mut digest, Digest::add).finish();
    let name = format!("{key}-{HEADER}");
    if let Some(header) = lock(&Recent::get().0).iter().find(|header| header.name == name) {
        return Ok(Some(header.clone()));
    }
    let make = || {
        if !cache.can_keep(8 << 20) {
            return Err(None);
        }
        let include_dirs = vec![LIBRARY.to_owned()];
        let unit = Unit { product: Product::Header, source: head.to_owned(), include_dirs, ..unit.clone() };
        match request.run(Task::Compile(unit)).map_err(Some)? {
            Outcome::Done(output) if !output.bytes.0.is_empty() => Ok(output.bytes),
            _ => Err(None),
        }
    };
    match cache.get_or_make(&key, |_| true, make) {
        Ok((bytes, _)) => {
            let header = Header { name, bytes: bytes.0.into() };
            let mut recent = lock(&Recent::get().0);
            if recent.len() == MOST_RECENT {
                recent.remove(0);
            }
            recent.push(header.clone());
            Ok(Some(header))
        }
        Err(None) => Ok(None),
        Err(Some(error)) => Err(error),
    }
}
