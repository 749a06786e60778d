//! What the checker knows of a loaded program: where its lines, variables and shared arrays are.

use std::ops::Range;

use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};

use crate::error::Location;
use crate::object::{CodeObject, elf};
use crate::program::SourceMap;
use crate::target::cpu::{DYNAMIC_SHARED, SITE_PREFIX};

pub(in crate::driver::cpu) struct Layout {
    pub(super) base: u64,
    /// By address: where a line's code starts, the line, and its invented file in hexadecimal.
    lines: Vec<(u64, u32, String)>,
    map: SourceMap,
    pub(super) constants: Vec<Range<u64>>,
    pub(super) variables: Vec<(Range<u64>, Option<String>)>,
    /// The offset from the thread-local anchor, the size unless the launch gives it, and the name.
    pub(super) shared: Vec<(u64, Option<u64>, Option<String>)>,
    /// The offsets of the flags by which the compiler constructs a shared array once. GPUs have none.
    pub(super) guards: Vec<u64>,
}

impl Layout {
    /// `None` unless the code is checked. `file` is that of `code`, which is loaded at `base`.
    pub fn read(code: &CodeObject, file: &elf::File, base: u64) -> Option<Self> {
        let anchor = file.symbol_by_name("hipkern_check_anchor")?.address();
        let loaded = |start: u64, size: u64| base.wrapping_add(start)..base.wrapping_add(start + size);
        let is_constant = |section: &object::read::elf::ElfSection64<_>| {
            matches!(section.kind(), SectionKind::ReadOnlyData | SectionKind::ReadOnlyString)
                || section.name() == Ok(".data.rel.ro")
        };
        let constants = file.sections().filter(is_constant).map(|section| loaded(section.address(), section.size()));

        let (mut lines, mut variables, mut shared) = (Vec::new(), Vec::new(), Vec::new());
        let mut guards = Vec::new();
        for symbol in file.symbols() {
            let (name, address, size) = (symbol.name().unwrap_or_default(), symbol.address(), symbol.size());
            if let Some(&[serial, line, file]) =
                name.strip_prefix(SITE_PREFIX).map(|rest| rest.split('.').collect::<Vec<_>>()).as_deref()
            {
                lines.push((address, serial.parse().unwrap_or(0u64), line.parse().unwrap_or(0), file.to_owned()));
            } else if symbol.kind() == SymbolKind::Data && size > 0 {
                variables.push((loaded(address, size), source_name(name)));
            } else if symbol.kind() == SymbolKind::Tls && (name.starts_with("_ZGV") || name == "__tls_guard") {
                guards.push(address.wrapping_sub(anchor));
            } else if symbol.kind() == SymbolKind::Tls && size > 0 && !name.starts_with("hipkern_check_") {
                let fixed = name != DYNAMIC_SHARED;
                shared.push((address.wrapping_sub(anchor), fixed.then_some(size), source_name(name)));
            }
        }
        lines.sort();
        Some(Self {
            base,
            lines: lines.into_iter().map(|(address, _, line, file)| (address, line, file)).collect(),
            map: code.program.as_ref().map(|program| program.map.clone()).unwrap_or_default(),
            constants: constants.collect(),
            variables,
            shared,
            guards,
        })
    }

    /// The invented file and the line of a site, which is a quarter of a call's return address.
    pub(super) fn line(&self, site: u32) -> Option<(&str, u32)> {
        let after = self.lines.partition_point(|(address, ..)| *address < 4 * u64::from(site));
        let (_, line, file) = self.lines.get(after.checked_sub(1)?)?;
        (*line > 0).then_some((file, *line))
    }

    pub(super) fn locate(&self, site: u32) -> Option<Location> {
        let (file, line) = self.line(site)?;
        let byte = |at: usize| u8::from_str_radix(file.get(at..at + 2)?, 16).ok();
        let file: Vec<u8> = (0..file.len()).step_by(2).map(byte).collect::<Option<_>>()?;
        Some(self.map.locate(&String::from_utf8_lossy(&file), line, 0, []))
    }
}

/// The last identifier of a symbol such as `_ZZ6kernelE4tile_0`, unless hipkern chose it.
fn source_name(symbol: &str) -> Option<String> {
    let Some(mangled) = symbol.strip_prefix("_Z") else {
        return (!symbol.starts_with("hipkern_")).then(|| symbol.to_owned());
    };
    let ends_it = |start: usize| {
        let rest = mangled.get(start..)?;
        let name = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let (name, after) = name.split_at_checked(rest[..rest.len() - name.len()].parse().ok()?)?;
        (after == "E" || after.is_empty() || after.strip_prefix('_')?.parse::<u32>().is_ok()).then_some(name)
    };
    let name = (0..mangled.len()).rev().filter_map(ends_it).find(|name| !name.is_empty());
    name.filter(|_| !mangled.starts_with("ZN2rs")).map(String::from)
}

#[test]
fn variables_get_their_names_in_the_source() {
    let names = ["table", "_ZZ1kE4tile", "_ZZ1kPfE2s1_0", "_ZN2ns5countE", "_ZL4sums", "hipkern_x"].map(source_name);
    assert_eq!(
        names.each_ref().map(|name| name.as_deref().unwrap_or("")),
        ["table", "tile", "s1", "count", "sums", ""]
    );
}
