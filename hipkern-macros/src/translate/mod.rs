//! The macro's half of the translation of a Rust body. The runtime's `rust` module is the other.
//!
//! A macro knows no types. So [`lower`] makes a tree with a hole wherever a type matters, and
//! [`shadow`] prints that tree as Rust in which rustc fills the holes. The runtime gets both.

pub mod generics;
mod groups;
mod lower;
mod shadow;
mod syntax;

pub use groups::make_visible;
use hipkern_source::cpp_identifier;
use hipkern_source::tree::{Body, Place};
use hipkern_source::wire::Wire;
use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
pub use shadow::{capitalised_twin, twin_name};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, FnArg, GenericParam, Generics, Pat, ReturnType, Signature, Stmt, Type};
pub use syntax::{NUMBERS, OPERATORS, borrows, is_capitalised, member_name};

use crate::errors::Errors;
use crate::kernel::body::{self, Hip};

/// Makes `block` the body that rustc checks, and that the host runs.
///
/// The device has the methods of `Float` and `Int` everywhere, so the host must have them too.
/// Otherwise another trait's `sqrt` would run there.
pub fn for_host(block: &mut Block, root: &syn::Path) {
    /// rustc does not know `#[unroll]`.
    struct Hints;
    impl VisitMut for Hints {
        fn visit_expr_mut(&mut self, expression: &mut Expr) {
            if let Expr::ForLoop(syn::ExprForLoop { attrs, .. })
            | Expr::While(syn::ExprWhile { attrs, .. })
            | Expr::Loop(syn::ExprLoop { attrs, .. }) = expression
            {
                attrs.retain(|attribute| !syntax::is_hint(attribute));
            }
            visit_mut::visit_expr_mut(self, expression);
        }
    }
    Hints.visit_block_mut(block);
    let import = syn::parse_quote! {
        #[allow(unused_imports, unused_qualifications, clippy::all, clippy::pedantic, clippy::restriction)]
        use #root::{Float as _, Int as _};
    };
    block.stmts.insert(0, import);
}

/// A function to translate.
pub struct Source<'a> {
    pub root: &'a syn::Path,
    /// What the C++ calls it.
    pub name: String,
    pub attributes: &'a [Attribute],
    pub signature: &'a Signature,
    /// Those of its `impl`.
    pub outer_generics: Option<&'a Generics>,
    pub is_kernel: bool,
    /// Whether it stands in a trait.
    pub is_default: bool,
}

