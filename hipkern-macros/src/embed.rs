//! Puts kernels, and the code that build.rs compiled, into the registries that are filled before `main`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;

/// Entries of those registries.
#[derive(Default)]
pub struct Entries {
    items: TokenStream,
    names: Vec<Ident>,
}

impl Entries {
    /// Adds `value` of the type `ty` to the registry whose entries have the type `registry`.
    pub fn add(&mut self, root: &syn::Path, registry: TokenStream, ty: TokenStream, value: TokenStream) {
        let name = format_ident!("__ENTRY_{}", self.names.len());
        self.items.extend(quote! {
            static #name: #ty = #value;
            #root::__private::inventory::submit! { #root::__private::#registry(&#name) }
        });
        self.names.push(name);
    }

    /// Adds the package's archive, if build.rs made one and this crate has none yet.
    ///
    /// Every kernel asks, so that the user needs no line for it. rustc expands a crate's macros in one
    /// process, so only the first gets it.
    pub fn add_archive(&mut self, root: &syn::Path) {
        static EMBEDDED: Mutex<Vec<(PathBuf, Option<OsString>)>> = Mutex::new(Vec::new());
        let real_path = |name: &str| std::fs::canonicalize(std::env::var_os(name)?).ok();
        // A cargo that another package's program starts inherits that package's variable.
        let is_own = |archive: &PathBuf| archive.parent() == real_path("OUT_DIR").as_deref();
        let Some(archive) = real_path("HIPKERN_EMBED").filter(is_own) else { return };
        let key = (archive, std::env::var_os("CARGO_CRATE_NAME"));
        let mut embedded = EMBEDDED.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if !embedded.contains(&key) {
            embedded.push(key);
            let bytes = quote!(::core::include_bytes!(::core::env!("HIPKERN_EMBED")));
            self.add(root, quote!(ArchiveEntry), quote!(&[u8]), bytes);
        }
    }

    /// Their items. Those of a kernel's `handle` are tied to the runtime's `Anchor`.
    pub fn finish(self, root: &syn::Path, handle: Option<&Ident>) -> TokenStream {
        let Self { items, names } = self;
        let anchor = handle.map(|handle| {
            quote! {
                impl #root::__private::Anchors<#handle> for #root::__private::Anchor {
                    #[inline(never)]
                    fn hold() {
                        #(::core::hint::black_box(&raw const #names);)*
                    }
                }
            }
        });
        quote!(const _: () = { #items #anchor };)
    }
}
