//! The names of libraries and of installations, which hold their versions.

use std::fs;
use std::path::{Path, PathBuf};

pub(super) type Version = Vec<u64>;

/// How a system names its libraries and lays out its folders.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Naming {
    Linux,
    Windows,
}

impl Naming {
    pub const HOST: Self = if cfg!(windows) { Self::Windows } else { Self::Linux };

    pub fn pattern(self, stem: &str) -> String {
        match self {
            Self::Linux => format!("lib{stem}.so"),
            Self::Windows => format!("{stem}*.dll"),
        }
    }

    /// The version in `name`, if it names the library `stem`, as `libhiprtc.so.6` and `hiprtc0602.dll` do.
    pub fn version(self, name: &str, stem: &str) -> Option<Version> {
        if self == Self::Linux {
            // A wheel may put a hash after the stem, and AMD puts a commit after the version.
            let (tag, version) = name.strip_prefix("lib")?.strip_prefix(stem)?.split_once(".so")?;
            return without_hash(tag).is_empty().then(|| numbers(without_hash(version)))?;
        }
        let name = name.to_ascii_lowercase();
        let version = name.strip_prefix(stem)?.strip_suffix(".dll")?;
        // AMD writes 7.2 as `0702`, and 7.13 as `0713` or `07013`.
        match version.split_at_checked(2) {
            Some((major, minor)) if !version.contains('_') => Some([numbers(major)?, numbers(minor)?].concat()),
            _ => numbers(version),
        }
    }

    /// The major version of a runtime or a compiler, if its name has one.
    pub fn release(self, library: &Path) -> Option<u64> {
        let name = library.file_name()?.to_str()?;
        [super::HIP, "hiprtc", "nvrtc"].iter().find_map(|stem| self.version(name, stem))?.first().copied()
    }

    pub fn newest(self, folder: &Path, stem: &str) -> Option<PathBuf> {
        newest_file(folder, |name| self.version(name, stem))
    }

    /// The newest that has the [`release`](Self::release) of `library`.
    pub fn akin(self, folder: &Path, stem: &str, library: &Path) -> Option<PathBuf> {
        let release = self.release(library)?;
        newest_file(folder, |name| self.version(name, stem).filter(|version| version.first() == Some(&release)))
    }
}

fn without_hash(text: &str) -> &str {
    let split = text.split_once('-').filter(|(_, hash)| hash.bytes().all(|byte| byte.is_ascii_hexdigit()));
    split.map_or(text, |(rest, _)| rest)
}

/// The numbers in `text`, if it has nothing else but dots and underscores.
fn numbers(text: &str) -> Option<Version> {
    text.split(['.', '_']).filter(|part| !part.is_empty()).map(|part| part.parse().ok()).collect()
}

fn newest_file(folder: &Path, version: impl Fn(&str) -> Option<Version>) -> Option<PathBuf> {
    newest_first(folder, version).into_iter().find(|path| path.is_file())
}

/// What `folder` has whose name is `prefix`, in any case, and then a version.
pub(super) fn versions_in(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    newest_first(folder, |name| {
        let name = name.to_ascii_lowercase();
        // A letter or a word may follow, as in `python3.13t`.
        let parts = name.strip_prefix(prefix)?.split(|c: char| !c.is_ascii_digit());
        Some(parts.map_while(|part| part.parse().ok()).collect())
    })
}

fn newest_first(folder: &Path, version: impl Fn(&str) -> Option<Version>) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<_> =
        entries.filter_map(|entry| Some((version(entry.file_name().to_str()?)?, entry.path()))).collect();
    found.sort();
    found.into_iter().rev().map(|(_, path)| path).collect()
}
