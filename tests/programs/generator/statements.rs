//! `let`, assignments and assertions.

use super::patterns::Scrutinee;
use super::scope::{Life, Storage, Temporaries};
use super::text::operand;
use super::types::{Access, Ty, UNIT};
use super::values::Want;
use super::{Generator, Row, require, weights};

/// The right sides of compound assignments, as forms of `numbers`, with the types that they suit.
type Updates = &'static [(fn(&Ty) -> bool, &'static [&'static str])];

const SAFE: Updates = &[
    (Ty::is_int, &["^= $y", "^= $x", "|= $y", "&= $y", "<<= $s", ">>= $s"]),
    (Ty::is_concrete_int, &["^= $p", "/= $x & 7 | 1", "%= $x & 63 | 1"]),
    (Ty::is_float, &["+= $y", "-= $y", "*= $y", "/= $y", "+= $p"]),
    (|ty| *ty == Ty::Bool, &["^= $x", "|= $x", "&= $x"]),
];

const RISKY: Updates = &[(Ty::is_int, &["+= $y", "-= $y", "*= $y", "/= $y", "%= $y", "<<= $n"])];

impl Generator {
    pub fn statement(&mut self) -> String {
        let is_simple = self.is_cramped() || self.nesting > 2;
        self.statement_of(if is_simple { weights::SIMPLE_STATEMENTS } else { weights::STATEMENTS }, &())
            .unwrap_or_default()
    }

    /// Its loans end with it, unless they went into a variable.
    pub fn statement_of<A>(&mut self, table: &[Row<A>], asked: &A) -> Option<String> {
        let first = self.variables.len();
        let loans = self.loans.len();
        self.fuel -= 2;
        let text = self.choose(table, asked)?;
        self.variables[first..].iter_mut().for_each(|variable| variable.earlier_loans = loans);
        if !self.variables[first..].iter().any(|variable| variable.ty.has_references()) {
            self.loans.truncate(loans);
        }
        Some(text)
    }

    /// A statement from a construct for values.
    pub fn unit(&mut self, construct: fn(&mut Self, &Want) -> Option<String>) -> Option<String> {
        construct(self, &Want::exact(&UNIT))
    }

    pub fn let_of(&mut self, ty: &Ty) -> Option<String> {
        let is_expected = self.chance(55);
        let value = self.value(&Want { is_expected, ..Want::exact(ty).living(Life::LET) })?;
        let annotation = if is_expected { format!(": {ty}") } else { String::new() };
        Some(format!("let {}{annotation} = {value};", self.bind(ty, self.variables.len())))
    }

    /// Its elements differ, so that a wrong index shows.
    pub fn let_lucky_array(&mut self) -> String {
        let element = self.numbers[0].clone();
        let parts: Vec<_> = (0..self.rng.u32(3..6)).map(|salt| format!("luck({salt}, log) as {element}")).collect();
        let name = self.name("v");
        self.declare(&name, &Ty::Array(element.into(), Some(parts.len())), Storage::Mutable);
        format!("let mut {name} = [{}];", parts.join(", "))
    }

    pub fn let_any(&mut self, _: &()) -> Option<String> {
        let ty = self.any_type();
        self.let_of(&ty)
    }

    /// A reference to a variable that is one, perhaps a `&mut &mut`.
    pub fn let_reference_to_reference(&mut self, _: &()) -> Option<String> {
        let place = self.place(Access::Shared, |place| matches!(place.ty, Ty::Ref(..)) && place.outlives(Life::LET))?;
        let can_write = place.is_writable() && self.allows(place.variable, Access::Mutable);
        let access = if can_write { Access::Mutable } else { Access::Shared };
        let text = self.spell(&place);
        self.lend(place.variable, access);
        Some(format!("let {} = {}{text};", self.bind(&access.of(place.ty), self.variables.len()), access.sign()))
    }

    pub fn let_pattern(&mut self, _: &()) -> Option<String> {
        let Scrutinee { text, ty, access, .. } = self.scrutinee(Life::LET)?;
        Some(format!("let {} = {text};", self.pattern(&ty, access, false)))
    }

    /// A variable that gets its value in a branch, or gets another there. Only so does a reference change.
    pub fn let_late(&mut self, _: &()) -> Option<String> {
        let ty = self.any_type();
        let name = self.name("v");
        let want = Want::expected(&ty).living(Life { temporaries: Temporaries::TooShort, ..Life::LET });
        if self.chance(50) {
            let first = self.value(&want.clone().living(Life::LET))?;
            let change = format!("if {} {{ {name} = {}; }}", self.condition(), self.value(&want)?);
            self.declare(&name, &ty, Storage::Mutable);
            return Some(format!("let mut {name}: {ty} = {first};\n{change}"));
        }
        let condition = self.condition();
        let first = self.value(&want)?;
        let second = self.value(&want)?;
        self.declare(&name, &ty, Storage::Immutable);
        Some(format!("let {name}: {ty};\nif {condition} {{ {name} = {first}; }} else {{ {name} = {second} }}"))
    }

    pub fn assignment(&mut self, _: &()) -> Option<String> {
        let place = self.place(Access::Mutable, |place| place.ty.is_plain())?;
        let target = self.spell(&place);
        Some(format!("{target} = {};", self.argument(&place.ty)))
    }

    /// To what a reference that is not in a variable points to. The right side comes first, and borrows nothing then.
    pub fn assignment_through(&mut self, _: &()) -> Option<String> {
        let ty = self.place(Access::Mutable, |place| place.ty.is_plain())?.ty;
        let value = self.operand(&ty);
        let target = operand(&self.value(&Want::exact(&Access::Mutable.of(ty.clone())))?);
        Some(format!("*{target} {} {value};", if ty.is_concrete_int() { self.pick(&["=", "^="]) } else { "=" }))
    }

    pub fn tuple_assignment(&mut self, _: &()) -> Option<String> {
        let first = self.place(Access::Mutable, |place| place.ty.is_plain())?;
        let second = self.place(Access::Mutable, |place| place.ty.is_plain())?;
        let targets = [self.spell(&first), if self.chance(85) { self.spell(&second) } else { "_".to_owned() }];
        let value = self.plain(&Want::exact(&Ty::Tuple(vec![first.ty, second.ty])));
        Some(format!("({}) = {value};", targets.join(", ")))
    }

    pub fn compound_assignment(&mut self, _: &()) -> Option<String> {
        let updates = if self.dares() { RISKY } else { SAFE };
        let place = self.place(Access::Mutable, |place| updates.iter().any(|(suits, _)| suits(&place.ty)))?;
        let forms: Vec<_> =
            updates.iter().filter(|(suits, _)| suits(&place.ty)).flat_map(|(_, forms)| *forms).collect();
        let form = self.pick(&forms);
        let target = self.spell(&place);
        // These two are calls, which borrow the left side first.
        if form.contains("$p") {
            self.lend(place.variable, Access::Mutable);
        } else if place.ty == Ty::Generic {
            self.lend(place.variable, Access::Shared);
        }
        Some(format!("{target} {};", self.fill(form, &place.ty)?))
    }

    pub fn swap(&mut self, _: &()) -> Option<String> {
        let want = Want::exact(&Access::Mutable.of(self.place(Access::Mutable, |place| place.ty.is_plain())?.ty));
        Some(format!("mem::swap({}, {});", self.borrow(&want)?, self.value(&want)?))
    }

    pub fn noted_statement(&mut self, _: &()) -> Option<String> {
        require(self.has_log())?;
        let ty = if self.chance(70) { self.scalar_type() } else { self.any_type() };
        let value = self.value(&Want::exact(&ty))?;
        Some(self.note_statement(&if ty.is_copy() { value } else { operand(&value) }, &ty))
    }

    pub fn discarded(&mut self, _: &()) -> Option<String> {
        let ty = self.plain_type();
        let value = self.plain(&Want::temporary(&ty));
        Some(format!("{}{};", self.pick(&["", "_ = ", "let _ = "]), operand(&value)))
    }

    /// The operands of a `debug_assert!` have their effects only with debug assertions.
    pub fn assertion(&mut self, _: &()) -> Option<String> {
        let ty = self.int_type();
        let forms: &[&str] = match self.dares() {
            true => &["assert!($x < $y);", "assert_eq!($x & 1, $q & 1);", "assert_ne!($x, $q, \"the same\");"],
            false => &["assert!($x | 1 != 0);", "assert_ne!($x | 1, $q & 6);", "assert_eq!($x & 0, 0, \"{}\", $q);"],
        };
        let form = self.pick(forms);
        let text = self.fill(form, &ty)?;
        // The device does not evaluate a message, and so refuses one that could leave.
        let message = text.split_once("\"{}\"").map_or("", |(_, message)| message);
        require(!["?", "return", "break", "continue"].iter().any(|exit| message.contains(exit)))?;
        Some(format!("{}{text}", self.pick(&["", "debug_"])))
    }

    pub fn panic(&mut self, _: &()) -> Option<String> {
        require(self.has_log())?;
        Some(format!(
            "if {} {{ {} }}",
            self.seldom(60),
            self.pick(&["panic!(\"bad luck\")", "unreachable!()", "todo!()"])
        ))
    }
}
