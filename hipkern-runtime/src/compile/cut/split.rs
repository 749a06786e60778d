//! Splits a file into its declarations, and finds what each declares.
//!
//! It knows no types, so it may find more names than there are, or take two declarations for one. Either only keeps more.

use std::ops::Range;

use super::file::File;
use super::macros::{Macros, Role, is_in_capitals};

/// Types and namespaces that lie deeper are not looked into.
const DEEPEST: usize = 32;

/// Brackets behind one of these are no list of parameters.
const ATTRIBUTES: [&str; 14] = [
    "__align__",
    "__attribute__",
    "__builtin_align__",
    "__cluster_dims__",
    "__declspec",
    "__launch_bounds__",
    "__maxnreg__",
    "__typeof__",
    "alignas",
    "decltype",
    "explicit",
    "noexcept",
    "requires",
    "throw",
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Variable,
    Function,
    /// Also an alias, or the `using` of one name.
    Type,
    UsingNamespace,
    Assertion,
    /// A macro that stands for whole declarations.
    Invocation,
}

#[derive(Debug, Default)]
pub(super) struct Declaration<'a> {
    pub file: usize,
    pub kind: Kind,
    pub tokens: Range<usize>,
    /// Where a function's body, with any initialisers, or a variable's value starts.
    pub head_end: usize,
    pub names: Vec<&'a str>,
    /// The name ahead of its own and a `::`.
    pub qualifier: Option<&'a str>,
    /// Whether it can be used without its name: an operator, a constructor, or what a macro names.
    pub is_unnamed: bool,
    /// Whether it is a template's instance or specialisation.
    pub is_instance: bool,
    /// The index of the type that it is a member of.
    pub owner: Option<usize>,
    /// The namespaces around it.
    pub namespaces: Vec<&'a str>,
    /// The tokens that its members take.
    pub members: Range<usize>,
}

#[derive(Default)]
pub(super) struct Split<'a> {
    /// A type comes ahead of its members.
    pub declarations: Vec<Declaration<'a>>,
    pub namespaces: Vec<&'a str>,
}

struct Reader<'a, 'b> {
    file: &'b File<'a>,
    number: usize,
    macros: &'b Macros<'a>,
    out: &'b mut Split<'a>,
    /// The names of each namespace or linkage that is open.
    open: Vec<Vec<&'a str>>,
}

/// What has been seen of a declaration, outside brackets.
#[derive(Default)]
struct Seen<'a> {
    angles: usize,
    last_name: Option<&'a str>,
    qualifier: Option<&'a str>,
    /// The last name is followed by template arguments.
    has_arguments: bool,
    keyword: Option<&'a str>,
    is_in_value: bool,
    /// Behind the `:` of a type or a constructor.
    is_in_list: bool,
}

impl<'a> Split<'a> {
    pub fn add(&mut self, file: &File<'a>, number: usize, macros: &Macros<'a>) {
        Reader { file, number, macros, out: self, open: Vec::new() }.scope(0..file.code.len(), None, 0);
    }
}

