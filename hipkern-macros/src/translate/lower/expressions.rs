//! Expressions that give a value or a place.

use hipkern_source::tree::{Expr, Form, Kind, Literal, Operator, Target};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{BinOp, Lit, UnOp};

use super::Lowering;
use crate::translate::syntax::{self, inner, member_name};

/// The operator of `op`, and whether that assigns.
fn operator(op: &BinOp) -> Option<(Operator, bool)> {
    let symbol = op.to_token_stream().to_string();
    let find = |symbol: &str| Operator::ALL.into_iter().find(|(_, own)| *own == symbol).map(|(operator, _)| operator);
    find(&symbol).map(|operator| (operator, false)).or_else(|| Some((find(symbol.strip_suffix('=')?)?, true)))
}

/// The value of a number or a `bool`. A negative literal is one unit.
pub(super) fn literal(expression: &syn::Expr) -> Option<Literal> {
    let number = |literal: &Lit| match literal {
        Lit::Int(number) => Some(number.base10_digits().to_owned()),
        Lit::Float(number) => Some(number.base10_digits().to_owned()),
        Lit::Byte(byte) => Some(byte.value().to_string()),
        _ => None,
    };
    let text = match inner(expression) {
        syn::Expr::Lit(syn::ExprLit { lit: Lit::Bool(truth), .. }) => {
            return Some(Literal::Bool { value: truth.value });
        }
        syn::Expr::Lit(literal) => number(&literal.lit)?,
        syn::Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => match inner(expr) {
            syn::Expr::Lit(literal) => format!("-{}", number(&literal.lit).filter(|text| !text.starts_with('-'))?),
            _ => return None,
        },
        _ => return None,
    };
    Some(Literal::Number { text })
}

/// Whether evaluating it does nothing but read, so that its order among others cannot matter.
fn only_reads(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Literal { .. } | Kind::Constant { .. } | Kind::Variable { .. } | Kind::Namesake { .. } => true,
        Kind::Field { base: part, .. } | Kind::Deref { reference: part } | Kind::Cast { operand: part, .. } => {
            only_reads(part)
        }
        Kind::Index { base, index, .. } => only_reads(base) && only_reads(index),
        _ => false,
    }
}

/// How often `value` names `target`, or the parts of that if it is a tuple.
fn rereads(target: &syn::Expr, value: &syn::Expr) -> u32 {
    match inner(target) {
        syn::Expr::Tuple(tuple) => tuple.elems.iter().map(|part| rereads(part, value)).sum(),
        _ => syntax::count_in(target, value),
    }
}

