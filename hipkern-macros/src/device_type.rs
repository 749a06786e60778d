//! `#[derive(DeviceType)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DataEnum, DeriveInput, Fields, GenericParam, LitStr, Member, Path, parse_quote};

use crate::errors::Errors;

/// Those that an enum can be.
pub const INTEGERS: [&str; 8] = ["u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64"];

/// `#[device_type(name = "..", crate = path)]`.
#[derive(Default)]
struct Options {
    name: Option<LitStr>,
    root: Option<Path>,
}

fn options(attributes: &[Attribute]) -> syn::Result<Options> {
    let mut options = Options::default();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("device_type")) {
        attribute.parse_nested_meta(|meta| {
            if meta.path.is_ident("crate") {
                options.root = Some(meta.value()?.parse()?);
            } else if meta.path.is_ident("name") {
                let name: LitStr = meta.value()?.parse()?;
                if name.value().is_empty()
                    || !name.value().chars().all(|c| c.is_ascii_alphanumeric() || "_:<>, ".contains(c))
                {
                    return Err(syn::Error::new_spanned(name, "write a C++ name, such as `ns::Params`"));
                }
                options.name = Some(name);
            } else {
                return Err(meta.error("unknown option; `name = \"..\"` gives the name in C++"));
            }
            Ok(())
        })?;
    }
    Ok(options)
}

/// The words of all `#[repr(..)]` attributes.
pub fn reprs(attributes: &[Attribute]) -> Vec<syn::Ident> {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("repr"));
    let tokens = lists.filter_map(|attribute| attribute.meta.require_list().ok()).flat_map(|list| list.tokens.clone());
    tokens.filter_map(|token| syn::parse2(token.into()).ok()).collect()
}

pub fn expand(input: DeriveInput) -> syn::Result<TokenStream> {
    let options = options(&input.attrs)?;
    let root = options.root.clone().unwrap_or_else(crate::root::find);
    match &input.data {
        Data::Struct(data) => of_struct(&input, &data.fields, &options, &root),
        Data::Enum(data) => of_enum(&input, data, &root),
        Data::Union(data) => {
            Err(syn::Error::new_spanned(data.union_token, "a union cannot be a `DeviceType`; use a struct"))
        }
    }
}

