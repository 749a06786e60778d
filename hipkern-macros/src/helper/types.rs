//! `#[hip_device]` on a struct or an enum that lives only in bodies.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Fields, Generics, Ident, Path, Token, Type, parse_quote};

use crate::device_type::{INTEGERS, reprs};
use crate::errors::Errors;
use crate::translate::{generics, member_name};

pub fn expand(input: &DeriveInput, root: &Path, errors: &mut Errors) -> TokenStream {
    let rust = quote!(#root::__private::rust);
    let derives = derives(input);
    let derived = |name: &str| derives.iter().find(|path| path.segments.last().is_some_and(|last| last.ident == name));
    let mut bounded = input.generics.clone();
    generics::add_bounds(&mut bounded, &input.generics, root);
    let fields: Vec<&Type> = match &input.data {
        Data::Struct(data) => data.fields.iter().map(|field| &field.ty).collect(),
        Data::Enum(data) => data.variants.iter().flat_map(|variant| &variant.fields).map(|field| &field.ty).collect(),
        Data::Union(_) => Vec::new(),
    };
    let mut all = TokenStream::new();
    match &input.data {
        // That has described it already.
        _ if derived("DeviceType").is_some() => {}
        Data::Struct(data) => all.extend(value(input, &bounded, &of_struct(input, &data.fields, &rust), &rust)),
        Data::Enum(data) if fields.is_empty() && !data.variants.is_empty() => {
            let name = &input.ident;
            all.extend(value(input, &bounded, &of_plain_enum(input, data, root), &rust));
            all.extend(quote!(impl #rust::Scalar for #name {}));
        }
        Data::Enum(data) => {
            let methods = of_enum(input, data, [&quote!(u32), &quote!(), &rust], errors);
            all.extend(value(input, &bounded, &methods, &rust));
        }
        Data::Union(_) => {}
    }
    let has_equality = derived("DeviceType").is_some() && matches!(input.data, Data::Enum(_)) && fields.is_empty();
    let traits = [
        ("PartialEq", quote!(Comparison<false>)),
        ("PartialOrd", quote!(Comparison<true>)),
        ("Clone", quote!(Cloned)),
        ("Debug", quote!(Printable)),
    ];
    for (name, ours) in traits {
        let Some(path) = derived(name).filter(|_| !(has_equality && name == "PartialEq")) else { continue };
        let ours = quote!(#rust::#ours);
        let method = match (name, &input.data) {
            ("Debug", Data::Enum(data)) if fields.is_empty() => {
                let variants = data.variants.iter().map(|variant| &variant.ident);
                let names = variants.clone().map(|name| name.unraw().to_string());
                quote!(fn names(all: &mut #rust::Names) { #rust::add_names(all, [#((Self::#variants {}, #names)),*]) })
            }
            ("Debug", _) => quote!(fn names(all: &mut #rust::Names) { #(<#fields as #ours>::names(all);)* }),
            _ => quote!(fn callee() -> #rust::Callee { #rust::by_parts([#(<#fields as #ours>::callee()),*]) }),
        };
        all.extend(by_fields(input, &bounded, &fields, &ours, &method));
        all.extend(is_standard(path, &rust));
    }
    quote! {
        #input

        #[allow(unused, deprecated, non_shorthand_field_patterns, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        const _: () = { #all };
    }
}

/// Those that stand below the attribute. rustc has taken the others away.
fn derives(input: &DeriveInput) -> Vec<Path> {
    let lists = input.attrs.iter().filter(|attribute| attribute.path().is_ident("derive"));
    lists
        .filter_map(|list| list.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated).ok())
        .flatten()
        .collect()
}

/// The `impl`s of every type. `methods` are those of `Value`.
fn value(input: &DeriveInput, generics: &Generics, methods: &TokenStream, rust: &TokenStream) -> TokenStream {
    let name = &input.ident;
    let (parameters, applied, bounds) = generics.split_for_impl();
    let never_drops = quote_spanned!(name.span()=> TheDeviceRunsNoDrop for #name);
    quote! {
        impl #parameters #rust::Value for #name #applied #bounds { #methods }
        impl #parameters #rust::Concrete for #name #applied #bounds {}
        trait TheDeviceRunsNoDrop {}
        #[allow(drop_bounds)]
        impl<T: ::core::ops::Drop> TheDeviceRunsNoDrop for T {}
        impl #parameters #never_drops #applied #bounds {}
    }
}

/// `Value::__ty`. `finish` is applied to the runtime's `Record`.
fn record(
    name: &Ident,
    shape: &TokenStream,
    fields: &[TokenStream],
    finish: &TokenStream,
    rust: &TokenStream,
) -> TokenStream {
    let name = name.unraw().to_string();
    quote! {
        fn __ty() -> #rust::Ty {
            #rust::Ty::from(#rust::Record::new(#name, #rust::Shape::#shape, ::std::vec![#(#fields),*]) #finish)
        }
    }
}

/// Each field's name behind `prefix`, with its type.
fn described(fields: &Fields, prefix: &str, rust: &TokenStream) -> Vec<TokenStream> {
    let one = |(field, member): (&syn::Field, syn::Member)| {
        let name = format!("{prefix}{}", member_name(&member));
        let ty = &field.ty;
        quote_spanned!(ty.span()=> (#name, <#ty as #rust::Value>::__ty()))
    };
    fields.iter().zip(fields.members()).map(one).collect()
}

fn of_struct(input: &DeriveInput, fields: &Fields, rust: &TokenStream) -> TokenStream {
    let ty = record(&input.ident, &quote!(Struct), &described(fields, "", rust), &quote!(), rust);
    let members = fields.members();
    quote! {
        #ty

        fn __words(value: &Self, out: &mut dyn ::core::ops::FnMut(u128)) {
            #(#rust::Value::__words(&value.#members, out);)*
        }
    }
}

/// It is its integer, so that `as` can read that.
fn of_plain_enum(input: &DeriveInput, data: &DataEnum, root: &Path) -> TokenStream {
    let rust = quote!(#root::__private::rust);
    let name = input.ident.unraw().to_string();
    let variants: Vec<&Ident> = data.variants.iter().map(|variant| &variant.ident).collect();
    let integer = reprs(&input.attrs).into_iter().find(|repr| INTEGERS.iter().any(|integer| repr == integer));
    let scalar = match integer.map(|integer| format_ident!("{}", integer.to_string().to_uppercase())) {
        Some(scalar) => quote!(#root::__private::Scalar::#scalar),
        None => quote!(#root::__private::Scalar::for_enum(&[#(Self::#variants as i128),*])),
    };
    quote! {
        fn __ty() -> #rust::Ty {
            #rust::Ty::Enum(#name, #scalar)
        }

        fn __words(value: &Self, out: &mut dyn ::core::ops::FnMut(u128)) {
            out(match value { #(Self::#variants { .. } => Self::#variants as u128,)* });
        }
    }
}

/// The methods of `Value` for an enum with fields. `tag` is an integer type, and `finish` as for [`record`].
pub fn of_enum(
    input: &DeriveInput,
    data: &DataEnum,
    [tag, finish, rust]: [&TokenStream; 3],
    errors: &mut Errors,
) -> TokenStream {
    if let Some((_, number)) = data.variants.iter().find_map(|variant| variant.discriminant.as_ref()) {
        errors.add(number, "the device numbers variants with fields in their order; remove this");
    }
    let mut fields = vec![quote!(("tag", <#tag as #rust::Value>::__ty()))];
    let mut variants = Vec::new();
    let mut arms = Vec::new();
    for (tag, variant) in data.variants.iter().enumerate() {
        let ident = &variant.ident;
        let name = ident.unraw().to_string();
        let members: Vec<_> = variant.fields.members().collect();
        let names = members.iter().map(member_name);
        let bound: Vec<_> = (0..members.len()).map(|index| format_ident!("__field{index}")).collect();
        fields.extend(described(&variant.fields, &format!("v{tag}_"), rust));
        variants.push(quote!((#name, &[#(#names),*])));
        arms.push(quote!(Self::#ident { #(#members: ref #bound),* } => {
            out(#tag as u128);
            #(#rust::Value::__words(#bound, out);)*
        }));
    }
    let ty = record(&input.ident, &quote!(Enum(&[#(#variants),*])), &fields, finish, rust);
    quote! {
        #ty

        fn __words(value: &Self, out: &mut dyn ::core::ops::FnMut(u128)) {
            match *value { #(#arms)* }
        }
    }
}

/// The `impl` of the runtime's trait `ours`, which stands for a `derive` that goes field by field.
fn by_fields(
    input: &DeriveInput,
    generics: &Generics,
    fields: &[&Type],
    ours: &TokenStream,
    method: &TokenStream,
) -> TokenStream {
    let name = &input.ident;
    let mut generics = generics.clone();
    // The binder keeps a bound that is false from being an error here.
    let needed = fields.iter().map(|ty| -> syn::WherePredicate { parse_quote!(for<'__any> #ty: #ours) });
    generics.make_where_clause().predicates.extend(needed);
    let (parameters, applied, bounds) = generics.split_for_impl();
    quote!(impl #parameters #ours for #name #applied #bounds { #method })
}

/// An item in which rustc calls the name of `derive` ambiguous, unless that is the standard library's macro.
fn is_standard(derive: &Path, rust: &TokenStream) -> TokenStream {
    let own = &derive.segments[derive.segments.len() - 1].ident;
    let needs = (own == "PartialOrd").then(|| quote!(::core::cmp::PartialEq,));
    let import = (derive.segments.len() > 1).then(|| quote!(use #derive;));
    quote! {
        const _: () = {
            #import
            const _: () = {
                use #rust::macros::*;
                #[derive(#needs #own)]
                struct Probe;
            };
        };
    }
}
