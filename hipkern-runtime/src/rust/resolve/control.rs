//! Blocks, branches, and the ways out of them.

use hipkern_source::tree::{self, Arm, Block, Condition, Kind as Node, Pattern, Statement};

use super::patterns::Matched;
use super::{Resolver, Step, Stop};
use crate::abi::Ty;
use crate::rust::builtin::{Builtin, Role, builtin};
use crate::rust::ir::{Action, Expr, Kind, Label, Var, types};

/// A `match` with more arms is not nested, so that no stage recurses deeply.
const MOST_NESTED_ARMS: usize = 16;

/// Where a value goes. A `()` is not delivered.
#[derive(Clone, Copy)]
pub(super) enum Dest {
    Discard,
    /// Into a temporary that nothing else names until then.
    Variable(Var),
    Return,
}

/// Where the jumps to a label of the tree go.
#[derive(Clone, Copy)]
pub(super) struct Jumps {
    pub label: Label,
    /// Where the value of a `break` goes.
    pub dest: Dest,
    /// The block that `continue` leaves, unless it starts the next round of `label`.
    pub round: Option<Label>,
}

pub(super) fn assertion(name: &'static str) -> Builtin {
    builtin("types", name).checked().role(Role::Asserts)
}

pub(super) type Write<'a, 'b, 'c> = &'c mut dyn FnMut(&mut Resolver<'a, 'b>) -> Step<()>;

impl<'a, 'b> Resolver<'a, 'b> {
    /// Writes all of `expr`.
    pub(super) fn evaluate(&mut self, expr: &tree::Expr, dest: Dest) -> Step<()> {
        let here = self.at(expr.at);
        let outside = std::mem::replace(&mut self.here, here);
        let result = self.statement_like(expr, dest);
        self.here = outside;
        result
    }

    fn statement_like(&mut self, expr: &tree::Expr, dest: Dest) -> Step<()> {
        match &expr.kind {
            Node::Assign { target, value, rereads, .. } => self.assign(target, value, *rereads),
            Node::Update { operator, place, value, hole, is_built_in, .. } => {
                self.update(*operator, [place, value], *hole, *is_built_in, &self.here.clone())
            }
            Node::Block { label: None, block } => self.block(block, dest),
            Node::Block { label: Some(name), block } => self.labelled(&mut |this, label| {
                this.frame.labels.insert(*name, Jumps { label, dest, round: None });
                this.block(block, dest)
            }),
            Node::If { condition, then, otherwise } => self.conditional(condition, then, otherwise.as_deref(), dest),
            Node::Match { value, arms } => self.choice(value, arms, dest),
            Node::Loop { label, unroll, head, body } => self.repeat(*label, *unroll, head, body, dest),
            Node::Break { label, value } => {
                let Jumps { label, dest, .. } = self.frame.labels[label];
                value.iter().try_for_each(|value| self.evaluate(value, dest))?;
                self.break_out(label)
            }
            Node::Continue { label } => match self.frame.labels[label] {
                Jumps { round: Some(round), .. } => self.break_out(round),
                Jumps { label, .. } => self.leave(Action::Continue(label)),
            },
            Node::Return { value } => {
                value.iter().try_for_each(|value| self.evaluate(value, self.result_dest()))?;
                self.exit()
            }
            Node::Macro { meaning, .. } => self.evaluate(meaning, dest),
            Node::Assert { is_debug: true, .. } if !self.frame.source.profile.has_assertions => Ok(()),
            Node::Assert { condition, .. } => {
                let holds = self.value_as(condition, &types::BOOL)?;
                let check = self.assertion_of(holds);
                self.deliver(check, Dest::Discard)
            }
            Node::Panic { .. } => {
                self.deliver(Expr::builtin(assertion("panic"), &self.here, Vec::new()), Dest::Discard)?;
                Err(Stop::Left)
            }
            Node::Print { pieces, arguments } => self.print(pieces, arguments),
            _ => {
                let value = match dest {
                    Dest::Discard if matches!(expr.kind, Node::Literal { .. }) => return Ok(()),
                    Dest::Discard => self.value(expr)?,
                    Dest::Variable(variable) => self.value_as(expr, &self.function.variables[variable].ty.clone())?,
                    Dest::Return => self.value_as(expr, &self.function.result.clone())?,
                };
                self.deliver(value, dest)
            }
        }
    }

