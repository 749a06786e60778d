//! Unpacks compressed code, and trusts no size that a file states.

use super::damaged;
use crate::error::{Result, bail};

/// The most that is unpacked from one file.
const MOST_BYTES: u64 = 4 << 30;

#[derive(Clone, Copy)]
pub(super) enum Codec {
    Zlib,
    Zstd,
    /// A bare block, with no frame.
    Lz4,
}

impl Codec {
    /// More than the bytes that one byte can stand for.
    fn best_ratio(self) -> u64 {
        match self {
            Self::Zlib => 1 << 11,
            Self::Zstd => 1 << 15,
            Self::Lz4 => 1 << 8,
        }
    }

    /// How many bytes it has put in `bytes`, unless the data is damaged or has more than `length`.
    #[cfg(feature = "compressed")]
    fn unpack(self, packed: &[u8], length: usize, bytes: &mut Vec<u8>) -> Result<Option<usize>> {
        Ok(match self {
            Self::Zstd => zstd(packed, length as u64, bytes),
            Self::Zlib => {
                bytes.resize(length, 0);
                miniz_oxide::inflate::decompress_slice_iter_to_slice(bytes, [packed].into_iter(), true, false).ok()
            }
            Self::Lz4 => {
                bytes.resize(length, 0);
                lz4_flex::block::decompress_into(packed, bytes).ok()
            }
        })
    }

    #[cfg(not(feature = "compressed"))]
    fn unpack(self, _: &[u8], _: usize, _: &mut Vec<u8>) -> Result<Option<usize>> {
        bail!(
            Unsupported,
            "this code is compressed; turn on hipkern's feature `compressed`, or build it without compression"
        )
    }
}

/// Counts what has been unpacked from one file.
#[derive(Default)]
pub(super) struct Unpacker {
    spent: u64,
}

impl Unpacker {
    /// The `size` bytes that `packed` stands for. With zlib and zstd, anything may follow the stream.
    pub fn unpack(&mut self, codec: Codec, packed: &[u8], size: u64) -> Result<Vec<u8>> {
        if size / codec.best_ratio() > packed.len() as u64 {
            return Err(damaged(format_args!("{} compressed bytes cannot hold {size}", packed.len())));
        }
        self.spent = self.spent.saturating_add(size);
        let mut bytes = Vec::new();
        let length = usize::try_from(size).unwrap_or(usize::MAX);
        if self.spent > MOST_BYTES || bytes.try_reserve_exact(length).is_err() {
            bail!(
                InvalidCodeObject,
                "the compressed code unpacks to at least {} bytes, which is over the limit of {} GiB or does not fit \
                 in memory; build it for fewer archs, or without compression",
                self.spent,
                MOST_BYTES >> 30
            );
        }
        let written = codec.unpack(packed, length, &mut bytes)?;
        match written == Some(length) {
            true => Ok(bytes),
            false => {
                Err(damaged(format_args!("its compressed data does not unpack to the {size} bytes that it states")))
            }
        }
    }
}

/// How many bytes it added, if those are all that the stream has.
#[cfg(feature = "compressed")]
fn zstd(packed: &[u8], size: u64, bytes: &mut Vec<u8>) -> Option<usize> {
    use std::io::Read;

    use ruzstd::decoding::{DEFAULT_MAX_WINDOW_SIZE, StreamingDecoder};

    // clang lets a match reach back over the whole bundle.
    let mut stream = StreamingDecoder::new_with_max_window_size(packed, size.max(DEFAULT_MAX_WINDOW_SIZE)).ok()?;
    let written = stream.by_ref().take(size).read_to_end(bytes).ok()?;
    (stream.read(&mut [0]).ok()? == 0).then_some(written)
}

#[cfg(feature = "compressed")]
#[test]
fn the_limit_holds_for_all_of_a_file_together() {
    let mut unpacker = Unpacker { spent: MOST_BYTES - 3 };
    let packed = b"\x20ab";
    assert_eq!(unpacker.unpack(Codec::Lz4, packed, 2).unwrap(), b"ab");
    assert!(unpacker.unpack(Codec::Lz4, packed, 2).unwrap_err().to_string().contains("limit of 4 GiB"));
}
