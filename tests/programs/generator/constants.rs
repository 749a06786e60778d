//! Literals, and expressions that rustc promotes to statics when they are borrowed.

use super::places::{Place, Step};
use super::scope::Storage;
use super::text::operand;
use super::types::{Access, Ty, USIZE, VARIANTS};
use super::values::{Want, assemble};
use super::{Generator, require};

impl Generator {
    /// A value of the integer type `ty`, of at most 64 bits: mostly small, or near an end of the range.
    pub fn integer(&mut self, ty: &Ty) -> i128 {
        let bits = ty.bits().min(64) - u32::from(ty.is_signed());
        let high = (1 << bits) - 1;
        let low = if ty.is_signed() { -high - 1 } else { 0 };
        match self.rng.u32(..8) {
            0 => high - self.rng.i128(0..2),
            1 => low + self.rng.i128(0..2),
            2 | 3 => self.rng.i128(low..=high),
            _ => self.rng.i128(low.max(-4)..10),
        }
    }

    pub fn literal(&mut self, want: &Want) -> Option<String> {
        let ty = &want.ty;
        let suffix = if want.is_expected && self.chance(80) { String::new() } else { ty.to_string() };
        Some(match ty {
            Ty::Bool => self.rng.bool().to_string(),
            Ty::Enum => self.pick(&VARIANTS).to_owned(),
            Ty::Generic => self.pick(&["T::ZERO", "T::ONE", "T::MIN", "T::MAX"]).to_owned(),
            Ty::Int(_) | Ty::Float(_) if self.chance(8) => format!("{ty}::{}", self.pick(&["MIN", "MAX"])),
            Ty::Int("u128" | "i128") if self.chance(30) => format!("{:#x}{suffix}", self.rng.u128(..) >> 1),
            Ty::Int(_) => format!("{}{suffix}", self.integer(ty)),
            Ty::Float(_) => {
                self.pick(&["0.0", "-0.0", "0.1", "1.0", "-2.5", "255.5", "16777217.0", "-3e9", "1e-40"]).to_owned()
                    + &suffix
            }
            _ => return None,
        })
    }

    /// A `const` or a field of one.
    fn named_constant(&mut self, suits: impl Fn(&Ty) -> bool) -> Option<String> {
        let is_static = |place: &Place| place.steps.iter().all(|step| matches!(step, Step::Field(_)));
        let place = self
            .place(Access::Shared, |place| place.storage == Storage::Const && is_static(place) && suits(&place.ty))?;
        let recent = self.recent;
        let text = self.spell(&place);
        self.recent = recent;
        Some(text)
    }

    /// It neither overflows nor divides by zero.
    fn constant_arithmetic(&mut self, ty: &Ty) -> Option<String> {
        require(ty.is_number())?;
        if self.body.has_length && self.chance(50) {
            return Some(if *ty == USIZE { "1 + N".to_owned() } else { format!("(1 + N) as {ty}") });
        }
        let Some(left) = self.named_constant(|other| other == ty) else {
            return Some(format!("{} as {ty}", self.named_constant(Ty::is_number)?));
        };
        let right = operand(&self.literal(&Want::exact(ty))?);
        Some(match self.rng.u32(..5) {
            _ if ty.is_float() => format!("{left} * 0.5"),

            0 | 1 => format!("1 + ({left} & 63)"),
            2 => format!("{left} / 3"),
            3 => format!("const {{ {left}.wrapping_mul({right}) }}"),
            _ => format!("!{left} ^ {right}"),
        })
    }

    /// It can be promoted, and can be the value of a `const`.
    pub fn constant(&mut self, want: &Want) -> Option<String> {
        require(!want.ty.mentions(|ty| *ty == Ty::Generic) && want.ty.is_copy())?;
        let named = match self.rng.u32(..10) {
            _ if want.ty.has_references() => self.named_constant(|ty| ty.fits(&want.ty)),
            0..3 => self.named_constant(|ty| ty.fits(&want.ty)),
            3..5 => self.constant_arithmetic(&want.ty),
            _ => None,
        };
        if named.is_some() && self.chance(85) {
            return named;
        }
        let parts = match &want.ty {
            Ty::Ref(..) => return self.promoted(want).or(named),
            Ty::Option(value) if self.chance(85) => {
                return Some(format!("Some({})", self.constant(&want.part(value))?));
            }
            Ty::Option(value) => return Some(format!("None::<{value}>")),
            Ty::Array(element, None) => return Some(format!("[{}; N]", self.constant(&want.repeated(element))?)),
            Ty::Array(element, Some(length)) if *length == 0 || self.chance(15) => {
                return Some(format!("[{}; {length}]", self.constant(&want.repeated(element))?));
            }
            Ty::Array(element, Some(length)) => vec![(**element).clone(); *length],
            Ty::Tuple(_) | Ty::Struct(_) => want.ty.fields().into_iter().map(|(_, ty)| ty).collect(),
            Ty::Ordering | Ty::Shape(..) | Ty::Result(..) => {
                let variant = self.pick(&want.ty.variants());
                return self.constant(&want.part(&variant));
            }
            _ => return self.literal(want),
        };
        let parts: Option<Vec<_>> = parts.iter().map(|ty| self.constant(&want.part(ty))).collect();
        Some(assemble(&want.ty, &parts?))
    }

    /// A `&'static`.
    pub fn promoted(&mut self, want: &Want) -> Option<String> {
        let Ty::Ref(Access::Shared, target) = &want.ty else { return None };
        require(want.is_expected || target.is_copy())?;
        // What follows a `&` is not itself coerced.
        let is_expected = want.is_expected && !matches!(**target, Ty::Ref(..));
        let ty = self.sized(target);
        Some(format!("&{}", operand(&self.constant(&Want { is_expected, ..want.part(&ty) })?)))
    }

    /// `ty`, or for a slice an array that is long enough.
    pub fn sized(&mut self, ty: &Ty) -> Ty {
        match ty {
            Ty::Slice(element, least) => Ty::Array(element.clone(), Some(least + self.rng.usize(..2))),
            _ => ty.clone(),
        }
    }

    /// A constant expression that would fail, in a branch that its own condition rules out.
    pub fn dead_constant(&mut self, want: &Want) -> Option<String> {
        let ty = &want.ty;
        require(ty.is_concrete_int() && self.chance(if self.body.has_length { 100 } else { 30 }))?;
        let zero = if self.body.has_length { "N" } else { "ZERO" };
        let failing = match self.rng.u32(..3) {
            0 => format!("{zero} - 1"),
            1 => format!("7 / {zero}"),
            _ => format!("7 % {zero}"),
        };
        let used = match self.rng.u32(..4) {
            0 => format!("[0, {failing}][{}]", self.index(2)),
            1 => format!("*&({failing})"),
            2 => format!("({failing}).wrapping_add({})", self.argument(&USIZE)),
            _ => format!("({failing})"),
        };
        Some(format!("if {zero} > 0 {{ {used} as {ty} }} else {{ {} }}", self.plain(&want.part(ty))))
    }
}
