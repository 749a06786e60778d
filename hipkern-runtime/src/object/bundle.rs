//! clang's offload bundles, which `hipcc --genco` writes and hipcc puts into libraries.

use std::borrow::Cow;

use super::container::{Image, little_endian};
use super::damaged;
use super::unpack::{Codec, Unpacker};
use crate::error::{Result, bail};

const PLAIN: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED: &[u8] = b"CCOB";

pub(super) fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(PLAIN) || bytes.starts_with(COMPRESSED)
}

/// Whether a bundle starts here, amid other data. A magic alone also stands in the code that reads it.
pub(super) fn starts(bytes: &[u8]) -> bool {
    if let Some(table) = bytes.strip_prefix(PLAIN) {
        let first_id = table.get(32..).unwrap_or_default();
        return ["host-", "hip", "openmp-"].iter().any(|kind| first_id.starts_with(kind.as_bytes()));
    }
    match bytes.strip_prefix(COMPRESSED) {
        Some([1..=255, 0, 0, 0, rest @ ..]) => [12, 16, 24].iter().any(|at| rest.get(*at) == Some(&0x78)),
        Some([1..=255, 0, 1, 0, rest @ ..]) => rest.windows(4).take(64).any(|word| word == b"\x28\xb5\x2f\xfd"),
        _ => false,
    }
}

/// The images for AMD's GPUs in the bundle that starts `bytes`, and the bytes that it is known to take.
pub(super) fn images<'a>(bytes: &'a [u8], unpacker: &mut Unpacker) -> Result<(Vec<Image<'a>>, usize)> {
    let plain = |bytes| read_table(bytes).ok_or_else(|| damaged("the bundle's table does not fit its size"));
    if !bytes.starts_with(COMPRESSED) {
        return plain(bytes);
    }
    let (unpacked, length) = unpack(bytes, unpacker)?;
    let (images, _) = read_table(&unpacked).ok_or_else(|| damaged("what is compressed is no whole bundle"))?;
    let own = |image: Image| Image { bytes: Cow::Owned(image.bytes.into_owned()), ..image };
    Ok((images.into_iter().map(own).collect(), length))
}

/// The header is the magic, a version and a codec, the sizes with and without compression, and a hash.
fn unpack(bytes: &[u8], unpacker: &mut Unpacker) -> Result<(Vec<u8>, usize)> {
    let field = |at, width| little_endian(bytes, at, width).ok_or_else(|| damaged("the compressed bundle ends early"));
    let (start, total, size) = match field(4, 2)? {
        1 => (20, None, field(8, 4)?),
        2 => (24, Some(field(8, 4)?), field(12, 4)?),
        3 => (32, Some(field(8, 8)?), field(16, 8)?),
        version => bail!(
            InvalidCodeObject,
            "the compressed bundle is of version {version}, and hipkern reads 1 to 3; build it with `--no-offload-compress`"
        ),
    };
    let codec = match field(6, 2)? {
        0 => Codec::Zlib,
        1 => Codec::Zstd,
        codec => bail!(
            InvalidCodeObject,
            "the bundle is compressed with codec {codec}, not zlib or zstd; build it with `--no-offload-compress`"
        ),
    };
    let total = total.map(|total| usize::try_from(total).unwrap_or(usize::MAX));
    let packed = bytes.get(start..total.unwrap_or(bytes.len()));
    let packed = packed.ok_or_else(|| damaged("the compressed bundle is not of the size that it states"))?;
    Ok((unpacker.unpack(codec, packed, size)?, total.unwrap_or(start)))
}

/// The table is a count, then an offset, a size and an id for each image.
fn read_table(bytes: &[u8]) -> Option<(Vec<Image<'_>>, usize)> {
    let number = |at| usize::try_from(little_endian(bytes, at, 8)?).ok();
    let mut images = Vec::new();
    let mut row = PLAIN.len() + 8;
    let mut end = 0;
    let mut total = 0;
    for _ in 0..number(PLAIN.len()).filter(|_| bytes.starts_with(PLAIN))? {
        let offset = number(row)?;
        let image = bytes.get(offset..)?.get(..number(row + 8)?)?;
        let id = str::from_utf8(bytes.get(row + 24..)?.get(..number(row + 16)?)?).ok()?;
        row += 24 + id.len();
        end = end.max(row).max(offset + image.len());
        // Each is copied, so images that overlap could fill any memory.
        total += image.len();
        if total > end {
            return None;
        }
        if id.contains("-amdhsa-") && !id.contains("spirv") && !image.is_empty() {
            images.push(Image::plain(image, id.parse().ok()));
        }
    }
    Some((images, end))
}
