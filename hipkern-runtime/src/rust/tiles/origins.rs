//! Follows values back through the variables that never change.

use std::collections::{HashMap, HashSet};

use super::names::{self, called};
use super::shape::holds_tiles;
use crate::abi::Ty;
use crate::rust::builtin::Builtin;
use crate::rust::ir::{self, Action, Expr, Function, Kind, Operator, Var, types};

pub(super) struct Origins {
    values: HashMap<Var, Expr>,
    /// The results of tile operations.
    calls: HashMap<Var, (Builtin, Vec<Expr>)>,
    /// The counters of loops, with what they run over.
    items: HashMap<Var, Expr>,
    /// The kernel's own, with the index of the first of the launch's arguments that each is made of.
    params: HashMap<Var, usize>,
}

/// A tile that a pipeline holds in shared memory.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Held {
    /// The result of the call that asks for it.
    pub variable: Var,
    pub pipeline: Var,
    pub source: usize,
    /// Whether it has been transposed since.
    pub is_turned: bool,
}

/// How many of a launch's arguments a `ty` is made of.
fn arguments_in(ty: &Ty) -> usize {
    types::bundled(ty).map_or(1, |parts| parts.iter().map(|(_, part)| arguments_in(part)).sum())
}

/// The member or the element that `expr` takes, if that is known.
fn position(expr: &Expr) -> Option<usize> {
    match expr.kind {
        Kind::Field(index) => Some(index),
        Kind::Element(_) => expr.parts[1].bits().map(|index| index as usize),
        _ => None,
    }
}

impl Origins {
    pub fn new(kernel: &Function) -> Self {
        let mut all =
            Self { values: HashMap::new(), calls: HashMap::new(), items: HashMap::new(), params: HashMap::new() };
        let changing = &ir::assigned(&kernel.body) | &ir::lent(&kernel.body);
        let mut first = 0;
        for param in &kernel.params {
            all.params.extend((!changing.contains(param)).then_some((*param, first)));
            first += arguments_in(&kernel.variables[*param].ty);
        }
        ir::any(&kernel.body, &mut |action| {
            match (action, called(action)) {
                (Action::Let(own, Some(value)), _) if !changing.contains(own) => {
                    _ = all.values.insert(*own, value.clone())
                }
                (Action::Loop { items: Some((own, source)), .. }, _) => _ = all.items.insert(*own, source.clone()),
                (_, Some((own, builtin, arguments))) if !changing.contains(&own) => {
                    all.calls.insert(own, (builtin.clone(), arguments.to_vec()));
                }
                _ => {}
            }
            false
        });
        all
    }

    /// The earliest expression that gave the value of `expr`. What that reads may have changed since.
    fn of(&self, expr: &Expr) -> Expr {
        if let Kind::Variable(own) = expr.kind {
            return self.values.get(&own).map_or_else(|| expr.clone(), |value| self.of(value));
        }
        if !matches!(expr.kind, Kind::Field(_) | Kind::Element(_) | Kind::Deref) {
            return expr.clone();
        }
        let whole = self.of(&expr.parts[0]);
        match (&expr.kind, &whole.kind, position(expr)) {
            (Kind::Deref, Kind::Borrow, _) => self.of(&whole.parts[0]),
            // The members of an `Option` are not its parts.
            (_, Kind::Make, Some(index))
                if index < whole.parts.len() && !matches!(whole.ty, Ty::Library("option", _)) =>
            {
                self.of(&whole.parts[index])
            }
            _ => Expr { parts: [whole].into_iter().chain(expr.parts[1..].iter().cloned()).collect(), ..expr.clone() },
        }
    }

    /// The tile operation that gave `expr`: its result, its function and its arguments.
    fn call(&self, expr: &Expr) -> Option<(Var, &Builtin, &[Expr])> {
        let Kind::Variable(own) = self.of(expr).kind else { return None };
        self.calls.get(&own).map(|(builtin, arguments)| (own, builtin, &arguments[..]))
    }

