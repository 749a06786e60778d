//! What a `for` loop runs over: a source and its adapters. None gives more than a few items.

use super::scope::Life;
use super::text::operand;
use super::types::{Access, Ty, USIZE};
use super::values::Want;
use super::{Generator, require, weights};

#[derive(Clone)]
pub struct Iterable {
    pub text: String,
    pub item: Ty,
    /// It is an `Iterator`, and not only `IntoIterator`.
    is_iterator: bool,
    is_exact_size: bool,
    is_double_ended: bool,
}

impl Iterable {
    fn new(text: String, item: Ty) -> Self {
        Self { text, item, is_iterator: true, is_exact_size: true, is_double_ended: true }
    }

    /// With an adapter that must know the length to run backwards.
    fn counting(&self, call: &str) -> Self {
        Self { is_double_ended: self.is_double_ended && self.is_exact_size, ..self.then(call) }
    }

    fn then(&self, call: &str) -> Self {
        Self { text: format!("{}.{call}", self.text), ..self.clone() }
    }
}

impl Generator {
    pub fn iterable(&mut self) -> Option<Iterable> {
        self.depth += 1;
        let mut iterable = self.choose(weights::SOURCES, &());
        for _ in 0..self.rng.usize(..4) {
            if let Some(inner) = iterable.as_ref().filter(|inner| inner.is_iterator && self.fuel > 0) {
                iterable = self.choose(weights::ADAPTERS, inner);
            }
        }
        self.depth -= 1;
        iterable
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

    pub fn method_source(&mut self, _: &()) -> Option<Iterable> {
        let access = self.access();
        let slice = self.slice_type(access);
        let element = slice.elements()?.0.clone();
        let whole = self.receiver_by_reference(&slice, access, Life::STATEMENT)?;
        if self.chance(70) {
            return Some(Iterable::new(format!("{whole}.iter{}()", access.suffix()), access.of(element)));
        }
        let size = self.rng.usize(1..3);
        let text = format!("{whole}.chunks_exact{}({size})", access.suffix());
        Some(Iterable::new(text, access.of(Ty::Slice(element.into(), size))))
    }

    pub fn reversed(&mut self, inner: &Iterable) -> Option<Iterable> {
        inner.is_double_ended.then(|| inner.then("rev()"))
    }

    pub fn stepped(&mut self, inner: &Iterable) -> Option<Iterable> {
        let least = usize::from(!self.dares());
        Some(inner.counting(&format!("step_by({least} + {})", operand(&self.index(3)))))
    }

    pub fn skipped(&mut self, inner: &Iterable) -> Option<Iterable> {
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
        target.is_copy().then(|| Iterable { item: (**target).clone(), ..inner.then("copied()") })
    }

    pub fn zipped(&mut self, inner: &Iterable) -> Option<Iterable> {
        require(!self.is_cramped())?;
        let other = self.iterable()?;
        let is_exact_size = inner.is_exact_size && other.is_exact_size;
        Some(Iterable {
            item: Ty::Tuple(vec![inner.item.clone(), other.item]),
            is_exact_size,
            is_double_ended: is_exact_size && inner.is_double_ended && other.is_double_ended,
            ..inner.then(&format!("zip({})", other.text))
        })
    }
}
