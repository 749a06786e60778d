//! Translates a Rust body to C++.
//!
//! A macro knows no types, so one walk writes two things. The *template* is the C++, with a hole
//! wherever a type matters. The *shadow* is the body once more, with each such place passed through
//! a slot. It is never run: rustc's inference gives the slots their types, and the runtime's `rust`
//! module fills in the holes from them.

mod ahead;
mod assignments;
mod branches;
mod calls;
mod expressions;
mod format;
mod groups;
mod loops;
mod macros;
mod output;
mod patterns;
mod places;
mod scope;
mod statements;
mod syntax;

use hipkern_source::cpp_identifier;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Block, FnArg, GenericParam, Pat, ReturnType, Signature, Stmt};

pub use calls::twin_name;
pub use expressions::operator_code;
pub use groups::make_visible;
use output::Translator;
use statements::Dest;

use crate::errors::Errors;
use crate::kernel::body::{self, Hip};

/// Makes `block` the body that rustc checks, and that the host runs.
///
/// The device has the methods of `Float` and `Int` everywhere, so the host must have them too.
/// Otherwise another trait's `sqrt` would run there.
pub fn for_host(block: &mut Block, root: &syn::Path) {
    loops::remove_hints(block);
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
    pub outer_generics: Option<&'a syn::Generics>,
    pub is_kernel: bool,
}

impl Source<'_> {
    /// An expression that is the runtime's `Function`, for a Rust body.
    pub fn rust(&self, block: &Block, errors: &mut Errors) -> TokenStream {
        let root = self.root;
        if let Some(attribute) = syntax::find_cfg(block) {
            errors.add(attribute, "put `#[cfg]` on a whole function, or test a `const` with `if`");
        }
        let mut translator = Translator::new(self, errors);
        let (names, parameters): (Vec<_>, Vec<_>) =
            self.signature.inputs.iter().map(|input| translator.parameter(input)).unzip();
        // Slots are declared ahead of the body, so the items that they may name must be too.
        let (items, statements): (Vec<_>, Vec<_>) = block
            .stmts
            .iter()
            .cloned()
            .partition(|statement| matches!(statement, Stmt::Item(item) if syntax::is_allowed(item)));
        let shadow = translator.function_body(&Block { brace_token: block.brace_token, stmts: statements });
        let guard = translator.guard();
        let (template, files, slots, holes) = translator.finish();
        let function = self.function(&names, quote!(Rust(#template, &[#(#files),*], ::std::vec![#(#holes),*])));
        let lints = self.attributes.iter().filter(|attribute| attribute.path().is_ident("allow"));
        quote!({
            #(#lints)*
            #[allow(
                unused, non_snake_case, irrefutable_let_patterns, non_shorthand_field_patterns, deprecated,
                clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction,
            )]
            let __function = {
                use #root::__private::rust::{self as __rust, twins::*};
                #guard
                #(#items)*
                #(#slots)*
                if false {
                    loop {}
                    #(#parameters)*
                    #shadow
                }
                #function
            };
            __function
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
        let (root, names) = (self.root, self.signature.inputs.iter().map(name).collect::<Vec<_>>());
        let (text, function) = (hip.constant(root), self.function(&names, quote!(Hip(__text.0, __text.1))));
        quote!({
            use #root::__private::rust as __rust;
            let __text = #text;
            #function
        })
    }

    fn result(&self) -> TokenStream {
        match &self.signature.output {
            ReturnType::Default => quote!(()),
            ReturnType::Type(_, ty) => quote!(#ty),
        }
    }

    fn function(&self, names: &[String], code: TokenStream) -> TokenStream {
        let describe = |ty: &dyn quote::ToTokens| quote_spanned!(ty.span()=> <#ty as __rust::Value>::__ty());
        let types = self.signature.inputs.iter().map(|input| match input {
            FnArg::Receiver(input) => describe(&input.ty),
            FnArg::Typed(input) => describe(&input.ty),
        });
        let all = self.outer_generics.into_iter().chain([&self.signature.generics]);
        let generics = all.flat_map(|generics| &generics.params).filter_map(|parameter| {
            let (name, hole) = match parameter {
                GenericParam::Type(syn::TypeParam { ident, .. }) => (ident, quote!(ty::<#ident>())),
                GenericParam::Const(syn::ConstParam { ident, .. }) => (ident, quote!(constant(&#ident))),
                GenericParam::Lifetime(_) => return None,
            };
            let name = name.unraw().to_string();
            Some(quote!((#name, __rust::Hole::#hole)))
        });
        let (name, site, result) = (&self.name, body::site(self.signature.ident.span(), 0), describe(&self.result()));
        quote!(__rust::Routine {
            name: #name,
            site: #site,
            generics: ::std::vec![#(#generics),*],
            params: ::std::vec![#((#names, #types)),*],
            result: #result,
            code: __rust::Code::#code,
        })
    }
}

impl Translator<'_> {
    /// Its C++ name, and the shadow's declaration of it.
    fn parameter(&mut self, input: &FnArg) -> (String, TokenStream) {
        let input = match input {
            FnArg::Typed(input) => input,
            FnArg::Receiver(receiver) => {
                let (name, this, ty) = (self.fresh("self"), scope::this(), &receiver.ty);
                self.declare(&this, &name, receiver.reference.is_some() || receiver.mutability.is_none());
                return (name, quote!(let #this: #ty = __rust::any();));
            }
        };
        let ty = &input.ty;
        if let Some((ident, is_mutable)) = syntax::plain_binding(&input.pat) {
            let name = self.fresh(&ident.to_string());
            self.declare(ident, &name, !is_mutable);
            return (name, quote!(let #ident @ _: #ty = __rust::any();));
        }
        let name = self.fresh("argument");
        let (pattern, matched) = self.pattern(&input.pat, &name);
        let ties = self.bind(matched);
        (name, quote!(let #pattern: #ty = __rust::any(); #ties))
    }

    fn function_body(&mut self, block: &Block) -> TokenStream {
        let (result, dest) = (self.source.result(), self.return_dest());
        let shadow = self.block(block, &dest);
        if !self.source.is_kernel && !self.last_line().starts_with("return ") {
            self.line("return {};");
        }
        quote!(let _: #result = #shadow;)
    }

    /// Where the function's value goes.
    fn return_dest(&self) -> Dest {
        match self.source.signature.output {
            ReturnType::Type(..) if !self.source.is_kernel => Dest::Return,
            _ => Dest::Discard,
        }
    }
}
