//! The macros of hipkern. Use them through the `hipkern` crate, which documents them.

mod device_type;
mod embed;
mod errors;
mod helper;
mod kernel;
mod root;
mod translate;

use proc_macro::TokenStream;

#[proc_macro_attribute]
#[expect(missing_docs, reason = "documented where it is re-exported")]
pub fn hip_kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    kernel::expand(options.into(), item.into()).into()
}

#[proc_macro_attribute]
#[expect(missing_docs, reason = "documented where it is re-exported")]
pub fn hip_device(options: TokenStream, item: TokenStream) -> TokenStream {
    helper::expand(options.into(), item.into()).into()
}

#[proc_macro_derive(DeviceType, attributes(device_type))]
#[expect(missing_docs, reason = "documented where it is re-exported")]
pub fn derive_device_type(item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(device_type::expand).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[proc_macro]
#[expect(missing_docs, reason = "documented where it is re-exported")]
pub fn embed(input: TokenStream) -> TokenStream {
    syn::parse_macro_input!(input as syn::parse::Nothing);
    let root = root::find();
    let mut entries = embed::Entries::default();
    entries.add_archive(&root);
    entries.finish(&root, None).into()
}
