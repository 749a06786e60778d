//! Tells the compiler that a slice is aligned, where that lets it read `x[4 * i]` and `x[4 * i + 1]` at once.

use super::Prover;
use super::sums::Int;
use crate::abi::{Param, Passing, Ty};
use crate::rust::builtin::builtin;
use crate::rust::ir::{Action, Expr, types};
use crate::rust::proof::{ALIGNMENT, Claim, Input, Operation, Step};

impl Prover<'_> {
    /// Notes that a slice with this `length` has an `element` at `index`.
    pub(super) fn note_element(&mut self, length: Int, element: &Ty, index: &Int) {
        let is_whole = |count: i64| count.wrapping_mul(element.size() as i64) % ALIGNMENT as i64 == 0;
        let terms = &index.sum.terms;
        if !terms.is_empty() && terms.iter().all(|(_, factor)| is_whole(*factor)) && !is_whole(index.sum.constant) {
            self.grouped.insert(length);
        }
    }

    /// Has the `kernel` assume it of each argument whose elements come in such groups, and a launch show it.
    pub(super) fn align(&mut self, kernel: usize, params: &[Param]) {
        let function = &mut self.functions[kernel];
        // A bundle is several of the launch's arguments.
        let is_single = |param: &usize| types::bundled(&function.variables[*param].ty).is_none();
        let singles = Vec::from_iter(function.params.iter().copied().take_while(is_single));
        for (index, variable) in singles.into_iter().enumerate() {
            let length = self.bounds.input(Input::Length(index));
            if params[index].passing != Passing::Slice || !self.grouped.contains(&length) {
                continue;
            }
            let steps = &mut self.bounds.steps;
            let skew = steps.add(Step::Input(Input::Skew(index)));
            let margin = steps.with(Operation::Mul, skew, -1);
            self.claims.push(Claim { margin, reach: self.bounds.reach(0), at: (*function.at.0).clone() });
            let assumption =
                Expr::builtin(builtin("slices", "assume_aligned"), &function.at, vec![function.read(variable)]);
            function.body.insert(0, Action::Evaluate(assumption).at(&function.at));
        }
    }
}