impl<'a> Reader<'a, '_> {
    fn scope(&mut self, Range { mut start, end }: Range<usize>, owner: Option<usize>, depth: usize) {
        while start < end {
            let is_label = matches!(self.file.word(start), "public" | "protected" | "private");
            if let Some(next) = self.opening(start).or(is_label.then_some(start + 2)) {
                start = next;
                continue;
            }
            let mut declaration = self.invocation(start, end, owner).unwrap_or_else(|| self.declaration(start, end));
            let own_name = owner.and_then(|owner| self.out.declarations[owner].names.first().copied());
            declaration.is_unnamed |=
                own_name.or(declaration.qualifier).is_some_and(|own| declaration.names.contains(&own));
            start = declaration.tokens.end;
            if depth == DEEPEST {
                declaration.members = 0..0;
            }
            let members = declaration.members.clone();
            let namespaces = self.open.iter().take(DEEPEST).flatten().copied().collect();
            self.out.declarations.push(Declaration { file: self.number, owner, namespaces, ..declaration });
            self.scope(members, Some(self.out.declarations.len() - 1), depth + 1);
        }
    }

    /// The token behind what opens or closes a namespace or a linkage at `at`. That always stays.
    fn opening(&mut self, mut at: usize) -> Option<usize> {
        let file = self.file;
        at += usize::from(file.word(at) == "inline" && file.word(at + 1) == "namespace");
        match file.word(at) {
            ";" => Some(at + 1),
            "}" => {
                self.open.pop();
                Some(at + 1)
            }
            "extern" if file.word(at + 1).starts_with('"') && file.word(at + 2) == "{" => {
                self.open.push(Vec::new());
                Some(at + 3)
            }
            "namespace" => {
                let path =
                    file.code[at + 1..].iter().take(DEEPEST).take_while(|token| token.is_name() || token.text == "::");
                let end = at + 1 + path.clone().count();
                let names = path.filter(|token| token.is_name()).map(|token| token.text);
                self.out.namespaces.extend(names.clone());
                let is_open = file.word(end) == "{";
                self.open.extend(is_open.then(|| names.collect()));
                is_open.then_some(end + 1)
            }
            _ => None,
        }
    }

    fn invocation(&self, start: usize, end: usize, owner: Option<usize>) -> Option<Declaration<'a>> {
        let file = self.file;
        let name = file.word(start);
        let is_owner = owner.is_some_and(|owner| self.out.declarations[owner].names.first() == Some(&name));
        let is_called = file.word(start + 1) == "(";
        let next = end.min(if is_called { file.partners[start + 1] } else { start } + 1);
        let follower = file.word(next);
        let stands_alone = || {
            let gap = file.code.get(next).map(|token| &file.text[file.code[next - 1].end()..token.at]);
            gap.is_none_or(|gap| is_called && gap.contains("\n\n"))
                || matches!(follower, "}" | "namespace" | "template" | "using")
                || (is_called && follower == name)
        };
        let is_one = match self.macros.is_defined(name) {
            _ if is_owner || matches!(follower, "{" | "(") => false,
            true => self.macros.any_has(&self.file.code[start..next], Role::Boundary) || follower == ";",
            false => is_in_capitals(name) && ((is_called && follower == ";") || stands_alone()),
        };
        is_one.then(|| Declaration {
            kind: Kind::Invocation,
            tokens: start..next,
            head_end: next,
            ..Default::default()
        })
    }

    fn declaration(&self, start: usize, end: usize) -> Declaration<'a> {
        let file = self.file;
        let kind = match (file.word(start), file.word(start + 1)) {
            ("using", "namespace") => Kind::UsingNamespace,
            ("static_assert", _) => Kind::Assertion,
            _ => Kind::Variable,
        };
        let is_instance =
            file.word(start) == "template" && (file.word(start + 1) != "<" || file.word(start + 2) == ">");
        let mut own = Declaration { kind, tokens: start..end, head_end: end, is_instance, ..Default::default() };
        let mut seen = Seen::default();
        let mut at = start;
        while at < end {
            if file.word(at) == "operator" && seen.angles == 0 && !seen.is_in_value {
                at = self.operator(at, end, &mut own, &mut seen);
            } else if self.step(at, &mut own, &mut seen) {
                own.tokens.end = end.min(file.partners[at] + 1);
                break;
            }
            at = file.partners[at] + 1;
        }
        own.head_end = own.head_end.min(own.tokens.end);
        own.members.end = own.members.end.min(end);
        if own.kind == Kind::Variable && seen.keyword.is_some() {
            own.kind = Kind::Type;
        }
        own
    }

    /// Gives the last token of the operator's name, or the brackets of its parameters.
    fn operator(&self, at: usize, end: usize, own: &mut Declaration<'a>, seen: &mut Seen<'a>) -> usize {
        own.kind = Kind::Function;
        own.is_unnamed = true;
        own.qualifier = seen.last_name.take().filter(|_| self.file.word(at.wrapping_sub(1)) == "::");
        let stop = (at + 2..end).find(|at| matches!(self.file.word(*at), "(" | ";")).unwrap_or(end);
        if stop < end && self.file.word(stop) == "(" { stop } else { stop - 1 }
    }

    /// Takes in the token at `at`, with all in its brackets. Says whether the declaration ends with that.
    fn step(&self, at: usize, own: &mut Declaration<'a>, seen: &mut Seen<'a>) -> bool {
        let file = self.file;
        let word = file.word(at);
        let before = file.word(at.wrapping_sub(1));
        let is_function = own.kind == Kind::Function;
        match word {
            ";" => {
                declare(own, seen);
                return true;
            }
            "," if seen.is_in_value && !is_function => seen.is_in_value = false,
            _ if seen.is_in_value => {}
            "<" => {
                seen.has_arguments |= seen.angles == 0 && before != "template";
                seen.angles += 1;
            }
            ">" => seen.angles = seen.angles.saturating_sub(1),
            _ if seen.angles > 0 && (word, before) != ("{", ")") => {}
            "{" => return self.braces(at, own, seen),
            _ if seen.is_in_list => {}
            "(" => self.brackets(at, own, seen),
            "=" | ":" => {
                declare(own, seen);
                seen.is_in_value = word == "=";
                seen.is_in_list = word == ":";
                // `= default` and its like belong to a function's head.
                if is_function == seen.is_in_list {
                    own.head_end = own.head_end.min(at);
                }
            }
            "," | "[" if before != "[" && file.word(at + 1) != "[" => declare(own, seen),
            "struct" | "class" | "union" | "enum" | "typedef" | "using" | "namespace" | "concept" => {
                let is_scoped_enum = before == "enum";
                seen.keyword = if is_scoped_enum { seen.keyword } else { Some(word) };
            }
            _ if file.code[at].is_name() && word != "final" && !ATTRIBUTES.contains(&word) => {
                seen.qualifier = seen.last_name.filter(|_| matches!(before, "::" | "~"));
                seen.last_name = Some(word);
                seen.has_arguments = false;
            }
            _ => {}
        }
        false
    }

    fn brackets(&self, at: usize, own: &mut Declaration<'a>, seen: &mut Seen<'a>) {
        let file = self.file;
        let before = file.word(at.wrapping_sub(1));
        let inside = &file.code[at + 1..file.partners[at].max(at + 1)];
        let follows_keyword = seen.keyword == Some(file.word(at.wrapping_sub(2)));
        if ATTRIBUTES.contains(&before)
            || matches!(own.kind, Kind::Assertion)
            || (follows_keyword && is_in_capitals(before))
        {
            return;
        }
        if matches!(file.word(at + 1), "*" | "&") {
            own.names.extend(inside.iter().rfind(|token| token.is_name()).map(|token| token.text));
            seen.last_name = None;
        } else if self.macros.is_defined(before) && !matches!(file.word(file.partners[at] + 1), "{" | ";") {
            // It is an attribute, a type, or makes the name of a function.
            seen.last_name = None;
            if file.word(file.partners[at] + 1) == "(" {
                own.kind = Kind::Function;
                own.is_unnamed = true;
            }
        } else if seen.last_name.is_some() {
            own.is_unnamed |= self.macros.is_defined(before);
            let is_variable =
                inside.first().is_some_and(|first| !first.is_name() && !matches!(first.text, "::" | "[" | "."));
            let is_alias = matches!(seen.keyword, Some("typedef" | "using"));
            let was_function = own.kind == Kind::Function;
            own.kind = Kind::Variable;
            declare(own, seen);
            if was_function || !(is_variable || is_alias) {
                own.kind = Kind::Function;
            }
        }
    }

    fn braces(&self, at: usize, own: &mut Declaration<'a>, seen: &mut Seen<'a>) -> bool {
        let file = self.file;
        let inside = at + 1..file.partners[at].max(at + 1);
        if own.kind == Kind::Function {
            own.head_end = own.head_end.min(at);
            return !seen.is_in_list || matches!(file.word(at - 1), ")" | "}" | ".");
        }
        declare(own, seen);
        seen.is_in_list = false;
        seen.angles = 0;
        match seen.keyword {
            Some("enum") => {
                own.names
                    .extend(file.code[inside.clone()].iter().filter(|token| token.is_name()).map(|token| token.text));
                own.is_unnamed |= !file.directives_in(&(at..inside.end + 1)).is_empty()
                    || self.macros.any_has(&file.code[inside], Role::Paste);
            }
            Some(_) if own.members.is_empty() => own.members = inside,
            _ => own.head_end = own.head_end.min(at),
        }
        false
    }
}

/// Counts the last name as one that it declares.
fn declare<'a>(own: &mut Declaration<'a>, seen: &mut Seen<'a>) {
    if let Some(name) = seen.last_name.take().filter(|_| own.kind != Kind::Function) {
        own.names.push(name);
        own.qualifier = seen.qualifier;
        own.is_instance |= seen.has_arguments;
    }
}
