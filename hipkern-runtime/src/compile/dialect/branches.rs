//! Follows a program's `#if`s and includes, to learn which of its text the compiler will see.

use std::collections::{HashMap, HashSet};

use hipkern_source::{MAX_INCLUDE_DEPTH, Token, tokens};

use super::Text;
use super::condition::{Macro, Macros};

/// The code between two directives.
pub(super) struct Stretch<'a> {
    pub tokens: Vec<Token<'a>>,
    /// Its file, by its place among the texts.
    pub file: usize,
    /// The directive whose condition leaves it out, if one surely does.
    pub left_out_by: Option<&'a str>,
    /// Whether it is what follows a `#define`.
    pub is_macro: bool,
}

/// An `#if` that is open.
struct Group<'a> {
    /// Its first line.
    directive: &'a str,
    /// Whether the present branch is compiled, and whether an earlier one was. `None` is for the compiler to know.
    is_taken: Option<bool>,
    was_taken: Option<bool>,
    /// Whether the code around it is compiled.
    outer: Option<bool>,
}

struct Walk<'a> {
    texts: &'a [Text],
    /// The texts by the last part of their paths, until they have been read.
    unread: HashMap<&'a str, Vec<usize>>,
    /// Those whose `#include` was left out.
    passed_over: HashSet<&'a str>,
    macros: Macros<'a>,
    stretches: Vec<Stretch<'a>>,
}

/// All the code of `texts`, of which the first includes the others. `predefined` is read ahead of it.
pub(super) fn stretches<'a>(
    texts: &'a [Text],
    predefined: &'a str,
    is_foreign: &'a dyn Fn(&str) -> bool,
) -> Vec<Stretch<'a>> {
    let macros = Macros { known: HashMap::new(), is_foreign };
    let mut walk = Walk { texts, unread: HashMap::new(), passed_over: HashSet::new(), macros, stretches: Vec::new() };
    for (index, text) in texts.iter().enumerate().skip(1) {
        walk.unread.entry(file_name(&text.name)).or_default().push(index);
    }
    walk.read(predefined, usize::MAX, Some(true), 0);
    walk.stretches.clear();
    walk.read(&texts[0].text, 0, Some(true), 0);
    // A macro may name the rest.
    for text in texts {
        if !walk.passed_over.contains(file_name(&text.name)) {
            walk.include(&text.name, None, 0);
        }
    }
    walk.stretches
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn both(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    if a == Some(false) || b == Some(false) { Some(false) } else { a.and(b) }
}

fn not(a: Option<bool>) -> Option<bool> {
    a.map(|a| !a)
}

impl<'a> Walk<'a> {
    fn include(&mut self, path: &'a str, is_compiled: Option<bool>, depth: usize) {
        if is_compiled == Some(false) || depth > MAX_INCLUDE_DEPTH {
            self.passed_over.insert(file_name(path));
            return;
        }
        let files = self.unread.remove(file_name(path)).unwrap_or_default();
        let is_compiled = is_compiled.filter(|_| files.len() == 1);
        for file in files {
            self.read(&self.texts[file].text, file, is_compiled, depth + 1);
        }
    }

    fn read(&mut self, text: &'a str, file: usize, at_top: Option<bool>, depth: usize) {
        let all: Vec<Token<'a>> = tokens(text).collect();
        let mut groups: Vec<Group<'a>> = Vec::new();
        let mut code = Vec::new();
        for line in all.chunk_by(|_, next| !next.is_first).chain([&[][..]]) {
            if line.first().is_some_and(|first| first.text != "#") {
                code.extend(line);
                continue;
            }
            let is_compiled = groups.last().map_or(at_top, |group| both(group.outer, group.is_taken));
            let left_out_by = groups.last().filter(|_| is_compiled == Some(false)).map(|group| group.directive);
            if !code.is_empty() {
                self.stretches.push(Stretch { tokens: std::mem::take(&mut code), file, left_out_by, is_macro: false });
            }
            let [mark, word, rest @ ..] = line else { continue };
            let end = rest.last().unwrap_or(word).end();
            match (word.text, rest) {
                ("if" | "ifdef" | "ifndef", _) => {
                    // What is inside a branch that is left out has that branch to blame.
                    let directive = left_out_by.unwrap_or(&text[mark.at..end]);
                    let is_taken = self.holds(word.text, rest);
                    groups.push(Group { directive, is_taken, was_taken: Some(false), outer: is_compiled });
                }
                ("elif" | "elifdef" | "elifndef" | "else", _) => {
                    let Some(group) = groups.last_mut() else { continue };
                    group.was_taken = not(both(not(group.was_taken), not(group.is_taken)));
                    group.is_taken = both(not(group.was_taken), self.holds(&word.text[2..], rest));
                }
                ("endif", _) => drop(groups.pop()),
                ("include", [first, ..]) => {
                    self.include(text[first.at..end].trim_matches(['"', '<', '>']), is_compiled, depth);
                }
                ("define" | "undef", [name, body @ ..]) if is_compiled != Some(false) => {
                    let state = match (is_compiled, word.text) {
                        (None, _) => Macro::Unknown,
                        (_, "undef") => Macro::Undefined,
                        _ => Macro::Defined(body.to_vec()),
                    };
                    self.macros.known.insert(name.text, state);
                    self.stretches.push(Stretch { tokens: rest.to_vec(), file, left_out_by, is_macro: true });
                }
                _ => {}
            }
        }
    }

    /// `kind` is the directive's name, without the `el` of `elif` or `else`.
    fn holds(&self, kind: &str, condition: &[Token<'_>]) -> Option<bool> {
        match kind {
            "if" => self.macros.holds(condition),
            "ifdef" => self.macros.is_defined(condition.first()?.text),
            "ifndef" => not(self.macros.is_defined(condition.first()?.text)),
            _ => Some(true),
        }
    }
}
