//! Calls. The shadow calls each function's twin, so that rustc and never a name decides what is called.

use hipkern_source::tree::{Expr, Hole, Syntax};
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{ExprPath, Ident, PathArguments, PathSegment, parse_quote};

use super::Shadow;
use super::expressions::placed;
use crate::translate::syntax;

/// The name of the twin of the method `name`.
pub fn twin_name(name: &Ident) -> Ident {
    format_ident!("{}_needs_hip_device", name.unraw(), span = name.span())
}

/// That of a function whose name has a capital, and which has so many parameters.
pub fn capitalised_twin(params: usize, span: Span) -> Ident {
    format_ident!("call{params}_needs_hip_device", span = span)
}

/// The methods of the standard library's traits whose twins rustc finds without a type.
const OF_STANDARD_TRAITS: [&str; 4] = ["Clone::clone", "Default::default", "Ord::cmp", "PartialOrd::partial_cmp"];

/// The free functions of other crates that the runtime's `imported` has twins for.
const IMPORTED: [&str; 8] = ["from_fn", "max", "min", "replace", "swap", "vec2", "vec3", "vec4"];

/// Whether `path` reads as that of an operator's method. The runtime checks that it is one.
fn is_operator(path: &str) -> bool {
    let mut all = syntax::OPERATORS.into_iter().filter(|(.., operator)| !operator.is_comparison());
    all.any(|(name, method, _)| path.split_once("::") == Some((name, method)))
}

