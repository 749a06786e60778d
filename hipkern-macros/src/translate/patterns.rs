//! Patterns, as tests on a place and bindings of its parts.
//!
//! A pattern looks through references, and so does `rs::place`. The type that rustc gives a binding
//! says whether it is a copy of its part or a reference to that.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Ident, Lit, Pat, RangeLimits, Token};

use super::expressions::member_name;
use super::output::{Piece, Translator, hole};
use super::places::Root;
use super::syntax::{self, inner};

#[derive(Default)]
pub struct Matched {
    tests: Vec<String>,
    /// Each with its place, and whether it is `mut`.
    bindings: Vec<(Ident, String, bool)>,
}

impl Matched {
    pub fn test(&self) -> String {
        if self.tests.is_empty() { "true".into() } else { self.tests.join(" && ") }
    }
}

impl Translator<'_> {
    /// A name for the place that `patterns` are matched against.
    pub fn scrutinee<'p>(&mut self, expression: &Expr, patterns: impl IntoIterator<Item = &'p Pat>) -> Piece {
        let root = if patterns.into_iter().any(syntax::borrows_mutably) { Root::Mutable } else { Root::Statement };
        let Piece { cpp, rust } = self.place(expression, root);
        Piece { cpp: self.pin(&cpp), rust }
    }

    /// The pattern's shadow, and what it does with `place`.
    pub fn pattern(&mut self, pattern: &Pat, place: &str) -> (TokenStream, Matched) {
        let mut matched = Matched::default();
        (self.part(pattern, place, &mut matched), matched)
    }

    /// Declares the bindings. The result ties their slots, so it goes where they are in scope.
    pub fn bind(&mut self, matched: Matched) -> TokenStream {
        let one = |(ident, place, is_mutable): (Ident, String, bool)| {
            let (slot, name) = (self.slot(ident.span()), self.fresh(&ident.to_string()));
            self.line(format!("auto {name} = rs::bind<{}>({place});", slot.hole("type", &[])));
            self.declare(&ident, &name, !is_mutable);
            let slot = slot.name;
            quote!(#slot.place(&#ident);)
        };
        matched.bindings.into_iter().map(one).collect()
    }

    fn part(&mut self, pattern: &Pat, place: &str, matched: &mut Matched) -> TokenStream {
        let target = format!("rs::place({place})");
        match pattern {
            Pat::Wild(_) => quote!(_),
            Pat::Paren(paren) => self.part(&paren.pat, place, matched),
            Pat::Ident(pat) if syntax::plain_binding(pattern).is_some() && syntax::is_capitalised(&pat.ident) => {
                let path = syn::ExprPath { attrs: Vec::new(), qself: None, path: pat.ident.clone().into() };
                self.part(&Pat::Path(path), place, matched)
            }
            Pat::Ident(syn::PatIdent { by_ref, mutability, ident, subpat, .. }) => {
                matched.bindings.push((ident.clone(), place.to_owned(), by_ref.is_none() && mutability.is_some()));
                // With `@`, a constant of this name is an error rather than a pattern.
                let rest = subpat.as_ref().map_or(quote!(_), |(_, rest)| self.part(rest, place, matched));
                quote!(#by_ref #mutability #ident @ (#rest))
            }
            Pat::Reference(syn::PatReference { and_token, mutability, pat, .. }) => {
                let place = if matches!(**pat, Pat::Slice(_)) { place.to_owned() } else { format!("(*{place})") };
                let rest = self.part(pat, &place, matched);
                quote!(#and_token #mutability (#rest))
            }
            Pat::Path(path) if syntax::is_option_variant(&path.path, "None") => {
                matched.tests.push(format!("!{target}.some"));
                quote!(::core::option::Option::None)
            }
            Pat::TupleStruct(some) if syntax::is_option_variant(&some.path, "Some") => {
                matched.tests.push(format!("{target}.some"));
                let parts = self.parts(&some.elems, matched, |_| format!("{target}.value"));
                quote!(::core::option::Option::Some(#(#parts),*))
            }
            Pat::TupleStruct(syn::PatTupleStruct { path, elems, .. }) => {
                let parts = self.parts(elems, matched, |index| format!("{target}._{index}"));
                quote!(#path(#(#parts),*))
            }
            Pat::Tuple(tuple) => {
                let parts = self.parts(&tuple.elems, matched, |index| format!("{target}._{index}"));
                quote!((#(#parts,)*))
            }
            Pat::Slice(slice) => {
                matched.tests.push(format!("rs::view({target}).length == {}", slice.elems.len()));
                let parts = self.parts(&slice.elems, matched, |index| format!("rs::view({target}).data[{index}]"));
                quote!([#(#parts),*])
            }
            Pat::Struct(syn::PatStruct { path, fields, .. }) => {
                let one = |syn::FieldPat { member, pat, .. }: &syn::FieldPat| {
                    let part = self.part(pat, &format!("{target}.{}", hole("member", &member_name(member))), matched);
                    quote!(#member: #part,)
                };
                let fields: TokenStream = fields.iter().map(one).collect();
                quote!(#path { #fields .. })
            }
            Pat::Or(choice) => {
                let (shadows, cases): (Vec<_>, Vec<_>) =
                    choice.cases.iter().map(|case| self.pattern(case, place)).unzip();
                if let Some((binding, ..)) = cases.iter().find_map(|case| case.bindings.first()) {
                    return self.refuse(binding, "the cases of a `|` cannot bind names; write an arm for each");
                }
                let tests: Vec<_> = cases.iter().map(|case| format!("({})", case.test())).collect();
                matched.tests.push(format!("({})", tests.join(" || ")));
                quote!((#(#shadows)|*))
            }
            Pat::Lit(literal) => self.compare(pattern, &target, [("==", Some(&Expr::Lit(literal.clone())))], matched),
            Pat::Path(path) => self.compare(pattern, &target, [("==", Some(&Expr::Path(path.clone())))], matched),
            Pat::Range(range) => {
                let below = if matches!(range.limits, RangeLimits::Closed(_)) { "<=" } else { "<" };
                self.compare(pattern, &target, [(">=", range.start.as_deref()), (below, range.end.as_deref())], matched)
            }
            Pat::Rest(_) => self.refuse(pattern, "write `_` for each part that is left out, or take a sub-slice"),
            _ => self.refuse(pattern, "the device has no such pattern; bind a name, and test that in a guard"),
        }
    }

    fn parts(
        &mut self,
        parts: &Punctuated<Pat, Token![,]>,
        matched: &mut Matched,
        place: impl Fn(usize) -> String,
    ) -> Vec<TokenStream> {
        parts.iter().enumerate().map(|(index, part)| self.part(part, &place(index), matched)).collect()
    }

    fn compare<const N: usize>(
        &mut self,
        pattern: &Pat,
        target: &str,
        bounds: [(&str, Option<&Expr>); N],
        matched: &mut Matched,
    ) -> TokenStream {
        for (operator, bound) in bounds.into_iter().filter_map(|(operator, bound)| Some((operator, bound?))) {
            let value = match (inner(bound), number(bound)) {
                (Expr::Path(_), _) => self.evaluated(bound.span(), bound, quote!(pattern)).hole("constant", &[]),
                (Expr::Lit(syn::ExprLit { lit: Lit::Bool(truth), .. }), _) => truth.value.to_string(),
                (_, Some(number @ 0..=0xffff_ffff_ffff_ffff)) => format!("rs::like({target}, {number}ull)"),
                (_, Some(number @ -0x8000_0000_0000_0000..0)) => format!("rs::like({target}, {}ll - 1)", number + 1),
                _ => self
                    .refuse(bound, "a literal in a pattern must be an integer of at most 64 bits; compare in a guard"),
            };
            matched.tests.push(format!("{target} {operator} {value}"));
        }
        pattern.to_token_stream()
    }
}

fn number(literal: &Expr) -> Option<i128> {
    match inner(literal) {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) if !number.suffix().starts_with('f') => {
            number.base10_parse().ok()
        }
        Expr::Lit(syn::ExprLit { lit: Lit::Byte(byte), .. }) => Some(byte.value().into()),
        Expr::Unary(negated) => number(&negated.expr)?.checked_neg(),
        _ => None,
    }
}
