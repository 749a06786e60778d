//! Blocks, `if` and `match`, as values and as statements.

use super::patterns::Scrutinee;
use super::scope::Life;
use super::text::{braces, operand};
use super::types::{Access, Ty, UNIT};
use super::values::Want;
use super::{Generator, require, weights};

impl Generator {
    /// The lines of a block with `count` statements. They note the variables from `first` on, which end with the block.
    pub fn lines(&mut self, first: usize, count: usize, want: &Want) -> Option<Vec<String>> {
        self.scoped(|this| {
            this.nesting += 1;
            let mut lines: Vec<_> = (0..count).map(|_| this.statement()).collect();
            this.nesting -= 1;
            let retire = want.ty == UNIT || this.chance(50);
            lines.extend(this.observe(first, retire));
            if want.ty != UNIT {
                lines.push(this.value(&want.part(&want.ty).living(want.life.in_block(first)))?);
            }
            Some(lines)
        })
    }

    /// The block of a branch, whose pattern has declared the variables from `first` on.
    pub fn arm(&mut self, first: usize, want: &Want) -> Option<String> {
        let count = if want.ty == UNIT { self.rng.usize(1..3) } else { usize::from(self.chance(20)) };
        Some(braces(&self.lines(first, count, want)?))
    }

    pub fn block(&mut self, want: &Want) -> Option<String> {
        let count = self.rng.usize(1..3);
        Some(braces(&self.lines(self.variables.len(), count, want)?))
    }

    /// A block that changes a variable, most likely one that a nearby operand reads.
    pub fn effect_block(&mut self, want: &Want) -> Option<String> {
        let effect = self.released(|this| this.choose(weights::EFFECTS, &()))?;
        let tail = self.value(&want.part(&want.ty).living(want.life.in_block(self.variables.len())))?;
        Some(format!("{{ {effect} {tail} }}"))
    }

    pub fn condition(&mut self) -> String {
        let text = self.plain(&Want::exact(&Ty::Bool));
        if text.starts_with(['{', '\'']) { operand(&text) } else { text }
    }

    /// A `let` for an `if` or a `while`, which declares its bindings.
    pub fn let_condition(&mut self) -> Option<String> {
        let Scrutinee { text, ty, access, .. } = self.scrutinee(Life::STATEMENT)?;
        Some(format!("let {} = {text}", self.pattern(&ty, access, true)))
    }

    fn conditional(&mut self, want: &Want, head: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        let first = self.variables.len();
        let then = self.scoped(|this| Some(format!("if {} {}", head(this)?, this.arm(first, want)?)))?;
        match self.rng.u32(..10) {
            0..5 if want.ty == UNIT => Some(then),
            5 if !self.is_cramped() => Some(format!("{then} else {}", self.branch(want)?)),
            _ => Some(format!("{then} else {}", self.arm(first, want)?)),
        }
    }

    pub fn branch(&mut self, want: &Want) -> Option<String> {
        self.conditional(want, |this| Some(this.condition()))
    }

    pub fn if_let(&mut self, want: &Want) -> Option<String> {
        self.conditional(want, |this| {
            let mut chain = vec![this.let_condition()?];
            while chain.len() < 3 && this.chance(30) {
                chain.push(if this.chance(50) { this.let_condition()? } else { this.operand(&Ty::Bool) });
            }
            Some(chain.join(" && "))
        })
    }

    /// A pattern that can fail, and at times a guard.
    fn case(&mut self, scrutinee: &Scrutinee) -> String {
        let first = self.variables.len();
        let pattern = self.pattern(&scrutinee.ty, scrutinee.access, true);
        if self.chance(55) {
            return pattern;
        }
        let fixed = (first..self.variables.len()).chain(scrutinee.variable);
        format!("{pattern} if {}", self.frozen(fixed, Self::condition))
    }

    pub fn choice(&mut self, want: &Want) -> Option<String> {
        let scrutinee = self.scrutinee(Life::STATEMENT)?;
        let first = self.variables.len();
        let mut arms = Vec::new();
        for left in (0..self.rng.usize(2..4)).rev() {
            arms.push(self.scoped(|this| {
                let case =
                    if left > 0 { this.case(&scrutinee) } else { this.pattern(&scrutinee.ty, scrutinee.access, false) };
                Some(format!("{case} => {},", this.arm(first, want)?))
            })?);
        }
        Some(format!("match {} {}", scrutinee.text, braces(&arms)))
    }

    pub fn matches(&mut self, want: &Want) -> Option<String> {
        require(want.ty == Ty::Bool)?;
        let scrutinee = self.scrutinee(Life::STATEMENT)?;
        Some(format!("matches!({}, {})", scrutinee.text, self.scoped(|this| this.case(&scrutinee))))
    }

    /// A condition that holds for one input in `odds`, or about that.
    pub fn seldom(&mut self, odds: u32) -> String {
        if self.has_log() {
            return format!("luck({}, log) % {odds} == 0", self.rng.u32(..64));
        }
        match self.place(Access::Shared, |place| place.ty.is_concrete_int()) {
            Some(place) => format!("{} as u32 % {odds} == 3", operand(&self.spell(&place))),
            None => "false".to_owned(),
        }
    }

    /// A branch that few inputs take, with what can panic.
    pub fn gamble(&mut self, want: &Want) -> Option<String> {
        require(self.has_log() && !self.is_seldom_reached)?;
        let first = self.variables.len();
        let condition = self.seldom(12);
        self.is_seldom_reached = true;
        let then = match want.ty.is_int() {
            true => self.operation(want).map(|operation| braces(&[operation])),
            false => self.arm(first, want),
        };
        self.is_seldom_reached = false;
        let then = format!("if {condition} {}", then?);
        if want.ty == UNIT { Some(then) } else { Some(format!("{then} else {}", self.arm(first, want)?)) }
    }
}
