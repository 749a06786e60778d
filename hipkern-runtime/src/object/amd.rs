//! AMD code objects: the metadata note, and the kernel descriptors.

use object::read::elf::SectionHeader;
use object::{Object, ObjectSection, ObjectSymbol};
use rmpv::Value;

use super::elf::File;
use super::resources::{Argument, Hardware, Resources, demangle};
use super::{damaged, processors};
use crate::error::{Result, bail, error};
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

/// The header decides. Assembly often names no target in its metadata, which serves for a processor newer than hipkern.
pub(super) fn target(file: &File, metadata: &Value) -> Result<Target> {
    let header = processors::target_id(file.data());
    let Some(id) = header.as_deref().or(metadata["amdhsa.target"].as_str()) else {
        bail!(
            InvalidCodeObject,
            "the code object is for a processor that hipkern does not know; name that in its `amdhsa.target`"
        );
    };
    id.parse().map_err(|why| error!(InvalidCodeObject, "the code object's target cannot be used: {why}"))
}

pub(super) fn kernels(file: &File, metadata: &Value, target: &Target) -> Option<Vec<Resources>> {
    metadata["amdhsa.kernels"].as_array()?.iter().map(|kernel| one(file, kernel, target)).collect()
}

fn number(map: &Value, key: &str) -> Option<u32> {
    map[key].as_u64()?.try_into().ok()
}

fn one(file: &File, kernel: &Value, target: &Target) -> Option<Resources> {
    let (mut arguments, mut needs_pcie_atomics) = (Vec::new(), false);
    for arg in kernel[".args"].as_array().into_iter().flatten() {
        let kind = arg[".value_kind"].as_str()?;
        needs_pcie_atomics |= kind == "hidden_hostcall_buffer";
        if !kind.starts_with("hidden_") {
            let (offset, size) = (number(arg, ".offset")?, number(arg, ".size")?);
            arguments.push(Argument { offset, size, pointer: Some(kind != "by_value") });
        }
    }
    let symbol = kernel[".name"].as_str()?;
    let mut resources = Resources {
        name: demangle(symbol),
        symbol: symbol.to_owned(),
        target: target.clone(),
        arguments,
        vgprs: number(kernel, ".vgpr_count")?,
        agprs: number(kernel, ".agpr_count"),
        sgprs: Some(number(kernel, ".sgpr_count")?),
        vgpr_spills: number(kernel, ".vgpr_spill_count").or(Some(0)),
        sgpr_spills: number(kernel, ".sgpr_spill_count").or(Some(0)),
        shared_bytes: number(kernel, ".group_segment_fixed_size")?,
        scratch_bytes: number(kernel, ".private_segment_fixed_size")?,
        dynamic_stack: kernel[".uses_dynamic_stack"].as_bool().unwrap_or(false),
        wave_size: number(kernel, ".wavefront_size")?,
        max_block: number(kernel, ".max_flat_workgroup_size")?,
        waves: None,
        needs_pcie_atomics,
        float_cas_loop: None,
    };
    let paired = kernel[".symbol"].as_str().and_then(|descriptor| uses_paired_units(file, descriptor));
    resources.waves = Hardware::amd(target.processor(), resources.wave_size, paired.unwrap_or(true))
        .map(|hardware| hardware.waves(&resources));
    Some(resources)
}

/// Whether a block may spread over a pair of compute units: `WGP_MODE` in the kernel's descriptor.
fn uses_paired_units(file: &File, descriptor: &str) -> Option<bool> {
    const PGM_RSRC1: u64 = 48;
    let symbol = file.dynamic_symbols().find(|symbol| symbol.name() == Ok(descriptor))?;
    let section = file.section_by_index(symbol.section_index()?).ok()?;
    let word = section.data_range(symbol.address().checked_add(PGM_RSRC1)?, 4).ok()??;
    Some(u32::from_le_bytes(word.try_into().ok()?) >> 29 & 1 == 1)
}
