//! Tells each wave operation which lanes take part.
//!
//! NVIDIA's lanes need not run in step, so in a branch they must name each other. They keep a mask, and
//! vote on it at each branch. A jump cannot skip a vote, so it becomes a code in a variable, which takes
//! its lanes out of one statement after the other. A lane that leaves the kernel is waited for by none.

use std::collections::BTreeSet;

use super::{Reach, call};
use crate::abi::{Scalar, Ty};
use crate::rust::builtin::{Role, builtin};
use crate::rust::ir::{
    self, Action, At, Callee, Company, Expr, Function, Kind, Label, Operator, Spread, Statement, Unit, Var, types,
};

const MASK: Ty = Ty::Scalar(Scalar::U64);
const STAYS: u32 = 0;
const RETURNS: u32 = 1;

fn break_code(label: Label) -> u32 {
    2 * label
}

fn continue_code(label: Label) -> u32 {
    2 * label + 1
}

fn number(code: u32) -> Expr {
    Expr::number(Scalar::U32, code.into())
}

fn every_lane() -> Expr {
    Expr::number(Scalar::U64, u64::MAX.into())
}

/// The `rs::team` of these lanes.
fn team(mask: Expr, is_whole: bool) -> Expr {
    Expr::new(Ty::Library("team", Vec::new()), Kind::Make, vec![mask, Expr::truth(is_whole)])
}

fn needs_mask(role: Role, company: Company) -> bool {
    matches!(role, Role::Wave { .. }) && company.spread == Spread::ByLane
}

pub(super) fn name_teams(unit: &mut Unit) {
    let reach = Reach::new(unit, needs_mask);
    let kernel = unit.functions.len() - 1;
    for (index, function) in unit.functions.iter_mut().enumerate() {
        if reach.reaches[index] {
            track(function, &reach, index == kernel);
        }
        ir::visit(&mut function.body, &mut |statement| {
            if let Action::Call { callee: Callee::Builtin(own), arguments, company, .. } = &mut statement.action
                && matches!(own.role, Role::Wave { .. } | Role::Block { .. })
                && !needs_mask(own.role, *company)
                && !arguments.is_empty()
            {
                arguments.push(team(every_lane(), !company.has_losses));
            }
        });
    }
}

fn track(function: &mut Function, reach: &Reach<impl Fn(Role, Company) -> bool>, is_kernel: bool) {
    let at = function.at.clone();
    let body = std::mem::take(&mut function.body);
    let jump = function.variable("jump", Ty::Scalar(Scalar::U32), true);
    let result = (!is_kernel).then(|| function.variable("result", function.result.clone(), true));
    let mut all = vec![Action::Let(jump, Some(number(STAYS))).at(&at)];
    all.extend(result.map(|result| Action::Let(result, None).at(&at)));
    let mut mask = every_lane();
    if !is_kernel {
        let param = function.variable("lanes", MASK, false);
        function.params.push(param);
        mask = function.read(param);
    }
    all.extend(Pass { function, reach, jump, result }.list(body, mask));
    all.extend(result.map(|result| Action::Return(Some(function.read(result))).at(&at)));
    function.body = all;
}

struct Pass<'a, Test> {
    function: &'a mut Function,
    reach: &'a Reach<Test>,
    /// The code of the jump that the lane is making.
    jump: Var,
    /// What a helper returns.
    result: Option<Var>,
}

