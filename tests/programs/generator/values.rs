//! Expressions of any type: what is asked of one, reads, aggregates and options.

use super::scope::Life;
use super::text::{operand, tuple};
use super::types::{Access, Ty};
use super::{Generator, require, weights};

/// What an expression must be.
#[derive(Clone)]
pub struct Want {
    pub ty: Ty,
    /// rustc expects the type here, so the expression may coerce to it or leave it unsaid.
    pub is_expected: bool,
    /// It must not be a place, since it will be borrowed without a loan.
    pub is_temporary: bool,
    pub life: Life,
}

impl Want {
    /// An expression that has its type by itself, and is used up within the statement.
    pub fn exact(ty: &Ty) -> Self {
        Self { ty: ty.clone(), is_expected: false, is_temporary: false, life: Life::STATEMENT }
    }

    pub fn expected(ty: &Ty) -> Self {
        Self { is_expected: true, ..Self::exact(ty) }
    }

    pub fn temporary(ty: &Ty) -> Self {
        Self { is_temporary: true, ..Self::exact(ty) }
    }

    pub fn living(self, life: Life) -> Self {
        Self { life, ..self }
    }

    /// For a member of the aggregate that is wanted.
    pub fn part(&self, ty: &Ty) -> Self {
        Self { ty: ty.clone(), is_temporary: false, ..*self }
    }

    /// For the `x` of `[x; n]`, whose temporaries a `let` does not extend.
    pub fn repeated(&self, ty: &Ty) -> Self {
        Self { is_expected: self.is_expected && !ty.has_references(), ..self.source(ty) }
    }

    /// For an operand of type `ty`, from which the wanted value may borrow.
    pub fn source(&self, ty: &Ty) -> Self {
        Self::exact(ty).living(self.life.in_call())
    }
}

/// The literal of the tuple, struct or array `ty`, or its pattern.
pub fn assemble(ty: &Ty, parts: &[String]) -> String {
    match ty {
        Ty::Struct(declared) if declared.fields.is_empty() => ty.to_string(),
        Ty::Struct(declared) if declared.is_tuple() => format!("{ty}({})", parts.join(", ")),
        Ty::Struct(declared) => {
            let fields: Vec<_> =
                declared.fields.iter().zip(parts).map(|((name, _), part)| format!("{name}: {part}")).collect();
            format!("{ty} {{ {} }}", fields.join(", "))
        }
        Ty::Tuple(_) => tuple(parts),
        _ => format!("[{}]", parts.join(", ")),
    }
}

impl Generator {
    /// There may be none for a type with references.
    pub fn value(&mut self, want: &Want) -> Option<String> {
        self.fuel -= 1;
        let is_leaf = self.is_cramped() || self.chance(10 + 20 * self.depth);
        let table = if is_leaf { weights::LEAVES } else { weights::VALUES };
        self.depth += 1;
        let text = match want.ty.has_references() {
            true => self.choose(table, want),
            false => self.released(|this| this.choose(table, &want.clone().living(Life::STATEMENT))),
        };
        self.depth -= 1;
        text
    }

    /// Whether expressions should nest no further.
    pub fn is_cramped(&self) -> bool {
        self.fuel <= 0 || self.depth >= 4
    }

    pub fn plain(&mut self, want: &Want) -> String {
        self.value(want).unwrap_or_else(|| panic!("no expression has the type {}", want.ty))
    }

    pub fn operand(&mut self, ty: &Ty) -> String {
        operand(&self.plain(&Want::exact(ty)))
    }

    pub fn argument(&mut self, ty: &Ty) -> String {
        self.plain(&Want::expected(ty))
    }

    pub fn leaf(&mut self, want: &Want) -> Option<String> {
        self.choose(weights::LEAVES, want)
    }

    pub fn read(&mut self, want: &Want) -> Option<String> {
        require(!want.is_temporary && want.ty.is_copy())?;
        let place =
            self.place(Access::Shared, |place| place.ty.fits(&want.ty) && place.variable < want.life.variables)?;
        require(place.is_local() || self.chance(30))?;
        let text = self.spell(&place);
        self.lend(place.variable, Access::Shared);
        Some(text)
    }

