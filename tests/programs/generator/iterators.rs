//! What a `for` loop or a consumer runs over: a source and its adapters. None gives more than a few items.

use super::closures::{Closure, Signature};
use super::scope::Life;
use super::text::operand;
use super::types::{Access, Ty, UNIT, USIZE};
use super::values::Want;
use super::{Generator, require, weights};

/// How far a chain may go beyond the fuel, of which its closures take much.
const OVERDRAFT: i32 = 12;

#[derive(Clone)]
pub struct Iterable {
    pub text: String,
    pub item: Ty,
    /// It is an `Iterator`, and not only `IntoIterator`.
    is_iterator: bool,
    /// A closure in it may log, write or panic. Rust leaves open how often `skip` and `zip` call one.
    has_effects: bool,
    /// The device takes its items one by one, and so cannot reverse it after an adapter that counts them.
    is_sequential: bool,
    is_exact_size: bool,
    is_double_ended: bool,
}

impl Iterable {
    fn new(text: String, item: Ty) -> Self {
        Self {
            text,
            item,
            is_iterator: true,
            has_effects: false,
            is_sequential: false,
            is_exact_size: true,
            is_double_ended: true,
        }
    }

    fn started(self) -> Self {
        Self { is_iterator: true, ..self.then("into_iter()") }
    }

    /// Whether it can run backwards below an adapter that counts.
    fn is_indexed(&self) -> bool {
        self.is_double_ended && self.is_exact_size && !self.is_sequential
    }

    /// With an adapter that cannot run backwards, at least on the device.
    fn forwards(self) -> Self {
        Self { is_double_ended: false, ..self.uncounted() }
    }

    /// With an adapter that must know the length to run backwards.
    fn counting(&self, call: &str) -> Self {
        Self { is_double_ended: self.is_indexed(), ..self.then(call) }
    }

    /// With an adapter whose length is not known.
    fn uncounted(self) -> Self {
        Self { is_exact_size: false, ..self }
    }

    /// With an adapter that takes `closure`.
    fn calling(&self, method: &str, closure: &Closure) -> Self {
        Self {
            has_effects: self.has_effects || closure.has_effects,
            is_sequential: true,
            ..self.then(&format!("{method}({})", closure.text))
        }
    }

    fn giving(self, item: &Ty) -> Self {
        Self { item: item.clone(), ..self }
    }

    fn then(&self, call: &str) -> Self {
        Self { text: format!("{}.{call}", self.text), ..self.clone() }
    }
}

impl Generator {
    pub fn iterable(&mut self) -> Option<Iterable> {
        self.depth += 1;
        let mut iterable = self.choose(weights::SOURCES, &());
        for _ in 0..self.rng.usize(..5) {
            if let Some(inner) = iterable.as_ref().filter(|inner| inner.is_iterator && self.fuel > -OVERDRAFT) {
                iterable = self.choose(weights::ADAPTERS, inner);
            }
        }
        self.depth -= 1;
        iterable
    }

    /// One that is an `Iterator`.
    pub fn iterator(&mut self) -> Option<Iterable> {
        self.iterable().filter(|own| own.is_iterator)
    }

    /// One whose items have the plain type `item`.
    pub fn iterator_of(&mut self, item: &Ty) -> Option<Iterable> {
        let inner = self.iterator()?;
        match &inner.item {
            own if own == item => Some(inner),
            Ty::Ref(Access::Shared, target) if **target == *item => self.copied(&inner),
            _ => self.mapped_to(&inner, item),
        }
    }

    pub fn range_source(&mut self, _: &()) -> Option<Iterable> {
        let ty = self.int_type();
        require(ty.bits() <= 64)?;
        let is_inclusive = self.chance(40);
        let forms: &[&str] = match is_inclusive {
            true => &["($x & 3..=$x & 7)", "($T::MAX - ($x & 3)..=$T::MAX)", "($T::MIN..=$T::MIN + ($x & 3))"],
            false => &["(0..$x & 7)", "($x & 3..$x & 7)", "($x % 3..4)", "($T::MAX - ($x & 3)..$T::MAX)"],
        };
        let form = self.pick(forms);
        let is_exact_size = ty.bits() <= 16 || !is_inclusive && !matches!(ty, Ty::Int("u64" | "i64"));
        Some(Iterable { is_exact_size, ..Iterable::new(self.fill(form, &ty)?, ty) })
    }

    pub fn array_source(&mut self, _: &()) -> Option<Iterable> {
        let slice = self.slice_type(Access::Shared);
        let (element, length) = slice.elements()?;
        let array = self.operand(&Ty::Array(element.clone().into(), Some(length)));
        Some(Iterable { is_iterator: false, ..Iterable::new(array, element.clone()) })
    }

    pub fn reference_source(&mut self, _: &()) -> Option<Iterable> {
        let access = self.access();
        let slice = self.slice_type(access);
        let item = access.of(slice.elements()?.0.clone());
        let whole = if self.chance(50) { self.sized(&slice) } else { slice };
        let reference = operand(&self.value(&Want::exact(&access.of(whole)))?);
        Some(Iterable { is_iterator: false, ..Iterable::new(reference, item) })
    }

    pub fn started_array(&mut self, _: &()) -> Option<Iterable> {
        self.array_source(&()).map(Iterable::started)
    }

    pub fn started_reference(&mut self, _: &()) -> Option<Iterable> {
        self.reference_source(&()).map(Iterable::started)
    }

