//! Turns the trees of a kernel and its helpers, with their holes filled, into the IR.
//!
//! It writes out what rustc leaves unsaid: coercions, the adjustments of receivers, the order of
//! evaluation, promotion, and checks. Code that cannot be reached is left out.

mod assignments;
mod calls;
mod closures;
mod comparisons;
mod control;
mod fold;
mod foreign;
mod guards;
pub(crate) mod library;
mod loops;
mod patterns;
mod places;
mod printing;
mod rereads;
mod terms;
mod values;
mod variants;

use std::any::TypeId;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use closures::Callable;
use control::{Dest, Jumps};
use hipkern_source::tree::{self, Body};
use hipkern_source::wire::Wire;
pub use library::Expansion;

use super::function::{Code, Helper, Hole, Profile, Routine};
use super::ir::{self, Action, At, Callee, Expr, Foreign, Function, Kind, Label, Statement, Unit, Var, types};
use super::tiles::shape::holds_tiles;
use crate::abi::Ty;
use crate::error::{Error, Location, Result};
use crate::reading::Readings;
use crate::sync::GrowingMap;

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
    /// The helpers that have tiles.
    tiled: HashSet<TypeId>,
    readings: &'a mut Readings,
    /// Each helper's, and the kernel's.
    sources: &'a GrowingMap<Option<TypeId>, Source>,
    calls: usize,
    /// Whether [`terms`] marks products.
    contracts: bool,
}

/// A Rust body with its holes.
struct Source {
    body: Body,
    holes: Vec<Hole>,
    profile: Profile,
}

/// The body that is being read. That of a closure, or of a helper that takes one, is written out in its caller.
#[derive(Clone)]
struct Frame<'a> {
    source: &'a Source,
    /// The place that each variable of the tree has become.
    variables: HashMap<tree::Variable, Expr>,
    labels: HashMap<tree::Label, Jumps>,
    result: Ty,
    /// Where `return` goes, unless it leaves the function that is being written.
    exit: Option<(Label, Dest)>,
    /// Under `#[track_caller]`, the place of all that it does.
    caller: Option<At>,
}

impl<'a> Frame<'a> {
    fn new(source: &'a Source, result: Ty) -> Self {
        Self { source, variables: HashMap::new(), labels: HashMap::new(), result, exit: None, caller: None }
    }
}

/// Writes one function.
struct Resolver<'a, 'b> {
    builder: &'a mut Builder<'b>,
    frame: Frame<'b>,
    function: Function,
    /// The statements of the innermost block so far.
    out: Vec<Statement>,
    /// The place of the statement that is being written.
    here: At,
    /// The labels that something breaks out of.
    broken: HashSet<Label>,
    /// The loops around this place.
    loops: Vec<Label>,
    /// The closures and the functions that have become values, by the numbers in their types.
    callables: Vec<Callable<'b>>,
}

pub(super) fn kernel(routine: &Routine, contracts: bool, readings: &mut Readings) -> Result<Unit> {
    let sources = GrowingMap::new();
    let mut builder = Builder {
        functions: Vec::new(),
        known: HashMap::new(),
        tiled: HashSet::new(),
        readings,
        sources: &sources,
        calls: 0,
        contracts,
    };
    builder.write(None, routine)?;
    let kernels = vec![builder.functions.len() - 1];
    Ok(Unit { kernels, functions: builder.functions, is_elementwise: false, defines: Vec::new() })
}

impl<'a> Builder<'a> {
    fn count_call(&mut self, at: &At) -> Result<()> {
        self.calls += 1;
        if self.calls.max(self.functions.len()) > MOST_CALLS {
            return Err(at.refuse(&format!("with all helpers inlined, it has over {MOST_CALLS} calls; write loops")));
        }
        Ok(())
    }

