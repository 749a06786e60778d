//! Takes prebuilt code out of whatever it comes in.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::unpack::{Codec, Unpacker};
use super::{CodeObject, Origin, bundle, damaged, elf, fatbin, ptx, serves};
use crate::error::{Result, bail};
use crate::target::Target;

/// The code for one target in a bundle or a fat binary.
pub(super) struct Image<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// The target that the container's table gives it.
    pub label: Option<Target>,
    pub is_ptx: bool,
    /// How it is compressed, and its size without that.
    pub packing: Option<(Codec, u64)>,
}

impl<'a> Image<'a> {
    pub fn plain(bytes: &'a [u8], label: Option<Target>) -> Self {
        Self { bytes: bytes.into(), label, is_ptx: false, packing: None }
    }

    fn open(self, unpacker: &mut Unpacker) -> Result<CodeObject> {
        match self.packing {
            Some((codec, size)) => bare(&unpacker.unpack(codec, &self.bytes, size)?, self.label.as_ref()),
            None => bare(&self.bytes, self.label.as_ref()),
        }
    }
}

/// The number of `width` bytes at `at`.
pub(super) fn little_endian(bytes: &[u8], at: usize, width: usize) -> Option<u64> {
    Some(bytes.get(at..)?.get(..width)?.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte)))
}

/// An ELF file or PTX.
fn bare(bytes: &[u8], presumed: Option<&Target>) -> Result<CodeObject> {
    let (bytes, target) = match ptx::text_of(bytes) {
        Some(text) => (text, ptx::parse(text)?.target),
        None => (bytes, elf::target_of(bytes, presumed)?),
    };
    Ok(CodeObject::new(bytes, target, Origin::Prebuilt, Vec::new()))
}

fn has_magic(bytes: &[u8]) -> bool {
    bundle::has_magic(bytes) || fatbin::has_magic(bytes)
}

/// The images of the container that starts `bytes`, and the bytes that it is known to take.
fn images<'a>(bytes: &'a [u8], unpacker: &mut Unpacker) -> Result<(Vec<Image<'a>>, usize)> {
    match fatbin::has_magic(bytes) {
        true => fatbin::images(bytes).ok_or_else(|| damaged("the fat binary's entries do not fit its size")),
        false => bundle::images(bytes, unpacker),
    }
}

/// The code in `bytes` that suits `device` best. Only that is opened, so what is there for other GPUs cannot spoil it.
pub(super) fn best(bytes: &[u8], device: &Target) -> Result<CodeObject> {
    let mut others = Vec::new();
    if has_magic(bytes) {
        let mut unpacker = Unpacker::default();
        let (mut images, _) = images(bytes, &mut unpacker)?;
        // Machine code goes before PTX, a processor before its family, and a later version before an earlier one.
        let rank = |image: &Image| {
            let label = image.label.as_ref()?;
            let version = label.capability().map(|(version, suffix)| (version, suffix == "a", suffix == "f"));
            Some((!image.is_ptx, !label.is_generic(), version))
        };
        images.sort_by_key(|image| Reverse(rank(image)));
        for image in images {
            if let Some(label) = image.label.as_ref().filter(|label| !serves(label, image.is_ptx, device)) {
                others.push(label.to_string());
                continue;
            }
            match image.open(&mut unpacker)? {
                code if code.runs_on(device) => return Ok(code),
                code => others.push(code.target.to_string()),
            }
        }
    } else {
        match bare(bytes, Some(device))? {
            code if code.runs_on(device) => return Ok(code),
            code => others.push(code.target.to_string()),
        }
    }
    let mut seen = std::collections::HashSet::new();
    others.retain(|name| seen.insert(name.clone()));
    let others = if others.is_empty() { "no GPU".into() } else { others.join(", ") };
    bail!(
        InvalidCodeObject,
        "the code is for {others}, and does not run on {device}; compile it for {}",
        device.processor()
    )
}

/// All code in a file of GPU code, or in the containers that an executable or a library holds.
///
/// An image that cannot be used is an error of its own, beside the others.
pub(crate) fn all(bytes: &[u8]) -> Result<Vec<Result<CodeObject>>> {
    let is_gpu_elf = bytes.starts_with(b"\x7fELF") && matches!(bytes.get(18..20), Some([224 | 190, 0]));
    if is_gpu_elf || ptx::text_of(bytes).is_some() {
        return Ok(vec![bare(bytes, None)]);
    }
    let mut found = Vec::new();
    let mut unpacker = Unpacker::default();
    let mut at = 0;
    while at < bytes.len() {
        let rest = &bytes[at..];
        let may_start = matches!(rest[0], b'_' | b'C' | b'P');
        if may_start && (bundle::starts(rest) || fatbin::starts(rest) || (at == 0 && has_magic(rest))) {
            let (images, length) = images(rest, &mut unpacker)?;
            found.extend(images.into_iter().map(|image| image.open(&mut unpacker)));
            at += length.max(1);
        } else {
            at += 1;
        }
    }
    Ok(found)
}
