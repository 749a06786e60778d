//! When each kind of declaration stays.

use std::collections::HashSet;

use hipkern_source::Token;

use super::macros::{Role, is_in_capitals};
use super::sides::Sides;
use super::split::{Declaration, Kind};
use super::{Reach, host};

/// When a declaration stays. A member, also one outside its type, waits for that type as well.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    Never,
    /// It has no mark of the device, and the same name may well be a local variable's.
    IfCalled,
    IfNamed,
    Always,
}

struct Rules<'a> {
    sides: &'a Sides<'a>,
    /// The names that only kernels have, of all that a device can run.
    kernels: HashSet<&'a str>,
    /// The names that are declared other than by an instance.
    templates: HashSet<&'a str>,
    namespaces: HashSet<&'a str>,
    /// Whether it includes headers that hipkern does not read, and that could declare anything.
    has_sdk: bool,
    reach: Reach,
}

/// That of each declaration.
pub(super) fn of_all<'a>(sides: &'a Sides<'a>, has_sdk: bool, reach: Reach) -> Vec<Rule> {
    let of_device = sides.names_of(|own| sides.is_marked(own) && !sides.is_kernel(own));
    let rules = Rules {
        sides,
        kernels: &sides.names_of(|own| own.kind == Kind::Function && sides.is_kernel(own)) - &of_device,
        templates: sides.names_of(|own| !own.is_instance),
        namespaces: sides.split.namespaces.iter().copied().collect(),
        has_sdk,
        reach,
    };
    sides.split.declarations.iter().map(|own| rules.of(own)).collect()
}

fn always_if(is_unseen: bool) -> Rule {
    if is_unseen { Rule::Always } else { Rule::IfNamed }
}

fn never_if(is_hosts: bool, otherwise: Rule) -> Rule {
    if is_hosts { Rule::Never } else { otherwise }
}

impl Rules<'_> {
    fn of(&self, own: &Declaration) -> Rule {
        let sides = self.sides;
        let head = sides.head(own);
        let has_body = own.head_end < own.tokens.end;
        match own.kind {
            _ if sides.is_kernel(own) => never_if(
                own.is_instance && !has_body && sides.surely_shows_host(head),
                always_if(self.reach == Reach::HostCode || own.is_unnamed),
            ),
            Kind::Function if sides.is_marked(own) => {
                let is_used_unseen = self.extends_library(own) && !sides.shows_host(head);
                // No device has an argument for it.
                let takes_hosts = head.windows(3).any(|three| three[0].text == "std" && host::is_word(three[2].text));
                never_if(takes_hosts, always_if(own.is_unnamed || own.owner.is_some() || is_used_unseen))
            }
            Kind::Function => never_if(sides.needs_host(sides.whole(own)), self.of_plain_function(own)),
            Kind::Variable => self.of_variable(own),
            Kind::Type => self.of_type(own),
            Kind::UsingNamespace => {
                let mut names = head.iter().skip(2).filter(|token| token.is_name());
                never_if(!names.all(|name| self.may_be_namespace(name.text)), Rule::Always)
            }
            Kind::Assertion => never_if(sides.needs_host(sides.whole(own)), Rule::Always),
            Kind::Invocation if own.owner.is_some() || self.is_on_device(own) => Rule::Always,
            // It may make a specialisation.
            Kind::Invocation if sides.macros.any_has(&head[..1], Role::Type) || sides.is_marked(own) => Rule::Always,
            Kind::Invocation => {
                let is_known = sides.macros.is_defined(head[0].text) || sides.library.0.contains(head[0].text);
                never_if(!is_known || sides.needs_host(head), Rule::Always)
            }
        }
    }

    /// It has no mark of the device, which NVRTC and the CPU do not ask for.
    fn of_plain_function(&self, own: &Declaration) -> Rule {
        let is_member = own.owner.is_some() || own.qualifier.is_some();
        if own.is_instance {
            always_if(self.extends_library(own))
        } else if own.is_unnamed {
            Rule::Always
        } else {
            never_if(!is_member && own.names.iter().any(|name| self.kernels.contains(name)), Rule::IfCalled)
        }
    }

    fn of_variable(&self, own: &Declaration) -> Rule {
        let sides = self.sides;
        let head = sides.head(own);
        let has = |word: &str| head.iter().any(|token| token.text == word);
        let is_hosts = sides.shows_host(sides.whole(own));
        if own.owner.is_some() {
            never_if(has("static") && is_hosts, Rule::Always)
        } else if self.is_on_device(own) {
            Rule::Always
        } else if has("const") || sides.is_marked(own) || self.has_unknown_macro(head) || own.names.is_empty() {
            let is_hosts = if own.is_instance { sides.surely_shows_host(head) } else { is_hosts };
            never_if(is_hosts, always_if(own.is_instance && self.extends_library(own)))
        } else {
            // A kernel cannot use a variable of the host's.
            Rule::Never
        }
    }

    fn of_type(&self, own: &Declaration) -> Rule {
        let sides = self.sides;
        let head = sides.head(own);
        let is_import = sides.whole(own)[0].text == "using" && own.head_end == own.tokens.end;
        if own.owner.is_some() {
            always_if(!sides.shows_host(head) && !sides.shows_host(sides.tail(own)))
        } else if own.is_instance {
            never_if(sides.surely_shows_host(head), always_if(self.extends_library(own)))
        } else {
            never_if(is_import && sides.shows_host(head), always_if(own.is_unnamed || self.is_on_device(own)))
        }
    }

    fn is_on_device(&self, own: &Declaration) -> bool {
        let [head, tail] = [self.sides.head(own), self.sides.tail(own)];
        let says = |tokens| [Role::Device, Role::Space].into_iter().any(|role| self.sides.macros.any_has(tokens, role));
        says(head) || (!own.members.is_empty() && says(tail))
    }

    /// Whether it overloads or specialises what is not the program's, so that code which is not read here may use it.
    fn extends_library(&self, own: &Declaration) -> bool {
        own.names.iter().any(|name| self.sides.library.0.contains(name))
            || (own.is_instance && !own.names.iter().any(|name| self.templates.contains(name)))
    }

    fn may_be_namespace(&self, name: &str) -> bool {
        let is_foreign = !host::is_namespace(name) && (self.has_sdk || self.sides.library.0.contains(name));
        is_foreign || self.namespaces.contains(name) || self.sides.declared.contains(name)
    }

    /// Whether a macro that the program does not define stands ahead of the name, and so could be `__device__`.
    fn has_unknown_macro(&self, head: &[Token]) -> bool {
        let is_unknown = |name: &str| is_in_capitals(name) && !self.sides.declared.contains(name);
        head.iter()
            .take_while(|token| !matches!(token.text, "(" | "["))
            .any(|token| token.is_name() && is_unknown(token.text))
    }
}
