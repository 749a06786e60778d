//! Assignments. Rust evaluates their right side first, unless the operator is a call.

use hipkern_source::tree::{self, Target};

use super::{Resolver, Step, fold};
use crate::rust::function::Callee;
use crate::rust::ir::{self, Action, At, Expr, Function, Kind, Operator, Sharing, types};

fn is_behind_reference(place: &Expr) -> bool {
    place.root().kind == Kind::Deref
}

/// Whether all that an overloaded `+=` does is to update fields of its receiver, each from the right side alone.
fn is_by_fields(function: &Function) -> bool {
    let reads_receiver = |expr: &Expr| expr.any(&mut |part| part.kind == Kind::Variable(function.params[0]));
    let is_other = |action: &Action| match action {
        Action::Update { place, new, .. } => {
            reads_receiver(new) || place.any(&mut |part| part.parts.iter().skip(1).any(reads_receiver))
        }
        Action::Rewrites { .. } => false,
        other => other.exprs().into_iter().any(reads_receiver),
    };
    function.foreign.is_none() && !ir::any(&function.body, &mut { is_other })
}

impl Resolver<'_, '_> {
    /// The place that is assigned to, after `value` has been evaluated.
    fn destination(&mut self, place: &tree::Expr, value: &mut Expr) -> Step<Expr> {
        let write = |this: &mut Self| {
            let mut place = this.place(place, true)?;
            if !matches!(place.root().kind, Kind::Variable(_)) {
                this.settle(&mut place, true);
            }
            this.note_change(&place)?;
            Ok(place)
        };
        self.behind(|this| this.keep(value), write)
    }

    pub(super) fn assign(&mut self, target: &Target, value: &tree::Expr, rereads: u32) -> Step<()> {
        let mut start = self.out.len();
        let mut value = self.value(value)?;
        if !matches!(target, Target::Place { .. }) {
            self.copy(&mut value);
            start = self.out.len();
        }
        self.assign_to(target, value, rereads, start)
    }

    /// The statements from `start` on are those of this assignment alone.
    fn assign_to(&mut self, target: &Target, mut value: Expr, rereads: u32, start: usize) -> Step<()> {
        let place = match target {
            Target::Ignored => return Ok(()),
            Target::Tuple { parts } => {
                let whole = fold::deref_all(value);
                let mut parts = parts.iter().enumerate();
                return parts.try_for_each(|(index, part)| {
                    self.assign_to(part, fold::member(whole.clone(), index), rereads, self.out.len())
                });
            }
            Target::Place { place } => self.destination(place, &mut value)?,
        };
        let value = self.coerce(value, &place.ty, &self.here.clone())?;
        if types::holds_callable(&place.ty) || value.ty != place.ty {
            return Err(self.here.refuse(super::closures::ASSIGNED).into());
        }
        if rereads > 0 && is_behind_reference(&place) && !types::holds_reference(&place.ty) {
            if let Some(new) = self.as_update(&place, &value, rereads, start) {
                self.emit(Action::Update { place, new, sharing: Sharing::default() });
                return Ok(());
            }
            self.emit(Action::Rewrites { place: place.clone(), sharing: Sharing::default() });
        }
        self.emit(Action::Assign(place, value));
        Ok(())
    }

    pub(super) fn update(
        &mut self,
        operator: Operator,
        [place, value]: [&tree::Expr; 2],
        hole: tree::Hole,
        is_built_in: Option<tree::Hole>,
        at: &At,
    ) -> Step<()> {
        let hole = self.hole(hole);
        let is_sum = self.fuses(operator) && hole.types[0].scalar().is_some();
        let evaluate = |this: &mut Self| match is_sum {
            true => this.term(value, &hole.types[1]),
            false => this.value_as(value, &hole.types[1]),
        };
        let (place, value) = if is_built_in.is_none_or(|hole| self.is_set(hole)) {
            let mut value = evaluate(self)?;
            (self.destination(place, &mut value)?, value)
        } else {
            let mut place = self.place(place, true)?;
            self.settle(&mut place, true);
            let value = self.behind(|this| this.pin_for_call(&mut place), evaluate)?;
            (place, value)
        };
        let helper = match hole.resolve_callee(at)? {
            Callee::Helper(helper) => helper,
            Callee::StandIn(helper, result) => {
                let new = self.stand_in(&helper, &result, vec![place.clone(), value], at)?;
                if is_behind_reference(&place) {
                    self.out.push(Action::Rewrites { place: place.clone(), sharing: Sharing::default() }.at(at));
                }
                self.note_change(&place)?;
                self.emit(Action::Assign(place, new));
                return Ok(());
            }
            _ => {
                self.update_components(operator, place, value, at);
                return Ok(());
            }
        };
        let arguments = vec![self.borrow(place.clone(), true)?, value];
        let call = self.out.len();
        self.call_helper(&helper, arguments, at)?;
        if is_behind_reference(&place)
            && !helper.routine.tracks_caller
            && !self.builder.functions.last().is_some_and(is_by_fields)
        {
            self.out.insert(call, Action::Rewrites { place, sharing: Sharing::default() }.at(at));
        }
        Ok(())
    }
}