    /// Where `tile` still lies, if it comes straight from a pipeline.
    pub fn held(&self, tile: &Expr) -> Option<Held> {
        match self.call(tile)? {
            (_, own, [inner]) if own.name == names::TRANSPOSE => {
                self.held(inner).map(|held| Held { is_turned: !held.is_turned, ..held })
            }
            (variable, own, [pipeline]) if own.name == names::HELD && !super::Shape::of(&tile.ty)?.is_line() => {
                Some(Held { variable, pipeline: pipeline.parts[0].variable()?, source: own.storage?, is_turned: false })
            }
            _ => None,
        }
    }

    /// Whether `action` only gives a value another name.
    pub fn renames(&self, action: &Action) -> bool {
        matches!(action, Action::Let(own, _) if self.values.contains_key(own))
    }

    /// Adds to `read` the variables whose tiles `expr` may give.
    pub fn note_reads(&self, expr: &Expr, read: &mut HashSet<Var>) {
        if holds_tiles(&expr.ty) {
            match self.of(expr) {
                Expr { kind: Kind::Variable(own), .. } => _ = read.insert(own),
                origin => origin.parts.iter().for_each(|part| self.note_reads(part, read)),
            }
        }
    }

    /// For a source of tiles: the memory of the kernel's tensor that its matrix is a part of, and that argument's index.
    pub fn tensor(&self, source: &Expr) -> Option<(Expr, usize)> {
        let (_, _, [matrix, _]) = self.call(source)? else { return None };
        let mut data =
            self.of(&Expr::new(types::members(&matrix.ty)[0].1.clone(), Kind::Field(0), vec![matrix.clone()]));
        while matches!(&data.kind, Kind::Builtin(own, _) if own.name == "shifted") {
            data = self.of(&data.parts[0]);
        }
        self.argument(&data).map(|index| (data, index))
    }

    fn argument(&self, place: &Expr) -> Option<usize> {
        if let Kind::Variable(own) = place.kind {
            return self.params.get(&own).copied();
        }
        let index = position(place)?;
        let earlier = types::bundled(&place.parts[0].ty)?.into_iter().take(index);
        Some(self.argument(&place.parts[0])? + earlier.map(|(_, ty)| arguments_in(&ty)).sum::<usize>())
    }

    /// Whether the row or the column in which the tiles of `source` start is sure to be a multiple of `unit`, a power of two.
    pub fn starts_at_multiple(&self, source: &Expr, unit: usize) -> bool {
        matches!(self.call(source), Some((_, _, [_, side])) if self.zeros(side) >= unit.trailing_zeros())
    }

    /// How many of the low bits of an integer are 0 for sure.
    fn zeros(&self, number: &Expr) -> u32 {
        let number = self.of(number);
        let of = |index: usize| self.zeros(&number.parts[index]);
        match &number.kind {
            Kind::Constant(_) => number.bits().map_or(0, u128::trailing_zeros),
            Kind::Operation(Operator::Mul, _) => of(0) + of(1),
            Kind::Operation(Operator::Add | Operator::Sub | Operator::BitOr | Operator::Rem, _) => of(0).min(of(1)),
            Kind::Operation(Operator::BitAnd, _) => of(0).max(of(1)),
            Kind::Operation(Operator::Shl, _) => of(0) + number.parts[1].bits().map_or(0, |by| by as u32 % 8),
            Kind::Cast => of(0),
            Kind::Variable(own) => self.items.get(own).map_or(0, |source| self.zeros_of_items(source)),
            _ => 0,
        }
        .min(if number.ty.scalar().is_some_and(|own| !own.is_float()) { 8 } else { 0 })
    }

    /// The same for the items of `(start..end).step_by(step)`.
    fn zeros_of_items(&self, source: &Expr) -> u32 {
        let source = self.of(source);
        let (Kind::Builtin(own, _), [range, step]) = (&source.kind, &source.parts[..]) else { return 0 };
        let range = self.of(range);
        match (own.name, &range.kind, &range.parts[..]) {
            ("step_by", Kind::Make, [start, _]) if types::is_range(&range.ty) => {
                self.zeros(start).min(self.zeros(step))
            }
            _ => 0,
        }
    }
}