    pub fn aggregate(&mut self, want: &Want) -> Option<String> {
        let parts = match &want.ty {
            Ty::Option(value) if self.chance(80) => return Some(format!("Some({})", self.value(&want.part(value))?)),
            Ty::Option(_) if want.is_expected => return Some("None".to_owned()),
            Ty::Option(value) => return Some(format!("None::<{value}>")),
            Ty::Array(element, Some(length @ 1..)) if self.chance(80) => vec![(**element).clone(); *length],
            Ty::Array(_, Some(0)) if want.is_expected && self.chance(50) => Vec::new(),
            Ty::Array(element, length) => {
                let length = length.map_or("N".to_owned(), |length| length.to_string());
                return Some(format!("[{}; {length}]", self.value(&want.repeated(element))?));
            }
            Ty::Tuple(_) | Ty::Struct(_) => want.ty.fields().into_iter().map(|(_, ty)| ty).collect(),
            ty => return self.rng.choice(ty.variants()).and_then(|variant| self.aggregate(&want.part(&variant))),
        };
        let parts: Option<Vec<_>> = parts.iter().map(|ty| self.value(&want.part(ty))).collect();
        Some(assemble(&want.ty, &parts?))
    }

    /// A struct's fields in any order, some of them from a base.
    pub fn shuffled_struct(&mut self, want: &Want) -> Option<String> {
        require(matches!(want.ty, Ty::Struct(_)))?;
        let mut fields = want.ty.fields();
        self.rng.shuffle(&mut fields);
        let given = self.rng.usize(1..=fields.len());
        let mut parts: Vec<_> =
            fields[..given].iter().map(|(name, ty)| format!("{name}: {}", self.argument(ty))).collect();
        if given < fields.len() {
            parts.push(format!("..{}", self.operand(&want.ty)));
        }
        Some(format!("{} {{ {} }}", want.ty, parts.join(", ")))
    }

    /// A member or an element of a temporary.
    pub fn projection(&mut self, want: &Want) -> Option<String> {
        require(!want.is_temporary && want.ty.is_copy())?;
        let mut wholes = self.compounds.clone();
        wholes.push(Ty::Tuple(vec![self.scalar_type(), want.ty.clone()]));
        wholes.push(Ty::Array(want.ty.clone().into(), Some(2)));
        let member = |whole: &Ty| whole.fields().into_iter().find(|(_, ty)| *ty == want.ty);
        wholes.retain(|whole| member(whole).is_some() || matches!(whole.elements(), Some((ty, 1..)) if *ty == want.ty));
        let whole = self.pick(&wholes);
        let base = operand(&self.value(&Want { is_temporary: true, ..want.source(&whole) })?);
        match whole.elements() {
            Some((_, length)) => Some(format!("{base}[{}]", self.index(length))),
            None => Some(format!("{base}.{}", member(&whole)?.0)),
        }
    }

    pub fn unwrapped(&mut self, want: &Want) -> Option<String> {
        let option = operand(&self.value(&want.source(&Ty::Option(want.ty.clone().into())))?);
        if self.dares() {
            return Some(format!("{option}.unwrap()"));
        }
        Some(format!("{option}.unwrap_or({})", self.value(&Want { is_expected: true, ..want.source(&want.ty) })?))
    }

    pub fn option_test(&mut self, want: &Want) -> Option<String> {
        require(want.ty == Ty::Bool)?;
        let ty = Ty::Option(self.scalar_type().into());
        let option = self.receiver_by_reference(&ty, Access::Shared, Life::STATEMENT)?;
        Some(format!("{option}.{}()", self.pick(&["is_some", "is_none"])))
    }

    pub fn copied_option(&mut self, want: &Want) -> Option<String> {
        let Ty::Option(value) = &want.ty else { return None };
        require(value.is_plain())?;
        let option = self.value(&Want::exact(&Ty::Option(Access::Shared.of((**value).clone()).into())))?;
        Some(format!("{}.copied()", operand(&option)))
    }

    /// The log shows when it was evaluated.
    pub fn noted(&mut self, want: &Want) -> Option<String> {
        require(self.has_log() && want.ty.is_copy())?;
        let value = self.value(&want.source(&want.ty))?;
        Some(self.note(&value))
    }

    /// A call that writes through a `&mut`.
    pub fn exchanged(&mut self, want: &Want) -> Option<String> {
        require(want.ty.is_plain())?;
        self.place(Access::Mutable, |place| place.ty == want.ty)?;
        let target = self.borrow(&Want::exact(&Access::Mutable.of(want.ty.clone())))?;
        if want.ty.is_int() && self.chance(70) {
            return Some(format!("bump({target})"));
        }
        Some(format!("mem::replace({target}, {})", self.argument(&want.ty)))
    }
}
