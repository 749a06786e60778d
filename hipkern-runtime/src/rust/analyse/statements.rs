//! The walk through statements, which notes in each what it has found.

use super::builtins::data;
use super::facts::{Fact, Leaf};
use super::values::{arithmetic, fit, is_short};
use super::{Claim, Scope, ScopeKind, Walk};
use crate::abi::Ty;
use crate::rust::builtin::Role;
use crate::rust::ir::{Action, At, Callee, Company, Expr, Kind, Label, Operator, Spread, Statement, Variable};

impl Walk {
    /// What the function at `index` returns.
    pub(super) fn function(&mut self, index: usize, arguments: &[Fact]) -> Fact {
        let mut function = self.functions[index].take().expect("no function calls itself");
        let base = std::mem::replace(&mut self.base, self.bases[index]);
        let result = std::mem::take(&mut self.result);
        function.params.iter().zip(arguments).for_each(|(param, fact)| self.declare(*param, fact));
        self.scoped(ScopeKind::Function, Leaf::default(), &mut function.body, &function.variables);
        self.functions[index] = Some(function);
        self.base = base;
        std::mem::replace(&mut self.result, result)
    }

    fn scoped(&mut self, kind: ScopeKind, cause: Leaf, list: &mut [Statement], variables: &[Variable]) {
        let pinned = self.pinned;
        self.scopes.push(Scope { kind, cause });
        for Statement { at, action } in list {
            self.tick += 1;
            self.statement(action, at, variables);
        }
        self.scopes.pop();
        self.pinned = pinned;
    }

    fn statement(&mut self, action: &mut Action, at: &At, variables: &[Variable]) {
        match action {
            Action::Let(variable, value) => {
                let fact = value.as_ref().map_or(Fact::Nothing, |value| self.value(value));
                self.declare(*variable, &fact);
            }
            Action::Assign(place, value) => {
                let fact = self.assigned(place, value);
                let address = self.address(place).unwrap_or_default();
                self.store(&address, &fact);
            }
            Action::Update { place, new, sharing } => {
                let address = self.address(place).unwrap_or_default();
                self.old = self.load(&address);
                let fact = self.assigned(place, new);
                self.store(&address, &fact);
                *sharing = self.sharing(&address);
            }
            Action::Rewrites { place, sharing } => {
                let address = self.address(place).unwrap_or_default();
                *sharing = self.sharing(&address);
            }
            Action::Call { result, callee, arguments, company } => {
                let fact = self.call(callee, arguments, company, at);
                self.declare(*result, &fit(fact, &variables[*result].ty));
            }
            Action::If { test, then, otherwise, spread } => *spread = self.branch(test, then, otherwise, variables),
            Action::Operation { operands, body, .. } => {
                operands.iter().for_each(|operand| self.declare(*operand, &Fact::All(data(Spread::ByLane))));
                self.scoped(ScopeKind::Branch, data(Spread::ByLane), body, variables);
            }
            Action::Block(label, body) => self.scoped(ScopeKind::Block(*label), Leaf::default(), body, variables),
            Action::Loop { label, items, body, spread, .. } => {
                let start = self.tick;
                let mut cause = self.exits.get(&start).cloned().unwrap_or_default();
                if let Some((item, source)) = items {
                    let fact = self.value(source);
                    let rounds = self.consume(&fact).variation();
                    if !has_fixed_length(&source.without_adapters().ty) {
                        cause = cause.mix(&rounds);
                    }
                    let fact = fact.map(&|first| match first.is_strided {
                        true => Leaf { is_strided: false, ..first },
                        false => arithmetic(Operator::Add, first, &Leaf::steps()),
                    });
                    self.declare(*item, &fit(fact, &variables[*item].ty));
                }
                *spread = cause.spread;
                self.scoped(ScopeKind::Loop(*label, start), cause, body, variables);
            }
            Action::Break(label) => self.jump(*label, true),
            Action::Continue(label) => self.jump(*label, false),
            Action::Return(value) => self.leave(value.as_ref()),
            other => other.exprs().into_iter().for_each(|expr| _ = self.leaf(expr)),
        }
    }

    /// The fact of `new`. With `k += 1` in a loop, `place` is a counter like a range's.
    fn assigned(&mut self, place: &Expr, new: &Expr) -> Fact {
        let fact = self.value(new);
        let counts = matches!((&new.kind, &new.parts[..]), (Kind::Operation(Operator::Add | Operator::Sub, _), [old, step])
            if (old.kind == Kind::Old || old == place) && is_short(step));
        if !counts || self.loops().next().is_none() {
            return fact;
        }
        fact.map(&|old| Leaf {
            is_dense: old.is_dense || old.own.is_empty(),
            ..arithmetic(Operator::Add, old, &Leaf::steps())
        })
    }

