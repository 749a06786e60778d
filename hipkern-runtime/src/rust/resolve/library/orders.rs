//! `Ordering`, the methods that give one, and `clone`.

use super::super::comparisons::{ORDERING, ordering, test};
use super::super::{Resolver, Step, fold};
use super::{Call, Expansion, expansion};
use crate::rust::ir::{Expr, Operator};

pub(crate) const CMP: Expansion = expansion(|this, call| this.order(call.arguments));
pub(crate) const PARTIAL_CMP: Expansion = expansion(|this, call| this.partial_order(call.arguments));
pub(crate) const CLONE: Expansion = expansion(|this, mut call| {
    let [reference] = call.values();
    let mut value = fold::deref(reference);
    // A reference to what cannot be cloned is cloned itself.
    if value.ty != call.result && matches!(call.result, crate::abi::Ty::Ref(..)) {
        value = this.borrow_as(value, &call.result, &this.here.clone())?;
    }
    this.copy(&mut value);
    Ok(value)
});

pub(crate) const IS_LT: Expansion = expansion(|_, call| sign(call, Operator::Lt));
pub(crate) const IS_LE: Expansion = expansion(|_, call| sign(call, Operator::Le));
pub(crate) const IS_EQ: Expansion = expansion(|_, call| sign(call, Operator::Eq));
pub(crate) const IS_NE: Expansion = expansion(|_, call| sign(call, Operator::Ne));
pub(crate) const IS_GE: Expansion = expansion(|_, call| sign(call, Operator::Ge));
pub(crate) const IS_GT: Expansion = expansion(|_, call| sign(call, Operator::Gt));
pub(crate) const REVERSE: Expansion =
    expansion(|_, call| Ok(Expr { ty: ORDERING, ..Expr::operation(Operator::Neg, call.arguments) }));
pub(crate) const THEN: Expansion = expansion(|this, call| this.then(call, |_, other| Ok(other.clone())));
pub(crate) const THEN_WITH: Expansion =
    expansion(|this, call| this.then(call, |this, make| this.apply(make, Vec::new())));

fn sign(mut call: Call, operator: Operator) -> Step<Expr> {
    let [order] = call.values();
    Ok(test(operator, order, ordering(0)))
}

impl Resolver<'_, '_> {
    fn then(&mut self, mut call: Call, later: fn(&mut Self, &Expr) -> Step<Expr>) -> Step<Expr> {
        let [order, other] = call.places(self);
        self.when(test(Operator::Eq, order.clone(), ordering(0)), &mut |this| {
            later(this, &other).and_then(|new| this.set(&order, new))
        })?;
        Ok(order)
    }
}
