//! Opens a pipeline ahead of the loads that come just before it, so that all their tiles are on their way at once.

use super::names::{self, called};
use crate::rust::ir::{self, Action, Expr, Function, Kind, Statement, Var, types};

pub(super) fn give(kernel: &mut Function) {
    kernel.rewrite(&mut |kernel, mut statement, earlier| {
        if let Action::Block(_, inside) = &mut statement.action
            && let Some(open) = inside
                .iter()
                .position(|own| matches!(called(&own.action), Some((_, own, _)) if own.name == names::OPEN))
        {
            let mut moved = Vec::new();
            for index in 0..earlier.len() {
                let between = earlier[index + 1..].iter().chain(&inside[..=open]);
                if let Some(tile) = can_wait(&earlier[index], between) {
                    moved.extend(put_off(kernel, &mut earlier[index], tile));
                }
            }
            inside.splice(open + 1..open + 1, moved);
        }
        earlier.push(statement);
    });
}

/// The variable that `statement` loads, if that gives the same after the statements `between`, and they do not need it.
fn can_wait<'a>(statement: &Statement, between: impl Iterator<Item = &'a Statement>) -> Option<Var> {
    let (tile, own, arguments) = called(&statement.action)?;
    let is_fixed = |argument: &Expr| !argument.can_fail() && !argument.any(&mut |part| part.kind == Kind::Deref);
    if own.name != names::LOAD || types::holds_mutable(&arguments[0].ty) || !arguments.iter().all(is_fixed) {
        return None;
    }
    let names = |exprs: &[&Expr], variable: Var| {
        exprs.iter().any(|expr| expr.any(&mut |part| part.kind == Kind::Variable(variable)))
    };
    let mut is_in_the_way = |action: &Action| match action {
        // Only these are sure to change no variable.
        Action::Let(..) => names(&action.exprs(), tile),
        _ => {
            called(action).is_none_or(|(_, _, all)| all.iter().any(|own| types::holds_mutable(&own.ty)))
                || names(&action.exprs(), tile)
        }
    };
    between.into_iter().all(|other| !ir::any(std::slice::from_ref(other), &mut is_in_the_way)).then_some(tile)
}

/// Leaves only the declaration of `tile` in the place of `load`, and gives the rest.
fn put_off(kernel: &mut Function, load: &mut Statement, tile: Var) -> [Statement; 2] {
    let own = kernel.temporary(kernel.variables[tile].ty.clone());
    let mut call = std::mem::replace(&mut load.action, Action::Let(tile, None));
    if let Action::Call { result, .. } = &mut call {
        *result = own;
    }
    [call, Action::Assign(kernel.read(tile), kernel.read(own))].map(|action| action.at(&load.at))
}
