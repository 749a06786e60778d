//! Loops. Each has a bound that its body cannot change.

use super::scope::Storage;
use super::text::{braces, operand};
use super::types::{Access, Ty, UNIT, USIZE};
use super::values::Want;
use super::{Generator, require};

impl Generator {
    /// A loop with the lines `opening` ahead of its random ones. Its head has declared the variables from `first` on.
    fn repeat(&mut self, head: &str, first: usize, opening: Vec<String>, want: &Want) -> Option<String> {
        let count = self.rng.usize(1..3);
        let (label, lines) = self.labelled(true, want, |this| this.lines(first, count, &Want::exact(&UNIT)));
        let body = braces(&[opening, lines?].concat());
        Some(if body.contains(&label) { format!("{label}: {head} {body}") } else { format!("{head} {body}") })
    }

    pub fn for_loop(&mut self, _: &()) -> Option<String> {
        let source = self.iterable()?;
        let first = self.variables.len();
        self.scoped(|this| {
            let head = format!("for {} in {}", this.pattern(&source.item, None, false), source.text);
            this.repeat(&head, first, Vec::new(), &Want::exact(&UNIT))
        })
    }

    /// Its counter serves as an index.
    pub fn counted_loop(&mut self, _: &()) -> Option<String> {
        let length = self.slice_type(Access::Mutable).elements()?.1.max(1);
        let bound = self.rng.usize(length.div_ceil(2)..=length);
        let start = if self.chance(70) { "0".to_owned() } else { self.index(bound) };
        let end =
            if self.chance(50) { format!("{bound}usize") } else { format!("1usize + {}", operand(&self.index(bound))) };
        self.scoped(|this| {
            let counter = this.name("i");
            this.declare(&counter, &USIZE, Storage::Immutable).bound = Some(bound);
            let head = format!("for {counter} in {start}..{end}");
            this.repeat(&head, this.variables.len(), Vec::new(), &Want::exact(&UNIT))
        })
    }

    pub fn while_loop(&mut self, _: &()) -> Option<String> {
        let counter = self.name("n");
        let limit = self.rng.u32(1..5);
        let first = self.variables.len();
        let repeat = self.scoped(|this| {
            // In a condition, rustc allows no `break` without a label.
            let (head, opening) = this.without_targets(|this| {
                let step = format!("{counter} += 1;");
                Some(match this.rng.u32(..3) {
                    0 => (format!("while {{ {step} {counter} <= {limit} }}"), None),
                    1 => (format!("while {counter} < {limit} && {}", this.operand(&Ty::Bool)), Some(step)),
                    _ if this.chance(50) => {
                        (format!("while {counter} < {limit} && {}", this.let_condition()?), Some(step))
                    }
                    _ => (
                        format!("while {}", this.let_condition()?),
                        Some(format!("if {counter} == {limit} {{ break; }}\n{step}")),
                    ),
                })
            })?;
            this.repeat(&head, first, opening.into_iter().collect(), &Want::exact(&UNIT))
        })?;
        Some(format!("let mut {counter} = 0;\n{repeat}"))
    }

    pub fn loop_value(&mut self, want: &Want) -> Option<String> {
        require(want.ty.is_plain())?;
        let counter = self.name("n");
        let value = self.without_targets(|this| operand(&this.plain(&want.part(&want.ty))));
        let opening =
            vec![format!("{counter} += 1;"), format!("if {counter} > {} {{ break {value}; }}", self.rng.u32(1..4))];
        let repeat = self.repeat("loop", self.variables.len(), opening, want)?;
        Some(braces(&[format!("let mut {counter} = 0;"), repeat]))
    }
}
