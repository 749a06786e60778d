//! What can be told from syntax alone.

use std::mem::discriminant;

use hipkern_source::tree::Operator;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Attribute, BinOp, Expr, Ident, Item, Lit, Member, Pat, Stmt, UnOp};

pub const NUMBERS: [&str; 16] = [
    "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "i128", "u128", "isize", "usize", "f16", "bf16", "f32", "f64",
];

/// The standard library's trait of each operator, and its method.
pub const OPERATORS: [(&str, &str, Operator); 13] = [
    ("Add", "add", Operator::Add),
    ("Sub", "sub", Operator::Sub),
    ("Mul", "mul", Operator::Mul),
    ("Div", "div", Operator::Div),
    ("Rem", "rem", Operator::Rem),
    ("BitAnd", "bitand", Operator::BitAnd),
    ("BitOr", "bitor", Operator::BitOr),
    ("BitXor", "bitxor", Operator::BitXor),
    ("Shl", "shl", Operator::Shl),
    ("Shr", "shr", Operator::Shr),
    ("Neg", "neg", Operator::Neg),
    ("Not", "not", Operator::Not),
    ("PartialEq", "eq", Operator::Eq),
];

/// `expression` without parentheses, and the invisible groups that `macro_rules!` puts around it.
pub fn inner(expression: &Expr) -> &Expr {
    match expression {
        Expr::Group(group) => inner(&group.expr),
        Expr::Paren(paren) => inner(&paren.expr),
        expression => expression,
    }
}

/// What the shadow calls `self`, which no `let` can declare.
pub fn this() -> Ident {
    Ident::new("__self", Span::call_site())
}

pub fn is_capitalised(ident: &Ident) -> bool {
    ident.unraw().to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// The enum's path in `core` and the variant, if `path` is written as one of `Option` or `Result`.
pub fn standard_variant(path: &syn::Path) -> Option<(TokenStream, &'static str)> {
    let mut segments = path.segments.iter().rev().map(|segment| &segment.ident);
    let last = segments.next()?;
    let variant = ["Some", "None", "Ok", "Err"].into_iter().find(|variant| last == variant)?;
    let (name, home) = match variant {
        "Some" | "None" => ("Option", quote!(option::Option)),
        _ => ("Result", quote!(result::Result)),
    };
    segments.next().is_none_or(|parent| parent == name).then_some((home, variant))
}

/// The binding that is all of `pattern`, if it has no `ref`.
pub fn plain_binding(pattern: &Pat) -> Option<&syn::PatIdent> {
    match pattern {
        Pat::Ident(binding) if binding.by_ref.is_none() && binding.subpat.is_none() => Some(binding),
        _ => None,
    }
}

/// Whether a body may declare `item`.
pub fn is_allowed(item: &Item) -> bool {
    matches!(item, Item::Const(_) | Item::Use(_) | Item::Type(_))
}

pub fn is_hint(attribute: &Attribute) -> bool {
    attribute.path().is_ident("unroll")
}

/// Whether `condition` is a `let`, or a chain with one.
pub fn has_let(condition: &Expr) -> bool {
    match inner(condition) {
        Expr::Let(_) => true,
        Expr::Binary(binary) => matches!(binary.op, BinOp::And(_)) && (has_let(&binary.left) || has_let(&binary.right)),
        _ => false,
    }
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

/// Whether it is a literal without a suffix, or has the value of one through blocks and negations.
pub fn ends_in_untyped_literal(expression: &Expr) -> bool {
    match inner(expression) {
        Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
            matches!(block.stmts.last(), Some(Stmt::Expr(last, None)) if ends_in_untyped_literal(last))
        }
        Expr::Unary(unary) => ends_in_untyped_literal(&unary.expr),
        Expr::Lit(syn::ExprLit { lit: lit @ (Lit::Int(_) | Lit::Float(_)), .. }) => lit.suffix().is_empty(),
        _ => false,
    }
}

/// The last expression of a block that has no label.
pub fn tail_mut(expression: &mut Expr) -> Option<&mut Expr> {
    let (Expr::Block(syn::ExprBlock { block, label: None, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. })) =
        expression
    else {
        return None;
    };
    match block.stmts.last_mut()? {
        Stmt::Expr(last, None) => Some(last),
        _ => None,
    }
}

/// How often `within` has the element, the field or the dereference `place`, written in the same way.
pub fn count_in(place: &Expr, within: &Expr) -> u32 {
    struct Search<'a>(&'a Expr, String, u32);
    impl Visit<'_> for Search<'_> {
        fn visit_expr(&mut self, expression: &Expr) {
            match discriminant(expression) == discriminant(self.0) && expression.to_token_stream().to_string() == self.1
            {
                true => self.2 += 1,
                false => visit::visit_expr(self, expression),
            }
        }
    }
    let place = inner(place);
    if !matches!(place, Expr::Index(_) | Expr::Field(_) | Expr::Unary(_)) {
        return 0;
    }
    let mut search = Search(place, place.to_token_stream().to_string(), 0);
    search.visit_expr(within);
    search.2
}

/// Whether it has a `return`, a `?`, a `break` or a `continue`, outside its closures.
pub fn can_leave(expression: &Expr) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_expr(&mut self, expression: &Expr) {
            match expression {
                Expr::Return(_) | Expr::Try(_) | Expr::Break(_) | Expr::Continue(_) => self.0 = true,
                Expr::Closure(_) => {}
                _ => visit::visit_expr(self, expression),
            }
        }
    }
    let mut search = Search(false);
    search.visit_expr(expression);
    search.0
}

/// The first attribute anywhere in `block` that would change what is compiled.
pub fn find_cfg(block: &syn::Block) -> Option<&Attribute> {
    struct Search<'a>(Option<&'a Attribute>);
    impl<'a> Visit<'a> for Search<'a> {
        fn visit_attribute(&mut self, attribute: &'a Attribute) {
            let is_cfg = attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr");
            self.0 = self.0.or(is_cfg.then_some(attribute));
        }
    }
    let mut search = Search(None);
    search.visit_block(block);
    search.0
}

/// Whether a reference or a lifetime is written in it.
pub fn borrows(ty: &syn::Type) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_lifetime(&mut self, _: &syn::Lifetime) {
            self.0 = true;
        }

        fn visit_type_reference(&mut self, _: &syn::TypeReference) {
            self.0 = true;
        }
    }
    let mut search = Search(false);
    search.visit_type(ty);
    search.0
}
