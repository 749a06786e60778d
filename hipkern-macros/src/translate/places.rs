//! Places: variables, fields, elements, and what references lead to.

use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, UnOp};

use super::expressions::member_name;
use super::output::{Piece, Translator, bare};
use super::syntax::{self, inner};

/// How long a value must last when a place starts from one, as in `make().x`.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Root {
    /// The place is only read, at once.
    Value,
    /// To the end of the statement.
    Statement,
    /// Behind a `&`, for which Rust may keep it beyond its block.
    Shared,
    /// The same behind a `&mut`.
    Mutable,
}

impl Translator<'_> {
    pub fn place(&mut self, expression: &Expr, root: Root) -> Piece {
        match inner(expression) {
            Expr::Field(field) => {
                let (base, member) = (self.place(&field.base, root), &field.member);
                let slot = self.slot(member.span());
                let rust = slot.place(base.rust);
                Piece { cpp: slot.hole("field", &[&base.cpp, &member_name(member)]), rust: quote!(#rust.#member) }
            }
            Expr::Index(element) => {
                let mut base = match self.is_promotable(&element.expr) && root != Root::Mutable {
                    true => self.constant(&element.expr, "global"),
                    false => self.place(&element.expr, if root == Root::Value { Root::Statement } else { root }),
                };
                if !self.is_variable(&element.expr) && self.must_precede(&element.expr, &[&element.index]) {
                    base.cpp = self.pin(&base.cpp);
                }
                let (index, span) = (self.value(&element.index), element.span());
                let slot = self.pair(span, quote_spanned!(span=> index));
                let (rust, position) = (slot.place(base.rust), slot.second(index.rust));
                // With the span of the body's own, an error here is the same error, which rustc prints once.
                let brackets = quote_spanned!(element.bracket_token.span.join()=> [#position]);
                let ahead = self.check_ahead(element, &slot).unwrap_or_default();
                Piece { cpp: slot.hole("index", &[&base.cpp, &index.cpp, &ahead]), rust: quote!(#rust #brackets) }
            }
            Expr::Unary(syn::ExprUnary { op: op @ UnOp::Deref(_), expr, .. }) => {
                let (reference, slot) = (self.value(expr), self.slot(op.span()));
                let rust = slot.value(reference.rust);
                Piece { cpp: slot.hole("deref", &[&reference.cpp]), rust: quote!((#op #rust)) }
            }
            value if root == Root::Value || self.is_variable(value) => self.value(value),
            value => self.materialise(value, root),
        }
    }

    /// Gives a value that is not a place one.
    fn materialise(&mut self, expression: &Expr, root: Root) -> Piece {
        if root == Root::Shared && self.is_promotable(expression) {
            return self.constant(expression, "global");
        }
        let Piece { cpp, rust } = self.value(expression);
        if root == Root::Statement {
            // A constant may be a large table, which must not be copied.
            let cpp = if matches!(expression, Expr::Path(_)) { self.pin(&cpp) } else { self.keep(&cpp) };
            return Piece { cpp, rust };
        }
        let (slot, name) = (self.slot(expression.span()), self.fresh("borrowed"));
        self.prologue.push(format!("{} {} {name};", self.here, slot.hole("type", &[])));
        self.line(format!("{name} = {};", bare(&cpp)));
        Piece { cpp: name, rust: slot.value(rust) }
    }

    pub fn reference(&mut self, reference: &syn::ExprReference) -> Piece {
        let mutability = reference.mutability;
        let (root, what) = if mutability.is_some() { (Root::Mutable, "borrow_mut") } else { (Root::Shared, "borrow") };
        let (place, slot) = (self.place(&reference.expr, root), self.slot(reference.span()));
        let rust = slot.place(place.rust);
        Piece { cpp: slot.hole(what, &[&place.cpp]), rust: quote_spanned!(reference.span()=> (&#mutability #rust)) }
    }

    /// Whether it is a constant expression, a reference to which Rust lets outlive the function.
    fn is_promotable(&self, expression: &Expr) -> bool {
        let all =
            |mut parts: &mut dyn Iterator<Item = &Expr>| Iterator::all(&mut parts, |part| self.is_promotable(part));
        match inner(expression) {
            Expr::Lit(_) | Expr::Const(_) => true,
            Expr::Path(_) => !self.is_variable(expression),
            Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && self.is_promotable(&unary.expr),
            Expr::Binary(binary) => {
                !syntax::is_assignment(&binary.op) && all(&mut [&*binary.left, &*binary.right].into_iter())
            }
            Expr::Cast(syn::ExprCast { expr, .. }) | Expr::Repeat(syn::ExprRepeat { expr, .. }) => {
                self.is_promotable(expr)
            }
            Expr::Reference(reference) => reference.mutability.is_none() && self.is_promotable(&reference.expr),
            Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
                all(&mut elems.iter())
            }
            Expr::Call(call) => syntax::is_constructor(call) && all(&mut call.args.iter()),
            Expr::Struct(literal) => {
                all(&mut literal.fields.iter().map(|field| &field.expr).chain(literal.rest.as_deref()))
            }
            _ => false,
        }
    }
}