fn of_struct(input: &DeriveInput, fields: &Fields, derive: &Options, root: &Path) -> syn::Result<TokenStream> {
    let (name, reprs, mut errors) = (&input.ident, reprs(&input.attrs), Errors::default());
    let transparent = reprs.iter().any(|repr| repr == "transparent");
    if !transparent && !reprs.iter().any(|repr| repr == "C") {
        errors.add(name, "add `#[repr(C)]`: without it, Rust may reorder the fields");
    }
    if let Some(packed) = reprs.iter().find(|repr| *repr == "packed") {
        errors.add(packed, "a device cannot read misaligned fields; remove `packed`");
    }
    if transparent && fields.len() > 1 {
        errors.add(fields, "a transparent `DeviceType` has one field; remove the others, or use `#[repr(C)]`");
    }
    if fields.is_empty() {
        errors.add(name, "add a field: an empty struct has one byte in C++, and none in Rust");
    }
    let (mut described, types) = (Vec::new(), fields.iter().map(|field| &field.ty).collect::<Vec<_>>());
    for (field, member) in fields.iter().zip(fields.members()) {
        let own = match &member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        };
        let renamed = errors.take(options(&field.attrs)).and_then(|options| options.name);
        let hip_name = renamed.map_or(own.clone(), |name| name.value());
        let ty = &field.ty;
        let describe = quote_spanned!(ty.span()=> <#ty as #root::DeviceType>::describe());
        described.push(quote!(#root::__private::Field { name: #own, hip_name: #hip_name, offset: ::core::mem::offset_of!(Self, #member), ty: #describe }));
    }

    let (mut generics, mut arguments) = (input.generics.clone(), Vec::new());
    for parameter in &input.generics.params {
        match parameter {
            GenericParam::Type(syn::TypeParam { ident, .. }) => {
                generics.make_where_clause().predicates.push(parse_quote!(#ident: #root::DeviceType));
                arguments.push(quote!(<#ident as #root::DeviceType>::describe()));
            }
            GenericParam::Const(syn::ConstParam { ident, .. }) => arguments.push(quote!(#ident)),
            GenericParam::Lifetime(lifetime) => {
                errors.add(lifetime, "a `DeviceType` cannot borrow; use `DevicePtr<T>` for an address")
            }
        }
    }
    errors.finish()?;

    let form = match (&derive.name, transparent) {
        (_, true) => quote!(Transparent),
        (Some(name), _) => quote!(Mapped(#name)),
        (None, _) => quote!(Declared),
    };
    // The binder keeps a bound that is false, as for a `bool` field, from being an error.
    let mut plain = generics.clone();
    plain
        .make_where_clause()
        .predicates
        .extend(types.iter().map(|ty| -> syn::WherePredicate { parse_quote!(for<'any> #ty: #root::Plain) }));
    let ((parameters, applied, bounds), plain_bounds) = (generics.split_for_impl(), &plain.where_clause);
    let (rust_api, own_name, members) = (quote!(#root::__private::rust), name.unraw().to_string(), fields.members());
    let private = quote!(#root::__private);
    // A kernel's signature cannot tell it from `gpu::Tensor`.
    let as_bundle = crate::kernel::signature::is_tensors_name(name).then(|| {
        quote! {
            #[automatically_derived]
            unsafe impl #parameters #private::Bundle for #name #applied #bounds {
                type Host<'__host> = Self;

                fn params(name: &'static str, all: &mut ::std::vec::Vec<#private::Param>) {
                    <#private::Passed<Self> as #private::Bundle>::params(name, all);
                }

                fn args<'__args>(host: &'__args mut Self::Host<'_>, name: &str, all: &mut #private::Args<'__args>) -> #root::Result<()> {
                    <#private::Passed<Self> as #private::Bundle>::args(host, name, all)
                }
            }
        }
    });
    Ok(quote! {
        #as_bundle

        #[automatically_derived]
        impl #parameters #rust_api::Value for #name #applied #bounds {
            fn __ty() -> #rust_api::Ty {
                #rust_api::Ty::Struct(::std::boxed::Box::new(#root::__private::Struct {
                    name: #own_name,
                    arguments: ::std::vec![#(::std::string::ToString::to_string(&#arguments)),*],
                    size: ::core::mem::size_of::<Self>(),
                    align: ::core::mem::align_of::<Self>(),
                    form: #root::__private::Form::#form,
                    fields: ::std::vec![#(#described),*],
                }))
            }

            fn __words(value: &Self, out: &mut dyn ::core::ops::FnMut(u128)) {
                #(#rust_api::Value::__words(&value.#members, out);)*
            }
        }

        #[automatically_derived]
        impl #parameters #rust_api::Concrete for #name #applied #bounds {}

        #[automatically_derived]
        unsafe impl #parameters #root::DeviceType for #name #applied #bounds {
            const NO_PADDING: bool = ::core::mem::size_of::<Self>() == 0 #(+ ::core::mem::size_of::<#types>())*
                #(&& <#types as #root::DeviceType>::NO_PADDING)*;
        }

        #[automatically_derived]
        unsafe impl #parameters #root::Plain for #name #applied #plain_bounds {}
    })
}

/// An enum without fields is its integer on the device.
fn of_enum(input: &DeriveInput, data: &DataEnum, root: &Path) -> syn::Result<TokenStream> {
    let name = &input.ident;
    if data.variants.iter().any(|variant| !matches!(variant.fields, Fields::Unit)) {
        return with_fields(input, data, root);
    }
    let Some(integer) = reprs(&input.attrs).into_iter().find(|repr| INTEGERS.iter().any(|integer| repr == integer))
    else {
        return Err(syn::Error::new_spanned(
            name,
            "add `#[repr(u32)]` or another integer, so that the enum's size is fixed",
        ));
    };
    let rust = name.unraw().to_string();
    let scalar = quote::format_ident!("{}", integer.to_string().to_uppercase());
    let rust_api = quote!(#root::__private::rust);
    let variants = data.variants.iter().map(|variant| &variant.ident);
    Ok(quote! {
        #[automatically_derived]
        impl #rust_api::Value for #name {
            fn __ty() -> #rust_api::Ty {
                const { ::core::assert!(::core::mem::size_of::<#name>() == ::core::mem::size_of::<#integer>()) };
                #rust_api::Ty::Enum(#rust, #root::__private::Scalar::#scalar)
            }

            fn __words(value: &Self, out: &mut dyn ::core::ops::FnMut(u128)) {
                #rust_api::Value::__words(&(*value as #integer), out);
            }
        }

        #[automatically_derived]
        impl #rust_api::Scalar for #name {}

        #[automatically_derived]
        impl #rust_api::Concrete for #name {}

        #[automatically_derived]
        impl #rust_api::Comparison<false> for #name where for<'any> Self: ::core::cmp::PartialEq {
            fn callee() -> #rust_api::Callee {
                #rust_api::enum_equality(&[#(Self::#variants),*])
            }
        }

        #[automatically_derived]
        unsafe impl #root::DeviceType for #name {}
    })
}

/// Only a Rust body can take it.
fn with_fields(input: &DeriveInput, data: &DataEnum, root: &Path) -> syn::Result<TokenStream> {
    let name = &input.ident;
    let mut errors = Errors::default();
    let reprs = reprs(&input.attrs);
    let is_c = reprs.iter().any(|repr| repr == "C");
    let integer = reprs.iter().find(|repr| INTEGERS.iter().any(|integer| repr == integer));
    if !is_c && integer.is_none() {
        errors.add(name, "add `#[repr(C)]` or `#[repr(u32)]`: without one, Rust defines no layout");
    }
    let mut generics = input.generics.clone();
    for field in data.variants.iter().flat_map(|variant| &variant.fields) {
        let ty = &field.ty;
        generics.make_where_clause().predicates.push(parse_quote!(#ty: #root::DeviceType));
    }
    let rust = quote!(#root::__private::rust);
    let tag = integer.map_or(quote!(u32), |integer| quote!(#integer));
    let methods =
        crate::helper::types::of_enum(input, data, [&tag, &quote!(.laid_out::<Self>(#is_c)), &rust], &mut errors);
    errors.finish()?;
    let (parameters, applied, bounds) = generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        #[allow(non_shorthand_field_patterns, clippy::all, clippy::pedantic, clippy::restriction)]
        impl #parameters #rust::Value for #name #applied #bounds { #methods }

        #[automatically_derived]
        impl #parameters #rust::Concrete for #name #applied #bounds {}

        #[automatically_derived]
        unsafe impl #parameters #root::DeviceType for #name #applied #bounds {
            const NO_PADDING: bool = false;
        }
    })
}
