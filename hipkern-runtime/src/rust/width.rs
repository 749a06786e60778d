//! Finds the size of wave that a body takes for granted, where it counts lanes by literals and never asks.

use std::collections::HashSet;

use super::builtin::{Builtin, Role};
use super::ir::{self, Action, Axes, Callee, Expr, Kind, Operator, Unit, Var};
use crate::abi::Ty;

/// How many lanes a body's literals speak of.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Width {
    pub has_32: bool,
    pub has_64: bool,
}

/// The methods that split a position as `/` and `%` do.
const DIVIDING: [&str; 3] = ["div_euclid", "is_multiple_of", "rem_euclid"];

/// A function's index, and one of its variables or else its result.
type Node = (usize, Option<Var>);

/// All that a unit computes, whatever the order. An index is that of the function which has the expression.
#[derive(Default)]
struct Flows<'a> {
    exprs: Vec<(usize, &'a Expr)>,
    /// What each node may be given.
    values: Vec<(Node, usize, &'a Expr)>,
    /// Where the result of a helper goes.
    results: Vec<(Node, Node)>,
    calls: Vec<(usize, Option<Var>, &'a Builtin, &'a [Expr])>,
}

pub(super) fn of(unit: &Unit) -> Width {
    let flows = Flows::new(unit);
    let is_called = |test: fn(&Builtin) -> bool| flows.calls.iter().any(|(_, _, builtin, _)| test(builtin));
    let mut foreign = unit.functions.iter().filter_map(|function| function.foreign.as_ref());
    let asks = is_called(|builtin| builtin.name == "wave_size") || foreign.any(|cpp| cpp.text.contains("warpSize"));
    if asks || !is_called(|builtin| is_of_whole_wave(builtin) || builtin.name == "lane") {
        return Width::default();
    }
    // A position may be split into tiles for other reasons, so the distances of shuffles say more.
    let mut found = [flows.of_distances(), flows.of_positions()].into_iter();
    let has_edges = is_called(|builtin| builtin.name.starts_with("shuffle_"));
    found.find(|width| *width != Width::default()).unwrap_or(Width { has_32: has_edges, has_64: false })
}

impl Width {
    fn note(&mut self, lanes: Option<u128>) {
        self.has_32 |= lanes == Some(32);
        self.has_64 |= lanes == Some(64);
    }
}

fn is_of_whole_wave(builtin: &Builtin) -> bool {
    matches!(builtin.role, Role::Wave { .. }) && !builtin.name.starts_with("lanes_")
}

fn is_position(builtin: &Builtin) -> bool {
    matches!(builtin.role, Role::Position(axes) if axes[0].meets(Axes::RANK))
}

/// The end that a range leaves out, if that is a constant.
fn end_of(range: &Expr) -> Option<u128> {
    let end = match &range.kind {
        Kind::Constant(words) => words.get(1).copied(),
        _ => range.parts.get(1)?.bits(),
    };
    match range.ty {
        Ty::Library("range", _) => end,
        Ty::Library("range_inclusive", _) => end?.checked_add(1),
        _ => None,
    }
}

impl<'a> Flows<'a> {
    fn new(unit: &'a Unit) -> Self {
        let mut flows = Self::default();
        for (index, function) in unit.functions.iter().enumerate() {
            flows.add(unit, index, &function.body);
        }
        flows
    }

    fn add(&mut self, unit: &'a Unit, at: usize, list: &'a [ir::Statement]) {
        for action in list.iter().map(|statement| &statement.action) {
            match action {
                Action::Let(own, Some(value)) | Action::Loop { items: Some((own, value)), .. } => {
                    self.values.push(((at, Some(*own)), at, value));
                }
                Action::Assign(place, new) | Action::Update { place, new, .. } => {
                    self.values.extend(place.variable().map(|own| ((at, Some(own)), at, new)));
                }
                Action::Return(Some(value)) => self.values.push(((at, None), at, value)),
                Action::Call { result, callee: Callee::Helper(callee), arguments, .. } => {
                    let params = unit.functions[*callee].params.iter().zip(arguments);
                    self.values.extend(params.map(|(own, value)| ((*callee, Some(*own)), at, value)));
                    self.results.push(((*callee, None), (at, Some(*result))));
                }
                Action::Call { result, callee: Callee::Builtin(builtin), arguments, .. } => {
                    self.calls.push((at, Some(*result), builtin, arguments));
                }
                _ => {}
            }
            let mut pending = action.exprs();
            while let Some(expr) = pending.pop() {
                self.exprs.push((at, expr));
                pending.extend(&expr.parts);
                if let Kind::Builtin(builtin, _) = &expr.kind {
                    self.calls.push((at, None, builtin, &expr.parts));
                }
            }
            action.lists().into_iter().for_each(|inner| self.add(unit, at, inner));
        }
    }

    /// What tests whether an expression is computed from a builtin that `is_source`. What is loaded from an index is not.
    fn derived(&self, is_source: fn(&Builtin) -> bool) -> impl Fn(usize, &Expr) -> bool {
        fn holds(nodes: &HashSet<Node>, is_source: fn(&Builtin) -> bool, at: usize, expr: &Expr) -> bool {
            match &expr.kind {
                Kind::Variable(own) => nodes.contains(&(at, Some(*own))),
                Kind::Builtin(builtin, _) if is_source(builtin) => true,
                Kind::Element(_) | Kind::Part(_) | Kind::Deref => false,
                _ => expr.parts.iter().any(|part| holds(nodes, is_source, at, part)),
            }
        }
        let sources = self.calls.iter().filter(|(_, result, builtin, _)| result.is_some() && is_source(builtin));
        let mut nodes = HashSet::from_iter(sources.map(|(at, result, ..)| (*at, *result)));
        loop {
            let known = nodes.len();
            for (to, at, value) in &self.values {
                nodes.extend(holds(&nodes, is_source, *at, value).then_some(*to));
            }
            for (from, to) in &self.results {
                nodes.extend(nodes.contains(from).then_some(*to));
            }
            if nodes.len() == known {
                return move |at, expr| holds(&nodes, is_source, at, expr);
            }
        }
    }

    /// From `index % 32`, `lane() == 31`, `shuffle(x, 31)`, `ballot(..) as u32` and their like.
    fn of_positions(&self) -> Width {
        let is_place = self.derived(is_position);
        let is_lane = self.derived(|builtin| builtin.name == "lane");
        let is_votes = self.derived(|builtin| matches!(builtin.name, "ballot" | "match_any"));
        let mut width = Width::default();
        for (at, expr) in &self.exprs {
            match (&expr.kind, &expr.parts[..]) {
                (Kind::Cast, [votes]) if !matches!(votes.kind, Kind::Operation(..)) => {
                    width.has_32 |= expr.ty.size() == 4 && votes.ty.size() == 8 && is_votes(*at, votes);
                }
                (Kind::Builtin(builtin, _), [left, right])
                    if is_place(*at, left) && DIVIDING.contains(&builtin.name) =>
                {
                    width.note(right.bits());
                }
                (Kind::Operation(operator, _), [left, right]) if is_place(*at, left) => {
                    let Some(number) = right.bits().filter(|number| *number <= 64) else { continue };
                    width.note(match operator {
                        Operator::Div | Operator::Rem => Some(number),
                        Operator::Shr => Some(1 << number),
                        Operator::BitAnd => Some(number + 1),
                        Operator::Eq | Operator::Ne | Operator::Lt => is_lane(*at, left).then_some(number + 1),
                        _ => None,
                    });
                }
                _ => {}
            }
        }
        let reads = self.calls.iter().filter(|(_, _, builtin, _)| builtin.name == "shuffle");
        reads.for_each(|(.., arguments)| width.note(arguments[1].bits().and_then(|last| last.checked_add(1))));
        width
    }

    /// From the constants that the distances of shuffles are made from, or compared with.
    fn of_distances(&self) -> Width {
        let shuffles = self.calls.iter().filter(|(_, _, builtin, _)| builtin.name.starts_with("shuffle_"));
        let mut pending = Vec::from_iter(shuffles.map(|(at, _, _, arguments)| (*at, &arguments[1])));
        let mut nodes = HashSet::new();
        let mut sources = Vec::new();
        while let Some((at, expr)) = pending.pop() {
            sources.push(expr);
            match expr.kind {
                Kind::Variable(own) if nodes.insert((at, own)) => {
                    let given = self.values.iter().filter(|(to, ..)| *to == (at, Some(own)));
                    pending.extend(given.map(|(_, at, value)| (*at, *value)));
                }
                // `lane % 32` is no distance of 32.
                Kind::Operation(Operator::Rem | Operator::BitAnd, _) => {}
                _ if end_of(expr).is_none() => pending.extend(expr.parts.iter().map(|part| (at, part))),
                _ => {}
            }
        }

        // Each is a bound that the distances stay below.
        let mut bounds = Vec::new();
        let is_exponent = sources
            .iter()
            .any(|expr| matches!(expr.kind, Kind::Operation(Operator::Shl, _)) && expr.parts[0].bits() == Some(1));
        for expr in sources {
            match (end_of(expr), &expr.kind) {
                (Some(end), _) => bounds.push(if is_exponent && end < 8 { 1 << end } else { end }),
                (None, Kind::Constant(words)) => bounds.extend(words.iter().map(|word| word.saturating_mul(2))),
                _ => {}
            }
        }
        for (at, expr) in &self.exprs {
            if let (Kind::Operation(operator @ (Operator::Lt | Operator::Le), _), [left, right]) =
                (&expr.kind, &expr.parts[..])
                && left.variable().is_some_and(|own| nodes.contains(&(*at, own)))
            {
                bounds.extend(
                    right.bits().map(|last| if *operator == Operator::Le { last.saturating_add(1) } else { last }),
                );
            }
        }
        let mut width = Width::default();
        width.note(bounds.into_iter().filter(|bound| *bound <= 64).max().map(u128::next_power_of_two));
        width
    }
}
