//! Finds compiled code in a file.

use crate::compile::{embedded, exported};
use crate::error::{Result, bail};
use crate::object::{CodeObject, container};

/// Code that [`code_in`] found.
///
/// ```
/// let file = b".version 7.0\n.target sm_80\n.address_size 64\n.visible .entry idle() { ret; }";
/// let found = hipkern::inspect::code_in(file)?;
/// assert_eq!(found.len(), 1);
/// assert_eq!(found[0].code.target().processor(), "sm_80");
/// assert_eq!(found[0].name, None); // hipkern did not compile it
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Found {
    /// The inline kernel or the file that it was compiled from, if build.rs embedded it or it was exported.
    pub name: Option<String>,
    /// The code. It has no source.
    pub code: CodeObject,
}

/// All GPU code in a code object, a cubin, PTX, an offload bundle or a fat binary, or all that `build.rs`, hipcc or nvcc
/// embedded in an executable or a library, or all in a file from [`export_cache`](super::export_cache).
///
/// Code that cannot be used, such as what is yet to be linked, is left out with a warning in the log.
///
/// # Errors
///
/// If there is none, or it is damaged, or it unpacks to more than 4 GiB.
pub fn code_in(bytes: &[u8]) -> Result<Vec<Found>> {
    if bytes.starts_with(exported::MAGIC) {
        return Ok(exported::all_in(bytes)?.into_iter().map(|(name, code)| Found { name: Some(name), code }).collect());
    }
    let mut found = Vec::new();
    let mut refusals = Vec::new();
    for image in container::all(bytes)? {
        match image {
            Ok(code) => found.push(Found { name: None, code }),
            Err(why) => refusals.push(why),
        }
    }
    // The magic also stands in the code that reads it, with nothing valid behind it.
    for at in (0..bytes.len()).filter(|&at| bytes[at] == embedded::MAGIC[0]) {
        let records = embedded::read(&bytes[at..]).into_iter().flatten();
        found.extend(records.map(|(name, _, code)| Found { name: Some(name), code }));
    }
    match refusals.first() {
        Some(first) if found.is_empty() => return Err(first.clone()),
        Some(first) => log::warn!("{} of the code objects are left out. The first: {first}", refusals.len()),
        None if found.is_empty() => bail!(
            InvalidCodeObject,
            "it is no code object, and has no embedded kernels; `Precompile` in build.rs embeds them"
        ),
        None => {}
    }
    Ok(found)
}
