//! Patterns, as tests on a place and bindings of its parts.

use hipkern_source::tree::{self, Bound, Parts, Pattern};

use super::variants::Variant;
use super::{Resolver, Step, fold};
use crate::abi::Ty;
use crate::rust::builtin::builtin;
use crate::rust::ir::{Action, Expr, Kind, Operator, Var, types};

/// What a pattern does with a place.
pub(super) struct Matched {
    pub test: Expr,
    bindings: Vec<(tree::Variable, Expr)>,
}

impl Matched {
    pub fn of(test: Expr) -> Self {
        Self { test, bindings: Vec::new() }
    }

    fn require(&mut self, test: Expr) {
        let earlier = std::mem::replace(&mut self.test, Expr::truth(true));
        self.test = if earlier.bits() == Some(1) { test } else { fold::lazy(true, earlier, test) };
    }
}

impl Resolver<'_, '_> {
    /// The place that patterns are matched against.
    pub(super) fn scrutinee(&mut self, expr: &tree::Expr) -> Step<Expr> {
        let mut place = self.value(expr)?;
        self.pin(&mut place);
        Ok(place)
    }

    pub(super) fn pattern(&mut self, pattern: &Pattern, place: &Expr) -> Step<Matched> {
        let mut matched = Matched::of(Expr::truth(true));
        self.part(pattern, place.clone(), &mut matched)?;
        Ok(matched)
    }

    /// Declares the variables of a pattern. One whose type has more references than its place is a reference to that.
    pub(super) fn bind(&mut self, matched: Matched) -> Step<()> {
        for (variable, place) in matched.bindings {
            let value = match self.ty(self.declaration(variable).ty) {
                ty @ Ty::Ref(_, is_mutable) if types::depth(ty) > types::depth(&place.ty) => {
                    self.borrow(place, *is_mutable)?
                }
                _ => place,
            };
            self.declare(variable, Some(value));
        }
        Ok(())
    }

    /// Binds a pattern that cannot fail to all of `whole`, which nothing else names.
    pub(super) fn bind_whole(&mut self, pattern: &Pattern, whole: Var) -> Step<()> {
        match pattern {
            Pattern::Bind { variable, rest, .. } if **rest == Pattern::Any && self.can_name(*variable, whole) => {
                self.name(*variable, whole);
            }
            _ => {
                let matched = self.pattern(pattern, &self.function.read(whole))?;
                self.bind(matched)?;
            }
        }
        Ok(())
    }

    /// Whether the temporary `own` can be the tree's `variable`.
    pub(super) fn can_name(&self, variable: tree::Variable, own: Var) -> bool {
        let own = &self.function.variables[own];
        own.name.is_none() && !own.outlives_block && types::fits(&own.ty, self.ty(self.declaration(variable).ty))
    }

    pub(super) fn name(&mut self, variable: tree::Variable, own: Var) {
        let declaration = self.declaration(variable);
        self.function.variables[own].name = Some(declaration.name.trim_start_matches("__").to_owned());
        self.function.variables[own].is_mutable = declaration.is_mutable;
        self.frame.variables.insert(variable, self.function.read(own));
    }

    pub(super) fn declare(&mut self, variable: tree::Variable, value: Option<Expr>) {
        let ty = self.ty(self.declaration(variable).ty);
        let own = self
            .function
            .temporary(value.as_ref().filter(|_| types::is_open(ty)).map_or(ty, |value| &value.ty).clone());
        self.name(variable, own);
        self.emit(Action::Let(own, value));
    }

    fn part(&mut self, pattern: &Pattern, place: Expr, matched: &mut Matched) -> Step<()> {
        match pattern {
            Pattern::Any => Ok(()),
            Pattern::Bind { variable, rest, .. } => {
                matched.bindings.push((*variable, place.clone()));
                self.part(rest, place, matched)
            }
            Pattern::Reference { inner, .. } => self.part(inner, fold::deref(place), matched),
            Pattern::Or { cases } => {
                let tests: Step<Vec<Expr>> = cases.iter().map(|case| Ok(self.pattern(case, &place)?.test)).collect();
                matched
                    .require(tests?.into_iter().reduce(|a, b| fold::lazy(false, a, b)).unwrap_or(Expr::truth(false)));
                Ok(())
            }
            _ => self.inside(pattern, fold::deref_all(place), matched),
        }
    }

