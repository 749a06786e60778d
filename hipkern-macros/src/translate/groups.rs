//! Keeps the precedence of what `macro_rules!` put into a body.
//!
//! It wraps each `$expression` in an invisible group. rustc ignores those in a procedural macro's
//! output, so `$sum * 2` would come out as `a + b * 2`.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Macro, Pat, parse_quote};

/// Turns the groups that matter into parentheses.
pub fn make_visible(block: &mut Block) {
    Visible.visit_block_mut(block);
}

fn has_operator(expression: &Expr) -> bool {
    match expression {
        Expr::Binary(_) => !super::syntax::has_let(expression),
        Expr::Cast(_) | Expr::Range(_) | Expr::Unary(_) | Expr::Reference(_) | Expr::Assign(_) => true,
        _ => false,
    }
}

struct Visible;

impl VisitMut for Visible {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        visit_mut::visit_expr_mut(self, expression);
        if let Expr::Group(syn::ExprGroup { expr: inside, .. }) = expression
            && has_operator(inside)
        {
            *expression = parse_quote!((#inside));
        }
    }

    /// The bounds of a range pattern take no parentheses.
    fn visit_pat_mut(&mut self, _: &mut Pat) {}

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        call.tokens = in_tokens(std::mem::take(&mut call.tokens));
    }
}

fn in_tokens(tokens: TokenStream) -> TokenStream {
    let one = |token| {
        let TokenTree::Group(group) = token else { return token };
        let inside = in_tokens(group.stream());
        let is_operation = |inside| syn::parse2(inside).is_ok_and(|expression| has_operator(&expression));
        if group.delimiter() == Delimiter::None && is_operation(inside.clone()) {
            return Group::new(Delimiter::Parenthesis, inside).into();
        }
        let mut same = Group::new(group.delimiter(), inside);
        same.set_span(group.span());
        same.into()
    };
    tokens.into_iter().map(one).collect()
}
