//! Checks an index once, ahead of its loop. `hipkern/rust/ahead.h` says why.
//!
//! Such an index is reached in every round, and is made by `+`, `-` and `*` from the loop's counter and
//! from what the loop cannot change.

use std::collections::{HashMap, HashSet};

use crate::abi::Ty;
use crate::rust::builtin::{Role, builtin};
use crate::rust::ir::{self, Action, Expr, Function, Kind, Label, Operator, Statement, Var, types};

/// Variables that are made of each other could double a line again and again.
const LARGEST_LINE: usize = 200;

/// `offset + slope * counter`, wrapping. Without a slope, no round changes it.
#[derive(Clone)]
struct Line {
    offset: Expr,
    slope: Option<Expr>,
}

pub(super) fn check(function: &mut Function) {
    let lent = ir::lent(&function.body);
    function.rewrite(&mut |function, mut statement, list| {
        if let Action::Loop { items: Some((counter, source)), body, .. } = &mut statement.action
            && is_monotonic(&source.ty)
            && !is_cut_short(body, &mut Vec::new())
        {
            let all = function.variable("all", source.ty.clone(), false);
            let checks = Search::new(*counter, body, &lent, function.read(all)).run(body);
            if !checks.is_empty() {
                list.push(Action::Let(all, Some(std::mem::replace(source, function.read(all)))).at(&statement.at));
                list.extend(checks.into_iter().map(|check| Action::Evaluate(check).at(&statement.at)));
            }
        }
        list.push(statement);
    });
}

/// Whether its items are integers that only rise, or only fall.
fn is_monotonic(ty: &Ty) -> bool {
    match ty {
        Ty::Library("reversed" | "stepped", inner) => is_monotonic(&inner[0]),
        _ => matches!(ty, Ty::Library("range" | "range_inclusive" | "strided", _)),
    }
}

/// Whether a round may end early. Output and assertions count: they should come before a fault.
pub(super) fn is_cut_short(list: &[Statement], inner: &mut Vec<Label>) -> bool {
    list.iter().any(|Statement { action, .. }| match action {
        Action::Break(label) | Action::Continue(label) => !inner.contains(label),
        Action::Return(_) | Action::Print(..) => true,
        Action::Evaluate(Expr { kind: Kind::Builtin(own, _), .. }) => own.role == Role::Asserts,
        _ => {
            if let Action::Block(label, _) | Action::Loop { label, .. } = action {
                inner.push(*label);
            }
            action.lists().into_iter().any(|list| is_cut_short(list, inner))
        }
    })
}

struct Search {
    /// The variables that the loop declares or may change.
    changing: HashSet<Var>,
    /// Those of them that something assigns to.
    assigned: HashSet<Var>,
    /// The counter, and those that are a line in it.
    lines: HashMap<Var, Line>,
    /// A copy of what the loop runs over.
    all: Expr,
    checks: Vec<Expr>,
}

fn size(expr: &Expr) -> usize {
    1 + expr.parts.iter().map(size).sum::<usize>()
}

impl Search {
    fn new(counter: Var, body: &[Statement], lent: &HashSet<Var>, all: Expr) -> Self {
        let assigned = lent | &ir::assigned(body);
        let changing = &ir::declared(body) | &HashSet::from([counter]);
        let lines = HashMap::from([(counter, Line { offset: Expr::usize(0), slope: Some(Expr::usize(1)) })]);
        Self { changing, assigned, lines, all, checks: Vec::new() }
    }

    /// Takes the checks out of `body` that can go ahead of it.
    fn run(mut self, body: &mut [Statement]) -> Vec<Expr> {
        for Statement { action, .. } in body {
            action.exprs_mut().into_iter().for_each(|expr| self.expr(expr));
            if let Action::Let(variable, Some(value)) = action
                && !self.assigned.contains(variable)
                && value.ty == types::USIZE
            {
                self.lines.extend(self.line(value).map(|line| (*variable, line)));
            }
        }
        self.checks
    }

