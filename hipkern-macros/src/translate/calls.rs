//! Calls. The shadow calls each function's twin, so that rustc and never a name decides what is called.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprPath, Ident, PathArguments, PathSegment, parse_quote};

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
    let names: Vec<_> = function.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    let names = names.join("::");
    let short = ["std::", "core::"].iter().find_map(|root| names.strip_prefix(root)).unwrap_or(&names);
    if let Some(PathSegment { ident, arguments }) = function.path.segments.last() {
        let twin = twin_name(ident);
        match short {
            "mem::swap" | "mem::replace" | "cmp::min" | "cmp::max" => {
                return parse_quote!(__rust::Standard::#twin #arguments);
            }
            "Default::default" if function.qself.is_none() => return parse_quote!(<_>::#twin),
            _ => {}
        }
    }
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

/// Where a function has no twin, rustc says only that it is not a module. It also names the macro
/// that the path came from, which is the one way for words of ours to get into that error.
fn with_advice(twin: &ExprPath) -> TokenStream {
    let segments = &twin.path.segments;
    if segments.iter().any(|segment| segment.ident == "gpu")
        || segments.last().is_some_and(|last| last.ident != "needs_hip_device")
    {
        return quote!(#twin);
    }
    let advice = Ident::new("a_function_that_a_kernel_calls_needs_hip_device", twin.span());
    quote!({ macro_rules! #advice { () => { #twin } } #advice!() })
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
            let some = |parts: &[_]| quote!(::core::convert::identity::<::core::option::Option<_>>(#function { #(0: #parts),* }));
            return self.aggregate(call, &call.args, ["true, ", ""], some);
        } else if syntax::is_constructor(call) {
            // In this form, a function with a capital is an error rather than a struct.
            let members = (0..call.args.len()).map(syn::Index::from);
            return self.aggregate(call, &call.args, ["", ""], |parts| quote!(#function { #(#members: #parts),* }));
        } else if call.args.is_empty()
            && function.path.segments.last().is_some_and(|last| last.ident == "size_of" || last.ident == "align_of")
        {
            return self.constant(&parse_quote!(const { #call }), "constant");
        } else if !self.source.is_kernel
            && self.source.outer_generics.is_none()
            && function.path.is_ident(&self.source.signature.ident)
        {
            return self.refuse(function, "the device has no stack to recurse on; write a loop");
        }
        let (cpp, rust) = self.operands(&call.args);
        let (twin, span) = (twin_path(function.clone()), call.span());
        let (slot, arguments) = (self.callee(span), cpp.iter().map(String::as_str).collect::<Vec<_>>());
        let (name, unit, path) = (&slot.name, slot.value(quote!(())), self.path_of(&slot));
        let names: Vec<_> = (0..rust.len()).map(|index| format_ident!("__argument{index}")).collect();
        let (real, twin) = (path.value(function), path.second(with_advice(&twin)));
        let real = quote!(unsafe { #real(#(#names),*) });
        // The second call gives the function the generic arguments that its twin has.
        let rust = quote_spanned!(span=> ({
            #unit;
            let __twin = #twin;
            let __result = #name.call(__twin(#(#rust),*));
            let (#(#names,)*) = __rust::any();
            __rust::same(#name.call(__twin(#(#names),*)), #real);
            __result
        }));
        Piece { cpp: slot.hole("call", &arguments), rust }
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
        let (method, called) = (&call.method, quote_spanned!(span=> #receiver.#twin #turbofish(#(#rust),*)));
        // Every type has these already.
        if method == "into" || method == "try_into" {
            return Piece { cpp: slot.hole("call", &arguments), rust: quote_spanned!(span=> #name.call(#called)) };
        }
        self.methods.insert(method.clone());
        let rust = quote_spanned!(span=> ({
            let (__result, __steps) = #name.method(#called);
            let (__first, __second, __third) = __steps.earlier();
            {
                use __guard::TheOtherCandidateNeedsHipDevice as _;
                let _: [__guard::NoOtherMethodOfThisName; 3] = [__first.#method(), __second.#method(), __third.#method()];
            }
            __result
        }));
        Piece { cpp: slot.hole("call", &arguments), rust }
    }

    /// Gives every type each method that the body calls. The runtime's `rust/rivals.rs` says why.
    pub fn guard(&self) -> Option<TokenStream> {
        let methods = self.methods.iter().map(|name| {
            let mut name = name.clone();
            name.set_span(Span::call_site());
            name
        });
        (!self.methods.is_empty()).then(|| {
            quote!(mod __guard {
                pub struct NoOtherMethodOfThisName;
                pub trait TheOtherCandidateNeedsHipDevice: ::core::marker::Sized {
                    #(fn #methods(self) -> NoOtherMethodOfThisName { NoOtherMethodOfThisName })*
                }
                impl<T> TheOtherCandidateNeedsHipDevice for T {}
            })
        })
    }

    fn callee(&mut self, span: Span) -> Slot {
        self.pair(span, quote_spanned!(span=> callee))
    }
}
