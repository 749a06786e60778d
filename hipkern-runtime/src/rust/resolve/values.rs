//! Expressions that give a value.

use hipkern_source::tree::{self, Form, Kind as Node};

use super::{Resolver, Step, Stop, fold};
use crate::abi::Ty;
use crate::rust::function::Callee;
use crate::rust::ir::{Action, At, Expr, Kind, Operator, types};

impl Resolver<'_, '_> {
    /// Writes the statements that `expr` needs. What remains to evaluate is the result, which may be a place.
    pub(super) fn value(&mut self, expr: &tree::Expr) -> Step<Expr> {
        match &expr.kind {
            Node::Typed { inner, ty } => self.value_as(inner, self.ty(*ty)),
            Node::Constant { hole, .. } => {
                let hole = self.hole(*hole);
                Ok(fold::from_host(hole, &self.at(expr.at))?)
            }
            Node::Named { hole, .. } => self.named(*hole, &self.at(expr.at)),
            Node::Closure { index } => self.closure(*index),
            Node::Apply { callee, arguments } => self.call_value(callee, arguments, &self.at(expr.at)),
            Node::Variable { variable, .. } => self.variable(*variable),
            Node::Namesake { hole, .. } => self.variable(self.hole(*hole).constant[0] as tree::Variable),
            Node::Field { .. } | Node::Index { .. } | Node::Deref { .. } => self.place(expr, false),
            Node::Borrow { is_mutable, place } => {
                self.place(place, *is_mutable).and_then(|place| Ok(self.borrow(place, *is_mutable)?))
            }
            Node::Operation { operator, operands, hole, .. } => {
                self.operation(*operator, operands, *hole, &self.at(expr.at))
            }
            Node::Lazy { is_and, left, right } => self.lazy(*is_and, left, right),
            Node::Cast { operand, hole, .. } => self.cast(operand, *hole),
            Node::Call { arguments, hole, .. } => self.call(None, arguments, *hole, &self.at(expr.at)),
            Node::Method { receiver, arguments, hole, is_concrete, .. } => {
                let is_concrete = is_concrete.is_none_or(|hole| self.is_set(hole));
                self.call(Some((receiver, is_concrete)), arguments, *hole, &self.at(expr.at))
            }
            Node::Make { form, parts, ty } => self.make(form, parts, self.ty(*ty), &self.at(expr.at)),
            Node::Try { operand } => self.attempt(operand, &self.at(expr.at)),
            _ => unreachable!("the macro gives a literal or a statement its type"),
        }
    }

    /// As [`value`](Self::value), where a `ty` is expected.
    pub(super) fn value_as(&mut self, expr: &tree::Expr, ty: &Ty) -> Step<Expr> {
        if let Node::Literal { value, .. } = &expr.kind {
            return Ok(fold::literal(value, ty));
        } else if !expr.kind.is_statement() {
            let value = self.value(expr)?;
            return Ok(self.coerce(value, ty, &self.at(expr.at))?);
        }
        match &expr.kind {
            Node::Block { label: None, block } => self.block_as(block, ty),
            _ => self.delivered(ty, |this, dest| this.evaluate(expr, dest)),
        }
    }

    /// The value of a block, which is no place.
    pub(super) fn block_as(&mut self, block: &tree::Block, ty: &Ty) -> Step<Expr> {
        self.statements(block)?;
        let mut value = block.tail.as_ref().map_or(Ok(Expr::unit()), |tail| self.value_as(tail, ty))?;
        if !matches!(value.kind, Kind::Constant(_)) {
            self.copy(&mut value);
        }
        Ok(value)
    }

    fn variable(&mut self, variable: tree::Variable) -> Step<Expr> {
        // Its `let` is left out only if nothing gets beyond that.
        self.frame.variables.get(&variable).cloned().ok_or(Stop::Left)
    }

