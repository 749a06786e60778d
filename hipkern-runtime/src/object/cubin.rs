//! NVIDIA's cubin files: their target, and their attribute sections.

use object::{Object, ObjectSection, ObjectSymbol};

use super::damaged;
use super::elf::File;
use super::resources::{Argument, Hardware, Resources, demangle};
use crate::error::Result;
use crate::target::Target;

const MAX_THREADS: u8 = 0x05;
const STACK_SIZE: u8 = 0x12;
const PARAMETER: u8 = 0x17;
const REGISTERS: u8 = 0x2f;
const LARGE_PARAMETER: u8 = 0x45;

/// The bit of `st_other` that tells a kernel from a device function.
const IS_KERNEL: u8 = 0x10;
/// From sm_90 on, a kernel's section of shared memory starts with the system's part.
const SYSTEM_SHARED_BYTES: u32 = 1024;

pub(super) fn target(file: &File) -> Result<Target> {
    const IS_SPECIFIC: u8 = 0x09;
    // The architecture is a byte of `e_flags`, and a bit stands for the `a` of `sm_90a`. Version 8 of the ABI swapped them.
    let header = file.data();
    let (number, flags) = if header[8] >= 8 { (header[49], header[48]) } else { (header[48], header[49]) };
    // From CUDA 13 on, an attribute has the place of that bit.
    let says_specific = |(tag, words): &(u8, Vec<u32>)| *tag == IS_SPECIFIC && words[..] == [1];
    let is_specific = flags & 8 != 0 || attributes(file, ".nv.compat").iter().flatten().any(says_specific);
    format!("sm_{number}{}", if is_specific { "a" } else { "" }).parse().map_err(damaged)
}

pub(super) fn kernels(file: &File, target: &Target) -> Option<Vec<Resources>> {
    let (common, capability) = (attributes(file, ".nv.info")?, target.capability()?.0);
    let kernels = file.symbols().filter(|symbol| symbol.elf_symbol().st_other.0 & IS_KERNEL != 0);
    let one = |(index, symbol): (usize, &str)| {
        let of_kernel = |tag| {
            common.iter().find_map(|(found, words)| match words[..] {
                [owner, value] if *found == tag && owner as usize == index => Some(value),
                _ => None,
            })
        };
        let (mut arguments, mut max_block) = (Vec::new(), 1024);
        for (tag, words) in attributes(file, &format!(".nv.info.{symbol}"))? {
            match (tag, &words[..]) {
                (PARAMETER | LARGE_PARAMETER, &[_, place, size]) => {
                    let size = if tag == PARAMETER { size >> 18 } else { size & 0xffff };
                    arguments.push(Argument { offset: place >> 16, size, pointer: None });
                }
                (MAX_THREADS, &[x, y, z]) => max_block = x.saturating_mul(y).saturating_mul(z),
                _ => {}
            }
        }
        arguments.sort_by_key(|argument| argument.offset);
        let shared = file.section_by_name(&format!(".nv.shared.{symbol}")).map_or(0, |section| section.size());
        let system = if capability >= 90 { SYSTEM_SHARED_BYTES } else { 0 };
        let stack = of_kernel(STACK_SIZE).unwrap_or(0);
        let mut resources = Resources {
            name: demangle(symbol),
            symbol: symbol.to_owned(),
            target: target.clone(),
            arguments,
            vgprs: of_kernel(REGISTERS)?,
            agprs: None,
            sgprs: None,
            vgpr_spills: None,
            sgpr_spills: None,
            shared_bytes: u32::try_from(shared).ok()?.saturating_sub(system),
            scratch_bytes: if stack == u32::MAX { 0 } else { stack },
            dynamic_stack: stack == u32::MAX,
            wave_size: 32,
            max_block,
            waves: None,
            needs_pcie_atomics: false,
            float_cas_loop: None,
        };
        // A block must fit the multiprocessor's 65,536 registers, a quarter of them on each SIMD.
        let waves_that_fit = 4 * (512 / resources.vgprs.clamp(1, 255).next_multiple_of(8));
        resources.max_block = max_block.min(32 * waves_that_fit);
        resources.waves = Hardware::nvidia(capability).map(|hardware| hardware.waves(&resources));
        Some(resources)
    };
    kernels.map(|symbol| one((symbol.index().0, symbol.name().ok()?))).collect()
}

/// The tag and the words of each attribute of a section. A small value is one word.
fn attributes(file: &File, section: &str) -> Option<Vec<(u8, Vec<u32>)>> {
    const WITH_VALUE: u8 = 4;
    let mut rest = file.section_by_name(section).map_or(Some(&[][..]), |section| section.data().ok())?;
    let mut found = Vec::new();
    while let Some(&[format, tag, low, high]) = rest.split_off(..4) {
        if format == WITH_VALUE {
            let (words, _) = rest.split_off(..usize::from(u16::from_le_bytes([low, high])))?.as_chunks();
            found.push((tag, words.iter().map(|word| u32::from_le_bytes(*word)).collect()));
        } else {
            found.push((tag, vec![u16::from_le_bytes([low, high]).into()]));
        }
    }
    Some(found)
}
