//! The methods that use up an iterator.

use super::text::operand;
use super::types::{Ty, USIZE};
use super::values::Want;
use super::{Generator, require};

// These are forms of `forms`, where `A` is the item.

/// They give an `Option` of an item.
const PICKS: [&str; 8] = [
    ".next()",
    ".nth({i})",
    ".last()",
    ".find({&A->b})",
    ".min_by({&A,&A->o})",
    ".max_by({&A,&A->o})",
    ".min_by_key({&A->E})",
    ".max_by_key({&A->E})",
];
const ORDERED_PICKS: [&str; 2] = [".min()", ".max()"];

/// Each with the type of its result.
const FOLDS: [(&str, &str); 7] = [
    ("B", ".fold({B}, {B,A->B})"),
    ("?B", ".find_map({A->?B})"),
    ("b", ".any({A->b})"),
    ("b", ".all({A->b})"),
    ("?u", ".position({A->b})"),
    ("u", ".count()"),
    ("", ".for_each({A->})"),
];

impl Generator {
    fn pick_form(&mut self, item: &Ty) -> &'static str {
        match self.rng.u32(..6) {
            0 if item.is_ordered() => self.pick(&ORDERED_PICKS),
            1 | 2 if item.is_plain() => ".reduce({A,A->A})",
            _ => self.pick(&PICKS),
        }
    }

    /// A sum or a product. That of integers seldom overflows, unless it dares.
    fn total(&mut self, ty: &Ty) -> Option<String> {
        let items = self.iterator_of(ty)?.text;
        let small = if ty.is_float() || self.dares() { "" } else { ".map(|x| x % 3)" };
        Some(format!("{items}{small}.{}::<{ty}>()", self.pick(&["sum", "sum", "product"])))
    }

    pub fn consumed(&mut self, want: &Want) -> Option<String> {
        require(want.ty.is_plain() && self.depth < 3)?;
        match &want.ty {
            ty if ty.is_number() && self.chance(50) => self.total(ty),
            Ty::Option(item) if self.chance(70) => {
                let items = self.iterator_of(item)?.text;
                let form = self.pick_form(item);
                Some(items + &self.complete_form(form, item, item)?)
            }
            ty => {
                let other = if let Ty::Option(value) = ty { value } else { ty };
                let usable = FOLDS.iter().filter(|(code, _)| self.form_type(code, &USIZE, other) == *ty);
                let (_, form) = self.rng.choice(usable.collect::<Vec<_>>())?;
                let items = self.iterator()?;
                Some(items.text + &self.complete_form(form, &items.item, other)?)
            }
        }
    }

    /// Any consumer, whose result goes into the log. An iterator in a variable first gives some items by itself.
    pub fn consumed_statement(&mut self, _: &()) -> Option<String> {
        require(self.has_log())?;
        let loans = self.loans.len();
        let items = self.iterator()?;
        let other = self.scalar_type();
        let is_pick = items.item.is_copy() && self.chance(55);
        let form = if is_pick { self.pick_form(&items.item) } else { self.pick(&FOLDS).1 };
        let call = self.complete_form(form, &items.item, &other)?;
        self.loans.truncate(loans);
        if form.starts_with(".for_each") {
            return Some(format!("{}{call};", items.text));
        } else if !items.item.is_copy() || self.chance(70) {
            return Some(self.note(&(items.text + &call)) + ";");
        }
        let name = self.name("t");
        let head = self.pick(&["next()", "nth(1)", "by_ref().take(2).last()"]);
        let both = self.note(&format!("({name}.{head}, {name}{call})"));
        // A `let` would end the temporaries that it borrows.
        Some(format!("match {} {{ mut {name} => {{ {both}; }} }}", operand(&items.text)))
    }
}
