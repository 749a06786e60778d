//! Checks that the threads of a block meet at one barrier, where the analysis cannot tell.
//!
//! Each thread counts the barriers that it has passed. `rs::meet` compares that, and which barrier it is.

use super::{Reach, call};
use crate::abi::{Scalar, Ty};
use crate::rust::builtin::{Builtin, Role, builtin};
use crate::rust::ir::{Action, Callee, Company, Expr, Function, Kind, Statement, Unit, types};

/// The calls that the kernel must start with.
pub(super) fn check(unit: &mut Unit) -> Vec<Builtin> {
    let reach = Reach::new(unit, |role, company| role == Role::Block && company.may_be_split);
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
            body.insert(0, Action::Let(variable, Some(Expr::number(Scalar::U32, 0))).at(&function.at));
            Expr::new(reference.clone(), Kind::Borrow, vec![function.read(variable)])
        } else {
            function.params.push(variable);
            function.read(variable)
        };
        Pass { function, reach: &reach, passed, places: &mut places }.list(&mut body);
        function.body = body;
    }
    vec![builtin("meetings", "open_meetings")]
}

struct Pass<'a, Test> {
    function: &'a mut Function,
    reach: &'a Reach<Test>,
    /// A reference to the thread's count.
    passed: Expr,
    /// How many barriers have a number so far.
    places: &'a mut u32,
}

impl<Test: Fn(Role, Company) -> bool> Pass<'_, Test> {
    fn list(&mut self, list: &mut Vec<Statement>) {
        for mut statement in std::mem::take(list) {
            statement.action.lists_mut().into_iter().for_each(|inner| self.list(inner));
            match (self.reach.is(&statement.action), &mut statement.action) {
                (true, Action::Call { callee: Callee::Helper(_), arguments, .. }) => {
                    arguments.push(self.passed.clone())
                }
                (true, _) => {
                    *self.places += 1;
                    let arguments = vec![self.passed.clone(), Expr::number(Scalar::U32, (*self.places).into())];
                    list.push(call(self.function, builtin("meetings", "meet").checked(), arguments, &statement.at).1);
                }
                _ => {}
            }
            list.push(statement);
        }
    }
}
