//! From the places that a compiler names to the places in the user's files.
//!
//! The compiler sees invented file names and lines that start at 1. Only the host knows where a
//! piece of text stands, so the code does not change when the text moves.

use std::sync::Arc;

use crate::error::Location;

/// Where each invented file starts in a real one.
#[derive(Clone, Debug, Default)]
pub(crate) struct SourceMap(Vec<(String, Location)>, Option<Translated>);

/// An invented file that was translated from Rust, and where each of its lines came from.
type Translated = (&'static str, Arc<[Option<Location>]>);

/// The directive that makes the next line the first of the file `name`.
pub(crate) fn line_directive(name: &str) -> String {
    format!("#line 1 \"{name}\"\n")
}

/// `text` as a C string.
pub(crate) fn quoted(text: &str) -> String {
    let escaped = |byte: u8| match byte {
        b'\n' => "\\n".to_owned(),
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escaped).collect::<String>())
}

/// Where a tool finds the Rust `file`, if it is here. rustc names it from its workspace's root.
fn whole_path(file: &str) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let found = here.ancestors().map(|root| root.join(file)).find(|path| path.is_file());
    found.and_then(|path| path.to_str().map(String::from)).unwrap_or_else(|| file.to_owned())
}

/// FNV-1a. Mirrors `name_hash` in `hipkern/fault.h`.
fn name_hash(name: &str) -> u64 {
    name.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

impl SourceMap {
    pub fn add(&mut self, name: &str, start: Location) {
        self.0.push((name.to_owned(), start));
    }

    /// Says where each line of the translated file `name` came from.
    pub fn add_lines(&mut self, name: &'static str, lines: Arc<[Option<Location>]>) {
        self.1 = Some((name, lines));
    }

    /// The place of a line and a byte column of the invented file `name`, with its text if one
    /// of `texts` has it.
    pub fn locate<'a>(&self, name: &str, line: u32, column: u32, texts: impl IntoIterator<Item = &'a str>) -> Location {
        let translated = self.1.as_ref().filter(|(other, _)| *other == name);
        if let Some(Some(from)) = translated.and_then(|(_, lines)| lines.get((line as usize).checked_sub(1)?)) {
            return from.clone();
        }
        let text = texts.into_iter().find_map(|text| find_line(text, name, line));
        let mut at = Location { text: text.map(String::from), ..Location::new(name, line, column) };
        if let Some(before) = text.and_then(|text| text.get(..(column as usize).checked_sub(1)?)) {
            at.column = before.chars().count() as u32 + 1;
        }
        if let Some((_, start)) = self.0.iter().rfind(|(other, _)| other == name) {
            let indent = if line == 1 { start.column.saturating_sub(1) } else { 0 };
            at.file.clone_from(&start.file);
            at.line = (start.line + line).saturating_sub(1);
            at.column += if column > 0 { indent } else { 0 };
            at.text = at.text.map(|text| " ".repeat(indent as usize) + &text);
        }
        at
    }

    /// `text`, with the real files and lines in its directives, for a debugger or a profiler.
    pub fn place(&mut self, text: &str, has_whole_paths: bool) -> String {
        let path = |file: &str| if has_whole_paths { whole_path(file) } else { file.to_owned() };
        let directive = |at: &Location| format!("#line {} {}\n", at.line, quoted(&path(&at.file)));
        let mut placed = String::new();
        let mut translated = [].iter();
        for line in text.split_inclusive('\n') {
            let is_start_of = |name: &str| line == line_directive(name);
            if let Some((_, lines)) = self.1.as_ref().filter(|(name, _)| is_start_of(name)) {
                translated = lines.iter();
            } else if let Some((_, start)) = self.0.iter().rfind(|(name, _)| is_start_of(name)) {
                placed += &directive(start);
            } else {
                placed.extend(translated.next().and_then(Option::as_ref).map(directive));
                placed += line;
            }
        }
        // A failed `assert` now names the real file.
        let real = self.0.iter().map(|(_, start)| (path(&start.file), Location::new(&start.file, 1, 1)));
        self.0.extend(Vec::from_iter(real));
        placed
    }

    /// The place of a line in the file whose name has this [`name_hash`].
    pub fn locate_hashed(&self, hash: u64, line: u32) -> Option<Location> {
        let (name, _) = self.0.iter().find(|(name, _)| name_hash(name) == hash)?;
        Some(self.locate(name, line, 0, []))
    }
}

/// The line of `text` that its `#line` directives call line `wanted` of the file `name`.
fn find_line<'a>(text: &'a str, name: &str, wanted: u32) -> Option<&'a str> {
    let (mut inside, mut number) = (false, 1u32);
    for line in text.lines() {
        if inside && number == wanted {
            return Some(line);
        }
        number = number.saturating_add(1);
        let directive = line.trim_start().strip_prefix("#line ").map(str::trim);
        if let Some((next, file)) = directive.map(|rest| rest.split_once(' ').unwrap_or((rest, ""))) {
            number = next.parse().unwrap_or(number);
            inside = if file.is_empty() { inside } else { file.trim().trim_matches('"') == name };
        }
    }
    None
}