    fn expr(&mut self, expr: &mut Expr) {
        let certain = if matches!(expr.kind, Kind::And | Kind::Or) { 1 } else { expr.parts.len() };
        expr.parts[..certain].iter_mut().for_each(|part| self.expr(part));
        // The compiler does well enough with an array, whose length it knows.
        if let (Kind::Element(Some(at)), [Expr { kind: Kind::Deref, ty: Ty::Slice(_), parts }, index]) =
            (&expr.kind, &expr.parts[..])
            && let Some(slice) = self.fixed(&parts[0])
            && let Some(Line { offset, slope: Some(slope) }) = self.line(index)
        {
            let check = Expr::builtin(
                builtin("ahead", "check_ahead").checked(),
                at,
                vec![slice, offset, slope, self.all.clone()],
            );
            if !self.checks.contains(&check) {
                self.checks.push(check);
            }
            expr.kind = Kind::Element(None);
        }
    }

    /// `expr` as it can be evaluated ahead of the loop, if no round changes it. It has no checks.
    fn fixed(&self, expr: &Expr) -> Option<Expr> {
        let kind = match &expr.kind {
            Kind::Variable(variable) if self.changing.contains(variable) || self.assigned.contains(variable) => {
                return None;
            }
            Kind::Operation(Operator::Div | Operator::Rem, Some(_)) => return None,
            Kind::Operation(operator, _) => Kind::Operation(*operator, None),
            Kind::Builtin(own, _) if matches!(own.role, Role::Position(_) | Role::Extent(_)) => expr.kind.clone(),
            Kind::Builtin(own, _) if own.role == Role::Measures => expr.kind.clone(),
            // These two only pass a slice on.
            Kind::Deref if matches!(expr.ty, Ty::Slice(_)) => Kind::Deref,
            Kind::Borrow if matches!(expr.parts[0].ty, Ty::Slice(_)) => Kind::Borrow,
            Kind::Constant(_) | Kind::Variable(_) | Kind::Field(_) | Kind::Cast => expr.kind.clone(),
            // Behind a reference, another thread could change it.
            _ => return None,
        };
        Some(Expr::new(expr.ty.clone(), kind, expr.parts.iter().map(|part| self.fixed(part)).collect::<Option<_>>()?))
    }

    /// `expr`, which is a `usize`, as a function of the counter.
    fn line(&self, expr: &Expr) -> Option<Line> {
        if let Some(offset) = self.fixed(expr) {
            return Some(Line { offset, slope: None });
        }
        let (operator, left, right) = match (&expr.kind, &expr.parts[..]) {
            (Kind::Variable(variable), _) | (Kind::Cast, [Expr { kind: Kind::Variable(variable), .. }]) => {
                return self.lines.get(variable).cloned();
            }
            (Kind::Operation(operator, _), [left, right]) if left.ty == right.ty => {
                (*operator, self.line(left)?, self.line(right)?)
            }
            _ => return None,
        };
        let apply = |left: Expr, right: Expr| Expr::operation(operator, vec![left, right]);
        let slope = match (operator, left.slope, right.slope) {
            (Operator::Add | Operator::Sub | Operator::Mul, None, None) => None,
            (Operator::Add | Operator::Sub, Some(left), None) => Some(left),
            (Operator::Add | Operator::Sub, left, Some(right)) => Some(apply(left.unwrap_or(Expr::usize(0)), right)),
            (Operator::Mul, Some(slope), None) => Some(apply(slope, right.offset.clone())),
            (Operator::Mul, None, Some(slope)) => Some(apply(left.offset.clone(), slope)),
            _ => return None,
        };
        let line = Line { offset: apply(left.offset, right.offset), slope };
        Some(line).filter(|line| size(&line.offset) + line.slope.as_ref().map_or(0, size) <= LARGEST_LINE)
    }
}
