//! Runs iterators.
//!
//! One with random access is a value of `hipkern/rust/iterators.h`. Any other runs in sequence, so that its
//! closures are called as often as rustc would, and in its order. Where all of that is used up in one go, it
//! becomes a loop over its source with a stage for each adapter. Otherwise its items are pulled one by one.

use hipkern_source::tree::Unroll;

use super::super::comparisons::test;
use super::super::variants::{Variant, none, some};
use super::super::{Resolver, Step, fold};
use crate::abi::{Adapter, Scalar, Shape, Ty};
use crate::rust::builtin::{Role, builtin};
use crate::rust::ir::{Action, Expr, Kind, Label, Operator, types};

/// How a loop over an iterator runs.
#[derive(Clone, Copy)]
pub(in crate::rust::resolve) struct Pace {
    pub unroll: Unroll,
    /// Whether rustc would run it by `fold`, which differs for `zip`.
    pub folds: bool,
}

/// What is done with each item. It can end the loop by the label that it is given.
pub(super) type Body<'a, 'b, 'c> = &'c mut dyn FnMut(&mut Resolver<'a, 'b>, Expr, Label) -> Step<()>;

pub(super) fn adapter(ty: &Ty) -> Option<Adapter> {
    let Ty::Record(of) = ty else { return None };
    if let Shape::Iterator(adapter) = of.shape { Some(adapter) } else { None }
}

/// Whether it is a mutable reference to an iterator.
pub(super) fn is_borrowed(ty: &Ty) -> bool {
    let Ty::Ref(target, true) = ty else { return false };
    adapter(target).is_some() || types::is_iterator(target) || types::is_range(target) || is_borrowed(target)
}

/// The fields of an adapter, which may be a place or may not have been evaluated yet.
pub(super) fn fields(it: Expr) -> Vec<Expr> {
    match it.kind {
        Kind::Make => it.parts,
        _ => (0..types::members(&it.ty).len()).map(|index| fold::member(it.clone(), index)).collect(),
    }
}

pub(super) fn usize(value: u128) -> Expr {
    Expr::number(Scalar::Usize, value)
}

/// The one with random access that says how many items `it` has left, if the standard library would ask.
///
/// Its `zip` then takes no item from one side when the other has none. In a `fold`, it asks more often.
fn measure(it: &Expr, folds: bool) -> Option<Expr> {
    fn is_always_asked(ty: &Ty) -> bool {
        match ty {
            Ty::Library("enumerated" | "dereferenced" | "zipped", parts) => parts.iter().all(is_always_asked),
            _ => !matches!(ty, Ty::Library("range_inclusive" | "values" | "reversed" | "stepped" | "strided", _)),
        }
    }
    match adapter(&it.ty) {
        Some(Adapter::Map | Adapter::Copied | Adapter::Enumerate) => measure(&fields(it.clone())[0], folds),
        _ => (types::item(&it.ty).is_some() && (folds || is_always_asked(&it.ty))).then(|| it.clone()),
    }
}

impl<'a, 'b> Resolver<'a, 'b> {
    /// `into_iter`. An `Option` serves as its own.
    pub(super) fn iterator(&self, source: Expr) -> Step<Expr> {
        let ty = types::iterator(&source.ty);
        if ty == source.ty || is_borrowed(&source.ty) {
            return Ok(source);
        } else if types::item(&source.ty).is_none() {
            return Err(self
                .here
                .refuse("the device cannot run over this reference; write `while let` or `if let`")
                .into());
        }
        Ok(Expr::builtin(builtin("iterators", "into_iter").giving(ty), &self.here, vec![source]))
    }

    /// Writes a loop over all of `source`.
    pub(in crate::rust::resolve) fn each(&mut self, source: Expr, pace: Pace, body: Body<'a, 'b, '_>) -> Step<()> {
        let mut source = Some(source);
        self.labelled(&mut |this, end| {
            source
                .take()
                .map_or(Ok(()), |source| this.push(source, pace, end, &mut |this, item, _| body(this, item, end)))
        })
    }

