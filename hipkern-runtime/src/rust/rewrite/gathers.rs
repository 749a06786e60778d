//! Checks a gather, such as `x[columns[k]]`, once after its loop.
//!
//! A check between two loads keeps a compiler from starting the loads of several rounds together. So the loop reads
//! the last element in place of one beyond it, and notes the greatest index. An empty slice has no last element, and
//! gets the loop as it was.

use std::collections::HashSet;

use super::ahead::is_cut_short;
use crate::abi::{Scalar, Ty};
use crate::rust::builtin::{Role, builtin};
use crate::rust::ir::{self, Action, At, Callee, Expr, Function, Kind, Statement, Unit, Var, types};

pub(super) fn check(unit: &mut Unit) {
    let mut is_harmless = Vec::new();
    for function in &mut unit.functions {
        let lent = ir::lent(&function.body);
        let mut body = std::mem::take(&mut function.body);
        in_list(function, &mut body, &lent, &is_harmless);
        is_harmless.push(function.foreign.is_none() && bears_wrong_values(&body, &is_harmless));
        function.body = body;
    }
}

fn in_list(function: &mut Function, list: &mut Vec<Statement>, lent: &HashSet<Var>, is_harmless: &[bool]) {
    for mut statement in std::mem::take(list) {
        statement.action.lists_mut().into_iter().for_each(|inner| in_list(function, inner, lent, is_harmless));
        list.push(clamp_loop(function, &statement, lent, is_harmless).unwrap_or(statement));
    }
}

/// Whether `list` ends soon and safely whatever it is given, and with no fault that could hide the gather's.
///
/// A check of an array's index is let pass, since a compiler drops most of those.
fn bears_wrong_values(list: &[Statement], is_harmless: &[bool]) -> bool {
    let mut is_touchy = |expr: &Expr| match &expr.kind {
        Kind::Element(_) if matches!(expr.parts[0].ty, Ty::Array(..)) => false,
        Kind::Builtin(own, _) if own.name.starts_with("get_unchecked") => true,
        _ => expr.is_checked(),
    };
    !ir::any(list, &mut |action| match action {
        Action::Call { callee: Callee::Helper(index), .. } if !is_harmless[*index] => true,
        Action::Call { callee: Callee::Builtin(_), .. } | Action::Loop { .. } | Action::Print(..) => true,
        _ => action.exprs().into_iter().any(|expr| expr.any(&mut is_touchy)),
    })
}

/// What stands for `original`, if that is a `for` loop with a gather.
fn clamp_loop(
    function: &mut Function,
    original: &Statement,
    lent: &HashSet<Var>,
    is_harmless: &[bool],
) -> Option<Statement> {
    let Action::Loop { items: Some((item, source)), body, .. } = &original.action else { return None };
    if ir::any(body, &mut |action| matches!(action, Action::Loop { .. })) || is_cut_short(body, &mut Vec::new()) {
        return None;
    }
    let changing = lent.iter().copied().chain(ir::assigned(body)).chain(ir::declared(body)).chain([*item]).collect();
    let mut is_in_memory = false;
    types::visit(&source.ty, &mut |part| is_in_memory |= matches!(part, Ty::Library("dereferenced", _)));
    let loaded = HashSet::from_iter(is_in_memory.then_some(*item));
    let variables = function.variables.len();
    let mut search = Search { function, changing, loaded, reads: Vec::new(), has_gather: false };
    let mut clamped = original.clone();
    let body = clamped.action.lists_mut().swap_remove(0);
    search.list(body);
    let Search { reads, has_gather, .. } = search;
    if !has_gather || !bears_wrong_values(body, is_harmless) {
        function.variables.truncate(variables);
        return None;
    }

    let at = &original.at;
    let can_clamp = |read: &Read| {
        let test = builtin("slices", "can_clamp").giving(types::BOOL).role(Role::Measures);
        Expr::builtin(test, at, vec![read.slice.parts[0].clone()])
    };
    let test =
        reads.iter().map(can_clamp).reduce(|left, right| Expr::new(types::BOOL, Kind::And, vec![left, right]))?;
    let mut then = Vec::from_iter(
        reads.iter().map(|read| Action::Let(read.greatest, Some(Expr::number(Scalar::Usize, 0))).at(at)),
    );
    then.push(clamped);
    then.extend(reads.into_iter().map(|Read { slice, greatest, ty, at }| {
        Action::Evaluate(Expr::new(ty, Kind::Element(Some(at.clone())), vec![slice, function.read(greatest)])).at(&at)
    }));
    Some(Action::branch(test, then, vec![original.clone()]).at(at))
}

