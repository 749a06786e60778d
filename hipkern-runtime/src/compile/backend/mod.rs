//! The calls into the compilers. They can crash, exit or hang, so they belong in a worker.

mod comgr;
mod disassemble;
mod host;
mod instrument;
mod rtc;

use std::fs;
use std::path::Path;

use libloading::Library;

use super::job::{Job, Outcome, Status, Task};
use crate::error::error;
use crate::locate;
use crate::sync::Memo;

/// The stack for a thread that runs a job. Compilers recurse once for each term of an expression.
pub(super) const STACK_SIZE: usize = 512 << 20;

/// Runs `job`, with a scratch folder made in `temp`.
pub(super) fn run(job: &Job, temp: &Path) -> Outcome {
    let mut outcome = try_run(job, temp).unwrap_or_else(|why| Outcome::failed(Status::Broken, why));
    outcome.log = outcome.log.replace('\0', "");
    outcome
}

/// Makes a private folder in `parent`.
pub(super) fn scratch_folder(parent: &Path) -> Result<tempfile::TempDir, String> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("hipkern-").tempdir_in(parent).map_err(|error| unusable_temp(parent, &error))
}

fn unusable_temp(folder: &Path, error: &std::io::Error) -> String {
    let why = if folder.is_dir() { error.kind().to_string() } else { "there is no such folder".into() };
    format!("cannot write in {}: {why}; set TMPDIR to a folder with free space", folder.display())
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).and_then(|()| fs::write(path, bytes)).map_err(|error| unusable_temp(folder, &error))
}

fn try_run(job: &Job, temp: &Path) -> Result<Outcome, String> {
    let scratch = scratch_folder(temp)?;
    let scratch = scratch.path();
    for (name, text) in &job.files {
        write(&scratch.join(name), text.as_bytes())?;
    }
    let mut arguments = job.arguments.clone();
    for folder in &job.include_dirs {
        if Path::new(folder).is_relative() {
            // An include such as `../x.h` can pass through a folder that has no file of its own.
            fs::create_dir_all(scratch.join(folder)).map_err(|error| unusable_temp(scratch, &error))?;
        }
        arguments.push(format!("-I{}", scratch.join(folder).display()));
    }
    if !job.header.0.is_empty() {
        let header = scratch.join("head.pch");
        write(&header, &job.header.0)?;
        let flags = ["-include-pch", &header.to_string_lossy(), "-fno-validate-pch"].map(String::from);
        arguments.extend(flags.into_iter().flat_map(|flag| ["-Xclang".to_owned(), flag]));
    }
    let Some((compiler, helper)) = load(job)? else { return host::compile(job, &arguments, scratch) };
    if let Some(comgr) =
        helper.filter(|_| !matches!(job.task, Task::Cuda | Task::Ptx)).map(comgr::Comgr::new).transpose()?
    {
        if !comgr.knows(&job.target) {
            return Ok(Outcome::failed(Status::UnknownTarget, comgr.processors().join(" ")));
        } else if job.task == Task::Assemble {
            return comgr.assemble(job);
        } else if job.task == Task::Disassemble {
            return disassemble::run(comgr.library, job);
        }
    }
    rtc::compile(compiler, job, &arguments)
}

/// The job's compiler and its helper, unless the compiler is a program.
pub(super) fn load(job: &Job) -> Result<Option<(&'static Library, Option<&'static Library>)>, String> {
    if matches!(job.task, Task::Host | Task::HostText) {
        return Ok(None);
    }
    let helper = if job.helper.is_empty() { None } else { Some(library(&job.helper)?) };
    Ok(Some((library(&job.compiler[0])?, helper)))
}

fn library(path: &str) -> Result<&'static Library, String> {
    static LOADED: Memo<String, &'static Library> = Memo::new();
    // SAFETY: the path names a vendor's compiler, in a folder that the user or the system chose.
    let load = || unsafe { locate::load(Path::new(path)) }.map_err(|why| error!(CompilerFailed, "{why}"));
    LOADED.get_or_make(path.to_owned(), load).map_err(|error| error.to_string())
}

fn c_string(text: &str) -> Result<std::ffi::CString, String> {
    std::ffi::CString::new(text).map_err(|_| "an argument holds a NUL character".to_owned())
}
