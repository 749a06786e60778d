//! `hipkern bind`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use hipkern::{ErrorKind, Target};
use indicatif::ProgressBar;

use crate::{Outcome, output, source};

/// The archs that check the declarations if none is given: the first that has a compiler here.
const ARCHS: [&str; 4] = ["gfx942", "gfx90a", "sm_80", "cpu"];

#[derive(clap::Args)]
pub struct Arguments {
    /// A HIP or CUDA file
    file: PathBuf,
    /// The arch whose compiler checks the declarations [default: the first of gfx942, gfx90a, sm_80 and cpu that has one]
    #[arg(long)]
    arch: Option<Target>,
    #[command(flatten)]
    options: source::Options,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let program = arguments.options.program(&arguments.file)?;
    let here = std::env::current_dir()?;
    let package = here.ancestors().find(|folder| folder.join("Cargo.toml").is_file()).unwrap_or(Path::new("."));
    // It hides itself unless standard error is a terminal.
    let spinner = ProgressBar::new_spinner().with_message("checking each declaration");
    spinner.enable_steady_tick(Duration::from_millis(100));
    let bind = |target: &Target| hipkern::inspect::bindings(&program, package, target);
    let mut module = bind(&arguments.arch.clone().map_or_else(|| ARCHS[0].parse(), Ok)?);
    for arch in ARCHS[1..].iter().filter(|_| arguments.arch.is_none()) {
        if module.as_ref().is_err_and(|error| error.kind() == ErrorKind::NoCompiler) {
            module = bind(&arch.parse()?);
        }
    }
    spinner.finish_and_clear();
    output::line(module?.trim_end())?;
    Ok(true)
}
