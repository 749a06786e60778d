//! The files on this machine that hipkern would use.

use std::path::PathBuf;

use crate::compile::toolchain::Toolchain;
use crate::error::{Result, error};
use crate::locate::{HIP, Installation, Search};
use crate::target::Vendor;

/// The files of the vendor's compiler: the library or the program first, then those that it loads.
///
/// # Errors
///
/// If it is not found. The message says where it was looked for.
pub fn compiler_files(vendor: Vendor) -> Result<Vec<PathBuf>> {
    Ok(Toolchain::find(vendor)?.files())
}

/// The HIP runtime that is used for AMD GPUs: the one that the process has loaded, if it has.
///
/// # Errors
///
/// If it is not found. The message says where it was looked for.
pub fn hip_runtime_file() -> Result<PathBuf> {
    let search = Search::rocm();
    search.find(&[HIP]).ok_or_else(|| error!(NoDevice, "{}", search.not_found(HIP)))
}

/// The folders in which the search finds the vendor's compiler or the HIP runtime, best first. Each of
/// [`compiler_files`] and [`hip_runtime_file`] is from the first that has it. The CPU has none.
pub fn installations(vendor: Vendor) -> Vec<Installation> {
    match vendor {
        Vendor::Amd => Search::rocm().installations(&["hiprtc", HIP]),
        Vendor::Nvidia => Search::cuda().installations(&["nvrtc"]),
        Vendor::Cpu => Vec::new(),
    }
}
