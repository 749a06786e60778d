//! `#[hip_device]` on an `impl` or a trait.

use hipkern_source::tree::Operator;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Ident, ImplItem, ItemImpl, ItemTrait, Path, PathArguments, TraitItem, Type};

use super::{rival, twin};
use crate::errors::Errors;
use crate::translate::{OPERATORS, Source, generics, twin_name};

const OTHER_STANDARD_TRAITS: [&str; 11] =
    ["AsMut", "AsRef", "Clone", "Deref", "DerefMut", "From", "Into", "IntoIterator", "Iterator", "Ord", "PartialOrd"];

/// What an `impl` overloads, if it has the name and the items of an operator's. rustc checks that it is one.
struct Overload {
    /// An index has none.
    operator: Option<Operator>,
    assigns: bool,
    method: Ident,
}

fn overload(block: &ItemImpl) -> Option<Overload> {
    let name = block.trait_.as_ref()?.1.segments.last()?.ident.to_string();
    if let Some((_, method)) = [("Index", "index"), ("IndexMut", "index_mut")].into_iter().find(|(own, _)| *own == name)
    {
        return Some(Overload { operator: None, assigns: name == "IndexMut", method: format_ident!("{method}") });
    }
    let assigns = name.ends_with("Assign");
    let (_, method, operator) = OPERATORS.into_iter().find(|(own, ..)| *own == name.trim_end_matches("Assign"))?;
    let method = format_ident!("{method}{}", if assigns { "_assign" } else { "" });
    let has_method = block.items.iter().any(|item| matches!(item, ImplItem::Fn(own) if own.sig.ident == method));
    let has_output = block.items.iter().any(|item| matches!(item, ImplItem::Type(own) if own.ident == "Output"));
    (has_method && has_output != (assigns || operator == Operator::Eq)).then_some(Overload {
        operator: Some(operator),
        assigns,
        method,
    })
}

fn type_name(ty: &Type) -> String {
    match ty {
        Type::Path(path) => path.path.segments.last().map_or(String::new(), |last| format!("{}_", last.ident.unraw())),
        Type::Reference(syn::TypeReference { elem, .. }) | Type::Group(syn::TypeGroup { elem, .. }) => type_name(elem),
        _ => String::new(),
    }
}