    fn branch(
        &mut self,
        test: &Expr,
        then: &mut [Statement],
        otherwise: &mut [Statement],
        variables: &[Variable],
    ) -> Spread {
        let leaf = self.leaf(test);
        let outside = self.pinned;
        let pins = [leaf.sole, self.pins_unless(test)];
        let mut after = outside;
        for (side, list) in [then, otherwise].into_iter().enumerate() {
            self.pinned = outside | pins[side];
            self.scoped(ScopeKind::Branch, leaf.variation(), list, variables);
            // Only those of the other side go on.
            if list.last().is_some_and(|last| last.action.is_jump()) {
                after |= pins[1 - side];
            }
        }
        self.pinned = after;
        leaf.spread
    }

    /// What is left of the loop or the block is only for the threads that did not jump.
    fn jump(&mut self, label: Label, leaves: bool) {
        let is_target =
            |scope: &Scope| matches!(scope.kind, ScopeKind::Block(own) | ScopeKind::Loop(own, _) if own == label);
        let depth = self.scopes.iter().rposition(is_target).expect("a jump is inside its target");
        (depth + 1..self.scopes.len()).for_each(|inner| self.depart(inner, true));
        self.depart(depth, leaves);
    }

    /// Says that some threads leave the scope at `depth`, or only its present round.
    fn depart(&mut self, depth: usize, leaves: bool) {
        let cause = self.cause(depth);
        if let (ScopeKind::Loop(_, start), true) = (self.scopes[depth].kind, leaves) {
            let known = self.exits.entry(start).or_default();
            let all = known.clone().mix(&cause);
            self.has_changed |= all != *known;
            *known = all;
        }
        self.scopes[depth].cause = cause;
    }

    fn leave(&mut self, value: Option<&Expr>) {
        let depth = self.scopes.iter().rposition(|scope| scope.kind == ScopeKind::Function).unwrap_or(0);
        let cause = self.cause(depth);
        if let Some(value) = value {
            let fact = self.value(value).chosen_by(&cause);
            self.result.join(&fact);
        }
        if depth == 0 {
            // A thread that has left the kernel is waited for by none.
            if cause.spread > Spread::Same {
                self.mark(|walk| &mut walk.first_loss);
            }
            if cause.varies() {
                self.mark(|walk| &mut walk.first_exit);
            }
            return;
        }
        (depth + 1..self.scopes.len()).for_each(|inner| self.depart(inner, true));
        self.scopes[depth].cause = cause;
    }

    fn call(&mut self, callee: &mut Callee, arguments: &[Expr], company: &mut Company, at: &At) -> Fact {
        let builtin = match callee {
            Callee::Helper(index) if self.functions[*index].as_ref().is_some_and(|own| own.foreign.is_some()) => {
                return self.foreign(arguments);
            }
            Callee::Helper(index) => {
                let facts: Vec<Fact> = arguments.iter().map(|argument| self.value(argument)).collect();
                return self.function(*index, &facts);
            }
            Callee::Builtin(builtin) => builtin,
        };
        let spread = self.spread();
        if builtin.name == "grid_barrier" {
            self.grid_barriers.push((at.clone(), !self.cause(0).varies() && !self.is_after(self.first_exit)));
        }
        match builtin.role {
            Role::Shared { is_dynamic, .. } => {
                builtin.storage = Some(self.claims.len());
                self.claims.push(Claim { at: at.clone(), is_dynamic, tick: self.tick, loops: self.loops().collect() });
            }
            Role::Block { .. } if spread > Spread::Same => {
                self.mark(|walk| &mut walk.first_split);
                self.mark(|walk| &mut walk.first_loss);
            }
            _ => {}
        }
        *company = Company {
            spread,
            has_losses: self.is_after(self.first_loss),
            may_be_split: self.is_after(self.first_split),
        };
        let fact = self.builtin(builtin, arguments);
        if builtin.role == Role::Tiles {
            self.uneven_tiles.extend(unevenness(*company, &fact).map(|why| (at.clone(), why)));
        }
        fact
    }
}

/// Why a block cannot do a tile operation together, whose arguments give it this `fact`.
fn unevenness(company: Company, fact: &Fact) -> Option<&'static str> {
    if company.spread > Spread::Same {
        Some(
            "some threads of a block may not come to this tile operation; take it out of closures of tiles, and out of \
             branches and loops that depend on the thread",
        )
    } else if company.has_losses {
        Some(
            "some threads of a block may have returned ahead of this tile operation, or wait at a barrier in a branch; \
             write `if` in place of the `return`, since tiles mind the edges themselves",
        )
    } else if fact.flat().spread > Spread::Same {
        Some(
            "an argument of this tile operation may differ between the threads of a block; \
             work it out from `gpu::block_idx()`, since a tile belongs to the whole block",
        )
    } else {
        None
    }
}

/// Whether a loop over it has as many rounds in every thread, whatever it holds.
fn has_fixed_length(ty: &Ty) -> bool {
    match ty {
        Ty::Ref(target, _) => matches!(**target, Ty::Array(..)),
        _ => matches!(ty, Ty::Array(..)),
    }
}
