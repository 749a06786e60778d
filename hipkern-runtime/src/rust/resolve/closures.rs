//! Closures, functions as values, and the helpers that take them. Each call is written out where it stands.
//!
//! So a closure names the variables that it captures, and they stay variables. Its type says which closure it
//! is, and its value holds only what `move` has copied and it can change.

use hipkern_source::tree;

use super::{Frame, Resolver, Source, Step, fold, recursion};
use crate::abi::{Record, Shape, Ty};
use crate::error::Result;
use crate::rust::function::{Callee, Helper, Hole};
use crate::rust::ir::{At, Expr, Kind, Label, Var, types};

pub(super) const ASSIGNED: &str =
    "a closure, or an iterator that has one, cannot be assigned or carried over; give it a `let` of its own";
pub(super) const MIXED: &str = "these values hold closures from different calls; choose inside the closure instead";
const STALE: &str = "a variable that holds a reference changes while a closure uses that; \
                     give the reference a `let` of its own ahead of the closure";

pub(super) enum Callable<'a> {
    Function(&'a Hole),
    Closure(Box<Closure<'a>>),
}

pub(super) struct Closure<'a> {
    tree: &'a tree::Closure,
    /// With the variables that it names, but for the next.
    frame: Frame<'a>,
    /// Those that are its fields.
    own: Vec<tree::Variable>,
    /// The last label that there was when it was made, and when it was last called.
    made: Label,
    called: Label,
    is_running: bool,
    /// Whether a reference that it uses has changed. rustc's closure would still have the old one.
    is_stale: bool,
}

