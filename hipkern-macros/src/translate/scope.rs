//! Variables, and their names in C++.

use hipkern_source::cpp_identifier;
use proc_macro2::Span;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Expr, Ident};

use super::output::{Piece, Translator, bare};
use super::syntax;

pub struct Local {
    ident: Ident,
    pub name: String,
    /// Whether nothing can change it.
    is_fixed: bool,
    /// Its value as a function of the counter of the loop that declares it.
    pub linear: Option<String>,
}

/// What the shadow calls `self`, which no `let` can declare.
pub fn this() -> Ident {
    Ident::new("__self", Span::call_site())
}

/// Names that the generated text uses, and macros that a compiler or the prelude defines.
const TAKEN: &str = "i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize f16 bf16 f32 f64 sink printf assert abort \
    unix linux offsetof";

impl Translator<'_> {
    /// A name like `wanted` that nothing else in the function has.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut base = cpp_identifier(wanted);
        let is_reserved =
            base.starts_with("hip") || base.starts_with('_') && base[1..].starts_with(|c: char| !c.is_lowercase());
        if is_reserved {
            base.insert(0, 'v');
        }
        if !base.contains(|c: char| c.is_ascii_lowercase()) || TAKEN.split(' ').any(|taken| taken == base) {
            base.push('_');
        }
        let (mut name, mut number) = (base.clone(), 1);
        while !self.names.insert(name.clone()) {
            number += 1;
            name = format!("{base}_{number}");
        }
        name
    }

    pub fn temporary(&mut self) -> String {
        let name = self.fresh(&format!("t{}", self.temporaries.len()));
        self.temporaries.insert(name.clone());
        name
    }

    /// Evaluates `value` now, and returns the name of the result.
    pub fn keep(&mut self, value: &str) -> String {
        if self.temporaries.contains(value) {
            return value.to_owned();
        }
        let name = self.temporary();
        self.line(format!("auto {name} = {};", bare(value)));
        name
    }

    /// Evaluates `place` now, and returns a name for that same place.
    pub fn pin(&mut self, place: &str) -> String {
        if self.names.contains(place) {
            return place.to_owned();
        }
        let name = self.fresh("place");
        self.line(format!("auto&& {name} = {};", bare(place)));
        name
    }

    pub fn declare(&mut self, ident: &Ident, name: &str, is_fixed: bool) {
        self.locals.push(Local { ident: ident.clone(), name: name.to_owned(), is_fixed, linear: None });
    }

    /// Runs `inside`, after which the variables that it declared are gone.
    pub fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.locals.len();
        let result = inside(self);
        self.locals.truncate(outside);
        result
    }

    /// The name that `expression` is, with the variables in scope that have it.
    fn candidates(&self, expression: &Expr) -> Option<(Ident, Vec<&Local>)> {
        let Expr::Path(syn::ExprPath { qself: None, path, .. }) = syntax::inner(expression) else { return None };
        let ident = path.get_ident().map(|ident| if ident == "self" { this() } else { ident.clone() })?;
        let found: Vec<_> = self.locals.iter().filter(|local| local.ident.unraw() == ident.unraw()).collect();
        (!found.is_empty()).then_some((ident, found))
    }

    pub fn is_variable(&self, expression: &Expr) -> bool {
        self.candidates(expression).is_some()
    }

    /// The variable that `expression` is, with its number, if nothing can change it and no other has its name.
    pub fn fixed_variable(&self, expression: &Expr) -> Option<(usize, &Local)> {
        let [only] = self.candidates(expression)?.1[..] else { return None };
        self.locals.iter().enumerate().find(|(_, local)| std::ptr::eq(*local, only) && local.is_fixed)
    }

    /// Whether `expression` has the same value whenever it is evaluated.
    pub fn is_stable(&self, expression: &Expr) -> bool {
        match self.candidates(expression) {
            Some((_, found)) => found.iter().all(|local| local.is_fixed),
            None => syntax::is_literal(expression) || matches!(syntax::inner(expression), Expr::Path(_)),
        }
    }

    pub fn variable(&mut self, expression: &Expr) -> Option<Piece> {
        let (ident, found) = self.candidates(expression)?;
        if let [only] = found[..] {
            return Some(Piece { cpp: only.name.clone(), rust: quote!(#ident) });
        }
        // Under `macro_rules!` the latest of one name may be hidden, and only rustc can tell.
        let (idents, names): (Vec<_>, Vec<_>) = found.iter().map(|local| (&local.ident, &local.name)).unzip();
        let choice = quote!({ #(let #idents = #names;)* #ident });
        let cpp = self.evaluated(ident.span(), choice, quote!(Hole::name)).hole("name", &[]);
        Some(Piece { cpp, rust: quote!(#ident) })
    }
}
