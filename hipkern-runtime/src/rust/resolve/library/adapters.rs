//! The methods of `Iterator` that give another. Each keeps random access where it can.

use super::super::comparisons::test;
use super::super::control::{Dest, assertion};
use super::super::variants::none;
use super::super::{Resolver, Step};
use super::sequence::{adapter, fields, usize};
use super::{Call, Expansion, expansion};
use crate::abi::{Adapter, Record, Shape, Ty};
use crate::rust::builtin::{Builtin, Role, builtin};
use crate::rust::ir::{Expr, Kind, Operator, types};

pub(crate) const INTO_ITER: Expansion = expansion(|this, mut call| {
    let [source] = call.values();
    this.iterator(source)
});
pub(crate) const BY_REF: Expansion = expansion(|_, mut call| Ok(call.arguments.swap_remove(0)));

pub(crate) const MAP: Expansion = expansion(|this, call| Ok(this.adapt(Adapter::Map, call.arguments)));
pub(crate) const FILTER: Expansion = expansion(|this, call| Ok(this.adapt(Adapter::Filter, call.arguments)));
pub(crate) const FILTER_MAP: Expansion = expansion(|this, call| Ok(this.adapt(Adapter::FilterMap, call.arguments)));
pub(crate) const MAP_WHILE: Expansion = expansion(|this, call| Ok(this.adapt(Adapter::MapWhile, call.arguments)));
pub(crate) const INSPECT: Expansion = expansion(|this, call| Ok(this.adapt(Adapter::Inspect, call.arguments)));
pub(crate) const TAKE_WHILE: Expansion = expansion(|this, call| Ok(this.flagged(Adapter::TakeWhile, call.arguments)));
pub(crate) const SKIP_WHILE: Expansion = expansion(|this, call| Ok(this.flagged(Adapter::SkipWhile, call.arguments)));
pub(crate) const CHAIN: Expansion = expansion(|this, mut call| {
    let [first, second] = call.values();
    Ok(this.flagged(Adapter::Chain, vec![first, this.iterator(second)?]))
});

/// Its `result` is not its own type, but that of its parts' iterators. So is that of the next.
pub(crate) const FLATTEN: Expansion = expansion(|this, mut call| {
    let [parts] = call.values();
    Ok(this.flatten(parts, &call.result))
});
pub(crate) const FLAT_MAP: Expansion = expansion(|this, call| {
    let parts = this.adapt(Adapter::Map, call.arguments);
    Ok(this.flatten(parts, &call.result))
});

pub(crate) const SKIP: Expansion = expansion(|this, call| this.either(call, iterators("skip"), Adapter::Skip));
pub(crate) const TAKE: Expansion = expansion(|this, call| this.either(call, iterators("take"), Adapter::Take));
pub(crate) const COPIED: Expansion =
    expansion(|this, call| this.either(call, iterators("copied").role(Role::Loads), Adapter::Copied));
pub(crate) const ZIP: Expansion = expansion(|this, mut call| {
    if call.is_sequential() {
        call.arguments[1] = this.iterator(call.arguments[1].clone())?;
    }
    this.either(call, iterators("zip").role(Role::Zips), Adapter::Zip)
});
pub(crate) const ENUMERATE: Expansion = expansion(|this, mut call| {
    call.arguments.extend(call.is_sequential().then(|| usize(0)));
    this.either(call, iterators("enumerate").role(Role::Enumerates), Adapter::Enumerate)
});
pub(crate) const STEP_BY: Expansion = expansion(|this, mut call| {
    if call.is_sequential() {
        let step = this.state(call.arguments.swap_remove(1));
        let holds = test(Operator::Ne, step.clone(), usize(0));
        this.deliver(Expr::builtin(assertion("accept"), &this.here, vec![holds]), Dest::Discard)?;
        call.arguments.extend([usize(0), Expr::operation(Operator::Sub, vec![step, usize(1)])]);
    }
    this.either(call, iterators("step_by").checked().role(Role::Strides), Adapter::StepBy)
});
pub(crate) const REV: Expansion = expansion(|this, mut call| {
    let [it] = call.values();
    this.reverse(it)
});

fn iterators(name: &'static str) -> Builtin {
    builtin("iterators", name)
}

impl Call {
    fn is_sequential(&self) -> bool {
        types::is_open(&self.result)
    }
}

impl Resolver<'_, '_> {
    /// The adapter with these fields. It is not evaluated yet, so that a loop can take it apart again.
    pub(super) fn adapt(&mut self, kind: Adapter, mut parts: Vec<Expr>) -> Expr {
        for part in parts.iter_mut().filter(|part| adapter(&part.ty).is_none() && part.can_fail()) {
            self.copy(part);
        }
        let fields = types::POSITIONS.into_iter().zip(parts.iter().map(|part| part.ty.clone())).collect();
        Expr::new(Record::new("adapter", Shape::Iterator(kind), fields).into(), Kind::Make, parts)
    }

    /// The same, with one more field that starts as `true`.
    fn flagged(&mut self, kind: Adapter, mut parts: Vec<Expr>) -> Expr {
        parts.push(Expr::truth(true));
        self.adapt(kind, parts)
    }

    fn either(&mut self, call: Call, with_random_access: Builtin, kind: Adapter) -> Step<Expr> {
        let narrows = matches!(kind, Adapter::Skip | Adapter::Take);
        match call.is_sequential() {
            true if narrows && adapter(&call.arguments[0].ty) == Some(Adapter::Pipeline) => {
                Ok(self.narrowed(kind, call))
            }
            true => Ok(self.adapt(kind, call.arguments)),
            false => self.call_builtin(with_random_access.giving(call.result), call.arguments, &self.here.clone()),
        }
    }

    /// It holds the part that it is in, if rustc can say what that is.
    fn flatten(&mut self, parts: Expr, part: &Ty) -> Expr {
        let present = (!types::is_open(part)).then(|| none(&types::option(part.clone())));
        self.adapt(Adapter::Flatten, [parts].into_iter().chain(present).collect())
    }

    /// Turns the source round, where the adapters above it do not mind.
    fn reverse(&mut self, it: Expr) -> Step<Expr> {
        use Adapter::{Chain, Copied, Filter, FilterMap, Inspect, Map};
        if types::item(&it.ty).is_some() {
            let result = Ty::Library("reversed", vec![it.ty.clone()]);
            return self.call_builtin(iterators("rev").giving(result), vec![it], &self.here.clone());
        }
        match (adapter(&it.ty), it.kind == Kind::Make, fields(it)) {
            (Some(kind @ (Map | Filter | FilterMap | Inspect | Copied)), _, mut parts) => {
                parts[0] = self.reverse(parts[0].clone())?;
                Ok(self.adapt(kind, parts))
            }
            (Some(Chain), true, parts) => {
                let turned = vec![self.reverse(parts[1].clone())?, self.reverse(parts[0].clone())?];
                Ok(self.flagged(Chain, turned))
            }
            _ => {
                let why = "an iterator that runs in sequence can be reversed only through `map`, `filter`, `filter_map`, \
                           `inspect`, `copied` and `chain`; put `rev` earlier";
                Err(self.here.refuse(why).into())
            }
        }
    }
}
