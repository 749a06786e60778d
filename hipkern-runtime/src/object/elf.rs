//! What all three kinds of code have in common: they are 64-bit ELF files.

use object::read::elf::{ElfFile64, ElfSymbol64};
use object::{
    Endianness, Object, ObjectSection, ObjectSegment, ObjectSymbol, ObjectSymbolTable, RelocationTarget, SymbolKind,
};

use super::{amd, cubin, damaged};
use crate::error::{Result, bail};
use crate::target::Target;

pub(crate) type File<'a> = ElfFile64<'a, Endianness>;
pub(super) type Symbol<'a> = ElfSymbol64<'a, 'a, Endianness>;

/// Parses an ELF file, and checks that its tables point inside it.
///
/// Drivers are given no length, and trust those tables.
pub(crate) fn parse(bytes: &[u8]) -> Result<File<'_>> {
    if !bytes.starts_with(b"\x7fELF") {
        bail!(
            InvalidCodeObject,
            "this is not a code object; make one with `hipcc --genco`, or `nvcc` with `-cubin`, `-fatbin` or `-ptx`"
        );
    }
    let file = File::parse(bytes).map_err(damaged)?;
    file.sections().try_for_each(|section| section.name_bytes().and(section.data()).map(drop)).map_err(damaged)?;
    file.segments().try_for_each(|segment| segment.data().map(drop)).map_err(damaged)?;
    let mut symbols = file.symbols().chain(file.dynamic_symbols());
    symbols.try_for_each(|symbol| symbol.name_bytes().map(drop)).map_err(damaged)?;
    Ok(file)
}

/// The GPU that `bytes` were compiled for. `presumed` serves where they do not say it in a way that hipkern knows.
pub(super) fn target_of(bytes: &[u8], presumed: Option<&Target>) -> Result<Target> {
    const AMDGPU: u16 = 224;
    const CUDA: u16 = 190;
    let file = parse(bytes)?;
    let (kind, machine) = (u16::from_le_bytes([bytes[16], bytes[17]]), u16::from_le_bytes([bytes[18], bytes[19]]));
    match machine {
        AMDGPU | CUDA if kind == 1 => bail!(InvalidCodeObject, "the code is relocatable; link it first"),
        AMDGPU => amd::target(&file, presumed),
        CUDA => cubin::target(&file),
        _ => bail!(InvalidCodeObject, "this ELF file is not GPU code; make a code object with `hipcc --genco`"),
    }
}

pub(crate) fn has_symbol(bytes: &[u8], name: &str) -> bool {
    File::parse(bytes).is_ok_and(|file| file.symbol_by_name(name).is_some())
}

/// The function that the variable `pointer` is initialised to point to.
pub(crate) fn pointee(bytes: &[u8], pointer: &str) -> Option<String> {
    let file = parse(bytes).ok()?;
    let address = file.symbol_by_name(pointer)?.address();
    let (_, relocation) = file.dynamic_relocations()?.find(|(at, _)| *at == address)?;
    let function = match relocation.target() {
        RelocationTarget::Symbol(index) => file.dynamic_symbol_table()?.symbol_by_index(index).ok(),
        _ => file
            .symbols()
            .find(|symbol| symbol.kind() == SymbolKind::Text && symbol.address() == relocation.addend() as u64),
    };
    Some(function?.name().ok()?.to_owned())
}

/// The bytes that the variable `symbol` starts out with.
pub(crate) fn data_of<'a>(bytes: &'a [u8], symbol: &str) -> Option<&'a [u8]> {
    let file = parse(bytes).ok()?;
    let symbol = file.symbol_by_name(symbol)?;
    file.section_by_index(symbol.section_index()?).ok()?.data_range(symbol.address(), symbol.size()).ok()?
}
