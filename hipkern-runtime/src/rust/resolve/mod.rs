//! Turns the trees of a kernel and its helpers, with their holes filled, into the IR.
//!
//! It writes out what rustc leaves unsaid: coercions, the adjustments of receivers, the order of
//! evaluation, promotion, and checks. Code that cannot be reached is left out.

mod assignments;
mod calls;
mod control;
mod fold;
mod patterns;
mod places;
mod values;

use std::any::TypeId;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use control::Dest;
use hipkern_source::tree::{self, Body};
use hipkern_source::wire::Wire;

use super::function::{Code, Helper, Hole, Profile, Routine};
use super::ir::{self, Action, At, Callee, Expr, Foreign, Function, Kind, Label, Statement, Unit, Var, types};
use crate::abi::Ty;
use crate::error::{Error, Location, Result};
use crate::reading::Readings;

/// A compiler would take hours over more, since it inlines them all.
const MOST_CALLS: usize = 200_000;

/// Why some code gives no value.
enum Stop {
    /// It has jumped, or failed for sure.
    Left,
    Refused(Error),
}

type Step<T> = Result<T, Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

struct Builder<'a> {
    functions: Vec<Function>,
    /// The first copy of each helper, once that is written.
    known: HashMap<TypeId, Option<usize>>,
    readings: &'a mut Readings,
}

/// Writes one function.
struct Resolver<'a, 'b> {
    builder: &'a mut Builder<'b>,
    body: &'a Body,
    holes: Vec<&'a Hole>,
    profile: Profile,
    function: Function,
    /// The statements of the innermost block so far.
    out: Vec<Statement>,
    /// The place of the statement that is being written.
    here: At,
    /// What each variable of the tree has become.
    variables: HashMap<tree::Variable, Var>,
    /// The same for each label, with where the value of a `break` goes.
    labels: HashMap<tree::Label, (Label, Dest)>,
    /// Those that something breaks out of.
    broken: HashSet<Label>,
}

pub(super) fn kernel(routine: &Routine, readings: &mut Readings) -> Result<Unit> {
    let mut builder = Builder { functions: Vec::new(), known: HashMap::new(), readings };
    builder.write(routine)?;
    Ok(Unit { functions: builder.functions })
}

impl Builder<'_> {
    /// The index of a new copy of `helper`, for the call at `at`.
    fn helper(&mut self, helper: &Helper, at: &At) -> Result<usize> {
        if self.functions.len() > MOST_CALLS {
            return Err(at.refuse(&format!("with all helpers inlined, it has over {MOST_CALLS} calls; write loops")));
        }
        match self.known.get(&helper.identity) {
            Some(Some(first)) => Ok(self.copy(*first)),
            Some(None) => Err(at.refuse(&format!("`{}` ends up calling itself; write a loop", helper.routine.name))),
            None => {
                self.known.insert(helper.identity, None);
                let index = self.write(&helper.routine)?;
                self.known.insert(helper.identity, Some(index));
                Ok(index)
            }
        }
    }

    fn copy(&mut self, index: usize) -> usize {
        let mut function = self.functions[index].clone();
        ir::visit(&mut function.body, &mut |statement| {
            if let Action::Call { callee: Callee::Helper(callee), .. } = &mut statement.action {
                *callee = self.copy(*callee);
            }
        });
        self.functions.push(function);
        self.functions.len() - 1
    }

    fn write(&mut self, routine: &Routine) -> Result<usize> {
        let (file, line, column) = routine.site;
        let mut function = Function {
            name: routine.name,
            at: At(Rc::new(Location::new(file, line, column))),
            origin: 0,
            params: Vec::new(),
            result: routine.result.clone(),
            variables: Vec::new(),
            labels: 0,
            body: Vec::new(),
            foreign: None,
        };
        function.params = routine.params.iter().map(|ty| function.temporary(ty.clone())).collect();
        match &routine.code {
            &Code::Hip { text, site, names } => {
                let generics =
                    routine.generics.iter().map(|(name, hole)| (*name, hole.types[0].clone(), hole.constant.clone()));
                function.foreign = Some(Rc::new(Foreign { text, site, names, generics: generics.collect() }));
            }
            Code::Rust { tree, holes, profile } => {
                let (body, order) = <(Body, Vec<u32>)>::from_bytes(tree).expect("the macro wrote these bytes");
                let mut numbered: Vec<(u32, &Hole)> = order.into_iter().zip(holes).collect();
                numbered.sort_unstable_by_key(|(number, _)| *number);
                let resolver = Resolver {
                    builder: self,
                    body: &body,
                    holes: numbered.into_iter().map(|(_, hole)| hole).collect(),
                    profile: *profile,
                    here: function.at.clone(),
                    function,
                    out: Vec::new(),
                    variables: HashMap::new(),
                    labels: HashMap::new(),
                    broken: HashSet::new(),
                };
                function = resolver.finish()?;
            }
        }
        function.origin = self.functions.len();
        self.functions.push(function);
        Ok(self.functions.len() - 1)
    }
}

