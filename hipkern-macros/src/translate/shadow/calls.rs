//! Calls. The shadow calls each function's twin, so that rustc and never a name decides what is called.

use hipkern_source::tree::{Expr, Hole, Syntax};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{ExprPath, Ident, PathArguments, PathSegment, parse_quote};

use super::Shadow;
use super::expressions::placed;
use crate::translate::syntax;

/// The name of the twin of the method `name`. It is what rustc shows when a method has none.
pub fn twin_name(name: &Ident) -> Ident {
    format_ident!("{}_needs_hip_device", name.unraw(), span = name.span())
}

/// The path of the twin of the function at `path`.
pub(super) fn twin_path(mut function: ExprPath) -> ExprPath {
    let names: Vec<_> = function.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    let names = names.join("::");
    let short = ["std::", "core::"].iter().find_map(|root| names.strip_prefix(root)).unwrap_or(&names);
    if let Some(PathSegment { ident, arguments }) = function.path.segments.last() {
        let twin = twin_name(ident);
        match short {
            "mem::swap" | "mem::replace" | "cmp::min" | "cmp::max" | "array::from_fn" => {
                return parse_quote!(__rust::Standard::#twin #arguments);
            }
            "Default::default" if function.qself.is_none() => return parse_quote!(<_>::#twin),
            _ => {}
        }
    }
    let is_type = |segment: &PathSegment| {
        syntax::is_capitalised(&segment.ident) || syntax::NUMBERS.iter().any(|number| segment.ident == number)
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

impl Shadow<'_> {
    pub(super) fn call(&mut self, span: Span, path: Syntax, arguments: &[Expr], hole: Hole) -> TokenStream {
        let function = self.syntax(path);
        let twin = with_advice(&twin_path(parse_quote!(#function)));
        let slot = self.slot(hole, span, quote_spanned!(span=> function));
        let values: Vec<TokenStream> = arguments.iter().map(|argument| self.expr(argument)).collect();
        let names: Vec<Ident> = (0..values.len()).map(|index| format_ident!("__argument{index}")).collect();
        let real = quote!(unsafe { #slot.value(#function)(#(#names),*) });
        // The second call gives the function the generic arguments that its twin has.
        quote_spanned!(span=> ({
            let __twin = #twin;
            let __result = #slot.call(__twin(#(#values),*));
            let (#(#names,)*) = __rust::any();
            __rust::same(#slot.call(__twin(#(#names),*)), #real);
            __result
        }))
    }

    pub(super) fn method(
        &mut self,
        receiver: &Expr,
        [name, turbofish]: [Syntax; 2],
        arguments: &[Expr],
        hole: Hole,
        is_concrete: Option<Hole>,
    ) -> TokenStream {
        let method: Ident = syn::parse2(self.syntax(name).clone()).expect("a method's syntax is its name");
        let span = method.span();
        let slot = self.slot(hole, span, quote_spanned!(span=> callee));
        let flag = is_concrete.map(|hole| self.slot(hole, span, quote!(flag))).into_iter();
        let receiver = placed(&slot, &self.expr(receiver));
        let twin = twin_name(&method);
        let turbofish = self.syntax(turbofish);
        let values: Vec<TokenStream> = arguments.iter().map(|argument| self.expr(argument)).collect();
        // Every type has these already.
        let guard = (method != "into" && method != "try_into").then(|| {
            self.methods.insert(method.clone());
            quote_spanned!(span=> {
                let (__first, __second, __third) = __steps.earlier();
                use __guard::TheOtherCandidateNeedsHipDevice as _;
                let _: [__guard::NoOtherMethodOfThisName; 3] = [__first.#method(), __second.#method(), __third.#method()];
            })
        });
        quote_spanned!(span=> ({
            let (__result, __steps) = #slot.method(#receiver.#twin #turbofish(#(#values),*));
            #(#flag.second(__steps.is_concrete());)*
            #guard
            __result
        }))
    }

    /// Gives every type each method that the body calls. The runtime's `rust/rivals.rs` says why.
    pub(super) fn guard(&self) -> Option<TokenStream> {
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
}
