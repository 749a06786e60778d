//! Makes sure that what build.rs compiled reaches the crate, and is compiled again when a header changes.

use std::fs;
use std::path::{Path, PathBuf};

use super::report::Report;
use crate::compile::toolchain::Toolchain;
use crate::error::{Error, Result, bail, error};
use crate::kernel::Kernel;
use crate::locate::env_path;
use crate::object::{CodeObject, Dependency};
use crate::program::Program;

/// Writes the archive where the macros look for it.
pub(super) fn write(out_dir: &Path, archive: &[u8], report: &mut Report) -> Result<()> {
    let path = out_dir.join("hipkern-kernels.bin");
    let Some(text) = path.to_str().filter(|text| !text.contains(['\n', '\r'])) else {
        bail!(
            InvalidInput,
            "cargo cannot be told the path {path:?}; set CARGO_TARGET_DIR to one that is a line of UTF-8"
        );
    };
    fs::write(&path, archive).map_err(|why| error!(CompilerFailed, "cannot write {text}").because(why))?;
    report.instruct(format!("rustc-env=HIPKERN_EMBED={text}"));
    Ok(())
}

/// Why the archive would not be embedded: none of `kernels` is the package's own, and it has no macro of hipkern's.
pub(super) fn missing_macro(kernels: &[Kernel], report: &mut Report) -> Option<Error> {
    let package = env_path("CARGO_MANIFEST_DIR")?;
    let is_own = |kernel: &Kernel| kernel.definition().module.starts_with("build_script_");
    if kernels.iter().any(is_own) {
        return None;
    }
    if let Some(file) = file_with_macro(&package) {
        report.depend_on(&file);
        return None;
    }
    report.depend_on(&package.join("src"));
    Some(error!(
        InvalidInput,
        "this package has no `#[hip_kernel]` to embed their code; add `hipkern::embed!();` to it"
    ))
}

fn file_with_macro(folder: &Path) -> Option<PathBuf> {
    fs::read_dir(folder).ok()?.flatten().find_map(|entry| {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            // Cargo marks its target folder so.
            return if path.join("CACHEDIR.TAG").exists() { None } else { file_with_macro(&path) };
        }
        let text = path.extension().filter(|ending| *ending == "rs").and_then(|_| fs::read_to_string(&path).ok())?;
        (text.contains("embed!") || text.contains("hip_kernel")).then_some(path)
    })
}

/// Tells cargo what `code` was compiled from, and gives the part of that which the running program is to check:
/// the user's headers.
pub(super) fn watch_headers(
    program: &Program,
    code: &CodeObject,
    out_dir: &Path,
    report: &mut Report,
) -> Result<Vec<Dependency>> {
    let toolchain = Toolchain::find(code.target().vendor())?;
    let folders = program.options.include_dirs.iter().chain(&toolchain.install.variable_dirs);
    // A new file in one of these can take another's place. Cargo looks at all that is in a folder.
    for folder in folders.filter(|folder| folder.is_dir() && !out_dir.starts_with(folder) && !toolchain.owns(folder)) {
        report.depend_on(folder);
    }
    for file in code.dependencies.iter().filter(|file| file.state.is_some() && !out_dir.starts_with(&file.path)) {
        report.depend_on(Path::new(&file.path));
    }
    if code.has_unknown_dependencies {
        // Cargo runs the script at every build for a file that is not there.
        report.depend_on(&out_dir.join("hipkern-always"));
    }
    Ok(toolchain.users_headers(program, &code.dependencies))
}
