//! Finds the files that a source may include, without running a preprocessor.
//!
//! No condition but `#if 0` counts, so the answer holds for every target and every set of defines.

use std::ops::Range;

use crate::{Token, lines, without_comments};

/// One mention of a file.
#[derive(Debug, PartialEq)]
pub struct Include {
    /// The text between the quotes or angle brackets.
    pub name: String,
    /// Whether the search starts in the including file's folder.
    pub quoted: bool,
    /// How it is mentioned.
    pub mention: Mention,
    /// The whole directive, or the operand of a [`Mention::Probe`].
    pub bytes: Range<usize>,
}

/// How a source names a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mention {
    /// `#include`.
    Include,
    /// `#include_next`, which skips the first match.
    Next,
    /// `__has_include`.
    Probe,
    /// A `#define` that is only a file name, `#import` or `#embed`.
    Other,
}

/// What [`includes`] found.
#[derive(Debug, Default)]
pub struct Includes {
    /// In order.
    pub files: Vec<Include>,
    /// Whether an `#include` or a `__has_include` takes its name from a macro, so that `files` may be incomplete.
    pub computed: bool,
    /// Whether such a one is a `__has_include`. No compiler lists the files that it did not find.
    pub probes: bool,
}

/// Every file that `text` may include.
pub fn includes(text: &str) -> Includes {
    let mut found = Includes::default();
    // The `#if`s that are open, from an `#if 0` on.
    let mut dead = 0usize;
    for line in lines(text).filter(|line| line[0].is_directive()) {
        let bytes = line[0].at..line[line.len() - 1].end();
        let directive = without_comments(&text[line[0].end()..bytes.end].replace("\\\n", ""));
        let (word, rest) = split_word(&directive);
        dead = match word {
            "if" | "ifdef" | "ifndef" if dead > 0 || rest.trim() == "0" => dead + 1,
            "else" | "elif" | "elifdef" | "elifndef" if dead == 1 => 0,
            "endif" => dead.saturating_sub(1),
            _ => dead,
        };
        match word {
            _ if dead > 0 => {}
            "include" => found.add(file_name(rest, Mention::Include, bytes)),
            "include_next" => found.add(file_name(rest, Mention::Next, bytes)),
            "import" | "embed" => found.add(file_name(rest, Mention::Other, bytes)),
            "define" => {
                let value = file_name(split_word(rest).1, Mention::Other, bytes);
                found.files.extend(value.filter(|include| has_header_ending(&include.name)));
                found.add_probes(text, line.get(3..).unwrap_or_default());
            }
            "if" | "elif" => found.add_probes(text, &line),
            _ => {}
        }
    }
    found
}

/// Whether `text` has a `#pragma once`.
pub fn is_included_once(text: &str) -> bool {
    let is_it =
        |line: Vec<Token>| line[0].is_directive() && line[1..].iter().map(|token| token.text).eq(["pragma", "once"]);
    text.contains("once") && lines(text).any(is_it)
}

impl Includes {
    fn add(&mut self, file: Option<Include>) {
        self.computed |= file.is_none();
        self.files.extend(file);
    }

    fn add_probes(&mut self, text: &str, line: &[Token]) {
        for call in line.split(|token| token.text.starts_with("__has_include")).skip(1) {
            let [Token { text: "(", .. }, operand @ ..] = call else { continue };
            let operand = operand.split(|token| token.text == ")").next().unwrap_or_default();
            let Some(bytes) = operand.first().zip(operand.last()).map(|(first, last)| first.at..last.end()) else {
                continue;
            };
            let file = file_name(&text[bytes.clone()], Mention::Probe, bytes);
            self.probes |= file.is_none();
            self.add(file);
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

fn file_name(text: &str, mention: Mention, bytes: Range<usize>) -> Option<Include> {
    let text = text.trim_start();
    let quoted = text.starts_with('"');
    let (name, _) = text.strip_prefix(['"', '<'])?.split_once(if quoted { '"' } else { '>' })?;
    Some(Include { name: name.to_owned(), quoted, mention, bytes })
}

#[test]
fn directives_are_found_in_every_spelling_and_not_in_comments() {
    let found = includes(
        "#include \"a.h\" // #include \"no.h\"\n/* x */ # include<b>\n/*\n#include <no>\n*/\n\
         char* s = \"/*\"; int n = 1'0; char q = '\"'; R\"(\n#include <no>\n)\";\n#inc\\\nlude \"c.h\"\n\
         #if 0\n#if A\n#else\n#include NO\n#endif\n#elif __has_include(<d.h>)\n#define E \"e.h\"\n#define TEXT \"no\"\n",
    );
    let names: Vec<_> = found.files.iter().map(|file| (file.name.as_str(), file.quoted)).collect();
    assert_eq!(names, [("a.h", true), ("b", false), ("c.h", true), ("d.h", false), ("e.h", true)]);
    assert!(!found.computed);
    assert!(includes("#include E").computed);
}
