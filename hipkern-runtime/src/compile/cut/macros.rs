//! What a program's macros may expand to. Every definition of a name counts, whatever the conditions around it.

use std::collections::HashMap;

use hipkern_source::Token;

use super::file::File;

/// What a word can stand for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Kernel,
    Device,
    /// The place of a variable on the device.
    Space,
    /// What makes a function or a variable usable on either side.
    Constant,
    /// What starts a struct.
    Type,
    /// The end of a declaration, or either end of a scope.
    Boundary,
    Paste,
}

const WORDS: [(&str, Role); 16] = [
    ("__global__", Role::Kernel),
    ("__device__", Role::Device),
    ("__constant__", Role::Space),
    ("__managed__", Role::Space),
    ("__shared__", Role::Space),
    ("texture", Role::Space),
    ("surface", Role::Space),
    ("constexpr", Role::Constant),
    ("consteval", Role::Constant),
    ("struct", Role::Type),
    ("class", Role::Type),
    (";", Role::Boundary),
    ("{", Role::Boundary),
    ("}", Role::Boundary),
    ("_Pragma", Role::Boundary),
    ("##", Role::Paste),
];

#[derive(Default)]
pub(super) struct Macros<'a> {
    /// What follows the name in each definition.
    pub bodies: HashMap<&'a str, Vec<&'a [Token<'a>]>>,
    /// The macros whose definitions have each word.
    pub users: HashMap<&'a str, Vec<&'a str>>,
    /// A bit for each [`Role`].
    roles: HashMap<&'a str, u8>,
}

impl<'a> Macros<'a> {
    pub fn new(files: &'a [File<'a>]) -> Self {
        let mut macros = Self::default();
        for directive in files.iter().flat_map(|file| &file.directives) {
            if let ("define", [_, _, name, body @ ..]) = (directive.word(1), &directive.tokens[..]) {
                macros.bodies.entry(name.text).or_default().push(body);
                body.iter().for_each(|token| macros.users.entry(token.text).or_default().push(name.text));
            }
        }
        let mut pending = WORDS.to_vec();
        while let Some((word, role)) = pending.pop() {
            if !macros.has(word, role) {
                *macros.roles.entry(word).or_default() |= 1 << role as u8;
                pending.extend(macros.users.get(word).into_iter().flatten().map(|user| (*user, role)));
            }
        }
        macros
    }

    /// Whether `word` has that role, or is a macro that may expand to a word which has.
    pub fn has(&self, word: &str, role: Role) -> bool {
        self.roles.get(word).is_some_and(|roles| roles & 1 << role as u8 != 0)
    }

    pub fn any_has(&self, tokens: &[Token], role: Role) -> bool {
        tokens.iter().any(|token| self.has(token.text, role))
    }

    pub fn is_defined(&self, word: &str) -> bool {
        self.bodies.contains_key(word)
    }
}

/// Whether `word` is written as macros are.
pub(super) fn is_in_capitals(word: &str) -> bool {
    word.len() > 3 && word.contains(char::is_uppercase) && !word.contains(char::is_lowercase)
}