/// A read of a `ty` whose check comes after the loop.
struct Read {
    slice: Expr,
    greatest: Var,
    ty: Ty,
    at: At,
}

struct Search<'a> {
    function: &'a mut Function,
    /// The variables that the loop declares or may change.
    changing: HashSet<Var>,
    /// Those of them that come from memory.
    loaded: HashSet<Var>,
    reads: Vec<Read>,
    has_gather: bool,
}

impl Search<'_> {
    fn list(&mut self, list: &mut Vec<Statement>) {
        for mut statement in std::mem::take(list) {
            match &mut statement.action {
                // This check stands for an access further on.
                Action::Evaluate(_) => {}
                Action::Assign(place, new)
                | Action::Update { place, new, .. }
                | Action::AtomicUpdate { place, new } => {
                    self.expr(new, false, list);
                    self.expr(place, true, list);
                }
                action => action.exprs_mut().into_iter().for_each(|expr| self.expr(expr, false, list)),
            }
            if let Action::Let(variable, Some(value)) = &statement.action
                && self.is_loaded(value)
            {
                self.loaded.insert(*variable);
            }
            statement.action.lists_mut().into_iter().for_each(|inner| self.list(inner));
            list.push(statement);
        }
    }

    fn is_loaded(&self, expr: &Expr) -> bool {
        expr.any(&mut |part| match part.kind {
            Kind::Variable(variable) => self.loaded.contains(&variable),
            _ => matches!(part.kind, Kind::Element(_) | Kind::Deref) && !matches!(part.ty, Ty::Slice(_)),
        })
    }

    fn is_fixed(&self, expr: &Expr) -> bool {
        match expr.kind {
            Kind::Variable(variable) => !self.changing.contains(&variable),
            Kind::Field(_) => self.is_fixed(&expr.parts[0]),
            _ => matches!(expr.kind, Kind::Constant(_)),
        }
    }

    /// Clamps the reads in `expr`, which may be a place that `is_written`. What works out an index goes to `ahead`.
    fn expr(&mut self, expr: &mut Expr, is_written: bool, ahead: &mut Vec<Statement>) {
        let is_base_written = match expr.kind {
            Kind::Field(_) | Kind::Element(_) | Kind::Part(_) => is_written,
            _ => expr.kind == Kind::Borrow && matches!(expr.ty, Ty::Ref(_, true)),
        };
        let certain = if matches!(expr.kind, Kind::And | Kind::Or) { 1 } else { expr.parts.len() };
        for (position, part) in expr.parts[..certain].iter_mut().enumerate() {
            self.expr(part, is_base_written && position == 0, ahead);
        }
        let (Kind::Element(Some(at)), [slice @ Expr { kind: Kind::Deref, ty: Ty::Slice(_), .. }, index]) =
            (expr.kind.clone(), &mut expr.parts[..])
        else {
            return;
        };
        if is_written || !self.is_fixed(&slice.parts[0]) || index.any(&mut |part| part.kind == Kind::Old) {
            return;
        }
        self.has_gather |= self.is_loaded(index);
        let wanted = self.function.variable("wanted", types::USIZE, false);
        let greatest = self.function.variable("greatest", types::USIZE, true);
        let [own, so_far] = [wanted, greatest].map(|variable| self.function.read(variable));
        let call = |header, name, arguments| Expr::builtin(builtin(header, name).giving(types::USIZE), &at, arguments);
        let clamped = call("slices", "clamp_index", vec![slice.parts[0].clone(), own.clone()]);
        ahead.push(Action::Let(wanted, Some(std::mem::replace(index, clamped))).at(&at));
        ahead.push(Action::Assign(so_far.clone(), call("integers", "max", vec![so_far, own])).at(&at));
        self.reads.push(Read { slice: slice.clone(), greatest, ty: expr.ty.clone(), at });
        expr.kind = Kind::Element(None);
    }
}
