//! Finds the declarations that the kernels can reach by name. Whatever is in doubt is reached.

use std::collections::{HashMap, HashSet};

use hipkern_source::Token;

use super::host;
use super::macros::{Role, is_in_capitals};
use super::sides::Sides;
use super::split::{Declaration, Kind};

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

/// When a declaration is kept. A member, also one outside its type, waits for that type as well.
#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Never,
    /// It has no mark of the device, and the same name may well be a local variable's.
    IfCalled,
    IfNamed,
    Always,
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
    called: HashSet<&'a str>,
    /// Tokens that stay, and that have not been read.
    pending: Vec<&'a [Token<'a>]>,
    /// Declarations whose fate may have changed.
    waiting: Vec<usize>,
}

/// The fate of each declaration. `roots` are further tokens that stay.
pub(super) fn fates<'a>(sides: &'a Sides<'a>, roots: Vec<&'a [Token<'a>]>, has_sdk: bool) -> Vec<Fate> {
    let all = &sides.split.declarations;
    let names_of = |test: &dyn Fn(&Declaration) -> bool| {
        HashSet::from_iter(all.iter().filter(|own| test(own)).flat_map(|own| own.names.clone()))
    };
    let of_device = names_of(&|own| sides.is_marked(own) && !sides.is_kernel(own));
    let known = Known {
        kernels: &names_of(&|own| own.kind == Kind::Function && sides.is_kernel(own)) - &of_device,
        templates: names_of(&|own| !own.is_instance),
        namespaces: sides.split.namespaces.iter().copied().collect(),
        has_sdk,
    };
    let mut search = Search {
        sides,
        rules: all.iter().map(|own| known.rule(sides, own)).collect(),
        fates: vec![Fate::Cut; all.len()],
        by_word: HashMap::new(),
        members: HashMap::new(),
        types: names_of(&|own| own.kind == Kind::Type),
        named: IMPLIED.into(),
        called: IMPLIED.into(),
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
        pasted.into_iter().for_each(|name| search.note(name, true));
        search.run();
    }
    search.fates
}

/// What the rules need to know of the whole program.
struct Known<'a> {
    /// The names that only kernels have, of all that a device can run.
    kernels: HashSet<&'a str>,
    /// The names that are declared other than by an instance.
    templates: HashSet<&'a str>,
    namespaces: HashSet<&'a str>,
    has_sdk: bool,
}

impl Known<'_> {
    fn rule(&self, sides: &Sides, own: &Declaration) -> Rule {
        let head = sides.head(own);
        let whole = sides.tokens(own, own.tokens.clone());
        let has = |role: Role| sides.macros.any_has(head, role);
        let has_word = |word: &str| head.iter().any(|token| token.text == word);
        let unless = |is_hosts: bool, rule: Rule| if is_hosts { Rule::Never } else { rule };
        // Code that hipkern cannot see may use an overload of its own functions, or a specialisation of its templates.
        let is_foreign = own.names.iter().any(|name| sides.library.0.contains(name))
            || (own.is_instance && !own.names.iter().any(|name| self.templates.contains(name)));
        match own.kind {
            _ if sides.is_kernel(own) => {
                unless(own.is_instance && own.head_end == own.tokens.end && sides.shows_host(head), Rule::Always)
            }
            Kind::Function if sides.is_marked(own) && (own.is_unnamed || own.owner.is_some()) => Rule::Always,
            Kind::Function if sides.is_marked(own) => {
                if is_foreign && !sides.shows_host(head) {
                    Rule::Always
                } else {
                    Rule::IfNamed
                }
            }
            Kind::Function if own.is_instance => unless(sides.needs_host(whole), Rule::IfNamed),
            Kind::Function if own.owner.is_none() && own.names.iter().any(|name| self.kernels.contains(name)) => {
                Rule::Never
            }
            Kind::Function => unless(
                sides.needs_host(whole),
                if own.is_unnamed && (own.owner.is_some() || own.qualifier.is_some() || has_mark_in_doubt(sides, head))
                {
                    Rule::Always
                } else {
                    Rule::IfCalled
                },
            ),
            Kind::Variable if own.owner.is_some() => {
                unless(has_word("static") && sides.shows_host(whole), Rule::Always)
            }
            Kind::Variable if has(Role::Device) || has(Role::Space) => Rule::Always,
            Kind::Variable if has(Role::Constant) || has_word("const") || has_mark_in_doubt(sides, head) => unless(
                sides.shows_host(whole),
                if own.is_instance && is_foreign { Rule::Always } else { Rule::IfNamed },
            ),
            // A kernel cannot use a variable of the host's.
            Kind::Variable => {
                if own.names.is_empty() || own.qualifier.is_some() && !sides.needs_host(whole) {
                    Rule::IfNamed
                } else {
                    Rule::Never
                }
            }
            Kind::Type if own.owner.is_some() => {
                if sides.shows_host(head) || own.members.is_empty() && sides.shows_host(whole) {
                    Rule::IfNamed
                } else {
                    Rule::Always
                }
            }
            Kind::Type if own.is_instance && sides.needs_host(head) => Rule::Never,
            Kind::Type
                if own.is_unnamed || has(Role::Device) || has(Role::Space) || (own.is_instance && is_foreign) =>
            {
                Rule::Always
            }
            Kind::Type if head[0].text == "using" && own.head_end == own.tokens.end => {
                unless(sides.shows_host(whole), Rule::IfNamed)
            }
            Kind::Type => Rule::IfNamed,
            Kind::UsingNamespace => {
                let is_there = |token: &Token| {
                    self.namespaces.contains(token.text)
                        || sides.declared.contains(token.text)
                        || (!host::is_namespace(token.text) && (self.has_sdk || sides.library.0.contains(token.text)))
                };
                unless(!whole.iter().skip(2).filter(|token| token.is_name()).all(is_there), Rule::Always)
            }
            Kind::Assertion => unless(sides.needs_host(whole), Rule::Always),
            Kind::Invocation if own.owner.is_some() || has(Role::Device) || has(Role::Space) => Rule::Always,
            Kind::Invocation => {
                let is_known = sides.macros.is_defined(head[0].text) || sides.library.0.contains(head[0].text);
                unless(!is_known || sides.needs_host(whole), Rule::Always)
            }
        }
    }
}

