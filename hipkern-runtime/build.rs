//! Lists the device-side headers, and hashes everything of this crate that decides what a compiler is told.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The folders that write a compiler's text and arguments, or read its answer.
const COMPILED_WITH: [&str; 6] = ["include", "src/abi", "src/compile", "src/object", "src/program", "src/target"];

/// The paths of the files under `folder`, sorted, with forward slashes.
fn files(folder: &str) -> io::Result<Vec<String>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = format!("{folder}/{}", entry?.file_name().display());
        match Path::new(&path).is_dir() {
            true => found.extend(files(&path)?),
            false => found.push(path),
        }
    }
    found.sort();
    Ok(found)
}

/// A slice of the name and the text of each file under `folder`. The names start after `root`.
fn table(root: &str, folder: &str) -> io::Result<String> {
    let mut rows = String::new();
    for path in files(folder)? {
        let name = &path[root.len()..];
        _ = writeln!(rows, "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),");
    }
    Ok(format!("&[{rows}]"))
}

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(out.join("own.rs"), table("include/", "include/hipkern")?)?;
    fs::write(out.join("stand_ins.rs"), table("include/stand-ins/", "include/stand-ins")?)?;

    let mut hasher = DefaultHasher::new();
    for folder in COMPILED_WITH {
        println!("cargo::rerun-if-changed={folder}");
        for path in files(folder)? {
            (fs::read(&path)?, path).hash(&mut hasher);
        }
    }
    println!("cargo::rustc-env=HIPKERN_LIBRARY_ID={}-{:016x}", env!("CARGO_PKG_VERSION"), hasher.finish());
    Ok(())
}
