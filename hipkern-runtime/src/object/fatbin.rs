//! CUDA's fat binaries, which `nvcc -fatbin` writes and nvcc puts into libraries.

use super::container::{Image, little_endian};
use super::unpack::Codec;

const MAGIC: &[u8] = b"\x50\xed\x55\xba";

const PTX: u64 = 1;
const CUBIN: u64 = 2;

/// The least that an entry's header takes.
const ENTRY_BYTES: usize = 64;

/// The bits of an entry's flags that say how it is compressed,
const CODECS: [(u64, Codec); 3] = [(0x1000, Codec::Zlib), (0x2000, Codec::Lz4), (0x8000, Codec::Zstd)];
/// and what the name of its target ends in.
const SUFFIXES: [(u64, &str); 2] = [(0x10_0000, "a"), (0x20_0000, "f")];

pub(super) fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// Whether a fat binary starts here, amid other data: the magic, version 1 and a header of 16 bytes.
pub(super) fn starts(bytes: &[u8]) -> bool {
    bytes.strip_prefix(MAGIC).is_some_and(|rest| rest.starts_with(&[1, 0, 16, 0]))
}

/// The cubins and the PTX in the fat binary that starts `bytes`, and the bytes that it takes.
/// `None` if its sizes do not fit together.
pub(super) fn images(bytes: &[u8]) -> Option<(Vec<Image<'_>>, usize)> {
    let size = |bytes, at, width| usize::try_from(little_endian(bytes, at, width)?).ok();
    let start = size(bytes, 6, 2)?;
    let mut rest = bytes.get(start..)?.get(..size(bytes, 8, 8)?)?;
    let end = start + rest.len();
    let mut images = Vec::new();
    while !rest.is_empty() {
        let header = rest.split_off(..size(rest, 4, 4).filter(|length| *length >= ENTRY_BYTES)?)?;
        let payload = rest.split_off(..size(header, 8, 8)?)?;
        let kind = little_endian(header, 0, 2)?;
        // The other kinds are for NVIDIA's linker.
        if kind != PTX && kind != CUBIN {
            continue;
        }
        let flags = little_endian(header, 40, 8)?;
        let suffix = SUFFIXES.iter().find(|(bit, _)| flags & bit != 0).map_or("", |(_, suffix)| suffix);
        let label = format!("sm_{}{suffix}", little_endian(header, 28, 4)?).parse().ok();
        let mut image = Image { is_ptx: kind == PTX, ..Image::plain(payload, label) };
        if let Some((_, codec)) = CODECS.iter().find(|(bit, _)| flags & bit != 0) {
            image.bytes = payload.get(..size(header, 16, 4)?)?.into();
            image.packing = Some((*codec, little_endian(header, 56, 8)?));
        }
        images.push(image);
    }
    Some((images, end))
}
