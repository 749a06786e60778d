//! Variables and loans: a borrow checker that allows less than rustc's.
//!
//! A loan is of a whole variable. It lasts to the end of the nearest expression whose value holds no reference, or
//! while the variable that it went into is in use. No reference is stored into an older variable, so a loan never
//! reaches back to the start of a loop.

use super::Generator;
use super::types::{Access, Ty, UNIT};

/// The variable that stands for the log, which a closure can borrow.
pub const LOG: usize = 0;

#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Const,
    Static,
    Immutable,
    Mutable,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Ty,
    pub storage: Storage,
    /// A number that its value is below.
    pub bound: Option<usize>,
    /// How many loans there were before its own.
    pub earlier_loans: usize,
    /// It is not used again, and its loans have ended.
    pub is_retired: bool,
}

pub struct Loan {
    variable: usize,
    access: Access,
}

/// What the references in a value may point to.
#[derive(Clone, Copy)]
pub struct Life {
    /// So many of the variables outlive the value.
    pub variables: usize,
    /// The value is a function's result: of a parameter, only what it points to outlives that.
    pub is_returned: bool,
    pub temporaries: Temporaries,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Temporaries {
    TooShort,
    /// The value is used up within the statement.
    Statement,
    /// A `let` extends them.
    Extended,
}

impl Life {
    pub const STATEMENT: Self = Self { variables: usize::MAX, is_returned: false, temporaries: Temporaries::Statement };
    pub const LET: Self = Self { temporaries: Temporaries::Extended, ..Self::STATEMENT };

    fn without(self, temporaries: Temporaries) -> Self {
        if self.temporaries == temporaries { Self { temporaries: Temporaries::TooShort, ..self } } else { self }
    }

    /// For an operand that the value borrows from, such as an argument.
    pub fn in_call(self) -> Self {
        self.without(Temporaries::Extended)
    }

    /// For the value of a block or an arm, which ends all but the first `variables`.
    pub fn in_block(self, variables: usize) -> Self {
        Self { variables: self.variables.min(variables), ..self.without(Temporaries::Statement) }
    }
}

impl Generator {
    /// Only loans refer to [`LOG`].
    pub fn declare_log(&mut self) {
        self.declare("log", &UNIT, Storage::Const).is_retired = true;
    }

    /// Whether the function has a log, and no closure holds it.
    pub fn has_log(&self) -> bool {
        self.body.has_log && !self.loans.iter().any(|loan| loan.variable == LOG && loan.access == Access::Mutable)
    }

    /// A name for a variable, which at times shadows one of the first `outer`.
    pub fn variable_name(&mut self, outer: usize) -> String {
        let other = self.rng.choice(&self.variables[..outer]).map(|variable| variable.name.clone());
        let is_taken = |name: &String| self.variables[outer..].iter().any(|variable| variable.name == *name);
        match other.filter(|name| name.starts_with('v') && !is_taken(name)) {
            Some(name) if self.chance(20) => name,
            _ => self.name("v"),
        }
    }

    pub fn declare(&mut self, name: &str, ty: &Ty, storage: Storage) -> &mut Variable {
        self.recent = self.variables.len();
        self.variables.push(Variable {
            name: name.to_owned(),
            ty: ty.clone(),
            storage,
            bound: None,
            earlier_loans: self.loans.len(),
            is_retired: false,
        });
        &mut self.variables[self.recent]
    }

    /// Declares a variable that may shadow one of the first `outer`, and gives its pattern.
    pub fn bind(&mut self, ty: &Ty, outer: usize) -> String {
        let name = self.variable_name(outer);
        let is_mutable = self.chance(if ty.is_plain() { 75 } else { 20 });
        self.declare(&name, ty, if is_mutable { Storage::Mutable } else { Storage::Immutable });
        if is_mutable { format!("mut {name}") } else { name }
    }

    pub fn allows(&self, variable: usize, access: Access) -> bool {
        let own = &self.variables[variable];
        let is_shadowed = self.variables[variable + 1..].iter().any(|later| later.name == own.name);
        let conflicts = |loan: &Loan| loan.variable == variable && [loan.access, access].contains(&Access::Mutable);
        !own.is_retired && !is_shadowed && !self.loans.iter().any(conflicts)
    }

    pub fn lend(&mut self, variable: usize, access: Access) {
        self.loans.push(Loan { variable, access });
    }

    /// The variables that `make` declares end with it.
    pub fn scoped<R>(&mut self, make: impl FnOnce(&mut Self) -> R) -> R {
        let count = self.variables.len();
        let made = make(self);
        self.variables.truncate(count);
        self.loans.retain(|loan| loan.variable < count);
        made
    }

    /// The loans that `make` takes end with it.
    pub fn released<R>(&mut self, make: impl FnOnce(&mut Self) -> R) -> R {
        let count = self.loans.len();
        let made = make(self);
        self.loans.truncate(count);
        made
    }

    /// `make` may only read the `variables`.
    pub fn frozen<R>(&mut self, variables: impl IntoIterator<Item = usize>, make: impl FnOnce(&mut Self) -> R) -> R {
        self.released(|this| {
            variables.into_iter().for_each(|variable| this.lend(variable, Access::Shared));
            make(this)
        })
    }

    /// Notes the variables from `first` on, the last one first. With `retire`, that is the last use of each reference,
    /// which frees what it borrowed.
    pub fn observe(&mut self, first: usize, retire: bool) -> Vec<String> {
        let mut lines = Vec::new();
        for index in (first..self.variables.len()).rev() {
            let Variable { name, ty, earlier_loans, .. } = self.variables[index].clone();
            if self.has_log() && self.allows(index, Access::Shared) {
                lines.push(self.note_statement(&name, &ty));
            }
            if retire && ty.has_references() && !self.variables[index].is_retired {
                self.variables[index].is_retired = true;
                self.loans.truncate(earlier_loans);
            }
        }
        lines.chunks(4).map(|notes| notes.join(" ")).collect()
    }

    /// A call that logs `value` and gives it back.
    pub fn note(&mut self, value: &str) -> String {
        self.notes += 1;
        format!("note({}, {value}, log)", self.notes)
    }

    /// Logs `value`, or what it points to if it is not `Copy`.
    pub fn note_statement(&mut self, value: &str, ty: &Ty) -> String {
        match ty {
            Ty::Ref(_, target) if !ty.is_copy() => self.note_statement(&format!("*{value}"), target),
            Ty::Slice(..) => self.note(&format!("&{value}")) + ";",
            _ => self.note(value) + ";",
        }
    }
}
