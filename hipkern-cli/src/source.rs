//! What `compile`, `bind` and `inspect` share: a source file, its options, and compiling it for several archs.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hipkern::{CodeObject, Program, Target};
use indicatif::{ProgressBar, ProgressStyle};

use crate::output;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Options for source files")]
pub struct Options {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Search this folder for includes
    #[arg(short = 'I', value_name = "FOLDER")]
    include_dirs: Vec<PathBuf>,
    /// The language level [default: c++17]
    #[arg(long, value_name = "LEVEL")]
    std: Option<String>,
    /// Compile for waves of 32 or 64 lanes
    #[arg(long, value_name = "LANES")]
    wave: Option<u32>,
    /// Trade floating-point accuracy for speed
    #[arg(long)]
    fast_math: bool,
    /// Use AMD's hardware float atomics
    #[arg(long)]
    fast_atomics: bool,
    /// Pass one argument to the compiler
    #[arg(long = "flag", value_name = "FLAG", allow_hyphen_values = true)]
    flags: Vec<String>,
}

impl Options {
    /// The program in `file`, which is AMD assembly if its name ends in `.s`.
    pub fn program(&self, file: &Path) -> Result<Program, Box<dyn Error>> {
        let mut program = match file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("s")) {
            true => Program::assembly(file.display().to_string(), read(file)?),
            false => Program::from_file(file)?,
        };
        for define in &self.defines {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            program = program.define(name, value);
        }
        program = self.include_dirs.iter().fold(program, Program::include_dir);
        program = self.flags.iter().fold(program, Program::flag);
        program = self.std.iter().fold(program, Program::std);
        program = self.wave.into_iter().fold(program, Program::wave);
        Ok(program.fast_math(self.fast_math).fast_atomics(self.fast_atomics))
    }
}

/// The bytes of a regular file. A pipe or a device might never end.
pub fn read(file: &Path) -> Result<Vec<u8>, String> {
    let failed = |why: &dyn std::fmt::Display| format!("cannot read {}: {why}", file.display());
    match std::fs::metadata(file).map_err(|why| failed(&why))?.is_file() {
        true => std::fs::read(file).map_err(|why| failed(&why)),
        false => Err(failed(&"it is not a regular file")),
    }
}

/// Compiles for each of `targets` at once, and shows each warning and error once.
///
/// Returns the code that compiled, in order, and whether that is all of it.
pub fn compile_all(program: &Program, targets: &[Target]) -> (Vec<CodeObject>, bool) {
    let mut pending: Vec<(&Target, _)> = Vec::new();
    for target in targets {
        if pending.iter().all(|(other, _)| *other != target) {
            pending.push((target, program.compile_in_background(target)));
        }
    }
    // It hides itself unless standard error is a terminal.
    let bar = ProgressBar::new(pending.len() as u64);
    let style = ProgressStyle::with_template("compiling [{bar:24}] {pos}/{len} {elapsed} {wide_msg}");
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "));
    while !bar.is_hidden() {
        let left: Vec<_> = pending.iter().filter(|(_, code)| !code.is_done()).map(|(at, _)| at.to_string()).collect();
        if left.is_empty() {
            break;
        }
        bar.set_position((pending.len() - left.len()) as u64);
        bar.set_message(left.join(", "));
        std::thread::sleep(Duration::from_millis(30));
    }
    bar.finish_and_clear();

    let (mut compiled, mut warnings, mut errors) = (Vec::new(), Vec::new(), Vec::<(hipkern::Error, Vec<_>)>::new());
    for (target, code) in pending {
        match code.wait() {
            Ok(code) => {
                for warning in code.warnings() {
                    if !warnings.contains(warning) {
                        output::aside(format_args!("{warning}\n"));
                        warnings.push(warning.clone());
                    }
                }
                compiled.push(code);
            }
            Err(error) => {
                let same = |other: &hipkern::Error| {
                    !error.diagnostics().is_empty() && other.diagnostics() == error.diagnostics()
                };
                match errors.iter_mut().find(|(other, _)| same(other)) {
                    Some((_, also)) => also.push(target.to_string()),
                    None => errors.push((error, Vec::new())),
                }
            }
        }
    }
    for (error, also) in &errors {
        output::error(error);
        if !also.is_empty() {
            output::aside(format_args!("\nThe same holds for {}.", also.join(", ")));
        }
    }
    (compiled, errors.is_empty())
}
