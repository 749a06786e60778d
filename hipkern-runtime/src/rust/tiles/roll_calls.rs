//! Keeps NVIDIA's threads from waiting in a tile operation for one that has failed.
//!
//! The block counts its threads ahead of the first operation after a check. On AMD a failure ends its whole wave, and on
//! the CPU tiles wait only at barriers, so neither needs this.

use super::lower::call;
use super::names::{called, of_tiles};
use crate::rust::ir::{self, Action, Callee, Expr, Function, Statement};

/// For each helper, whether a thread can fail in it.
pub(super) struct Failures(Vec<bool>);

impl Failures {
    pub fn new(helpers: &[Function]) -> Self {
        let mut all = Self(Vec::new());
        for helper in helpers {
            let can_fail = helper.foreign.is_some() || ir::any(&helper.body, &mut |action| all.is_in(action));
            all.0.push(can_fail);
        }
        all
    }

    /// Whether a thread can fail in `action` itself.
    pub fn is_in(&self, action: &Action) -> bool {
        match action {
            Action::Call { callee: Callee::Helper(index), .. } if self.0[*index] => true,
            Action::Call { callee: Callee::Builtin(own), .. } if own.is_checked => true,
            _ => action.exprs().into_iter().any(Expr::can_fail),
        }
    }
}

pub(super) fn place(kernel: &mut Function, failures: &Failures) {
    let mut body = std::mem::take(&mut kernel.body);
    in_list(kernel, failures, &mut body, false);
    kernel.body = body;
}

/// Whether a thread may be missing at the end of `list`, if one `may_lack` at its start.
fn in_list(kernel: &mut Function, failures: &Failures, list: &mut Vec<Statement>, mut may_lack: bool) -> bool {
    for mut statement in std::mem::take(list) {
        let fails_inside = statement.action.lists().iter().any(|inner| ir::any(inner, &mut |own| failures.is_in(own)));
        let has_tiles = statement.action.lists().iter().any(|inner| ir::any(inner, &mut waits));
        if waits(&statement.action) && failures.is_in(&statement.action) {
            check_ahead(kernel, &mut statement, list);
        }
        may_lack |= list.last().is_some_and(|last| failures.is_in(&last.action));
        let is_repeated = matches!(statement.action, Action::Loop { .. });
        if may_lack && (waits(&statement.action) || (has_tiles && !(is_repeated && fails_inside))) {
            call(kernel, of_tiles("roll_call"), Vec::new(), &statement.at, list);
            may_lack = false;
        }
        let at_start = may_lack || failures.is_in(&statement.action) || (is_repeated && fails_inside);
        statement.action.lists_mut().into_iter().for_each(|inner| _ = in_list(kernel, failures, inner, at_start));
        // A closure fails in the call that follows it, and that call waits for nobody.
        may_lack = at_start || fails_inside;
        list.push(statement);
    }
    may_lack
}

/// Whether the threads of a wave must all come to `action`.
fn waits(action: &Action) -> bool {
    const ALONE: [&str; 8] =
        ["zero_tile", "filled_tile", "map_tile", "map_indexed", "zip_tiles", "tiles_of", "held_tile", "fetch_tile"];
    called(action).is_some_and(|(_, own, _)| !ALONE.contains(&own.name))
}

/// Works out those arguments of a call that can fail in statements of their own.
fn check_ahead(kernel: &mut Function, statement: &mut Statement, ahead: &mut Vec<Statement>) {
    for argument in statement.action.exprs_mut().into_iter().filter(|argument| argument.can_fail()) {
        let variable = kernel.temporary(argument.ty.clone());
        let value = std::mem::replace(argument, kernel.read(variable));
        ahead.push(Action::Let(variable, Some(value)).at(&statement.at));
    }
}
