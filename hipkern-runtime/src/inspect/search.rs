//! Finds compiled code in a file.

use crate::compile::embedded;
use crate::error::{Result, bail};
use crate::object::{CodeObject, Origin, bundle, elf};

/// Code that [`code_in`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Found {
    /// The inline kernel or the file that it was compiled from, if build.rs embedded it.
    pub name: Option<String>,
    /// The code. It has no source.
    pub code: CodeObject,
}

/// All GPU code in a code object, a cubin or an offload bundle, or all that `build.rs` or hipcc
/// embedded in an executable or a library.
///
/// # Errors
///
/// If there is none, or it is damaged.
pub fn code_in(bytes: &[u8]) -> Result<Vec<Found>> {
    let prebuilt = |bytes| -> Result<Vec<Found>> {
        let one = |image| Ok(CodeObject::new(image, elf::target_of(image)?, Origin::Prebuilt, Vec::new()));
        bundle::images(bytes)?.into_iter().map(|image| one(image).map(|code| Found { name: None, code })).collect()
    };
    let is_gpu_code = bytes.starts_with(b"\x7fELF") && matches!(bytes.get(18..20), Some([224 | 190, 0]));
    if is_gpu_code || bytes.starts_with(BUNDLE) || bytes.starts_with(b"CCOB") {
        return prebuilt(bytes);
    }
    let mut found = Vec::new();
    // A magic also stands in the code that reads it, with nothing valid behind it.
    for at in (0..bytes.len()).filter(|&at| bytes[at] == embedded::MAGIC[0] || bytes[at] == BUNDLE[0]) {
        let rest = &bytes[at..];
        if rest.starts_with(BUNDLE) {
            found.extend(prebuilt(rest).unwrap_or_default());
        }
        found
            .extend(embedded::read(rest).into_iter().flatten().map(|(name, _, code)| Found { name: Some(name), code }));
    }
    if found.is_empty() {
        bail!(
            InvalidCodeObject,
            "it is no code object, and has no embedded kernels; `Precompile` in build.rs embeds them"
        );
    }
    Ok(found)
}

const BUNDLE: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