/// Whether a macro that the program does not define stands ahead of the name, and so could be `__device__`.
fn has_mark_in_doubt(sides: &Sides, head: &[Token]) -> bool {
    let leading = head.iter().take_while(|token| !matches!(token.text, "(" | "[" | ";"));
    let is_unknown =
        |token: &Token| token.is_name() && is_in_capitals(token.text) && !sides.declared.contains(token.text);
    leading.into_iter().any(is_unknown)
}

impl<'a> Search<'a> {
    fn run(&mut self) {
        loop {
            if let Some(index) = self.waiting.pop() {
                self.judge(index);
            } else if let Some(tokens) = self.pending.pop() {
                for (at, token) in tokens.iter().enumerate() {
                    self.note(token.text, tokens.get(at + 1).is_some_and(|next| matches!(next.text, "(" | "<")));
                }
            } else {
                return;
            }
        }
    }

    fn note(&mut self, word: &'a str, is_called: bool) {
        let is_new = self.named.insert(word);
        if is_new {
            self.pending.extend(self.sides.macros.bodies.get(word).into_iter().flatten());
        }
        if is_new | (is_called && self.called.insert(word)) {
            self.waiting.extend(self.by_word.get(word).into_iter().flatten());
        }
    }

    fn judge(&mut self, index: usize) {
        let sides = self.sides;
        let own = &sides.split.declarations[index];
        let lacks_type = own.owner.is_some_and(|owner| self.fates[owner] == Fate::Cut)
            || own.qualifier.is_some_and(|name| self.types.contains(name) && !self.named.contains(name));
        if self.fates[index] == Fate::Kept || (lacks_type && !sides.is_kernel(own)) {
            return;
        }
        let is_kept = match self.rules[index] {
            Rule::Never => false,
            Rule::IfCalled => own.names.iter().any(|name| self.called.contains(name)),
            Rule::IfNamed => own.names.is_empty() || own.names.iter().any(|name| self.named.contains(name)),
            Rule::Always => true,
        };
        let head = sides.head(own);
        if is_kept {
            self.fates[index] = Fate::Kept;
            self.pending.extend([head, sides.tail(own)]);
            self.waiting.extend(self.members.get(&index).into_iter().flatten());
        } else if own.owner.is_some() && own.kind == Kind::Function && self.fates[index] == Fate::Cut {
            // Without a virtual function, a type would have another layout.
            let is_virtual = head.iter().any(|token| matches!(token.text, "virtual" | "override"));
            if is_virtual || !sides.needs_host(head) {
                self.fates[index] = Fate::Declared;
                head.iter()
                    .filter(|token| !own.names.contains(&token.text))
                    .for_each(|token| self.note(token.text, false));
            }
        }
    }

    /// The names that are not reached so far, and that a macro which is may paste together.
    fn pasted(&self, takes_all: bool) -> Vec<&'a str> {
        if !self.named.contains("##") {
            return Vec::new();
        }
        let is_pasted = |name: &str| {
            let mut parts = (1..name.len().min(LONGEST_PASTED_NAME)).filter_map(|at| name.split_at_checked(at));
            parts.clone().any(|(start, _)| self.named.contains(start)) && parts.any(|(_, end)| self.named.contains(end))
        };
        let names = self.by_word.keys().chain(self.sides.macros.bodies.keys()).copied();
        names.filter(|name| !self.named.contains(name) && (takes_all || is_pasted(name))).collect()
    }
}
