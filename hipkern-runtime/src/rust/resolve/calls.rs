//! Calls of builtins and helpers, and the operators that may be either.

use hipkern_source::tree;

use super::places::THROUGH_DEREF;
use super::{Resolver, Step, fold};
use crate::abi::{Form, Ty};
use crate::error::Result;
use crate::rust::builtin::{Builtin, Role};
use crate::rust::function::{Callee, Code, Found, Helper, Hole, Rival};
use crate::rust::ir::{self, Action, At, Expr, Operator, types};

impl Hole {
    pub(super) fn resolve_callee(&self, at: &At) -> Result<Callee> {
        let callee = self.callee();
        match (&callee, self.found) {
            (Callee::Refused(why), _) => Err(at.refuse(why)),
            (_, Some(found)) if !found.is(&callee) => {
                Err(at.refuse(&format!("it calls `{}`, which needs `#[hip_device]`", found.name)))
            }
            _ => Ok(callee),
        }
    }
}

impl Found {
    /// Whether `callee` stands for it. A function without a twin can hide one that has, and the search for
    /// a twin then passes it by. No bound can name a function, so rustc cannot check this.
    fn is(&self, callee: &Callee) -> bool {
        if let Callee::Helper(helper) = callee {
            return helper.identity == self.identity;
        }
        // One twin of ours serves several functions, such as `f32::sqrt` and `Float::sqrt`.
        let function = item_path(self.name);
        let twin = item_path(self.twin);
        let twin =
            twin.trim_end_matches("::{{closure}}").trim_end_matches("needs_hip_device").trim_end_matches([':', '_']);
        let homes = ["core::", "std::", "half::", "glam::", "num_complex::", "hipkern_runtime::"];
        let is_ours = homes.iter().any(|home| function.starts_with(home));
        is_ours && function.rsplit("::").next() == twin.rsplit("::").next()
    }
}

/// The path of a function without generic arguments. That of a trait's method starts with the trait.
fn item_path(name: &str) -> String {
    let mut path = String::new();
    let mut depth = 0;
    let outermost = usize::from(name.starts_with('<'));
    for (index, c) in name.char_indices() {
        depth += usize::from(c == '<');
        if depth == 1 && outermost == 1 && name[..index].ends_with(" as ") {
            (path, depth) = (String::new(), 0);
        }
        if depth == 0 && c != '>' {
            path.push(c);
        }
        depth = depth.saturating_sub(usize::from(c == '>'));
    }
    path
}

impl Resolver<'_, '_> {
    /// A method's `receiver` comes with whether its type is known by name, and not as a type parameter.
    pub(super) fn call(
        &mut self,
        receiver: Option<(&tree::Expr, bool)>,
        arguments: &[tree::Expr],
        hole: tree::Hole,
        at: &At,
    ) -> Step<Expr> {
        let callee = self.hole(hole).resolve_callee(at)?;
        let is_concrete = receiver.is_some_and(|(_, is_concrete)| is_concrete);
        let is_written = match &callee {
            Callee::Helper(helper) => matches!(helper.routine.params.first(), Some(Ty::Ref(_, true))),
            Callee::Builtin(builtin) => builtin.takes_mutably,
            Callee::Expansion(expansion) => expansion.takes_mutably(),
            _ => false,
        };
        let receiver = receiver.map(|(receiver, _)| self.place(receiver, is_written)).transpose()?;
        let mut expected: &[Ty] = &[];
        let first = match (&callee, receiver) {
            (Callee::Helper(helper), _) if is_concrete && helper.rival != Rival::Absent => {
                return Err(at.refuse(rivalry(helper.rival)).into());
            }
            (Callee::Helper(helper), receiver) => {
                let params = &helper.routine.params;
                expected = &params[usize::from(receiver.is_some())..];
                receiver.map(|place| self.receiver(place, &params[0], at)).transpose()?
            }
            (Callee::StandIn(..), Some(place)) => match fold::deref_all(place) {
                value if value.ty.is_foreign() || matches!(value.ty, Ty::Array(..) | Ty::Library("tuple", _)) => {
                    Some(value)
                }
                _ => return Err(at.refuse(THROUGH_DEREF).into()),
            },
            (Callee::Builtin(builtin), Some(place)) => Some(self.builtin_receiver(place, builtin, at)?),
            (Callee::Expansion(expansion), Some(place)) => Some(self.expansion_receiver(place, expansion, at)?),
            _ => None,
        };
        let more = arguments.iter().enumerate().map(|(index, argument)| (argument, expected.get(index)));
        let arguments = self.operands(Vec::from_iter(first), more)?;
        self.invoke(callee, arguments, at)
    }

