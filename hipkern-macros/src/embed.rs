//! Puts the code that build.rs compiled into the crate.

use std::sync::Mutex;

use proc_macro2::TokenStream;
use quote::quote;

/// The item that embeds the package's archive, if build.rs made one and this crate has none yet.
///
/// Every kernel asks, so that the user needs no line for it. rustc expands a crate's macros in one
/// process, so only the first gets it.
pub fn once(root: &syn::Path) -> TokenStream {
    static EMBEDDED: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let variable = |name| std::env::var(name).unwrap_or_default();
    let (archive, out_dir) = (variable("HIPKERN_EMBED"), variable("OUT_DIR"));
    // A cargo that another package's program starts inherits that package's variable.
    if out_dir.is_empty() || !archive.starts_with(&out_dir) {
        return TokenStream::new();
    }
    let key = archive + &variable("CARGO_CRATE_NAME");
    let mut embedded = EMBEDDED.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    if embedded.contains(&key) {
        return TokenStream::new();
    }
    embedded.push(key);
    submit(
        root,
        quote!(HIPKERN_ARCHIVES_1),
        quote!(&[u8]),
        quote!(::core::include_bytes!(::core::env!("HIPKERN_EMBED"))),
    )
}

/// Adds `value` to the link-time `registry` of values of type `ty`.
pub fn submit(root: &syn::Path, registry: TokenStream, ty: TokenStream, value: TokenStream) -> TokenStream {
    quote! {
        const _: () = {
            #[#root::__private::linkme::distributed_slice(#root::__private::#registry)]
            #[linkme(crate = #root::__private::linkme)]
            static __ENTRY: #ty = #value;
        };
    }
}
