//! Borrows, coercions, receivers and the methods of slices.

use super::places::Place;
use super::scope::{Life, Temporaries};
use super::text::operand;
use super::types::{Access, Ty, USIZE};
use super::values::Want;
use super::{Generator, require};

impl Generator {
    /// A reference to a place, which rustc may have to reborrow, dereference or unsize.
    pub fn borrow(&mut self, want: &Want) -> Option<String> {
        let Ty::Ref(access, target) = &want.ty else { return None };
        let suits = |ty: &Ty| if want.is_expected { ty.unsizes_to(target) } else { ty.fits(target) };
        let place = self.place(*access, |place| suits(&place.ty) && place.outlives(want.life))?;
        // rustc does not both dereference and unsize.
        let is_unsized = !place.ty.fits(target);
        let most = if is_unsized { place.final_derefs().min(1) } else { place.final_derefs() };
        let derefs = if want.is_expected && self.chance(75) { self.rng.usize(most.min(1)..=most) } else { 0 };
        let can_write = place.is_writable() && self.allows(place.variable, Access::Mutable) && !target.has_references();
        let taken =
            if want.is_expected && derefs == 0 && can_write && self.chance(20) { Access::Mutable } else { *access };
        let sign = match derefs {
            0 => taken.sign(),
            _ if taken == Access::Shared
                && !is_unsized
                && place.is_local()
                && !want.life.is_returned
                && self.chance(30) =>
            {
                "&"
            }
            _ => "",
        };
        let text = self.spell_short(&place, derefs);
        self.lend(place.variable, taken);
        Some(format!("{sign}{text}"))
    }

    pub fn borrowed_temporary(&mut self, want: &Want) -> Option<String> {
        let Ty::Ref(access, target) = &want.ty else { return None };
        require(want.life.temporaries != Temporaries::TooShort && (want.is_expected || target.is_copy()))?;
        let ty = self.sized(target);
        Some(format!("{}{}", access.sign(), operand(&self.value(&Want::temporary(&ty).living(want.life))?)))
    }

    /// What a reference that is not in a variable points to.
    pub fn dereferenced(&mut self, want: &Want) -> Option<String> {
        require(!want.is_temporary && want.ty.is_plain())?;
        let ty = self.access().of(want.ty.clone());
        Some(format!("*{}", operand(&self.value(&Want::exact(&ty))?)))
    }

    /// The receiver of a method that takes `self`. rustc reads through references to get it.
    pub fn receiver_by_value(&mut self, ty: &Ty) -> String {
        match self.place(Access::Shared, |place| place.ty == *ty && place.final_derefs() > 0) {
            Some(place) if self.chance(70) => operand(&self.spell_short(&place, place.final_derefs())),
            _ => self.operand(ty),
        }
    }

    /// A place that rustc borrows as a `ty` for `life`, when it is a receiver. The caller takes the loan.
    pub fn receiver_place(&mut self, ty: &Ty, access: Access, life: Life) -> Option<(Place, String)> {
        let place = self.place(access, |place| place.ty.unsizes_to(ty) && place.outlives(life))?;
        let derefs = if self.chance(85) { place.final_derefs() } else { 0 };
        let text = operand(&self.spell_short(&place, derefs));
        Some((place, text))
    }

    /// The receiver of a method that takes `&self` or `&mut self`: a place, a promoted constant, a temporary or a
    /// reference.
    pub fn receiver_by_reference(&mut self, ty: &Ty, access: Access, life: Life) -> Option<String> {
        let life = life.in_call();
        let sized = self.sized(ty);
        let other = match self.rng.u32(..10) {
            0 if access == Access::Shared => self.constant(&Want::exact(&sized)),
            1 if life.temporaries == Temporaries::Statement => self.value(&Want::temporary(&sized).living(life)),
            2 | 3 if !self.is_cramped() => self.value(&Want::exact(&access.of(ty.clone())).living(life)),
            _ => None,
        };
        if let Some(text) = other {
            return Some(operand(&text));
        }
        if let Some((place, text)) = self.receiver_place(ty, access, life) {
            self.lend(place.variable, access);
            return Some(text);
        }
        let last = match access {
            Access::Shared => self.constant(&Want::exact(&sized)),
            _ if life.temporaries == Temporaries::Statement => self.value(&Want::temporary(&sized)),
            _ => None,
        };
        last.as_deref().map(operand)
    }

