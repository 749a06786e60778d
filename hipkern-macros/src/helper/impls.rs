//! `#[hip_device]` on an `impl` or a trait.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{GenericArgument, ImplItem, ItemImpl, ItemTrait, Path, PathArguments, TraitItem, Type};

use super::twin;
use crate::errors::Errors;
use crate::translate::{Source, operator_code, twin_name};

/// The symbol of the operator that the trait `name` overloads.
fn operator(name: &str) -> Option<String> {
    const SYMBOLS: &str =
        "Add + Sub - Mul * Div / Rem % BitAnd & BitOr | BitXor ^ Shl << Shr >> Neg - Not ! PartialEq ==";
    let (name, suffix) = name.strip_suffix("Assign").map_or((name, ""), |name| (name, "="));
    SYMBOLS.split(' ').skip_while(|word| *word != name).nth(1).map(|symbol| format!("{symbol}{suffix}"))
}

const OTHER_STANDARD_TRAITS: &str =
    "AsMut AsRef Clone Deref DerefMut From Index IndexMut Into IntoIterator Iterator Ord PartialOrd";

fn type_name(ty: &Type) -> String {
    match ty {
        Type::Path(path) => path.path.segments.last().map_or(String::new(), |last| format!("{}_", last.ident.unraw())),
        Type::Reference(syn::TypeReference { elem, .. }) | Type::Group(syn::TypeGroup { elem, .. }) => type_name(elem),
        _ => String::new(),
    }
}

pub fn of_impl(mut block: ItemImpl, root: &Path, errors: &mut Errors) -> TokenStream {
    let implemented = block.trait_.as_ref().and_then(|(_, path, _)| path.segments.last()).cloned();
    let symbol = implemented.as_ref().and_then(|segment| operator(&segment.ident.to_string()));
    if let Some(name) = implemented.as_ref().map(|segment| &segment.ident) {
        if name == "Default" {
            errors.add(name, "the host evaluates `default` for the device; remove `#[hip_device]`");
            return block.into_token_stream();
        } else if OTHER_STANDARD_TRAITS.split(' ').any(|standard| name == standard) {
            errors.add(name, "of the standard library's traits, the device has only the operators; write a method of the type instead");
            return block.into_token_stream();
        }
    }
    let mut twins = Vec::new();
    for item in &mut block.items {
        let ImplItem::Fn(function) = item else { continue };
        let (name, attributes) = (&function.sig.ident, function.attrs.clone());
        if symbol.is_some() && name == "ne" {
            errors.add(name, "on the device `!=` is the opposite of `==`; remove this");
            continue;
        }
        let source = Source {
            root,
            name: format!("{}{}", type_name(&block.self_ty), name.unraw()),
            attributes: &attributes,
            signature: &function.sig,
            outer_generics: Some(&block.generics),
            is_kernel: false,
        };
        let callee = twin::callee(&source, &mut function.attrs, &mut function.block, errors);
        // A trait's method cannot ask for more than the trait does.
        let bounded = implemented.is_none().then_some(&block.generics);
        twins.push(match symbol {
            Some(_) => callee,
            None => twin::define(&source, twin_name(name), function.vis.to_token_stream(), bounded, Some(callee)),
        });
    }
    let (Some(symbol), Some(implemented), [callee]) = (&symbol, implemented, &twins[..]) else {
        block.items.extend(twins.into_iter().filter(|_| symbol.is_none()).map(ImplItem::Verbatim));
        return block.into_token_stream();
    };

    let right = match &implemented.arguments {
        PathArguments::AngleBracketed(list) => list.args.first().map(GenericArgument::to_token_stream),
        _ => None,
    };
    let is_unary = implemented.ident == "Neg" || implemented.ident == "Not";
    let right = right.unwrap_or(if is_unary { quote!(()) } else { quote!(Self) });
    let output = block.items.iter().find(|item| matches!(item, ImplItem::Type(_)));
    let output = output.map_or(
        quote!(
            type Output = ();
        ),
        ToTokens::to_token_stream,
    );
    let mut generics = block.generics.clone();
    twin::add_bounds(&mut generics, &block.generics, root);
    let (code, left, bounds) = (operator_code(symbol), &block.self_ty, &generics.where_clause);
    quote! {
        #block

        #[doc(hidden)]
        #[allow(unused, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        impl #generics #root::__private::rust::Operator<#code, #right> for #left #bounds {
            #output

            fn callee() -> #root::__private::rust::Callee {
                #callee
            }
        }
    }
}

pub fn of_trait(mut declaration: ItemTrait, root: &Path, errors: &mut Errors) -> TokenStream {
    let mut twins = Vec::new();
    for item in &declaration.items {
        let TraitItem::Fn(function) = item else { continue };
        if let Some(body) = &function.default {
            errors.add(
                body,
                "a method for the device cannot have a default; move this to each `impl`, or to a generic function",
            );
        }
        let (name, attributes, signature) = (String::new(), &function.attrs[..], &function.sig);
        let source = Source { root, name, attributes, signature, outer_generics: None, is_kernel: false };
        twins.push(TraitItem::Verbatim(twin::define(&source, twin_name(&signature.ident), quote!(), None, None)));
    }
    declaration.items.extend(twins);
    declaration.into_token_stream()
}
