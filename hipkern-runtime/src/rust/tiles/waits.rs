//! Says when Hopper's waves wait for their products, and when they leave a stage.
//!
//! In the loop of a pipeline that the copy engine fills, a product into a variable runs on until that is next used.
//! Any other is waited for at once.

use std::collections::BTreeSet;

use super::lower::{SETTLE, WGMMA, call};
use super::names::{self, called, of_tiles};
use super::roll_calls::Failures;
use crate::abi::Ty;
use crate::rust::ir::{self, Action, At, Expr, Function, Kind, Statement, Var, types};

/// Whether a thread can fail while the engine is at work.
pub(super) fn place(kernel: &mut Function, failures: &Failures) -> bool {
    let mut body = std::mem::take(&mut kernel.body);
    let mut pass = Pass { kernel, failures, can_fail_in_flight: false };
    pass.list(&mut body, false);
    let can_fail_in_flight = pass.can_fail_in_flight;
    kernel.body = body;
    can_fail_in_flight
}

/// The reference to the sums, if `action` starts a product.
fn started(action: &Action) -> Option<&Expr> {
    called(action).filter(|(_, own, _)| own.name == WGMMA).map(|(_, _, arguments)| &arguments[0])
}

/// The variable that `reference` borrows as a whole.
fn lent_whole(reference: &Expr) -> Option<Var> {
    match (&reference.kind, &reference.parts[..]) {
        (Kind::Borrow, [Expr { kind: Kind::Variable(own), .. }]) => Some(*own),
        _ => None,
    }
}

/// Whether `statement` needs the products into `sums` to have ended. A further product queues up behind them.
fn uses(statement: &Statement, sums: Var) -> bool {
    ir::any(std::slice::from_ref(statement), &mut |action| {
        let queues = started(action).and_then(lent_whole) == Some(sums);
        let is_named = |expr: &Expr| expr.any(&mut |part| part.kind == Kind::Variable(sums));
        // A jump leaves the statements at whose end it would be waited for.
        action.is_jump() || action.exprs().into_iter().skip(queues.into()).any(is_named)
    })
}

struct Pass<'a> {
    kernel: &'a mut Function,
    failures: &'a Failures,
    can_fail_in_flight: bool,
}

impl Pass<'_> {
    /// Products may run on only if `list` is itself the `body` of such a loop. It gives those that outlast a round.
    fn list(&mut self, list: &mut Vec<Statement>, is_body: bool) -> BTreeSet<Var> {
        let own_products = list.iter().filter_map(|statement| lent_whole(started(&statement.action)?));
        let declared = ir::declared(list);
        let carried = BTreeSet::from_iter(own_products.filter(|sums| is_body && !declared.contains(sums)));
        let mut running = carried.clone();
        for mut statement in std::mem::take(list) {
            let at = statement.at.clone();
            if running.iter().any(|sums| uses(&statement, *sums)) {
                self.settle(std::mem::take(&mut running), &at, list);
            }
            let mut outlasting = BTreeSet::new();
            match (self.mapped_pipeline(&statement.action), &mut statement.action) {
                (Some(pipeline), Action::Loop { body, .. }) => outlasting = self.rounds(body, pipeline),
                (_, action) => action.lists_mut().into_iter().for_each(|inner| _ = self.list(inner, false)),
            }
            let sums = started(&statement.action).cloned();
            list.push(statement);
            self.settle(outlasting, &at, list);
            match sums.as_ref().and_then(lent_whole) {
                Some(own) if is_body => _ = running.insert(own),
                _ => sums.into_iter().for_each(|sums| _ = call(self.kernel, of_tiles(SETTLE), vec![sums], &at, list)),
            }
        }
        if let Some(last) = list.last().filter(|_| !running.is_subset(&carried)) {
            self.settle(running, &last.at.clone(), list);
        }
        carried
    }

    fn settle(&mut self, all: BTreeSet<Var>, at: &At, out: &mut Vec<Statement>) {
        for sums in all {
            let sums = self.kernel.read(sums);
            let lent = Expr::new(types::reference(sums.ty.clone(), true), Kind::Borrow, vec![sums]);
            call(self.kernel, of_tiles(SETTLE), vec![lent], at, out);
        }
    }

    /// A reference to the pipeline, if `action` is the loop of one that the engine fills.
    fn mapped_pipeline(&self, action: &Action) -> Option<Expr> {
        let Action::Loop { body, .. } = action else { return None };
        let (_, _, [lent]) =
            body.iter().filter_map(|own| called(&own.action)).find(|(_, own, _)| own.name == names::NEXT)?
        else {
            return None;
        };
        let ty = &self.kernel.variables[lent_whole(lent)?].ty;
        matches!(ty, Ty::Library("tiles::mapped_pipeline", _)).then(|| lent.clone())
    }

    /// A wave leaves a stage in the round after it, once it has a product under way to keep the matrix cores busy.
    fn rounds(&mut self, body: &mut Vec<Statement>, pipeline: Expr) -> BTreeSet<Var> {
        // A thread must not end with a product under way.
        let can_fail = ir::any(body, &mut |action| self.failures.is_in(action));
        self.can_fail_in_flight |= can_fail;
        let outlasting = self.list(body, !can_fail);
        let is = |name| move |own: &Statement| matches!(called(&own.action), Some((_, own, _)) if own.name == name);
        let first = body.iter().position(is(WGMMA));
        let after = first.or(body.iter().position(is(names::NEXT))).unwrap_or(0);
        let at = body[after].at.clone();
        // NVIDIA's assembler gives up all overlap in a loop that has both a partial wait and a whole one.
        let settles = ir::any(body, &mut |action| matches!(called(action), Some((_, own, _)) if own.name == SETTLE));
        let mut leave = Vec::new();
        call(
            self.kernel,
            of_tiles("leave_stage").numbered((first.is_some() && !settles).into()),
            vec![pipeline],
            &at,
            &mut leave,
        );
        body.splice(after + 1..after + 1, leave);
        if settles {
            let mut ahead = Vec::new();
            self.settle(outlasting.clone(), &at, &mut ahead);
            body.splice(after..after, ahead);
        }
        outlasting
    }
}