impl<'a> Resolver<'_, 'a> {
    fn callable(&mut self, callable: Callable<'a>, name: &'static str, parts: Vec<Expr>) -> Expr {
        let fields = types::POSITIONS.into_iter().zip(parts.iter().map(|part| part.ty.clone())).collect();
        let record = Record::new(name, Shape::Callable(self.callables.len()), fields);
        self.callables.push(callable);
        Expr::new(record.into(), Kind::Make, parts)
    }

    /// The function or the constant at a path.
    pub(super) fn named(&mut self, hole: tree::Hole, at: &At) -> Step<Expr> {
        let hole = self.hole(hole);
        Ok(match hole.callee {
            Some(_) => self.callable(Callable::Function(hole), "function", Vec::new()),
            None => fold::from_host(hole, at)?,
        })
    }

    pub(super) fn closure(&mut self, index: u32) -> Step<Expr> {
        let tree = &self.frame.source.body.closures[index as usize];
        let mut frame = Frame::new(self.frame.source, self.ty(tree.result.1).clone());
        let mut own = Vec::new();
        let mut parts = Vec::new();
        for (variable, place) in tree.captures.iter().filter_map(|name| Some((*name, self.frame.variables.get(name)?)))
        {
            // A closure that is only held can still change its own fields, when it is called for the last time.
            if tree.is_move && (self.declaration(variable).is_mutable || types::holds_callable(&place.ty)) {
                own.push(variable);
                parts.push(place.clone());
            } else {
                frame.variables.insert(variable, place.clone());
            }
        }
        if own.len() > types::POSITIONS.len() {
            return Err(self
                .here
                .refuse("this closure moves more than 8 mutable variables; put some in a tuple")
                .into());
        }
        let now = self.function.label();
        let closure = Closure { tree, frame, own, made: now, called: now, is_running: false, is_stale: false };
        Ok(self.callable(Callable::Closure(Box::new(closure)), "closure", parts))
    }

    /// `callee(arguments)`.
    pub(super) fn call_value(&mut self, callee: &tree::Expr, arguments: &[tree::Expr], at: &At) -> Step<Expr> {
        let mut callee = fold::deref_all(self.value(callee)?);
        self.pin_for_call(&mut callee);
        let arguments = self.operands(Vec::new(), arguments.iter().map(|argument| (argument, None)))?;
        let here = std::mem::replace(&mut self.here, at.clone());
        let result = self.apply(&callee, arguments);
        self.here = here;
        result
    }

    /// Calls what is at the place `callee`. The result is the same whenever it is evaluated.
    pub(super) fn apply(&mut self, callee: &Expr, mut arguments: Vec<Expr>) -> Step<Expr> {
        let callee = fold::deref_all(callee.clone());
        let at = &self.here.clone();
        let Ty::Record(of) = &callee.ty else { return Err(at.refuse("this is no closure").into()) };
        let Shape::Callable(number) = of.shape else { return Err(at.refuse("this is no closure").into()) };
        let now = self.function.label();
        let closure = match &mut self.callables[number] {
            Callable::Closure(closure) if closure.is_stale => return Err(at.refuse(STALE).into()),
            Callable::Closure(closure) => closure,
            Callable::Function(hole) => {
                let function = hole.resolve_callee(at)?;
                if let Callee::Helper(helper) = &function {
                    let coerced =
                        arguments.into_iter().zip(&helper.routine.params).map(|(own, ty)| self.coerce(own, ty, at));
                    arguments = coerced.collect::<Result<_>>()?;
                }
                let mut result = self.invoke(function, arguments, at)?;
                self.keep(&mut result);
                return Ok(result);
            }
        };
        closure.called = now;
        closure.is_running = true;
        let tree = closure.tree;
        let mut frame = closure.frame.clone();
        frame
            .variables
            .extend(closure.own.iter().enumerate().map(|(index, own)| (*own, fold::member(callee.clone(), index))));
        if let Some(variable) = callee.variable().filter(|_| !closure.own.is_empty()) {
            self.function.variables[variable].is_mutable = true;
        }
        let params =
            tree.params.iter().map(|(pattern, (_, hole))| (pattern, &frame.source.holes[*hole as usize].types[0]));
        let params = Vec::from_iter(params);
        let result = self.enter(frame, &params, arguments, &mut |this, ty| this.value_as(&tree.body, ty));
        if let Callable::Closure(closure) = &mut self.callables[number] {
            closure.is_running = false;
        }
        result
    }

    /// Calls a helper by writing out its body, which is `source`.
    pub(super) fn write_out(
        &mut self,
        helper: &Helper,
        source: &'a Source,
        arguments: Vec<Expr>,
        at: &At,
    ) -> Step<Expr> {
        if self.builder.known.insert(helper.identity, None).is_some() {
            return Err(recursion(helper, at).into());
        }
        let routine = &helper.routine;
        let frame =
            Frame { caller: routine.tracks_caller.then(|| at.clone()), ..Frame::new(source, routine.result.clone()) };
        let params = Vec::from_iter(source.body.params.iter().zip(&routine.params));
        let result = self.enter(frame, &params, arguments, &mut |this, ty| this.block_as(&source.body.block, ty));
        self.builder.known.remove(&helper.identity);
        result
    }

    /// Reads a body in `frame`. `read` gives its value, of the type that it is told.
    fn enter(
        &mut self,
        frame: Frame<'a>,
        params: &[(&tree::Pattern, &Ty)],
        arguments: Vec<Expr>,
        read: &mut dyn FnMut(&mut Self, &Ty) -> Step<Expr>,
    ) -> Step<Expr> {
        self.builder.count_call(&self.here)?;
        let mut wholes = Vec::new();
        for (argument, (_, ty)) in arguments.into_iter().zip(params) {
            let mut argument = self.coerce(argument, ty, &self.here.clone())?;
            wholes.push(self.copy(&mut argument));
        }
        let ty = frame.result.clone();
        let outside = std::mem::replace(&mut self.frame, frame);
        let here = self.here.clone();
        let result = self.with_returns(&ty, &mut |this| {
            params.iter().zip(&wholes).try_for_each(|((pattern, _), whole)| this.bind_whole(pattern, *whole))?;
            read(this, &ty)
        });
        self.frame = outside;
        self.here = here;
        result
    }

    /// What `read` gives, or else what a `return` in it does. Without one, the value needs no variable ahead of it.
    fn with_returns(&mut self, ty: &Ty, read: &mut dyn FnMut(&mut Self) -> Step<Expr>) -> Step<Expr> {
        let start = self.out.len();
        let mut only = None;
        let result = self.delivered(ty, |this, dest| {
            this.labelled(&mut |this, label| {
                this.frame.exit = Some((label, dest));
                let mut value = read(this)?;
                if this.broken.contains(&label) {
                    return this.deliver(value, dest);
                }
                // It may be a place, and what is there may change.
                if value.kind != Kind::Make || value.parts.is_empty() {
                    this.keep(&mut value);
                } else {
                    value.parts.iter_mut().for_each(|part| this.keep(part));
                }
                only = Some(value);
                Ok(())
            })
        })?;
        Ok(only.inspect(|_| _ = self.out.remove(start)).unwrap_or(result))
    }

    /// Lets `variable`, which is where a value goes, get a value of the type `ty`.
    pub(super) fn admit(&mut self, variable: Var, ty: &Ty) -> Result<()> {
        let own = &mut self.function.variables[variable].ty;
        if types::is_open(own) {
            *own = ty.clone();
        } else if own != ty && types::holds_callable(ty) {
            return Err(self.here.refuse(MIXED));
        }
        self.outlive(ty, variable);
        Ok(())
    }

    /// Keeps alive what the closures in a `ty` name, of the variables that came after `first`.
    fn outlive(&mut self, ty: &Ty, first: Var) {
        for number in types::callables(ty) {
            let Callable::Closure(closure) = &self.callables[number] else { continue };
            let named =
                closure.frame.variables.values().filter_map(Expr::variable).filter(|variable| *variable > first);
            for variable in Vec::from_iter(named) {
                self.function.variables[variable].outlives_block = true;
                self.outlive(&self.function.variables[variable].ty.clone(), first);
            }
        }
    }

    /// Says that `place` may change. rustc lets a reference there do so while a closure uses what it led to.
    pub(super) fn note_change(&mut self, place: &Expr) -> Result<()> {
        if let Expr { kind: Kind::Deref, parts, .. } = place.root()
            && matches!(parts[0].ty, Ty::Ref(_, false))
        {
            return Err(self
                .here
                .refuse("this needs `IndexMut`; put `#[hip_device]` on that, and write `&mut` ahead of the element"));
        }
        let Some(variable) = place.variable().filter(|_| types::holds_reference(&place.ty)) else { return Ok(()) };
        for callable in &mut self.callables {
            if let Callable::Closure(closure) = callable
                && !closure.is_running
                && closure.frame.variables.values().any(|named| named.variable() == Some(variable))
            {
                closure.is_stale = true;
                if self.loops.iter().any(|start| (closure.made..closure.called).contains(start)) {
                    return Err(self.here.refuse(STALE));
                }
            }
        }
        Ok(())
    }
}
