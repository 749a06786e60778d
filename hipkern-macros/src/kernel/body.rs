//! What stands between a kernel's braces.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Block, Expr, Lit, Macro, Stmt};

/// C++ text: a literal, or any constant expression that is a `&str`.
pub struct Hip(pub Expr);

/// The `hip!` that is the whole of `block`, and whether an `unsafe` block vouches for it.
fn only_hip(block: &Block) -> Option<(&Macro, bool)> {
    let is_hip = |call: &&Macro| call.path.segments.last().is_some_and(|last| last.ident == "hip");
    match &block.stmts[..] {
        [Stmt::Macro(statement)] => Some((Some(&statement.mac).filter(is_hip)?, false)),
        [Stmt::Expr(expression, _)] => match ungrouped(expression) {
            Expr::Macro(expression) => Some((Some(&expression.mac).filter(is_hip)?, false)),
            Expr::Unsafe(inner) => Some((only_hip(&inner.block)?.0, true)),
            Expr::Block(inner) => only_hip(&inner.block),
            _ => None,
        },
        _ => None,
    }
}

/// `expression` without the invisible groups that `macro_rules!` puts around it.
fn ungrouped(expression: &Expr) -> &Expr {
    match expression {
        Expr::Group(group) => ungrouped(&group.expr),
        expression => expression,
    }
}

/// The text of the function's `hip!`, if that is its body.
pub fn hip(signature: &syn::Signature, block: &Block) -> syn::Result<Option<Hip>> {
    let Some((call, vouched)) = only_hip(block) else { return Ok(None) };
    if signature.unsafety.is_none() && !vouched {
        let message = "C++ cannot be checked for safety: make this an `unsafe fn`, or write `unsafe { hip!(..) }` to vouch for every launch";
        return Err(syn::Error::new_spanned(&call.path, message));
    }
    let text = call.parse_body_with(|input: syn::parse::ParseStream| {
        Ok((input.parse()?, input.parse::<Option<syn::Token![,]>>()?))
    });
    let (text, _) =
        text.map_err(|error| syn::Error::new(error.span(), "`hip!` takes one string; put the C++ inside `r#\"..\"#`"))?;
    Ok(Some(Hip(text)))
}

impl Hip {
    /// The text, if it is a literal.
    pub fn literal(&self) -> Option<&syn::LitStr> {
        match ungrouped(&self.0) {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(literal), .. }) => Some(literal),
            _ => None,
        }
    }

    /// As [`expand`](Self::expand), for a body. That is compiled once, so rustc refuses one that could change.
    pub fn constant(&self, root: &syn::Path) -> TokenStream {
        let text = self.expand(root);
        if self.literal().is_some() { text } else { quote!(const { #text }) }
    }

    /// The runtime's `Text`.
    pub fn expand(&self, root: &syn::Path) -> TokenStream {
        // With an escape that makes or hides a line break, the text's lines are not the file's.
        let same_lines = |literal: &&syn::LitStr| {
            literal.value().matches('\n').count() == literal.token().to_string().matches('\n').count()
        };
        let (text, site) = match self.literal().filter(same_lines) {
            Some(literal) => {
                let opening = literal.token().to_string().find('"').unwrap_or(0) + 1;
                let site = site(literal.span(), opening);
                (quote!(#literal), quote!(::core::option::Option::Some(#site)))
            }
            None => (quote::ToTokens::to_token_stream(&self.0), quote!(::core::option::Option::None)),
        };
        quote!(#root::__private::Text(#text, #site))
    }
}

/// The runtime's `Site`, for the place `skip` characters into `span`.
pub fn site(span: proc_macro2::Span, skip: usize) -> TokenStream {
    let span = span.unwrap();
    let (file, line, column) = (span.file(), span.line() as u32, (span.column() + skip) as u32);
    quote!((#file, #line, #column))
}
