//! Writes `HIPKERN_TEST_PROGRAMS` programs from the seed `HIPKERN_TEST_SEED`, and the list of them.
//!
//! `HIPKERN_TEST_SKIP` has the numbers of programs to leave out, since one that does not build stops them all.

mod generator;

use std::path::PathBuf;
use std::{env, fs, io};

/// The numbers in the variable `name`, between commas or spaces.
fn numbers(name: &str) -> Vec<u32> {
    println!("cargo::rerun-if-env-changed={name}");
    let text = env::var(name).unwrap_or_default();
    let parse = |word: &str| word.parse().unwrap_or_else(|error| panic!("{name} is `{text}`: {error}"));
    text.replace(',', " ").split_whitespace().map(parse).collect()
}

fn main() -> io::Result<()> {
    let seed = numbers("HIPKERN_TEST_SEED").pop().unwrap_or(0);
    let count = numbers("HIPKERN_TEST_PROGRAMS").pop().unwrap_or(12);
    let skipped = numbers("HIPKERN_TEST_SKIP");
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let mut list = Vec::new();
    for number in (0..count).filter(|number| !skipped.contains(number)) {
        let mut text = generator::program(seed, number);
        if cfg!(feature = "rustc-only") {
            // The trait `Digest` is marked, so each `impl` of it must be, and the types that those are for.
            text = text.replace("#[hip_device]\n", "").replace("impl Digest", "#[hip_device] impl Digest");
            text = text.replace(generator::DERIVES, &format!("#[hip_device] {}", generator::DERIVES));
        }
        fs::write(folder.join(format!("program_{number}.rs")), text)?;
        list.push(format!("program!({seed}, {number})"));
    }
    fs::write(folder.join("list.rs"), format!("[{}]\n", list.join(", ")))
}