/// The path of the twin of the function at `path`.
pub(super) fn twin_path(mut function: ExprPath) -> ExprPath {
    let names: Vec<_> = function.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    let names = names.join("::");
    let short = ["std::", "core::"].iter().find_map(|root| names.strip_prefix(root)).unwrap_or(&names);
    if let Some(PathSegment { ident, .. }) = function.path.segments.last() {
        let twin = twin_name(ident);
        match short {
            _ if is_operator(short.trim_start_matches("ops::")) => return parse_quote!(__rust::Standard::#twin),
            _ if function.qself.is_some() => {}
            "Ord::min" | "Ord::max" | "From::from" | "Into::into" => return parse_quote!(__rust::Standard::#twin),
            _ if OF_STANDARD_TRAITS.contains(&short) => return parse_quote!(<_>::#twin),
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

/// `code`, where `__Named` is the struct of the free function at `path`, or else the type `otherwise`.
///
/// The `use` brings along the struct of a marked function. For anything else, the outer name stays. The runtime checks that
/// one which has the name of an [`IMPORTED`] function is that function.
pub(super) fn naming(mut path: ExprPath, otherwise: TokenStream, code: TokenStream) -> TokenStream {
    let name =
        path.path.segments.last().map(|last| &last.ident).filter(|name| IMPORTED.iter().any(|known| name == known));
    let otherwise = name.map_or(otherwise, |name| quote!(__rust::imported::#name));
    path.path.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
    quote_spanned!(path.span()=> {
        type __Named = #otherwise;
        { use #path as __Named; #code }
    })
}

/// `code`, with all of it at one place. rustc reports a bound that is not met once for each place.
fn located(code: TokenStream, at: Span) -> TokenStream {
    let place = |mut token: TokenTree| {
        let span = token.span().located_at(at);
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), located(group.stream(), at)).into();
        }
        token.set_span(span);
        token
    };
    code.into_iter().map(place).collect()
}

impl Shadow<'_> {
    pub(super) fn call(&mut self, span: Span, path: Syntax, arguments: &[Expr], hole: Hole) -> TokenStream {
        let function = self.syntax(path);
        let path: ExprPath = parse_quote!(#function);
        let twin = twin_path(path.clone());
        let last = twin.path.segments.last().expect("a path has a name");
        let is_free = last.ident == "needs_hip_device";
        let may_be_unmarked = is_free && twin.path.segments.iter().all(|segment| segment.ident != "gpu");
        if !is_free {
            self.note_associated(&twin);
        }
        let twin = if may_be_unmarked { quote_spanned!(path.span()=> __Named::#last) } else { quote!(#twin) };
        let twin = located(twin, span);
        let function = located(function.clone(), span);
        let (slot, values, names) = self.call_parts(span, arguments, hole);
        let real = quote_spanned!(span=> #slot.value(#function)(#(#names),*));
        let real = quote!(unsafe { #real });
        // Without `ref`, a closure would not learn its parameters' types from the function's bounds.
        // The second call gives the function the generic arguments that its twin has.
        let call = quote_spanned!(span=>
            let ref __twin = #twin;
            let __result = #slot.call(__twin(#(#values),*));
            let (#(#names,)*) = __rust::any();
            __rust::same(#slot.call(__twin(#(#names),*)), #real);
            __result
        );
        let block = if may_be_unmarked {
            naming(path, quote!(__rust::HostFunction), call)
        } else {
            quote_spanned!(span=> { #call })
        };
        quote_spanned!(span=> (#block))
    }

    /// Has [`Self::guard`] cover the associated function at `twin`.
    pub(super) fn note_associated(&mut self, twin: &ExprPath) {
        // A type that is not known yet could have any trait.
        let is_inferred = twin.qself.as_ref().is_some_and(|own| matches!(*own.ty, syn::Type::Infer(_)));
        let last = twin.path.segments.last().expect("a path has a name");
        *self.twins.entry(last.ident.clone()).or_insert(true) &= !is_inferred;
    }

    /// `Name(..)`, where `Name` is a tuple struct or a function. `helper/twin.rs` gives the latter such a struct too.
    pub(super) fn call_capitalised(&mut self, span: Span, path: Syntax, arguments: &[Expr], hole: Hole) -> TokenStream {
        let function = self.syntax(path);
        let (slot, values, names) = self.call_parts(span, arguments, hole);
        let members = (0..arguments.len()).map(syn::Index::from);
        let twin = capitalised_twin(arguments.len(), span);
        let [first, second] =
            [quote!(#(#values),*), quote!(#(#names),*)].map(|all| quote!(unsafe { __function(#all) }));
        quote_spanned!(span=> ({
            let ref __function = #function;
            let __result = #first;
            #slot.value(*__function);
            let (#(#names,)*) = __rust::any();
            __rust::same(#second, #slot.call(#function { #(#members: #names),* }.#twin(#(#names),*)));
            __result
        }))
    }

    /// The slot of a call by path, its arguments, and names for further arguments of their types.
    fn call_parts(&mut self, span: Span, arguments: &[Expr], hole: Hole) -> (Ident, Vec<TokenStream>, Vec<Ident>) {
        let slot = self.slot(hole, span, quote_spanned!(span=> function));
        let values = arguments.iter().map(|argument| self.expr(argument)).collect();
        (slot, values, (0..arguments.len()).map(|index| format_ident!("__argument{index}", span = span)).collect())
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
        self.twins.entry(twin.clone()).or_insert(true);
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
            let (__result, __steps) = #receiver.#twin #turbofish(#(#values),*).method(#slot);
            #(#flag.second(__steps.is_concrete());)*
            #guard
            __result
        }))
    }

    /// Gives every type each method that the body calls, and no type each twin. The runtime's `rust/rivals.rs` and
    /// `rust/missing.rs` say why. Only with `&mut self` does rustc use our words for a receiver that has a lifetime.
    pub(super) fn guard(&self) -> Option<TokenStream> {
        let here = |name: &Ident| {
            let mut name = name.clone();
            name.set_span(Span::call_site());
            name
        };
        let methods = self.methods.iter().map(here);
        let twins = self.twins.iter().filter(|(_, is_guarded)| **is_guarded).map(|(name, _)| here(name));
        (!self.twins.is_empty()).then(|| {
            quote! {
                mod __guard {
                    pub struct NoOtherMethodOfThisName;
                    pub trait TheOtherCandidateNeedsHipDevice: ::core::marker::Sized {
                        #(fn #methods(self) -> NoOtherMethodOfThisName { NoOtherMethodOfThisName })*
                    }
                    impl<T> TheOtherCandidateNeedsHipDevice for T {}
                }
                trait MarkedMethod {
                    #(fn #twins(&mut self) {})*
                }
                impl<T: __rust::MethodOnDevice + ?::core::marker::Sized> MarkedMethod for T {}
            }
        })
    }
}
