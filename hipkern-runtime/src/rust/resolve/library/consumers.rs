//! The methods of `Iterator` that run it.

use hipkern_source::tree::Unroll;

use super::super::comparisons::{ordering, test};
use super::super::variants::{Variant, none, some};
use super::super::{Resolver, Step, fold};
use super::sequence::{Body, Pace, usize};
use super::{Call, Expansion, expansion};
use crate::abi::{Adapter, Scalar, Ty};
use crate::rust::builtin::{Role, builtin};
use crate::rust::ir::{Expr, Kind, Operator, types};

pub(crate) const FOLD: Expansion = expansion(|this, mut call| {
    let it = call.take_iterator();
    let [all, combine] = call.places(this);
    this.fold(it, &all, &mut |this, item| this.apply(&combine, vec![all.clone(), item]))
});
pub(crate) const FOR_EACH: Expansion = expansion(|this, mut call| {
    let it = call.take_iterator();
    let [action] = call.places(this);
    this.each(it, FOLDING, &mut |this, item, _| this.apply(&action, vec![item]).map(drop))?;
    Ok(Expr::unit())
});
pub(crate) const SUM: Expansion = expansion(|this, call| this.total(call, Operator::Add, -0.0));
pub(crate) const PRODUCT: Expansion = expansion(|this, call| this.total(call, Operator::Mul, 1.0));
pub(crate) const COUNT: Expansion = expansion(|this, mut call| {
    let count = this.state(usize(0));
    this.fold(call.take_iterator(), &count, &mut |_, _| {
        Ok(Expr::operation(Operator::Add, vec![count.clone(), usize(1)]))
    })
});
pub(crate) const LAST: Expansion = expansion(|this, mut call| {
    let last = this.state(none(&call.result));
    this.fold(call.take_iterator(), &last, &mut |_, item| Ok(some(item)))
});
pub(crate) const REDUCE: Expansion = expansion(|this, mut call| {
    let it = call.take_iterator();
    let [combine] = call.places(this);
    this.reduce(it, &call.result, &mut |this, all, item| {
        this.apply(&combine, vec![all.clone(), item]).and_then(|new| this.set(all, new))
    })
});
pub(crate) const MIN: Expansion = expansion(|this, call| this.extreme(call, Operator::Gt));
pub(crate) const MAX: Expansion = expansion(|this, call| this.extreme(call, Operator::Le));
pub(crate) const MIN_BY_KEY: Expansion = expansion(|this, call| this.extreme_by_key(call, Operator::Gt));
pub(crate) const MAX_BY_KEY: Expansion = expansion(|this, call| this.extreme_by_key(call, Operator::Le));

pub(crate) const NEXT: Expansion = expansion(|this, mut call| {
    let [it] = call.values();
    let mut it = fold::deref(it);
    this.pin(&mut it);
    let found = this.state(none(&call.result));
    this.labelled(&mut |this, end| this.next(&it, end).and_then(|item| this.set(&found, some(item))))?;
    Ok(found)
});
pub(crate) const NTH: Expansion = expansion(|this, mut call| {
    let parts = vec![this.unborrowed(call.take_iterator()), call.arguments.remove(0)];
    if types::item(&parts[0].ty).is_some() {
        let pick = builtin("iterators", "item_at").role(Role::Picks);
        return this.call_builtin(pick.giving(call.result), parts, &this.here.clone());
    }
    let rest = this.adapt(Adapter::Skip, parts);
    let found = this.state(none(&call.result));
    this.search(rest, &mut |this, item, end| this.set(&found, some(item)).and_then(|()| this.break_out(end)))?;
    Ok(found)
});
pub(crate) const ANY: Expansion = expansion(|this, call| {
    this.first(call, Expr::truth(false), &mut |this, ask, item| Ok((this.apply(ask, vec![item])?, Expr::truth(true))))
});
pub(crate) const ALL: Expansion = expansion(|this, call| {
    this.first(call, Expr::truth(true), &mut |this, ask, item| {
        Ok((fold::not(this.apply(ask, vec![item])?), Expr::truth(false)))
    })
});
pub(crate) const FIND: Expansion = expansion(|this, call| {
    let nothing = none(&call.result);
    this.first(call, nothing, &mut |this, ask, mut item| {
        this.keep(&mut item);
        let shown = this.show(&item)?;
        Ok((this.apply(ask, vec![shown])?, some(item)))
    })
});
pub(crate) const FIND_MAP: Expansion = expansion(|this, call| {
    let nothing = none(&call.result);
    this.first(call, nothing, &mut |this, ask, item| {
        let option = this.apply(ask, vec![item])?;
        Ok((Variant::success(&option.ty).test(&option), option))
    })
});
pub(crate) const POSITION: Expansion = expansion(|this, call| {
    let nothing = none(&call.result);
    let count = this.state(usize(0));
    this.first(call, nothing, &mut |this, ask, item| {
        let position = this.state(count.clone());
        this.set(&count, Expr::operation(Operator::Add, vec![count.clone(), usize(1)]))?;
        Ok((this.apply(ask, vec![item])?, some(position)))
    })
});

const FOLDING: Pace = Pace { unroll: Unroll::Unstated, folds: true };

