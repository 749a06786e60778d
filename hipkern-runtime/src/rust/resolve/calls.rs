//! Calls of builtins and helpers, and the operators that may be either.

use hipkern_source::tree;

use super::places::THROUGH_DEREF;
use super::{Resolver, Step, fold};
use crate::abi::Ty;
use crate::error::Result;
use crate::rust::builtin::{Builtin, Role};
use crate::rust::function::{Callee, Found, Helper, Hole, Rival};
use crate::rust::ir::{self, Action, At, Expr, Operator};

impl Hole {
    pub(super) fn resolve_callee(&self, at: &At) -> Result<Callee> {
        match self.callee.map_or(Callee::Primitive, |callee| callee()) {
            Callee::Refused(why) => Err(at.refuse(why)),
            callee => Ok(callee),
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
        let is_ours = ["core::", "std::", "half::", "hipkern_runtime::"].iter().any(|home| function.starts_with(home));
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
        let hole = self.hole(hole);
        let callee = hole.resolve_callee(at)?;
        if let Some(found) = hole.found.filter(|found| !found.is(&callee)) {
            return Err(at.refuse(&format!("it calls `{}`, which needs `#[hip_device]`", found.name)).into());
        }
        let is_concrete = receiver.is_some_and(|(_, is_concrete)| is_concrete);
        let receiver = receiver.map(|(receiver, _)| self.value(receiver)).transpose()?;
        match callee {
            Callee::Builtin(builtin) => {
                let first = receiver.map(|place| self.builtin_receiver(place, &builtin, at)).transpose()?;
                let arguments =
                    self.operands(Vec::from_iter(first), arguments.iter().map(|argument| (argument, None)))?;
                Ok(self.call_builtin(builtin, arguments, at))
            }
            Callee::Helper(helper) => {
                let params = &helper.routine.params;
                if is_concrete && helper.rival != Rival::Absent {
                    return Err(at.refuse(rivalry(helper.rival)).into());
                }
                let first = Vec::from_iter(receiver.map(|place| self.receiver(place, &params[0], at)).transpose()?);
                let expected = params[first.len()..].iter().map(Some);
                let arguments = self.operands(first, arguments.iter().zip(expected))?;
                Ok(self.call_helper(&helper, arguments, at)?)
            }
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
            (_, Ty::Ref(..)) => self.borrow_as(place, wanted, at),
            (Ty::Ref(..), _) => self.receiver(fold::deref(place), wanted, at),
            _ => Err(at.refuse(THROUGH_DEREF)),
        }
    }

    /// A builtin takes a reference to an array or a slice, and anything else by value.
    fn builtin_receiver(&mut self, place: Expr, builtin: &Builtin, at: &At) -> Result<Expr> {
        let place = fold::deref_all(place);
        match place.ty {
            Ty::Struct(_) => Err(at.refuse(THROUGH_DEREF)),
            Ty::Array(..) | Ty::Slice(_) => Ok(self.borrow(place, builtin.takes_mutably)),
            _ => Ok(place),
        }
    }

    fn call_builtin(&mut self, mut builtin: Builtin, arguments: Vec<Expr>, at: &At) -> Expr {
        builtin.can_overflow &= self.profile.checks_overflow;
        builtin.is_checked |= builtin.can_overflow;
        let has_effects = matches!(builtin.role, Role::Shared { .. } | Role::Atomic | Role::Wave { .. } | Role::Block);
        if !has_effects && !builtin.writes(arguments.iter().map(|argument| &argument.ty)) {
            return Expr::builtin(builtin, at, arguments);
        }
        let result = self.function.temporary(builtin.result.clone());
        self.out.push(Action::call(result, ir::Callee::Builtin(builtin), arguments).at(at));
        self.function.read(result)
    }

    pub(super) fn call_helper(&mut self, helper: &Helper, arguments: Vec<Expr>, at: &At) -> Result<Expr> {
        let callee = ir::Callee::Helper(self.builder.helper(helper, at)?);
        let result = self.function.temporary(helper.routine.result.clone());
        self.out.push(Action::call(result, callee, arguments).at(at));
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
        let Callee::Helper(helper) = hole.resolve_callee(at)? else {
            let operands = self.operands(Vec::new(), typed)?;
            return Ok(self.primitive(operator, operands, at));
        };
        if !operator.is_comparison() {
            let operands = self.operands(Vec::new(), typed)?;
            return Ok(self.call_helper(&helper, operands, at)?);
        }
        // `==` borrows its operands, and `!=` is its opposite.
        let left = self.value_as(&operands[0], &hole.types[0])?;
        let mut left = self.borrow(left, false);
        let right = self.behind(|this| this.keep(&mut left), |this| this.value_as(&operands[1], &hole.types[1]))?;
        let arguments = vec![left, self.borrow(right, false)];
        let equal = self.call_helper(&helper, arguments, at)?;
        Ok(if operator == Operator::Ne { Expr::operation(Operator::Not, vec![equal]) } else { equal })
    }
}

fn rivalry(rival: Rival) -> &'static str {
    match rival {
        Rival::Unknown => {
            "the method is from an `impl` for any type, which a method of this type's own could hide; \
             call it by its path, as in `Trait::method(x)`"
        }
        _ => {
            "the type has a method of this name of its own, which hides the trait's; \
             put `#[hip_device]` on that, or call the trait's by its path, as in `Trait::method(x)`"
        }
    }
}
