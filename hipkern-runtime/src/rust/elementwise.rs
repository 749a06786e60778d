//! A body that sees one element of each argument. `hipkern/rust/elementwise.h` runs it.

use super::builtin::{Builtin, Role};
use super::ir::{self, Action, At, Callee, Expr, Kind, Unit, types};
use crate::error::Result;

/// The most bytes of one argument that a thread holds.
const MOST_BYTES: usize = 64;

/// How many neighbours a thread takes at once, for elements of these sizes that are written or not.
///
/// That is 16 bytes of the widest output. With more, a wave's store would fill each of its lines only in part.
#[inline]
pub(crate) fn chunk(elements: impl Iterator<Item = (usize, bool)> + Clone) -> usize {
    let written = elements.clone().filter(|(_, is_written)| *is_written);
    let wanted = written.map(|(size, _)| 16 >> size.trailing_zeros().min(4)).min().unwrap_or(1);
    let room = MOST_BYTES / elements.map(|(size, _)| size).max().unwrap_or(1).max(1);
    wanted.min(1 << room.max(1).ilog2())
}

fn is_index(builtin: &Builtin) -> bool {
    (builtin.header, builtin.name) == ("threads", "index")
}

/// Refuses what speaks of threads, and makes `gpu::index()` a last parameter of each function.
pub(super) fn prepare(unit: &mut Unit) -> Result<()> {
    let mut refusal = None;
    let mut look_at = |builtin: &Builtin, at: &At| {
        let is_of_threads = matches!(
            builtin.role,
            Role::Position(_)
                | Role::Extent(_)
                | Role::Shares
                | Role::Tiles
                | Role::Shared { .. }
                | Role::Wave { .. }
                | Role::Block { .. }
        );
        if is_of_threads && refusal.is_none() {
            let why =
                "an elementwise kernel has no threads or blocks to ask for, and only `gpu::index()` for the element";
            refusal = Some(at.refuse(&format!("{why}; to call `gpu::{}`, remove `elementwise`", builtin.name)));
        }
    };
    let is_foreign = Vec::from_iter(unit.functions.iter().map(|function| function.foreign.is_some()));
    for function in unit.functions.iter_mut().filter(|function| function.foreign.is_none()) {
        let variable = function.variable("position", types::USIZE, false);
        function.params.push(variable);
        let position = function.read(variable);
        ir::visit(&mut function.body, &mut |statement| {
            statement.action.exprs_mut().into_iter().for_each(|expr| replace(expr, &position, &mut look_at));
            match &mut statement.action {
                Action::Call { callee: Callee::Builtin(builtin), .. } => look_at(builtin, &statement.at),
                Action::Call { callee: Callee::Helper(index), arguments, .. } if !is_foreign[*index] => {
                    arguments.push(position.clone());
                }
                _ => {}
            }
        });
    }
    unit.is_elementwise = true;
    refusal.map_or(Ok(()), Err)
}

/// Puts `position` wherever `expr` asks for the index, and shows `look_at` its other builtins.
fn replace(expr: &mut Expr, position: &Expr, look_at: &mut dyn FnMut(&Builtin, &At)) {
    match &expr.kind {
        Kind::Builtin(builtin, _) if is_index(builtin) => *expr = position.clone(),
        Kind::Builtin(builtin, at) => look_at(builtin, at),
        _ => {}
    }
    expr.parts.iter_mut().for_each(|part| replace(part, position, look_at));
}
