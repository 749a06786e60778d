//! Makes one update of `a[k] = a[k] + f(x)`, so that it can be atomic.

use super::Resolver;
use super::foreign::COMPONENTS;
use crate::rust::builtin::Role;
use crate::rust::ir::{self, Action, Expr, Kind, Statement, Var, types};

/// Whether they are equal, but for the mutability of the references by which they reach a vector's numbers.
fn is_same(one: &Expr, other: &Expr) -> bool {
    let is_alike = match (&one.kind, &other.kind) {
        (Kind::Builtin(one, _), Kind::Builtin(other, _)) if one.name == COMPONENTS => other.name == COMPONENTS,
        (Kind::Borrow, Kind::Borrow) => true,
        _ => one.kind == other.kind && one.ty == other.ty,
    };
    is_alike && one.parts.len() == other.parts.len() && one.parts.iter().zip(&other.parts).all(|(a, b)| is_same(a, b))
}

/// Puts `new` wherever `value` has `old`, and says how often that was.
fn substitute(value: &mut Expr, old: &Expr, new: &Expr) -> u32 {
    if is_same(value, old) {
        *value = new.clone();
        return 1;
    }
    // A reference must lead to the place itself.
    let parts = value.parts.iter_mut().filter(|_| value.kind != Kind::Borrow);
    parts.map(|part| substitute(part, old, new)).sum()
}

fn names(expr: &Expr, variable: Var) -> bool {
    expr.any(&mut |part| part.kind == Kind::Variable(variable))
}

/// Whether `statements` change nothing but variables that `read` does not name, and do not use its `temporary`.
fn leave_alone(statements: &[Statement], read: &Expr, temporary: Var) -> bool {
    let is_other = |place: &Expr| matches!(place.root().kind, Kind::Variable(variable) if !names(read, variable));
    let lends = |argument: &Expr| match &argument.parts[..] {
        [place] if argument.kind == Kind::Borrow && is_other(place) => types::holds_mutable(&place.ty),
        _ => types::holds_mutable(&argument.ty),
    };
    let mut disturbs = |expr: &Expr| match &expr.kind {
        Kind::Builtin(builtin, _)
            if builtin.role == Role::Atomic || builtin.writes(expr.parts.iter().map(|part| &part.ty)) =>
        {
            expr.parts.iter().any(lends)
        }
        kind => *kind == Kind::Variable(temporary),
    };
    !ir::any(statements, &mut |action| {
        let has_effect = match action {
            Action::Assign(place, _) | Action::Update { place, .. } => !is_other(place),
            Action::Call { arguments, .. } => arguments.iter().any(lends),
            Action::Print(..) => true,
            _ => false,
        };
        has_effect || action.exprs().into_iter().any(|expr| expr.any(&mut disturbs))
    })
}

/// A temporary that was worked out from the place.
struct Moved {
    /// The index of its statement.
    at: usize,
    temporary: Var,
    read: Expr,
    /// That, with [`Kind::Old`] for the place.
    part: Expr,
    is_used: bool,
}

impl Resolver<'_, '_> {
    /// `value` with [`Kind::Old`] for each of its `rereads` of `place`, if all of them can wait until `place` is written.
    ///
    /// The statements from `start` on have evaluated the rest of it. Of a read among those, only the check stays.
    pub(super) fn as_update(&mut self, place: &Expr, value: &Expr, rereads: u32, start: usize) -> Option<Expr> {
        let old = Expr::new(place.ty.clone(), Kind::Old, Vec::new());
        let mut statements = self.out[start..].to_vec();
        let mut moved: Vec<Moved> = Vec::new();
        let mut count = 0;
        let mut with_old = |value: &Expr, moved: &mut [Moved]| {
            let mut new = value.clone();
            count += substitute(&mut new, place, &old);
            for Moved { temporary, part, is_used, .. } in moved {
                *is_used |= substitute(&mut new, &self.function.read(*temporary), part) > 0;
            }
            new
        };
        for (at, statement) in statements.iter_mut().enumerate() {
            let Action::Let(temporary, Some(read)) = &statement.action else { continue };
            let part = with_old(read, &mut moved);
            if part != *read {
                moved.push(Moved { at, temporary: *temporary, read: read.clone(), part, is_used: false });
                statement.action = Action::Evaluate(place.clone());
            }
        }
        let new = with_old(value, &mut moved);
        // Other memory may change meanwhile, behind a barrier.
        let reads_more =
            |part: &Expr| part.any(&mut |expr| expr.kind == Kind::Deref || types::holds_reference(&expr.ty));
        let can_wait = |one: &Moved| {
            one.is_used
                && !reads_more(&one.part)
                && !self.function.variables[one.temporary].is_mutable
                && !names(&new, one.temporary)
                && moved.iter().all(|other| !names(&other.part, one.temporary))
                && leave_alone(&statements[one.at + 1..], &one.read, one.temporary)
        };
        if count != rereads || !moved.iter().all(can_wait) {
            return None;
        }
        self.out.splice(start.., statements);
        Some(new)
    }
}
