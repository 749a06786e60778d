//! Expressions. Some of them are places.

use std::rc::Rc;

use super::{At, Operator, Var, types};
use crate::abi::{Scalar, Ty};
use crate::rust::builtin::{Builtin, builtin};

/// The name of the builtin that stands for a [fusable](Expr::fusable) product. None is left to be printed.
const FUSABLE: &str = "fusable_product";

#[derive(Clone, Debug, PartialEq)]
pub(in crate::rust) struct Expr {
    pub ty: Ty,
    pub kind: Kind,
    pub parts: Vec<Expr>,
}

/// An [`At`] is the site of a check.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::rust) enum Kind {
    /// The words of a [`Constant`](crate::abi::Constant).
    Constant(Rc<[u128]>),
    Variable(Var),
    /// What the place of an update held.
    Old,
    /// The member with this index among [`types::members`].
    Field(usize),
    /// Of an array or a slice, at an index.
    Element(Option<At>),
    /// Of the same, at a range.
    Part(Option<At>),
    Deref,
    /// Its type says whether it is mutable, and whether an array becomes a slice.
    Borrow,
    /// On numbers. A division's check is of its divisor, and any other's of overflow.
    Operation(Operator, Option<At>),
    And,
    Or,
    Cast,
    /// A value with these elements or members. An `Option` is a `Some`.
    Make,
    /// Stands for a member that is never read, such as the field of another variant.
    Unused,
    Repeat,
    Builtin(Rc<Builtin>, At),
}

impl Expr {
    /// For what a loop runs over: the iterator or the array that has just as many items, with its adapters taken off.
    pub fn without_adapters(&self) -> &Self {
        let keeps_all = ["into_iter", "iter", "iter_mut", "copied", "enumerate", "rev"];
        match &self.kind {
            Kind::Builtin(own, _) if keeps_all.contains(&own.name) => self.parts[0].without_adapters(),
            _ => self,
        }
    }

    pub fn new(ty: Ty, kind: Kind, parts: Vec<Self>) -> Self {
        Self { ty, kind, parts }
    }

    pub fn constant(ty: Ty, words: impl Into<Rc<[u128]>>) -> Self {
        Self::new(ty, Kind::Constant(words.into()), Vec::new())
    }

    pub fn usize(value: usize) -> Self {
        Self::number(Scalar::Usize, value as u128)
    }

    pub fn number(of: Scalar, value: u128) -> Self {
        Self::constant(Ty::Scalar(of), [value])
    }

    pub fn truth(value: bool) -> Self {
        Self::number(Scalar::Bool, value.into())
    }

    pub fn unit() -> Self {
        Self::constant(types::UNIT, [])
    }

    pub fn unused(ty: Ty) -> Self {
        Self::new(ty, Kind::Unused, Vec::new())
    }

    pub fn tuple(parts: Vec<Self>) -> Self {
        Self::new(Ty::Library("tuple", parts.iter().map(|part| part.ty.clone()).collect()), Kind::Make, parts)
    }

    /// It wraps.
    pub fn operation(operator: Operator, parts: Vec<Self>) -> Self {
        let ty = if operator.is_comparison() { types::BOOL } else { parts[0].ty.clone() };
        Self::new(ty, Kind::Operation(operator, None), parts)
    }

    pub fn builtin(builtin: Builtin, at: &At, arguments: Vec<Self>) -> Self {
        Self::new(builtin.result.clone(), Kind::Builtin(Rc::new(builtin), at.clone()), arguments)
    }

    /// A product that the sum around it may fuse.
    pub fn fusable(factors: [Self; 2], at: &At) -> Self {
        let product = builtin("floats", FUSABLE).multiplies().giving(factors[0].ty.clone());
        Self::builtin(product, at, factors.into())
    }

    pub fn is_fusable(&self) -> bool {
        matches!(&self.kind, Kind::Builtin(own, _) if own.name == FUSABLE)
    }

    /// The bits of a constant number or `bool`.
    pub fn bits(&self) -> Option<u128> {
        match &self.kind {
            Kind::Constant(words) if self.ty.scalar().is_some() => Some(words[0]),
            _ => None,
        }
    }

    /// Whether `test` holds for it, or for any part of it.
    pub fn any(&self, test: &mut dyn FnMut(&Self) -> bool) -> bool {
        test(self) || self.parts.iter().any(|part| part.any(test))
    }

    /// Whether it has a check of its own.
    pub fn is_checked(&self) -> bool {
        match &self.kind {
            Kind::Element(check) | Kind::Part(check) | Kind::Operation(_, check) => check.is_some(),
            Kind::Builtin(builtin, _) => builtin.is_checked,
            _ => false,
        }
    }

    pub fn can_fail(&self) -> bool {
        self.any(&mut Self::is_checked)
    }

    /// What it is a field, an element or a part of, at any depth.
    pub fn root(&self) -> &Self {
        match self.kind {
            Kind::Field(_) | Kind::Element(_) | Kind::Part(_) => self.parts[0].root(),
            _ => self,
        }
    }

    /// The variable that is its [`root`](Self::root).
    pub fn variable(&self) -> Option<Var> {
        if let Kind::Variable(variable) = self.root().kind { Some(variable) } else { None }
    }

    pub fn root_mut(&mut self) -> &mut Self {
        match self.kind {
            Kind::Field(_) | Kind::Element(_) | Kind::Part(_) => self.parts[0].root_mut(),
            _ => self,
        }
    }
}