    /// An array or a slice of at least `least` times `element` as a receiver, and the length that it is known to have.
    fn sequence(&mut self, element: &Ty, least: usize, access: Access, life: Life) -> Option<(String, usize)> {
        let shortest = Ty::Slice(element.clone().into(), least);
        let model = self.place(access, |place| place.ty.unsizes_to(&shortest) && place.outlives(life));
        let length = model.as_ref().and_then(|place| place.ty.elements()).map_or(least + 1, |(_, length)| length);
        Some((self.receiver_by_reference(&Ty::Slice(element.clone().into(), length), access, life)?, length))
    }

    pub fn subslice(&mut self, want: &Want) -> Option<String> {
        let Ty::Ref(access, target) = &want.ty else { return None };
        let Ty::Slice(element, least) = &**target else { return None };
        let (whole, length) = self.sequence(element, *least, *access, want.life)?;
        Some(format!("{}{whole}[{}]", access.sign(), self.range(length, *least)))
    }

    /// An `Option` of a reference to an element or to several.
    pub fn lookup(&mut self, want: &Want) -> Option<String> {
        let Ty::Option(reference) = &want.ty else { return None };
        let Ty::Ref(access, target) = &**reference else { return None };
        if let Ty::Slice(element, least) = &**target {
            let (whole, length) = self.sequence(element, *least, *access, want.life)?;
            return Some(format!("{whole}.get{}({})", access.suffix(), self.get_range(length, *least)));
        }
        let (whole, length) = self.sequence(target, 0, *access, want.life)?;
        if *access == Access::Shared && self.chance(40) {
            return Some(format!("{whole}.{}()", self.pick(&["first", "last"])));
        }
        Some(format!("{whole}.get{}({})", access.suffix(), self.index(length + 2)))
    }

    /// A range that may be out of bounds or reversed, and else has at least `least` elements.
    fn get_range(&mut self, length: usize, least: usize) -> String {
        match least {
            0 => format!("{}..{}", self.index(length + 1), self.index(length + 2)),
            _ => format!("{}..{}", self.index(length - least + 1), length + self.rng.usize(..2)),
        }
    }

    pub fn halves(&mut self, want: &Want) -> Option<String> {
        let Ty::Tuple(parts) = &want.ty else { return None };
        let [first @ Ty::Ref(access, target), second] = &parts[..] else { return None };
        let Ty::Slice(element, least) = &**target else { return None };
        require(first == second)?;
        let (whole, length) = self.sequence(element, 2 * least, *access, want.life)?;
        let offset = operand(&self.index(length - 2 * least + 1));
        Some(format!("{whole}.split_at{}({least} + {offset})", access.suffix()))
    }

    pub fn length(&mut self, want: &Want) -> Option<String> {
        require(want.ty.is_concrete_int() || want.ty == Ty::Bool)?;
        let ty = self.slice_type(Access::Shared);
        let whole = self.receiver_by_reference(&ty, Access::Shared, Life::STATEMENT)?;
        Some(match &want.ty {
            Ty::Bool => format!("{whole}.is_empty()"),
            &USIZE => format!("{whole}.len()"),
            ty => format!("{whole}.len() as {ty}"),
        })
    }

    /// A statement that changes a slice through one of its methods.
    pub fn slice_update(&mut self, _: &()) -> Option<String> {
        let ty = self.slice_type(Access::Mutable);
        let (element, length) = ty.elements()?;
        let whole = self.receiver_by_reference(&ty, Access::Mutable, Life::STATEMENT)?;
        Some(match self.rng.u32(..5) {
            0 => format!("{whole}.reverse();"),
            1 => format!("{whole}[{}].fill({});", self.range(length, 0), self.argument(element)),
            2 if length > 0 => format!("{whole}.swap({}, {});", self.index(length), self.index(length)),
            3 => {
                let count = self.rng.usize(..=length);
                let given = Ty::Array(element.clone().into(), Some(count + usize::from(self.dares())));
                format!("{whole}[..{count}].copy_from_slice(&{});", operand(&self.plain(&Want::temporary(&given))))
            }
            _ => format!("{whole}.fill({});", self.argument(element)),
        })
    }
}
