//! Prints a tree as its *shadow*: the body once more, with each hole's type passed through a slot.
//!
//! The shadow never runs. rustc's inference gives the slots their types, so everything that can fix a
//! type must be in it, also what the device drops. Patterns, places and const contexts are never wrapped.

mod calls;
mod closures;
mod control;
mod expressions;
mod patterns;
mod slots;

use std::collections::{BTreeMap, BTreeSet};

pub use calls::{capitalised_twin, twin_name};
use hipkern_source::tree::{At, Hole, Syntax, Variable};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use slots::Slot;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{GenericParam, Ident};

use super::lower::Lowered;
use super::{Source, generics};

struct Shadow<'a> {
    lowered: &'a Lowered,
    root: &'a syn::Path,
    /// The type that the function returns.
    result: &'a TokenStream,
    /// Those that the statement which is being printed has used so far.
    slots: Vec<Slot>,
    /// How many names it has made up.
    names: usize,
    /// The names of the methods that the body calls.
    methods: BTreeSet<Ident>,
    /// Those of their twins, and of the twins of its associated functions, each with whether it can be guarded.
    twins: BTreeMap<Ident, bool>,
    const_parameters: Vec<&'a Ident>,
    /// Whether a variable may hold a closure or a function. Allowing for that costs rustc time.
    has_callables: bool,
    is_in_closure: bool,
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

fn const_name(parameter: &GenericParam) -> Option<&syn::Ident> {
    if let GenericParam::Const(own) = parameter { Some(&own.ident) } else { None }
}

/// A block that gives the runtime's holes, and the number of each of them in the tree.
///
/// `items` are those that the function's body declares.
pub fn print(lowered: &Lowered, source: &Source, items: &[syn::Stmt]) -> (TokenStream, Vec<Hole>) {
    let root = source.root;
    let result = &source.result();
    let mut shadow = Shadow {
        lowered,
        root,
        result,
        slots: Vec::new(),
        names: 0,
        methods: BTreeSet::new(),
        twins: BTreeMap::new(),
        const_parameters: source.generics().filter_map(const_name).collect(),
        has_callables: lowered.has_callables || source.takes_callables(),
        is_in_closure: false,
    };
    let mut statements = Vec::new();
    for (index, (pattern, ty)) in lowered.body.params.iter().zip(source.params()).enumerate() {
        statements.push(shadow.item(|this| {
            let (pattern, ties) = this.binding(pattern);
            match generics::stand_in(index, ty) {
                Some(slot) => quote!(let #pattern = #slot.any(); #ties),
                None => quote!(let #pattern: #ty = __rust::any(); #ties),
            }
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

    fn new_name(&mut self, kind: &str) -> Ident {
        self.names += 1;
        format_ident!("__{kind}{}", self.names)
    }

    /// A name that hygiene treats as it does that of the variable `name`. Its type says which variable that is.
    fn tag(&self, name: Syntax) -> Ident {
        let name: Ident = syn::parse2(self.syntax(name).clone()).expect("a variable's syntax is its name");
        Ident::new(&format!("__tag_{}", name.unraw()), name.span())
    }

    /// A slot for the type of a value that was made elsewhere.
    fn type_slot(&mut self, hole: Hole, span: Span) -> Ident {
        let method = Ident::new(if self.has_callables { "passed_held" } else { "passed" }, span);
        self.slot(hole, span, quote!(#method))
    }

    fn tie(&mut self, variable: Variable, ties: &mut Ties) {
        let declaration = &self.lowered.body.variables[variable as usize];
        let name = self.syntax(declaration.syntax);
        let slot = self.type_slot(declaration.ty, name.span());
        ties.slots.extend(quote!(#slot.place(&#name);));
        if self.lowered.namesakes.contains(&declaration.name) {
            ties.tags.push((self.tag(declaration.syntax), quote!(__rust::Tag::<#variable>)));
        }
    }
}
