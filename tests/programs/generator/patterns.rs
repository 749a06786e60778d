//! Patterns, and what they are matched against.

use std::ops::Range;

use super::Generator;
use super::scope::{Life, Storage};
use super::text::operand;
use super::types::{Access, Ty, VARIANTS};
use super::values::{Want, assemble};

pub struct Scrutinee {
    pub text: String,
    pub ty: Ty,
    /// The variable that it is a part of, which a guard must not change.
    pub variable: Option<usize>,
    /// The most that a `ref` binding may take.
    pub access: Option<Access>,
}

/// What a part of a pattern may do.
#[derive(Clone, Copy)]
struct Rules {
    /// The default binding mode. Under one, the edition allows no `ref`, `mut` or `&`.
    mode: Option<Access>,
    access: Option<Access>,
    may_fail: bool,
    may_bind: bool,
    /// How many variables there were ahead of the pattern.
    outer: usize,
}

impl Generator {
    /// A place or a value. Its loans last for the caller to end.
    pub fn scrutinee(&mut self, life: Life) -> Option<Scrutinee> {
        if self.chance(45)
            && let Some(place) =
                self.place(Access::Shared, |place| !place.ty.has_mutable_references() && place.outlives(life))
        {
            let access = match self.rng.u32(..3) {
                0 if place.is_writable() && self.allows(place.variable, Access::Mutable) => Some(Access::Mutable),
                1 if place.ty.is_plain() => None,
                _ => Some(Access::Shared),
            };
            let text = self.spell(&place);
            access.into_iter().for_each(|access| self.lend(place.variable, access));
            return Some(Scrutinee { text, ty: place.ty, variable: Some(place.variable), access });
        }
        let access = self.access();
        let ty = match self.rng.u32(..10) {
            0 => Ty::Tuple(vec![access.of(self.slice_type(access).halved()); 2]),
            1 | 2 => Ty::Option(self.reference_type(access).into()),
            3 => Ty::Option(self.plain_type().into()),
            4 | 5 => Ty::Tuple(vec![self.any_type(), self.scalar_type()]),
            _ => self.any_type(),
        };
        let text = operand(&self.value(&Want::temporary(&ty).living(life))?);
        // A value with references may be a variable that holds them.
        let access = ty.is_plain().then_some(Access::Mutable);
        Some(Scrutinee { text, ty, variable: None, access })
    }

    /// Declares its bindings.
    pub fn pattern(&mut self, ty: &Ty, access: Option<Access>, may_fail: bool) -> String {
        self.subpattern(ty, Rules { mode: None, access, may_fail, may_bind: true, outer: self.variables.len() }, 90)
    }

    /// Those of a closure's parameters, whose names differ.
    pub fn parameter_patterns(&mut self, types: &[Ty]) -> Vec<String> {
        let rules = Rules { mode: None, access: None, may_fail: false, may_bind: true, outer: self.variables.len() };
        types.iter().map(|ty| self.subpattern(ty, rules, 40)).collect()
    }

    /// It looks into the value with a chance of `percent`.
    fn subpattern(&mut self, ty: &Ty, rules: Rules, percent: u32) -> String {
        // No variable holds a `&mut` within another value.
        let must_open = !matches!(ty, Ty::Ref(..)) && ty.has_mutable_references();
        let opened = if must_open || self.chance(percent) { self.opened(ty, rules) } else { None };
        match opened {
            Some(opened) => opened,
            None if !must_open && rules.may_bind && self.chance(85) => self.binding(ty, rules),
            None => "_".to_owned(),
        }
    }

    fn binding(&mut self, ty: &Ty, rules: Rules) -> String {
        let is_unsized = matches!(ty, Ty::Slice(..));
        let (keyword, access) = match (rules.mode, rules.access) {
            (Some(mode), _) => ("", mode),
            (None, Some(Access::Mutable)) if !ty.has_references() && self.chance(40) => ("ref mut ", Access::Mutable),
            (None, Some(_)) if is_unsized || ty.is_copy() && self.chance(25) => ("ref ", Access::Shared),
            _ if is_unsized => return "_".to_owned(),
            _ => {
                let name = self.bind(ty, rules.outer);
                let test = if rules.may_fail && self.chance(30) { self.test(ty, rules) } else { None };
                return test.map_or(name.clone(), |test| format!("{name} @ ({test})"));
            }
        };
        let name = self.variable_name(rules.outer);
        self.declare(&name, &access.of(ty.clone()), Storage::Immutable);
        format!("{keyword}{name}")
    }

