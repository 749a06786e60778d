//! Writes a kernel's launcher, its handle and its registration.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{GenericParam, Generics, Ident, parse_quote};

use super::signature::{Param, Passing};
use super::{Kernel, body, elementwise, rust, tuned};
use crate::embed;

pub fn kernel(kernel: &Kernel, variants: &[TokenStream]) -> TokenStream {
    let (root, handle, name) = (&kernel.root, handle_name(kernel), &kernel.item.signature.ident);
    let (launch, generics) = (launch_name(), generics(kernel));
    let (parameters, applied, bounds) = generics.split_for_impl();
    let turbofish = applied.as_turbofish();
    let arguments = arguments(kernel);
    let walk = elementwise::walk(kernel);
    let launch = if walk.is_some() { quote!(__walk.launch(#launch)) } else { quote!(#launch) };
    let launcher = launcher(
        kernel,
        quote! {
            #arguments
            // SAFETY: the arguments are of the kernel's parameters, and the author or the caller vouches for it.
            unsafe { #root::__private::launch(#handle::kernel #turbofish(), &#launch, &__arguments) }
        },
    );

    let (text, site) = (name.unraw().to_string(), body::site(name.span(), 0));
    let params = kernel.params.iter().map(|param| describe(param, root));
    let params = params.chain(walk.map(|walk| quote!(__params.push(#walk::param()))));
    let is_tuned = !kernel.options.tune.is_empty();
    let generic_arguments = generics.params.iter().filter_map(|parameter| generic_argument(parameter, kernel));
    let handle_item = handle_item(
        kernel,
        quote! {
            #[allow(unused_mut)]
            fn __define #parameters() -> #root::__private::Definition #bounds {
                <#root::__private::Anchor as #root::__private::Anchors<#handle>>::hold();
                #root::__private::Definition {
                    name: #text,
                    module: ::core::module_path!(),
                    site: #site,
                    is_tuned: #is_tuned,
                    generics: ::std::vec![#(#generic_arguments),*],
                    params: { let mut __params = ::std::vec::Vec::new(); #(#params;)* __params },
                    variants: ::std::vec![#(#variants),*],
                }
            }
            static __INSTANCES: #root::__private::Instances = #root::__private::Instances::new();
            #root::__private::instance(&__INSTANCES, __define #turbofish, __define #turbofish)
        },
    );

    let instances =
        kernel.options.instances.iter().map(|instance| &instance.args).map(|arguments| quote!(::<#arguments>));
    let instances = instances.chain(generics.params.is_empty().then(TokenStream::new));
    let mut entries = embed::Entries::default();
    for instance in instances {
        entries.add(root, quote!(KernelEntry), quote!(fn() -> #root::Kernel), quote!(#handle::kernel #instance));
    }
    entries.add_archive(root);
    let entries = entries.finish(root, Some(handle));
    let tuned = tuned::items(kernel);
    quote!(#launcher #handle_item #tuned #entries)
}

/// Takes the place of a kernel that has errors, so that its callers have none.
pub fn stand_in(kernel: &Kernel) -> TokenStream {
    if kernel.item.signature.receiver().is_some() {
        return TokenStream::new();
    }
    let (launcher, handle) =
        (launcher(kernel, quote!(::core::unreachable!())), handle_item(kernel, quote!(::core::unreachable!())));
    let tuned = tuned::items(kernel);
    quote!(#[allow(unused)] #launcher #handle #tuned)
}

pub fn launch_name() -> Ident {
    Ident::new("launch", Span::mixed_site())
}

pub fn handle_name(kernel: &Kernel) -> &Ident {
    kernel.options.handle.as_ref().unwrap_or(&kernel.item.signature.ident)
}

/// The function's generics, with the bounds that its parameters need.
pub fn generics(kernel: &Kernel) -> Generics {
    let (mut generics, root) = (kernel.item.signature.generics.clone(), &kernel.root);
    generics.params =
        generics.params.into_iter().filter(|parameter| !matches!(parameter, GenericParam::Lifetime(_))).collect();
    let names: Vec<_> = generics.type_params().map(|parameter| parameter.ident.clone()).collect();
    let predicates = &mut generics.make_where_clause().predicates;
    for name in &names {
        predicates.push(match is_only_in_body(kernel, name) {
            true => parse_quote!(#name: #root::__private::rust::Value + 'static),
            false => parse_quote!(#name: #root::DeviceType),
        });
    }
    for Param { ty, passing, .. } in &kernel.params {
        match passing {
            Passing::Value => {}
            Passing::Bundle => {
                let named = names.iter().filter(|name| mentions(quote!(#ty), std::slice::from_ref(name)));
                predicates.extend(named.map(|name| -> syn::WherePredicate { parse_quote!(#name: #root::Plain) }));
            }
            _ => predicates.extend(
                mentions(quote!(#ty), &names).then(|| -> syn::WherePredicate { parse_quote!(#ty: #root::Plain) }),
            ),
        }
    }
    generics
}

/// Whether a type parameter is for a Rust body alone, as a marker type is.
fn is_only_in_body(kernel: &Kernel, name: &Ident) -> bool {
    let is_passed = kernel.params.iter().any(|Param { ty, .. }| mentions(quote!(#ty), std::slice::from_ref(name)));
    !is_passed && rust::block(kernel).is_some()
}

pub fn mentions(tokens: TokenStream, names: &[Ident]) -> bool {
    tokens.into_iter().any(|token| match token {
        proc_macro2::TokenTree::Ident(name) => names.contains(&name),
        proc_macro2::TokenTree::Group(group) => mentions(group.stream(), names),
        _ => false,
    })
}

fn launcher(kernel: &Kernel, body: TokenStream) -> TokenStream {
    let (root, item, launch, generics) = (&kernel.root, &kernel.item, launch_name(), generics(kernel));
    let (attributes, visibility, bounds) = (&item.attributes, &item.visibility, &generics.where_clause);
    let syn::Signature { unsafety, fn_token, ident, inputs, .. } = &item.signature;
    let mut parameters: Vec<_> = kernel.params.iter().map(|param| parameter(param, root)).collect();
    if parameters.len() != inputs.len() {
        parameters = vec![quote!(_: impl ::core::marker::Sized); inputs.len()];
    }
    let host_copy = rust::host_copy(kernel);
    let place = if kernel.options.elementwise.is_some() { quote!(&#root::Stream) } else { quote!(#root::Launch<'_>) };
    quote! {
        #(#attributes)*
        #[allow(
            clippy::too_many_arguments, clippy::missing_errors_doc, clippy::multiple_bound_locations,
            clippy::trait_duplication_in_bounds, clippy::type_repetition_in_bounds, clippy::used_underscore_binding,
            clippy::undocumented_unsafe_blocks, clippy::needless_pass_by_value, clippy::extra_unused_type_parameters,
        )]
        #visibility #unsafety #fn_token #ident #generics(#launch: #place #(, #parameters)*) -> #root::Result<()> #bounds {
            #host_copy
            #body
        }
    }
}

fn handle_item(kernel: &Kernel, body: TokenStream) -> TokenStream {
    let (root, visibility, handle, generics) =
        (&kernel.root, &kernel.item.visibility, handle_name(kernel), generics(kernel));
    let (about, bounds) =
        (format!("The handle of the kernel `{}`.", kernel.item.signature.ident.unraw()), &generics.where_clause);
    // Hidden, so that a link to the kernel's name in docs means the launcher.
    quote! {
        #[doc = #about]
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code, missing_debug_implementations, missing_copy_implementations, clippy::all, clippy::pedantic, clippy::restriction)]
        #visibility struct #handle {}

        #[allow(dead_code, unreachable_pub, unused_parens, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        impl #handle {
            #[doc = #about]
            #[inline]
            #[must_use]
            pub fn kernel #generics() -> #root::Kernel #bounds {
                #body
            }
        }
    }
}

/// The launcher's parameter.
pub fn parameter(Param { name, ty, passing, mutable }: &Param, root: &syn::Path) -> TokenStream {
    match (passing, mutable) {
        (Passing::Value, _) => quote!(#name: #ty),
        (Passing::Pointer, false) => quote!(#name: &impl #root::AsDevicePtr<#ty>),
        (Passing::Pointer, true) => quote!(#name: &mut impl #root::AsDevicePtrMut<#ty>),
        (Passing::Element, false) => quote!(#name: &impl #root::Elements<#ty>),
        (Passing::Element, true) => quote!(#name: &mut impl #root::ElementsMut<#ty>),
        (Passing::Bundle, _) => quote!(mut #name: <#ty as #root::__private::Bundle>::Host<'_>),
        (Passing::Slice | Passing::One, false) => quote!(#name: &impl #root::DeviceSlice<#ty>),
        (Passing::Slice | Passing::One, true) => quote!(#name: &mut impl #root::DeviceSliceMut<#ty>),
        // With `impl`, a bare `None` would have no type. With `&Buffer`, rustc would refuse `Some(&x.view(..)?)`.
        (Passing::OptionalSlice, false) => quote!(#name: ::core::option::Option<&dyn #root::DeviceSlice<#ty>>),
        (Passing::OptionalSlice, true) => quote!(#name: ::core::option::Option<&mut dyn #root::DeviceSliceMut<#ty>>),
    }
}

/// The statements that declare `__arguments`.
pub fn arguments(kernel: &Kernel) -> TokenStream {
    let Kernel { params, root, .. } = kernel;
    let opening = elementwise::opening(kernel);
    let walk = opening.as_ref().map(|_| quote!(#root::__private::Arg::value(&__walk)));
    if params.iter().all(|param| param.passing != Passing::Bundle) {
        let all = params.iter().map(|param| argument(param, root)).chain(walk);
        return quote!(#opening let __arguments = [#(#all),*];);
    }
    let all = params.iter().map(|param @ Param { name, ty, .. }| {
        let text = name.unraw().to_string();
        let own = argument(param, root);
        match param.passing {
            Passing::Bundle => quote!(<#ty as #root::__private::Bundle>::args(&mut #name, #text, &mut __arguments)?),
            _ => quote!(__arguments.push(#own)),
        }
    });
    let all = all.chain(walk.map(|walk| quote!(__arguments.push(#walk))));
    quote!(#opening let mut __arguments = #root::__private::Args::new(); #(#all;)*)
}

fn argument(Param { name, ty, passing, mutable }: &Param, root: &syn::Path) -> TokenStream {
    let kind = match passing {
        Passing::Value => return quote!(#root::__private::Arg::value::<#ty>(&#name)),
        Passing::Element => return quote!(#name.arg()),
        Passing::Pointer => "pointer",
        Passing::Slice | Passing::One | Passing::Bundle => "slice",
        Passing::OptionalSlice => "optional",
    };
    let make = format_ident!("{kind}{}", if *mutable { "_mut" } else { "" });
    let text = name.unraw().to_string();
    let check = (*passing == Passing::One).then(|| quote!(.one(#text)?));
    quote!(#root::__private::Arg::#make::<#ty>(#name) #check)
}

/// Adds the runtime's `Param` to `__params`. This is where a type that no device has is refused.
fn describe(Param { name, ty, passing, mutable }: &Param, root: &syn::Path) -> TokenStream {
    let (name, how) = (name.unraw().to_string(), format_ident!("{passing:?}"));
    match passing {
        Passing::Value => quote!(__params.push(#root::__private::value_param::<#ty>(#name))),
        Passing::Bundle => quote!(<#ty as #root::__private::Bundle>::params(#name, &mut __params)),
        _ => {
            quote!(__params.push(#root::__private::memory_param::<#ty>(#name, #root::__private::Passing::#how, #mutable)))
        }
    }
}

fn generic_argument(parameter: &GenericParam, kernel: &Kernel) -> Option<TokenStream> {
    let root = &kernel.root;
    let describe = |ty: &dyn quote::ToTokens| quote_spanned!(ty.span()=> <#ty as #root::DeviceType>::describe());
    let (name, generic) = match parameter {
        GenericParam::Type(syn::TypeParam { ident, .. }) if is_only_in_body(kernel, ident) => {
            (ident, quote!(Type(<#ident as #root::__private::rust::Value>::__ty())))
        }
        GenericParam::Type(syn::TypeParam { ident, .. }) => {
            let ty = describe(ident);
            (ident, quote!(Type(#ty)))
        }
        GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
            let ty = describe(ty);
            (ident, quote!(Const(#ty, ::std::string::ToString::to_string(&#ident))))
        }
        GenericParam::Lifetime(_) => return None,
    };
    let name = name.unraw().to_string();
    Some(quote!((#name, #root::__private::Generic::#generic)))
}
