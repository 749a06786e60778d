//! `return`, `break`, `continue`, `?` and `let else`, and the blocks that `break` can leave.

use std::mem;

use super::patterns::Scrutinee;
use super::scope::{Life, Temporaries};
use super::text::{braces, operand};
use super::types::{Ty, UNIT};
use super::values::Want;
use super::{Generator, require};

#[derive(Clone)]
pub struct Target {
    pub label: String,
    pub is_loop: bool,
    /// The value of a `break`. It holds no references.
    pub want: Want,
}

impl Generator {
    /// `make` can leave only the function.
    pub fn without_targets<R>(&mut self, make: impl FnOnce(&mut Self) -> R) -> R {
        let targets = mem::take(&mut self.targets);
        let made = make(self);
        self.targets = targets;
        made
    }

    /// `make` can leave a new target, whose label is the first result.
    pub fn labelled<R>(&mut self, is_loop: bool, want: &Want, make: impl FnOnce(&mut Self) -> R) -> (String, R) {
        let label = self.name("'l");
        self.targets.push(Target { label: label.clone(), is_loop, want: want.part(&want.ty) });
        let made = make(self);
        self.targets.pop();
        (label, made)
    }

    /// An expression of the type `!`.
    fn exit(&mut self) -> Option<String> {
        let Some(index) = self.rng.choice(0..self.targets.len()).filter(|_| self.chance(85)) else {
            return self.early_return();
        };
        let Target { label, is_loop, want } = self.targets[index].clone();
        let is_implied = is_loop && index + 1 == self.targets.len() && self.chance(60);
        let label = if is_implied { String::new() } else { format!(" {label}") };
        Some(match want.ty {
            _ if is_loop && self.chance(50) => format!("continue{label}"),
            ref ty if *ty == UNIT => format!("break{label}"),
            _ => format!("break{label} {}", operand(&self.plain(&want))),
        })
    }

    fn early_return(&mut self) -> Option<String> {
        let Some(want) = self.body.result.clone() else { return Some("return".to_owned()) };
        // A loan for the caller would never end, if the function went on after it.
        let value = self.released(|this| this.without_targets(|this| this.value(&want)))?;
        Some(format!("return {value}"))
    }

    /// When to leave: often for a loop or a block, and seldom for the function.
    fn exit_condition(&mut self, exit: &str) -> String {
        if exit.starts_with("return") || self.chance(40) { self.seldom(8) } else { self.condition() }
    }

    /// A value, unless it leaves.
    pub fn exit_or_value(&mut self, want: &Want) -> Option<String> {
        let exit = self.exit()?;
        let condition = self.exit_condition(&exit);
        if want.ty == UNIT {
            return Some(format!("if {condition} {{ {exit}; }}"));
        } else if want.ty == Ty::Bool && self.chance(50) {
            return Some(format!("{} && ({exit})", operand(&condition)));
        }
        let value = self.value(&want.part(&want.ty).living(want.life.in_block(self.variables.len())))?;
        Some(match self.rng.u32(..3) {
            0 => format!("match {} {{ true => {exit}, false => {value} }}", operand(&condition)),
            1 => format!("{{ if {condition} {{ {exit}; }} {value} }}"),
            _ => format!("if {condition} {{ {exit} }} else {{ {value} }}"),
        })
    }

    pub fn labelled_block(&mut self, want: &Want) -> Option<String> {
        if want.ty.has_references() {
            return self.labelled_reference(want);
        }
        let (label, lines) = self.labelled(false, want, |this| {
            let exit = this.exit_or_value(&Want::exact(&UNIT))?;
            let count = this.rng.usize(..2);
            Some([vec![exit], this.lines(this.variables.len(), count, want)?].concat())
        });
        Some(format!("{label}: {}", braces(&lines?)))
    }

    /// Only one `break` leaves it, whose loans last as those of its last expression do.
    fn labelled_reference(&mut self, want: &Want) -> Option<String> {
        let label = self.name("'l");
        let want = want.part(&want.ty).living(Life { temporaries: Temporaries::TooShort, ..want.life });
        self.without_targets(|this| {
            let exit = format!("if {} {{ break {label} {}; }}", this.condition(), operand(&this.value(&want)?));
            Some(format!("{label}: {}", braces(&[exit, this.value(&want)?])))
        })
    }

    pub fn attempt(&mut self, want: &Want) -> Option<String> {
        let carrier = match self.body.result.as_ref()?.ty {
            Ty::Option(_) => Ty::Option(want.ty.clone().into()),
            Ty::Result(..) if want.ty.is_plain() => self.result_of(want.ty.clone()),
            _ => return None,
        };
        Some(format!("{}?", operand(&self.value(&want.source(&carrier))?)))
    }

    pub fn let_else(&mut self, _: &()) -> Option<String> {
        // Most patterns fail often, which would cut a whole program short.
        require(self.nesting > 0 || !self.body.is_entry)?;
        let exit = self.exit()?;
        let Scrutinee { text, ty, access, .. } = self.scrutinee(Life::LET)?;
        Some(format!("let {} = {text} else {{ {exit} }};", operand(&self.pattern(&ty, access, true))))
    }
}
