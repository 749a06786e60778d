//! Closures, and functions that serve as such.

use hipkern_source::tree::{Closure, Hole, Syntax};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{ExprPath, parse_quote};

use super::Shadow;
use super::calls::{naming, twin_path};

impl Shadow<'_> {
    /// It only ever borrows what it captures, so it is `Fn` and `Copy` whatever the body's own is.
    pub(super) fn closure(&mut self, span: Span, closure: &Closure) -> TokenStream {
        let was_in_closure = std::mem::replace(&mut self.is_in_closure, true);
        let mut heads = Vec::new();
        let mut opening = TokenStream::new();
        for (index, (pattern, (ty, hole))) in closure.params.iter().enumerate() {
            let name = format_ident!("__parameter{index}", span = span);
            let ty = ty.map(|ty| self.syntax(ty)).into_iter();
            let slot = self.type_slot(*hole, span);
            let (pattern, ties) = self.binding(pattern);
            heads.push(quote!(#name #(: #ty)*));
            opening.extend(quote!(#slot.place(&#name); let #pattern = #name; #ties));
        }
        let (written, hole) = closure.result;
        let written = written.map(|ty| self.syntax(ty)).into_iter();
        let body = self.expr(&closure.body);
        let body = self.typed(hole, span, &body);
        self.is_in_closure = was_in_closure;
        // A closure is borrow-checked on its own, so it too must never be reached.
        quote_spanned!(span=> (|#(#heads),*| #(-> #written)* { loop {} #opening #body }))
    }

    pub(super) fn named(&mut self, span: Span, path: Syntax, hole: Hole) -> TokenStream {
        let value = self.syntax(path);
        let slot = self.slot(hole, span, quote_spanned!(span=> named));
        let path: ExprPath = parse_quote!(#value);
        let twin = twin_path(path.clone());
        let is_free = twin.path.segments.last().is_some_and(|last| last.ident == "needs_hip_device");
        if !is_free {
            self.note_associated(&twin);
            return quote_spanned!(span=> #slot.name(|| #value, #twin));
        }
        if path.path.get_ident().is_some_and(|name| self.const_parameters.contains(&name)) {
            return quote_spanned!(span=> #slot.name(|| #value, __rust::NoTwin));
        }
        let last = twin.path.segments.last();
        let twin = naming(path, quote!(__rust::NoTwin), quote!(__Named::#last));
        quote_spanned!(span=> #slot.name(|| #value, #twin))
    }
}
