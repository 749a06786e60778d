//! Calls. The shadow calls each function's twin, so that rustc and never a name decides what is called.

use proc_macro2::Span;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprPath, Ident, PathArguments, PathSegment};

use super::output::{Piece, Slot, Translator};
use super::places::Root;
use super::syntax::{self, inner};

/// The name of the twin of the method `name`. It is what rustc shows when a method has none.
pub fn twin_name(name: &Ident) -> Ident {
    format_ident!("{}_needs_hip_device", name.unraw(), span = name.span())
}

const NUMBERS: &str = "i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize f16 bf16 f32 f64";

/// The path of the twin of the function at `path`.
fn twin_path(mut function: ExprPath) -> ExprPath {
    let is_type = |segment: &PathSegment| {
        syntax::is_capitalised(&segment.ident) || NUMBERS.split(' ').any(|number| segment.ident == number)
    };
    let segments = &mut function.path.segments;
    let is_associated = function.qself.is_some() || segments.iter().rev().nth(1).is_some_and(is_type);
    let Some(last) = segments.last_mut() else { return function };
    if is_associated {
        last.ident = twin_name(&last.ident);
    } else {
        // A free function's twin is in the struct of its name, which `use` brings along.
        let arguments = std::mem::replace(&mut last.arguments, PathArguments::None);
        let ident = Ident::new("needs_hip_device", last.ident.span());
        segments.push(PathSegment { ident, arguments });
    }
    function
}

impl Translator<'_> {
    pub fn call(&mut self, call: &syn::ExprCall) -> Piece {
        let function = match inner(&call.func) {
            Expr::Path(function) if !self.is_variable(&call.func) => function,
            other => {
                return self.refuse(other, "the device calls functions only by name; write a `match` that picks one");
            }
        };
        if syntax::is_option_variant(&function.path, "Some") {
            let some = |parts: &[_]| quote!(::core::option::Option::Some(#(#parts),*));
            return self.aggregate(call, &call.args, ["true, ", ""], some);
        } else if syntax::is_constructor(call) {
            // In this form, a function with a capital is an error rather than a struct.
            let members = (0..call.args.len()).map(syn::Index::from);
            return self.aggregate(call, &call.args, ["", ""], |parts| quote!(#function { #(#members: #parts),* }));
        } else if !self.source.is_kernel
            && self.source.outer_generics.is_none()
            && function.path.is_ident(&self.source.signature.ident)
        {
            return self.refuse(function, "the device has no stack to recurse on; write a loop");
        }
        let (cpp, rust) = self.operands(&call.args);
        let (twin, span) = (twin_path(function.clone()), call.span());
        let (slot, arguments) = (self.callee(span), cpp.iter().map(String::as_str).collect::<Vec<_>>());
        let (name, unit) = (&slot.name, slot.value(quote!(())));
        Piece {
            cpp: slot.hole("call", &arguments),
            rust: quote_spanned!(span=> ({ #unit; #name.call(#twin(#(#rust),*)) })),
        }
    }

    pub fn method_call(&mut self, call: &syn::ExprMethodCall) -> Piece {
        let (receiver, span) = (self.place(&call.receiver, Root::Statement), call.method.span());
        let slot = self.callee(span);
        let mut first = slot.hole("receiver", &[&receiver.cpp]);
        let is_settled = self.temporaries.contains(&receiver.cpp);
        if !is_settled && self.must_precede(&call.receiver, &call.args.iter().collect::<Vec<_>>()) {
            first = self.keep(&first);
        }
        let (cpp, rust) = self.operands(&call.args);
        let arguments: Vec<_> = [&first].into_iter().chain(&cpp).map(String::as_str).collect();
        let (name, receiver, twin, turbofish) =
            (&slot.name, slot.place(receiver.rust), twin_name(&call.method), &call.turbofish);
        let rust = quote_spanned!(span=> #name.call(#receiver.#twin #turbofish(#(#rust),*)));
        Piece { cpp: slot.hole("call", &arguments), rust }
    }

    fn callee(&mut self, span: Span) -> Slot {
        self.pair(span, quote_spanned!(span=> callee))
    }
}