impl Source<'_> {
    /// An expression that is the runtime's `Routine`, for a Rust body.
    pub fn rust(&self, block: &Block, errors: &mut Errors) -> TokenStream {
        if let Some(attribute) = syntax::find_cfg(block) {
            errors.add(attribute, "put `#[cfg]` on a whole function, or test a `const` with `if`");
        }
        let is_item = |statement: &Stmt| matches!(statement, Stmt::Item(item) if syntax::is_allowed(item));
        let (items, statements): (Vec<Stmt>, Vec<Stmt>) = block.stmts.iter().cloned().partition(is_item);
        let own_name = (!self.is_kernel && self.outer_generics.is_none()).then_some(&self.signature.ident);
        let has_type_parameters = self.generics().any(|parameter| matches!(parameter, GenericParam::Type(_)))
            || self.params().any(generics::has_impl_trait)
            || self.is_default;
        let mut lowered = lower::lower(self.signature, &statements, own_name, has_type_parameters, errors);

        let root = self.root;
        let (holes, order) = shadow::print(&lowered, self, &items);
        locate(&mut lowered.body, &lowered.spans);
        let tree = Literal::byte_string(&(lowered.body, order).to_bytes());
        let checks_overflow = overflow_checks().map_or(quote!(::core::cfg!(debug_assertions)), |is_on| quote!(#is_on));
        let code = quote!(Rust {
            tree: #tree,
            holes: #holes,
            profile: __rust::Profile { has_assertions: ::core::cfg!(debug_assertions), checks_overflow: #checks_overflow },
        });
        let routine = self.routine(&code);
        let lints = self.attributes.iter().filter(|attribute| attribute.path().is_ident("allow"));
        quote!({
            #(#lints)*
            #[allow(
                unused, non_snake_case, irrefutable_let_patterns, non_shorthand_field_patterns, deprecated,
                unreachable_patterns, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction,
            )]
            let __routine = {
                use #root::__private::rust as __rust;
                #routine
            };
            __routine
        })
    }

    /// The same for a body that is a `hip!`.
    pub fn hip(&self, hip: &Hip, errors: &mut Errors) -> TokenStream {
        let name = |input: &FnArg| match input {
            FnArg::Receiver(_) => "self".to_owned(),
            FnArg::Typed(input) => match &*input.pat {
                Pat::Ident(pat) => cpp_identifier(&pat.ident.to_string()),
                pat => {
                    errors.add(pat, "give the parameter a plain name, by which the C++ knows it");
                    String::new()
                }
            },
        };
        let names: Vec<String> = self.signature.inputs.iter().map(name).collect();
        let root = self.root;
        let text = hip.constant(root);
        let routine = self.routine(&quote!(Hip { text: __text.0, site: __text.1, names: &[#(#names),*] }));
        quote!({
            use #root::__private::rust as __rust;
            let __text = #text;
            #routine
        })
    }

    fn generics(&self) -> impl Iterator<Item = &GenericParam> {
        self.outer_generics.into_iter().chain([&self.signature.generics]).flat_map(|generics| &generics.params)
    }

    /// Whether a closure may be among its arguments.
    fn takes_callables(&self) -> bool {
        self.params().any(generics::has_impl_trait) || self.generics().any(|parameter| self.is_callable(parameter))
    }

    fn is_callable(&self, parameter: &GenericParam) -> bool {
        let mut all = self.outer_generics.into_iter().chain([&self.signature.generics]);
        matches!(parameter, GenericParam::Type(own) if all.any(|of| generics::bound_of(&own.ident, of, self.root).is_none()))
    }

    pub fn params(&self) -> impl Iterator<Item = &Type> {
        self.signature.inputs.iter().map(|input| match input {
            FnArg::Receiver(input) => &*input.ty,
            FnArg::Typed(input) => &*input.ty,
        })
    }

    fn result(&self) -> TokenStream {
        match &self.signature.output {
            ReturnType::Default => quote!(()),
            ReturnType::Type(_, ty) => quote!(#ty),
        }
    }

    fn routine(&self, code: &TokenStream) -> TokenStream {
        let takes_callables = self.takes_callables();
        let describe = |ty: &dyn ToTokens| match takes_callables {
            true => quote_spanned!(ty.span()=> <#ty as __rust::Held<_>>::ty()),
            false => quote_spanned!(ty.span()=> <#ty as __rust::Value>::__ty()),
        };
        let params = self.params().enumerate().map(|(index, ty)| match generics::stand_in(index, ty) {
            Some(slot) => quote!(#slot.held_type()),
            None => describe(ty),
        });
        let tracks_caller = self.attributes.iter().any(|attribute| attribute.path().is_ident("track_caller"));
        let generics = self.generics().filter(|parameter| !self.is_callable(parameter)).filter_map(|parameter| {
            let (name, hole) = match parameter {
                GenericParam::Type(syn::TypeParam { ident, .. }) => (ident, quote!(ty::<#ident>())),
                GenericParam::Const(syn::ConstParam { ident, .. }) => (ident, quote!(constant(&#ident))),
                GenericParam::Lifetime(_) => return None,
            };
            let name = name.unraw().to_string();
            Some(quote!((#name, __rust::Hole::#hole)))
        });
        let name = &self.name;
        let site = body::site(self.signature.ident.span(), 0);
        let result = describe(&self.result());
        quote!(__rust::Routine {
            name: #name,
            site: #site,
            generics: ::std::vec![#(#generics),*],
            params: ::std::vec![#(#params),*],
            result: #result,
            tracks_caller: #tracks_caller,
            code: __rust::Code::#code,
        })
    }
}

/// Gives `body` the places of `spans`.
fn locate(body: &mut Body, spans: &[Span]) {
    for span in spans.iter().map(|span| span.unwrap()) {
        let name = span.file();
        let file = body.files.iter().position(|other| *other == name).unwrap_or_else(|| {
            body.files.push(name);
            body.files.len() - 1
        });
        body.places.push(Place { file: file as u32, line: span.line() as u32, column: span.column() as u32 });
    }
}

/// Whether the crate is compiled with overflow checks, if rustc was told. No stable `cfg` says.
fn overflow_checks() -> Option<bool> {
    let arguments = std::env::args_os().filter_map(|argument| argument.into_string().ok());
    let mut values = arguments.filter_map(|argument| {
        let value = argument.trim_start_matches("-C").strip_prefix("overflow-checks")?;
        Some(!matches!(value, "=off" | "=no" | "=n" | "=false"))
    });
    values.next_back()
}
