//! What is known of a value.

use std::rc::Rc;

use super::bounds::{Bounds, Path};
use super::iterators::Source;
use super::sums::{Int, width};
use crate::abi::Ty;
use crate::rust::ir::{Operator, types};
use crate::rust::proof::{Operation, Width};

/// A reference has the value of what it leads to, as far as nothing can change that.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Value {
    #[default]
    Unknown,
    Int(Int),
    Test(Rc<Test>),
    /// A slice with this length.
    Slice(Int),
    /// Those of its [`types::members`].
    Members(Rc<[Value]>),
    /// Those of a short array.
    Elements(Rc<[Value]>),
    Iterator(Rc<Source>),
}

/// A `bool`.
#[derive(Debug, PartialEq)]
pub(super) enum Test {
    Compare(Operator, Int, Int),
    Not(Value),
    And(Value, Value),
    Or(Value, Value),
}

/// A test that is made of tests is followed no deeper.
const DEEPEST_TEST: usize = 10;

/// Nothing is known of what is in a longer array.
pub(super) const MOST_ELEMENTS: usize = 32;

impl From<Test> for Value {
    fn from(test: Test) -> Self {
        Self::Test(test.into())
    }
}

impl Value {
    pub fn members(all: impl IntoIterator<Item = Value>) -> Self {
        Self::Members(all.into_iter().collect())
    }

    pub fn elements(all: Vec<Value>) -> Self {
        if all.len() <= MOST_ELEMENTS { Self::Elements(all.into()) } else { Self::Unknown }
    }

    pub fn member(&self, index: usize) -> Self {
        if let Self::Members(all) = self { all.get(index).cloned().unwrap_or_default() } else { Self::Unknown }
    }

    pub fn int(&self) -> Option<Int> {
        if let Self::Int(int) = self { Some(int.clone()) } else { None }
    }

    /// That of an array or a slice of the type `ty`, behind any references.
    pub fn length(&self, ty: &Ty) -> Option<Int> {
        match (ty, self) {
            (Ty::Ref(target, _), _) => self.length(target),
            (Ty::Array(_, count), _) => Some(Int::usize(*count)),
            (Ty::Slice(_), Self::Slice(length)) => Some(length.clone()),
            _ => None,
        }
    }
}

impl Bounds {
    /// Gives each unknown number in `value` an atom, so that tests of it count. It follows no reference, since what
    /// that leads to may change.
    pub fn fill(&mut self, value: Value, ty: &Ty) -> Value {
        let is_slice = |ty: &Ty| matches!(ty, Ty::Slice(_));
        match (&value, ty, width(ty)) {
            (Value::Unknown, _, Some(width)) => Value::Int(self.unknown(width)),
            (Value::Unknown, Ty::Ref(target, _), _) if is_slice(target) => Value::Slice(self.unknown(Width::USIZE)),
            (Value::Unknown | Value::Members(_), ..) if !types::members(ty).is_empty() => {
                let members = types::members(ty).into_iter().enumerate();
                Value::members(members.map(|(index, (_, ty))| self.fill(value.member(index), &ty)))
            }
            _ => value,
        }
    }

    /// The element of `array` at `index`, or any of them.
    pub fn element(&mut self, array: &Value, index: Option<i128>, path: Path) -> Value {
        let Value::Elements(all) = array else { return Value::Unknown };
        match index {
            Some(index) => all.get(index as usize).cloned(),
            None => all.iter().cloned().reduce(|one, other| self.join([(&one, path), (&other, path)])),
        }
        .unwrap_or_default()
    }

    /// `path`, and that `test` came out as `holds`.
    pub fn assume(&mut self, path: Path, test: &Value, holds: bool) -> Path {
        self.assume_within(path, test, holds, DEEPEST_TEST)
    }

    fn assume_within(&mut self, path: Path, test: &Value, holds: bool, depth: usize) -> Path {
        let (Value::Test(test), 1..) = (test, depth) else { return path };
        match (&**test, holds) {
            (Test::Not(inner), _) => self.assume_within(path, inner, !holds, depth - 1),
            (Test::And(left, right), true) | (Test::Or(left, right), false) => {
                let path = self.assume_within(path, left, holds, depth - 1);
                self.assume_within(path, right, holds, depth - 1)
            }
            (Test::Compare(operator, left, right), _) => match (operator, holds) {
                (Operator::Lt, true) | (Operator::Ge, false) => self.assume_order(path, left, 1, right),
                (Operator::Le, true) | (Operator::Gt, false) => self.assume_order(path, left, 0, right),
                (Operator::Gt, true) | (Operator::Le, false) => self.assume_order(path, right, 1, left),
                (Operator::Ge, true) | (Operator::Lt, false) => self.assume_order(path, right, 0, left),
                (Operator::Eq, true) | (Operator::Ne, false) => {
                    let path = self.assume_order(path, left, 0, right);
                    self.assume_order(path, right, 0, left)
                }
                _ => self.assume_apart(path, left, right),
            },
            _ => path,
        }
    }

    /// What is known where two ways meet, each with its value.
    pub fn join(&mut self, sides: [(&Value, Path); 2]) -> Value {
        let mut hull = |ints: [&Int; 2]| {
            let [one, other] = [0, 1].map(|side| {
                let range = self.exact(ints[side], sides[side].1);
                self.steps.apply(Operation::Provided, range, self.reach(sides[side].1))
            });
            let range = self.steps.apply(Operation::Hull, one, other);
            self.within(range, ints[0].width)
        };
        match sides.map(|(value, _)| value) {
            [Value::Test(one), Value::Test(other)] if !Rc::ptr_eq(one, other) => Value::Unknown,
            [Value::Test(_), Value::Test(_)] => sides[0].0.clone(),
            [Value::Int(one), Value::Int(other)] if one != other => Value::Int(hull([one, other])),
            [Value::Slice(one), Value::Slice(other)] if one != other => Value::Slice(hull([one, other])),
            [Value::Members(one), Value::Members(other)] => {
                let pairs = one.iter().zip(other.iter());
                Value::members(pairs.map(|(one, other)| self.join([(one, sides[0].1), (other, sides[1].1)])))
            }
            [one, other] if one == other => one.clone(),
            _ => Value::Unknown,
        }
    }
}
