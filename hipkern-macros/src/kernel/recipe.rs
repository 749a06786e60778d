//! From the options and the body to the runtime's `Recipe`s.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, GenericParam, Lit, LitStr};

use super::body::{self, Hip};
use super::options::Settings;
use super::{Kernel, files, rust};
use crate::errors::Errors;

/// An expression for each variant: its patterns and its recipe. The fallback comes last.
pub fn variants(kernel: &Kernel, errors: &mut Errors) -> Vec<TokenStream> {
    let (options, signature) = (&kernel.options, &kernel.item.signature);
    let hip = kernel.item.block.as_ref().map_or(Ok(None), |block| body::hip(signature, block));
    let Some(hip) = errors.take(hip) else { return Vec::new() };
    let rust = rust::body(kernel, errors);
    let has_fallback = hip.is_some() || rust.is_some() || options.base.file.is_some();
    let other_code = options.variants.iter().any(|(_, settings)| settings.file.is_some() || settings.body.is_some());
    if let (Some(file), Some(_)) = (&options.base.file, &kernel.item.block) {
        errors.add(file, "a kernel has a `file` or a body, not both; end the function with `;`");
    } else if !has_fallback && options.variants.is_empty() {
        errors.add(&signature.ident, "the kernel has no code; give it a body, or `file = \"..\"`");
    } else if hip.is_none() && signature.unsafety.is_none() && (options.base.file.is_some() || other_code) {
        errors.add(signature.fn_token, "C++ cannot be checked for safety; write `unsafe fn`");
    }
    if let Some(instance) =
        options.instances.iter().find(|instance| instance.args.len() != signature.generics.params.len())
    {
        errors.add(
            instance,
            format!(
                "the kernel has {} generic parameters; give one argument for each",
                signature.generics.params.len()
            ),
        );
    }

    let mut all: Vec<_> = options
        .variants
        .iter()
        .map(|(patterns, settings)| (quote!(#(#patterns),*), options.base.with(settings)))
        .collect();
    if has_fallback {
        let archs = &options.archs;
        all.push((if archs.is_empty() { quote!("*") } else { quote!(#(#archs),*) }, options.base.clone()));
    }
    let mut expand = |(patterns, settings): (TokenStream, Settings)| {
        let recipe = errors.take(recipe(kernel, &patterns, &settings, hip.as_ref(), rust.as_ref()))?;
        Some(quote!((&[#patterns], #recipe)))
    };
    all.into_iter().filter_map(&mut expand).collect()
}

fn recipe(
    kernel: &Kernel,
    patterns: &TokenStream,
    settings: &Settings,
    hip: Option<&Hip>,
    rust: Option<&TokenStream>,
) -> syn::Result<TokenStream> {
    let (root, own, preamble) = (&kernel.root, settings.body.clone().map(Hip), settings.preamble.clone().map(Hip));
    let hip = own.as_ref().or(hip).filter(|_| settings.file.is_none());
    let body = match (&settings.file, hip) {
        (Some(file), _) => {
            let home = files::home(&file.value());
            quote!(File { name: #file, home: #home })
        }
        (None, Some(hip)) => {
            let text = hip.constant(root);
            quote!(Inline(#text))
        }
        (None, None) if rust.is_some() => quote!(#rust),
        (None, None) => {
            return Err(syn::Error::new_spanned(patterns, "this variant has no code; give it a `file` or a `body`"));
        }
    };
    if settings.file.is_some() || hip.is_some() {
        refuse_contract(settings, rust.is_some())?;
    }
    if let Some(blocks) =
        settings.resident.as_ref().filter(|_| settings.file.is_some() || hip.is_some() || settings.block.is_none())
    {
        return Err(syn::Error::new_spanned(blocks, "this is for a Rust body that states its `block`"));
    }
    check(kernel, settings)?;

    let texts: Vec<&LitStr> = hip.into_iter().chain(&preamble).filter_map(Hip::literal).collect();
    let found = files::find(settings, &texts)?;
    let names = Vec::from_iter(found.files.iter().map(|(name, _)| name));
    let Settings { includes, include_dirs, flags, .. } = settings;
    let mut fields = quote! {
        files: &[#((#names, ::core::include_bytes!(::core::concat!(::core::env!("CARGO_MANIFEST_DIR"), "/", #names)))),*],
        includes: &[#(#includes),*],
        include_dirs: &[#(#include_dirs),*],
        flags: &[#(#flags),*],
    };
    if !found.links.is_empty() {
        let links = found.links.iter().map(|link| quote!([#(#link),*]));
        fields.extend(quote!(links: &[#(#links),*],));
    }
    let axes = |block: &Expr| given(root, block, quote_spanned!(block.span()=> #root::__private::axes(#block)));
    let optional = [
        (quote!(name), settings.name.as_ref().map(ToTokens::to_token_stream)),
        (quote!(preamble), preamble.as_ref().map(|preamble| given(root, &preamble.0, preamble.expand(root)))),
        (quote!(std), settings.std.as_ref().map(ToTokens::to_token_stream)),
        (quote!(wave), settings.wave.as_ref().map(|wave| given(root, wave, quote!(#wave)))),
        (quote!(resident), settings.resident.as_ref().map(|blocks| given(root, blocks, quote!((#blocks) as i64)))),
        (quote!(block), settings.block.as_ref().map(axes)),
    ];
    fields.extend(
        optional
            .into_iter()
            .filter_map(|(field, value)| value.map(|value| quote!(#field: ::core::option::Option::Some(#value),))),
    );
    fields.extend(settings.contract.iter().map(|on| quote!(contract: #on,)));
    fields.extend(settings.fast_math.iter().map(|on| quote!(fast_math: #on,)));
    fields.extend(settings.fast_atomics.iter().map(|on| quote!(fast_atomics: #on,)));
    if !settings.budget.is_empty() {
        // A variant's limit comes later, and replaces the kernel's.
        let limits: BTreeMap<_, _> = settings.budget.iter().map(|(key, value)| (key, value)).collect();
        let limits = limits.iter().map(|(key, value)| quote!(.#key(#value)));
        fields.extend(quote!(budget: <#root::__private::Budget as ::core::default::Default>::default() #(#limits)*,));
    }
    if !settings.defines.is_empty() {
        let defines = settings.defines.iter().map(|(name, value)| {
            let name = name.unraw().to_string();
            let value =
                given(root, value, quote_spanned!(value.span()=> #root::__private::DefineValue::literal(&(#value))));
            quote!((#name, #value))
        });
        fields.extend(quote!(defines: ::std::vec![#(#defines),*],));
    }
    Ok(quote!(#root::__private::Recipe { #fields ..#root::__private::Recipe::new(#root::__private::Body::#body) }))
}

/// Refuses `contract` in the `settings` of C++, where it could not keep its promise.
fn refuse_contract(settings: &Settings, has_rust: bool) -> syn::Result<()> {
    let Some(option) = settings.contract.as_ref().filter(|on| on.value) else { return Ok(()) };
    let fix = if has_rust { "give the variant that has C++ `contract = false`" } else { "remove it" };
    let message = format!("`contract` is for a Rust body, and a GPU's compiler fuses C++ without being asked; {fix}");
    Err(syn::Error::new(option.span, message))
}

/// The runtime's `Given` of `value`, which is made of the user's `expression`.
fn given(root: &syn::Path, expression: &Expr, value: TokenStream) -> TokenStream {
    match is_fixed(expression) {
        true => quote!(#root::__private::Given::Fixed(#value)),
        false => quote!(#root::__private::Given::Live(|| #value)),
    }
}

/// Whether it has one value for good. A path that safe code can read is a constant, or a static that cannot change.
fn is_fixed(expression: &Expr) -> bool {
    match expression {
        Expr::Lit(_) | Expr::Path(_) | Expr::Const(_) => true,
        Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. }) => is_fixed(expr),
        Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
            elems.iter().all(is_fixed)
        }
        _ => false,
    }
}

/// Refuses now what is sure to fail at run time.
fn check(kernel: &Kernel, settings: &Settings) -> syn::Result<()> {
    let refuse = |tokens: &dyn ToTokens, message: &str| Err(syn::Error::new_spanned(tokens, message));
    let number = |expression: &Option<Expr>| match expression {
        Some(Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. })) => number.base10_parse::<u64>().ok(),
        _ => None,
    };
    if number(&settings.wave).is_some_and(|lanes| lanes != 32 && lanes != 64) {
        return refuse(&settings.wave, "a wave has 32 or 64 lanes");
    } else if number(&settings.block).is_some_and(|threads| !(1..=1024).contains(&threads)) {
        return refuse(&settings.block, "a block has 1 to 1024 threads");
    }
    let Some(name) = &settings.name else { return Ok(()) };
    if settings.file.is_none() {
        return refuse(name, "`name` picks a kernel in a `file`; remove it, or add that");
    }
    let is_generic = |hole: &str| {
        kernel.item.signature.generics.params.iter().any(|parameter| match parameter {
            GenericParam::Type(parameter) => parameter.ident == hole.trim_end_matches(":rust"),
            GenericParam::Const(parameter) => parameter.ident == hole,
            GenericParam::Lifetime(_) => false,
        })
    };
    match name
        .value()
        .split('{')
        .skip(1)
        .map(|rest| rest.split('}').next().unwrap_or_default())
        .find(|hole| !is_generic(hole))
    {
        Some(hole) => refuse(name, &format!("`{{{hole}}}` names no generic parameter of this function")),
        None => Ok(()),
    }
}