    /// Calls a function whose arguments are ready.
    pub(super) fn invoke(&mut self, callee: Callee, arguments: Vec<Expr>, at: &At) -> Step<Expr> {
        match callee {
            Callee::Builtin(builtin) => self.call_builtin(builtin, arguments, at),
            Callee::Expansion(expansion) => self.expand(expansion, arguments, at),
            Callee::Helper(helper) => self.call_helper(&helper, arguments, at),
            Callee::StandIn(helper, result) => self.stand_in(&helper, &result, arguments, at),
            Callee::Constant(hole, holds) => {
                let value = fold::from_host(&hole, at)?;
                // Only a type of the user's can have a `default` that is not the standard library's.
                if value.ty.holds_users_type() {
                    self.builder.readings.add(format!("the `default` at {}", at.0), move || holds(&hole.constant));
                }
                Ok(value)
            }
            _ => Err(at.refuse("this is not a function").into()),
        }
    }

    /// The first argument of a method that is called on `place`, as rustc adjusts it.
    fn receiver(&mut self, place: Expr, wanted: &Ty, at: &At) -> Result<Expr> {
        match (&place.ty, wanted) {
            _ if place.ty == *wanted => Ok(place),
            (Ty::Ref(_, true), Ty::Inferred) | (Ty::Record(_), Ty::Record(_) | Ty::Inferred) => Ok(place),
            (_, Ty::Ref(..)) => self.borrow_as(place, wanted, at),
            (Ty::Ref(..), _) => self.receiver(fold::deref(place), wanted, at),
            _ => Err(at.refuse(THROUGH_DEREF)),
        }
    }

    /// A builtin takes a reference to an array or a slice, and anything else by value.
    fn builtin_receiver(&mut self, place: Expr, builtin: &Builtin, at: &At) -> Result<Expr> {
        let place = fold::deref_all(place);
        match place.ty {
            Ty::Struct(ref of) if builtin.header == "fp8" && matches!(of.form, Form::Vector(_)) => Ok(place),
            Ty::Struct(_) | Ty::Record(_) => Err(at.refuse(THROUGH_DEREF)),
            Ty::Array(..) | Ty::Slice(_) => self.borrow(place, builtin.takes_mutably),
            _ => Ok(place),
        }
    }

    pub(super) fn call_builtin(&mut self, mut builtin: Builtin, mut arguments: Vec<Expr>, at: &At) -> Step<Expr> {
        if let Some(closure) = arguments.pop_if(|_| builtin.combines) {
            arguments.iter_mut().for_each(|argument| self.keep(argument));
            arguments.push(self.operation_of(closure, vec![builtin.result.clone(); 2], &builtin.result, at)?);
        }
        if types::is_open(&builtin.result) || arguments.iter().any(|argument| types::holds_callable(&argument.ty)) {
            return Err(at.refuse("this function cannot take a closure, or an iterator that runs in sequence").into());
        }
        builtin.can_overflow &= self.frame.source.profile.checks_overflow;
        builtin.is_checked |= builtin.can_overflow;
        let has_effects = matches!(
            builtin.role,
            Role::Shared { .. } | Role::Atomic | Role::Wave { .. } | Role::Block { .. } | Role::Tiles
        );
        if !has_effects && !builtin.writes(arguments.iter().map(|argument| &argument.ty)) {
            return Ok(Expr::builtin(builtin, at, arguments));
        }
        let result = self.function.temporary(builtin.result.clone());
        self.out.push(Action::call(result, ir::Callee::Builtin(builtin), arguments).at(at));
        Ok(self.function.read(result))
    }

