//! The metadata note of an AMD code object.

use object::read::elf::SectionHeader;
use rmpv::Value;

use super::elf::File;
use super::{ArgLayout, damaged};
use crate::error::{Result, bail};
use crate::target::Target;

/// The note's MessagePack map.
pub(super) fn metadata(file: &File) -> Result<Value> {
    const NT_AMDGPU_METADATA: u32 = 32;
    let endian = file.endian();
    for section in file.elf_section_table().iter() {
        let Some(mut notes) = section.notes(endian, file.data()).map_err(damaged)? else { continue };
        while let Some(note) = notes.next().map_err(damaged)? {
            if note.name() == b"AMDGPU" && note.n_type(endian).0 == NT_AMDGPU_METADATA {
                return rmpv::decode::read_value_with_max_depth(&mut note.desc(), 32).map_err(damaged);
            }
        }
    }
    bail!(InvalidCodeObject, "the code object has no metadata note; assembly needs an `.amdgpu_metadata` block")
}

pub(super) fn target(metadata: &Value) -> Result<Target> {
    match metadata["amdhsa.target"].as_str() {
        Some(id) => id.parse().map_err(|why| damaged(format!("its target cannot be used: {why}"))),
        None => bail!(InvalidCodeObject, "the code object names no `amdhsa.target`; build it as version 4 or later"),
    }
}

pub(super) fn kernel_layouts(metadata: &Value) -> Option<Vec<(String, Vec<ArgLayout>)>> {
    let layout = |kernel: &Value| {
        let mut layouts = Vec::new();
        for arg in kernel[".args"].as_array().into_iter().flatten() {
            let kind = arg[".value_kind"].as_str()?;
            if !kind.starts_with("hidden_") {
                layouts.push(ArgLayout { size: arg[".size"].as_u64()?, pointer: Some(kind != "by_value") });
            }
        }
        Some((kernel[".name"].as_str()?.to_owned(), layouts))
    };
    metadata["amdhsa.kernels"].as_array()?.iter().map(layout).collect()
}
