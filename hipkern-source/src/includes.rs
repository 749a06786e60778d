//! Finds the files that a source may include, without running a preprocessor.
//!
//! Conditions are ignored, so the answer holds for every target and every set of defines.

use crate::{Token, tokens};

/// One mention of a file.
#[derive(Debug, PartialEq)]
pub struct Include {
    /// The text between the quotes or angle brackets.
    pub name: String,
    /// Whether the search starts in the including file's folder.
    pub quoted: bool,
    /// Whether this is `#include_next`, which skips the first match.
    pub next: bool,
}

/// What [`includes`] found.
#[derive(Debug, Default)]
pub struct Includes {
    /// Files named by `#include` and `__has_include`, or by a `#define` that is only a file name.
    pub files: Vec<Include>,
    /// Whether an `#include` or a `__has_include` takes its name from a macro, so that `files` may be incomplete.
    pub computed: bool,
    /// Whether such a one is a `__has_include`. No compiler lists the files that it did not find.
    pub probes: bool,
}

/// Every file that `text` may include.
pub fn includes(text: &str) -> Includes {
    let mut found = Includes::default();
    for line in without_comments(&text.replace("\\\n", "")).lines().map(str::trim_start) {
        let Some(directive) = line.strip_prefix('#').or(line.strip_prefix("%:")) else { continue };
        let (word, rest) = split_word(directive);
        match word {
            "include" | "include_next" | "import" | "embed" => match file_name(rest, word == "include_next") {
                Some(include) => found.files.push(include),
                None => found.computed = true,
            },
            "define" => {
                let value = file_name(split_word(rest).1, false);
                found.files.extend(value.filter(|include| has_header_ending(&include.name)));
                found.add_probes(split_word(rest).1);
            }
            "if" | "elif" => found.add_probes(rest),
            _ => {}
        }
    }
    found
}

impl Includes {
    fn add_probes(&mut self, text: &str) {
        for after in text.split("__has_include").skip(1) {
            let Some(operand) = after.trim_start_matches("_next").trim_start().strip_prefix('(') else { continue };
            let file = file_name(operand, false);
            self.probes |= file.is_none();
            self.computed |= file.is_none();
            self.files.extend(file);
        }
    }
}

fn has_header_ending(name: &str) -> bool {
    const ENDINGS: [&str; 10] = ["h", "hh", "hpp", "hxx", "cuh", "cu", "hip", "inc", "inl", "def"];
    name.rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.contains(&ending))
}

fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()))
}

fn file_name(text: &str, next: bool) -> Option<Include> {
    let text = text.trim_start();
    let quoted = text.starts_with('"');
    let (name, _) = text.strip_prefix(['"', '<'])?.split_once(if quoted { '"' } else { '>' })?;
    Some(Include { name: name.to_owned(), quoted, next })
}

/// `text` with a space for each comment. Lines keep their numbers.
pub fn without_comments(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut done = 0;
    let end = Token { text: "", at: text.len(), is_first: false };
    for token in tokens(text).chain([end]) {
        match &text[done..token.at] {
            gap if gap.contains('/') => kept.extend([" "].into_iter().chain(gap.matches('\n'))),
            gap => kept += gap,
        }
        kept += token.text;
        done = token.end();
    }
    kept
}

#[test]
fn directives_are_found_in_every_spelling_and_not_in_comments() {
    let found = includes(
        "#include \"a.h\" // #include \"no.h\"\n/* x */ # include<b>\n/*\n#include <no>\n*/\n\
         char* s = \"/*\"; int n = 1'0; char q = '\"';\n#inc\\\nlude \"c.h\"\n\
         #if __has_include(<d.h>)\n#define E \"e.h\"\n#define TEXT \"no\"\n",
    );
    let names: Vec<_> = found.files.iter().map(|file| (file.name.as_str(), file.quoted)).collect();
    assert_eq!(names, [("a.h", true), ("b", false), ("c.h", true), ("d.h", false), ("e.h", true)]);
    assert!(!found.computed);
    assert!(includes("#include E").computed);
}
