//! `#[hip_device]`: leaves a function as it is for the host, and adds the twin that describes it.

mod host;
mod impls;
mod rival;
mod twin;
pub mod types;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{Ident, Item, ItemFn, Path};

use crate::errors::Errors;
use crate::translate::Source;

pub fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let mut root = None;
    let mut host: Option<Ident> = None;
    let parser = syn::meta::parser(|meta| match meta.path.get_ident() {
        Some(name) if name == "crate" => meta.value()?.parse().map(|path| root = Some(path)),
        Some(name) if name == "host" => meta.value()?.parse().map(|name| host = Some(name)),
        _ => Err(meta.error("unknown option; there are `crate = path` and, on a struct, `host = Name`")),
    });
    errors.take(parser.parse2(options));
    let root = root.unwrap_or_else(crate::root::find);
    let expansion = match errors.take(syn::parse2(tokens.clone())) {
        Some(Item::Fn(function)) => free_function(function, &root, &mut errors),
        Some(Item::Impl(block)) => impls::of_impl(block, &root, &mut errors),
        Some(Item::Trait(declaration)) => impls::of_trait(declaration, &root, &mut errors),
        Some(item @ (Item::Struct(_) | Item::Enum(_))) => {
            let input = syn::parse_quote!(#item);
            let host = host.take().map(|name| host::expand(&input, &name, &root, &mut errors));
            types::expand(&input, &root, &mut errors).into_iter().chain(host.into_iter().flatten()).collect()
        }
        Some(other) => {
            errors
                .add(&other, "`#[hip_device]` goes on a function with a body, an `impl`, a trait, a struct or an enum");
            tokens
        }
        None => tokens,
    };
    host.inspect(|name| errors.add(name, "only a struct takes this option"));
    errors.finish().err().map(syn::Error::into_compile_error).into_iter().flatten().chain(expansion).collect()
}

fn free_function(mut function: ItemFn, root: &Path, errors: &mut Errors) -> TokenStream {
    if let Some(receiver) = function.sig.receiver() {
        errors.add(receiver, "put `#[hip_device]` on the whole `impl`, not on a method");
        return function.into_token_stream();
    }
    let (name, visibility, attributes) = (function.sig.ident.clone(), function.vis.clone(), function.attrs.clone());
    let source = Source {
        root,
        name: name.unraw().to_string(),
        attributes: &attributes,
        signature: &function.sig,
        outer_generics: None,
        is_kernel: false,
        is_default: false,
    };
    let identity = twin::Identity { path: quote!(#name), rival: None };
    let callee = twin::callee(&source, identity, &mut function.attrs, &mut function.block, errors);
    let holder = twin::holder(&source, &visibility, callee);
    quote!(#function #holder)
}