    /// Hands each item of `it` to `body`. An adapter that has had enough leaves `end`.
    fn push(&mut self, it: Expr, pace: Pace, end: Label, body: Body<'a, 'b, '_>) -> Step<()> {
        if let Some(ty) = types::item(&it.ty) {
            let item = self.function.temporary(ty);
            return self
                .rounds(pace.unroll, Some((item, it)), &mut |this, _| body(this, this.function.read(item), end));
        }
        if adapter(&it.ty) == Some(Adapter::Pipeline) {
            return self.run_pipeline(it, pace.unroll, &mut |this, item, _| body(this, item, end));
        }
        let is_under_way = it.kind != Kind::Make && types::members(&it.ty).len() > 1;
        let Some(kind) =
            adapter(&it.ty).filter(|kind| *kind != Adapter::Chain && !(*kind == Adapter::Flatten && is_under_way))
        else {
            let it = self.state(self.iterator(it)?);
            return self.rounds(pace.unroll, None, &mut |this, own| {
                let item = this.next(&it, own)?;
                body(this, item, end)
            });
        };
        let mut own = fields(it);
        let inner = own.remove(0);
        if kind == Adapter::Flatten {
            let outer = Pace { unroll: Unroll::Unstated, ..pace };
            return self.push(inner, outer, end, &mut |this, part, _| {
                this.each(part, pace, &mut |this, item, _| body(this, item, end))
            });
        }
        let own = Vec::from_iter(own.into_iter().map(|field| self.state(field)));
        let is_measured = measure(&inner, pace.folds).is_some();
        let go_on = |this: &mut Self| this.before(kind, &own, is_measured.then_some(pace.folds), end);
        let folds =
            pace.folds && !matches!(kind, Adapter::Take | Adapter::TakeWhile | Adapter::MapWhile | Adapter::StepBy);
        go_on(self)?;
        self.push(inner, Pace { folds, ..pace }, end, &mut |this, item, _| {
            this.labelled(&mut |this, skip| {
                let item = this.stage(kind, &own, item.clone(), [skip, end])?;
                body(this, item, end)
            })?;
            go_on(this)
        })
    }

    fn has_more(&self, it: &Expr) -> Expr {
        Expr::builtin(
            builtin("iterators", "more").giving(types::BOOL).role(Role::Measures),
            &self.here,
            vec![it.clone()],
        )
    }

    /// The next item of the iterator at the place `it`. If there is none, it leaves `end`.
    pub(super) fn next(&mut self, it: &Expr, end: Label) -> Step<Expr> {
        let at = &self.here.clone();
        let (mut item, rest) = match (&it.ty, adapter(&it.ty)) {
            (Ty::Ref(..), _) => return self.next(&fold::deref(it.clone()), end),
            (_, Some(Adapter::Pipeline)) => {
                let why = "a pipeline cannot give its tiles one by one, or stand second in a `zip`; use it up in one `for` loop";
                return Err(at.refuse(why).into());
            }
            (_, Some(Adapter::Chain)) => return self.next_of_chain(&fields(it.clone()), end),
            (_, Some(Adapter::Flatten)) => return self.next_of_parts(&fields(it.clone()), end),
            (_, Some(kind)) => return self.next_through(kind, &fields(it.clone()), end),
            (Ty::Library("option", _), _) => {
                self.leave_unless(fold::member(it.clone(), 0), end)?;
                (fold::member(it.clone(), 1), none(&it.ty))
            }
            (Ty::Library("range_from", of), _) => {
                let start = fold::member(it.clone(), 0);
                let after = self.primitive(Operator::Add, vec![start.clone(), Expr::constant(of[0].clone(), [1])], at);
                (start, fold::make(&it.ty, vec![after]))
            }
            (ty, _) => {
                self.leave_unless(self.has_more(it), end)?;
                let item = types::item(ty).ok_or_else(|| at.refuse("the device cannot run an `Iterator` of yours; give it a method with `#[hip_device]`, and call that in a `while let`"))?;
                let [item, rest] = [("item", item), ("rest", ty.clone())].map(|(name, ty)| {
                    Expr::builtin(builtin("iterators", name).giving(ty).exact(), at, vec![it.clone()])
                });
                (item, rest)
            }
        };
        self.copy(&mut item);
        self.set(it, rest)?;
        Ok(item)
    }

    fn next_through(&mut self, kind: Adapter, fields: &[Expr], end: Label) -> Step<Expr> {
        let own = &fields[1..];
        self.before(kind, own, measure(&fields[0], false).map(|_| false), end)?;
        if !matches!(kind, Adapter::Filter | Adapter::FilterMap | Adapter::Skip | Adapter::SkipWhile | Adapter::StepBy)
        {
            let item = self.next(&fields[0], end)?;
            return self.stage(kind, own, item, [end, end]);
        }
        self.delivered(&Ty::Inferred, |this, dest| {
            this.rounds(Unroll::Unstated, None, &mut |this, found| {
                let item = this.next(&fields[0], end)?;
                this.labelled(&mut |this, skip| {
                    let item = this.stage(kind, own, item.clone(), [skip, end])?;
                    this.deliver(item, dest)?;
                    this.break_out(found)
                })
            })
        })
    }

