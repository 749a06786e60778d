//! What the type parameters of a function must be on the device, also those that are written as `impl Trait`.

use quote::format_ident;
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Generics, Ident, Path, Token, Type, TypeParamBound, WherePredicate, parse_quote};

fn names<'a>(bounds: impl IntoIterator<Item = &'a TypeParamBound>) -> impl Iterator<Item = String> {
    bounds.into_iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(own) => Some(own.path.segments.last()?.ident.to_string()),
        _ => None,
    })
}

/// The bound that the device adds to these. A closure's type can be given none.
fn further_bound<'a>(bounds: impl IntoIterator<Item = &'a TypeParamBound>, root: &Path) -> Option<TypeParamBound> {
    let mut further = parse_quote!(#root::__private::rust::Value);
    for name in names(bounds) {
        match name.as_str() {
            "Fn" | "FnMut" | "FnOnce" => return None,
            "Iterator" | "IntoIterator" | "DoubleEndedIterator" | "ExactSizeIterator" => {
                further = parse_quote!(#root::__private::rust::Iterable);
            }
            _ => {}
        }
    }
    Some(further)
}

/// That of the type parameter `name`, which is one of `generics`.
pub fn bound_of(name: &Ident, generics: &Generics, root: &Path) -> Option<TypeParamBound> {
    let own = generics.type_params().filter(|parameter| parameter.ident == *name).map(|parameter| &parameter.bounds);
    let clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let later = clauses.filter_map(|predicate| match predicate {
        WherePredicate::Type(syn::PredicateType { bounded_ty: Type::Path(ty), bounds, .. }) => {
            ty.path.is_ident(name).then_some(bounds)
        }
        _ => None,
    });
    further_bound(own.chain(later).flatten(), root)
}

/// Bounds each type parameter of `of` to what the device has.
pub fn add_bounds(generics: &mut Generics, of: &Generics, root: &Path) {
    for syn::TypeParam { ident, .. } in of.type_params() {
        let bound = bound_of(ident, of, root);
        generics
            .make_where_clause()
            .predicates
            .extend(bound.map(|bound| -> WherePredicate { parse_quote!(#ident: #bound) }));
    }
}

/// `ty`, with the same done to each `impl Trait` in it.
pub fn bounded(ty: &Type, root: &Path) -> Type {
    struct Bound<'a>(&'a Path);
    impl VisitMut for Bound<'_> {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            visit_mut::visit_type_mut(self, ty);
            if let Type::ImplTrait(own) = ty {
                let further = further_bound(&own.bounds, self.0);
                let bounds: Punctuated<_, Token![+]> = further.into_iter().chain(own.bounds.clone()).collect();
                *ty = parse_quote!((impl #bounds));
            }
        }
    }
    let mut ty = ty.clone();
    Bound(root).visit_type_mut(&mut ty);
    ty
}

pub fn has_impl_trait(ty: &Type) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_type_impl_trait(&mut self, _: &syn::TypeImplTrait) {
            self.0 = true;
        }
    }
    let mut search = Search(false);
    search.visit_type(ty);
    search.0
}

/// The slot that has the type of the parameter at `index`, if that cannot be written again. The twin declares it.
pub fn stand_in(index: usize, ty: &Type) -> Option<Ident> {
    has_impl_trait(ty).then(|| format_ident!("__type{index}"))
}
