//! The facts of expressions, and reads and writes of places.

use super::Walk;
use super::facts::{Fact, Leaf, Target};
use crate::abi::{Scalar, Ty};
use crate::rust::ir::{Axes, Expr, Kind, Operator, Sharing, Var, types};

/// Members that lie deeper are not told apart, so that the walk ends.
const LONGEST_PATH: usize = 32;

/// `fact`, with as many members as a `ty` has, and with targets only where that has references.
pub(super) fn fit(fact: Fact, ty: &Ty) -> Fact {
    let members = if types::is_range(ty) { Vec::new() } else { types::members(ty) };
    match (types::element(ty), &fact) {
        (_, Fact::Nothing) => fact,
        (Some(element), _) => fit(fact, element),
        _ if !members.is_empty() => {
            Fact::Members(members.iter().enumerate().map(|(index, (_, ty))| fit(fact.member(index), ty)).collect())
        }
        // What is inside the neighbour of an element is not inside that element.
        _ if matches!(ty, Ty::Ref(target, _) if !matches!(**target, Ty::Slice(_) | Ty::Ref(..))) => {
            fact.map(&|leaf| Leaf { is_dense: false, ..leaf })
        }
        _ if types::holds_reference(ty) => fact,
        _ => fact.map(&|leaf| Leaf { targets: Default::default(), ..leaf }),
    }
}

impl Walk {
    pub(super) fn declare(&mut self, variable: Var, fact: &Fact) {
        let cell = self.base + variable;
        self.cells[cell].depth = self.scopes.len();
        self.cells[cell].declared = self.tick;
        self.add(cell, &[], fact);
    }

    fn add(&mut self, cell: usize, path: &[usize], fact: &Fact) {
        let before = self.cells[cell].fact.clone();
        self.cells[cell].fact.join_at(path, fact);
        self.has_changed |= self.cells[cell].fact != before;
    }

    pub(super) fn store(&mut self, address: &Leaf, fact: &Fact) {
        for target in &address.targets {
            match target {
                Target::Cell(cell, path) => {
                    let cause = self.cause(self.cells[*cell].depth).mix(address);
                    self.add(*cell, path, &fact.clone().chosen_by(&cause));
                }
                _ => _ = self.consume(fact),
            }
        }
    }

    /// With no targets, it is the address of a constant.
    pub(super) fn load(&mut self, address: &Leaf) -> Fact {
        let memory = |is_loaded: bool| Fact::All(Leaf { is_loaded, ..Leaf::default() });
        let mut fact = if address.targets.is_empty() { memory(address.varies()) } else { Fact::Nothing };
        for target in &address.targets {
            fact.join(&match target {
                Target::Cell(cell, path) => {
                    self.cells[*cell].last_use = self.tick;
                    let part = path.iter().fold(self.cells[*cell].fact.clone(), |whole, index| whole.member(*index));
                    if path.len() < LONGEST_PATH { part } else { Fact::All(Leaf { own: Axes::NONE, ..part.flat() }) }
                }
                Target::Global => memory(address.varies()),
                Target::Shared(_) => memory(true),
            });
        }
        fact.chosen_by(address)
    }

    /// That of `place`, unless it starts from a value.
    pub(super) fn address(&mut self, place: &Expr) -> Option<Leaf> {
        match place.kind {
            Kind::Variable(variable) => {
                Some(Leaf { targets: [Target::Cell(self.base + variable, Vec::new())].into(), ..Leaf::default() })
            }
            Kind::Constant(_) => Some(Leaf::default()),
            Kind::Deref => Some(self.leaf(&place.parts[0])),
            Kind::Field(index) => {
                let whole = self.address(&place.parts[0])?;
                let is_range = types::is_range(&place.parts[0].ty);
                let deeper = whole.targets.into_iter().map(|mut target| {
                    if let Target::Cell(_, path) = &mut target {
                        path.extend((path.len() < LONGEST_PATH && !is_range).then_some(index));
                    }
                    target
                });
                Some(Leaf { targets: deeper.collect(), ..whole })
            }
            Kind::Element(_) | Kind::Part(_) => self.indexed(place).map(|(address, _)| address),
            _ => None,
        }
    }

    /// The address of an element or a part, and its index.
    fn indexed(&mut self, place: &Expr) -> Option<(Leaf, Leaf)> {
        let whole = self.address(&place.parts[0])?;
        let index = self.leaf(&place.parts[1]);
        let sum = arithmetic(Operator::Add, whole, &index);
        Some((Leaf { is_dense: sum.is_dense && matches!(place.kind, Kind::Part(_)), ..sum }, index))
    }

    pub(super) fn sharing(&self, address: &Leaf) -> Sharing {
        let reach = address.targets.iter().fold(Axes::NONE, |reach, target| match target {
            Target::Global => Axes::ALL,
            Target::Shared(_) => reach | Axes::RANK,
            Target::Cell(..) => reach,
        });
        Sharing { reach, apart: if address.is_loaded { self.pinned } else { self.pinned | address.own } }
    }

