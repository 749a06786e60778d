//! An integer as a sum of multiples of atoms.

use crate::abi::Ty;
use crate::rust::proof::{Node, Operation, Width};

/// The index of an [`Atom`].
pub(super) type AtomId = usize;

/// A whole number that is no sum of others. In a loop, it is that of the present round.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Atom {
    /// The only value of this node.
    Input(Node),
    /// Some value of this node. The number tells it from others.
    Within(Node, usize),
    /// It does not wrap.
    Product(Sum, Sum),
    /// The value that the device has.
    Exact(Int),
    /// What the device makes of two such.
    Apply(Operation, Int, Int),
}

/// A whole number of any size.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Sum {
    pub constant: i64,
    /// Atoms in their order, with their factors. None of those is zero.
    pub terms: Vec<(AtomId, i64)>,
}

/// The value of the type `width` that has the low bits of `sum`.
///
/// Adding, subtracting and multiplying keep low bits right. So a sum may be out of the type's range on its way, and
/// its own factors may wrap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Int {
    pub sum: Sum,
    pub width: Width,
}

/// That of an integer of up to 64 bits.
pub(super) fn width(ty: &Ty) -> Option<Width> {
    let of = ty.scalar().filter(|of| of.size() <= 8 && (of.is_signed() || of.is_unsigned()))?;
    Some(Width { bits: 8 * of.size() as u32, is_signed: of.is_signed() })
}

impl Sum {
    pub fn of(atom: AtomId) -> Self {
        Self { constant: 0, terms: vec![(atom, 1)] }
    }

    fn factor(&self, atom: AtomId) -> Option<i64> {
        self.terms.iter().find(|(own, _)| *own == atom).map(|(_, factor)| *factor)
    }

    /// Its terms as a multiple of a sum whose factors have no common divisor, and whose first one is positive.
    pub fn primitive(&self) -> (i64, Self) {
        fn common(a: u64, b: u64) -> u64 {
            if b == 0 { a } else { common(b, a % b) }
        }
        let terms = Self { constant: 0, terms: self.terms.clone() };
        let Some((_, first)) = self.terms.first() else { return (0, terms) };
        // This one has no opposite.
        if self.terms.iter().any(|(_, factor)| *factor == i64::MIN) {
            return (1, terms);
        }
        let divisor = self.terms.iter().fold(0, |all, (_, factor)| common(all, factor.unsigned_abs()));
        let scale = divisor as i64 * first.signum();
        (scale, Self { constant: 0, terms: self.terms.iter().map(|(atom, factor)| (*atom, factor / scale)).collect() })
    }

    /// The multiple of `part` that is among its terms, if there is one.
    pub fn multiple_of(&self, part: &Self) -> Option<i64> {
        let (first, factor) = *part.terms.first()?;
        let scale = self.factor(first)?.checked_div(factor)?;
        let is_there = |(atom, factor): &(AtomId, i64)| {
            self.factor(*atom).is_some_and(|own| factor.checked_mul(scale) == Some(own))
        };
        part.terms.iter().all(is_there).then_some(scale)
    }

    /// It, without the atoms of `part`.
    pub fn without(&self, part: &Self) -> Self {
        let terms = self.terms.iter().filter(|(atom, _)| part.factor(*atom).is_none()).copied().collect();
        Self { constant: self.constant, terms }
    }
}

impl Int {
    /// It makes the constant and the factors as small as their low bits allow.
    pub fn new(mut sum: Sum, width: Width) -> Self {
        let least = |number: i64| Width { is_signed: true, ..width }.wrap(number.into()) as i64;
        sum.constant = least(sum.constant);
        sum.terms.iter_mut().for_each(|(_, factor)| *factor = least(*factor));
        sum.terms.retain(|(_, factor)| *factor != 0);
        Self { sum, width }
    }

    pub fn number(value: i128, width: Width) -> Self {
        Self::new(Sum { constant: value as i64, terms: Vec::new() }, width)
    }

    pub fn usize(value: usize) -> Self {
        Self::number(value as i128, Width::USIZE)
    }

    pub fn constant(&self) -> Option<i128> {
        self.sum.terms.is_empty().then(|| self.width.wrap(self.sum.constant.into()))
    }

    /// `self + scale * other`, wrapping.
    pub fn plus(&self, scale: i64, other: &Sum) -> Self {
        let mut sum = self.sum.clone();
        sum.constant = sum.constant.wrapping_add(scale.wrapping_mul(other.constant));
        for (atom, factor) in &other.terms {
            let factor = scale.wrapping_mul(*factor);
            match sum.terms.binary_search_by_key(atom, |(own, _)| *own) {
                Ok(at) => sum.terms[at].1 = sum.terms[at].1.wrapping_add(factor),
                Err(at) => sum.terms.insert(at, (*atom, factor)),
            }
        }
        Self::new(sum, self.width)
    }

    pub fn add(&self, other: &Self) -> Self {
        self.plus(1, &other.sum)
    }

    pub fn sub(&self, other: &Self) -> Self {
        self.plus(-1, &other.sum)
    }

    /// `self + by`, wrapping.
    pub fn offset(&self, by: i64) -> Self {
        self.plus(1, &Sum { constant: by, terms: Vec::new() })
    }
}
