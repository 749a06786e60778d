//! Patterns, as tests on a place and bindings of its parts.

use hipkern_source::tree::{self, Bound, Pattern};

use super::{Resolver, Step, fold};
use crate::abi::{Scalar, Ty};
use crate::rust::builtin::{Role, builtin};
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

    pub(super) fn pattern(&mut self, pattern: &Pattern, place: &Expr) -> Matched {
        let mut matched = Matched::of(Expr::truth(true));
        self.part(pattern, place.clone(), &mut matched);
        matched
    }

    /// Declares the variables of a pattern. One whose type is not that of its place is a reference to that.
    pub(super) fn bind(&mut self, matched: Matched) {
        for (variable, place) in matched.bindings {
            let value = match self.ty(self.body.variables[variable as usize].ty) {
                ty @ Ty::Ref(_, is_mutable) if *ty != place.ty => self.borrow(place, *is_mutable),
                _ => place,
            };
            self.declare(variable, Some(value));
        }
    }

    /// Binds a pattern that cannot fail to all of `whole`, which nothing else names.
    pub(super) fn bind_whole(&mut self, pattern: &Pattern, whole: Var) -> Step<()> {
        match pattern {
            Pattern::Bind { variable, rest, .. } if **rest == Pattern::Any && self.can_name(*variable, whole) => {
                self.name(*variable, whole);
            }
            _ => {
                let matched = self.pattern(pattern, &self.function.read(whole));
                self.bind(matched);
            }
        }
        Ok(())
    }

    /// Whether the temporary `own` can be the tree's `variable`.
    pub(super) fn can_name(&self, variable: tree::Variable, own: Var) -> bool {
        let own = &self.function.variables[own];
        own.name.is_none() && !own.outlives_block && own.ty == *self.ty(self.body.variables[variable as usize].ty)
    }

    pub(super) fn name(&mut self, variable: tree::Variable, own: Var) {
        let declaration = &self.body.variables[variable as usize];
        self.function.variables[own].name = Some(declaration.name.trim_start_matches("__").to_owned());
        self.function.variables[own].is_mutable = declaration.is_mutable;
        self.variables.insert(variable, own);
    }

    pub(super) fn declare(&mut self, variable: tree::Variable, value: Option<Expr>) {
        let own = self.function.temporary(self.ty(self.body.variables[variable as usize].ty).clone());
        self.name(variable, own);
        self.emit(Action::Let(own, value));
    }

    fn part(&mut self, pattern: &Pattern, place: Expr, matched: &mut Matched) {
        match pattern {
            Pattern::Any => {}
            Pattern::Bind { variable, rest, .. } => {
                matched.bindings.push((*variable, place.clone()));
                self.part(rest, place, matched);
            }
            Pattern::Reference { inner, .. } => self.part(inner, fold::deref(place), matched),
            Pattern::Or { cases } => {
                let tests: Vec<Expr> = cases.iter().map(|case| self.pattern(case, &place).test).collect();
                matched.require(tests.into_iter().reduce(|a, b| fold::lazy(false, a, b)).unwrap_or(Expr::truth(false)));
            }
            _ => self.inside(pattern, fold::deref_all(place), matched),
        }
    }

    /// A pattern that has looked through the references around `place`.
    fn inside(&mut self, pattern: &Pattern, place: Expr, matched: &mut Matched) {
        match pattern {
            Pattern::None => {
                matched.require(fold::scalar(Expr::operation(Operator::Not, vec![fold::member(place, 0)])))
            }
            Pattern::Some { inner } => {
                matched.require(fold::member(place.clone(), 0));
                self.part(inner, fold::member(place, 1), matched);
            }
            Pattern::Tuple { parts } => {
                for (index, part) in parts.iter().enumerate() {
                    self.part(part, fold::member(place.clone(), index), matched);
                }
            }
            Pattern::Struct { fields, .. } => {
                for (index, (name, _)) in types::members(&place.ty).into_iter().enumerate() {
                    for (_, part) in fields.iter().filter(|((own, _), _)| own == name) {
                        self.part(part, fold::member(place.clone(), index), matched);
                    }
                }
            }
            Pattern::Slice { parts } => {
                if matches!(place.ty, Ty::Slice(_)) {
                    let len = builtin("slices", "len").giving(types::USIZE).role(Role::Measures);
                    let all = Expr::new(types::reference(place.ty.clone(), false), Kind::Borrow, vec![place.clone()]);
                    let counts = vec![
                        Expr::builtin(len, &self.here, vec![all]),
                        Expr::number(Scalar::Usize, parts.len() as u128),
                    ];
                    matched.require(Expr::operation(Operator::Eq, counts));
                }
                for (index, part) in parts.iter().enumerate() {
                    let element = fold::element(place.clone(), Expr::number(Scalar::Usize, index as u128), None);
                    self.part(part, element, matched);
                }
            }
            Pattern::Compare { bounds, .. } => {
                for (operator, bound) in bounds {
                    let bound = match bound {
                        Bound::Literal { value } => fold::literal(value, &place.ty),
                        Bound::Constant { hole, .. } => {
                            Expr::constant(place.ty.clone(), &self.hole(*hole).constant[..])
                        }
                    };
                    matched.require(fold::scalar(Expr::operation(*operator, vec![place.clone(), bound])));
                }
            }
            _ => self.part(pattern, place, matched),
        }
    }
}
