//! Ends a loop that may be waiting for a thread which has failed, and so will never act.

use super::{Reach, call};
use crate::abi::{Scalar, Ty};
use crate::rust::builtin::{Role, builtin};
use crate::rust::ir::{self, Action, Expr, Kind, Unit, types};

pub(super) fn heed_faults(unit: &mut Unit) {
    let reach = Reach::new(unit, |role, _| role == Role::Atomic);
    let count = Ty::Scalar(Scalar::U32);
    for function in &mut unit.functions {
        let mut body = std::mem::take(&mut function.body);
        let mut rounds = None;
        ir::visit(&mut body, &mut |statement| {
            if let Action::Loop { items: None, body, .. } = &mut statement.action
                && reach.is_in(body)
            {
                let rounds = *rounds.get_or_insert_with(|| function.variable("rounds", count.clone(), true));
                let lent = Expr::new(types::reference(count.clone(), true), Kind::Borrow, vec![function.read(rounds)]);
                body.insert(0, call(function, builtin("atomics", "heed").checked(), vec![lent], &statement.at).1);
            }
        });
        body.splice(..0, rounds.map(|rounds| Action::Let(rounds, Some(Expr::number(Scalar::U32, 0))).at(&function.at)));
        function.body = body;
    }
}
