//! Follows a program's `#if`s and includes, to learn which of its text the compiler will see.

use std::collections::{HashMap, HashSet};

use hipkern_source::{MAX_INCLUDE_DEPTH, Token};

use super::Text;
use super::condition::{Macro, Macros};
use crate::compile::sources::{DEFINES, MAIN};

/// How often a file that has no guard is read.
const MOST_READINGS: usize = 8;

/// What becomes of a program's text.
#[derive(Default)]
pub(super) struct Branches<'a> {
    pub stretches: Vec<Stretch<'a>>,
    /// The file and the first byte of each `#include` that is surely left out.
    pub left_out: HashSet<(usize, usize)>,
}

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
    texts: &'a [Text<'a>],
    /// How often each text has been read.
    readings: Vec<usize>,
    /// Whether each `#include` was left out whenever it was read.
    includes: HashMap<(usize, usize), bool>,
    macros: Macros<'a>,
    stretches: Vec<Stretch<'a>>,
}

/// All the code of `texts`. `predefined` is read ahead of it.
pub(super) fn follow<'a>(
    texts: &'a [Text<'a>],
    predefined: &'a Text<'a>,
    is_foreign: &'a dyn Fn(&str) -> bool,
) -> Branches<'a> {
    let macros = Macros { known: HashMap::new(), is_foreign };
    let readings = vec![0; texts.len()];
    let mut walk = Walk { texts, readings, includes: HashMap::new(), macros, stretches: Vec::new() };
    walk.read(predefined, usize::MAX, Some(true), 0);
    walk.stretches.clear();
    walk.include(DEFINES, Some(true), 0);
    walk.include(MAIN, Some(true), 0);
    // A macro may name the rest.
    let named = HashSet::<usize>::from_iter(texts.iter().flat_map(|text| text.leads.values().copied()));
    (DEFINES + 1..texts.len()).filter(|file| !named.contains(file)).for_each(|file| walk.include(file, None, 0));
    let left_out = walk.includes.into_iter().filter(|(_, is_left_out)| *is_left_out).map(|(place, _)| place);
    Branches { stretches: walk.stretches, left_out: left_out.collect() }
}

fn both(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    if a == Some(false) || b == Some(false) { Some(false) } else { a.and(b) }
}

fn not(a: Option<bool>) -> Option<bool> {
    a.map(|a| !a)
}

impl<'a> Walk<'a> {
    fn include(&mut self, file: usize, is_compiled: Option<bool>, depth: usize) {
        let text = &self.texts[file];
        let most = if text.is_guarded { 1 } else { MOST_READINGS };
        if is_compiled != Some(false) && depth <= MAX_INCLUDE_DEPTH && self.readings[file] < most {
            self.readings[file] += 1;
            self.read(text, file, is_compiled, depth + 1);
        }
    }

    fn read(&mut self, text: &'a Text<'a>, file: usize, at_top: Option<bool>, depth: usize) {
        let mut groups: Vec<Group<'a>> = Vec::new();
        let mut code = Vec::new();
        for line in text.tokens.chunk_by(|_, next| !next.is_first).chain([&[][..]]) {
            if line.first().is_some_and(|first| !first.is_directive()) {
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
                    let directive = left_out_by.unwrap_or(&text.text[mark.at..end]);
                    let is_taken = self.holds(word.text, rest);
                    groups.push(Group { directive, is_taken, was_taken: Some(false), outer: is_compiled });
                }
                ("elif" | "elifdef" | "elifndef" | "else", _) => {
                    let Some(group) = groups.last_mut() else { continue };
                    group.was_taken = not(both(not(group.was_taken), not(group.is_taken)));
                    group.is_taken = both(not(group.was_taken), self.holds(&word.text[2..], rest));
                }
                ("endif", _) => drop(groups.pop()),
                ("include" | "include_next", _) => {
                    *self.includes.entry((file, mark.at)).or_insert(true) &= is_compiled == Some(false);
                    text.leads.get(&mark.at).into_iter().for_each(|to| self.include(*to, is_compiled, depth));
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
