//! AMD code objects: the metadata note, and the kernel descriptors.

use std::collections::HashMap;

use object::read::elf::SectionHeader;
use object::{Object, ObjectSection, ObjectSymbol};
use rmpv::Value;

use super::elf::{File, Symbol};
use super::resources::{Argument, Hardware, Resources, demangle};
use super::{Signatures, damaged, processors};
use crate::error::{Error, Result, bail, error};
use crate::target::{Target, Vendor};

/// Each note's MessagePack map. Code that was linked from several objects has a note from each.
pub(super) fn metadata(file: &File) -> Result<Vec<Value>> {
    const NT_AMDGPU_METADATA: u32 = 32;
    let endian = file.endian();
    let mut maps = Vec::new();
    for section in file.elf_section_table().iter() {
        let Some(mut notes) = section.notes(endian, file.data()).map_err(damaged)? else { continue };
        while let Some(note) = notes.next().map_err(damaged)? {
            if note.name() == b"AMDGPU" && note.n_type(endian).0 == NT_AMDGPU_METADATA {
                maps.push(rmpv::decode::read_value_with_max_depth(&mut note.desc(), 128).map_err(damaged)?);
            }
        }
        // Sections can overlap, so reading on could take the square of the file's size.
        if !maps.is_empty() {
            return Ok(maps);
        }
    }
    bail!(InvalidCodeObject, "the code object has no metadata note; assembly needs an `.amdgpu_metadata` block")
}

/// The header decides. For a processor newer than hipkern, the metadata does. Assembly often names no target
/// there, and is then taken to be for `presumed`, if that is as new.
pub(super) fn target(file: &File, presumed: Option<&Target>) -> Result<Target> {
    let metadata = metadata(file)?;
    let in_header = processors::target_id(file.data()).and_then(|id| id.parse().ok());
    let in_metadata = || metadata.iter().find_map(|map| map["amdhsa.target"].as_str()?.parse().ok());
    let is_as_new = |target: &&Target| target.vendor() == Vendor::Amd && !processors::is_listed(target.processor());
    let named = in_header.or_else(in_metadata).filter(|target: &Target| target.vendor() == Vendor::Amd);
    named.or_else(|| presumed.filter(is_as_new).cloned()).ok_or_else(|| {
        error!(
            InvalidCodeObject,
            "the code object is for a processor that hipkern does not know; name that in its `amdhsa.target`"
        )
    })
}

/// Each kernel's map.
fn described(metadata: &[Value]) -> Result<impl Iterator<Item = &Value>> {
    let mut lists = metadata.iter().filter_map(|map| map["amdhsa.kernels"].as_array()).peekable();
    lists.peek().ok_or_else(|| unreadable("amdhsa.kernels"))?;
    Ok(lists.flatten())
}

pub(super) fn kernels(file: &File, target: &Target) -> Result<Vec<Resources>> {
    let descriptors = file.dynamic_symbols().filter_map(|symbol| Some((symbol.name().ok()?, symbol))).collect();
    described(&metadata(file)?)?.map(|kernel| one(file, &descriptors, kernel, target)).collect()
}

/// It reads no more than a launch needs, so that a key which has changed does not stand in the way of one.
pub(super) fn signatures(file: &File) -> Result<Signatures> {
    let signature = |kernel: &Value| Some((kernel[".name"].as_str()?.to_owned(), arguments(kernel)));
    Ok(described(&metadata(file)?)?.filter_map(signature).collect())
}

fn unreadable(key: &str) -> Error {
    error!(
        InvalidCodeObject,
        "the code object's metadata has no `{key}` in a form that hipkern knows; add it, or use a later hipkern"
    )
}

fn number(map: &Value, key: &str) -> Result<u32> {
    map[key].as_u64().and_then(|number| number.try_into().ok()).ok_or_else(|| unreadable(key))
}

fn text<'a>(map: &'a Value, key: &str) -> Result<&'a str> {
    map[key].as_str().ok_or_else(|| unreadable(key))
}

/// The maps of a kernel's parameters, with those that the runtime fills in.
fn parameters(kernel: &Value) -> impl Iterator<Item = &Value> {
    kernel[".args"].as_array().into_iter().flatten()
}

fn arguments(kernel: &Value) -> Result<Vec<Argument>> {
    let mut found = Vec::new();
    for parameter in parameters(kernel) {
        let pointer = match text(parameter, ".value_kind")? {
            kind if kind.starts_with("hidden_") => continue,
            "by_value" => Some(false),
            "global_buffer" | "dynamic_shared_pointer" => Some(true),
            _ => None,
        };
        found.push(Argument { offset: number(parameter, ".offset")?, size: number(parameter, ".size")?, pointer });
    }
    Ok(found)
}

fn one(file: &File, descriptors: &HashMap<&str, Symbol>, kernel: &Value, target: &Target) -> Result<Resources> {
    let symbol = text(kernel, ".name")?;
    let calls_host = |parameter: &Value| parameter[".value_kind"].as_str() == Some("hidden_hostcall_buffer");
    let mut resources = Resources {
        name: demangle(symbol),
        symbol: symbol.to_owned(),
        target: target.clone(),
        arguments: arguments(kernel)?,
        vgprs: number(kernel, ".vgpr_count")?,
        agprs: number(kernel, ".agpr_count").ok(),
        sgprs: number(kernel, ".sgpr_count").ok(),
        vgpr_spills: Some(number(kernel, ".vgpr_spill_count").unwrap_or(0)),
        sgpr_spills: Some(number(kernel, ".sgpr_spill_count").unwrap_or(0)),
        shared_bytes: number(kernel, ".group_segment_fixed_size")?,
        scratch_bytes: number(kernel, ".private_segment_fixed_size")?,
        dynamic_stack: kernel[".uses_dynamic_stack"].as_bool().unwrap_or(false),
        wave_size: number(kernel, ".wavefront_size")?,
        max_block: number(kernel, ".max_flat_workgroup_size")?,
        waves: None,
        needs_pcie_atomics: parameters(kernel).any(calls_host),
        float_cas_loop: None,
    };
    let paired = kernel[".symbol"].as_str().and_then(|name| uses_paired_units(file, descriptors.get(name)?));
    resources.waves = Hardware::amd(target.processor(), resources.wave_size, paired.unwrap_or(true))
        .map(|hardware| hardware.waves(&resources));
    Ok(resources)
}

/// Whether a block may spread over a pair of compute units: `WGP_MODE` in the kernel's descriptor.
fn uses_paired_units(file: &File, descriptor: &Symbol) -> Option<bool> {
    const PGM_RSRC1: u64 = 48;
    let section = file.section_by_index(descriptor.section_index()?).ok()?;
    let word = section.data_range(descriptor.address().checked_add(PGM_RSRC1)?, 4).ok()??;
    Some(u32::from_le_bytes(word.try_into().ok()?) >> 29 & 1 == 1)
}
