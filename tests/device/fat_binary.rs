//! Writes CUDA fat binaries, so that a test needs no nvcc.

use std::io::Cursor;

use ruzstd::encoding::{CompressionLevel, compress_to_vec};

/// nvcc takes zstd from CUDA 13 on, and LZ4 before that. clang takes zstd or zlib.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Codec {
    Plain,
    Zlib,
    Lz4,
    Zstd,
}

impl Codec {
    pub const ALL: [Self; 4] = [Self::Plain, Self::Zlib, Self::Lz4, Self::Zstd];

    pub fn pack(self, bytes: &[u8]) -> Vec<u8> {
        match self {
            Self::Plain => bytes.to_vec(),
            Self::Zlib => miniz_oxide::deflate::compress_to_vec_zlib(bytes, 6),
            Self::Lz4 => lz4_flex::block::compress(bytes),
            Self::Zstd => compress_to_vec(Cursor::new(bytes), CompressionLevel::Fastest),
        }
    }
}

/// Each entry is an arch such as `sm_90a`, and a cubin or PTX.
pub fn fat_binary(entries: &[(&str, &[u8])], codec: Codec) -> Vec<u8> {
    let mut body = Vec::new();
    for (arch, code) in entries {
        let packed = codec.pack(code);
        let padded = packed.len().next_multiple_of(8);
        let kind = if code.starts_with(b"\x7fELF") { 2 } else { 1 };
        let version = arch[3..].trim_end_matches(['a', 'f']).parse().unwrap();
        let suffix = [('a', 0x10_0000), ('f', 0x20_0000)].into_iter().find(|(letter, _)| arch.ends_with(*letter));
        let flags = 0x11 | [0, 0x1000, 0x2000, 0x8000][codec as usize] | suffix.map_or(0, |(_, bit)| bit);
        let mut header = [0; 64];
        for (at, number) in
            [(0, kind), (4, 64), (8, padded), (16, packed.len()), (28, version), (40, flags), (56, code.len())]
        {
            header[at..at + 4].copy_from_slice(&(number as u32).to_le_bytes());
        }
        body.extend(header);
        body.extend(&packed);
        body.resize(body.len() + padded - packed.len(), 0);
    }
    [b"\x50\xed\x55\xba\x01\x00\x10\x00", &(body.len() as u64).to_le_bytes()[..], &body].concat()
}
