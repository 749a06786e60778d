//! Checks that the threads of a block meet at one barrier, where the analysis cannot tell.
//!
//! Each thread counts the barriers that it has passed. `rs::meet` compares that, and a number that stands for
//! the barrier and the round of each loop around it.

use super::{Reach, call};
use crate::abi::{Scalar, Ty};
use crate::rust::builtin::{Builtin, Role, builtin};
use crate::rust::ir::{Action, Callee, Company, Expr, Function, Kind, Operator, Statement, Unit, types};

/// The calls that the kernel must start with.
pub(super) fn check(unit: &mut Unit) -> Vec<Builtin> {
    let reach = Reach::new(unit, |role, company| matches!(role, Role::Block { .. }) && company.may_be_split);
    let kernel = unit.functions.len() - 1;
    if !reach.reaches[kernel] {
        return Vec::new();
    }
    let count = Ty::Scalar(Scalar::U32);
    let reference = types::reference(count.clone(), true);
    let mut places = 0;
    for (index, function) in unit.functions.iter_mut().enumerate().filter(|(index, _)| reach.reaches[*index]) {
        let mut body = std::mem::take(&mut function.body);
        let variable =
            function.variable("passed", if index == kernel { count.clone() } else { reference.clone() }, true);
        let passed = if index == kernel {
            body.insert(0, Action::Let(variable, Some(number(0))).at(&function.at));
            Expr::new(reference.clone(), Kind::Borrow, vec![function.read(variable)])
        } else {
            function.params.push(variable);
            function.read(variable)
        };
        let round = if index == kernel {
            number(0)
        } else {
            let round = function.variable("round", count.clone(), false);
            function.params.push(round);
            function.read(round)
        };
        Pass { function, reach: &reach, passed, round, places: &mut places }.list(&mut body);
        function.body = body;
    }
    vec![builtin("meetings", "open_meetings")]
}

fn number(value: u32) -> Expr {
    Expr::number(Scalar::U32, value.into())
}

/// `hash` and `value` in one.
fn mixed(hash: &Expr, value: u32) -> Expr {
    let spread = Expr::operation(Operator::Mul, vec![hash.clone(), number(0x9e37_79b1)]);
    Expr::operation(Operator::Add, vec![spread, number(value)])
}

struct Pass<'a, Test> {
    function: &'a mut Function,
    reach: &'a Reach<Test>,
    /// A reference to the thread's count.
    passed: Expr,
    /// A hash of the rounds that the thread is in.
    round: Expr,
    /// How many barriers have a number so far.
    places: &'a mut u32,
}

impl<Test: Fn(Role, Company) -> bool> Pass<'_, Test> {
    fn list(&mut self, list: &mut Vec<Statement>) {
        for mut statement in std::mem::take(list) {
            let outside = self.round.clone();
            if let Action::Loop { body, .. } = &mut statement.action
                && self.reach.is_in(body)
            {
                let round = self.function.variable("round", outside.ty.clone(), true);
                self.round = self.function.read(round);
                list.push(Action::Let(round, Some(mixed(&outside, 0))).at(&statement.at));
                let next = Expr::operation(Operator::Add, vec![self.round.clone(), number(1)]);
                body.insert(0, Action::Assign(self.round.clone(), next).at(&statement.at));
            }
            statement.action.lists_mut().into_iter().for_each(|inner| self.list(inner));
            self.round = outside;
            match (self.reach.is(&statement.action), &mut statement.action) {
                (true, Action::Call { callee: Callee::Helper(_), arguments, .. }) => {
                    arguments.extend([self.passed.clone(), self.round.clone()])
                }
                (true, _) => {
                    *self.places += 1;
                    let arguments = vec![self.passed.clone(), mixed(&self.round, *self.places)];
                    list.push(call(self.function, builtin("meetings", "meet").checked(), arguments, &statement.at).1);
                }
                _ => {}
            }
            list.push(statement);
        }
    }
}
