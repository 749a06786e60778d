//! Shared memory starts as zeros, has room, and no two live references to it overlap.

use std::collections::BTreeMap;

use super::Findings;
use crate::abi::Ty;
use crate::error::Result;
use crate::rust::analyse::{Analysis, Claim, Holder};
use crate::rust::builtin::{Builtin, Role, builtin};
use crate::rust::ir::{self, Action, Callee, Unit};

/// A call gives the same memory each time that it runs, and all calls give the same dynamic memory.
pub(super) fn refuse_overlaps(analysis: &Analysis) -> Result<()> {
    for holder in &analysis.holders {
        let own = &analysis.claims[holder.claim];
        if own.loops.last().is_some_and(|start| holder.declared < *start) {
            return Err(own.at.refuse(
                "each round of the loop gets the same shared memory, and a reference to that outlives its round; \
                 take the memory ahead of the loop",
            ));
        }
        let is_rival =
            |other: &&Claim| own.is_dynamic && other.is_dynamic && other.tick > own.tick && is_live(holder, other);
        if let Some(other) = analysis.claims.iter().find(is_rival) {
            let first = &own.at.0;
            return Err(other.at.refuse(&format!(
                "this is the same memory as at {first}, which is still in use; \
                 call `dynamic_shared` once, and divide it with `split_at_mut` and `gpu::cast_mut`"
            )));
        }
    }
    Ok(())
}

/// Whether `holder` is used after `claim`, perhaps in a later round of a loop.
fn is_live(holder: &Holder, claim: &Claim) -> bool {
    let is_used_in = |start: &usize| (holder.declared + 1..=holder.last_use).contains(start);
    holder.declared < claim.tick && (holder.last_use > claim.tick || claim.loops.iter().any(is_used_in))
}

/// The calls that zero it.
pub(super) fn clear(unit: &Unit) -> Vec<Builtin> {
    let mut calls = Vec::new();
    let mut note = |action: &Action| {
        if let Action::Call { callee: Callee::Builtin(own), .. } = action {
            calls.extend(match own.role {
                Role::Shared { is_zeroed: true, is_dynamic: false } => Some(Builtin {
                    types: own.types.clone(),
                    storage: own.storage,
                    ..builtin("memory", "clear_shared")
                }),
                Role::Shared { is_zeroed: true, .. } => Some(builtin("memory", "clear_dynamic_shared").checked()),
                _ => None,
            });
        }
        false
    };
    unit.functions.iter().for_each(|function| _ = ir::any(&function.body, &mut note));
    calls.dedup();
    calls
}

/// Added to the number of a storage that lies so many bytes ahead of the end of the dynamic memory, as in `memory.h`.
const PLACED: usize = 1 << 30;
/// That of the dynamic memory. `Launchable` has the same number.
const PLACED_ALIGNMENT: usize = 16;

/// Moves every storage behind the dynamic memory, if together they are over `most` bytes.
pub(super) fn place(unit: &mut Unit, most: usize, findings: &mut Findings) -> Result<()> {
    let mut sizes = BTreeMap::new();
    each_storage(unit, &mut |storage, ty| {
        let (size, alignment) = ty.layout();
        sizes.extend(
            (alignment <= PLACED_ALIGNMENT).then(|| (*storage, size.max(1).next_multiple_of(PLACED_ALIGNMENT))),
        );
    });
    let total = sizes.values().fold(0, |total: usize, size| total.saturating_add(*size));
    if total >= PLACED {
        let at = &unit.functions[unit.kernels[0]].at;
        return Err(at.refuse(&format!("no device has {total} bytes of shared memory; put the data in a buffer")));
    } else if total <= most {
        findings.static_bytes = total as u32;
        return Ok(());
    }
    findings.placed_bytes = total as u32;
    each_storage(unit, &mut |storage, _| {
        if sizes.contains_key(storage) {
            *storage = PLACED + sizes.range(..=*storage).map(|(_, size)| size).sum::<usize>();
        }
    });
    Ok(())
}

/// Visits the number and the type of the storage of each call of `gpu::shared`.
fn each_storage(unit: &mut Unit, visit: &mut dyn FnMut(&mut usize, &Ty)) {
    for function in &mut unit.functions {
        ir::visit(&mut function.body, &mut |statement| {
            if let Action::Call { callee: Callee::Builtin(own), .. } = &mut statement.action
                && let (Role::Shared { is_dynamic: false, .. }, Some(storage)) = (own.role, &mut own.storage)
            {
                visit(storage, &own.types[0]);
            }
        });
    }
}
