//! The methods of `Option`, `Result` and `bool`. Most serve both of the first two.

use super::super::control::{Dest, assertion};
use super::super::variants::{Variant, none, some};
use super::super::{Resolver, Step, fold};
use super::{Call, Expansion, expansion};
use crate::abi::Ty;
use crate::rust::ir::{Expr, types};

/// What a method gives for one variant of its receiver.
#[derive(Clone, Copy)]
enum Gives {
    /// The variant's field.
    Field,
    /// The argument at this index.
    Argument(usize),
    /// What the closure at this index makes of the variant's field, if it has one.
    Applied(usize),
    /// What that leads to.
    Referent,
    Truth(bool),
    /// `Some` or `Ok` of this.
    Success(&'static Gives),
    /// `Err` of this, or `None`.
    Failure(&'static Gives),
}

use Gives::{Applied, Argument, Failure, Field, Referent, Success, Truth};

const SAME_SUCCESS: Gives = Success(&Field);
const SAME_FAILURE: Gives = Failure(&Field);

macro_rules! methods {
    ($($name:ident => $success:expr, $failure:expr;)*) => {$(
        pub(crate) const $name: Expansion = expansion(|this, call| this.by_variant(call, $success, $failure));
    )*};
}

methods! {
    IS_SUCCESS => Truth(true), Truth(false);
    IS_FAILURE => Truth(false), Truth(true);
    IS_SUCCESS_AND => Applied(1), Truth(false);
    IS_FAILURE_OR => Applied(1), Truth(true);
    IS_FAILURE_AND => Truth(false), Applied(1);
    UNWRAP_OR => Field, Argument(1);
    UNWRAP_OR_ELSE => Field, Applied(1);
    MAP => Success(&Applied(1)), SAME_FAILURE;
    MAP_ERR => SAME_SUCCESS, Failure(&Applied(1));
    MAP_OR => Applied(2), Argument(1);
    MAP_OR_ELSE => Applied(2), Applied(1);
    AND => Argument(1), SAME_FAILURE;
    AND_THEN => Applied(1), SAME_FAILURE;
    OR => SAME_SUCCESS, Argument(1);
    OR_ELSE => SAME_SUCCESS, Applied(1);
    OK_OR => SAME_SUCCESS, Failure(&Argument(1));
    OK_OR_ELSE => SAME_SUCCESS, Failure(&Applied(1));
    OK => SAME_SUCCESS, SAME_FAILURE;
    ERR => SAME_FAILURE, SAME_SUCCESS;
    COPIED => Success(&Referent), SAME_FAILURE;
    FLATTEN => Field, SAME_FAILURE;
}

pub(crate) const UNWRAP: Expansion = expansion(|this, mut call| {
    let [mut whole] = call.values();
    this.keep(&mut whole);
    let success = Variant::success(&whole.ty);
    this.deliver(Expr::builtin(assertion("expect"), &this.here, vec![success.test(&whole)]), Dest::Discard)?;
    let mut field = success.parts(&whole).swap_remove(0);
    this.copy(&mut field);
    Ok(field)
});
pub(crate) const FILTER: Expansion = expansion(|this, mut call| {
    let [option, ask] = call.places(this);
    this.when(fold::member(option.clone(), 0), &mut |this| {
        let holds = this.show(&fold::member(option.clone(), 1)).and_then(|shown| this.apply(&ask, vec![shown]))?;
        this.set(&fold::member(option.clone(), 0), holds)
    })?;
    Ok(option)
});
pub(crate) const ZIP: Expansion = expansion(|this, mut call| {
    let [left, right] = call.places(this);
    let both = fold::lazy(true, fold::member(left.clone(), 0), fold::member(right.clone(), 0));
    this.some_if(both, &call.result, &mut |_| {
        Ok(Expr::tuple(vec![fold::member(left.clone(), 1), fold::member(right.clone(), 1)]))
    })
});
pub(crate) const XOR: Expansion = expansion(|this, mut call| {
    let [left, right] = call.places(this);
    this.when(fold::member(right.clone(), 0), &mut |this| {
        this.branch(fold::member(left.clone(), 0), &mut |this| this.set(&left, none(&left.ty)), &mut |this| {
            this.set(&left, right.clone())
        })
    })?;
    Ok(left)
});
/// Also `as_mut`, by its result.
pub(crate) const AS_REF: Expansion = expansion(|this, mut call| {
    let [reference] = call.values();
    let mut option = fold::deref(reference);
    this.pin(&mut option);
    let is_mutable = matches!(types::members(&call.result)[1].1, Ty::Ref(_, true));
    this.some_if(fold::member(option.clone(), 0), &call.result, &mut |this| {
        Ok(this.borrow(fold::member(option.clone(), 1), is_mutable)?)
    })
});
/// Also `replace`, which has a value to leave behind.
pub(crate) const TAKE: Expansion = expansion(|this, mut call| {
    let mut option = fold::deref(call.arguments.remove(0));
    this.pin(&mut option);
    let new = call.arguments.pop().map_or(none(&option.ty), |value| this.state(some(value)));
    let old = this.state(option.clone());
    this.set(&option, new)?;
    Ok(old)
});
pub(crate) const THEN: Expansion = expansion(|this, mut call| {
    let [holds, make] = call.places(this);
    this.some_if(holds, &call.result, &mut |this| this.apply(&make, Vec::new()))
});
pub(crate) const THEN_SOME: Expansion = expansion(|this, mut call| {
    let [holds, value] = call.places(this);
    this.some_if(holds, &call.result, &mut |_| Ok(value.clone()))
});

impl Resolver<'_, '_> {
    /// An `Option` of the type `ty`.
    pub(super) fn some_if(&mut self, test: Expr, ty: &Ty, make: &mut dyn FnMut(&mut Self) -> Step<Expr>) -> Step<Expr> {
        let result = self.state(none(ty));
        self.when(test, &mut |this| make(this).and_then(|value| this.set(&result, some(value))))?;
        Ok(result)
    }

    fn by_variant(&mut self, call: Call, success: Gives, failure: Gives) -> Step<Expr> {
        let mut arguments = call.arguments;
        arguments[0] = fold::deref_all(arguments[0].clone());
        let arguments = Vec::from_iter(arguments.into_iter().map(|argument| self.state(argument)));
        let whole = &arguments[0];
        self.delivered(&call.result, |this, dest| {
            let write = |this: &mut Self, variant: Variant, gives| {
                let value = this.give(gives, &variant.parts(whole), &arguments, &call.result)?;
                this.deliver(value, dest)
            };
            let mut then = |this: &mut Self| write(this, Variant::success(&whole.ty), success);
            this.branch(Variant::success(&whole.ty).test(whole), &mut then, &mut |this| {
                write(this, Variant::failure(&whole.ty), failure)
            })
        })
    }

    /// A `ty`, for a variant with these `fields`.
    fn give(&mut self, gives: Gives, fields: &[Expr], arguments: &[Expr], ty: &Ty) -> Step<Expr> {
        let (variant, inner) = match gives {
            Field => return Ok(fields[0].clone()),
            Referent => return Ok(fold::deref(fields[0].clone())),
            Truth(value) => return Ok(Expr::truth(value)),
            Argument(index) => return Ok(self.coerce(arguments[index].clone(), ty, &self.here.clone())?),
            Applied(index) => return self.apply(&arguments[index], fields.to_vec()),
            Success(inner) => (Variant::success(ty), inner),
            Failure(inner) => (Variant::failure(ty), inner),
        };
        let members = types::members(ty);
        let parts = variant.fields.iter().map(|(_, index)| self.give(*inner, fields, arguments, &members[*index].1));
        Ok(variant.make(parts.collect::<Step<_>>()?))
    }
}
