//! Links a program's object file, with the assembly that stands between it and the system's libraries.

use std::fmt::Write;

use object::elf::R_X86_64_TLSGD;
use object::{Architecture, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SymbolKind};

use super::{instrument, shared};
use crate::compile::scratch::Scratch;
use crate::object::elf;
use crate::target::cpu::{DYNAMIC_SHARED, PLACE_SHARED, SHARED_BYTES};

/// The functions of the C library that take a lock. The checker has wrappers of its own for the last two.
const LOCKING: [&str; 6] = ["printf", "puts", "putchar", "calloc", "malloc", "free"];

/// The arguments that make `unit.so` of `unit.o`, which is `object`.
pub(super) fn arguments(object: &elf::File, is_checked: bool, scratch: &Scratch) -> Result<Vec<String>, String> {
    // g++ exports the instances of a variable template, and the loader then shares them among all modules.
    scratch.write("exports", b"{ global: hipkern_*; local: *; };")?;
    let fixed = "-shared -nodefaultlibs -Wl,-z,defs,-z,noexecstack,-z,now,--version-script=exports -o unit.so unit.o";
    let mut arguments = Vec::from_iter(fixed.split(' ').map(String::from));
    let mut glue = shared::sizes(object);

    let arrays = dynamic_arrays(object);
    // The checker knows the end of the area to the byte, and looks for it among the thread-local variables.
    if !arrays.is_empty() && !is_checked && are_looked_up(object, &arrays) {
        glue += &(area(object, &arrays, size_of::<usize>()) + &moved_area());
        arguments.push("-Wl,--wrap=__tls_get_addr".into());
    } else if !arrays.is_empty() {
        glue += &area(object, &arrays, SHARED_BYTES as usize);
    }
    // In a template, g++ 12 calls the function that would initialise such an array, though there is none.
    for name in object.symbols().filter(|symbol| symbol.is_undefined()).filter_map(|symbol| symbol.name().ok()) {
        if name.starts_with("_ZTH") {
            _ = writeln!(glue, ".text\n.globl \"{name}\"\n.hidden \"{name}\"\n\"{name}\": ret");
        }
    }
    // A thread whose stack overflows ends on the spot, so that has to happen before it takes the lock.
    let locking = &LOCKING[..if is_checked { 4 } else { 6 }];
    let is_called = |name: &&&str| object.symbol_by_name(name).is_some_and(|symbol| symbol.is_undefined());
    for name in locking.iter().filter(is_called).filter(|_| object.architecture() == Architecture::X86_64) {
        _ = writeln!(glue, ".text\n.globl __wrap_{name}\n__wrap_{name}: testb $0, -65536(%rsp)\njmp __real_{name}@PLT");
        arguments.push(format!("-Wl,--wrap={name}"));
    }

    if !glue.is_empty() {
        scratch.write("glue.s", glue.as_bytes())?;
        arguments.push("glue.s".into());
    }
    if is_checked {
        arguments.extend(["hooks.o", instrument::LINK_FLAGS].map(String::from));
    }
    arguments.extend(["-lm", "-lc", "-lgcc"].map(String::from));
    Ok(arguments)
}

/// The symbols of the `extern __shared__` arrays.
fn dynamic_arrays(object: &elf::File) -> Vec<object::SymbolIndex> {
    let undefined = object.symbols().filter(|symbol| symbol.is_undefined() && symbol.kind() == SymbolKind::Tls);
    let arrays = undefined.filter(|symbol| !symbol.name().unwrap_or_default().starts_with("hipkern_check_"));
    arrays.map(|symbol| symbol.index()).collect()
}

/// Whether the code asks `__tls_get_addr` for each array itself, and never counts from another variable.
fn are_looked_up(object: &elf::File, arrays: &[object::SymbolIndex]) -> bool {
    let code = object.sections().filter(|section| section.name().is_ok_and(|name| !name.starts_with(".debug")));
    let mut uses = code.flat_map(|section| section.relocations()).map(|(_, relocation)| relocation);
    object.architecture() == Architecture::X86_64
        && uses.all(|relocation| match (relocation.target(), relocation.flags()) {
            (RelocationTarget::Symbol(symbol), RelocationFlags::Elf { r_type }) if arrays.contains(&symbol) => {
                r_type == R_X86_64_TLSGD
            }
            _ => true,
        })
}

/// Assembly that puts all `arrays` at the start of so many thread-local bytes.
fn area(object: &elf::File, arrays: &[object::SymbolIndex], bytes: usize) -> String {
    let names = arrays.iter().filter_map(|index| object.symbol_by_index(*index).ok()?.name().ok());
    let mut text = String::from(".section .tbss,\"awT\",%nobits\n.balign 128\n.zero 128\n");
    for name in names.filter(|name| *name != DYNAMIC_SHARED).chain([DYNAMIC_SHARED]) {
        _ = writeln!(text, ".globl \"{name}\"\n.hidden \"{name}\"\n.type \"{name}\", %object\n\"{name}\":");
    }
    text + &format!(".size {DYNAMIC_SHARED}, {bytes}\n.zero {bytes}\n")
}

/// Assembly by which the area holds only an address, which the host stores and the arrays then have.
/// The host can so put them just ahead of a guard.
fn moved_area() -> String {
    format!(
        "
.text
.globl {PLACE_SHARED}
.type {PLACE_SHARED}, @function
{PLACE_SHARED}:
    pushq %rdi
    leaq {DYNAMIC_SHARED}@tlsld(%rip), %rdi
    call __real___tls_get_addr@PLT
    popq %rdi
    movq %rdi, {DYNAMIC_SHARED}@dtpoff(%rax)
    ret

# The argument points to a module's number and an offset.
.globl __wrap___tls_get_addr
.hidden __wrap___tls_get_addr
__wrap___tls_get_addr:
    leaq {DYNAMIC_SHARED}@dtpoff, %rax
    cmpq %rax, 8(%rdi)
    jne __real___tls_get_addr@PLT
    pushq %rdi
    call __real___tls_get_addr@PLT
    popq %rdi
    movq (%rax), %rax
    ret
"
    )
}