    /// The check that `holds`. If that compares two numbers, its fault has both.
    fn assertion_of(&mut self, mut holds: Expr) -> Expr {
        let compares = matches!(holds.kind, Kind::Operation(operator, _) if operator.is_comparison());
        let Some(&Ty::Scalar(of)) = holds.parts.first().map(|left| &left.ty).filter(|ty| compares && ty.size() <= 8)
        else {
            return Expr::builtin(assertion("require"), &self.here, vec![holds]);
        };
        holds.parts.iter_mut().for_each(|side| self.keep(side));
        let arguments = [holds.clone()].into_iter().chain(holds.parts).collect();
        Expr::builtin(Builtin { storage: Some(of as usize), ..assertion("require_of") }, &self.here, arguments)
    }

    pub(super) fn deliver(&mut self, value: Expr, dest: Dest) -> Step<()> {
        match dest {
            Dest::Discard if value.can_fail() => self.emit(Action::Evaluate(value)),
            Dest::Discard => {}
            Dest::Variable(variable) => {
                self.admit(variable, &value.ty)?;
                self.emit(Action::Assign(self.function.read(variable), value));
            }
            Dest::Return => return self.leave(Action::Return(Some(value))),
        }
        Ok(())
    }

    /// Leaves the body that is being read, whose result has been delivered.
    pub(super) fn exit(&mut self) -> Step<()> {
        match self.frame.exit {
            Some((label, _)) => self.break_out(label),
            None => self.leave(Action::Return(None)),
        }
    }

    fn leave(&mut self, jump: Action) -> Step<()> {
        self.emit(jump);
        Err(Stop::Left)
    }

    pub(super) fn break_out(&mut self, label: Label) -> Step<()> {
        self.broken.insert(label);
        self.leave(Action::Break(label))
    }

    /// It gets no scope of its own, since every variable has a number of its own.
    pub(super) fn block(&mut self, block: &Block, dest: Dest) -> Step<()> {
        self.statements(block)?;
        block.tail.iter().try_for_each(|tail| self.evaluate(tail, dest))
    }

