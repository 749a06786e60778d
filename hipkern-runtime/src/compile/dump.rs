//! `HIPKERN_DUMP`: writes what can be said of compiled code into a folder.

use std::io::Write;
use std::path::Path;

use crate::emit::Emit;
use crate::error::{ErrorKind, Result, error};
use crate::object::CodeObject;
use crate::program::EntryKind;
use crate::settings::Settings;
use crate::target::Vendor;
use crate::wire::Digest;

/// Writes `NAME-HASH.TARGET.ENDING` for each kind that is asked for, can be had, and is not there yet.
pub(crate) fn dump(code: &CodeObject, settings: &Settings) -> Result<()> {
    let (Some(folder), Some(program)) = (&settings.dump_dir, &code.program) else { return Ok(()) };
    if program.entries.iter().any(|entry| entry.kind == EntryKind::Variable) {
        return Ok(());
    }
    // build.rs adds a flag, and its files also serve the code that it embedded.
    let mut plain = (**program).clone();
    plain.options.flags.clear();
    let hash = Digest::default().add(plain.source_id()).add(&code.bytes).finish();
    let target = code.target.to_string().replace(':', "_");
    let stem = format!("{}-{}.{target}", file_name(&program.name), &hash[..8]);

    for &kind in &settings.dump_kinds {
        let ending = match (kind, code.target.vendor()) {
            (Emit::Source, _) => "hip",
            (Emit::Ir, _) => "ll",
            (Emit::Isa, Vendor::Nvidia) => "ptx",
            (Emit::Isa, _) => "s",
            (Emit::Resources, _) => "txt",
        };
        let path = folder.join(format!("{stem}.{ending}"));
        if path.exists() {
            continue;
        }
        match code.emit_with(kind, settings) {
            Ok(text) => write(folder, &path, &text).map_err(|why| {
                let folder = folder.display();
                error!(InvalidInput, "cannot write in {folder}: {}; set HIPKERN_DUMP to another folder", why.kind())
                    .with_source(why)
            })?,
            Err(error) if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::NoCompiler) => {
                log::warn!("not dumping `{}`: {error}", program.name);
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// The letters and digits of `name`, with one `_` for each run of anything else.
fn file_name(name: &str) -> String {
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = words.join("_");
    if name.is_empty() { "kernel".into() } else { name[name.len().saturating_sub(100)..].to_owned() }
}

/// The file appears whole or not at all, since its presence means that it need not be written.
fn write(folder: &Path, path: &Path, text: &str) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    crate::files::replace(path, 0o666, |file| file.write_all(text.as_bytes()))
}
