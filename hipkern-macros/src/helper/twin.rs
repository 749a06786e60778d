//! A twin has its function's signature, and returns a description of that function.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    Attribute, Block, FnArg, GenericParam, Generics, Ident, ReturnType, Signature, Type, Visibility, parse_quote,
};

use crate::errors::Errors;
use crate::kernel::body;
use crate::translate::{Source, capitalised_twin, for_host, generics, is_capitalised, make_visible};

/// How the host's own function is told from all others.
pub struct Identity {
    /// Its path, without generic arguments.
    pub path: TokenStream,
    /// An expression that is the runtime's `Rival`, for a trait's method.
    pub rival: Option<TokenStream>,
}

/// An expression that is the instance of the function at `path` which has the generic arguments of `source`.
pub fn instance(path: &TokenStream, source: &Source) -> TokenStream {
    let names = source.signature.generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(syn::TypeParam { ident, .. }) | GenericParam::Const(syn::ConstParam { ident, .. }) => {
            Some(ident)
        }
        GenericParam::Lifetime(_) => None,
    });
    let path = quote!(#path::<#(#names),*>);
    if !source.params().any(generics::has_impl_trait) {
        return path;
    }
    // Only a call can say what an `impl Trait` is.
    let root = source.root;
    let arguments = source.params().enumerate().map(|(index, ty)| {
        generics::stand_in(index, ty).map_or(quote!(#root::__private::rust::any()), |slot| quote!(#slot.any()))
    });
    quote!({
        let __function = #path;
        if false {
            loop {}
            unsafe { __function(#(#arguments),*) };
        }
        __function
    })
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
    let instance = instance(&path, source);
    let rival = rival.unwrap_or(quote!(#rust::Rival::Absent));
    for_host(block, root);
    match errors.take(own.finish()) {
        Some(()) => quote!(#rust::Callee::Helper(::std::boxed::Box::new(#rust::Helper {
            identity: #rust::identity(#instance),
            rival: #rival,
            routine: #function,
        }))),
        None => quote!(::core::unreachable!()),
    }
}

fn check(signature: &Signature, errors: &mut Errors) {
    signature.asyncness.inspect(|token| errors.add(token, "a function on the device cannot wait; remove `async`"));
    if let Some((ty, fix)) = unfit_result(signature) {
        errors.add(ty, fix);
    }
}

/// The type that a function returns, with what to write instead, if no twin can return that.
fn unfit_result(signature: &Signature) -> Option<(&Type, &'static str)> {
    let ReturnType::Type(_, ty) = &signature.output else { return None };
    match &**ty {
        Type::Never(_) => Some((ty, "return `()`, and write `panic!()` where the function is called")),
        _ => generics::has_impl_trait(ty).then_some((
            ty,
            "a function on the device cannot return `impl Trait`; name the type, or make the function a closure",
        )),
    }
}

/// The type with the name of a free function, which holds its twin.
///
/// A body cannot tell `Name(a, b)` from a tuple struct. So for a name with a capital, it is one, and the twin its method.
pub fn holder(source: &Source, visibility: &Visibility, callee: TokenStream) -> TokenStream {
    let name = &source.signature.ident;
    let hidden = quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code, unreachable_pub, missing_debug_implementations, missing_copy_implementations, clippy::all, clippy::pedantic, clippy::restriction)]
    };
    if !is_capitalised(name) {
        let twin = define(source, Ident::new("needs_hip_device", name.span()), quote!(pub), None, Some(callee));
        return quote!(#hidden #visibility struct #name {} impl #name { #twin });
    }
    let count = source.signature.inputs.len();
    let twin = define(source, capitalised_twin(count, name.span()), quote!(pub), None, Some(callee));
    let twin = syn::parse2(twin).ok().map(|mut twin: syn::ImplItemFn| {
        twin.sig.inputs.insert(0, parse_quote!(self));
        twin
    });
    let fields = Vec::from_iter((0..count).map(|index| format_ident!("__Field{index}")));
    let tuple = format_ident!("__Arguments{}", name.unraw());
    quote! {
        #hidden #visibility struct #tuple<#(#fields),*>(#(pub #fields),*);
        #hidden #visibility type #name<#(#fields),*> = #tuple<#(#fields),*>;
        impl<#(#fields),*> #tuple<#(#fields),*> { #twin }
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
    if unfit_result(signature).is_some() {
        return TokenStream::new();
    }
    let mut generics = signature.generics.clone();
    bounded.into_iter().chain([&signature.generics]).for_each(|of| generics::add_bounds(&mut generics, of, root));
    if source.is_default && callee.is_some() {
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(Self: #root::__private::rust::Value + ::core::marker::Sized));
    }
    let mut inputs = Vec::new();
    let mut stand_ins = Vec::new();
    for (index, input) in signature.inputs.iter().enumerate() {
        inputs.push(match input {
            FnArg::Receiver(syn::Receiver { self_token, ty, .. }) => quote!(#self_token: #ty),
            FnArg::Typed(syn::PatType { ty, .. }) => {
                let slot = generics::stand_in(index, ty);
                let name = slot.as_ref().map_or(quote!(_), |slot| quote!(mut #slot));
                let ty = generics::bounded(ty, root);
                stand_ins.extend(slot);
                quote!(#name: #ty)
            }
        });
    }
    let result = if let ReturnType::Type(_, ty) = &signature.output { quote!(#ty) } else { quote!(()) };
    let (rust, bounds) = (quote!(#root::__private::rust), &generics.where_clause);
    let body = callee.map_or(quote!(;), |callee| {
        quote!({
            #(let #stand_ins = #rust::Slot::of(&mut #stand_ins);)*
            #rust::Called::new(move || #callee)
        })
    });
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
