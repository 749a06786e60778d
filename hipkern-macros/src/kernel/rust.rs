//! A kernel whose body is Rust.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Block;
use syn::ext::IdentExt;

use super::signature::{Passing, is_tensor};
use super::{Kernel, body};
use crate::errors::Errors;
use crate::translate::{Source, for_host};

/// Its body, if that is Rust.
pub fn block(kernel: &Kernel) -> Option<&Block> {
    kernel.item.block.as_ref().filter(|block| matches!(body::hip(&kernel.item.signature, block), Ok(None)))
}

/// Refuses those that only a Rust body can take, if the kernel has any other.
pub fn check_parameters(kernel: &Kernel, errors: &mut Errors) {
    for param in kernel.params.iter().filter(|_| block(kernel).is_none()) {
        match param.passing {
            Passing::One => errors.add(
                &param.name,
                "C++ takes only a slice by reference; write `&[T]` or `&mut [T]`, even for one element",
            ),
            Passing::Bundle if !is_tensor(&param.ty) => {
                errors.add(&param.name, "only a Rust body takes several slices as one argument; pass each by itself")
            }
            _ => {}
        }
    }
}

/// The runtime's `Body`, if the kernel's is Rust.
pub fn body(kernel: &Kernel, errors: &mut Errors) -> Option<TokenStream> {
    let (block, root, item) = (block(kernel)?, &kernel.root, &kernel.item);
    for param in kernel.params.iter().filter(|param| param.passing == Passing::Pointer) {
        errors.add(&param.name, "a Rust body has no raw pointers; make this a slice");
    }
    let all_settings = kernel.options.variants.iter().map(|(_, settings)| settings).chain([&kernel.options.base]);
    for settings in all_settings.filter(|_| item.signature.unsafety.is_none()) {
        let mut unchecked: Vec<&dyn ToTokens> = Vec::new();
        unchecked.extend(settings.preamble.iter().map(|text| text as &dyn ToTokens));
        let texts = settings.includes.iter().chain(&settings.include_dirs).chain(&settings.flags);
        unchecked.extend(texts.map(|text| text as &dyn ToTokens));
        unchecked.extend(settings.defines.iter().map(|(name, _)| name as &dyn ToTokens));
        unchecked.first().inspect(|option| errors.add(option, "this could undo the body's checks; write `unsafe fn`"));
    }
    let source = Source {
        root,
        name: item.signature.ident.unraw().to_string(),
        attributes: &item.attributes,
        signature: &item.signature,
        outer_generics: None,
        is_kernel: true,
        is_default: false,
    };
    let function = source.rust(block, errors);
    Some(quote!(Rust(|| #function)))
}

/// The function as it was written. It is never called: it is there for rustc's checks and the editor.
pub fn host_copy(kernel: &Kernel) -> Option<TokenStream> {
    let (mut block, mut signature) = (block(kernel)?.clone(), kernel.item.signature.clone());
    for_host(&mut block, &kernel.root);
    signature.ident = quote::format_ident!("__body");
    Some(quote!(#[allow(dead_code)] #signature #block))
}
