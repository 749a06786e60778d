//! Patterns. Each declares the variables that it binds.

use hipkern_source::tree::{Bound, Operator, Parts, Pattern};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Pat, RangeLimits, Token};

use super::Lowering;
use super::expressions::literal;
use crate::translate::syntax::{self, inner};

impl Lowering<'_> {
    pub(super) fn pattern(&mut self, pattern: &Pat) -> Pattern {
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => Pattern::Any,
            Pat::Paren(paren) => self.pattern(&paren.pat),
            Pat::Ident(name) if syntax::plain_binding(pattern).is_some() && syntax::is_capitalised(&name.ident) => {
                let path = syn::ExprPath { attrs: Vec::new(), qself: None, path: name.ident.clone().into() };
                self.pattern(&Pat::Path(path))
            }
            Pat::Ident(syn::PatIdent { by_ref, mutability, ident, subpat, .. }) => Pattern::Bind {
                variable: self.declare(ident, by_ref.is_none() && mutability.is_some()),
                modifiers: self.keep(quote!(#by_ref #mutability)),
                rest: Box::new(subpat.as_ref().map_or(Pattern::Any, |(_, rest)| self.pattern(rest))),
            },
            Pat::Reference(reference) => Pattern::Reference {
                is_mutable: reference.mutability.is_some(),
                inner: Box::new(self.pattern(&reference.pat)),
            },
            Pat::Path(path) if syntax::standard_variant(&path.path).is_some() => {
                Pattern::Struct { path: self.constructor(&path.path), fields: Vec::new() }
            }
            Pat::TupleStruct(syn::PatTupleStruct { path, elems, .. }) => {
                Pattern::Tuple { path: Some(self.constructor(path)), parts: self.parts(elems) }
            }
            Pat::Struct(syn::PatStruct { path, fields, .. }) => Pattern::Struct {
                path: self.constructor(path),
                fields: fields.iter().map(|field| (self.member(&field.member), self.pattern(&field.pat))).collect(),
            },
            Pat::Tuple(tuple) => Pattern::Tuple { path: None, parts: self.parts(&tuple.elems) },
            Pat::Slice(slice) => Pattern::Slice { parts: self.parts(&slice.elems) },
            Pat::Or(choice) => {
                let before = self.variables.len();
                let cases = choice.cases.iter().map(|case| self.pattern(case)).collect();
                if let Some(binding) = self.variables.get(before) {
                    let name = self.syntax[binding.syntax as usize].clone();
                    self.refuse(name, "the cases of a `|` cannot bind names; write an arm for each");
                }
                Pattern::Or { cases }
            }
            Pat::Lit(literal) => self.compare(pattern, [(Operator::Eq, Some(&syn::Expr::Lit(literal.clone())))]),
            Pat::Path(path) => self.compare(pattern, [(Operator::Eq, Some(&syn::Expr::Path(path.clone())))]),
            Pat::Range(range) => {
                let below = if matches!(range.limits, RangeLimits::Closed(_)) { Operator::Le } else { Operator::Lt };
                self.compare(pattern, [(Operator::Ge, range.start.as_deref()), (below, range.end.as_deref())])
            }
            _ => {
                self.refuse(pattern, "the device has no such pattern; bind a name, and test that in a guard");
                Pattern::Any
            }
        }
    }

    fn parts(&mut self, parts: &Punctuated<Pat, Token![,]>) -> Parts {
        let is_rest = |part: &Pat| match part {
            Pat::Ident(syn::PatIdent { subpat: Some((_, rest)), .. }) => matches!(**rest, Pat::Rest(_)),
            part => matches!(part, Pat::Rest(_)),
        };
        let rest = parts.iter().position(is_rest).map(|index| index as u32);
        Parts { all: parts.iter().map(|part| self.pattern(part)).collect(), rest }
    }

    fn compare<const N: usize>(&mut self, pattern: &Pat, ends: [(Operator, Option<&syn::Expr>); N]) -> Pattern {
        let mut bounds = Vec::new();
        for (operator, end) in ends {
            let Some(end) = end else { continue };
            match (literal(end), inner(end)) {
                (Some(value), _) => bounds.push((operator, Bound::Literal { value })),
                (_, syn::Expr::Path(_)) => {
                    bounds.push((operator, Bound::Constant { syntax: self.keep(end), hole: self.hole() }));
                }
                _ => _ = self.refuse(end, "a literal in a pattern must be a number or a `bool`; compare in a guard"),
            }
        }
        Pattern::Compare { syntax: self.keep(pattern), bounds }
    }
}
