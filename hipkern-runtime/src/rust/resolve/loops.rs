//! Loops.

use hipkern_source::tree::{self, Block, Head, Pattern, Unroll};

use super::control::{Dest, Jumps};
use super::library::Pace;
use super::{Resolver, Step, Stop};
use crate::rust::ir::{Action, Expr, Label, Spread, Var, types};

impl Resolver<'_, '_> {
    pub(super) fn repeat(
        &mut self,
        name: tree::Label,
        unroll: Unroll,
        head: &Head,
        body: &Block,
        dest: Dest,
    ) -> Step<()> {
        let Head::For { pattern, source, hole } = head else {
            return self.rounds(unroll, None, &mut |this, label| {
                this.frame.labels.insert(name, Jumps { label, dest, round: None });
                if let Head::While { condition } = head {
                    this.require(condition, label)?;
                }
                this.block(body, Dest::Discard)
            });
        };
        let source = self.value_as(source, self.ty(*hole))?;
        if let Some(ty) = types::item(&source.ty) {
            let item = self.function.temporary(ty);
            return self.rounds(unroll, Some((item, source)), &mut |this, label| {
                this.frame.labels.insert(name, Jumps { label, dest, round: None });
                this.bind_item(pattern, item)?;
                this.block(body, Dest::Discard)
            });
        }
        self.each(source, Pace { unroll, folds: false }, &mut |this, mut item, label| {
            this.labelled(&mut |this, round| {
                this.frame.labels.insert(name, Jumps { label, dest, round: Some(round) });
                let whole = this.copy(&mut item);
                this.bind_whole(pattern, whole)?;
                this.block(body, Dest::Discard)
            })
        })
    }

    /// Writes a loop. Without `items`, it goes on until it is left by its label.
    pub(super) fn rounds(
        &mut self,
        unroll: Unroll,
        items: Option<(Var, Expr)>,
        write: &mut dyn FnMut(&mut Self, Label) -> Step<()>,
    ) -> Step<()> {
        let label = self.function.label();
        let here = self.here.clone();
        self.loops.push(label);
        let (body, _) = self.nested(|this| write(this, label))?;
        self.loops.pop();
        let ends = items.is_some() || self.broken.contains(&label);
        self.out.push(Action::Loop { label, unroll, items, body, spread: Spread::Same }.at(&here));
        if ends { Ok(()) } else { Err(Stop::Left) }
    }

    /// The item of a range is the loop's own counter, which its body must not change.
    fn bind_item(&mut self, pattern: &Pattern, item: Var) -> Step<()> {
        let is_fixed =
            |variable: tree::Variable| !self.declaration(variable).is_mutable && self.can_name(variable, item);
        let whole = match pattern {
            Pattern::Bind { variable, .. } if is_fixed(*variable) => item,
            _ => self.copy(&mut self.function.read(item)),
        };
        self.bind_whole(pattern, whole)
    }
}
