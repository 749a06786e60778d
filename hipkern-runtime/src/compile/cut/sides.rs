//! Tells for each declaration whether it is the device's, the host's, or could be either.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use hipkern_source::Token;

use super::file::File;
use super::host::{self, Library};
use super::macros::{Macros, Role};
use super::split::{Declaration, Kind, Split};

/// A program's files, as far as they can be read without a compiler.
pub(super) struct Sides<'a> {
    pub files: &'a [File<'a>],
    pub macros: &'a Macros<'a>,
    pub split: &'a Split<'a>,
    pub library: &'a Library,
    /// The names that it declares outside of types.
    pub declared: HashSet<&'a str>,
    /// Those of them, and the macros, that only a host can use.
    of_host: HashSet<&'a str>,
}

impl<'a> Sides<'a> {
    pub fn new(files: &'a [File<'a>], macros: &'a Macros<'a>, split: &'a Split<'a>, library: &'a Library) -> Self {
        let outer = split.declarations.iter().filter(|own| own.owner.is_none() && own.qualifier.is_none());
        let outer =
            outer.filter(|own| files[own.file].word(own.tokens.start) != "using" || own.head_end < own.tokens.end);
        let declared = outer.flat_map(|own| &own.names).chain(macros.bodies.keys()).copied().collect();
        let mut sides = Self { files, macros, split, library, declared, of_host: HashSet::new() };
        sides.of_host = sides.find_hosts_names();
        sides
    }

    fn tokens(&self, own: &Declaration, range: Range<usize>) -> &'a [Token<'a>] {
        self.files[own.file].code.get(range).unwrap_or_default()
    }

    pub fn whole(&self, own: &Declaration) -> &'a [Token<'a>] {
        self.tokens(own, own.tokens.clone())
    }

    /// The names of the declarations that pass `test`.
    pub fn names_of(&self, test: impl Fn(&Declaration) -> bool) -> HashSet<&'a str> {
        self.split.declarations.iter().filter(|own| test(own)).flat_map(|own| own.names.clone()).collect()
    }

    /// What is ahead of its body, its value or its members.
    pub fn head(&self, own: &Declaration) -> &'a [Token<'a>] {
        let end = if own.members.is_empty() { own.head_end } else { own.members.start };
        self.tokens(own, own.tokens.start..end)
    }

    /// Its body, its value, or what is behind its members.
    pub fn tail(&self, own: &Declaration) -> &'a [Token<'a>] {
        self.tokens(own, if own.members.is_empty() { own.head_end } else { own.members.end }..own.tokens.end)
    }

    pub fn is_kernel(&self, own: &Declaration) -> bool {
        self.macros.any_has(self.head(own), Role::Kernel)
    }

    /// Whether its head says that a device can use it.
    pub fn is_marked(&self, own: &Declaration) -> bool {
        [Role::Kernel, Role::Device, Role::Constant].into_iter().any(|role| self.macros.any_has(self.head(own), role))
    }

    /// Whether `tokens` themselves name what only a host has.
    pub fn shows_host(&self, tokens: &[Token]) -> bool {
        (0..tokens.len()).any(|at| self.is_sign(tokens, at))
    }

    /// The same, by a name in a namespace, which no parameter or variable can be.
    pub fn surely_shows_host(&self, tokens: &[Token]) -> bool {
        let marks = (1..tokens.len().saturating_sub(1)).filter(|at| tokens[*at].text == "::");
        marks.flat_map(|at| [at - 1, at + 1]).any(|at| self.is_sign(tokens, at))
    }

    fn is_sign(&self, tokens: &[Token], at: usize) -> bool {
        let is_foreign = !self.declared.contains(tokens[at].text) || (at >= 2 && tokens[at - 2].text == "std");
        is_foreign && host::is_sign(tokens, at, self.library)
    }

    /// Whether they show it, or name something of the program's that does.
    pub fn needs_host(&self, tokens: &[Token]) -> bool {
        self.shows_host(tokens) || tokens.iter().any(|token| self.of_host.contains(token.text))
    }

    /// A name is the host's if any function, type or macro of that name needs the host, and none is marked.
    fn find_hosts_names(&self) -> HashSet<&'a str> {
        let all = &self.split.declarations;
        let marked = self.names_of(|own| self.is_marked(own));
        // By word, the declarations that need the host if that does.
        let mut users: HashMap<&str, Vec<usize>> = HashMap::new();
        let mut pending = Vec::new();
        for (index, own) in all.iter().enumerate() {
            // Only its data makes a type the host's.
            let whole = match (own.owner, own.kind) {
                (None, Kind::Function | Kind::Type) if own.qualifier.is_none() && !own.is_instance => index,
                (Some(owner), Kind::Variable) if all[owner].owner.is_none() && self.whole(own)[0].text != "static" => {
                    owner
                }
                _ => continue,
            };
            for tokens in [self.head(own), self.tail(own)] {
                pending.extend(self.shows_host(tokens).then_some(whole));
                tokens.iter().for_each(|token| users.entry(token.text).or_default().push(whole));
            }
        }
        let macros = self.macros.bodies.iter().filter(|(_, bodies)| bodies.iter().any(|body| self.shows_host(body)));
        let mut words = Vec::from_iter(macros.map(|(name, _)| *name));
        let mut is_done = vec![false; all.len()];
        let mut found = HashSet::new();
        loop {
            for index in pending.drain(..).filter(|index| !std::mem::replace(&mut is_done[*index], true)) {
                words.extend(all[index].names.iter().filter(|name| !marked.contains(*name)));
            }
            let Some(word) = words.pop() else { return found };
            if found.insert(word) {
                pending.extend(users.get(word).into_iter().flatten());
                words.extend(self.macros.users.get(word).into_iter().flatten());
            }
        }
    }
}