    fn next_of_chain(&mut self, fields: &[Expr], end: Label) -> Step<Expr> {
        let [first, second, is_in_first] = fields else { unreachable!("`chain` makes these three") };
        self.delivered(&Ty::Inferred, |this, dest| {
            this.labelled(&mut |this, found| {
                this.labelled(&mut |this, used_up| {
                    this.leave_unless(is_in_first.clone(), used_up)?;
                    let item = this.next(first, used_up)?;
                    this.deliver(item, dest)?;
                    this.break_out(found)
                })?;
                this.set(is_in_first, Expr::truth(false))?;
                let item = this.next(second, end)?;
                this.deliver(item, dest)
            })
        })
    }

    fn next_of_parts(&mut self, fields: &[Expr], end: Label) -> Step<Expr> {
        let [parts, present] = fields else {
            let why = "where the parts of a `flatten` or a `flat_map` have closures, it cannot stand in a `chain` or a `zip`, \
                       or give one item at a time; write two loops";
            return Err(self.here.refuse(why).into());
        };
        self.delivered(&Ty::Inferred, |this, dest| {
            this.rounds(Unroll::Unstated, None, &mut |this, found| {
                this.labelled(&mut |this, used_up| {
                    this.leave_unless(fold::member(present.clone(), 0), used_up)?;
                    let item = this.next(&fold::member(present.clone(), 1), used_up)?;
                    this.deliver(item, dest)?;
                    this.break_out(found)
                })?;
                this.set(present, none(&present.ty))?;
                let part = this.next(parts, end)?;
                this.set(present, some(this.iterator(part)?))
            })
        })
    }

    /// Leaves `end` if the adapter with the fields `own` would ask for no further item.
    ///
    /// `folds` is there if what it adapts has a [`measure`].
    fn before(&mut self, kind: Adapter, own: &[Expr], folds: Option<bool>, end: Label) -> Step<()> {
        match kind {
            Adapter::Zip => match folds.and_then(|folds| measure(&own[0], folds)) {
                Some(other) => self.leave_unless(self.has_more(&other), end),
                None => Ok(()),
            },
            Adapter::Take => self.leave_unless(test(Operator::Ne, own[0].clone(), usize(0)), end),
            Adapter::TakeWhile => self.leave_unless(own[1].clone(), end),
            _ => Ok(()),
        }
    }

    /// What the adapter with the fields `own` makes of `item`. It leaves `skip` to pass that by, and `end` to stop.
    fn stage(&mut self, kind: Adapter, own: &[Expr], mut item: Expr, [skip, end]: [Label; 2]) -> Step<Expr> {
        self.keep(&mut item);
        let step =
            |this: &mut Self, operator| this.set(&own[0], Expr::operation(operator, vec![own[0].clone(), usize(1)]));
        let ask = |this: &mut Self| this.show(&item).and_then(|shown| this.apply(&own[0], vec![shown]));
        match kind {
            Adapter::Map => return self.apply(&own[0], vec![item]),
            Adapter::Copied => return Ok(self.state(fold::deref(item))),
            Adapter::Zip => return self.next(&own[0], end).map(|other| Expr::tuple(vec![item, other])),
            Adapter::Enumerate => {
                let mut count = own[0].clone();
                self.copy(&mut count);
                return step(self, Operator::Add).map(|()| Expr::tuple(vec![count, item]));
            }
            Adapter::FilterMap | Adapter::MapWhile => {
                let option = self.apply(&own[0], vec![item])?;
                let found = Variant::success(&option.ty);
                self.leave_unless(found.test(&option), if kind == Adapter::MapWhile { end } else { skip })?;
                return Ok(found.parts(&option).swap_remove(0));
            }
            Adapter::Inspect => _ = ask(self)?,
            Adapter::Filter => ask(self).and_then(|holds| self.leave_unless(holds, skip))?,
            Adapter::TakeWhile => {
                ask(self).and_then(|holds| self.set(&own[1], holds))?;
                self.leave_unless(own[1].clone(), end)?;
            }
            Adapter::SkipWhile => self.when(own[1].clone(), &mut |this| {
                ask(this).and_then(|holds| this.set(&own[1], holds))?;
                this.when(own[1].clone(), &mut |this| this.break_out(skip))
            })?,
            Adapter::Take => step(self, Operator::Sub)?,
            Adapter::Skip | Adapter::StepBy => {
                self.when(test(Operator::Ne, own[0].clone(), usize(0)), &mut |this| {
                    step(this, Operator::Sub).and_then(|()| this.break_out(skip))
                })?;
                own.get(1).iter().for_each(|gap| self.emit(Action::Assign(own[0].clone(), Expr::clone(gap))));
            }
            Adapter::Chain | Adapter::Flatten | Adapter::Pipeline => unreachable!("these have no stage"),
        }
        Ok(item)
    }
}
