//! Puts a program together as the one text that a compiler reads.

use std::fmt::Write;

use hipkern_source::{MAX_SOURCE_BYTES, join};

use super::{Entry, EntryKind, Language, MAIN, Options, Program, line_directive};
use crate::error::{Result, bail};
use crate::target::Target;

/// The invented file of text that hipkern wrote.
pub(crate) const GENERATED: &str = "hipkern-generated";

/// The words in the text that follows the user's, which a macro of theirs could change.
const OUR_WORDS: [&str; 23] = [
    "array",
    "b",
    "block",
    "compare",
    "cpu",
    "describe",
    "entry",
    "field",
    "integer",
    "like",
    "list",
    "names",
    "number",
    "of",
    "pointer",
    "record",
    "run",
    "signature",
    "sized",
    "value",
    "variable",
    "verdict",
    "vocabulary",
];

/// The macro that is defined in a checked program.
const CHECK: &str = "HIPKERN_CHECK";

impl Program {
    /// Refuses what a compiler would crash on, or misread.
    pub(crate) fn check(&self) -> Result<()> {
        for (name, _) in &self.headers {
            let unsafe_char = |c: char| c.is_control() || "\"\\".contains(c) || (cfg!(windows) && c == ':');
            if name.is_empty() || name.starts_with("..") || *name != join("", name) || name.contains(unsafe_char) {
                bail!(
                    InvalidInput,
                    "{name:?} cannot name a source file; use a path such as `util/math.h`, without `..`, quotes or backslashes"
                );
            }
        }
        let files = self.headers.iter().map(|(name, text)| (name.as_str(), &**text)).chain([(MAIN, &*self.text)]);
        let size: usize = files.clone().map(|(_, text)| text.len()).sum();
        if size > MAX_SOURCE_BYTES {
            let limit = MAX_SOURCE_BYTES >> 20;
            bail!(
                InvalidInput,
                "its source has {size} bytes, and the limit is {limit} MiB; pass large tables in buffers"
            );
        }
        for (name, text) in files {
            if let Some(at) = text.find('\0') {
                let place = self.map.locate(name, text[..at].matches('\n').count() as u32 + 1, 0, []);
                bail!(InvalidInput, "there is a NUL character at {place}; remove it, or write `\\0` in a C++ literal");
            }
        }
        self.entries.iter().try_for_each(Entry::check)
    }

    /// The start of the unit, which is the same for many programs and so can be precompiled.
    /// It sees waves of `lanes`. `sdk` says that it includes real SDK headers.
    pub(crate) fn head(&self, target: &Target, lanes: u32, sdk: bool) -> String {
        let vendor = target.vendor().to_string().to_ascii_uppercase();
        let split = if lanes < self.options.wave_size(target) { "#define HIPKERN_SPLIT_WAVE 1\n" } else { "" };
        let sdk = if sdk { "#define HIPKERN_SDK_HEADERS 1\n" } else { "" };
        let header = if self.language == Language::BareHip { "base" } else { "prelude" };
        let check = if self.is_checked() { "#include <hipkern/check/kernel.h>\n" } else { "" };
        format!(
            "#define HIPKERN_{vendor} 1\n#define HIPKERN_WAVE_SIZE {lanes}\n{split}{sdk}#include <hipkern/{header}.h>\n{check}"
        )
    }

    /// This program as `HIPKERN_CHECK=1` runs it.
    pub(crate) fn checked(self) -> Self {
        self.define(CHECK, 1)
    }

    pub(crate) fn is_checked(&self) -> bool {
        self.options.defines.contains_key(CHECK)
    }

    /// The user's defines. As text rather than flags, they leave a precompiled head valid.
    pub(crate) fn define_lines(&self) -> String {
        let late = self.options.defines.iter().filter(|(name, _)| !Options::is_early(name));
        // The header that checks entries goes first, where no macro of the user's can change it.
        let has = |kind: EntryKind| self.entries.iter().any(|entry| entry.kind == kind);
        let header = match (has(EntryKind::Variable) || has(EntryKind::Signature), has(EntryKind::Kernel)) {
            (true, _) => "#include <hipkern/describe.h>\n",
            (_, true) => "#include <hipkern/signature.h>\n",
            _ => "",
        };
        let start = line_directive(GENERATED) + header;
        late.fold(start, |text, (name, value)| text + &format!("#define {name} {value}\n"))
    }

    /// The main text, with an end that undoes its macros.
    pub(crate) fn main_text(&self) -> String {
        // The blank line ends a last line that has a backslash.
        let mut text = format!("{}{}\n\n", line_directive(MAIN), self.text);
        text.extend(OUR_WORDS.map(|word| format!("#undef {word}\n")));
        text
    }

    /// What checks the entries. `export` is given each kernel and its label, and may have a line to add.
    pub(crate) fn entry_lines(&self, mut export: impl FnMut(&Entry, &str) -> Option<String>) -> String {
        let mut text = String::new();
        for (index, entry) in self.entries.iter().enumerate() {
            text += &line_directive(&Entry::file(index));
            text += &entry.question(index);
            if let Some(line) = entry.is_kernel().then(|| export(entry, &Entry::label(index))).flatten() {
                _ = writeln!(text, "{line}");
            }
        }
        text + &line_directive(GENERATED)
    }
}