    /// All of `expr`, for what computes with it.
    pub(super) fn leaf(&mut self, expr: &Expr) -> Leaf {
        let fact = self.value(expr);
        self.consume(&fact)
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Fact {
        let fact = match &expr.kind {
            Kind::Constant(_) => Fact::SAME,
            Kind::Unused => Fact::Nothing,
            Kind::Old => self.old.clone(),
            Kind::Borrow => Fact::All(self.address(&expr.parts[0]).unwrap_or_default()),
            Kind::Variable(_) | Kind::Deref | Kind::Field(_) | Kind::Element(_) | Kind::Part(_) => self.read(expr),
            Kind::Operation(operator, _) => Fact::All(self.operation(*operator, &expr.parts)),
            Kind::And => Fact::All(self.leaf(&expr.parts[0]).and(&self.leaf(&expr.parts[1]))),
            Kind::Or => Fact::All(self.leaf(&expr.parts[0]).mix(&self.leaf(&expr.parts[1])).variation()),
            Kind::Cast => {
                let leaf = self.leaf(&expr.parts[0]);
                let is_wide = |of: Scalar| of.size() >= 4 && (of.is_signed() || of.is_unsigned());
                Fact::All(match expr.parts[0].ty.scalar() {
                    Some(Scalar::Bool) => leaf.variation(),
                    _ if expr.ty.scalar().is_some_and(is_wide) => leaf,
                    _ => Leaf { own: leaf.own.lower(), ..leaf },
                })
            }
            Kind::Make | Kind::Repeat => self.make(expr),
            Kind::Builtin(builtin, _) => self.builtin(builtin, &expr.parts),
        };
        fit(fact, &expr.ty)
    }

    fn read(&mut self, place: &Expr) -> Fact {
        if matches!(place.root().kind, Kind::Variable(_) | Kind::Deref | Kind::Constant(_)) {
            let (address, index) = match place.kind {
                Kind::Element(_) => self.indexed(place).unwrap_or_default(),
                _ => (self.address(place).unwrap_or_default(), Leaf::default()),
            };
            // A table of offsets is as good as a counter.
            let is_listed = index.is_dense && place.ty.scalar().is_some();
            return self.load(&address).map(&|leaf| Leaf { is_dense: leaf.is_dense || is_listed, ..leaf });
        }
        let whole = self.value(&place.parts[0]);
        match place.kind {
            Kind::Field(index) => whole.member(index),
            _ => whole.chosen_by(&self.leaf(&place.parts[1])),
        }
    }

    fn make(&mut self, expr: &Expr) -> Fact {
        let parts: Vec<Fact> = expr.parts.iter().map(|part| self.value(part)).collect();
        match (&expr.ty, &parts[..]) {
            (_, []) => Fact::SAME,
            (Ty::Array(..), _) => parts.iter().fold(Fact::Nothing, |mut all, part| {
                all.join(part);
                all
            }),
            (Ty::Library("option", _), [value]) => Fact::Members(vec![Fact::SAME, value.clone()]),
            (Ty::Library("range_to" | "range_to_inclusive", _), [end]) => Fact::All(end.flat().variation()),
            // Where its items lie depends on its start alone.
            (ty, [start, end]) if types::is_range(ty) => {
                start.clone().chosen_by(&Leaf { is_loaded: false, ..end.flat() })
            }
            (ty, [start]) if types::is_range(ty) => start.clone(),
            _ => Fact::Members(parts),
        }
    }

    fn operation(&mut self, operator: Operator, operands: &[Expr]) -> Leaf {
        let left = self.leaf(&operands[0]);
        let right = operands.get(1).map(|right| self.leaf(right)).unwrap_or_default();
        match operator {
            Operator::BitAnd if operands[0].ty == types::BOOL => left.and(&right),
            _ if operands[0].ty == types::BOOL => left.mix(&right).variation(),
            _ => arithmetic(operator, left, &right),
        }
    }

    /// The axes along which only one thread finds `test` false.
    pub(super) fn pins_unless(&mut self, test: &Expr) -> Axes {
        match (&test.kind, &test.parts[..]) {
            (Kind::Operation(Operator::Not, _), [inner]) => self.leaf(inner).sole,
            (Kind::Operation(Operator::Ne, _), [left, right]) => pins(&self.leaf(left), &self.leaf(right)),
            (Kind::Operation(Operator::Gt, _), [left, right]) if right.bits() == Some(0) => {
                pins(&self.leaf(left), &Leaf::default())
            }
            (Kind::Or, [left, right]) => self.pins_unless(left) | self.pins_unless(right),
            _ => Axes::NONE,
        }
    }
}

/// Whether `step` is so short that the next thread's position may be a multiple of it away.
pub(super) fn is_short(step: &Expr) -> bool {
    step.bits().is_some_and(|step| step < 32)
}

/// The result of an operator on two numbers.
pub(super) fn arithmetic(operator: Operator, left: Leaf, right: &Leaf) -> Leaf {
    let own = match operator {
        Operator::Add | Operator::Sub if left.is_dense && right.is_dense && left.own != right.own => Axes::NONE,
        // What is left of `i` without `i / n * n` is `i % n`.
        Operator::Sub => left.own ^ right.own,
        Operator::Div | Operator::Shr => left.own.upper(),
        Operator::Rem => left.own.lower(),
        Operator::BitAnd => (left.own | right.own).lower(),
        _ if operator.is_comparison() => Axes::NONE,
        _ => left.own | right.own,
    };
    let is_dense = match operator {
        Operator::Mul | Operator::Shl => false,
        Operator::Div | Operator::Rem | Operator::Shr => left.is_dense || !own.is_empty(),
        _ => left.is_dense || right.is_dense,
    };
    let sole = if operator == Operator::Eq { pins(&left, right) } else { Axes::NONE };
    Leaf { own, sole, is_dense, ..left.mix(right) }
}

/// The axes along which only one thread finds the two equal.
fn pins(left: &Leaf, right: &Leaf) -> Axes {
    match (left.varies(), right.varies()) {
        (true, false) if !left.is_loaded => left.own,
        (false, true) if !right.is_loaded => right.own,
        _ => Axes::NONE,
    }
}
