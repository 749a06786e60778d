//! Refuses the calls at which threads would wait for others that may never come.

use super::Reach;
use crate::error::Result;
use crate::rust::analyse::Analysis;
use crate::rust::builtin::Role;
use crate::rust::ir::{self, Action, Unit};

pub(super) fn check(unit: &mut Unit, analysis: &Analysis) -> Result<()> {
    if let Some((at, _)) = analysis.grid_barriers.iter().find(|(_, is_sure)| !is_sure) {
        return Err(at.refuse(
            "some threads may not come to this `grid_barrier`; take it out of branches and loops that depend on the \
             thread or the block, and write `if` in place of a `return` ahead of it",
        ));
    }
    let reach = Reach::new(unit, |role, _| matches!(role, Role::Wave { .. } | Role::Block { .. }));
    let mut found = None;
    for function in &mut unit.functions {
        ir::visit(&mut function.body, &mut |statement| {
            if matches!(&statement.action, Action::Operation { body, .. } if reach.is_in(body)) {
                found = Some(statement.at.clone());
            }
        });
    }
    let why = "only some threads run the closure of a reduction, a scan or a tile, so it can call no wave or block \
               function; call that ahead of it";
    found.map_or(Ok(()), |at| Err(at.refuse(why)))
}
