//! The elements and the methods of tensors. The host has made sure that indices within the shape stay inside the slice.

use super::super::{Resolver, Step, fold};
use super::{Call, Expansion, expansion};
use crate::abi::Ty;
use crate::rust::builtin::{Role, builtin};
use crate::rust::ir::{Expr, Kind, Operator, types};

pub(crate) const SHAPE: Expansion = expansion(|this, call| Ok(Parts::of(this, call).shape));
pub(crate) const STRIDES: Expansion = expansion(|this, call| Ok(Parts::of(this, call).strides));
pub(crate) const LEN: Expansion = expansion(|this, call| Ok(Parts::of(this, call).len()));
pub(crate) const IS_EMPTY: Expansion =
    expansion(|this, call| Ok(Expr::operation(Operator::Eq, vec![Parts::of(this, call).len(), Expr::usize(0)])));
/// It gives a place.
pub(crate) const ELEMENT: Expansion = expansion(element);
pub(crate) const ROW: Expansion = expansion(|this, call| {
    let row = builtin("tensors", "row").checked().giving(call.result.clone());
    let mut parts = Parts::of(this, call);
    let index = parts.rest.remove(0);
    let start = Expr::operation(Operator::Mul, vec![parts.within(this, 0, index), along(&parts.strides, 0)]);
    Ok(Expr::builtin(row, &this.here, vec![parts.data, start, along(&parts.shape, 1), along(&parts.strides, 1)]))
});
pub(crate) const AT: Expansion = expansion(|this, call| {
    let result = call.result.clone();
    let mut parts = Parts::of(this, call);
    let index = parts.rest.remove(0);
    let mut start = Expr::operation(Operator::Mul, vec![parts.within(this, 0, index), along(&parts.strides, 0)]);
    this.copy(&mut start);
    let rest = |sizes: &Expr| {
        let ty = Ty::Array(Box::new(types::USIZE), parts.axes() - 1);
        Expr::new(ty, Kind::Make, (1..parts.axes()).map(|axis| along(sizes, axis)).collect())
    };
    let shifted = builtin("tensors", "shifted").giving(parts.data.ty.clone());
    let data = Expr::builtin(shifted, &this.here, vec![parts.data.clone(), start]);
    Ok(Expr::new(result, Kind::Make, vec![data, rest(&parts.shape), rest(&parts.strides)]))
});

/// The members of the tensor that a call's first argument refers to, and its other arguments.
struct Parts {
    data: Expr,
    shape: Expr,
    strides: Expr,
    rest: Vec<Expr>,
}

fn along(sizes: &Expr, axis: usize) -> Expr {
    fold::element(sizes.clone(), Expr::usize(axis), None)
}

impl Parts {
    fn of(resolver: &mut Resolver, mut call: Call) -> Self {
        let mut reference = call.arguments.remove(0);
        // It is read several times.
        if reference.can_fail() {
            resolver.keep(&mut reference);
        }
        let tensor = match reference.kind {
            Kind::Borrow => reference.parts.remove(0),
            _ => fold::deref_all(reference),
        };
        let [data, shape, strides] = [0, 1, 2].map(|index| fold::member(tensor.clone(), index));
        Self { data, shape, strides, rest: call.arguments }
    }

    fn axes(&self) -> usize {
        if let Ty::Array(_, count) = self.shape.ty { count } else { 0 }
    }

    fn len(&self) -> Expr {
        let times =
            |product: Expr, axis: usize| Expr::operation(Operator::Mul, vec![product, along(&self.shape, axis)]);
        (1..self.axes()).fold(along(&self.shape, 0), times)
    }

    /// `index`, checked against `axis`.
    fn within(&self, resolver: &Resolver, axis: usize, index: Expr) -> Expr {
        let within = builtin("tensors", "within").numbered(axis).checked().exact().giving(types::USIZE);
        Expr::builtin(within, &resolver.here, vec![index, along(&self.shape, axis)])
    }
}

fn element(this: &mut Resolver, call: Call) -> Step<Expr> {
    let mut parts = Parts::of(this, call);
    let mut index = parts.rest.remove(0);
    // Apart, they show the analysis which of them is a thread's own.
    let indices = match (&index.kind, &index.ty) {
        (Kind::Make, _) => index.parts,
        (_, Ty::Array(_, count)) => {
            let axes = 0..*count;
            this.keep(&mut index);
            axes.map(|axis| along(&index, axis)).collect()
        }
        _ => vec![index],
    };
    let len = builtin("slices", "len").role(Role::Measures).giving(types::USIZE);
    let mut arguments = vec![Expr::builtin(len, &this.here, vec![parts.data.clone()])];
    for (axis, index) in indices.into_iter().enumerate() {
        arguments.extend([parts.within(this, axis, index), along(&parts.strides, axis)]);
    }
    let offset = Expr::builtin(builtin("tensors", "offset").exact().giving(types::USIZE), &this.here, arguments);
    Ok(fold::element(fold::deref(parts.data), offset, None))
}