    /// A pattern that has looked through the references around `place`.
    fn inside(&mut self, pattern: &Pattern, place: Expr, matched: &mut Matched) -> Step<()> {
        match pattern {
            Pattern::Tuple { path, parts } => {
                let variant = Variant::at(path.as_ref(), &place.ty, &self.here)?;
                matched.require(variant.test(&place));
                for (position, part) in positions(parts, variant.fields.len()) {
                    self.part(part, fold::member(place.clone(), variant.fields[position].1), matched)?;
                }
            }
            Pattern::Struct { path, fields } => {
                let variant = Variant::at(Some(path), &place.ty, &self.here)?;
                matched.require(variant.test(&place));
                for (name, index) in variant.fields {
                    for (_, part) in fields.iter().filter(|((own, _), _)| own == name) {
                        self.part(part, fold::member(place.clone(), index), matched)?;
                    }
                }
            }
            Pattern::Slice { parts } => self.elements(parts, place, matched)?,
            Pattern::Compare { bounds, .. } => {
                for (operator, bound) in bounds {
                    let bound = match bound {
                        Bound::Literal { value } => fold::literal(value, &place.ty),
                        Bound::Constant { hole, .. } => fold::from_host(self.hole(*hole), &self.here)?,
                    };
                    matched.require(self.matches_constant(*operator, place.clone(), bound)?);
                }
            }
            _ => self.part(pattern, place, matched)?,
        }
        Ok(())
    }

    fn elements(&mut self, parts: &Parts, place: Expr, matched: &mut Matched) -> Step<()> {
        let number = Expr::usize;
        let len = self.length(&place);
        let from_end = |count: usize| fold::scalar(Expr::operation(Operator::Sub, vec![len.clone(), number(count)]));
        let rest = parts.rest.map(|rest| rest as usize);
        let least = parts.all.len() - usize::from(rest.is_some());
        let operator = if rest.is_some() { Operator::Ge } else { Operator::Eq };
        matched.require(fold::scalar(Expr::operation(operator, vec![len.clone(), number(least)])));
        for (index, part) in parts.all.iter().enumerate() {
            let own = match rest {
                Some(rest) if index > rest => fold::element(place.clone(), from_end(parts.all.len() - index), None),
                Some(rest) if index == rest => self.middle(&place, number(rest), from_end(least - rest)),
                _ => fold::element(place.clone(), number(index), None),
            };
            self.part(part, own, matched)?;
        }
        Ok(())
    }

    /// The place of the elements from `start` up to `end`. In an array, that is an array.
    fn middle(&mut self, all: &Expr, start: Expr, end: Expr) -> Expr {
        let element = Box::new(types::element(&all.ty).unwrap_or(&all.ty).clone());
        let count = end.bits().zip(start.bits()).map(|(end, start)| (end - start) as usize);
        let range = Expr::new(Ty::Library("range", vec![types::USIZE]), Kind::Make, vec![start, end]);
        let part = Expr::new(Ty::Slice(element.clone()), Kind::Part(Some(self.here.clone())), vec![all.clone(), range]);
        let Some(count) = count else { return part };
        // It is as mutable as the array, which rustc has checked.
        let array = Ty::Array(element, count);
        let view = Expr::new(types::reference(part.ty.clone(), false), Kind::Borrow, vec![part]);
        let cast = builtin("slices", "as_array").with(array.clone()).giving(types::reference(array, true));
        fold::deref(Expr::builtin(cast, &self.here, vec![view]))
    }
}

/// The patterns of a tuple with `count` members, each with its position.
fn positions(parts: &Parts, count: usize) -> impl Iterator<Item = (usize, &Pattern)> {
    let rest = parts.rest.map_or(usize::MAX, |rest| rest as usize);
    let own = parts.all.iter().enumerate().filter(move |(index, _)| *index != rest);
    own.map(move |(index, part)| (if index < rest { index } else { count + index - parts.all.len() }, part))
}
