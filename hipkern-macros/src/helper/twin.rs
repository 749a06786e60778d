//! A twin has its function's signature, and returns a description of that function.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Block, FnArg, GenericParam, Generics, Ident, ReturnType, Signature, Type, parse_quote};

use crate::errors::Errors;
use crate::kernel::body;
use crate::translate::{Source, for_host, make_visible};

/// How the host's own function is told from all others.
pub struct Identity {
    /// Its path, without generic arguments.
    pub path: TokenStream,
    /// An expression that is the runtime's `Rival`, for a trait's method.
    pub rival: Option<TokenStream>,
}

/// The generic arguments by which a function names itself.
pub fn own_arguments(signature: &Signature) -> TokenStream {
    let names = signature.generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(syn::TypeParam { ident, .. }) | GenericParam::Const(syn::ConstParam { ident, .. }) => {
            Some(ident)
        }
        GenericParam::Lifetime(_) => None,
    });
    quote!(::<#(#names),*>)
}

/// An expression that is the function's `Callee`. It also makes `block` fit for the host.
pub fn callee(
    source: &Source,
    Identity { path, rival }: Identity,
    attributes: &mut Vec<Attribute>,
    block: &mut Block,
    errors: &mut Errors,
) -> TokenStream {
    let mut own = Errors::default();
    make_visible(block);
    check(source.signature, &mut own);
    let function = match own.take(body::hip(source.signature, block)) {
        Some(None) => source.rust(block, &mut own),
        hip => {
            let message = format!("`{}` has a `hip!` body, so it runs only on a device", source.signature.ident);
            *block = parse_quote!({ ::core::panic!(#message) });
            attributes.push(parse_quote!(#[allow(unused_variables, unused_mut)]));
            hip.flatten().map(|hip| source.hip(&hip, &mut own)).unwrap_or_default()
        }
    };
    let root = source.root;
    let rust = quote!(#root::__private::rust);
    let arguments = own_arguments(source.signature);
    let rival = rival.unwrap_or(quote!(#rust::Rival::Absent));
    for_host(block, root);
    match errors.take(own.finish()) {
        Some(()) => quote!(#rust::Callee::Helper(::std::boxed::Box::new(#rust::Helper {
            identity: #rust::identity(#path #arguments),
            rival: #rival,
            routine: #function,
        }))),
        None => quote!(::core::unreachable!()),
    }
}

fn check(signature: &Signature, errors: &mut Errors) {
    signature.asyncness.inspect(|token| errors.add(token, "a function on the device cannot wait; remove `async`"));
    for ty in types(signature) {
        match ty {
            Type::ImplTrait(_) => errors.add(ty, "name the type, as in `fn helper<T: Float>(x: T) -> T`"),
            Type::Never(_) => errors.add(ty, "return `()`, and write `panic!()` where the function is called"),
            _ => {}
        }
    }
}

fn types(signature: &Signature) -> impl Iterator<Item = &Type> {
    let inputs = signature.inputs.iter().map(|input| match input {
        FnArg::Receiver(input) => &*input.ty,
        FnArg::Typed(input) => &*input.ty,
    });
    inputs.chain(if let ReturnType::Type(_, ty) = &signature.output { Some(&**ty) } else { None })
}

/// Bounds each type parameter of `of` to what the device has.
pub fn add_bounds(generics: &mut Generics, of: &Generics, root: &syn::Path) {
    for syn::TypeParam { ident, .. } in of.type_params() {
        generics.make_where_clause().predicates.push(parse_quote!(#ident: #root::__private::rust::Value));
    }
}

/// The twin. `bounded` are further generics to bound. Without a `callee` it is only declared.
pub fn define(
    source: &Source,
    name: Ident,
    visibility: TokenStream,
    bounded: Option<&Generics>,
    callee: Option<TokenStream>,
) -> TokenStream {
    let (root, signature) = (source.root, source.signature);
    if types(signature).any(|ty| matches!(ty, Type::ImplTrait(_) | Type::Never(_))) {
        return TokenStream::new();
    }
    let mut generics = signature.generics.clone();
    bounded.into_iter().chain([&signature.generics]).for_each(|of| add_bounds(&mut generics, of, root));
    let inputs = signature.inputs.iter().map(|input| match input {
        FnArg::Receiver(syn::Receiver { self_token, ty, .. }) => quote!(#self_token: #ty),
        FnArg::Typed(syn::PatType { ty, .. }) => quote!(_: #ty),
    });
    let result = if let ReturnType::Type(_, ty) = &signature.output { quote!(#ty) } else { quote!(()) };
    let (rust, bounds) = (quote!(#root::__private::rust), &generics.where_clause);
    let body = callee.map_or(quote!(;), |callee| quote!({ #rust::Called::new(|| #callee) }));
    let kind = match signature.receiver().map(|receiver| &*receiver.ty) {
        Some(Type::Reference(reference)) if reference.mutability.is_some() => quote!(ByMut),
        Some(Type::Reference(_)) => quote!(ByRef),
        _ => quote!(ByValue),
    };
    let conditions = source.attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    quote! {
        #(#conditions)*
        #[doc(hidden)]
        #[allow(unused, deprecated, unstable_name_collisions, non_snake_case, unreachable_pub, private_interfaces, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        #visibility fn #name #generics(#(#inputs),*)
            -> #rust::Called<#result, impl ::core::ops::Fn() -> #rust::Callee + ::core::marker::Copy, #rust::Takes<Self, #rust::#kind>> #bounds #body
    }
}
