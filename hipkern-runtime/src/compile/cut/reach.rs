//! Finds the declarations that the kernels can reach by name. Whatever is in doubt is reached.

use std::collections::{HashMap, HashSet};

use hipkern_source::Token;

use super::rules::Rule;
use super::sides::Sides;
use super::split::Kind;
use crate::compile::pasting;

/// The language uses these without their names.
const IMPLIED: [&str; 4] = ["begin", "end", "get", "swap"];

/// After so many rounds of looking for names that macros paste together, every name counts as one.
const MOST_ROUNDS: usize = 4;
const LONGEST_PASTED_NAME: usize = 256;

/// What becomes of a declaration.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Fate {
    Cut,
    /// A member function loses its body. Its type keeps its layout, and how it is copied.
    Declared,
    Kept,
}

struct Search<'a> {
    sides: &'a Sides<'a>,
    rules: Vec<Rule>,
    fates: Vec<Fate>,
    /// The declarations that each word has a bearing on, and the members of each type.
    by_word: HashMap<&'a str, Vec<usize>>,
    members: HashMap<usize, Vec<usize>>,
    types: HashSet<&'a str>,
    named: HashSet<&'a str>,
    /// Those of them that stand anywhere but ahead of a `::`, and ahead of a bracket.
    used: HashSet<&'a str>,
    called: HashSet<&'a str>,
    /// The types that stay only for the types and constants in them, and lose their other members.
    scopes: HashSet<usize>,
    /// Tokens that stay, and that have not been read.
    pending: Vec<&'a [Token<'a>]>,
    /// Declarations whose fate may have changed.
    waiting: Vec<usize>,
}

/// The fate of each declaration. `roots` are further tokens that stay.
pub(super) fn fates<'a>(sides: &'a Sides<'a>, roots: Vec<&'a [Token<'a>]>, rules: Vec<Rule>) -> Vec<Fate> {
    let all = &sides.split.declarations;
    let types = all.iter().filter(|own| own.kind == Kind::Type).flat_map(|own| own.names.clone());
    let mut search = Search {
        sides,
        rules,
        fates: vec![Fate::Cut; all.len()],
        by_word: HashMap::new(),
        members: HashMap::new(),
        types: types.collect(),
        named: IMPLIED.into(),
        used: IMPLIED.into(),
        called: IMPLIED.into(),
        scopes: HashSet::new(),
        pending: roots,
        waiting: (0..all.len()).collect(),
    };
    for (index, own) in all.iter().enumerate() {
        own.names.iter().chain(&own.qualifier).for_each(|word| search.by_word.entry(word).or_default().push(index));
        own.owner.into_iter().for_each(|owner| search.members.entry(owner).or_default().push(index));
    }
    search.run();
    for round in 1..=MOST_ROUNDS {
        let pasted = search.pasted(round == MOST_ROUNDS);
        if pasted.is_empty() {
            break;
        }
        pasted.into_iter().for_each(|name| search.note(name, "("));
        search.run();
    }
    search.fates
}

impl<'a> Search<'a> {
    fn run(&mut self) {
        loop {
            if let Some(index) = self.waiting.pop() {
                self.judge(index);
            } else if let Some(tokens) = self.pending.pop() {
                for (at, token) in tokens.iter().enumerate() {
                    self.note(token.text, tokens.get(at + 1).map_or("", |next| next.text));
                }
            } else {
                return;
            }
        }
    }

    /// `next` is the token behind `word`.
    fn note(&mut self, word: &'a str, next: &str) {
        let is_new = self.named.insert(word);
        if is_new {
            self.pending.extend(self.sides.macros.bodies.get(word).into_iter().flatten());
        }
        if is_new | (next != "::" && self.used.insert(word)) | (matches!(next, "(" | "<") && self.called.insert(word)) {
            self.waiting.extend(self.by_word.get(word).into_iter().flatten());
        }
    }

