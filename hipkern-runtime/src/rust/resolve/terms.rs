//! Marks the products that `contract` fuses: those that are written as a term of a sum.
//!
//! It goes by the tree, so the rule does not depend on what has needed a temporary, or has been inlined.
//! `rewrite/fuse.rs` does the fusing, once it is known which assignments are atomic.

use hipkern_source::tree::{self, Kind as Node};

use super::{Resolver, Step, fold};
use crate::abi::{Scalar, Ty};
use crate::rust::ir::{At, Expr, Kind, Operator};

fn is_written_as_product(expr: &tree::Expr) -> bool {
    match &expr.kind {
        Node::Typed { inner, .. } => is_written_as_product(inner),
        Node::Operation { operator: Operator::Neg, operands, .. } => is_written_as_product(&operands[0]),
        Node::Operation { operator, .. } => *operator == Operator::Mul,
        _ => false,
    }
}

/// The factors of `value`, unless it has become a constant or a call. The first takes the sign of a negation.
fn factors(value: &Expr) -> Option<[Expr; 2]> {
    match value.kind {
        Kind::Operation(Operator::Mul, _) => value.parts.clone().try_into().ok(),
        Kind::Operation(Operator::Neg, _) => {
            let [first, second] = factors(&value.parts[0])?;
            Some([fold::scalar(Expr::operation(Operator::Neg, vec![first])), second])
        }
        _ => None,
    }
}

fn marked(value: Expr, at: &At) -> Expr {
    let is_real = matches!(value.ty.scalar(), Some(Scalar::F32 | Scalar::F64));
    match is_real.then(|| factors(&value)).flatten() {
        Some(factors) => Expr::fusable(factors, at),
        None => value,
    }
}

impl Resolver<'_, '_> {
    /// Whether the operands of `operator` are to be read by [`term`](Self::term).
    pub(super) fn fuses(&self, operator: Operator) -> bool {
        self.builder.contracts && matches!(operator, Operator::Add | Operator::Sub)
    }

    /// As [`value_as`](Self::value_as), for an operand of a sum.
    pub(super) fn term(&mut self, expr: &tree::Expr, ty: &Ty) -> Step<Expr> {
        let value = self.value_as(expr, ty)?;
        Ok(if is_written_as_product(expr) { marked(value, &self.at(expr.at)) } else { value })
    }

    /// Both operands of a sum, from left to right.
    pub(super) fn terms(&mut self, operands: &[tree::Expr], types: &[Ty]) -> Step<Vec<Expr>> {
        let mut left = self.term(&operands[0], &types[0])?;
        let right = self.behind(|this| this.keep(&mut left), |this| this.term(&operands[1], &types[1]))?;
        Ok(vec![left, right])
    }
}
