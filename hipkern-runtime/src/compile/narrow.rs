//! Paths for NVRTC on Windows, which takes them in the system's code page and of less than 260 characters.
//!
//! Elsewhere a path is its UTF-8, and nothing here changes one.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use super::job::Unit;

/// A longer folder leaves little room for the names of its headers.
const ROOMY: usize = 190;
/// A longer one leaves none.
const LONGEST: usize = 247;

/// The folders that the compiler knows by their short names, each with its real one.
#[derive(Default)]
pub(super) struct Narrow(Vec<(String, String)>);

impl Narrow {
    /// The argument that names the include folder `folder`, unless it is needless.
    pub fn include(&mut self, folder: &str) -> Result<Option<Vec<u8>>, String> {
        let argument = |spelling: &[u8]| Ok(Some([b"-I", spelling].concat()));
        let folder = &*without_prefix(folder);
        let plain = system::encode(folder);
        if let Some(plain) = plain.as_ref().filter(|plain| !cfg!(windows) || plain.len() <= ROOMY) {
            return argument(plain);
        }
        if let Some(short) = system::short_name(folder)
            && let Some(spelling) = system::encode(&short).filter(|spelling| spelling.len() <= LONGEST)
        {
            self.0.push((short, folder.to_owned()));
            self.0.sort_by_key(|(short, _)| Reverse(short.len()));
            return argument(&spelling);
        }
        let fault = match plain {
            Some(plain) if plain.len() <= LONGEST => return argument(&plain),
            _ if !Path::new(folder).is_dir() => return Ok(None),
            Some(_) => "is too long",
            None => "has characters that the system's code page lacks",
        };
        Err(format!("NVRTC cannot open {folder}, whose path {fault}; move it, or give it a drive letter with `subst`"))
    }

    /// A list of files from the compiler.
    pub fn paths(&self, bytes: &[u8]) -> String {
        self.with_real_names(system::decode(bytes))
    }

    /// Its log, which quotes the source as it is and names files in the code page.
    pub fn log(&self, bytes: &[u8]) -> String {
        let decode = |line| str::from_utf8(line).map_or_else(|_| system::decode(line), String::from);
        self.with_real_names(bytes.split_inclusive(|byte| *byte == b'\n').map(decode).collect())
    }

    fn with_real_names(&self, text: String) -> String {
        self.0.iter().fold(text, |text, (short, real)| text.replace(short, real))
    }
}

/// NVRTC joins names with `/`, which a path that starts with `\\?\` does not allow.
fn without_prefix(path: &str) -> String {
    let Some(rest) = path.strip_prefix(r"\\?\") else { return path.to_owned() };
    rest.strip_prefix(r"UNC\").map_or_else(|| rest.to_owned(), |share| format!(r"\\{share}"))
}

/// `unit` with ASCII names for its own files, also where it includes them. Their `#line`s keep the real names.
pub(super) fn with_plain_names(unit: &Unit) -> Cow<'_, Unit> {
    let wide: BTreeSet<char> = unit.files.iter().flat_map(|(name, _)| name.chars()).filter(|c| !c.is_ascii()).collect();
    if !cfg!(windows) || wide.is_empty() {
        return Cow::Borrowed(unit);
    }
    let escape = |c: char| if wide.contains(&c) { format!("%{:x}%", u32::from(c)) } else { c.to_string() };
    let name = |name: &str| String::from_iter(name.chars().map(escape));
    let line = |line: &str| {
        let is_include =
            line.trim_start().strip_prefix('#').is_some_and(|rest| rest.trim_start().starts_with("include"));
        if is_include || line.contains("__has_include") { name(line) } else { line.to_owned() }
    };
    let text = |text: &str| String::from_iter(text.split_inclusive('\n').map(line));
    let folder = |folder: &String| if Path::new(folder).is_relative() { name(folder) } else { folder.clone() };
    Cow::Owned(Unit {
        source: text(&unit.source),
        files: unit.files.iter().map(|(path, content)| (name(path), text(content))).collect(),
        include_dirs: unit.include_dirs.iter().map(folder).collect(),
        ..unit.clone()
    })
}

#[cfg(not(windows))]
mod system {
    pub fn encode(text: &str) -> Option<Vec<u8>> {
        Some(text.into())
    }

    pub fn decode(bytes: &[u8]) -> String {
        String::from_utf8_lossy(bytes).into_owned()
    }

    pub fn short_name(_: &str) -> Option<String> {
        None
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::ffi::OsStrExt;
    use std::path::{Component, Path, PathBuf};
    use std::ptr::{null, null_mut};

    use windows_sys::Win32::Globalization::{CP_ACP, MultiByteToWideChar, WideCharToMultiByte};
    use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

    /// `text` in the code page, if that has all of its characters.
    pub fn encode(text: &str) -> Option<Vec<u8>> {
        let wide = Vec::from_iter(text.encode_utf16());
        let mut bytes = vec![0; 4 * wide.len()];
        let room = i32::try_from(bytes.len()).ok()?;
        // SAFETY: each buffer has the length that is given for it.
        let length = unsafe {
            WideCharToMultiByte(CP_ACP, 0, wide.as_ptr(), room / 4, bytes.as_mut_ptr(), room, null(), null_mut())
        };
        bytes.truncate(length as usize);
        // Windows puts a similar character in the place of one that is lacking.
        (decode(&bytes) == text).then_some(bytes)
    }

    pub fn decode(bytes: &[u8]) -> String {
        let mut wide = vec![0; bytes.len()];
        let room = i32::try_from(bytes.len()).unwrap_or(i32::MAX);
        // SAFETY: both buffers have at least that length.
        let length = unsafe { MultiByteToWideChar(CP_ACP, 0, bytes.as_ptr(), room, wide.as_mut_ptr(), room) };
        String::from_utf16_lossy(&wide[..length as usize])
    }

    /// The path of `folder` in names of 8.3 characters, as far as its drive keeps those.
    pub fn short_name(folder: &str) -> Option<String> {
        let mut short = PathBuf::new();
        let mut buffer = [0; 1024];
        // Name by name, since the function takes no long path.
        for part in Path::new(folder).components() {
            short.push(part);
            if matches!(part, Component::Normal(_)) {
                let wide = Vec::from_iter(short.as_os_str().encode_wide().chain([0]));
                // SAFETY: the path ends in a NUL, and the buffer has that length.
                let length = unsafe { GetShortPathNameW(wide.as_ptr(), buffer.as_mut_ptr(), buffer.len() as u32) };
                short = String::from_utf16(buffer.get(..length as usize).filter(|_| length > 0)?).ok()?.into();
            }
        }
        short.into_os_string().into_string().ok()
    }
}
