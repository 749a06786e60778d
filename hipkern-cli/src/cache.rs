//! `hipkern cache`.

use std::path::PathBuf;

use hipkern::{Settings, inspect};

use crate::Outcome;
use crate::output::{self, size};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show its folder, size and limit
    Info,
    /// Remove hipkern's entries, and nothing else in the folder
    Clear,
    /// Print the winners of tuned kernels, for `tuning::import`
    Winners,
    /// Write its code and winners to one file, for HIPKERN_BUNDLE on machines with no compiler
    Export {
        /// The bundle to write
        file: PathBuf,
    },
}

pub const OFF: &str = "there is no cache; set HIPKERN_CACHE_DIR to a folder to have one";

pub fn run(command: &Command) -> Outcome {
    let settings = Settings::current()?;
    let text = match (command, &settings.cache_dir) {
        (Command::Export { file }, _) => {
            let inspect::Exported { targets, winners, bytes, .. } = inspect::export_cache(file)?;
            let code = Vec::from_iter(targets.iter().map(|(target, count)| format!("{count} for {target}")));
            let code = if code.is_empty() { "none".to_owned() } else { code.join(", ") };
            format!("bundle   {}\ncode     {code}\nwinners  {winners}\nsize     {}", file.display(), size(bytes))
        }
        (_, None) => OFF.to_owned(),
        (Command::Info, Some(folder)) => {
            let (usage, folder, limit) = (inspect::cache_usage()?, folder.display(), size(settings.cache_size));
            format!("folder   {folder}\nentries  {}\nsize     {}\nlimit    {limit}", usage.entries, size(usage.bytes))
        }
        (Command::Winners, Some(_)) => hipkern::tuning::export()?.trim_end().to_owned(),
        (Command::Clear, Some(folder)) => {
            let removed = inspect::clear_cache()?;
            format!("removed {} entries, {}, from {}", removed.entries, size(removed.bytes), folder.display())
        }
    };
    output::line(text)?;
    Ok(true)
}
