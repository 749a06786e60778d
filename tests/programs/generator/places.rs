//! Variables and their parts, and the indices that select those.

use super::Generator;
use super::scope::{Life, Storage};
use super::text::operand;
use super::types::{Access, Ty, USIZE};

#[derive(Clone, PartialEq)]
pub enum Step {
    Field(String),
    /// Into a sequence of at least this length.
    Index(usize),
    Deref(Access),
}

#[derive(Clone)]
pub struct Place {
    pub variable: usize,
    pub storage: Storage,
    pub steps: Vec<Step>,
    pub ty: Ty,
}

impl Place {
    fn is_indirect(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Deref(_)))
    }

    pub fn is_local(&self) -> bool {
        !matches!(self.storage, Storage::Const | Storage::Static)
    }

    pub fn is_writable(&self) -> bool {
        !self.steps.contains(&Step::Deref(Access::Shared)) && (self.storage == Storage::Mutable || self.is_indirect())
    }

    /// Whether a reference to it can have `life`.
    pub fn outlives(&self, life: Life) -> bool {
        let lasts = match self.storage {
            Storage::Const => false,
            Storage::Static => true,
            Storage::Immutable | Storage::Mutable => !life.is_returned,
        };
        self.variable < life.variables && (lasts || self.is_indirect())
    }

    /// How many of its last steps go through references.
    pub fn final_derefs(&self) -> usize {
        self.steps.iter().rev().take_while(|step| matches!(step, Step::Deref(_))).count()
    }

    /// Adds it and all its parts.
    fn spread(self, all: &mut Vec<Place>) {
        let parts = match (&self.ty, self.ty.elements()) {
            (Ty::Ref(access, target), _) => vec![(Step::Deref(*access), (**target).clone())],
            (_, Some((element, length @ 1..))) => vec![(Step::Index(length), element.clone())],
            (ty, _) => ty.fields().into_iter().map(|(name, ty)| (Step::Field(name), ty)).collect(),
        };
        for (step, ty) in parts {
            let steps = self.steps.iter().cloned().chain([step]).collect();
            Place { steps, ty, ..self }.spread(all);
        }
        all.push(self);
    }
}

impl Generator {
    /// A place that `suits` and allows `access`. It is often in the variable that was used last, so that the effects of
    /// one operand meet the reads of another.
    pub fn place(&mut self, access: Access, suits: impl Fn(&Place) -> bool) -> Option<Place> {
        let mut all = Vec::new();
        for (variable, own) in self.variables.iter().enumerate().filter(|(index, _)| self.allows(*index, access)) {
            Place { variable, storage: own.storage, steps: Vec::new(), ty: own.ty.clone() }.spread(&mut all);
        }
        all.retain(|place| suits(place) && (access == Access::Shared || place.is_writable()));
        let weight = |place: &Place| match place.is_local() {
            false => 1,
            _ if place.variable == self.recent => 40,
            _ if place.is_indirect() => 10,
            _ => 4,
        };
        let mut weighted = all.into_iter().map(|place| (weight(&place), place)).collect();
        self.draw(&mut weighted)
    }

    pub fn spell(&mut self, place: &Place) -> String {
        self.spell_short(place, 0)
    }

    /// Without its last `derefs` steps, which rustc is to find.
    pub fn spell_short(&mut self, place: &Place, derefs: usize) -> String {
        let mut text = self.variables[place.variable].name.clone();
        let implicit = if self.chance(80) { place.steps.len() - place.final_derefs() } else { 0 };
        for (at, step) in place.steps[..place.steps.len() - derefs].iter().enumerate() {
            self.recent = place.variable;
            text = match step {
                Step::Deref(_) if at < implicit => text,
                Step::Deref(_) => format!("*{text}"),
                Step::Field(name) => format!("{}.{name}", operand(&text)),
                Step::Index(length) => format!("{}[{}]", operand(&text), self.index(*length)),
            };
        }
        self.recent = place.variable;
        text
    }

    /// A `usize` that is below `limit`, unless it dares.
    pub fn index(&mut self, limit: usize) -> String {
        let limit = limit + usize::from(self.dares());
        if let Some(linear) = self.linear_index(limit) {
            return linear;
        }
        if self.depth > 4 || self.fuel <= 0 || self.chance(45) {
            return self.rng.usize(..limit).to_string();
        }
        let ty = self.int_type();
        let number = self.operand(&ty);
        if ty == USIZE { format!("{number} % {limit}") } else { format!("{number} as usize % {limit}") }
    }

    /// One that is linear in a loop's counter, so that its check can move ahead of the loop.
    fn linear_index(&mut self, limit: usize) -> Option<String> {
        let usable = |index: &usize| self.variables[*index].bound.is_some_and(|bound| bound <= limit);
        let index = (0..self.variables.len()).rev().filter(usable).find(|index| self.allows(*index, Access::Shared))?;
        let name = self.variables[index].name.clone();
        let bound = self.variables[index].bound?;
        match self.rng.u32(..6) {
            0 => None,
            1 => Some(format!("{} - {name}", limit - 1)),
            2 => Some(format!("{name} + {}", limit - bound)),
            3 if 2 * bound <= limit + 1 => Some(format!("{name} * 2")),
            _ => Some(name),
        }
    }

    /// A range of at least `least` out of `length` elements.
    pub fn range(&mut self, length: usize, least: usize) -> String {
        let spare = length - least;
        let skipped = self.rng.usize(..=spare);
        match self.rng.u32(..6) {
            0 => "..".to_owned(),
            1 => format!("{}..", self.index(spare + 1)),
            2 => format!("..{least} + {}", operand(&self.index(spare + 1))),
            3 if least > 0 => format!("{}..={}", self.index(skipped + 1), skipped + least - 1),
            _ => {
                let start = self.index(skipped + 1);
                format!("{start}..{} + {}", skipped + least, operand(&self.index(spare - skipped + 1)))
            }
        }
    }
}
