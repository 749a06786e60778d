//! Makes an assignment such as `+=` atomic, where threads may share its place.

use super::Findings;
use crate::abi::{Scalar, Ty};
use crate::rust::analyse::Analysis;
use crate::rust::builtin::{Builtin, Role};
use crate::rust::ir::{self, Action, At, Axes, Callee, Expr, Kind, Sharing, Unit};

pub(super) fn make_atomic(unit: &mut Unit, analysis: &Analysis, block: Option<[u32; 3]>, findings: &mut Findings) {
    // A launch can have several threads along these.
    let mut possible = analysis.axes.completed() | Axes::GRID[0];
    let by_rank_alone = if analysis.uses_rank { Axes::RANK & !possible } else { Axes::NONE };
    possible |= by_rank_alone;
    if let Some(block) = block {
        possible = possible & Axes::of_launch(block, [2; 3]);
    }
    let mut rewrite = |action: &mut Action, at: &At| {
        let (Action::Update { sharing, .. } | Action::Rewrites { sharing, .. }) = action else { return };
        let Sharing { reach, apart } = *sharing;
        let shared = reach & possible & !apart;
        if let Action::Update { place, new, .. } = action
            && shared.meets(!by_rank_alone)
            && place.ty.scalar().is_some_and(|of| of.size() <= 8)
        {
            findings.atomics.push((*at.0).clone());
            *action = Action::AtomicUpdate { place: place.clone(), new: new.clone() };
            return;
        }
        // What is built from the position at all is taken as the thread's own.
        let shared = shared & !apart.completed();
        if !shared.is_empty() {
            findings.limits.push((shared, why(at, shared.meets(!by_rank_alone))));
        }
    };
    for function in &mut unit.functions {
        ir::visit(&mut function.body, &mut |statement| rewrite(&mut statement.action, &statement.at));
    }
    findings.atomics.sort_by(|a, b| (&a.file, a.line, a.column).cmp(&(&b.file, b.line, b.column)));
    findings.atomics.dedup();
}

pub(super) fn has_float_atomics(unit: &Unit) -> bool {
    let is_real = |ty: &Ty| matches!(ty.scalar(), Some(Scalar::F32 | Scalar::F64));
    let is_atomic = |builtin: &Builtin| builtin.role == Role::Atomic && is_real(&builtin.result);
    let mut is_call = |expr: &Expr| matches!(&expr.kind, Kind::Builtin(builtin, _) if is_atomic(builtin));
    let mut has_one = |action: &Action| match action {
        Action::AtomicUpdate { place, .. } if is_real(&place.ty) => true,
        Action::Call { callee: Callee::Builtin(builtin), .. } if is_atomic(builtin) => true,
        _ => action.exprs().into_iter().any(|expr| expr.any(&mut is_call)),
    };
    unit.functions.iter().any(|function| ir::any(&function.body, &mut has_one))
}

fn why(at: &At, is_along_x: bool) -> String {
    let at = &at.0;
    match is_along_x {
        true => format!(
            "several threads may update one element at {at}, and that assignment cannot be atomic; \
             write `+=` or its like on each number of up to 64 bits, or use `gpu::atomic_add`. \
             If each thread has an element of its own, read that into a variable first"
        ),
        false => {
            format!("threads that differ only along y or z would update one element at {at}; launch along x alone")
        }
    }
}
