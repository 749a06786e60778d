//! Compares values part by part, as the standard library and its `derive`s do.

use hipkern_source::tree::Unroll;

use super::variants::{Variant, none, some};
use super::{Resolver, Step, fold};
use crate::abi::{Scalar, Ty};
use crate::rust::builtin::{Role, builtin};
use crate::rust::ir::{Action, Expr, Kind, Label, Operator, types};

pub(super) const ORDERING: Ty = Ty::Enum("Ordering", Scalar::I32);

/// `Less`, `Equal` or `Greater`, by its sign.
pub(super) fn ordering(sign: i8) -> Expr {
    Expr::constant(ORDERING, [sign as u128])
}

pub(super) fn test(operator: Operator, left: Expr, right: Expr) -> Expr {
    fold::scalar(Expr::operation(operator, vec![left, right]))
}

/// What is done with the first two numbers that are not equal.
type Decide<'a, 'b, 'c> = &'c mut dyn FnMut(&mut Resolver<'a, 'b>, Expr, Expr) -> Step<()>;

impl<'a, 'b> Resolver<'a, 'b> {
    /// That of the array or the slice at `place`.
    pub(super) fn length(&self, place: &Expr) -> Expr {
        if let Ty::Array(_, count) = place.ty {
            return Expr::usize(count);
        }
        let len = builtin("slices", "len").giving(types::USIZE).role(Role::Measures);
        let all = Expr::new(types::reference(place.ty.clone(), false), Kind::Borrow, vec![place.clone()]);
        Expr::builtin(len, &self.here, vec![all])
    }

    pub(super) fn compare(&mut self, operator: Operator, operands: Vec<Expr>) -> Step<Expr> {
        let operands = Vec::from_iter(operands.into_iter().map(fold::deref_all));
        if operands[0].ty.scalar().is_some() {
            return Ok(fold::scalar(Expr::operation(operator, operands)));
        }
        let if_equal = Expr::truth(matches!(operator, Operator::Eq | Operator::Le | Operator::Ge));
        self.by_first_difference(operands, if_equal, &mut |_, left, right| Ok(test(operator, left, right)))
    }

    /// `partial_cmp`.
    pub(super) fn partial_order(&mut self, operands: Vec<Expr>) -> Step<Expr> {
        let ty = &types::option(ORDERING);
        self.by_first_difference(operands, some(ordering(0)), &mut |this, left, right| {
            let result = this.state(none(ty));
            for (operator, sign) in [(Operator::Lt, -1), (Operator::Gt, 1)] {
                this.when(test(operator, left.clone(), right.clone()), &mut |this| {
                    this.set(&result, some(ordering(sign)))
                })?;
            }
            Ok(result)
        })
    }

    /// `cmp`.
    pub(super) fn order(&mut self, operands: Vec<Expr>) -> Step<Expr> {
        self.by_first_difference(operands, ordering(0), &mut |this, left, right| {
            let result = this.state(ordering(1));
            this.when(test(Operator::Lt, left, right), &mut |this| this.set(&result, ordering(-1)))?;
            Ok(result)
        })
    }

    /// What `decide` makes of the first two numbers in `operands` that are not equal, or else `if_equal`.
    fn by_first_difference(
        &mut self,
        operands: Vec<Expr>,
        if_equal: Expr,
        decide: &mut dyn FnMut(&mut Self, Expr, Expr) -> Step<Expr>,
    ) -> Step<Expr> {
        let mut places = Vec::from_iter(operands.into_iter().map(fold::deref_all));
        places.iter_mut().for_each(|place| self.pin(place));
        let result = self.state(if_equal);
        self.labelled(&mut |this, done: Label| {
            this.differences(places[0].clone(), places[1].clone(), &mut |this, left, right| {
                let value = decide(this, left, right)?;
                this.set(&result, value)?;
                this.break_out(done)
            })
        })?;
        Ok(result)
    }

    fn differences(&mut self, left: Expr, right: Expr, decide: Decide<'a, 'b, '_>) -> Step<()> {
        let left = fold::deref_all(left);
        let right = fold::deref_all(right);
        if left.ty.scalar().is_some() {
            return self.when(test(Operator::Ne, left.clone(), right.clone()), &mut |this| {
                decide(this, left.clone(), right.clone())
            });
        }
        if types::element(&left.ty).is_some() {
            let lengths = vec![self.length(&left), self.length(&right)];
            let least = Expr::builtin(builtin("integers", "min").giving(types::USIZE), &self.here, lengths.clone());
            self.count_to(least, Unroll::Unstated, &mut |this, index| {
                let [left, right] = [&left, &right].map(|all| fold::element(all.clone(), index.clone(), None));
                this.differences(left, right, decide)
            })?;
            return self.differences(lengths[0].clone(), lengths[1].clone(), decide);
        }
        let variants = Variant::all(&left.ty);
        if variants.len() > 1 {
            self.differences(fold::member(left.clone(), 0), fold::member(right.clone(), 0), decide)?;
        }
        for variant in variants.iter().filter(|variant| !variant.fields.is_empty()) {
            self.when(variant.test(&left), &mut |this| {
                let mut pairs = variant.parts(&left).into_iter().zip(variant.parts(&right));
                pairs.try_for_each(|(left, right)| this.differences(left, right, decide))
            })?;
        }
        Ok(())
    }

    /// The test of a pattern that is `constant`. It makes no statement, since that would run ahead of other tests.
    pub(super) fn matches_constant(&mut self, operator: Operator, place: Expr, constant: Expr) -> Step<Expr> {
        let place = fold::deref_all(place);
        let constant = fold::deref_all(constant);
        let pairs: Vec<(Expr, Expr)>;
        let mut all = Expr::truth(true);
        match &constant.ty {
            ty if ty.scalar().is_some() => return Ok(test(operator, place, constant)),
            Ty::Array(_, count) if place.ty == constant.ty => {
                let element = |all: &Expr, index| fold::element(all.clone(), Expr::usize(index), None);
                pairs = (0..*count).map(|index| (element(&place, index), element(&constant, index))).collect();
            }
            ty => {
                let own = Variant::all(ty).into_iter().find(|variant| variant.test(&constant).bits() == Some(1));
                let why = "a constant with a slice cannot be a pattern; compare in a guard";
                let variant = own.filter(|_| types::element(ty).is_none()).ok_or_else(|| self.here.refuse(why))?;
                all = variant.test(&place);
                pairs = variant.parts(&place).into_iter().zip(variant.parts(&constant)).collect();
            }
        }
        pairs
            .into_iter()
            .try_fold(all, |all, (own, part)| Ok(fold::lazy(true, all, self.matches_constant(operator, own, part)?)))
    }

    /// Assigns to a variable of ours.
    pub(super) fn set(&mut self, place: &Expr, value: Expr) -> Step<()> {
        if types::holds_callable(&value.ty) || value.ty != place.ty {
            return Err(self.here.refuse(super::closures::ASSIGNED).into());
        }
        self.emit(Action::Assign(place.clone(), value));
        Ok(())
    }

    /// Writes a loop over `0..end`.
    pub(super) fn count_to(
        &mut self,
        end: Expr,
        unroll: Unroll,
        write: &mut dyn FnMut(&mut Self, Expr) -> Step<()>,
    ) -> Step<()> {
        let index = self.function.temporary(types::USIZE);
        let range = Expr::new(Ty::Library("range", vec![types::USIZE]), Kind::Make, vec![Expr::usize(0), end]);
        self.rounds(unroll, Some((index, range)), &mut |this, _| write(this, this.function.read(index)))
    }
}
