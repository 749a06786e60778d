//! Builds a checked program for the CPU, in which every access calls `hipkern/check/hooks.h`.

use std::collections::HashMap;
use std::fmt::Write;

use crate::program::GENERATED;
use crate::target::cpu::SITE_PREFIX;

pub(super) const HOOKS: &str = "#include <hipkern/check/hooks.h>\n";

pub(super) const LINK_FLAGS: &str = "-Wl,-S,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=malloc,--wrap=free";

/// What follows the usual arguments. Optimising more would merge accesses, or make up new ones.
pub(super) fn flags<'a>(clang: bool) -> impl Iterator<Item = &'a str> {
    let common = "-fsanitize=thread -fno-optimize-sibling-calls -fno-builtin-memcpy -fno-builtin-memset";
    let own = match clang {
        true => {
            "-O1 -gdwarf-4 -gline-tables-only -fdebug-compilation-dir=. \
             -mllvm -tsan-distinguish-volatile -mllvm -tsan-instrument-read-before-write \
             -mllvm -tsan-instrument-func-entry-exit=0 -mllvm -enable-tail-merge=0 -mllvm -sink-common-insts=0 \
             -mllvm -inline-threshold=5000"
        }
        false => {
            "-Og -gdwarf-4 -g1 -gstatement-frontiers -fno-reorder-blocks -fno-section-anchors -Wno-tsan \
             --param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0"
        }
    };
    common.split(' ').chain(own.split(' '))
}

/// What is left free around each shared array, so that an overrun does not land in the next.
const GAP: &str = ".zero 4096\n";

/// Gives each line of the user's source a symbol, spaces out the shared arrays, and drops the call
/// that would start the sanitizer's runtime.
///
/// The symbol is the prefix, a serial number, the line, and the file's name in hexadecimal. Code
/// that was inlined from hipkern's headers gets none, and so counts as the line ahead of it.
pub(super) fn rewrite(assembly: &str) -> String {
    let (mut out, mut files, mut serial) = (String::new(), HashMap::new(), 0);
    let (mut in_shared, mut last) = (false, None);
    for line in assembly.lines() {
        let mut words = line.split_whitespace();
        let mut place = None;
        match (words.next().unwrap_or_default(), words.next().unwrap_or_default()) {
            (".file", number) => files.extend(users_file(line).map(|name| (number, name))),
            (".loc", number) => place = files.get(number).cloned().zip(words.next().filter(|line| *line != "0")),
            (".cfi_startproc", _) => place = Some((String::new(), "0")),
            (".section", name) if name.starts_with(".init_array.00099") || name.starts_with(".init_array.0,") => {
                out += ".section .data.rel.ro,\"aw\"\n";
                continue;
            }
            (".section", name) => in_shared = name.starts_with(".tbss") || name.starts_with(".tdata"),
            (".text" | ".data" | ".bss", _) => in_shared = false,
            (label, _) if in_shared && label.ends_with(':') && !label.starts_with(".L") => out += GAP,
            _ => {}
        }
        if let Some((file, number)) = place.as_ref().filter(|_| place != last) {
            serial += 1;
            _ = writeln!(out, "{SITE_PREFIX}{serial}.{number}.{file}:");
            last = place;
        }
        _ = writeln!(out, "{line}");
    }
    out
}

/// The name in a `.file` directive, in hexadecimal, unless hipkern wrote that file.
fn users_file(directive: &str) -> Option<String> {
    let mut quoted = directive.split('"').skip(1).step_by(2);
    let (first, second) = (quoted.next()?, quoted.next());
    let name = second.unwrap_or(first).trim_start_matches("./");
    if name.contains('<') || name.starts_with("hipkern-entry-") || [GENERATED, "unit.cpp"].contains(&name) {
        return None;
    }
    // clang gives the folder apart. That of a relative name is `.`, by `-fdebug-compilation-dir`.
    let folder = second.and(Some(first)).filter(|folder| *folder != "." && !name.starts_with('/'));
    let path = folder.map_or(name.to_owned(), |folder| format!("{folder}/{name}"));
    let (mut rest, mut hex) = (path.as_bytes(), String::new());
    while let Some((&byte, after)) = rest.split_first() {
        // Bytes beyond ASCII are written in octal.
        let octal = after.get(..3).filter(|_| byte == b'\\');
        let octal = octal.and_then(|digits| u8::from_str_radix(str::from_utf8(digits).ok()?, 8).ok());
        rest = &after[if octal.is_some() { 3 } else { 0 }..];
        _ = write!(hex, "{:02x}", octal.unwrap_or(byte));
    }
    Some(hex)
}