    fn opened(&mut self, ty: &Ty, rules: Rules) -> Option<String> {
        if rules.may_fail && !ty.has_mutable_references() && self.chance(10) {
            let rules = Rules { may_bind: false, ..rules };
            return Some(format!("({} | {})", self.subpattern(ty, rules, 100), self.subpattern(ty, rules, 100)));
        }
        let parts = match ty {
            Ty::Ref(access, target) if rules.mode.is_none() && self.chance(35) => {
                let inner = self.subpattern(target, Rules { access: Some(*access), ..rules }, 50);
                return Some(format!("{}({inner})", access.sign()));
            }
            Ty::Ref(access, target) => {
                let mode = if rules.mode == Some(Access::Shared) { Access::Shared } else { *access };
                return self.opened(target, Rules { mode: Some(mode), ..rules });
            }
            Ty::Option(_) if rules.may_fail && self.chance(15) => return Some("None".to_owned()),
            Ty::Option(value) if rules.may_fail => return Some(format!("Some({})", self.subpattern(value, rules, 40))),
            Ty::Ordering | Ty::Shape(..) | Ty::Result(..) if rules.may_fail => {
                let variant = self.pick(&ty.variants());
                return self.opened(&variant, rules);
            }
            Ty::Struct(declared) if !declared.fields.is_empty() && self.chance(40) => {
                let (name, field) = self.pick(&declared.fields);
                return Some(format!("{ty} {{ {name}: {}, .. }}", self.subpattern(&field, rules, 50)));
            }
            Ty::Tuple(_) | Ty::Struct(_) => ty.fields().into_iter().map(|(_, ty)| ty).collect(),
            Ty::Array(element, Some(length)) => vec![(**element).clone(); *length],
            Ty::Slice(element, least) if rules.may_fail => vec![(**element).clone(); least + self.rng.usize(..2)],
            _ => return rules.may_fail.then(|| self.test(ty, rules))?,
        };
        let is_positional = !matches!(ty, Ty::Struct(declared) if !declared.is_tuple());
        let gap = (is_positional && self.chance(35)).then(|| self.gap(parts.len()));
        let mut texts = Vec::new();
        for at in 0..=parts.len() {
            if let Some(gap) = gap.as_ref().filter(|gap| gap.start == at) {
                texts.push(self.rest(ty, gap.len(), rules));
            }
            if at < parts.len() && !gap.as_ref().is_some_and(|gap| gap.contains(&at)) {
                texts.push(self.subpattern(&parts[at], rules, 60 / parts.len() as u32));
            }
        }
        Some(assemble(ty, &texts))
    }

    /// Which of `count` parts a `..` stands for.
    fn gap(&mut self, count: usize) -> Range<usize> {
        let start = self.rng.usize(..=count);
        start..self.rng.usize(start..=count)
    }

    /// A `..` for `count` parts of `ty`, which may bind those of an array or a slice.
    fn rest(&mut self, ty: &Ty, count: usize, rules: Rules) -> String {
        let rest = match ty {
            Ty::Array(element, _) if element.is_plain() => Ty::Array(element.clone(), Some(count)),
            Ty::Slice(element, _) if element.is_plain() => Ty::Slice(element.clone(), 0),
            _ => return "..".to_owned(),
        };
        match self.subpattern(&rest, Rules { may_fail: false, ..rules }, 0).as_str() {
            "_" => "..".to_owned(),
            binding => format!("{binding} @ .."),
        }
    }

    /// A pattern that some values of a scalar match.
    fn test(&mut self, ty: &Ty, rules: Rules) -> Option<String> {
        match ty {
            Ty::Bool => return Some(self.rng.bool().to_string()),
            Ty::Enum => return Some(self.pick(&VARIANTS).to_owned()),
            Ty::Int(_) => {}
            _ => return None,
        }
        let mut ends = [self.integer(ty), self.integer(ty)];
        ends.sort_unstable();
        let [low, high] = ends;
        let named = self.variables.iter().find(|own| own.storage == Storage::Const && own.ty == *ty && own.name != "N");
        Some(match (self.rng.u32(..8), named) {
            // A constant does not look through references.
            (0, Some(named)) if rules.mode.is_none() => named.name.clone(),
            (1, _) => format!("{low} | {high}"),
            (2, _) => format!("({high}..)"),
            (3, _) => format!("({ty}::MIN..={high})"),
            (4, _) => format!("(..={high})"),
            (5, _) if low < high => format!("({low}..{high})"),
            (6, _) => low.to_string(),
            _ => format!("({low}..={high})"),
        })
    }
}
