//! What builtins and `hip!` helpers make of their arguments' facts.

use super::Walk;
use super::facts::{Fact, Leaf, Target};
use super::values::{arithmetic, is_short};
use crate::abi::Ty;
use crate::rust::builtin::{Builtin, Role};
use crate::rust::ir::{Axes, Expr, Spread, types};

pub(super) fn data(spread: Spread) -> Leaf {
    Leaf { spread, is_loaded: true, ..Leaf::default() }
}

fn position(axes: Axes) -> Leaf {
    let spread = if axes.meets(Axes::RANK) { Spread::ByLane } else { Spread::Same };
    match axes {
        Axes::RANK | Axes::LANE => Leaf { has_rank: true, own: axes, is_dense: true, spread, ..Leaf::default() },
        _ => Leaf { axes, own: axes, is_dense: true, spread, ..Leaf::default() },
    }
}

fn each(parts: &[Axes], leaf: impl Fn(Axes) -> Leaf) -> Fact {
    match parts {
        [only] => Fact::All(leaf(*only)),
        _ => Fact::Members(parts.iter().map(|axes| Fact::All(leaf(*axes))).collect()),
    }
}

/// That of the items of the first, which the others move.
fn adapted(facts: &[Fact]) -> Fact {
    let rest = facts[1..].iter().fold(Leaf::default(), |rest, fact| rest.mix(&fact.flat()));
    facts[0].clone().map(&|leaf| leaf.mix(&rest))
}

impl Walk {
    pub(super) fn builtin(&mut self, builtin: &Builtin, arguments: &[Expr]) -> Fact {
        let mut facts: Vec<Fact> = arguments.iter().map(|argument| self.value(argument)).collect();
        if builtin.role == Role::Shares {
            let share = builtin.storage.filter(|_| builtin.is_checked);
            self.least_share = self.least_share.into_iter().chain(share).min();
            let rank = position(Axes::RANK);
            facts = facts.into_iter().map(|fact| fact.chosen_by(&rank)).chain([Fact::All(rank.clone())]).collect();
        }
        let all = facts.iter().fold(Leaf::default(), |all, fact| all.mix(&self.consume(fact)));
        match builtin.role {
            _ if builtin.writes(arguments.iter().map(|argument| &argument.ty)) => self.write_through(arguments, facts),
            Role::Position(parts) => {
                let own = |axes| Leaf { is_strided: types::is_iterator(&builtin.result), ..position(axes) };
                each(parts, own).chosen_by(&Leaf { is_loaded: false, ..all })
            }
            Role::Extent(parts) => each(parts, |axes| Leaf { axes, ..Leaf::default() }),
            Role::Shared { .. } => Fact::All(Leaf {
                targets: builtin.storage.map(Target::Shared).into_iter().collect(),
                ..Leaf::default()
            }),
            Role::Atomic => {
                self.store(&all, &Fact::All(data(Spread::ByLane)));
                Fact::All(data(Spread::ByLane))
            }
            Role::Wave { is_uniform } => Fact::All(data(if is_uniform { Spread::ByWave } else { Spread::ByLane })),
            Role::Block { is_uniform } => Fact::All(data(if is_uniform { Spread::Same } else { Spread::ByLane })),
            Role::Tiles => {
                self.consume(&Fact::All(position(Axes::RANK)));
                let lent = arguments.iter().zip(&facts).filter(|(argument, _)| matches!(argument.ty, Ty::Ref(..)));
                Fact::All(lent.fold(all, |all, (_, fact)| all.mix(&self.load(&fact.flat()).flat())).variation())
            }
            Role::Computes(operator) => Fact::All(arithmetic(operator, facts[0].flat(), &facts[1].flat())),
            Role::Measures => Fact::All(all.variation()),
            Role::Loads => self.load(&all),
            Role::Zips => Fact::Members(facts),
            Role::Enumerates => Fact::Members(vec![Fact::SAME, facts[0].clone()]),
            Role::Strides => {
                let step = facts[1].flat().variation();
                facts[0]
                    .clone()
                    .map(&|leaf| Leaf { is_strided: leaf.is_strided || !is_short(&arguments[1]), ..leaf.mix(&step) })
            }
            Role::Picks => Fact::Members(vec![
                Fact::All(all.variation()),
                adapted(&facts).map(&|leaf| Leaf { is_dense: false, is_strided: false, ..leaf }),
            ]),
            _ if arguments.first().is_some_and(|first| types::is_iterator(&first.ty)) => adapted(&facts),
            _ if types::holds_reference(&builtin.result) || types::is_iterator(&builtin.result) => Fact::All(all),
            role => {
                let read = arguments.iter().zip(&facts).filter(|(argument, _)| types::holds_reference(&argument.ty));
                let loaded = read.fold(all, |all, (_, fact)| all.mix(&self.load(&fact.flat()).flat()));
                Fact::All(if role == Role::Exact { loaded } else { Leaf { own: loaded.own.lower(), ..loaded } })
            }
        }
    }

    /// Anything that it is given may end up anywhere that it can write, or be its result.
    fn write_through(&mut self, arguments: &[Expr], facts: Vec<Fact>) -> Fact {
        // What `replace` and `fill` are given is the value itself, even if that is a reference.
        let written = match &arguments[0].ty {
            Ty::Ref(target, _) => {
                types::element(target).filter(|_| arguments[arguments.len() - 1].ty != **target).unwrap_or(target)
            }
            other => other,
        };
        let mut moved = Fact::Nothing;
        let mut cause = Leaf::default();
        let mut places = Vec::new();
        for (argument, fact) in arguments.iter().zip(facts) {
            cause = cause.mix(&fact.flat().variation());
            if argument.ty == *written || !types::holds_reference(&argument.ty) {
                moved.join(&fact);
                continue;
            }
            moved.join(&self.load(&fact.flat()));
            places.extend(types::holds_mutable(&argument.ty).then(|| fact.flat()));
        }
        let cause = if types::holds_reference(written) { Leaf::default() } else { cause };
        let moved = moved.chosen_by(&cause);
        places.iter().for_each(|place| self.store(place, &moved));
        moved
    }

    /// C++ can do anything.
    pub(super) fn foreign(&mut self, arguments: &[Expr]) -> Fact {
        let mut anything = Leaf { axes: Axes::ALL, targets: [Target::Global].into(), ..data(Spread::ByLane) };
        self.consume(&Fact::All(anything.clone()));
        for argument in arguments {
            let leaf = self.leaf(argument);
            if types::holds_mutable(&argument.ty) {
                self.store(&leaf, &Fact::All(anything.variation()));
            }
            anything.targets.extend(leaf.targets);
        }
        Fact::All(anything)
    }
}