    pub fn method_source(&mut self, _: &()) -> Option<Iterable> {
        let access = self.access();
        let slice = self.slice_type(access);
        let element = slice.elements()?.0.clone();
        let whole = self.receiver_by_reference(&slice, access, Life::STATEMENT)?;
        if self.chance(70) {
            return Some(Iterable::new(format!("{whole}.iter{}()", access.suffix()), access.of(element)));
        }
        let size = self.rng.usize(1..3);
        let (method, least) = match self.rng.u32(..3) {
            0 if access == Access::Shared => ("windows", size),
            1 => ("chunks_exact", size),
            _ => ("chunks", 1),
        };
        let text = format!("{whole}.{method}{}({size})", access.suffix());
        Some(Iterable::new(text, access.of(Ty::Slice(element.into(), least))))
    }

    pub fn reversed(&mut self, inner: &Iterable) -> Option<Iterable> {
        inner.is_double_ended.then(|| inner.then("rev()"))
    }

    pub fn stepped(&mut self, inner: &Iterable) -> Option<Iterable> {
        let least = usize::from(!self.dares());
        Some(inner.counting(&format!("step_by({least} + {})", operand(&self.index(3)))))
    }

    pub fn skipped(&mut self, inner: &Iterable) -> Option<Iterable> {
        require(!inner.has_effects)?;
        Some(inner.counting(&format!("skip({})", self.index(3))))
    }

    pub fn taken(&mut self, inner: &Iterable) -> Option<Iterable> {
        Some(inner.counting(&format!("take({})", self.index(6))))
    }

    pub fn enumerated(&mut self, inner: &Iterable) -> Option<Iterable> {
        Some(Iterable { item: Ty::Tuple(vec![USIZE, inner.item.clone()]), ..inner.counting("enumerate()") })
    }

    pub fn copied(&mut self, inner: &Iterable) -> Option<Iterable> {
        let Ty::Ref(Access::Shared, target) = &inner.item else { return None };
        let call = if target.is_cloneable() && self.chance(50) { "cloned()" } else { "copied()" };
        target.is_copy().then(|| inner.then(call).giving(target))
    }

    pub fn zipped(&mut self, inner: &Iterable) -> Option<Iterable> {
        require(!self.is_cramped() && !inner.has_effects)?;
        let other = self.iterable().filter(|other| !other.has_effects)?;
        let is_exact_size = inner.is_exact_size && other.is_exact_size;
        Some(Iterable {
            item: Ty::Tuple(vec![inner.item.clone(), other.item.clone()]),
            is_exact_size,
            is_double_ended: inner.is_indexed() && other.is_indexed(),
            ..inner.then(&format!("zip({})", other.text))
        })
    }

    fn mapped_to(&mut self, inner: &Iterable, item: &Ty) -> Option<Iterable> {
        let closure = self.closure(&Signature::new(&[&inner.item], item))?;
        Some(inner.calling("map", &closure).giving(item))
    }

    pub fn mapped(&mut self, inner: &Iterable) -> Option<Iterable> {
        let item = self.plain_type();
        self.mapped_to(inner, &item)
    }

    /// An adapter whose closure sees a reference to each item.
    pub fn filtered(&mut self, inner: &Iterable) -> Option<Iterable> {
        require(inner.item.is_copy())?;
        let method = self.pick(&["filter", "filter", "take_while", "skip_while", "inspect"]);
        let result = if method == "inspect" { UNIT } else { Ty::Bool };
        let closure = self.closure(&Signature::new(&[&Access::Shared.of(inner.item.clone())], &result))?;
        let outer = inner.calling(method, &closure);
        Some(match method {
            "inspect" => outer,
            "filter" => outer.uncounted(),
            _ => outer.forwards(),
        })
    }

    /// An adapter whose closure gives any number of items.
    pub fn flat_mapped(&mut self, inner: &Iterable) -> Option<Iterable> {
        let item = self.scalar_type();
        let method = self.pick(&["filter_map", "filter_map", "map_while", "flat_map", "flat_map", "map"]);
        let is_array = matches!(method, "flat_map" | "map") && self.chance(60);
        let result = if is_array {
            Ty::Array(item.clone().into(), Some(self.rng.usize(..3)))
        } else {
            Ty::Option(item.clone().into())
        };
        let closure = self.closure(&Signature::new(&[&inner.item], &result))?;
        let outer = inner.calling(method, &closure).giving(&item).uncounted();
        Some(match method {
            "map" => outer.then("flatten()").forwards(),
            "filter_map" => outer,
            _ => outer.forwards(),
        })
    }

    pub fn flattened(&mut self, inner: &Iterable) -> Option<Iterable> {
        let part = |whole: &Ty| match whole {
            Ty::Option(part) | Ty::Array(part, _) | Ty::Slice(part, _) => Some((**part).clone()),
            _ => None,
        };
        let item = match &inner.item {
            Ty::Ref(access, target) => access.of(part(target)?),
            whole => part(whole)?,
        };
        Some(inner.then("flatten()").giving(&item).forwards())
    }

    pub fn chained(&mut self, inner: &Iterable) -> Option<Iterable> {
        require(!self.is_cramped())?;
        let other = match &inner.item {
            Ty::Ref(access, target) if target.is_plain() => {
                let whole = self.value(&Want::exact(&access.of(Ty::Slice(target.clone(), 0))))?;
                Iterable::new(whole, inner.item.clone())
            }
            item if item.is_plain() => self.iterator_of(item)?,
            _ => return None,
        };
        Some(Iterable {
            has_effects: inner.has_effects || other.has_effects,
            is_double_ended: inner.is_double_ended && other.is_double_ended,
            ..inner.then(&format!("chain({})", other.text)).uncounted()
        })
    }
}
