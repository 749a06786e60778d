//! The `__device__` and `__constant__` variables in compiled code.

use hipkern_source::is_identifier;
use object::{Object, ObjectSection, ObjectSymbol, SectionIndex, SymbolKind};

use super::{CodeObject, elf, ptx};
use crate::target::Vendor;

/// Each loaded copy of the code has its own.
pub(crate) struct Variable {
    pub symbol: String,
    /// Its name in C++, if it is one that the host can ask for, as `ns::table` is.
    pub name: Option<String>,
    pub bytes: usize,
    /// Whether the code shows that no kernel writes it. Often it does not say.
    pub is_constant: bool,
    /// Whether it starts out with an address in it.
    pub has_addresses: bool,
}

/// How the symbols start that are hipkern's, a compiler's or a linker's.
const NOT_THE_USERS: [&str; 11] = [
    "hipkern_",
    "_ZN7hipkern",
    "__hip_cuid",
    "__oclc_",
    "__nv_",
    "__cudart_",
    "$",
    ".",
    "completed.",
    "__dso_handle",
    "_ZT",
];

impl Variable {
    pub(super) fn new(symbol: &str, bytes: usize, is_constant: bool, has_addresses: bool) -> Self {
        Self { symbol: symbol.to_owned(), name: cpp_name(symbol), bytes, is_constant, has_addresses }
    }
}

fn is_users(symbol: &str) -> bool {
    // The constants of a Rust body are in the namespace `rs::user`.
    !NOT_THE_USERS.iter().any(|start| symbol.starts_with(start)) && !symbol.contains("2rs4user")
}

impl CodeObject {
    /// Whether it defines `symbol`, which may be one of hipkern's.
    pub(crate) fn has_variable(&self, symbol: &str) -> bool {
        match self.is_ptx() {
            true => self.ptx_variables().any(|variable| variable.symbol == symbol),
            false => elf::has_symbol(&self.bytes, symbol),
        }
    }

    fn ptx_variables(&self) -> impl Iterator<Item = Variable> {
        ptx::parse(&self.bytes).into_iter().flat_map(|ptx| ptx.variables)
    }

    /// The user's variables.
    pub(crate) fn variables(&self) -> Vec<Variable> {
        if self.is_ptx() {
            return self.ptx_variables().filter(|variable| is_users(&variable.symbol)).collect();
        }
        let Ok(file) = elf::parse(&self.bytes) else { return Vec::new() };
        let mut found: Vec<Variable> = Vec::new();
        let data = file.symbols().chain(file.dynamic_symbols()).filter(|symbol| symbol.kind() == SymbolKind::Data);
        for symbol in data.filter(|symbol| symbol.size() > 0) {
            let Some(section) = symbol.section_index().and_then(|index| file.section_by_index(index).ok()) else {
                continue;
            };
            let name = symbol.name().unwrap_or_default();
            let is_constant = match section.name().unwrap_or_default() {
                ".data" | ".bss" | ".nv.global" | ".nv.global.init" => false,
                ".nv.constant3" => true,
                // AMD may keep `__constant__` variables beside the kernels' descriptors.
                ".rodata" if symbol.is_global() && !name.ends_with(".kd") => true,
                _ => continue,
            };
            if !is_users(name) || found.iter().any(|other| other.symbol == name) {
                continue;
            }
            let is_visible = symbol.is_global() || self.target.vendor() != Vendor::Amd;
            let has_addresses =
                is_relocated(&file, section.index(), symbol.address()..symbol.address().saturating_add(symbol.size()));
            let variable = Variable::new(name, symbol.size() as usize, is_constant, has_addresses);
            found.push(Variable { name: variable.name.filter(|_| is_visible), ..variable });
        }
        found
    }
}

fn is_relocated(file: &elf::File, section: SectionIndex, range: std::ops::Range<u64>) -> bool {
    // A cubin's relocations are by section, where its addresses start at 0.
    let section = file.section_by_index(section).ok();
    let is_linked = section.as_ref().is_some_and(|section| section.address() != 0);
    let dynamic = file.dynamic_relocations().filter(|_| is_linked).into_iter().flatten();
    dynamic.chain(section.iter().flat_map(|section| section.relocations())).any(|(at, _)| range.contains(&at))
}

/// The name of a variable at namespace scope that is no template.
fn cpp_name(symbol: &str) -> Option<String> {
    let Some(mangled) = symbol.strip_prefix("_Z") else { return is_identifier(symbol).then(|| symbol.to_owned()) };
    let mut rest = mangled.strip_prefix('N')?.strip_suffix('E')?;
    let mut parts = Vec::new();
    while !rest.is_empty() {
        let (length, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let (part, after) = after.split_at_checked(length.parse().ok()?)?;
        parts.push(Some(part).filter(|part| !part.starts_with("_GLOBAL__N") && !part.starts_with("_INTERNAL_"))?);
        rest = after;
    }
    Some(parts.join("::"))
}

#[test]
fn only_plain_variables_have_names() {
    let symbols = ["gain", "_ZN2ns5inner1xE", "_ZL4priv", "_ZZ1kE5local", "_Z2tvIiE", "_ZN12_GLOBAL__N_11xE", "_ZN9éE"];
    assert_eq!(Vec::from_iter(symbols.into_iter().filter_map(cpp_name)), ["gain", "ns::inner::x"]);
}
