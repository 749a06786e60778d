//! clang's offload bundles, which `hipcc --genco` writes.

use super::damaged;
use crate::error::{Result, bail};
use crate::wire::Wire;

/// The GPU images in a bundle, or `bytes` themselves if they are no bundle.
pub(crate) fn images(bytes: &[u8]) -> Result<Vec<&[u8]>> {
    if bytes.starts_with(b"CCOB") {
        bail!(InvalidCodeObject, "the offload bundle is compressed; build it with `--no-offload-compress`");
    }
    match bytes.strip_prefix(b"__CLANG_OFFLOAD_BUNDLE__") {
        Some(table) => read_table(table, bytes).ok_or_else(|| damaged("the bundle's table points past its end")),
        None => Ok(vec![bytes]),
    }
}

/// The table is a count, then an offset, a size and an id for each image.
fn read_table<'a>(mut table: &[u8], bytes: &'a [u8]) -> Option<Vec<&'a [u8]>> {
    let mut images = Vec::new();
    for _ in 0..u64::take(&mut table)? {
        let ((offset, size), id) = <((u64, u64), String)>::take(&mut table)?;
        let image = bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(size).ok()?)?;
        if id.contains("-amdhsa-") && !id.contains("generic") && !id.contains("spirv") {
            images.push(image);
        }
    }
    Some(images)
}
