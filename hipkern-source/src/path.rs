//! Paths as `#include` spells them: with forward slashes, on every platform.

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

#[test]
fn dots_are_resolved_and_an_escape_stays_visible() {
    assert_eq!(join("a/b", "../c/./d.h"), "a/c/d.h");
    assert_eq!(join("a", "../../../d.h"), "../../d.h");
    assert_eq!(join("", "a\\b.h"), "a/b.h");
}
