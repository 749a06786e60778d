//! The files on this machine that hipkern would use.

use std::path::PathBuf;

use crate::compile::toolchain::Toolchain;
use crate::error::{Result, error};
use crate::locate::Search;
use crate::target::Vendor;

/// The files of the vendor's compiler: the library or the program first, then those that it loads.
///
/// # Errors
///
/// If it is not found. The message says where it was looked for.
pub fn compiler_files(vendor: Vendor) -> Result<Vec<PathBuf>> {
    Ok(Toolchain::find(vendor)?.files())
}

/// The HIP runtime that is used for AMD GPUs, unless the process has loaded another.
///
/// # Errors
///
/// If it is not found. The message says where it was looked for.
pub fn hip_runtime_file() -> Result<PathBuf> {
    let search = Search::rocm();
    search.find(&["amdhip64"]).ok_or_else(|| error!(NoDevice, "{}", search.not_found("amdhip64")))
}
