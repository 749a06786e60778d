//! Workers for a shared library. The host's executable is started with it in `LD_PRELOAD`, since it may need the host's symbols.
//!
//! The loader only warns if it cannot preload a file, and the host's `main` would then run. So the file must be the one
//! that is loaded here, and the loader is first asked what it would do.

use std::ffi::{CStr, OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use once_cell::race::{OnceBool, OnceBox};

use crate::compile::scratch::private_folder;

const VARIABLE: &str = "LD_PRELOAD";

/// The library, as it was when it was loaded.
struct Library {
    path: PathBuf,
    version: [i128; 5],
}

static LIBRARY: OnceBox<Library> = OnceBox::new();

fn version_of(path: &Path) -> Option<[i128; 5]> {
    let file = fs::metadata(path).ok()?;
    Some([file.dev().into(), file.ino().into(), file.size().into(), file.mtime().into(), file.mtime_nsec().into()])
}

/// For the hook, while a relative `name` still means what it did to the loader.
pub(super) fn note(name: &CStr) {
    let Ok(path) = std::path::absolute(OsStr::from_bytes(name.to_bytes())) else { return };
    _ = version_of(&path).map(|version| LIBRARY.set(Box::new(Library { path, version })));
}

/// Has `command`, which runs in `folder`, preload the library if there is one. Gives its name for that.
pub(super) fn add(command: &mut Command, folder: &Path) -> io::Result<Option<PathBuf>> {
    let Some(Library { path, .. }) = LIBRARY.get() else { return Ok(None) };
    let mut name = path.clone();
    // The variable has no way to quote these.
    if path.as_os_str().as_bytes().iter().any(|byte| b" :$".contains(byte)) {
        name = "./hipkern-library.so".into();
        std::os::unix::fs::symlink(path, folder.join(&name))?;
    }
    let mut list = OsString::from(&name);
    list.extend([":".into(), env::var_os(VARIABLE).unwrap_or_default()]);
    command.env(VARIABLE, list);
    Ok(Some(name))
}

/// In a worker: whether the library `name` is the one that [`add`] put first. It is then kept from the programs that the worker starts.
pub(super) fn take(name: &CStr) -> bool {
    let list = env::var_os(VARIABLE).unwrap_or_default();
    let Some([b':', others @ ..]) = list.as_bytes().strip_prefix(name.to_bytes()) else { return false };
    // SAFETY: this runs ahead of `main`, and of the worker's threads.
    unsafe { env::set_var(VARIABLE, OsStr::from_bytes(others)) };
    true
}

/// Has the loader do all that it would for a worker, as `ldd -r` does, and run nothing.
fn try_loading() -> Result<(), String> {
    let folder = private_folder(&env::temp_dir())?;
    let mut command = Command::new(super::EXECUTABLE);
    let name = add(&mut command, folder.path()).map_err(|why| why.to_string())?.unwrap_or_default();
    command.envs(["LD_TRACE_LOADED_OBJECTS", "LD_WARN", "LD_BIND_NOW"].map(|variable| (variable, "1")));
    crate::compile::worker::crew::process::enter(&mut command, folder.path());
    let output = command.stdin(Stdio::null()).output().map_err(|why| why.to_string())?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let lacks = |line: &&str| line.ends_with("not found") || line.contains("undefined symbol");
    match said.lines().find(lacks) {
        None if output.status.success() && said.contains(&format!("\t{} (0x", name.display())) => Ok(()),
        lacking => Err(lacking.unwrap_or(&said).trim().to_owned()),
    }
}

/// Whether a worker that preloads the library would run its hook.
pub(super) fn works() -> bool {
    static LOADS: OnceBool = OnceBool::new();
    let Some(Library { path, version }) = LIBRARY.get() else { return false };
    let warn = |why: &str| log::warn!("kernels are compiled in this process, since {} {why}", path.display());
    if version_of(path) != Some(*version) {
        warn("has changed since it was loaded");
        return false;
    }
    LOADS.get_or_init(|| try_loading().inspect_err(|why| warn(&format!("cannot be preloaded: {why}"))).is_ok())
}
