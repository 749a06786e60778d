//! `#[hip_kernel]`: parse, check, expand.

pub mod body;
mod elementwise;
mod expand;
mod files;
mod options;
mod recipe;
mod rust;
pub mod signature;
mod tuned;

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Block, Token, Visibility};

use crate::errors::Errors;

/// A function with a body, or with a semicolon.
struct Item {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    signature: syn::Signature,
    block: Option<Block>,
}

impl Parse for Item {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (mut attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        let signature = input.parse().map_err(|error| match error.to_string().contains("`fn`") {
            true => syn::Error::new(error.span(), "`#[hip_kernel]` goes on a function"),
            false => error,
        })?;
        if input.parse::<Option<Token![;]>>()?.is_some() {
            return Ok(Self { attributes, visibility, signature, block: None });
        }
        let content;
        let brace_token = syn::braced!(content in input);
        for inner in content.call(Attribute::parse_inner)? {
            attributes.push(Attribute { style: syn::AttrStyle::Outer, ..inner });
        }
        let mut block = Block { brace_token, stmts: content.call(Block::parse_within)? };
        crate::translate::make_visible(&mut block);
        Ok(Self { attributes, visibility, signature, block: Some(block) })
    }
}

/// A kernel that has passed the checks, or as much of it as has.
struct Kernel {
    item: Item,
    root: syn::Path,
    params: Vec<signature::Param>,
    options: options::Options,
}

pub fn expand(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let item: Item = match syn::parse2(tokens.clone()) {
        Ok(item) => item,
        Err(error) => return error.into_compile_error().into_iter().chain(tokens).collect(),
    };
    let mut errors = Errors::default();
    let parsed = errors.take(options::parse(options));
    let (has_options, options) = (parsed.is_some(), parsed.unwrap_or_default());
    let params = signature::check(&item.signature, &mut errors);
    let mut kernel = Kernel { root: options.root.clone().unwrap_or_else(crate::root::find), item, params, options };
    elementwise::prepare(&mut kernel, &mut errors);
    tuned::prepare(&mut kernel, &mut errors);
    rust::check_parameters(&kernel, &mut errors);
    let variants = if has_options { recipe::variants(&kernel, &mut errors) } else { Vec::new() };
    match errors.finish() {
        Ok(()) => expand::kernel(&kernel, &variants),
        Err(error) => {
            let (error, stand_in) = (error.into_compile_error(), expand::stand_in(&kernel));
            quote!(#error #stand_in)
        }
    }
}