pub fn of_impl(mut block: ItemImpl, root: &Path, errors: &mut Errors) -> TokenStream {
    let implemented = block.trait_.as_ref().map(|(_, path, _)| path.clone());
    let overload = overload(&block);
    if let Some(name) = implemented.as_ref().and_then(|path| path.segments.last()).map(|last| &last.ident) {
        if name == "Default" {
            errors.add(name, "the host evaluates `default` for the device; remove `#[hip_device]`");
            return block.into_token_stream();
        } else if OTHER_STANDARD_TRAITS.iter().any(|standard| name == standard) {
            errors.add(name, "of the standard library's traits, the device has only the operators and `Index`; write a method of the type instead");
            return block.into_token_stream();
        }
    }
    let mut twins = Vec::new();
    for item in &mut block.items {
        if let ImplItem::Macro(call) = item {
            errors.add(call, "what this macro expands to cannot be translated; have it make the whole `impl`");
        }
        let ImplItem::Fn(function) = item else { continue };
        let name = &function.sig.ident;
        let attributes = function.attrs.clone();
        if overload.is_some() && name == "ne" {
            errors.add(name, "on the device `!=` is the opposite of `==`; remove this");
            continue;
        }
        // In an `impl` of ours for `IndexMut`, `Self::Output` would mean nothing.
        if let (Some(Overload { operator: None, assigns: true, .. }), Some(path)) = (&overload, &implemented) {
            let arguments = path.segments.last().map(|last| &last.arguments);
            function.sig.output = syn::parse_quote!(-> &mut <Self as ::core::ops::Index #arguments>::Output);
        }
        let source = Source {
            root,
            name: format!("{}{}", type_name(&block.self_ty), name.unraw()),
            attributes: &attributes,
            signature: &function.sig,
            outer_generics: Some(&block.generics),
            is_kernel: false,
            is_default: false,
        };
        let path = implemented.as_ref().map_or(quote!(Self::#name), |path| quote!(<Self as #path>::#name));
        let can_be_hidden = implemented.is_some() && overload.is_none() && function.sig.receiver().is_some();
        let rival = can_be_hidden.then(|| rival::probe(&block.self_ty, &block.generics, &source, &path));
        let callee =
            twin::callee(&source, twin::Identity { path, rival }, &mut function.attrs, &mut function.block, errors);
        // A trait's method cannot ask for more than the trait does.
        let bounded = implemented.is_none().then_some(&block.generics);
        twins.push(match overload {
            Some(_) => callee,
            None => twin::define(&source, twin_name(name), function.vis.to_token_stream(), bounded, Some(callee)),
        });
    }
    match (overload, implemented, &twins[..]) {
        (Some(overload), Some(implemented), [callee]) => {
            let operator = operator(&block, &implemented, &overload, callee, root);
            quote!(#block #operator)
        }
        (Some(_), ..) => block.into_token_stream(),
        (None, implemented, _) => {
            twins.extend(implemented.map(|_| {
                quote!(
                    fn this_impl_needs_hip_device() {}
                )
            }));
            block.items.extend(twins.into_iter().map(ImplItem::Verbatim));
            block.into_token_stream()
        }
    }
}

/// The `impl` of the runtime's `Operator` that goes with `block`.
fn operator(
    block: &ItemImpl,
    implemented: &Path,
    overload: &Overload,
    callee: &TokenStream,
    root: &Path,
) -> TokenStream {
    let Overload { operator, assigns, method } = overload;
    let last = &implemented.segments[implemented.segments.len() - 1];
    let right = match &last.arguments {
        PathArguments::AngleBracketed(list) => list.args.to_token_stream(),
        _ if matches!(operator, Some(Operator::Neg | Operator::Not)) => quote!(()),
        _ => quote!(Self),
    };
    let output = block.items.iter().find(|item| matches!(item, ImplItem::Type(_)));
    let unit = quote! { type Output = (); };
    let output = output.map_or(unit, ToTokens::to_token_stream);
    let mut generics = block.generics.clone();
    generics::add_bounds(&mut generics, &block.generics, root);
    let bounds = &generics.where_clause;
    let left = &block.self_ty;
    let rust = quote!(#root::__private::rust);
    let home = if *operator == Some(Operator::Eq) { quote!(cmp) } else { quote!(ops) };
    let check = quote_spanned! {last.ident.span()=>
        #rust::is_standard(<Self as #implemented>::#method, <Self as ::core::#home::#last>::#method);
    };
    let (own_trait, output) = match (operator, assigns) {
        (None, false) => {
            let mutating = quote! {
                fn mutating() -> ::core::option::Option<#rust::Callee> {
                    use #rust::OnlyRead as _;
                    #rust::Slot::<Self, #right>::new().mutating()
                }
            };
            (quote!(Indexed<#right>), Some(quote!(#output #mutating)))
        }
        (None, true) => (quote!(IndexedMut<#right>), None),
        (Some(Operator::Eq), _) => (quote!(Comparison<false, #right>), None),
        (Some(operator), _) => {
            let code = operator.code(*assigns);
            (quote!(Operator<#code, #right>), Some(output))
        }
    };
    let by_path = operator.filter(|operator| !assigns && !operator.is_comparison()).map(|operator| {
        let holder = format_ident!("{}Twin", last.ident);
        let right = (!matches!(operator, Operator::Neg | Operator::Not)).then_some(&right);
        quote!(#[automatically_derived] impl #generics #rust::twins::#holder<#right> for #left #bounds {})
    });
    quote! {
        #by_path

        #[doc(hidden)]
        #[allow(unused, unused_qualifications, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        impl #generics #rust::#own_trait for #left #bounds {
            #output

            fn callee() -> #rust::Callee {
                #check
                #callee
            }
        }
    }
}

pub fn of_trait(mut declaration: ItemTrait, root: &Path, errors: &mut Errors) -> TokenStream {
    let mut twins = Vec::new();
    let mut has_defaults = false;
    let own = &declaration.ident;
    let (_, applied, _) = declaration.generics.split_for_impl();
    for item in &mut declaration.items {
        let TraitItem::Fn(function) = item else { continue };
        let name = &function.sig.ident;
        let attributes = function.attrs.clone();
        let source = Source {
            root,
            name: format!("{}_{}", own.unraw(), name.unraw()),
            attributes: &attributes,
            signature: &function.sig,
            outer_generics: Some(&declaration.generics),
            is_kernel: false,
            is_default: true,
        };
        let callee = function.default.as_mut().map(|body| {
            let rival = function.sig.receiver().map(|_| quote!(#root::__private::rust::Rival::Unknown));
            let identity = twin::Identity { path: quote!(<Self as #own #applied>::#name), rival };
            twin::callee(&source, identity, &mut function.attrs, body, errors)
        });
        has_defaults |= callee.is_some();
        let bounded = callee.as_ref().map(|_| &declaration.generics);
        twins.push(twin::define(&source, twin_name(name), quote!(), bounded, callee));
    }
    // An `impl` without the attribute could override a default, and the device would not know.
    let body = if has_defaults { quote!(;) } else { quote!({}) };
    twins.push(quote!(#[doc(hidden)] fn this_impl_needs_hip_device() #body));
    declaration.items.extend(twins.into_iter().map(TraitItem::Verbatim));
    declaration.into_token_stream()
}
