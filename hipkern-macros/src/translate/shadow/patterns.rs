//! Patterns, with the statements that tie slots to what they bind.

use hipkern_source::tree::{Bound, Operator, Parts, Pattern};
use proc_macro2::TokenStream;
use quote::quote;

use super::{Shadow, Ties};

/// Whether the constant at `path` reads as an enum's variant, whose generic arguments only the value may give.
fn is_like_variant(path: &TokenStream) -> bool {
    path.clone().into_iter().last().is_some_and(|last| last.to_string().contains(char::is_lowercase))
}

/// Whether it has such a constant.
fn has_variant(pattern: &Pattern, shadow: &Shadow) -> bool {
    let any = |all: &[Pattern]| all.iter().any(|part| has_variant(part, shadow));
    match pattern {
        Pattern::Any => false,
        Pattern::Bind { rest: inner, .. } | Pattern::Reference { inner, .. } => has_variant(inner, shadow),
        Pattern::Tuple { parts, .. } | Pattern::Slice { parts } => any(&parts.all),
        Pattern::Or { cases } => any(cases),
        Pattern::Struct { fields, .. } => fields.iter().any(|(_, part)| has_variant(part, shadow)),
        Pattern::Compare { bounds, .. } => {
            matches!(bounds[..], [(Operator::Eq, Bound::Constant { syntax, .. })] if is_like_variant(shadow.syntax(syntax)))
        }
    }
}

impl Shadow<'_> {
    pub(super) fn binding(&mut self, pattern: &Pattern) -> (TokenStream, Ties) {
        let mut ties = Ties::default();
        (self.pattern(pattern, &mut ties), ties)
    }

    fn parts(&mut self, parts: &Parts, ties: &mut Ties) -> TokenStream {
        let all = parts.all.iter().enumerate().map(|(index, part)| match part {
            _ if parts.rest != Some(index as u32) => self.pattern(part, ties),
            Pattern::Bind { variable, modifiers, .. } => {
                let name = self.syntax(self.lowered.body.variables[*variable as usize].syntax);
                let modifiers = self.syntax(*modifiers);
                self.tie(*variable, ties);
                quote!(#modifiers #name @ ..)
            }
            _ => quote!(..),
        });
        quote!(#(#all,)*)
    }

    pub(super) fn pattern(&mut self, pattern: &Pattern, ties: &mut Ties) -> TokenStream {
        match pattern {
            Pattern::Any => quote!(_),
            Pattern::Bind { variable, modifiers, rest } => {
                let name = self.syntax(self.lowered.body.variables[*variable as usize].syntax);
                let modifiers = self.syntax(*modifiers);
                let rest = self.pattern(rest, ties);
                // The type of a reference to a closure would not show that it is one.
                let has_callables = self.has_callables;
                self.has_callables &=
                    modifiers.clone().into_iter().next().is_none_or(|first| first.to_string() != "ref");
                self.tie(*variable, ties);
                self.has_callables = has_callables;
                // With `@`, a constant of this name is an error rather than a pattern.
                quote!(#modifiers #name @ (#rest))
            }
            Pattern::Reference { is_mutable, inner } => {
                let mutability = is_mutable.then(|| quote!(mut));
                let inner = self.pattern(inner, ties);
                quote!(&#mutability (#inner))
            }
            Pattern::Tuple { path, parts } => {
                let path = path.as_ref().map(|path| self.syntax(path.syntax));
                let parts = self.parts(parts, ties);
                quote!(#path(#parts))
            }
            Pattern::Slice { parts } => {
                let parts = self.parts(parts, ties);
                quote!([#parts])
            }
            // A case can bind nothing, so each is matched on its own.
            Pattern::Or { cases } if has_variant(pattern, self) => {
                let whole = self.new_name("whole");
                for case in cases {
                    let (case, inside) = self.binding(case);
                    ties.slots.extend(quote!(if let #case = #whole { #inside }));
                }
                quote!(#whole)
            }
            Pattern::Or { cases } => {
                let cases = cases.iter().map(|case| self.pattern(case, ties));
                quote!((#(#cases)|*))
            }
            Pattern::Struct { path, fields } => {
                let path = self.syntax(path.syntax);
                let members: Vec<_> = fields.iter().map(|((_, member), _)| self.syntax(*member)).collect();
                let parts = fields.iter().map(|(_, part)| self.pattern(part, ties));
                quote!(#path { #(#members: #parts,)* .. })
            }
            Pattern::Compare { syntax, bounds } => {
                let whole = has_variant(pattern, self).then(|| self.new_name("whole"));
                for (_, bound) in bounds {
                    if let Bound::Constant { syntax, hole } = bound {
                        let constant = self.constant(*syntax, *hole, "pattern");
                        ties.slots.extend(match &whole {
                            Some(whole) => quote!(__rust::leads_to(#whole, #constant);),
                            None => quote!(#constant;),
                        });
                    }
                }
                let pattern = self.syntax(*syntax);
                let whole = whole.into_iter();
                quote!(#(#whole @)* (#pattern))
            }
        }
    }
}
