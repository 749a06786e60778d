//! comgr's disassembler, one instruction at a time: unlike its actions, that is the same in every version.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::fmt::Write;

use libloading::Library;
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use crate::compile::job::Outcome;
use crate::compile::rtc::c_string;
use crate::locate::symbol;
use crate::object::elf;
use crate::target::Target;

/// What comgr reads from, and what it has said of the current instruction.
struct Cursor<'a> {
    start: u64,
    bytes: &'a [u8],
    text: String,
    branch: Option<u64>,
}

type Read = unsafe extern "C" fn(u64, *mut u8, u64, *mut c_void) -> u64;
type Print = unsafe extern "C" fn(*const c_char, *mut c_void);
type Annotate = unsafe extern "C" fn(u64, *mut c_void);
type Create = unsafe extern "C" fn(*const c_char, Read, Print, Annotate, *mut u64) -> c_int;
type Step = unsafe extern "C" fn(u64, u64, *mut c_void, *mut u64) -> c_int;

unsafe extern "C" fn read(from: u64, to: *mut u8, size: u64, cursor: *mut c_void) -> u64 {
    // SAFETY: comgr passes back the cursor, and room for `size` bytes.
    unsafe {
        let cursor = &*cursor.cast::<Cursor>();
        let rest = cursor.bytes.get(from.wrapping_sub(cursor.start) as usize..).unwrap_or_default();
        let count = rest.len().min(size as usize);
        to.copy_from(rest.as_ptr(), count);
        count as u64
    }
}

unsafe extern "C" fn print(text: *const c_char, cursor: *mut c_void) {
    // SAFETY: comgr passes back the cursor, and a C string.
    unsafe { (*cursor.cast::<Cursor>()).text = CStr::from_ptr(text).to_string_lossy().trim().to_owned() }
}

unsafe extern "C" fn annotate(address: u64, cursor: *mut c_void) {
    // SAFETY: comgr passes back the cursor.
    unsafe { (*cursor.cast::<Cursor>()).branch = Some(address) }
}

/// Lists each function of `code` under its symbol. A branch names a label `.Lx`, at the address `x`.
pub(super) fn run(comgr: &'static Library, target: &Target, code: &[u8]) -> Result<Outcome, String> {
    let file = elf::parse(code).map_err(|error| error.to_string())?;
    let (isa, mut info) = (c_string(&format!("amdgcn-amd-amdhsa--{target}"))?, 0);
    // SAFETY: the types are amd_comgr.h's.
    let (step, destroy) = unsafe {
        let step: Step = symbol(comgr, "amd_comgr_disassemble_instruction")?;
        let destroy: unsafe extern "C" fn(u64) -> c_int = symbol(comgr, "amd_comgr_destroy_disassembly_info")?;
        if symbol::<Create>(comgr, "amd_comgr_create_disassembly_info")?(isa.as_ptr(), read, print, annotate, &mut info)
            != 0
        {
            return Err("comgr has no disassembler for it".into());
        }
        (step, destroy)
    };

    let symbols = file.symbols().chain(file.dynamic_symbols()).filter(|symbol| symbol.kind() == SymbolKind::Text);
    let functions: BTreeMap<_, _> = symbols.map(|symbol| (symbol.address(), symbol)).collect();
    let mut listing = format!("// {target}\n");
    for (&start, function) in &functions {
        let section = function.section_index().and_then(|index| file.section_by_index(index).ok());
        let rest =
            section.and_then(|section| section.data().ok()?.get(start.checked_sub(section.address())? as usize..));
        // Hand-written assembly often gives no size.
        let next = functions.range(start..).nth(1).map_or(u64::MAX, |(next, _)| next - start);
        let size = if function.size() > 0 { function.size() } else { next };
        let bytes = rest.map(|rest| &rest[..rest.len().min(size as usize)]).unwrap_or_default();

        let (mut cursor, mut lines, mut offset) =
            (Cursor { start, bytes, text: String::new(), branch: None }, vec![], 0);
        while let Some(word) = bytes.get(offset..).and_then(|rest| rest.first_chunk()) {
            let (address, mut size) = (start.wrapping_add(offset as u64), 0);
            // SAFETY: the handle is live, and the callbacks take this cursor.
            if unsafe { step(info, address, (&raw mut cursor).cast(), &mut size) } != 0 || size == 0 {
                (cursor.text, size) = (format!(".long {:#010x}", u32::from_le_bytes(*word)), 4);
            }
            let branch = cursor.branch.take().filter(|_| cursor.text.contains("branch"));
            lines.push((address, std::mem::take(&mut cursor.text), branch));
            offset += size as usize;
        }
        write_function(&mut listing, function.name().unwrap_or_default(), &lines);
    }
    // SAFETY: the handle is not used again.
    unsafe { destroy(info) };
    Ok(Outcome::done(listing.into_bytes(), String::new()))
}

fn write_function(listing: &mut String, name: &str, lines: &[(u64, String, Option<u64>)]) {
    let labels: std::collections::HashSet<_> = lines.iter().filter_map(|(_, _, branch)| *branch).collect();
    _ = writeln!(listing, "\n{}:", name.escape_debug());
    for (address, text, branch) in lines {
        if labels.contains(address) {
            _ = writeln!(listing, ".L{address:x}:");
        }
        _ = match branch.zip(text.rsplit_once(' ')) {
            Some((to, (instruction, _))) => writeln!(listing, "    {instruction} .L{to:x}"),
            None => writeln!(listing, "    {text}"),
        };
    }
}
