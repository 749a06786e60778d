//! `#[hip_device(host = Name)]`: declares the struct that a launcher takes for one that holds slices.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;
use syn::{Data, DeriveInput, Fields, GenericParam, Ident, Lifetime, Path, parse_quote};

use crate::errors::Errors;
use crate::translate::borrows;

/// Makes every lifetime `'static`, since the host's type does not depend on them.
struct Forever;

impl VisitMut for Forever {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        *lifetime = parse_quote!('static);
    }
}

pub fn expand(input: &DeriveInput, host: &Ident, root: &Path, errors: &mut Errors) -> TokenStream {
    let fields = match &input.data {
        Data::Struct(syn::DataStruct { fields: Fields::Named(fields), .. })
            if input.generics.lifetimes().count() > 0 =>
        {
            &fields.named
        }
        _ => {
            errors.add(
                host,
                "this is for a struct with named fields that borrow; pass any other with `#[derive(DeviceType)]`",
            );
            return TokenStream::new();
        }
    };
    let private = quote!(#root::__private);
    let mut generics = input.generics.clone();
    for syn::TypeParam { ident, .. } in input.generics.type_params() {
        generics.make_where_clause().predicates.push(parse_quote!(#ident: #root::Plain));
    }
    let mut own = generics.clone();
    let others = generics.params.iter().filter(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
    own.params = [parse_quote!('host)].into_iter().chain(others.cloned()).collect();

    let names = Vec::from_iter(fields.iter().map(|field| &field.ident));
    let texts = names.iter().copied().flatten().map(|name| name.unraw().to_string());
    let texts = Vec::from_iter(texts);
    let bundles = Vec::from_iter(fields.iter().map(|field| {
        let mut ty = field.ty.clone();
        Forever.visit_type_mut(&mut ty);
        if borrows(&ty) {
            quote!(<#ty as #private::Bundle>)
        } else {
            quote!(<#private::Passed<#ty> as #private::Bundle>)
        }
    }));
    let heads = fields.iter().map(|syn::Field { attrs, vis, ident, .. }| {
        let docs = attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
        quote!(#(#docs)* #vis #ident)
    });
    let name = &input.ident;
    let visibility = &input.vis;
    let about = format!("What a launcher takes for a [`{name}`], with a buffer or a view for each slice.");
    let (parameters, applied, bounds) = generics.split_for_impl();
    let (_, own_applied, _) = own.split_for_impl();
    quote! {
        #[doc = #about]
        #[allow(missing_debug_implementations, clippy::all, clippy::pedantic, clippy::restriction)]
        #visibility struct #host #own #bounds {
            #(#heads: #bundles::Host<'host>,)*
        }

        // SAFETY: those of each field, in order.
        #[automatically_derived]
        unsafe impl #parameters #private::Bundle for #name #applied #bounds {
            type Host<'host> = #host #own_applied;

            fn params(_: &'static str, all: &mut ::std::vec::Vec<#private::Param>) {
                #(#bundles::params(#texts, all);)*
            }

            #[inline]
            fn args<'__args>(host: &'__args mut Self::Host<'_>, _: &str, all: &mut #private::Args<'__args>) -> #root::Result<()> {
                #(#bundles::args(&mut host.#names, #texts, all)?;)*
                ::core::result::Result::Ok(())
            }
        }
    }
}
