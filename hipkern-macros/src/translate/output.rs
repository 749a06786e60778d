//! The template and the slots, as they are written. The runtime's `rust/template.rs` reads the former.

use std::collections::BTreeSet;
use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Ident;

use super::Source;
use super::ahead::Counted;
use super::loops::Target;
use super::scope::Local;
use crate::errors::Errors;

/// An expression in the template and in the shadow.
#[derive(Default)]
pub struct Piece {
    /// Of exactly the Rust type. It is in parentheses wherever an operator could split it.
    pub cpp: String,
    pub rust: TokenStream,
}

/// A variable of the shadow that rustc finds something out about, and the hole that this fills.
pub struct Slot {
    pub name: Ident,
    number: usize,
    place: String,
}

impl Slot {
    /// The hole, to be rendered as `what` with these arguments.
    pub fn hole(&self, what: &str, arguments: &[&str]) -> String {
        let arguments: String = arguments.iter().map(|argument| format!("¦{argument}")).collect();
        format!("«{what} {} {}{arguments}»", self.number, self.place)
    }

    /// `value`, with the slot's first type tied to it.
    pub fn value(&self, value: impl ToTokens) -> TokenStream {
        let name = &self.name;
        quote_spanned!(name.span()=> #name.value(#value))
    }

    /// `value`, with the slot's second type tied to it.
    pub fn second(&self, value: impl ToTokens) -> TokenStream {
        let name = &self.name;
        quote_spanned!(name.span()=> #name.second(#value))
    }

    /// `place`, with the slot's first type tied to it.
    pub fn place(&self, place: impl ToTokens) -> TokenStream {
        let name = &self.name;
        quote_spanned!(name.span()=> (*#name.place(&#place)))
    }
}

/// A hole that needs no slot.
pub fn hole(what: &str, argument: &str) -> String {
    format!("«{what}¦{argument}»")
}

/// `value` without any parentheses around it.
pub fn bare(value: &str) -> String {
    if value.starts_with(['(', '«']) { hole("bare", value) } else { value.to_owned() }
}

pub struct Translator<'a> {
    pub source: &'a Source<'a>,
    errors: &'a mut Errors,
    /// The variables in scope, in the order of their declarations.
    pub locals: Vec<Local>,
    /// Every C++ name so far. No two variables share one, so C++'s scopes never matter.
    pub names: BTreeSet<String>,
    /// Those of them that hold an intermediate value.
    pub temporaries: BTreeSet<String>,
    /// The loops and labelled blocks around this place.
    pub targets: Vec<Target>,
    /// The innermost `for` loop around this place, if it has a counter.
    pub counted: Option<Counted>,
    /// The place of the statement that is being written.
    pub here: String,
    pub lines: Vec<String>,
    /// Declarations at the top of the function.
    pub prologue: Vec<String>,
    /// The names of the methods that the body calls.
    pub methods: BTreeSet<Ident>,
    files: Vec<String>,
    slots: Vec<TokenStream>,
    holes: Vec<TokenStream>,
}

impl<'a> Translator<'a> {
    pub fn new(source: &'a Source<'a>, errors: &'a mut Errors) -> Self {
        let (locals, names, temporaries, targets, counted, methods) = Default::default();
        let (here, lines, prologue, files, slots, holes) = Default::default();
        #[rustfmt::skip]
        let mut new = Self {
            source, errors, locals, names, temporaries, targets, counted, here, lines, prologue, methods, files, slots, holes,
        };
        new.here = new.locate(source.signature.ident.span());
        new
    }

    /// The template, the files that it names, the slots' declarations and the holes.
    pub fn finish(self) -> (String, Vec<String>, Vec<TokenStream>, Vec<TokenStream>) {
        ([self.prologue, self.lines].concat().join("\n"), self.files, self.slots, self.holes)
    }

    pub fn refuse<T: Default>(&mut self, tokens: impl ToTokens, message: impl Display) -> T {
        self.errors.add(tokens, message);
        T::default()
    }

    pub fn take<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        self.errors.take(result)
    }

    pub fn locate(&mut self, span: Span) -> String {
        let span = span.unwrap();
        let file = span.file();
        let number = self.files.iter().position(|other| *other == file).unwrap_or_else(|| {
            self.files.push(file);
            self.files.len() - 1
        });
        format!("{}:{}:{number}", span.line(), span.column())
    }

    pub fn line(&mut self, text: impl Display) {
        self.insert(self.lines.len(), text);
    }

    /// Adds a line ahead of those that were written since there were `at` of them.
    pub fn insert(&mut self, at: usize, text: impl Display) {
        self.lines.insert(at, format!("{} {text}", self.here));
    }

    pub fn last_line(&self) -> &str {
        self.lines.last().and_then(|line| line.split_once(' ')).map_or("", |(_, text)| text)
    }

    fn add(&mut self, span: Span, value: TokenStream, hole: impl FnOnce(&Ident) -> TokenStream) -> Slot {
        let (number, place) = (self.holes.len(), self.locate(span));
        let name = format_ident!("__slot{number}", span = span);
        self.slots.push(quote!(let #name = #value;));
        self.holes.push(hole(&name));
        Slot { name, number, place }
    }

    /// A slot for one type. `method` is that of the runtime's `Slot` which makes the hole.
    pub fn slot_for(&mut self, span: Span, method: &str) -> Slot {
        let method = Ident::new(method, span);
        self.add(span, quote!(__rust::Slot::one()), |name| quote_spanned!(span=> #name.#method()))
    }

    /// A slot for one type, which may be any that the device has.
    pub fn slot(&mut self, span: Span) -> Slot {
        self.slot_for(span, "ty")
    }

    /// A slot for two types.
    pub fn pair(&mut self, span: Span, method: TokenStream) -> Slot {
        self.add(span, quote!(__rust::Slot::two()), |name| quote_spanned!(span=> #name.#method()))
    }

    /// Another hole from what `slot` learns. `method` is that of the runtime's `Slot` which makes it.
    pub fn also(&mut self, slot: &Slot, method: TokenStream) -> Slot {
        let name = slot.name.clone();
        self.holes.push(quote!(#name.#method()));
        Slot { name, number: self.holes.len() - 1, place: slot.place.clone() }
    }

    /// A slot for the function that the call of `callee` names, and for its twin.
    pub fn path_of(&mut self, callee: &Slot) -> Slot {
        let name = format_ident!("__path{}", callee.number, span = callee.name.span());
        self.slots.push(quote!(let #name = __rust::Slot::two();));
        self.holes[callee.number].extend(quote!(.of_path(&#name)));
        Slot { name, number: callee.number, place: callee.place.clone() }
    }

    /// A slot that is the variable which holds `value`. `make` makes the hole from a reference to that.
    pub fn evaluated(&mut self, span: Span, value: impl ToTokens, make: TokenStream) -> Slot {
        self.add(span, quote!(#value), |name| quote_spanned!(span=> __rust::#make(&#name)))
    }

    /// The `rs::site` of a check at `span`.
    pub fn site(&mut self, span: Span) -> String {
        format!("«site - {}»", self.locate(span))
    }
}
