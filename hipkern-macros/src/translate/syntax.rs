//! What can be told from syntax alone.

use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Ident, Item, Pat, Stmt, UnOp};

/// `expression` without parentheses, and the invisible groups that `macro_rules!` puts around it.
pub fn inner(expression: &Expr) -> &Expr {
    match expression {
        Expr::Group(group) => inner(&group.expr),
        Expr::Paren(paren) => inner(&paren.expr),
        expression => expression,
    }
}

pub fn is_capitalised(ident: &Ident) -> bool {
    ident.unraw().to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

/// Whether `path` is `name` or `Option::name`.
pub fn is_option_variant(path: &syn::Path, name: &str) -> bool {
    let mut segments = path.segments.iter().rev();
    segments.next().is_some_and(|last| last.ident == name)
        && segments.next().is_none_or(|before| before.ident == "Option")
}

/// The name that `pattern` is, and whether it is `mut`.
pub fn plain_binding(pattern: &Pat) -> Option<(&Ident, bool)> {
    match pattern {
        Pat::Ident(pat) if pat.by_ref.is_none() && pat.subpat.is_none() => Some((&pat.ident, pat.mutability.is_some())),
        _ => None,
    }
}

/// Whether `pattern` has a `ref mut`, through which what it is matched against can be changed.
pub fn borrows_mutably(pattern: &Pat) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
            self.0 |= binding.by_ref.is_some() && binding.mutability.is_some();
            visit::visit_pat_ident(self, binding);
        }
    }
    let mut search = Search(false);
    search.visit_pat(pattern);
    search.0
}

/// Whether a body may declare `item`.
pub fn is_allowed(item: &Item) -> bool {
    matches!(item, Item::Const(_) | Item::Use(_) | Item::Type(_))
}

/// Whether it is a literal, to which a cast around it would give its type.
pub fn is_literal(expression: &Expr) -> bool {
    match inner(expression) {
        Expr::Lit(_) => true,
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && is_literal(&unary.expr),
        Expr::Block(block) => matches!(&block.block.stmts[..], [Stmt::Expr(only, None)] if is_literal(only)),
        _ => false,
    }
}

/// Whether it is a block, or a negated one, whose value is a literal.
pub fn ends_in_literal(expression: &Expr) -> bool {
    match inner(expression) {
        Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
            matches!(block.stmts.last(), Some(Stmt::Expr(last, None)) if ends_in_literal(last))
        }
        Expr::Unary(unary) => ends_in_literal(&unary.expr),
        other => is_literal(other),
    }
}

/// Whether `call` makes a tuple struct or a `Some`.
pub fn is_constructor(call: &syn::ExprCall) -> bool {
    matches!(inner(&call.func), Expr::Path(path) if path.path.segments.last().is_some_and(|last| is_capitalised(&last.ident)))
}

pub fn is_assignment(op: &BinOp) -> bool {
    use BinOp::*;
    matches!(op, AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_))
        || matches!(op, BitAndAssign(_) | BitOrAssign(_) | BitXorAssign(_) | ShlAssign(_) | ShrAssign(_))
}

/// Whether evaluating `expression` may change something, or leave it early.
pub fn has_effects(expression: &Expr) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_expr(&mut self, expression: &Expr) {
            self.0 |= match expression {
                Expr::Call(call) => !is_constructor(call),
                Expr::Binary(binary) => is_assignment(&binary.op),
                Expr::MethodCall(_) | Expr::Assign(_) | Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => true,
                Expr::Try(_) => true,
                // An overloaded operator can write through it.
                Expr::Reference(reference) => reference.mutability.is_some(),
                _ => false,
            };
            if !self.0 {
                visit::visit_expr(self, expression);
            }
        }

        fn visit_macro(&mut self, _: &syn::Macro) {
            self.0 = true;
        }
    }
    let mut search = Search(false);
    search.visit_expr(expression);
    search.0
}

/// The first attribute anywhere in `block` that would change what is compiled.
pub fn find_cfg(block: &syn::Block) -> Option<&syn::Attribute> {
    struct Search<'a>(Option<&'a syn::Attribute>);
    impl<'a> Visit<'a> for Search<'a> {
        fn visit_attribute(&mut self, attribute: &'a syn::Attribute) {
            let is_cfg = attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr");
            self.0 = self.0.or(is_cfg.then_some(attribute));
        }
    }
    let mut search = Search(None);
    search.visit_block(block);
    search.0
}
