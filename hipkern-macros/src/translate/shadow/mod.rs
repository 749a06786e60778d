//! Prints a tree as its *shadow*: the body once more, with each hole's type passed through a slot.
//!
//! The shadow never runs. rustc's inference gives the slots their types, so everything that can fix a
//! type must be in it, also what the device drops. Patterns, places and const contexts are never wrapped.

mod calls;
mod control;
mod expressions;
mod slots;

use std::collections::BTreeSet;

pub use calls::twin_name;
use hipkern_source::tree::{At, Bound, Hole, Pattern, Syntax, Variable};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use slots::Slot;
use syn::Ident;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::lower::Lowered;

struct Shadow<'a> {
    lowered: &'a Lowered,
    root: &'a syn::Path,
    /// The type that the function returns.
    result: &'a TokenStream,
    /// Those that the statement which is being printed has used so far.
    slots: Vec<Slot>,
    groups: usize,
    /// The names of the methods that the body calls.
    methods: BTreeSet<Ident>,
}

/// The statements that go where the variables of a pattern have come into scope.
#[derive(Default)]
struct Ties {
    slots: TokenStream,
    /// The name and the value of each tag.
    tags: Vec<(Ident, TokenStream)>,
}

impl ToTokens for Ties {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.slots.to_tokens(tokens);
        tokens.extend(self.tags.iter().map(|(name, value)| quote!(let #name = #value;)));
    }
}

/// A block that gives the runtime's holes, and the number of each of them in the tree.
///
/// `params` are the types of the function's parameters, and `items` those that its body declares.
pub fn print(
    lowered: &Lowered,
    root: &syn::Path,
    params: &[&syn::Type],
    result: &TokenStream,
    items: &[syn::Stmt],
) -> (TokenStream, Vec<Hole>) {
    let mut shadow = Shadow { lowered, root, result, slots: Vec::new(), groups: 0, methods: BTreeSet::new() };
    let mut statements = Vec::new();
    for (pattern, ty) in lowered.body.params.iter().zip(params) {
        statements.push(shadow.item(|this| {
            let (pattern, ties) = this.binding(pattern);
            quote!(let #pattern: #ty = __rust::any(); #ties)
        }));
    }
    statements.push(shadow.item(|this| {
        let block = this.block(&lowered.body.block);
        quote!(let _: #result = #block;)
    }));
    let tail = shadow.item(|_| TokenStream::new());
    let (body, holes) = slots::gather(&format_ident!("__holes"), statements, tail);
    let guard = shadow.guard();
    let block = quote!({
        use #root::__private::rust::twins::*;
        #guard
        #(#items)*
        let __holes = __rust::Slot::new();
        if false {
            // What is never reached is not borrow-checked, so a slot may move or alias what it likes.
            loop {}
            #body
        }
        let mut __all = ::std::vec::Vec::new();
        __holes.group(&mut __all);
        __all
    });
    (block, holes)
}

impl<'a> Shadow<'a> {
    fn syntax(&self, syntax: Syntax) -> &'a TokenStream {
        &self.lowered.syntax[syntax as usize]
    }

    fn span(&self, at: At) -> Span {
        self.lowered.spans[at as usize]
    }

    /// A name that hygiene treats as it does that of the variable `name`. Its type says which variable that is.
    fn tag(&self, name: Syntax) -> Ident {
        let name: Ident = syn::parse2(self.syntax(name).clone()).expect("a variable's syntax is its name");
        Ident::new(&format!("__tag_{}", name.unraw()), name.span())
    }

    fn tie(&mut self, variable: Variable, ties: &mut Ties) {
        let declaration = &self.lowered.body.variables[variable as usize];
        let name = self.syntax(declaration.syntax);
        let slot = self.slot(declaration.ty, name.span(), quote_spanned!(name.span()=> ty));
        ties.slots.extend(quote!(#slot.place(&#name);));
        if self.lowered.namesakes.contains(&declaration.name) {
            ties.tags.push((self.tag(declaration.syntax), quote!(__rust::Tag::<#variable>)));
        }
    }

    fn binding(&mut self, pattern: &Pattern) -> (TokenStream, Ties) {
        let mut ties = Ties::default();
        (self.pattern(pattern, &mut ties), ties)
    }

    fn pattern(&mut self, pattern: &Pattern, ties: &mut Ties) -> TokenStream {
        match pattern {
            Pattern::Any => quote!(_),
            Pattern::Bind { variable, modifiers, rest } => {
                let name = self.syntax(self.lowered.body.variables[*variable as usize].syntax);
                let modifiers = self.syntax(*modifiers);
                let rest = self.pattern(rest, ties);
                self.tie(*variable, ties);
                // With `@`, a constant of this name is an error rather than a pattern.
                quote!(#modifiers #name @ (#rest))
            }
            Pattern::Reference { is_mutable, inner } => {
                let mutability = is_mutable.then(|| quote!(mut));
                let inner = self.pattern(inner, ties);
                quote!(&#mutability (#inner))
            }
            Pattern::None => quote!(::core::option::Option::None),
            Pattern::Some { inner } => {
                let inner = self.pattern(inner, ties);
                quote!(::core::option::Option::Some(#inner))
            }
            Pattern::Tuple { parts } => {
                let parts = parts.iter().map(|part| self.pattern(part, ties));
                quote!((#(#parts,)*))
            }
            Pattern::Slice { parts } => {
                let parts = parts.iter().map(|part| self.pattern(part, ties));
                quote!([#(#parts),*])
            }
            Pattern::Or { cases } => {
                let cases = cases.iter().map(|case| self.pattern(case, ties));
                quote!((#(#cases)|*))
            }
            Pattern::Struct { path, fields } => {
                let path = self.syntax(*path);
                let members: Vec<_> = fields.iter().map(|((_, member), _)| self.syntax(*member)).collect();
                let parts = fields.iter().map(|(_, part)| self.pattern(part, ties));
                quote!(#path { #(#members: #parts,)* .. })
            }
            Pattern::Compare { syntax, bounds } => {
                for (_, bound) in bounds {
                    if let Bound::Constant { syntax, hole } = bound {
                        let constant = self.constant(*syntax, *hole, "pattern");
                        ties.slots.extend(quote!(#constant;));
                    }
                }
                let pattern = self.syntax(*syntax);
                quote!((#pattern))
            }
        }
    }
}
