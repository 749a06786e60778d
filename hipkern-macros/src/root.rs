//! The path by which the user's crate knows hipkern.

use std::path::PathBuf;

use proc_macro2::Span;
use syn::{Ident, Path, parse_quote};

/// The folder of the package that is being compiled.
pub fn package_folder() -> PathBuf {
    std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into()
}

/// `::hipkern`, or the name that the package's manifest gives that dependency.
pub fn find() -> Path {
    let manifest = std::fs::read_to_string(package_folder().join("Cargo.toml")).unwrap_or_default();
    let name = renamed(&manifest).and_then(|name| syn::parse_str(&name.replace('-', "_")).ok());
    let name: Ident = name.unwrap_or_else(|| Ident::new("hipkern", Span::call_site()));
    parse_quote!(::#name)
}

/// The key of the dependency with `package = "hipkern"`.
///
/// A TOML parser would add several crates to every user's build, for this one line. A form that
/// this misses, such as a rename in a workspace's manifest, needs the option `crate = path`.
fn renamed(manifest: &str) -> Option<&str> {
    let mut table = "";
    for line in manifest.lines().map(|line| line.split('#').next().unwrap_or_default().trim()) {
        if let Some(name) = line.strip_prefix('[') {
            table = name.trim_end_matches(']');
        } else if line.replace([' ', '\t'], "").replace('\'', "\"").contains("package=\"hipkern\"")
            && table.contains("dependencies")
        {
            let key = line.split(['=', '.']).next()?.trim();
            return Some(if key == "package" { table.rsplit('.').next()? } else { key }.trim_matches('"'));
        }
    }
    None
}

#[test]
fn each_way_to_rename_the_dependency_is_found() {
    for manifest in [
        "[dependencies]\nlog = \"1\"\ngpu = { version = \"0.1\", package = \"hipkern\" }",
        "[dependencies.gpu]\npackage = 'hipkern'",
        "[target.'cfg(unix)'.dependencies]\ngpu.package=\"hipkern\"",
    ] {
        assert_eq!(renamed(manifest), Some("gpu"));
    }
    assert_eq!(renamed("[dependencies]\nhipkern = \"0.1\"\n# gpu = { package = \"hipkern\" }"), None);
}