impl<Test: Fn(Role, Company) -> bool> Pass<'_, Test> {
    fn code(&self, action: &Action) -> Option<u32> {
        match action {
            Action::Break(label) => Some(break_code(*label)),
            Action::Continue(label) => Some(continue_code(*label)),
            Action::Return(_) => self.result.map(|_| RETURNS),
            _ => None,
        }
    }

    /// The codes of the jumps that leave `action`.
    fn escapes(&self, action: &Action) -> BTreeSet<u32> {
        let inner = action.lists().into_iter().flatten().flat_map(|statement| self.escapes(&statement.action));
        let mut codes: BTreeSet<u32> = inner.chain(self.code(action)).collect();
        if let Action::Block(label, _) | Action::Loop { label, .. } = action {
            codes.retain(|code| ![break_code(*label), continue_code(*label)].contains(code));
        }
        codes
    }

    fn is_jumping(&self, operator: Operator, code: u32) -> Expr {
        Expr::operation(operator, vec![self.function.read(self.jump), number(code)])
    }

    fn set_jump(&self, code: u32, at: &At) -> Statement {
        Action::Assign(self.function.read(self.jump), number(code)).at(at)
    }

    /// Ends the jump with `code`, which has arrived.
    fn land(&self, code: u32, at: &At) -> Statement {
        Action::branch(self.is_jumping(Operator::Eq, code), vec![self.set_jump(STAYS, at)], Vec::new()).at(at)
    }

    /// The lanes of `mask` for which `test` holds.
    fn vote(&mut self, test: Expr, mask: Expr, at: &At, out: &mut Vec<Statement>) -> Expr {
        let (lanes, statement) =
            call(self.function, builtin("waves", "ballot").giving(MASK), vec![test, team(mask, false)], at);
        out.push(statement);
        lanes
    }

    /// `list` for the lanes of `mask`, all of which come to its end.
    fn list(&mut self, list: Vec<Statement>, mut mask: Expr) -> Vec<Statement> {
        let needs: Vec<bool> = list.iter().map(|statement| self.reach.is_in(std::slice::from_ref(statement))).collect();
        let last_need = needs.iter().rposition(|needs| *needs);
        let end = self.function.label();
        let mut out = Vec::new();
        let mut ends_early = None;
        for (index, statement) in list.into_iter().enumerate() {
            let at = statement.at.clone();
            let escapes = self.escapes(&statement.action);
            let splits = is_split(std::slice::from_ref(&statement));
            match needs[index] {
                true => self.statement(statement, &mask, &mut out),
                false if escapes.is_empty() => out.push(statement),
                false => {
                    let landing = self.function.label();
                    let inside = self.divert(vec![statement], &escapes, landing);
                    out.push(Action::Block(landing, inside).at(&at));
                }
            }
            if escapes.is_empty() || index + 1 == needs.len() {
                continue;
            }
            if splits && last_need.is_some_and(|last| last > index) {
                mask = self.vote(self.is_jumping(Operator::Eq, STAYS), mask, &at, &mut out);
            }
            out.push(
                Action::branch(self.is_jumping(Operator::Ne, STAYS), vec![Action::Break(end).at(&at)], Vec::new())
                    .at(&at),
            );
            ends_early = Some(at);
        }
        match ends_early {
            Some(at) => vec![Action::Block(end, out).at(&at)],
            None => out,
        }
    }

    /// `list`, in which the jumps with `codes` go to `landing`.
    fn divert(&self, list: Vec<Statement>, codes: &BTreeSet<u32>, landing: Label) -> Vec<Statement> {
        let mut out = Vec::new();
        for Statement { at, mut action } in list {
            let Some(code) = self.code(&action).filter(|code| codes.contains(code)) else {
                for inner in action.lists_mut() {
                    *inner = self.divert(std::mem::take(inner), codes, landing);
                }
                out.push(action.at(&at));
                continue;
            };
            if let (Action::Return(Some(value)), Some(result)) = (action, self.result) {
                out.push(Action::Assign(self.function.read(result), value).at(&at));
            }
            out.extend([self.set_jump(code, &at), Action::Break(landing).at(&at)]);
        }
        out
    }

    /// A statement that is or has a wave operation.
    fn statement(&mut self, Statement { at, mut action }: Statement, mask: &Expr, out: &mut Vec<Statement>) {
        let mut arrived = None;
        match &mut action {
            Action::Call { callee: Callee::Helper(_), arguments, .. } => arguments.push(mask.clone()),
            Action::Call { arguments, .. } => arguments.push(team(mask.clone(), false)),
            Action::If { test, then, otherwise, spread } => {
                let mut masks = [mask.clone(), mask.clone()];
                if *spread == Spread::ByLane {
                    let kept = self.function.temporary(types::BOOL);
                    out.push(Action::Let(kept, Some(std::mem::replace(test, self.function.read(kept)))).at(&at));
                    let taken = self.vote(test.clone(), mask.clone(), &at, out);
                    masks = [taken.clone(), Expr::operation(Operator::BitXor, vec![mask.clone(), taken])];
                }
                for (list, mask) in [then, otherwise].into_iter().zip(masks) {
                    *list = self.list(std::mem::take(list), mask);
                }
            }
            Action::Block(label, body) => {
                *body = self.list(std::mem::take(body), mask.clone());
                arrived = Some(break_code(*label));
            }
            Action::Loop { label, items, body, spread, .. } => {
                if *spread == Spread::ByLane {
                    self.spell_out(items.take(), *label, body, &at, out);
                }
                *body = self.rounds(std::mem::take(body), *label, mask, &at, out);
                arrived = Some(break_code(*label));
            }
            _ => {}
        }
        out.push(action.at(&at));
        out.extend(arrived.map(|code| self.land(code, &at)));
    }

    /// Makes the end of a `for` loop a `break` like any other.
    fn spell_out(
        &mut self,
        items: Option<(Var, Expr)>,
        label: Label,
        body: &mut Vec<Statement>,
        at: &At,
        out: &mut Vec<Statement>,
    ) {
        let Some((item, source)) = items else { return };
        let ty = types::iterator(&source.ty);
        let it = self.function.variable("it", ty.clone(), true);
        let ask = |name: &'static str, result: Ty, of: Expr| {
            Expr::builtin(builtin("iterators", name).giving(result), at, vec![of])
        };
        out.push(Action::Let(it, Some(ask("into_iter", ty, source))).at(at));
        let it = self.function.read(it);
        let more = ask("more", types::BOOL, it.clone());
        let head = [
            Action::If {
                test: more,
                then: Vec::new(),
                otherwise: vec![Action::Break(label).at(at)],
                spread: Spread::ByLane,
            },
            Action::Let(item, Some(ask("item", self.function.variables[item].ty.clone(), it.clone()))),
            Action::Evaluate(ask("advance", types::UNIT, it)),
        ];
        body.splice(..0, head.map(|action| action.at(at)));
    }

    /// The body of a loop. Its mask is that of the lanes that go round again.
    fn rounds(
        &mut self,
        body: Vec<Statement>,
        label: Label,
        mask: &Expr,
        at: &At,
        out: &mut Vec<Statement>,
    ) -> Vec<Statement> {
        let inside = self.function.variable("inside", MASK, true);
        out.push(Action::Let(inside, Some(mask.clone())).at(at));
        let inside = self.function.read(inside);
        let escapes: BTreeSet<u32> = body.iter().flat_map(|statement| self.escapes(&statement.action)).collect();
        let splits = is_split(&body);
        let mut body = self.list(body, inside.clone());
        body.extend(escapes.contains(&continue_code(label)).then(|| self.land(continue_code(label), at)));
        if escapes.iter().any(|code| *code != continue_code(label)) {
            if splits {
                let staying = self.vote(self.is_jumping(Operator::Eq, STAYS), inside.clone(), at, &mut body);
                body.push(Action::Assign(inside, staying).at(at));
            }
            body.push(
                Action::branch(self.is_jumping(Operator::Ne, STAYS), vec![Action::Break(label).at(at)], Vec::new())
                    .at(at),
            );
        }
        body
    }
}

/// Whether lanes that enter `list` together may take different ways through it.
fn is_split(list: &[Statement]) -> bool {
    ir::any(list, &mut |action| {
        matches!(action, Action::If { spread: Spread::ByLane, .. } | Action::Loop { spread: Spread::ByLane, .. })
    })
}