    fn judge(&mut self, index: usize) {
        let sides = self.sides;
        let own = &sides.split.declarations[index];
        let known = if own.kind == Kind::Function && !sides.is_marked(own) { &self.used } else { &self.named };
        let lacks_type = own.owner.is_some_and(|owner| self.fates[owner] == Fate::Cut)
            || own.qualifier.is_some_and(|name| self.types.contains(name) && !known.contains(name));
        let is_settled = self.fates[index] == Fate::Kept && !self.scopes.contains(&index);
        if is_settled || (lacks_type && !sides.is_kernel(own)) {
            return;
        }
        let is_kept = match self.rules[index] {
            Rule::Never => false,
            Rule::IfCalled => own.names.iter().any(|name| self.called.contains(name)),
            Rule::IfNamed => own.names.is_empty() || own.names.iter().any(|name| self.named.contains(name)),
            Rule::Always => true,
        };
        let head = sides.head(own);
        let is_of_object = own.kind == Kind::Function
            || (own.kind == Kind::Variable && head.iter().all(|token| token.text != "static"));
        if let Some(owner) = own.owner.filter(|owner| is_of_object && self.scopes.contains(owner)) {
            // A function that a device may call needs all of its type.
            if is_kept && own.kind == Kind::Function && (sides.is_marked(own) || !own.is_unnamed) {
                self.note(sides.split.declarations[owner].names[0], "");
            }
        } else if is_kept && self.is_mere_scope(index) {
            if self.scopes.insert(index) {
                self.fates[index] = Fate::Kept;
                head.iter().for_each(|token| self.note(token.text, "::"));
                self.waiting.extend(self.members.get(&index).into_iter().flatten());
            }
        } else if is_kept {
            self.scopes.remove(&index);
            self.fates[index] = Fate::Kept;
            self.pending.extend([head, sides.tail(own)]);
            self.waiting.extend(self.members.get(&index).into_iter().flatten());
        } else if own.owner.is_some() && own.kind == Kind::Function && self.fates[index] == Fate::Cut {
            // Without a virtual function, a type would have another layout, and without a constructor another way to be passed.
            let is_virtual = head.iter().any(|token| matches!(token.text, "virtual" | "override"));
            let is_hosts = if own.is_unnamed { sides.shows_host(head) } else { sides.needs_host(head) };
            if is_virtual || !is_hosts {
                self.fates[index] = Fate::Declared;
                head.iter()
                    .filter(|token| !own.names.contains(&token.text))
                    .for_each(|token| self.note(token.text, ""));
            }
        }
    }

    /// Whether the declaration at `index` is a plain class that is named only as in `Outer::Inner`.
    fn is_mere_scope(&self, index: usize) -> bool {
        let own = &self.sides.split.declarations[index];
        let is_plain = own.kind == Kind::Type
            && !own.members.is_empty()
            && self.sides.tail(own).len() <= 2
            && self.sides.head(own).iter().all(|token| token.text != "<");
        is_plain && self.rules[index] == Rule::IfNamed && matches!(own.names[..], [name] if !self.used.contains(name))
    }

    /// The names that are not reached so far, and that a macro which is may paste together.
    fn pasted(&self, takes_all: bool) -> Vec<&'a str> {
        if !self.named.contains("##") {
            return Vec::new();
        }
        let pieces = pasting::pieces(self.sides.files.iter().map(|file| file.text));
        let is_pasted = |name: &str| {
            if name.len() <= LONGEST_PASTED_NAME && !pieces.can_spell(name) {
                return false;
            }
            let mut parts = (1..name.len().min(LONGEST_PASTED_NAME)).filter_map(|at| name.split_at_checked(at));
            parts.clone().any(|(start, _)| self.named.contains(start)) && parts.any(|(_, end)| self.named.contains(end))
        };
        let names = self.by_word.keys().chain(self.sides.macros.bodies.keys()).copied();
        names.filter(|name| !self.named.contains(name) && (takes_all || is_pasted(name))).collect()
    }
}
