//! Paths as `#include` spells them: with forward slashes, on every platform.

use std::path::Path;

/// `name` as seen from `folder`, with `.` and `..` resolved as far as the text allows.
pub fn join(folder: &str, name: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(name.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    parts.join("/")
}

/// The folder of `path`, empty at the top.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The way from the folder `root` to `path`, through no link to a folder. Across drives it is absolute.
pub fn relative(root: &Path, path: &Path) -> String {
    // A link inside `root` stays, so that `root` can move.
    if let (Ok(root), Ok(path)) = (std::path::absolute(root), std::path::absolute(path))
        && let Ok(inside) = path.strip_prefix(root)
        && inside.iter().all(|part| part != "..")
    {
        return join("", &inside.to_string_lossy());
    }
    let real = |folder: &Path| crate::canonicalize(folder.join(".")).unwrap_or_default();
    let place = match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => real(folder).join(name),
        _ => real(path),
    };
    let root = real(root);
    let found = root.ancestors().enumerate().find_map(|(ups, folder)| Some((ups, place.strip_prefix(folder).ok()?)));
    found.map_or_else(|| place.display().to_string(), |(ups, rest)| join(&"../".repeat(ups), &rest.to_string_lossy()))
}

#[test]
fn dots_are_resolved_and_an_escape_stays_visible() {
    assert_eq!(join("a/b", "../c/./d.h"), "a/c/d.h");
    assert_eq!(join("a", "../../../d.h"), "../../d.h");
    assert_eq!(join("", "a\\b.h"), "a/b.h");
}
