//! Keeps one of the copies of a helper that have ended up the same.

use std::collections::HashMap;

use crate::rust::ir::{self, Action, Callee, Function, Unit};

pub(super) fn copies(unit: &mut Unit) {
    let mut kept: Vec<Function> = Vec::new();
    let mut by_origin: HashMap<usize, Vec<usize>> = HashMap::new();
    let mut moved_to = Vec::new();
    for mut function in unit.functions.drain(..) {
        ir::visit(&mut function.body, &mut |statement| {
            if let Action::Call { callee: Callee::Helper(index), .. } = &mut statement.action {
                *index = moved_to[*index];
            }
            forget_notes(&mut statement.action);
        });
        let others = by_origin.entry(function.origin).or_default();
        moved_to.push(others.iter().copied().find(|other| kept[*other] == function).unwrap_or_else(|| {
            others.push(kept.len());
            kept.push(function);
            kept.len() - 1
        }));
    }
    unit.functions = kept;
    unit.kernels.iter_mut().for_each(|kernel| *kernel = moved_to[*kernel]);
}

/// What the analysis noted has had its effect by now.
fn forget_notes(action: &mut Action) {
    match action {
        Action::Update { sharing, .. } | Action::Rewrites { sharing, .. } => *sharing = Default::default(),
        Action::Call { company, .. } => *company = Default::default(),
        Action::If { spread, .. } | Action::Loop { spread, .. } => *spread = Default::default(),
        _ => {}
    }
}
