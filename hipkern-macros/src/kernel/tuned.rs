//! `tune(..)`: a kernel's candidates, and the launcher that chooses among them.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{ConstParam, Expr, GenericArgument, GenericParam, Generics, Ident, parse_quote};

use super::Kernel;
use super::expand::{arguments, generics, handle_name, launch_name, mentions, parameter};
use crate::errors::Errors;

/// Each is an instance for rustc to build.
const MOST_CANDIDATES: usize = 256;

fn names(kernel: &Kernel) -> Vec<Ident> {
    kernel.options.tune.iter().map(|(name, _)| name.clone()).collect()
}

fn name_of(parameter: &GenericParam) -> &Ident {
    match parameter {
        GenericParam::Type(own) => &own.ident,
        GenericParam::Const(own) => &own.ident,
        GenericParam::Lifetime(own) => &own.lifetime.ident,
    }
}

/// Refuses what cannot be tuned, and then drops it. Else it puts every candidate among the instances.
pub fn prepare(kernel: &mut Kernel, errors: &mut Errors) {
    let names = names(kernel);
    let Some(first) = names.first() else { return };
    let declared = &kernel.item.signature.generics;
    let mut refusals = Vec::new();
    for (index, name) in names.iter().enumerate() {
        if declared.const_params().all(|own| own.ident != *name) {
            refusals.push((
                name,
                format!("`{name}` is no constant of this function; add `const {name}: usize` to its generics"),
            ));
        } else if names[..index].contains(name) {
            refusals.push((name, format!("`{name}` is given twice; remove one")));
        }
    }
    for param in kernel.params.iter().filter(|param| mentions(param.ty.to_token_stream(), &names)) {
        refusals.push((
            &param.name,
            "every candidate gets the same arguments, so this type cannot name a tuned constant".into(),
        ));
    }
    let count = kernel.options.tune.iter().fold(1, |count, (_, values)| values.len().saturating_mul(count));
    if count > MOST_CANDIDATES {
        refusals.push((
            first,
            format!("that makes {count} candidates, and the most is {MOST_CANDIDATES}; list fewer values"),
        ));
    }
    if !refusals.is_empty() {
        refusals.into_iter().for_each(|(place, why)| errors.add(place, why));
        return kernel.options.tune.clear();
    }

    let others = declared.params.len() - names.len();
    let mut listed = std::mem::take(&mut kernel.options.instances);
    listed.extend((others == 0).then(|| parse_quote!(<>)));
    for instance in listed {
        let all = match instance.args.len() == others {
            true => Vec::from_iter(candidates(kernel, &instance.args).iter().map(|own| parse_quote!(<#own>))),
            false => vec![instance],
        };
        kernel.options.instances.extend(all);
    }
}

/// The values of each candidate, in the order of the option. The last constant changes fastest.
fn choices(kernel: &Kernel) -> Vec<Vec<&Expr>> {
    kernel.options.tune.iter().fold(vec![Vec::new()], |all, (_, values)| {
        all.iter().flat_map(|start| values.iter().map(|value| [&start[..], &[value]].concat())).collect()
    })
}

/// The generic arguments of each candidate, with `others` for those that are not tuned.
fn candidates<'a>(kernel: &Kernel, others: impl IntoIterator<Item = &'a GenericArgument> + Copy) -> Vec<TokenStream> {
    let names = names(kernel);
    let one = |values: &Vec<&Expr>| {
        let mut others = others.into_iter();
        let all = kernel.item.signature.generics.params.iter().map(|parameter| {
            match names.iter().position(|name| name == name_of(parameter)).map(|index| values[index]) {
                Some(value) => quote!({ #value }),
                None => others.next().to_token_stream(),
            }
        });
        quote!(#(#all),*)
    };
    choices(kernel).iter().map(one).collect()
}

/// Its generics without the tuned ones.
fn other_generics(kernel: &Kernel) -> Generics {
    let names = names(kernel);
    let mut generics = generics(kernel);
    generics.params = generics.params.into_iter().filter(|parameter| !names.contains(name_of(parameter))).collect();
    let bounds = &mut generics.make_where_clause().predicates;
    *bounds = bounds.iter().filter(|bound| !mentions(bound.to_token_stream(), &names)).cloned().collect();
    generics
}

/// The struct of a candidate's values, and the handle's `candidates` and `tuned`.
pub fn items(kernel: &Kernel) -> Option<TokenStream> {
    let names = Some(names(kernel)).filter(|names| !names.is_empty())?;
    let Kernel { root, item, params, .. } = kernel;
    let handle = handle_name(kernel);
    let values = format_ident!("__Tuned_{}", handle.unraw());
    let constants = item.signature.generics.const_params().filter(|own| names.contains(&own.ident));
    let fields = constants.map(|ConstParam { ident, ty, .. }| quote!(pub #ident: #ty));
    let choices = choices(kernel).into_iter().map(|all| quote!(#values { #(#names: #all),* }));
    let texts = names.iter().map(|name| name.unraw().to_string());

    let generics = other_generics(kernel);
    let others =
        Vec::from_iter(generics.params.iter().map(name_of).map(|name| -> GenericArgument { parse_quote!(#name) }));
    let candidates = candidates(kernel, &others);
    let declared = &generics.params;
    let bounds = &generics.where_clause;
    let parameters = params.iter().map(|param| parameter(param, root));
    let arguments = arguments(kernel);
    let launch = launch_name();
    let visibility = &item.visibility;
    let unsafety = &item.signature.unsafety;
    Some(quote! {
        #[doc(hidden)]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        #[allow(non_camel_case_types, non_snake_case, dead_code, unreachable_pub, clippy::all, clippy::pedantic, clippy::restriction)]
        #visibility struct #values { #(#fields),* }

        #[allow(dead_code, unreachable_pub, unused_braces, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        impl #handle {
            /// The instances that `tuned` chooses among, in order.
            #[must_use]
            pub fn candidates<#declared>() -> ::std::vec::Vec<#root::Kernel> #bounds {
                ::std::vec![#(Self::kernel::<#candidates>()),*]
            }

            /// Launches the fastest candidate. The closure gives the launch for a candidate's values.
            pub #unsafety fn tuned<'__stream, #declared>(
                #launch: impl ::core::ops::Fn(#values) -> #root::Launch<'__stream> #(, #parameters)*
            ) -> #root::Result<()> #bounds {
                const __VALUES: &[#values] = &[#(#choices),*];
                static __TUNERS: #root::__private::Tuners = #root::__private::Tuners::new();
                #arguments
                let __all = Self::candidates::<#(#others),*>;
                let __tuner = #root::__private::tuner(&__TUNERS, __all, &[#(#texts),*]);
                // SAFETY: as in the kernel's launcher.
                unsafe { __tuner.launch(&|__index| #launch(__VALUES[__index]), &__arguments) }
            }
        }
    })
}
