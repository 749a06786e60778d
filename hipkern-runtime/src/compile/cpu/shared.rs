//! Counts the static shared memory of each kernel: the thread-local variables that its entry can reach.

use std::collections::HashSet;
use std::fmt::Write;

use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};

use crate::object::elf;
use crate::program::ENTRY_PREFIX;
use crate::target::cpu::shared_size;

/// Assembly that gives each entry of `object` a symbol whose value is that number of bytes.
///
/// Each function and variable must have a section of its own.
pub(super) fn sizes(object: &elf::File) -> String {
    let mut assembly = String::new();
    for entry in object.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text) {
        let Some(name) = entry.name().ok().filter(|name| name.starts_with(ENTRY_PREFIX) && !name.contains('.')) else {
            continue;
        };
        let mut seen = HashSet::new();
        let mut pending = vec![entry];
        let mut bytes = 0;
        while let Some(symbol) = pending.pop() {
            let Some(section) = symbol.section_index().filter(|index| seen.insert(*index)) else { continue };
            let Ok(section) = object.section_by_index(section) else { continue };
            if symbol.kind() == SymbolKind::Tls && is_users(symbol.name().unwrap_or_default()) {
                bytes += symbol.size();
            }
            pending.extend(section.relocations().filter_map(|(_, relocation)| match relocation.target() {
                RelocationTarget::Symbol(index) => object.symbol_by_index(index).ok(),
                _ => None,
            }));
        }
        if bytes > 0 {
            _ = writeln!(assembly, ".globl {0}\n.set {0}, {bytes}", shared_size(name));
        }
    }
    assembly
}

/// The executor and the checker have thread-local variables too.
fn is_users(symbol: &str) -> bool {
    !["hipkern_", "_ZN7hipkern"].iter().any(|start| symbol.starts_with(start))
        && !["_ZL9threadIdx", "_ZL8blockIdx", "_ZL8blockDim", "_ZL7gridDim"].contains(&symbol)
}