    /// Adds values to `all`, each with the type that is expected of it. Rust evaluates them from left to right.
    pub(super) fn operands<'e>(
        &mut self,
        mut all: Vec<Expr>,
        more: impl IntoIterator<Item = (&'e tree::Expr, Option<&'e Ty>)>,
    ) -> Step<Vec<Expr>> {
        let mut kept = 0;
        for (expr, ty) in more {
            let keep = |this: &mut Self| {
                all[kept..].iter_mut().for_each(|earlier| this.keep(earlier));
                kept = all.len();
            };
            let value = self.behind(keep, |this| match ty {
                Some(ty) => this.value_as(expr, ty),
                None => this.value(expr),
            })?;
            all.push(value);
        }
        Ok(all)
    }

    /// One of the language's own operators, with the check that rustc gives it.
    pub(super) fn primitive(&mut self, operator: Operator, operands: Vec<Expr>, at: &At) -> Expr {
        let mut expr = Expr::operation(operator, operands.into_iter().map(fold::deref_all).collect());
        let integer = expr.parts[0].ty.scalar().filter(|of| of.is_signed() || of.is_unsigned());
        let right = expr.parts.get(1).and_then(Expr::bits);
        let is_checked = integer.is_some_and(|of| match operator {
            Operator::Div | Operator::Rem => right.is_none_or(|divisor| divisor == 0 || divisor == u128::MAX),
            Operator::Add | Operator::Sub | Operator::Mul | Operator::Neg => self.frame.source.profile.checks_overflow,
            Operator::Shl | Operator::Shr => {
                self.frame.source.profile.checks_overflow && right.is_none_or(|by| by >= 8 * of.size() as u128)
            }
            _ => false,
        });
        expr.kind = Kind::Operation(operator, is_checked.then(|| at.clone()));
        fold::scalar(expr)
    }

    fn cast(&mut self, operand: &tree::Expr, hole: tree::Hole) -> Step<Expr> {
        let types = &self.hole(hole).types;
        let operand = self.value_as(operand, &types[0])?;
        Ok(fold::scalar(Expr::new(types[1].clone(), Kind::Cast, vec![operand])))
    }

    fn lazy(&mut self, is_and: bool, left: &tree::Expr, right: &tree::Expr) -> Step<Expr> {
        let mut left = self.value_as(left, &types::BOOL)?;
        if left.bits() == Some((!is_and).into()) {
            return Ok(left);
        }
        let mut value = None;
        let (mut inside, _) =
            self.nested(|this| this.value_as(right, &types::BOOL).map(|right| value = Some(right)))?;
        if let Some(right) = value.take_if(|_| inside.is_empty()) {
            return Ok(fold::lazy(is_and, left, right));
        }
        self.copy(&mut left);
        inside.extend(value.map(|right| Action::Assign(left.clone(), right).at(&self.here)));
        let (then, otherwise) = if is_and { (inside, Vec::new()) } else { (Vec::new(), inside) };
        self.emit(Action::branch(left.clone(), then, otherwise));
        Ok(left)
    }

    fn make(&mut self, form: &Form, parts: &[tree::Expr], ty: &Ty, at: &At) -> Step<Expr> {
        if let Form::Struct { path, fields, function } = form {
            let is_helper = |hole: &tree::Hole| {
                self.hole(*hole).callee.is_some_and(|callee| !matches!(callee(), Callee::Primitive))
            };
            return match function.filter(is_helper) {
                Some(hole) => self.call(None, parts, hole, at),
                None => self.construct(path, fields, parts, ty, at),
            };
        }
        let members = types::members(ty);
        let expected = |index: usize| types::element(ty).or_else(|| Some(&members[index].1));
        let values =
            self.operands(Vec::new(), parts.iter().enumerate().map(|(index, part)| (part, expected(index))))?;
        if matches!(form, Form::Array) && values.iter().any(|value| value.ty != values[0].ty) {
            return Err(at.refuse(super::closures::MIXED).into());
        }
        let made = fold::make(ty, values);
        Ok(if matches!(form, Form::Repeat { .. }) { Expr { kind: Kind::Repeat, ..made } } else { made })
    }
}
