//! NVIDIA's cubin files.

use object::{Object, ObjectSection};

use super::elf::File;
use super::{ArgLayout, damaged};
use crate::error::Result;
use crate::target::Target;

/// `bytes` start with a whole ELF header.
pub(super) fn target(bytes: &[u8]) -> Result<Target> {
    // The architecture is a byte of `e_flags`. Version 8 of the ABI moved it up by one.
    let number = bytes[48 + usize::from(bytes[8] >= 8)];
    format!("sm_{number}").parse().map_err(damaged)
}

pub(super) fn kernel_layouts(file: &File) -> Option<Vec<(String, Vec<ArgLayout>)>> {
    let kernels =
        file.sections().filter_map(|section| Some((section.name().ok()?.strip_prefix(".nv.info.")?, section)));
    kernels.map(|(name, section)| Some((name.to_owned(), parameters(section.data().ok()?)?))).collect()
}

/// Reads a list of attributes. Each has a format, a tag and 16 bits, which in one format are the
/// length of a value that follows.
fn parameters(mut attributes: &[u8]) -> Option<Vec<ArgLayout>> {
    const WITH_VALUE: u8 = 4;
    const PARAMETER: u8 = 0x17;
    const LARGE_PARAMETER: u8 = 0x45;
    let mut found = Vec::new();
    while let Some(&[format, tag, low, high]) = attributes.split_off(..4) {
        let length = if format == WITH_VALUE { u16::from_le_bytes([low, high]) } else { 0 };
        if let (PARAMETER | LARGE_PARAMETER, &[_, _, _, _, o0, o1, _, _, s0, s1, s2, s3]) =
            (tag, attributes.split_off(..usize::from(length))?)
        {
            let size = if tag == PARAMETER { u16::from_le_bytes([s2, s3]) >> 2 } else { u16::from_le_bytes([s0, s1]) };
            found.push((u16::from_le_bytes([o0, o1]), size));
        }
    }
    found.sort_unstable();
    Some(found.into_iter().map(|(_, size)| ArgLayout { size: size.into(), pointer: None }).collect())
}
