//! Checks a gather, such as `x[columns[k]]`, for a strip of rounds at once.
//!
//! A check between two loads keeps a compiler from starting the loads of several rounds together. So a strip first
//! works out all its indices, and runs without their checks if they all fit. Whatever is left runs as it was written,
//! which is also what reports a fault.

use std::collections::HashSet;

use super::ahead::is_cut_short;
use super::lookahead::{self, Plan};
use crate::abi::Ty;
use crate::rust::builtin::builtin;
use crate::rust::ir::{
    self, Action, At, Callee, Expr, Function, Kind, Operator, Spread, Statement, Unit, Unroll, Var, types,
};

/// The rounds of the strips that are tried, in turn.
const STRIPS: [usize; 2] = [lookahead::MOST_ROUNDS, 4];

pub(super) fn check(unit: &mut Unit) {
    let mut is_solitary = Vec::new();
    for function in &mut unit.functions {
        let lent = ir::lent(&function.body);
        function.rewrite(&mut |function, statement, list| add(function, statement, list, &lent, &is_solitary));
        is_solitary.push(function.foreign.is_none() && !calls_others(&function.body, &is_solitary));
    }
}

/// Whether `list` may call what threads must come to together, and what so cannot be copied.
fn calls_others(list: &[Statement], is_solitary: &[bool]) -> bool {
    ir::any(list, &mut |action| match action {
        Action::Call { callee: Callee::Helper(index), .. } => !is_solitary[*index],
        _ => matches!(action, Action::Call { .. }),
    })
}

/// Adds `statement` to `list`, in strips if it is a loop that gathers.
fn add(
    function: &mut Function,
    statement: Statement,
    list: &mut Vec<Statement>,
    lent: &HashSet<Var>,
    is_solitary: &[bool],
) {
    if let Action::Loop { items: Some((item, source)), body, unroll: Unroll::Unstated, .. } = &statement.action
        && types::is_countable(&source.ty)
        && !ir::any(body, &mut |action| matches!(action, Action::Loop { .. }))
        && !is_cut_short(body, &mut Vec::new())
        && !calls_others(body, is_solitary)
        && !needs_constant_rounds(body)
        && let Some(plan) = lookahead::plan(function, (*item, &source.ty), body, lent)
    {
        let mut writer = Writer { function, at: &statement.at, item: *item };
        list.extend(writer.strips(source, body, &plan));
    } else {
        list.push(statement);
    }
}

/// A thread's own array stays in registers only if its loop is unrolled as a whole.
fn needs_constant_rounds(body: &[Statement]) -> bool {
    let mut is_own_element = |expr: &Expr| {
        matches!(expr.kind, Kind::Element(_)) && expr.variable().is_some() && expr.parts[1].bits().is_none()
    };
    ir::any(body, &mut |action| action.exprs().into_iter().any(|expr| expr.any(&mut is_own_element)))
}

struct Writer<'a> {
    function: &'a mut Function,
    at: &'a At,
    /// The loop's own variable.
    item: Var,
}

impl Writer<'_> {
    /// What stands for the loop over `source`.
    fn strips(&mut self, source: &Expr, body: &[Statement], plan: &Plan) -> Vec<Statement> {
        let mut list = Vec::new();
        let all =
            self.declare("all", self.call("into_iter", types::iterator(&source.ty), vec![source.clone()]), &mut list);
        let count = self.declare("count", self.call("count", types::USIZE, vec![all.clone()]), &mut list);
        let done = self.declare("done", Expr::usize(0), &mut list);
        for rounds in STRIPS {
            let is_on = self.call("has_strips", types::BOOL, vec![Expr::truth(plan.is_strided && rounds > 4)]);
            let strip = self.strip(rounds, [&all, &count, &done], plan);
            list.push(Action::branch(is_on, vec![strip], Vec::new()).at(self.at));
        }
        let position = self.function.variable("position", types::USIZE, false);
        let item = self.item_at(&all, self.function.read(position));
        list.push(self.rounds(position, [done, count], Unroll::Unstated, [&[item], body].concat()));
        list
    }

    /// A loop that runs strips of so many `rounds`, while there is a whole one that fits.
    fn strip(&mut self, rounds: usize, [all, count, done]: [&Expr; 3], plan: &Plan) -> Statement {
        let label = self.function.label();
        let at = self.at;
        let leave_unless = |test: Expr| Action::branch(test, Vec::new(), vec![Action::Break(label).at(at)]).at(at);
        let left = Expr::operation(Operator::Sub, vec![count.clone(), done.clone()]);
        let mut body = vec![leave_unless(Expr::operation(Operator::Ge, vec![left, Expr::usize(rounds)]))];
        body.push(Action::Let(plan.fits, Some(Expr::truth(true))).at(at));
        for (indices, length) in &plan.indices {
            body.push(leave_unless(Expr::operation(Operator::Ne, vec![length.clone(), Expr::usize(0)])));
            let zeros = Expr::new(self.function.read(*indices).ty, Kind::Repeat, vec![Expr::usize(0)]);
            body.push(Action::Let(*indices, Some(zeros)).at(at));
        }
        let item =
            self.item_at(all, Expr::operation(Operator::Add, vec![done.clone(), self.function.read(plan.round)]));
        let [ahead, unchecked] = [&plan.ahead, &plan.unchecked].map(|list| {
            self.rounds(
                plan.round,
                [Expr::usize(0), Expr::usize(rounds)],
                Unroll::Wholly,
                [std::slice::from_ref(&item), list].concat(),
            )
        });
        body.extend([ahead, leave_unless(self.function.read(plan.fits)), unchecked]);
        body.push(
            Action::Assign(done.clone(), Expr::operation(Operator::Add, vec![done.clone(), Expr::usize(rounds)]))
                .at(at),
        );
        Action::Loop { label, unroll: Unroll::By { count: 1 }, items: None, body, spread: Spread::Same }.at(at)
    }

    fn rounds(&mut self, counter: Var, ends: [Expr; 2], unroll: Unroll, body: Vec<Statement>) -> Statement {
        let range = Expr::new(Ty::Library("range", vec![types::USIZE]), Kind::Make, ends.into());
        let label = self.function.label();
        Action::Loop { label, unroll, items: Some((counter, range)), body, spread: Spread::Same }.at(self.at)
    }

    fn item_at(&self, all: &Expr, position: Expr) -> Statement {
        let item = self.call("nth", self.function.read(self.item).ty, vec![all.clone(), position]);
        Action::Let(self.item, Some(item)).at(self.at)
    }

    fn call(&self, name: &'static str, result: Ty, arguments: Vec<Expr>) -> Expr {
        Expr::builtin(builtin("iterators", name).giving(result), self.at, arguments)
    }

    fn declare(&mut self, name: &str, value: Expr, list: &mut Vec<Statement>) -> Expr {
        let variable = self.function.variable(name, value.ty.clone(), true);
        list.push(Action::Let(variable, Some(value)).at(self.at));
        self.function.read(variable)
    }
}
