//! Places, and the references that lead to them.

use hipkern_source::tree::{self, Kind as Node};

use super::{Resolver, Step, fold, foreign};
use crate::abi::Ty;
use crate::error::Result;
use crate::rust::function::Callee;
use crate::rust::ir::{Action, At, Expr, Kind, types};

pub(super) const THROUGH_DEREF: &str = "it goes through a `Deref` of yours; name the field instead";

impl Resolver<'_, '_> {
    /// As [`value`](Self::value), where it matters to a user's `IndexMut` whether the place `is_written`.
    pub(super) fn place(&mut self, expr: &tree::Expr, is_written: bool) -> Step<Expr> {
        match &expr.kind {
            Node::Field { base, name, .. } => self.field(base, name, is_written, &self.at(expr.at)),
            Node::Index { base, index, hole, .. } => self.index(base, index, *hole, is_written, &self.at(expr.at)),
            Node::Deref { reference } => match self.place(reference, is_written)? {
                reference @ Expr { ty: Ty::Ref(..), .. } => Ok(fold::deref(reference)),
                _ => Err(self.at(expr.at).refuse(THROUGH_DEREF).into()),
            },
            _ => self.value(expr),
        }
    }

    fn field(&mut self, base: &tree::Expr, name: &str, is_written: bool, at: &At) -> Step<Expr> {
        let base = fold::deref_all(self.place(base, is_written)?);
        match types::members(&base.ty).iter().position(|(own, _)| *own == name) {
            Some(index) => Ok(fold::member(base, index)),
            None => Ok(foreign::column(base, name).ok_or_else(|| at.refuse(THROUGH_DEREF))?),
        }
    }

    fn index(
        &mut self,
        base: &tree::Expr,
        index: &tree::Expr,
        hole: tree::Hole,
        is_written: bool,
        at: &At,
    ) -> Step<Expr> {
        let mut base = fold::deref_all(self.place(base, is_written)?);
        let hole = self.hole(hole);
        let mutating = hole.mutating.filter(|_| is_written).and_then(|callee| callee());
        match mutating.or_else(|| hole.callee.map(|callee| callee())) {
            Some(Callee::Helper(helper)) => {
                let params = &helper.routine.params;
                let receiver = self.borrow_as(base, &params[0], at)?;
                let arguments = self.operands(vec![receiver], [(index, Some(&params[1]))])?;
                return self.call_helper(&helper, arguments, at).map(fold::deref);
            }
            Some(Callee::Expansion(element)) => {
                let receiver = self.borrow(base, false)?;
                let arguments = self.operands(vec![receiver], [(index, Some(&hole.types[1]))])?;
                return self.expand(element, arguments, at);
            }
            _ => {}
        }
        if base.ty.is_foreign() {
            base = self.components(base, is_written, at)?;
        }
        // A table may be large, and must not be copied.
        fold::promote(base.root_mut());
        let ty = &hole.types[1];
        let secure = if types::is_range(ty) { Self::pin_for_call } else { Self::pin };
        let index = self.behind(|this| secure(this, &mut base), |this| this.value_as(index, ty))?;
        Ok(match types::element(&base.ty).ok_or_else(|| at.refuse(THROUGH_DEREF))? {
            element if types::is_range(ty) => {
                Expr::new(Ty::Slice(Box::new(element.clone())), Kind::Part(Some(at.clone())), vec![base, index])
            }
            _ => fold::element(base, index, Some(at.clone())),
        })
    }

    /// Works out now which place it is, and checks that. As in rustc, what is there is read only when it is used.
    pub(super) fn pin(&mut self, place: &mut Expr) {
        match place.kind {
            Kind::Variable(_) | Kind::Constant(_) => {}
            Kind::Field(_) | Kind::Deref => self.pin(&mut place.parts[0]),
            Kind::Element(_) | Kind::Part(_) => {
                self.pin(&mut place.parts[0]);
                self.keep(&mut place.parts[1]);
                if place.is_checked() {
                    self.emit(Action::Evaluate(place.clone()));
                }
                if let Kind::Element(check) = &mut place.kind {
                    *check = None;
                }
            }
            _ => {
                if !fold::promote(place) {
                    self.copy(place);
                }
            }
        }
    }

    /// As [`pin`](Self::pin), where rustc borrows the place for a call, and so reads its reference now too.
    pub(super) fn pin_for_call(&mut self, place: &mut Expr) {
        self.pin(place);
        if let Expr { kind: Kind::Deref, parts, .. } = place.root_mut() {
            self.keep(&mut parts[0]);
        }
    }

    /// Gives `place` memory that lasts as long as Rust's would, if it starts from a value.
    ///
    /// A constant that is only read is static. That is all that rustc promotes, and more.
    pub(super) fn settle(&mut self, place: &mut Expr, is_mutable: bool) {
        let root = place.root_mut();
        if !is_mutable && fold::promote(root) {
            return;
        }
        let variable = match root.kind {
            Kind::Deref => return,
            Kind::Variable(variable) => variable,
            _ => self.copy(root),
        };
        let is_param = self.function.params.contains(&variable);
        let variable = &mut self.function.variables[variable];
        if variable.name.is_none() {
            variable.outlives_block = !is_param;
            variable.is_mutable |= is_mutable;
        }
    }

    pub(super) fn borrow(&mut self, mut place: Expr, is_mutable: bool) -> Result<Expr> {
        let ty = types::reference(place.ty.clone(), is_mutable);
        self.lend(&mut place, is_mutable)?;
        Ok(fold::borrow(place, ty))
    }

    /// As [`settle`](Self::settle), for a reference or an assignment.
    pub(super) fn lend(&mut self, place: &mut Expr, is_mutable: bool) -> Result<()> {
        self.settle(place, is_mutable);
        if is_mutable { self.note_change(place) } else { Ok(()) }
    }

    /// `place`, or what it refers to at any depth, borrowed as a `wanted`.
    pub(super) fn borrow_as(&mut self, mut place: Expr, wanted: &Ty, at: &At) -> Result<Expr> {
        let Ty::Ref(target, is_mutable) = wanted else { return Err(at.refuse(THROUGH_DEREF)) };
        loop {
            match (&place.ty, &**target) {
                (own, target) if types::is_open(target) && types::fits(own, target) => {
                    return self.borrow(place, *is_mutable);
                }
                (own, target) if own == target => break,
                (Ty::Array(own, _), Ty::Slice(element)) if own == element => break,
                (Ty::Ref(..), _) => place = fold::deref(place),
                _ => return Err(at.refuse(THROUGH_DEREF)),
            }
        }
        self.lend(&mut place, *is_mutable)?;
        Ok(fold::borrow(place, wanted.clone()))
    }

    /// `value`, where a `ty` is expected.
    pub(super) fn coerce(&mut self, value: Expr, ty: &Ty, at: &At) -> Result<Expr> {
        match (&value.ty, ty) {
            (Ty::Ref(..), Ty::Ref(..)) if value.ty != *ty && !types::is_open(ty) => {
                self.borrow_as(fold::deref(value), ty, at)
            }
            _ => Ok(value),
        }
    }
}
