//! A kernel whose body sees one element of each argument.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;

use super::signature::{Param, Passing};
use super::{Kernel, rust};
use crate::errors::Errors;

/// If it is one, makes its references to single values elements, and refuses what it cannot have.
pub fn prepare(kernel: &mut Kernel, errors: &mut Errors) {
    let Some(word) = kernel.options.elementwise.clone() else { return };
    kernel
        .params
        .iter_mut()
        .filter(|param| param.passing == Passing::One)
        .for_each(|one| one.passing = Passing::Element);
    let options = &kernel.options;
    let mut settings = options.variants.iter().map(|(_, settings)| settings).chain([&options.base]);
    if let Some(block) = settings.clone().find_map(|settings| settings.block.as_ref()) {
        errors.add(block, "hipkern chooses the blocks of an elementwise kernel; remove `block`");
    }
    if let Some((name, _)) = options.tune.first() {
        errors.add(name, "an elementwise kernel has no launch to tune; remove `tune` or `elementwise`");
    }
    if rust::block(kernel).is_none() || settings.any(|settings| settings.file.is_some() || settings.body.is_some()) {
        errors.add(
            &word,
            "an elementwise kernel has a Rust body; for C++, call a `#[hip_device]` function with a `hip!`",
        );
    }
    let mut written = kernel.params.iter().filter(|param| param.mutable).peekable();
    if written.peek().is_none() {
        errors.add(&word, "an elementwise kernel needs an output; give it a parameter such as `out: &mut f32`");
    }
    for param in written.filter(|param| param.passing != Passing::Element) {
        errors.add(&param.name, "every element would write all of this; take one element, as `&mut T`");
    }
}

fn operands(params: &[Param]) -> impl Iterator<Item = &Param> {
    params.iter().filter(|param| param.passing == Passing::Element)
}

/// The type of its last argument, if it is elementwise.
pub fn walk(kernel: &Kernel) -> Option<TokenStream> {
    let root = &kernel.root;
    let count = operands(&kernel.params).count();
    kernel.options.elementwise.as_ref().map(|_| quote!(#root::__private::Walk::<#count>))
}

/// The statements that make an `Operand` of each such argument, and the `__walk` through those.
pub fn opening(kernel: &Kernel) -> Option<TokenStream> {
    let walk = walk(kernel)?;
    let root = &kernel.root;
    let each = operands(&kernel.params).map(|Param { name, ty, mutable, .. }| {
        let make = format_ident!("elements{}", if *mutable { "_mut" } else { "" });
        let text = name.unraw().to_string();
        quote!(let #name = #root::__private::Operand::#make::<#ty>(#text, #name);)
    });
    let names = operands(&kernel.params).map(|param| &param.name);
    let text = kernel.item.signature.ident.unraw().to_string();
    Some(quote!(#(#each)* let __walk = #walk::new(#text, &[#(#names),*])?;))
}
