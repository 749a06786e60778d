//! Finds out whether a type has a method of its own that hides a marked trait's.
//!
//! If that method has no twin, the shadow calls the trait's twin while rustc calls the type's own. A path
//! finds a type's own method first too, and the function that it names can be compared with another.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Generics, Ident, Path, Type};

use super::twin::instance;
use crate::translate::{NUMBERS, Source, borrows};

/// An expression that is the runtime's `Rival`, for the method at `path` of an `impl` for `ty`.
pub fn probe(ty: &Type, generics: &Generics, source: &Source, path: &TokenStream) -> TokenStream {
    let root = source.root;
    let rust = quote!(#root::__private::rust);
    let name = &source.signature.ident;
    let is_parameter = |path: &Path| generics.type_params().any(|parameter| path.is_ident(&parameter.ident));
    match ty {
        Type::Group(group) => probe(&group.elem, generics, source, path),
        Type::Path(own) if is_parameter(&own.path) => {
            let number = |name: &str| match (name, format_ident!("{name}")) {
                ("f16" | "bf16", name) => quote!(#root::#name),
                (_, name) => quote!(::core::primitive::#name),
            };
            apart(&NUMBERS.map(number), name, &rust)
        }
        _ if generics.params.is_empty() && !borrows(ty) => apart(&[quote!(#ty)], name, &rust),
        // No module can name it, so this is ambiguous if another trait in scope has such a method for it.
        _ => {
            let found = instance(&quote!(<Self>::#name), source);
            let expected = instance(path, source);
            quote!(#rust::Rival::unless_same(#found, #expected))
        }
    }
}

/// Looks for the method `name` of each of `types`, in a module where the only trait is one that every type has.
fn apart(types: &[TokenStream], name: &Ident, rust: &TokenStream) -> TokenStream {
    let numbers: Vec<usize> = (0..types.len()).collect();
    quote!({
        #[no_implicit_prelude]
        mod __probe {
            pub(super) struct Types;
            pub(super) trait Nth<const N: ::core::primitive::usize> {
                type Own: ?::core::marker::Sized;
            }
            trait Absent {
                fn #name() {}
            }
            impl<T: ?::core::marker::Sized> Absent for T {}
            pub(super) trait Compare {
                fn compare<Own: ?::core::marker::Sized, A, B>(&mut self, found: A, absent: B);
            }
            // Outside an `impl` of its own, the trait that is being implemented would still be in scope.
            impl Types {
                pub(super) fn compare(with: &mut impl Compare) {
                    #(with.compare::<<Types as Nth<#numbers>>::Own, _, _>(
                        <<Types as Nth<#numbers>>::Own>::#name,
                        <<Types as Nth<#numbers>>::Own as Absent>::#name,
                    );)*
                }
            }
        }
        #(impl __probe::Nth<#numbers> for __probe::Types { type Own = #types; })*
        struct __Finder(::core::any::TypeId, #rust::Rival);
        impl __probe::Compare for __Finder {
            fn compare<Own: ?::core::marker::Sized, A, B>(&mut self, found: A, absent: B) {
                if #rust::type_id::<Own>() == self.0 {
                    self.1 = #rust::Rival::unless_same(found, absent);
                }
            }
        }
        let mut finder = __Finder(#rust::type_id::<Self>(), #rust::Rival::Unknown);
        __probe::Types::compare(&mut finder);
        finder.1
    })
}
