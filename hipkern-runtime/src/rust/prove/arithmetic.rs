//! What the device computes, as sums and atoms.

use super::bounds::Bounds;
use super::sums::{Atom, Int};
use crate::rust::ir::Operator;
use crate::rust::proof::{Operation, Width};

impl Bounds {
    /// The wrapping form of an operator that gives an integer.
    pub fn operate(&mut self, operator: Operator, operands: &[Int]) -> Option<Int> {
        let zero = Int::number(0, operands[0].width);
        let result = match (operator, operands) {
            (Operator::Neg, [value]) => zero.sub(value),
            (Operator::Not, [value]) => zero.sub(value).offset(-1),
            (Operator::Add, [left, right]) => left.add(right),
            (Operator::Sub, [left, right]) => left.sub(right),
            (Operator::Mul, [left, right]) => self.multiply(left, right),
            (Operator::Div, [left, right]) => self.apply(Operation::Div, left, right),
            (Operator::Rem, [left, right]) => self.apply(Operation::Rem, left, right),
            (Operator::BitAnd, [left, right]) => self.apply(Operation::And, left, right),
            (Operator::BitOr, [left, right]) => self.apply(Operation::Or, left, right),
            (Operator::BitXor, [left, right]) => self.apply(Operation::Xor, left, right),
            (Operator::Shl | Operator::Shr, [value, by]) => self.shift(operator, value, by),
            _ => return None,
        };
        Some(self.limited(result))
    }

    pub fn apply(&mut self, operation: Operation, left: &Int, right: &Int) -> Int {
        self.atom(Atom::Apply(operation, left.clone(), right.clone()), left.width)
    }

    /// The constants are multiplied out, so that `(i + 1) * n` and `i * n` share an atom.
    pub fn multiply(&mut self, left: &Int, right: &Int) -> Int {
        let zero = Int::number(0, left.width);
        let (left_scale, left_terms) = left.sum.primitive();
        let (right_scale, right_terms) = right.sum.primitive();
        let outer =
            zero.plus(left.sum.constant, &right.sum).plus(right.sum.constant.wrapping_mul(left_scale), &left_terms);
        if left_scale == 0 || right_scale == 0 {
            return outer;
        }
        let mut factors = [left_terms, right_terms];
        factors.sort_by(|one, other| one.terms.cmp(&other.terms));
        let [first, second] = factors;
        let product = self.atom(Atom::Product(first, second), left.width);
        outer.plus(left_scale.wrapping_mul(right_scale), &product.sum)
    }

    fn shift(&mut self, operator: Operator, value: &Int, by: &Int) -> Int {
        let mask = i128::from(value.width.bits - 1);
        let by = match by.constant() {
            Some(by) if operator == Operator::Shl => {
                return Int::number(0, value.width).plus(1 << (by & mask), &value.sum);
            }
            Some(by) => Int::number(by & mask, value.width),
            None => self.apply(Operation::And, by, &Int::number(mask, by.width)),
        };
        self.apply(if operator == Operator::Shl { Operation::Shl } else { Operation::Shr }, value, &by)
    }

    /// `value as width`.
    pub fn cast(&mut self, value: &Int, width: Width) -> Int {
        match value.constant() {
            Some(number) => Int::number(number, width),
            None if width.bits <= value.width.bits => Int::new(value.sum.clone(), width),
            None => self.atom(Atom::Exact(value.clone()), width),
        }
    }
}
