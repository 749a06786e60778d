//! Makes a `mul_add` of each sum that has a product which `resolve/terms.rs` has marked.

use crate::rust::builtin::builtin;
use crate::rust::ir::{self, Action, At, Expr, Function, Kind, Operator};

pub(super) fn products(function: &mut Function) {
    ir::visit(&mut function.body, &mut |statement| {
        // The GPU's atomic addition takes a finished term, and is far quicker than a loop.
        if let Action::AtomicUpdate { new, .. } = &mut statement.action
            && new.parts.iter().any(|part| part.kind == Kind::Old)
        {
            new.parts.iter_mut().for_each(unmark);
        }
        statement.action.exprs_mut().into_iter().for_each(|expr| fuse(expr, &statement.at));
    });
}

fn unmark(expr: &mut Expr) {
    if expr.is_fusable() {
        expr.kind = Kind::Operation(Operator::Mul, None);
    }
}

fn negate(expr: &mut Expr) {
    *expr = Expr::operation(Operator::Neg, vec![std::mem::replace(expr, Expr::unit())]);
}

fn fuse(expr: &mut Expr, at: &At) {
    if let Kind::Operation(operator @ (Operator::Add | Operator::Sub), _) = expr.kind
        && let Some(side) = expr.parts.iter().position(Expr::is_fusable)
    {
        let mut arguments = expr.parts.remove(side).parts;
        arguments.append(&mut expr.parts);
        if operator == Operator::Sub {
            negate(&mut arguments[if side == 0 { 2 } else { 0 }]);
        }
        *expr = Expr::builtin(builtin("floats", "mul_add").giving(expr.ty.clone()), at, arguments);
    }
    // Of two products, the second is rounded.
    unmark(expr);
    expr.parts.iter_mut().for_each(|part| fuse(part, at));
}