impl Lowering<'_> {
    /// `expression`, where what it stands in does not give its type.
    pub(super) fn typed(&mut self, expression: &syn::Expr) -> Expr {
        let inner = self.expr(expression);
        if !inner.kind.is_statement() && !matches!(inner.kind, Kind::Literal { .. }) {
            return inner;
        }
        Expr { at: inner.at, kind: Kind::Typed { inner: Box::new(inner), ty: self.hole() } }
    }

    pub(super) fn boxed(&mut self, expression: &syn::Expr) -> Box<Expr> {
        Box::new(self.expr(expression))
    }

    pub(super) fn expr(&mut self, expression: &syn::Expr) -> Expr {
        let expression = inner(expression);
        let span = match expression {
            syn::Expr::Binary(binary) => binary.op.span(),
            syn::Expr::Cast(cast) => cast.as_token.span,
            syn::Expr::MethodCall(call) => call.method.span(),
            syn::Expr::Struct(literal) => literal.path.span(),
            syn::Expr::If(branch) => branch.if_token.span,
            syn::Expr::Block(block) => block.block.brace_token.span.open(),
            other => other.span(),
        };
        let kind = match literal(expression) {
            Some(value) => Kind::Literal { value, syntax: self.keep(expression) },
            None => self.kind(expression),
        };
        self.node(span, kind)
    }

    fn kind(&mut self, expression: &syn::Expr) -> Kind {
        match expression {
            syn::Expr::Lit(literal) if matches!(literal.lit, Lit::Str(_) | Lit::CStr(_) | Lit::Char(_)) => {
                self.refuse(literal, "the device has no text; use bytes, such as `b'a'`")
            }
            syn::Expr::Lit(_) | syn::Expr::Const(_) => self.constant(expression),
            syn::Expr::Path(path) => self.variable(path).unwrap_or_else(|| self.named(path)),
            syn::Expr::Field(field) => Kind::Field {
                base: Box::new(self.typed(&field.base)),
                name: member_name(&field.member),
                syntax: self.keep(&field.member),
            },
            syn::Expr::Index(element) => Kind::Index {
                base: Box::new(self.typed(&element.expr)),
                index: self.boxed(&element.index),
                brackets: self.at(element.bracket_token.span.join()),
                hole: self.hole(),
            },
            syn::Expr::Reference(reference) => Kind::Borrow {
                is_mutable: reference.mutability.is_some(),
                place: Box::new(self.typed(&reference.expr)),
            },
            syn::Expr::Unary(unary) => self.unary(unary),
            syn::Expr::Binary(binary) => self.binary(binary),
            syn::Expr::Assign(assignment) => Kind::Assign {
                value: Box::new(self.typed(&assignment.right)),
                equals: self.keep(assignment.eq_token),
                target: self.target(&assignment.left),
                rereads: rereads(&assignment.left, &assignment.right),
            },
            syn::Expr::Cast(cast) => self.cast(cast),
            syn::Expr::Call(call) => self.call(call),
            syn::Expr::MethodCall(call) => self.method(call),
            syn::Expr::Tuple(tuple) => self.make(Form::Tuple, &tuple.elems),
            syn::Expr::Array(array) => self.make(Form::Array, &array.elems),
            syn::Expr::Repeat(repeat) => {
                let count = self.keep(&repeat.len);
                self.make(Form::Repeat { count }, [&*repeat.expr])
            }
            syn::Expr::Range(range) => {
                let form = Form::Range { has_start: range.start.is_some(), limits: self.keep(range.limits) };
                self.make(form, range.start.as_deref().into_iter().chain(range.end.as_deref()))
            }
            syn::Expr::Struct(literal) => {
                let fields = literal.fields.iter().map(|field| self.member(&field.member)).collect();
                let form = Form::Struct { path: self.constructor(&literal.path), fields, function: None };
                self.make(form, literal.fields.iter().map(|field| &field.expr).chain(literal.rest.as_deref()))
            }
            syn::Expr::Try(attempt) => Kind::Try { operand: Box::new(self.typed(&attempt.expr)) },
            syn::Expr::Closure(closure) => self.closure(closure),
            syn::Expr::RawAddr(_) => {
                self.refuse(expression, "a Rust body has no raw pointers; use a reference or a slice")
            }
            _ => self.control(expression),
        }
    }

    pub(super) fn member(&mut self, member: &syn::Member) -> (String, u32) {
        (member_name(member), self.keep(member))
    }

    pub(super) fn constant(&mut self, tokens: impl ToTokens) -> Kind {
        Kind::Constant { syntax: self.keep(tokens), hole: self.hole() }
    }

    pub(super) fn make<'e>(&mut self, form: Form, parts: impl IntoIterator<Item = &'e syn::Expr>) -> Kind {
        Kind::Make { form, parts: parts.into_iter().map(|part| self.expr(part)).collect(), ty: self.hole() }
    }

    fn unary(&mut self, unary: &syn::ExprUnary) -> Kind {
        let operator = match unary.op {
            UnOp::Deref(_) => return Kind::Deref { reference: Box::new(self.typed(&unary.expr)) },
            UnOp::Neg(_) => Operator::Neg,
            _ => Operator::Not,
        };
        Kind::Operation {
            operator,
            syntax: self.keep(unary.op),
            operands: vec![self.expr(&unary.expr)],
            hole: self.hole(),
        }
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> Kind {
        let Some((operator, assigns)) = operator(&binary.op) else {
            let is_and = matches!(binary.op, BinOp::And(_));
            return Kind::Lazy { is_and, left: self.boxed(&binary.left), right: self.boxed(&binary.right) };
        };
        let syntax = self.keep(binary.op);
        if !assigns {
            let operands = vec![self.expr(&binary.left), self.expr(&binary.right)];
            return Kind::Operation { operator, syntax, operands, hole: self.hole() };
        }
        let place = Box::new(self.typed(&binary.left));
        let value = self.boxed(&binary.right);
        let is_variable = matches!(place.kind, Kind::Variable { .. } | Kind::Namesake { .. });
        let has_any_order = is_variable || (only_reads(&place) && only_reads(&value));
        let is_built_in = (!has_any_order).then(|| self.hole());
        Kind::Update { operator, syntax, place, value, hole: self.hole(), is_built_in }
    }

    fn target(&mut self, target: &syn::Expr) -> Target {
        match inner(target) {
            syn::Expr::Infer(_) => Target::Ignored,
            syn::Expr::Tuple(tuple) => {
                Target::Tuple { parts: tuple.elems.iter().map(|part| self.target(part)).collect() }
            }
            syn::Expr::Array(_) | syn::Expr::Struct(_) | syn::Expr::Call(_) | syn::Expr::Range(_) => {
                self.refuse(target, "only a whole tuple can be taken apart by `=`; use `let`");
                Target::Ignored
            }
            place => Target::Place { place: Box::new(self.typed(place)) },
        }
    }

    fn cast(&mut self, cast: &syn::ExprCast) -> Kind {
        // The cast gives the literal its type, which a slot between the two would prevent.
        if syntax::is_literal(&cast.expr) {
            return self.constant(cast);
        }
        if syntax::ends_in_untyped_literal(&cast.expr) {
            let mut operand = inner(&cast.expr).clone();
            let Some(last) = syntax::tail_mut(&mut operand) else {
                return self.refuse(cast, "give the literal a suffix, as in `1i32`");
            };
            *last = syn::Expr::Cast(syn::ExprCast { expr: Box::new(last.clone()), ..cast.clone() });
            return self.kind(&operand);
        }
        Kind::Cast { operand: self.boxed(&cast.expr), ty: self.keep(&cast.ty), hole: self.hole() }
    }
}