    /// What a builtin can call, for a `closure` that makes a `ty` of values of the types `operands`.
    pub(super) fn operation_of(&mut self, closure: Expr, operands: Vec<Ty>, ty: &Ty, at: &At) -> Step<Expr> {
        let closure = self.state(closure);
        let name = self.function.variable("operation", types::UNIT, false);
        let operands = Vec::from_iter(operands.into_iter().map(|ty| self.function.variable("operand", ty, true)));
        let result = self.function.variable("result", ty.clone(), true);
        let (body, _) = self.nested(|this| {
            this.emit(Action::Let(result, None));
            let value = this.apply(&closure, operands.iter().map(|operand| this.function.read(*operand)).collect())?;
            this.emit(Action::Assign(this.function.read(result), value));
            Ok(())
        })?;
        self.out.push(Action::Operation { name, operands, result, body }.at(at));
        Ok(self.function.read(name))
    }

    pub(super) fn call_helper(&mut self, helper: &Helper, arguments: Vec<Expr>, at: &At) -> Step<Expr> {
        let routine = &helper.routine;
        let is_open = routine.params.iter().chain([&routine.result]).any(types::is_open);
        let is_transparent = routine.tracks_caller && matches!(routine.code, Code::Rust { .. });
        let Some(index) = (if is_open || is_transparent { None } else { self.builder.helper(helper, at)? }) else {
            let why = "a `hip!` helper cannot take a closure, a tile, or an iterator that runs in sequence";
            let source = self.builder.source(Some(helper.identity), &routine.code).ok_or_else(|| at.refuse(why))?;
            return self.write_out(helper, source, arguments, at);
        };
        let result = self.function.temporary(helper.routine.result.clone());
        self.out.push(Action::call(result, ir::Callee::Helper(index), arguments).at(at));
        Ok(self.function.read(result))
    }

    pub(super) fn operation(
        &mut self,
        operator: Operator,
        operands: &[tree::Expr],
        hole: tree::Hole,
        at: &At,
    ) -> Step<Expr> {
        let hole = self.hole(hole);
        let typed = operands.iter().zip(hole.types.iter().map(Some));
        let callee = hole.resolve_callee(at)?;
        if matches!(callee, Callee::StandIn(..)) {
            let operands = self.operands(Vec::new(), typed)?;
            return self.invoke(callee, operands, at);
        }
        let Callee::Helper(helper) = callee else {
            let operands = match self.fuses(operator) {
                true => self.terms(operands, &hole.types)?,
                false => self.operands(Vec::new(), typed)?,
            };
            return match operator.is_comparison() {
                true => self.compare(operator, operands),
                false => Ok(self.by_components(operator, operands, at)),
            };
        };
        if !operator.is_comparison() {
            let operands = self.operands(Vec::new(), typed)?;
            return self.call_helper(&helper, operands, at);
        }
        // `==` borrows its operands, and `!=` is its opposite.
        let left = self.value_as(&operands[0], &hole.types[0])?;
        let mut left = self.borrow_as(left, &helper.routine.params[0], at)?;
        let right = self.behind(|this| this.keep(&mut left), |this| this.value_as(&operands[1], &hole.types[1]))?;
        let arguments = vec![left, self.borrow_as(right, &helper.routine.params[1], at)?];
        let equal = self.call_helper(&helper, arguments, at)?;
        Ok(if operator == Operator::Ne { Expr::operation(Operator::Not, vec![equal]) } else { equal })
    }
}

fn rivalry(rival: Rival) -> &'static str {
    match rival {
        Rival::Unknown => {
            "the method is a trait's default, or from an `impl` for any type, which a method of this type's own could hide; \
             call it by its path, as in `Trait::method(x)`"
        }
        _ => {
            "the type has a method of this name of its own, which hides the trait's; \
             put `#[hip_device]` on that, or call the trait's by its path, as in `Trait::method(x)`"
        }
    }
}