    /// The index of a new copy of `helper`, for the call at `at`. `None` if it has tiles, and so must be written out.
    fn helper(&mut self, helper: &Helper, at: &At) -> Result<Option<usize>> {
        self.count_call(at)?;
        match self.known.get(&helper.identity) {
            _ if self.tiled.contains(&helper.identity) => Ok(None),
            Some(Some(first)) => Ok(Some(self.copy(*first))),
            Some(None) => Err(recursion(helper, at)),
            None => {
                let earlier = self.functions.len();
                self.known.insert(helper.identity, None);
                let index = self.write(Some(helper.identity), &helper.routine)?;
                self.known.insert(helper.identity, Some(index));
                let function = &self.functions[index];
                if !function.variables.iter().map(|variable| &variable.ty).chain([&function.result]).any(holds_tiles) {
                    return Ok(Some(index));
                }
                self.functions.truncate(earlier);
                self.known.retain(|_, first| first.is_none_or(|first| first < earlier));
                self.tiled.insert(helper.identity);
                Ok(None)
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

    /// `None` for a body that is a `hip!`.
    fn source(&self, helper: Option<TypeId>, code: &Code) -> Option<&'a Source> {
        let Code::Rust { tree, holes, profile } = code else { return None };
        Some(self.sources.get_or_insert(&helper, || {
            let (body, order) = <(Body, Vec<u32>)>::from_bytes(tree).expect("the macro wrote these bytes");
            let mut numbered: Vec<(u32, &Hole)> = order.into_iter().zip(holes).collect();
            numbered.sort_unstable_by_key(|(number, _)| *number);
            let holes = numbered.into_iter().map(|(_, hole)| hole.clone()).collect();
            Source { body, holes, profile: *profile }
        }))
    }

    fn write(&mut self, helper: Option<TypeId>, routine: &Routine) -> Result<usize> {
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
        if let Some(source) = self.source(helper, &routine.code) {
            let resolver = Resolver {
                builder: self,
                frame: Frame::new(source, routine.result.clone()),
                here: function.at.clone(),
                function,
                out: Vec::new(),
                broken: HashSet::new(),
                loops: Vec::new(),
                callables: Vec::new(),
            };
            function = resolver.finish()?;
        } else if let Code::Hip { text, site, names } = routine.code {
            let generics =
                routine.generics.iter().map(|(name, hole)| (*name, hole.types[0].clone(), hole.constant.clone()));
            function.foreign = Some(Rc::new(Foreign { text, site, names, generics: generics.collect() }));
        }
        function.origin = self.functions.len();
        self.functions.push(function);
        Ok(self.functions.len() - 1)
    }
}

fn recursion(helper: &Helper, at: &At) -> Error {
    at.refuse(&format!("`{}` ends up calling itself; write a loop", helper.routine.name))
}

impl<'a> Resolver<'_, 'a> {
    fn finish(mut self) -> Result<Function> {
        let body = &self.frame.source.body;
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
        match self.frame.exit {
            Some((_, dest)) => dest,
            None if self.function.result == types::UNIT => Dest::Discard,
            None => Dest::Return,
        }
    }

    fn hole(&self, hole: tree::Hole) -> &'a Hole {
        &self.frame.source.holes[hole as usize]
    }

    fn declaration(&self, variable: tree::Variable) -> &'a tree::Declaration {
        &self.frame.source.body.variables[variable as usize]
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
        let body = &self.frame.source.body;
        let tree::Place { file, line, column } = body.places[at as usize];
        self.frame
            .caller
            .clone()
            .unwrap_or_else(|| At(Rc::new(Location::new(&body.files[file as usize], line, column))))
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

    /// A temporary that starts as `value`, and may change.
    fn state(&mut self, mut value: Expr) -> Expr {
        let variable = self.copy(&mut value);
        self.function.variables[variable].is_mutable = true;
        value
    }

    /// As [`copy`](Self::copy), unless it gives the same whenever it is evaluated.
    fn keep(&mut self, value: &mut Expr) {
        if value.is_fusable() {
            value.parts.iter_mut().for_each(|factor| self.keep(factor));
        } else if !self.is_stable(value) {
            self.copy(value);
        }
    }

    fn is_stable(&self, value: &Expr) -> bool {
        match value.kind {
            Kind::Constant(_) => true,
            Kind::Variable(variable) => !self.function.variables[variable].is_mutable,
            Kind::Field(_) => self.is_stable(&value.parts[0]),
            Kind::Borrow => matches!(value.parts[0].kind, Kind::Variable(_)),
            Kind::Make => value.parts.is_empty(),
            _ => false,
        }
    }
}
