//! Collects the steps of a proof, and tries them on made-up launches.
//!
//! A launch needs every claim to hold. So one is made only if some such launch meets it, and an index that comes
//! from memory keeps its check without spoiling the rest.

use std::collections::HashMap;

use crate::rust::proof::{Input, Node, Operation, Range, Step};

/// The first has a small grid, and the last a large one. Between them, arguments rise and fall with their position.
const SAMPLES: [fn(Input) -> i128; 6] = [
    |input| sample(input, |_| 2, |_| 1 << 20, 2),
    |input| sample(input, |rank| 64 + 4 * rank, |rank| 1 << (20 + rank.min(10)), 2),
    |input| sample(input, |rank| 120 - 4 * rank, |rank| 1 << (30 - rank.min(10)), 2),
    |input| sample(input, |_| 3, |rank| 1 << (10 + 4 * rank.min(5)), 2),
    |input| sample(input, |_| 3, |rank| 1 << (30 - 4 * rank.min(5)), 2),
    |input| sample(input, |_| 16, |_| 4099, 4096),
];

fn sample(input: Input, value: fn(i128) -> i128, length: fn(i128) -> i128, blocks: i128) -> i128 {
    match input {
        Input::Value { param, offset, .. } => value((param + offset / 4).min(15) as i128),
        Input::Length(param) => length(param as i128),
        Input::Presence(_) => 1,
        Input::Skew(_) => 0,
        Input::Grid(_) => blocks,
        Input::Block(_) => 2,
        Input::Wave => 32,
    }
}

#[derive(Default)]
pub(super) struct Steps {
    pub all: Vec<Step>,
    known: HashMap<Step, Node>,
    /// The result of each step, for each of [`SAMPLES`].
    tried: [Vec<Range>; SAMPLES.len()],
}

impl Steps {
    /// It works out now what no launch can change.
    pub fn add(&mut self, mut step: Step) -> Node {
        let is_input = matches!(step, Step::Input(_));
        if !is_input && step.operands().into_iter().all(|operand| self.fixed(*operand).is_some()) {
            step = Step::Fixed(step.run(&self.tried[0], SAMPLES[0]));
        }
        *self.known.entry(step).or_insert_with(|| {
            for (ranges, read) in self.tried.iter_mut().zip(SAMPLES) {
                ranges.push(step.run(ranges, read));
            }
            self.all.push(step);
            self.all.len() - 1
        })
    }

    pub fn fixed(&self, node: Node) -> Option<Range> {
        if let Step::Fixed(range) = self.all[node] { Some(range) } else { None }
    }

    pub fn point(&mut self, value: i128) -> Node {
        self.add(Step::Fixed(Range::point(value)))
    }

    pub fn apply(&mut self, operation: Operation, left: Node, right: Node) -> Node {
        let is = |node: Node, value: i128| self.fixed(node) == Some(Range::point(value));
        match operation {
            Operation::Add if is(left, 0) => right,
            Operation::Add | Operation::Sub if is(right, 0) => left,
            Operation::Mul if is(right, 1) => left,
            Operation::Provided if self.fixed(right).is_some_and(|range| !range.is_empty()) => left,
            _ => self.add(Step::Apply(operation, left, right)),
        }
    }

    /// As [`apply`](Self::apply), with a constant on the right.
    pub fn with(&mut self, operation: Operation, left: Node, right: i128) -> Node {
        let right = self.point(right);
        self.apply(operation, left, right)
    }

    /// Whether some sample gives each of `margins` values, and none below zero.
    pub fn is_plausible(&self, margins: &[Node]) -> bool {
        self.tried.iter().any(|ranges| margins.iter().all(|node| !ranges[*node].is_empty() && ranges[*node].low >= 0))
    }
}
