//! Tells the author of a kernel that spills or uses scratch memory, which is many times slower than registers.

use std::io::Write;
use std::sync::atomic::Ordering;

use hipkern_source::tokens;

use super::Kernel;
use super::definition::location;
use crate::device::arg::Arg;
use crate::object::CodeObject;
use crate::program::Program;
use crate::target::{Target, Vendor};

/// Calls that need a stack whatever the kernel does, with the bytes that they take.
const EXCUSES: [(&[&str], u32); 2] = [
    (&["printf", "print", "assert"], u32::MAX),
    // NVIDIA's library reduces a huge angle in an array.
    (&["sin", "sinf", "cos", "cosf", "tan", "tanf", "sincos", "sincosf", "sin_cos"], 64),
];

/// The bytes of scratch that are not the doing of `program`'s author.
fn excused(program: &Program, target: &Target) -> u32 {
    let texts = program.headers.iter().map(|(_, text)| text).chain([&program.text]);
    let words = texts.flat_map(|text| tokens(text)).map(|token| token.text);
    let words = words.map(|word| if word.ends_with("/print.h>") { "print" } else { word });
    let excuses = &EXCUSES[..if target.vendor() == Vendor::Nvidia { 2 } else { 1 }];
    words.filter_map(|word| Some(excuses.iter().find(|(names, _)| names.contains(&word))?.1)).max().unwrap_or(0)
}

impl Kernel {
    /// The warning for its `code`, unless it needs none or its budget allows for that.
    pub(crate) fn scratch_warning(&self, target: &Target, code: &CodeObject) -> Option<String> {
        let definition = self.definition();
        if target.vendor() == Vendor::Cpu || definition.recipe(target).ok()?.budget.allows_scratch() {
            return None;
        }
        let forms = self.pick(code, code.recorded_resources().ok()?).ok()?;
        let worst = forms.iter().max_by_key(|form| form.scratch_bytes).filter(|form| form.scratch_bytes > 0)?;
        let bytes = worst.scratch_bytes;
        let cause = match worst.vgpr_spills {
            Some(spills @ 1..) => format!("spills {spills} registers; make it or its block smaller"),
            _ if bytes <= excused(&self.build(target).ok()?.plan.program, target) => return None,
            _ => "has locals that do not stay in registers; keep arrays short, and index them by constants".to_owned(),
        };
        Some(format!(
            "`{}` at {} uses {bytes} bytes of scratch memory on {target}, which is slow. It {cause}, or accept that \
             with `budget(scratch = {bytes})`",
            self.name(),
            location(definition.site)
        ))
    }

    /// Gives that once for each instance: to the logger if there is one, and else on standard error.
    /// build.rs has done so for embedded code, and an earlier run for a bundle's.
    pub(super) fn warn_of_scratch(&self, target: &Target, args: &[Arg]) {
        let Some(code) = self.build_for(target, args).ok().and_then(|build| build.code.get()) else { return };
        if code.origin().is_deployed() || self.0.is_looked_at.swap(true, Ordering::Relaxed) {
            return;
        }
        match self.scratch_warning(target, code) {
            Some(warning) if log::max_level() == log::LevelFilter::Off => {
                _ = writeln!(std::io::stderr(), "hipkern: {warning}")
            }
            Some(warning) => log::warn!("{warning}"),
            None => {}
        }
    }
}