impl Call {
    fn take_iterator(&mut self) -> Expr {
        self.arguments.remove(0)
    }
}

impl<'a, 'b> Resolver<'a, 'b> {
    /// Gives the variable `all` what `combine` makes of each item.
    fn fold(&mut self, it: Expr, all: &Expr, combine: &mut dyn FnMut(&mut Self, Expr) -> Step<Expr>) -> Step<Expr> {
        self.each(it, FOLDING, &mut |this, item, _| combine(this, item).and_then(|new| this.set(all, new)))?;
        Ok(all.clone())
    }

    /// The `half` crate works these out in `f32`.
    fn total(&mut self, mut call: Call, operator: Operator, start: f64) -> Step<Expr> {
        let is_half = call.result.scalar().is_some_and(Scalar::is_half);
        let ty = if is_half { Ty::Scalar(Scalar::F32) } else { call.result.clone() };
        let all = self.state(fold::cast(Expr::number(Scalar::F64, start.to_bits().into()), &ty));
        let total = self.fold(call.take_iterator(), &all, &mut |this, item| {
            let operands = vec![all.clone(), fold::cast(fold::deref_all(item), &ty)];
            Ok(this.primitive(operator, operands, &this.here.clone()))
        })?;
        Ok(fold::cast(total, &call.result))
    }

    /// An `Option` of the type `ty`. It starts as the first item, and `update` is given its place and each further one.
    fn reduce(&mut self, it: Expr, ty: &Ty, update: &mut dyn FnMut(&mut Self, &Expr, Expr) -> Step<()>) -> Step<Expr> {
        let all = self.state(none(ty));
        self.each(it, FOLDING, &mut |this, mut item, _| {
            this.keep(&mut item);
            let mut further = |this: &mut Self| update(this, &fold::member(all.clone(), 1), item.clone());
            this.branch(fold::member(all.clone(), 0), &mut further, &mut |this| this.set(&all, some(item.clone())))
        })?;
        Ok(all)
    }

    /// An item takes the place of the best so far if that `gives_way` to it. A closure, if there is one, orders them.
    fn extreme(&mut self, mut call: Call, gives_way: Operator) -> Step<Expr> {
        let it = call.take_iterator();
        let order = call.arguments.pop().map(|order| self.state(order));
        self.reduce(it, &call.result, &mut |this, best, item| {
            let is_better = match &order {
                Some(order) => {
                    let shown = vec![this.show(best)?, this.show(&item)?];
                    test(gives_way, this.apply(order, shown)?, ordering(0))
                }
                None => this.compare(gives_way, vec![best.clone(), item.clone()])?,
            };
            this.when(is_better, &mut |this| this.set(best, item.clone()))
        })
    }

    fn extreme_by_key(&mut self, mut call: Call, gives_way: Operator) -> Step<Expr> {
        let it = call.take_iterator();
        let [key_of] = call.places(self);
        let best = self.state(none(&call.result));
        self.each(it, FOLDING, &mut |this, mut item, _| {
            this.keep(&mut item);
            let key = this.show(&item).and_then(|shown| this.apply(&key_of, vec![shown]))?;
            // Only now is its type known. It is read only once there is a best item.
            let kept = this.function.temporary(key.ty.clone());
            this.function.variables[kept].is_mutable = true;
            this.function.variables[kept].outlives_block = true;
            let kept = this.function.read(kept);
            let is_better = this.state(fold::not(fold::member(best.clone(), 0)));
            this.when(fold::not(is_better.clone()), &mut |this| {
                this.compare(gives_way, vec![kept.clone(), key.clone()]).and_then(|holds| this.set(&is_better, holds))
            })?;
            this.when(is_better.clone(), &mut |this| {
                this.set(&kept, key.clone()).and_then(|()| this.set(&best, some(item.clone())))
            })
        })?;
        Ok(best)
    }

    /// What a method's `&mut self` leads to, if nothing else can see that afterwards.
    fn unborrowed(&self, it: Expr) -> Expr {
        match (&it.kind, it.parts.first().map(|place| &place.kind)) {
            (Kind::Borrow, Some(Kind::Variable(own))) if self.function.variables[*own].name.is_none() => {
                fold::deref(it)
            }
            _ => it,
        }
    }

    fn search(&mut self, it: Expr, body: Body<'a, 'b, '_>) -> Step<()> {
        self.each(it, Pace { folds: false, ..FOLDING }, body)
    }

    /// `look` is given the call's closure and each item, and gives a test and the result for where that holds.
    fn first(&mut self, mut call: Call, otherwise: Expr, look: &mut Look<'a, 'b, '_>) -> Step<Expr> {
        let it = self.unborrowed(call.take_iterator());
        let [ask] = call.places(self);
        let result = self.state(otherwise);
        self.search(it, &mut |this, item, end| {
            let (is_found, found) = look(this, &ask, item)?;
            this.when(is_found, &mut |this| this.set(&result, found.clone()).and_then(|()| this.break_out(end)))
        })?;
        Ok(result)
    }
}

type Look<'a, 'b, 'c> = dyn FnMut(&mut Resolver<'a, 'b>, &Expr, Expr) -> Step<(Expr, Expr)> + 'c;
