//! The values of expressions, and the claims that replace their checks.

use super::Prover;
use super::bounds::Path;
use super::statements::Frame;
use super::sums::{Int, width};
use super::value::{MOST_ELEMENTS, Test, Value};
use crate::abi::Ty;
use crate::rust::ir::{At, Expr, Kind, Operator, types};
use crate::rust::proof::{Claim, Node, Operation, Range, Step};

impl Prover<'_> {
    /// It takes the checks out of `expr` that a launch can prove.
    pub(super) fn value(&mut self, expr: &mut Expr, frame: &Frame, path: Path) -> Value {
        let value = self.peek(expr, frame, path);
        self.bounds.fill(value, &expr.ty)
    }

    /// As [`value`](Self::value), with no atoms for what it reads from memory.
    pub(super) fn peek(&mut self, expr: &mut Expr, frame: &Frame, path: Path) -> Value {
        let Expr { ty, kind, parts } = expr;
        match kind {
            Kind::Constant(words) => constant(ty, &mut words.iter().copied()).unwrap_or_default(),
            Kind::Variable(variable) => frame.read(*variable, ty, &self.changes),
            Kind::Old => frame.old.clone(),
            Kind::Field(index) => self.peek(&mut parts[0], frame, path).member(*index),
            Kind::Deref => self.peek(&mut parts[0], frame, path),
            Kind::Borrow => {
                let value = self.peek(&mut parts[0], frame, path);
                match (&*ty, &parts[0].root().kind) {
                    (Ty::Ref(target, _), _) if matches!(**target, Ty::Slice(_)) => {
                        value.length(&parts[0].ty).map_or(Value::Unknown, Value::Slice)
                    }
                    (_, Kind::Variable(variable)) if frame.is_assigned(*variable) => Value::Unknown,
                    _ => value,
                }
            }
            Kind::Element(check) => {
                let all = self.peek(&mut parts[0], frame, path);
                let index = self.value(&mut parts[1], frame, path).int();
                if let (Some(length), Some(index), Some(_)) = (all.length(&parts[0].ty), &index, &check) {
                    let margin = self.bounds.margin(index, 1, &length, path);
                    self.claim(check, &[margin], path);
                }
                if let (Value::Slice(length), Some(index)) = (&all, &index) {
                    self.note_element(length.clone(), ty, index);
                }
                self.bounds.element(&all, index.and_then(|index| index.constant()), path)
            }
            Kind::Part(check) => {
                let length = self.peek(&mut parts[0], frame, path).length(&parts[0].ty);
                let range = self.value(&mut parts[1], frame, path);
                self.part(length, &range, &parts[1].ty, check, path).map_or(Value::Unknown, Value::Slice)
            }
            Kind::And | Kind::Or => {
                let left = self.value(&mut parts[0], frame, path);
                let further = self.bounds.assume(path, &left, *kind == Kind::And);
                let right = self.value(&mut parts[1], frame, further);
                if *kind == Kind::And { Test::And(left, right) } else { Test::Or(left, right) }.into()
            }
            _ => {
                let values = Vec::from_iter(parts.iter_mut().map(|part| self.value(part, frame, path)));
                match kind {
                    Kind::Operation(operator, check) => self.operation(*operator, &values, &parts[0].ty, check, path),
                    Kind::Cast => self.cast(&values[0], &parts[0].ty, ty).map_or(Value::Unknown, Value::Int),
                    Kind::Make if matches!(ty, Ty::Library("option", _)) => {
                        Value::members([Value::Unknown].into_iter().chain(values))
                    }
                    Kind::Make if matches!(ty, Ty::Array(..)) => Value::elements(values),
                    Kind::Make if types::members(ty).len() == values.len() => Value::members(values),
                    Kind::Builtin(builtin, at) if builtin.header == "tensors" => {
                        self.tensor(builtin, at, &values, path).unwrap_or_default()
                    }
                    Kind::Builtin(builtin, _) => self.builtin(builtin, &values, parts),
                    _ => Value::Unknown,
                }
            }
        }
    }

    /// Takes `check` away, if it is there and a launch can show that no margin is negative.
    pub(super) fn claim(&mut self, check: &mut Option<At>, margins: &[Node], path: Path) {
        let Some(at) = check.take_if(|_| self.bounds.steps.is_plausible(margins)) else { return };
        let reach = self.bounds.reach(path);
        for margin in margins {
            let is_known = |claim: &Claim| (claim.margin, claim.reach) == (*margin, reach);
            if self.bounds.steps.fixed(*margin).is_none() && !self.claims.iter().any(is_known) {
                self.claims.push(Claim { margin: *margin, reach, at: (*at.0).clone() });
            }
        }
    }

    /// The length of the part at `range`, which is a `ty`, of something that has `length`.
    fn part(&mut self, length: Option<Int>, range: &Value, ty: &Ty, check: &mut Option<At>, path: Path) -> Option<Int> {
        let member = |name: &str| Some(range.member(types::members(ty).iter().position(|(own, _)| *own == name)?));
        let start = member("start").map_or(Some(Int::usize(0)), |start| start.int())?;
        let last = member("end").map_or(length.clone(), |end| end.int())?;
        let gap = i64::from(matches!(ty, Ty::Library("range_inclusive" | "range_to_inclusive", _)));
        let end = last.offset(gap);
        if let Some(length) = length {
            let margins =
                [self.bounds.margin(&last, gap.into(), &length, path), self.bounds.margin(&start, 0, &end, path)];
            self.claim(check, &margins, path);
        }
        Some(self.bounds.limited(end.sub(&start)))
    }

    fn cast(&mut self, value: &Value, from: &Ty, to: &Ty) -> Option<Int> {
        let width = width(to)?;
        if *from == types::BOOL {
            let range = self.bounds.steps.add(Step::Fixed(Range::new(0, 1)));
            return Some(self.bounds.within(range, width));
        }
        Some(self.bounds.cast(&value.int()?, width))
    }

    /// `ty` is that of the first operand.
    fn operation(
        &mut self,
        operator: Operator,
        values: &[Value],
        ty: &Ty,
        check: &mut Option<At>,
        path: Path,
    ) -> Value {
        if *ty == types::BOOL {
            return match (operator, values) {
                (Operator::Not, [test]) => Test::Not(test.clone()).into(),
                (Operator::BitAnd, [left, right]) => Test::And(left.clone(), right.clone()).into(),
                (Operator::BitOr, [left, right]) => Test::Or(left.clone(), right.clone()).into(),
                _ => Value::Unknown,
            };
        }
        let Some(ints) = values.iter().map(Value::int).collect::<Option<Vec<Int>>>() else { return Value::Unknown };
        match &ints[..] {
            [left, right] if operator.is_comparison() => {
                return Test::Compare(operator, left.clone(), right.clone()).into();
            }
            [left, right] if check.is_some() => self.arithmetic_check(operator, left, right, check, path),
            _ => {}
        }
        self.bounds.operate(operator, &ints).map_or(Value::Unknown, Value::Int)
    }

    fn arithmetic_check(&mut self, operator: Operator, left: &Int, right: &Int, check: &mut Option<At>, path: Path) {
        let operation = match operator {
            Operator::Div | Operator::Rem => {
                let margin = self.bounds.margin(&Int::number(0, right.width), 1, right, path);
                return self.claim(check, &[margin], path);
            }
            Operator::Sub if !left.width.is_signed => {
                let margin = self.bounds.margin(right, 0, left, path);
                return self.claim(check, &[margin], path);
            }
            Operator::Add => Operation::Add,
            Operator::Sub => Operation::Sub,
            Operator::Mul => Operation::Mul,
            _ => return,
        };
        let whole = left.width.range();
        let [left, right] = [left, right].map(|operand| self.bounds.exact(operand, path));
        let steps = &mut self.bounds.steps;
        let results = steps.apply(operation, left, right);
        let most = steps.point(whole.high);
        let margins = [steps.with(Operation::Sub, results, whole.low), steps.apply(Operation::Sub, most, results)];
        self.claim(check, &margins, path);
    }
}

/// The `ty` that `words` start with, if it is made of numbers, structs and short arrays.
fn constant(ty: &Ty, words: &mut dyn Iterator<Item = u128>) -> Option<Value> {
    match ty {
        Ty::Scalar(_) | Ty::Enum(..) => {
            let bits = words.next()?;
            Some(width(ty).map_or(Value::Unknown, |width| Value::Int(Int::number(bits as i128, width))))
        }
        Ty::Ref(target, false) => constant(target, words),
        Ty::Array(element, count @ ..=MOST_ELEMENTS) => {
            (0..*count).map(|_| constant(element, words)).collect::<Option<_>>().map(Value::elements)
        }
        Ty::Struct(_) | Ty::Library("tuple" | "dim3", _) => members(ty, words),
        _ if types::is_range(ty) => members(ty, words),
        _ => None,
    }
}

fn members(ty: &Ty, words: &mut dyn Iterator<Item = u128>) -> Option<Value> {
    Some(Value::Members(types::members(ty).iter().map(|(_, ty)| constant(ty, words)).collect::<Option<_>>()?))
}