impl<'a> Resolver<'a, '_> {
    fn finish(mut self) -> Result<Function> {
        let body = self.body;
        let dest = self.result_dest();
        (self.function.body, _) = self.nested(|this| {
            for (pattern, param) in body.params.iter().zip(this.function.params.clone()) {
                this.bind_whole(pattern, param)?;
            }
            this.block(&body.block, dest)
        })?;
        Ok(self.function)
    }

    fn result_dest(&self) -> Dest {
        if self.function.result == types::UNIT { Dest::Discard } else { Dest::Return }
    }

    fn hole(&self, hole: tree::Hole) -> &'a Hole {
        self.holes[hole as usize]
    }

    /// The first type of a hole.
    fn ty(&self, hole: tree::Hole) -> &'a Ty {
        &self.hole(hole).types[0]
    }

    /// Whether a hole that says yes or no says yes.
    fn is_set(&self, hole: tree::Hole) -> bool {
        self.hole(hole).constant == [1]
    }

    fn at(&self, at: tree::At) -> At {
        let tree::Place { file, line, column } = self.body.places[at as usize];
        At(Rc::new(Location::new(&self.body.files[file as usize], line, column)))
    }

    fn emit(&mut self, action: Action) {
        self.out.push(action.at(&self.here));
    }

    /// The statements that `write` makes, and whether their end can be reached.
    fn nested(&mut self, write: impl FnOnce(&mut Self) -> Step<()>) -> Result<(Vec<Statement>, bool)> {
        let outside = std::mem::take(&mut self.out);
        let result = write(self);
        let inside = std::mem::replace(&mut self.out, outside);
        match result {
            Err(Stop::Refused(error)) => Err(error),
            result => Ok((inside, result.is_ok())),
        }
    }

    /// Runs `write`. If that makes any statement, what `secure` makes goes ahead of them.
    fn behind<T>(&mut self, secure: impl FnOnce(&mut Self), write: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let mark = self.out.len();
        let result = write(self);
        if self.out.len() > mark {
            let later = self.out.split_off(mark);
            secure(self);
            self.out.extend(later);
        }
        result
    }

    /// Evaluates `value` now, into a temporary that takes its place.
    fn copy(&mut self, value: &mut Expr) -> Var {
        let variable = self.function.temporary(value.ty.clone());
        let value = std::mem::replace(value, self.function.read(variable));
        self.emit(Action::Let(variable, Some(value)));
        variable
    }

    /// The same, unless it gives the same whenever it is evaluated.
    fn keep(&mut self, value: &mut Expr) {
        if !self.is_stable(value) {
            self.copy(value);
        }
    }

    fn is_stable(&self, value: &Expr) -> bool {
        match value.kind {
            Kind::Constant(_) => true,
            Kind::Variable(variable) => !self.function.variables[variable].is_mutable,
            Kind::Field(_) => self.is_stable(&value.parts[0]),
            Kind::Borrow => matches!(value.parts[0].kind, Kind::Variable(_)),
            _ => false,
        }
    }
}