    /// Writes all of it but its tail.
    pub(super) fn statements(&mut self, block: &Block) -> Step<()> {
        let outside = self.here.clone();
        block.statements.iter().try_for_each(|statement| self.statement(statement))?;
        self.here = outside;
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Step<()> {
        match statement {
            Statement::Run { expr } => self.evaluate(expr, Dest::Discard)?,
            Statement::Declare { at, variable, value, .. } => {
                self.here = self.at(*at);
                let ty = self.ty(self.declaration(*variable).ty);
                let earlier = self.function.variables.len();
                match value.as_ref().map(|value| self.value_as(value, ty)).transpose()? {
                    Some(Expr { kind: Kind::Variable(own), .. }) if own >= earlier && self.can_name(*variable, own) => {
                        self.name(*variable, own);
                    }
                    None if types::is_open(ty) => return Err(self.here.refuse(super::closures::ASSIGNED).into()),
                    value => self.declare(*variable, value),
                }
            }
            Statement::Let { at, pattern, ty, value, otherwise } => {
                self.here = self.at(*at);
                let mut place = match ty {
                    Some((_, hole)) => self.value_as(value, self.ty(*hole))?,
                    None => self.value(value)?,
                };
                self.pin(&mut place);
                let matched = self.pattern(pattern, &place)?;
                if let Some(otherwise) = otherwise {
                    self.branch(matched.test.clone(), &mut |_| Ok(()), &mut |this| {
                        this.evaluate(otherwise, Dest::Discard)
                    })?;
                }
                self.bind(matched)?;
            }
        }
        Ok(())
    }

    /// Only the side that a constant chooses is written.
    pub(super) fn branch(&mut self, test: Expr, then: Write<'a, 'b, '_>, otherwise: Write<'a, 'b, '_>) -> Step<()> {
        if let Some(bits) = test.bits() {
            return if bits == 1 { then(self) } else { otherwise(self) };
        }
        let here = self.here.clone();
        let (then, then_ends) = self.nested(then)?;
        let (otherwise, otherwise_ends) = self.nested(otherwise)?;
        self.out.push(Action::branch(test, then, otherwise).at(&here));
        if then_ends || otherwise_ends { Ok(()) } else { Err(Stop::Left) }
    }

    /// Writes a block that can be left by its label.
    pub(super) fn labelled(&mut self, write: &mut dyn FnMut(&mut Self, Label) -> Step<()>) -> Step<()> {
        let label = self.function.label();
        let (inside, ends) = self.nested(|this| write(this, label))?;
        if self.broken.contains(&label) {
            self.emit(Action::Block(label, inside));
            return Ok(());
        }
        self.out.extend(inside);
        if ends { Ok(()) } else { Err(Stop::Left) }
    }

    fn test(&mut self, condition: &Condition) -> Step<Matched> {
        match condition {
            Condition::Test { expr } => self.value_as(expr, &types::BOOL).map(Matched::of),
            Condition::Let { pattern, value } => self.scrutinee(value).and_then(|place| self.pattern(pattern, &place)),
        }
    }

    /// Breaks out of `label` unless all of `conditions` hold, and declares what they bind.
    pub(super) fn require(&mut self, conditions: &[Condition], label: Label) -> Step<()> {
        for condition in conditions {
            let matched = self.test(condition)?;
            self.leave_unless(matched.test.clone(), label)?;
            self.bind(matched)?;
        }
        Ok(())
    }

    /// Writes `then` with the variables of `matched` if that holds.
    fn branch_on(&mut self, matched: Matched, then: Write<'a, 'b, '_>, otherwise: Write<'a, 'b, '_>) -> Step<()> {
        let test = matched.test.clone();
        let mut matched = Some(matched);
        let mut bound = |this: &mut Self| {
            matched.take().into_iter().try_for_each(|matched| this.bind(matched))?;
            then(this)
        };
        self.branch(test, &mut bound, otherwise)
    }

    fn conditional(&mut self, all: &[Condition], then: &Block, otherwise: Option<&tree::Expr>, dest: Dest) -> Step<()> {
        let mut otherwise = |this: &mut Self| otherwise.iter().try_for_each(|otherwise| this.evaluate(otherwise, dest));
        if let [only] = all {
            let matched = self.test(only)?;
            return self.branch_on(matched, &mut |this| this.block(then, dest), &mut otherwise);
        }
        self.labelled(&mut |this, done| {
            this.labelled(&mut |this, failed| {
                this.require(all, failed)?;
                this.block(then, dest)?;
                this.break_out(done)
            })?;
            otherwise(this)
        })
    }

    fn choice(&mut self, value: &tree::Expr, arms: &[Arm], dest: Dest) -> Step<()> {
        let place = self.scrutinee(value)?;
        if arms.len() <= MOST_NESTED_ARMS && arms.iter().all(|arm| arm.guard.is_none()) {
            return self.nested_arms(&place, arms, dest);
        }
        // An arm whose guard fails goes on to the next, which an `else` cannot do.
        self.labelled(&mut |this, done| {
            for (index, arm) in arms.iter().enumerate() {
                let mut chosen = |this: &mut Self| {
                    let guard = arm
                        .guard
                        .as_ref()
                        .map_or(Ok(Expr::truth(true)), |guard| this.guard(guard, &arm.pattern, &place))?;
                    let mut body = |this: &mut Self| this.evaluate(&arm.body, dest).and_then(|()| this.break_out(done));
                    this.when(guard, &mut body)
                };
                let matched = this.arm(&arm.pattern, &place, index + 1 == arms.len() && arm.guard.is_none())?;
                this.branch_on(matched, &mut chosen, &mut |_| Ok(()))?;
            }
            Ok(())
        })
    }

    fn nested_arms(&mut self, place: &Expr, arms: &[Arm], dest: Dest) -> Step<()> {
        let Some((arm, rest)) = arms.split_first() else { return Err(Stop::Left) };
        let matched = self.arm(&arm.pattern, place, rest.is_empty())?;
        self.branch_on(matched, &mut |this| this.evaluate(&arm.body, dest), &mut |this| {
            this.nested_arms(place, rest, dest)
        })
    }

    /// The last arm needs no test.
    fn arm(&mut self, pattern: &Pattern, place: &Expr, is_last: bool) -> Step<Matched> {
        let mut matched = self.pattern(pattern, place)?;
        if is_last {
            matched.test = Expr::truth(true);
        }
        Ok(matched)
    }

    /// Writes `then` for where `test` holds.
    pub(super) fn when(&mut self, test: Expr, then: Write<'a, 'b, '_>) -> Step<()> {
        self.branch(test, then, &mut |_| Ok(()))
    }

    /// Leaves `label` unless `test` holds.
    pub(super) fn leave_unless(&mut self, test: Expr, label: Label) -> Step<()> {
        self.branch(test, &mut |_| Ok(()), &mut |this| this.break_out(label))
    }

    /// The value that `write` delivers, which is a `ty`.
    pub(super) fn delivered(&mut self, ty: &Ty, write: impl FnOnce(&mut Self, Dest) -> Step<()>) -> Step<Expr> {
        let variable = self.function.temporary(ty.clone());
        self.emit(Action::Let(variable, None));
        write(self, Dest::Variable(variable))?;
        Ok(self.function.read(variable))
    }
}
