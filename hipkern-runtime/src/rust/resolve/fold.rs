//! Makes expressions, and works out those that are constant as rustc would.

use hipkern_source::tree::Literal;

use crate::abi::{Constant, Scalar, Shape, Ty};
use crate::error::Result;
use crate::rust::function::Hole;
use crate::rust::ir::{At, Expr, Kind, Operator, types};

/// A larger array of one value is made on the device.
const MOST_REPEATS: usize = 1 << 20;

pub(super) fn literal(value: &Literal, ty: &Ty) -> Expr {
    let bits = match (value, ty.scalar()) {
        (Literal::Bool { value }, _) => u128::from(*value),
        (Literal::Number { text }, Some(Scalar::F32)) => text.parse().map_or(0, f32::to_bits).into(),
        (Literal::Number { text }, Some(Scalar::F64)) => text.parse().map_or(0, f64::to_bits).into(),
        (Literal::Number { text }, of) => {
            let size: u128 = text.trim_start_matches('-').parse().unwrap_or(0);
            wrap(of.unwrap_or(Scalar::U128), if text.starts_with('-') { size.wrapping_neg() } else { size })
        }
    };
    Expr::constant(ty.clone(), [bits])
}

/// The constant in `hole`, unless the host cannot read all of it.
pub(super) fn from_host(hole: &Hole, at: &At) -> Result<Expr> {
    match width(&hole.types[0], &hole.constant) {
        Some(_) => Ok(Expr::constant(hole.types[0].clone(), &hole.constant[..])),
        None => Err(at.refuse("this constant holds an iterator; make that in the function")),
    }
}

/// How many of `words` a `ty` takes.
fn width(ty: &Ty, words: &[u128]) -> Option<usize> {
    let several = |ty: &Ty, count: usize, start: usize| {
        (0..count).try_fold(start, |used, _| Some(used + width(ty, words.get(used..)?)?))
    };
    match ty {
        Ty::Scalar(_) | Ty::Enum(..) | Ty::Address(_) => Some(1),
        Ty::Ref(target, false) => width(target, words),
        Ty::Array(element, count) => several(element, *count, 0),
        Ty::Slice(element) => several(element, *words.first()? as usize, 1),
        Ty::Library("option", value) => several(&value[0], *words.first()? as usize, 1),
        Ty::Record(of) if matches!(of.shape, Shape::Enum(_)) => {
            of.fields[of.fields_of(*words.first()? as usize)].iter().try_fold(1, |used, (_, ty)| several(ty, 1, used))
        }
        Ty::Ref(_, true) | Ty::Inferred => None,
        _ if types::is_iterator(ty) => None,
        _ => types::members(ty).iter().try_fold(0, |used, (_, ty)| several(ty, 1, used)),
    }
}

/// The words of the part that comes after `earlier` in `words`.
fn part<'a>(earlier: impl Iterator<Item = &'a Ty>, ty: &Ty, mut words: &[u128]) -> Option<Expr> {
    for ty in earlier {
        words = words.get(width(ty, words)?..)?;
    }
    Some(Expr::constant(ty.clone(), words.get(..width(ty, words)?)?))
}

pub(super) fn member(base: Expr, index: usize) -> Expr {
    let members = types::members(&base.ty);
    let ty = &members[index].1;
    let known = match &base.kind {
        // The words of an enum hold only one variant's fields.
        Kind::Constant(_) if index > 0 && matches!(&base.ty, Ty::Record(of) if matches!(of.shape, Shape::Enum(_))) => {
            None
        }
        Kind::Constant(words) => part(members[..index].iter().map(|(_, ty)| ty), ty, words),
        _ => None,
    };
    known.unwrap_or_else(|| Expr::new(ty.clone(), Kind::Field(index), vec![base]))
}

/// A `ty` with these members or elements. They say what `ty` leaves open.
pub(super) fn make(ty: &Ty, parts: Vec<Expr>) -> Expr {
    let own = || types::with_parts(ty, parts.iter().map(|part| part.ty.clone()).collect());
    Expr::new(if types::is_open(ty) { own() } else { ty.clone() }, Kind::Make, parts)
}

/// `value as ty`.
pub(super) fn cast(value: Expr, ty: &Ty) -> Expr {
    if value.ty == *ty { value } else { scalar(Expr::new(ty.clone(), Kind::Cast, vec![value])) }
}

pub(super) fn not(test: Expr) -> Expr {
    scalar(Expr::operation(Operator::Not, vec![test]))
}

pub(super) fn element(base: Expr, index: Expr, check: Option<At>) -> Expr {
    let ty = &types::element(&base.ty).unwrap_or(&base.ty).clone();
    let position = index.bits().map(|position| position as usize);
    let is_inside = matches!((&base.ty, position), (Ty::Array(_, count), Some(position)) if position < *count);
    let known = match (&base.kind, position) {
        (Kind::Constant(words), Some(position)) if is_inside => part(std::iter::repeat_n(ty, position), ty, words),
        _ => None,
    };
    known.unwrap_or_else(|| Expr::new(ty.clone(), Kind::Element(check.filter(|_| !is_inside)), vec![base, index]))
}

/// What `reference` leads to.
pub(super) fn deref(reference: Expr) -> Expr {
    let Ty::Ref(target, _) = &reference.ty else { return reference };
    let ty = (**target).clone();
    match &reference.kind {
        Kind::Constant(_) if !matches!(ty, Ty::Slice(_)) => Expr { ty, ..reference },
        Kind::Borrow if reference.parts[0].ty == ty && matches!(reference.parts[0].kind, Kind::Variable(_)) => {
            reference.parts[0].clone()
        }
        _ => Expr::new(ty, Kind::Deref, vec![reference]),
    }
}

/// What all the references around `value` lead to.
pub(super) fn deref_all(value: Expr) -> Expr {
    if matches!(value.ty, Ty::Ref(..)) { deref_all(deref(value)) } else { value }
}

/// A reference of type `ty` to `place`, which has memory.
pub(super) fn borrow(mut place: Expr, ty: Ty) -> Expr {
    match (&place.kind, &place.ty, &ty) {
        (Kind::Constant(words), Ty::Array(_, count), Ty::Ref(target, _)) if matches!(**target, Ty::Slice(_)) => {
            Expr::constant(ty, [&[*count as u128], &words[..]].concat())
        }
        (Kind::Constant(_), ..) => Expr { ty, ..place },
        (Kind::Deref, ..) if place.parts[0].ty == ty && matches!(place.parts[0].kind, Kind::Constant(_)) => {
            place.parts.swap_remove(0)
        }
        _ => Expr::new(ty, Kind::Borrow, vec![place]),
    }
}

/// Makes `value` a constant if it is made of constants, and says whether it is one.
pub(super) fn promote(value: &mut Expr) -> bool {
    if !matches!(value.kind, Kind::Constant(_))
        && let Some(words) = words(value)
    {
        *value = Expr::constant(value.ty.clone(), words);
    }
    matches!(value.kind, Kind::Constant(_))
}

fn words(value: &Expr) -> Option<Constant> {
    let parts = || value.parts.iter().map(words).collect::<Option<Vec<Constant>>>().map(|parts| parts.concat());
    match (&value.kind, &value.ty) {
        (Kind::Constant(words), _) => Some(words.to_vec()),
        (Kind::Unused, _) => Some(Vec::new()),
        (Kind::Make, Ty::Record(of)) if matches!(of.shape, Shape::Callable(_) | Shape::Iterator(_)) => None,
        (Kind::Make, Ty::Library("option", _)) => Some([vec![1], parts()?].concat()),
        (Kind::Make, _) => parts(),
        (Kind::Repeat, Ty::Array(_, count @ ..MOST_REPEATS)) => Some(parts()?.repeat(*count)),
        (Kind::Field(index), _) => {
            let whole = Expr::constant(value.parts[0].ty.clone(), words(&value.parts[0])?);
            Some(member(whole, *index)).filter(|part| part.parts.is_empty()).as_ref().and_then(words)
        }
        _ => None,
    }
}

pub(super) fn lazy(is_and: bool, left: Expr, right: Expr) -> Expr {
    match (left.bits(), right.bits()) {
        (Some(bits), _) if bits != u128::from(is_and) => left,
        (Some(_), Some(_)) => right,
        _ => Expr::new(types::BOOL, if is_and { Kind::And } else { Kind::Or }, vec![left, right]),
    }
}

/// The result of an operation or a cast of constants, unless its check fails. Any other stays as it is.
pub(super) fn scalar(mut expr: Expr) -> Expr {
    for part in expr.parts.iter_mut().filter(|part| matches!(part.kind, Kind::Field(_))) {
        promote(part);
    }
    let known = || {
        let of = expr.parts[0].ty.scalar().filter(|of| !of.is_half())?;
        let a = expr.parts[0].bits()?;
        let b = expr.parts.get(1).map_or(Some(0), Expr::bits)?;
        match (&expr.kind, of) {
            (Kind::Operation(operator, _), Scalar::F32) => {
                float32(*operator, f32::from_bits(a as u32), f32::from_bits(b as u32))
            }
            (Kind::Operation(operator, _), Scalar::F64) => {
                float64(*operator, f64::from_bits(a as u64), f64::from_bits(b as u64))
            }
            (Kind::Operation(operator, check), _) => integer(*operator, of, a, b)
                .filter(|(_, overflows)| !overflows || check.is_none())
                .map(|(bits, _)| bits),
            _ => convert(of, expr.ty.scalar().filter(|to| !to.is_half())?, a),
        }
    };
    match known() {
        Some(bits) => Expr::constant(expr.ty, [bits]),
        None => expr,
    }
}

/// The low bits of `bits` that a `of` has, extended.
fn wrap(of: Scalar, bits: u128) -> u128 {
    let spare = 128 - 8 * of.size();
    if of.is_signed() { ((bits << spare) as i128 >> spare) as u128 } else { bits << spare >> spare }
}

fn compare<T: PartialOrd>(operator: Operator, a: T, b: T) -> Option<u128> {
    let holds = match operator {
        Operator::Eq => a == b,
        Operator::Ne => a != b,
        Operator::Lt => a < b,
        Operator::Le => a <= b,
        Operator::Gt => a > b,
        Operator::Ge => a >= b,
        _ => return None,
    };
    Some(holds.into())
}

/// The wrapped result, and whether it overflowed.
fn integer(operator: Operator, of: Scalar, a: u128, b: u128) -> Option<(u128, bool)> {
    let size = 8 * of.size() as u128;
    macro_rules! widely {
        ($wide:ty) => {{
            let left = a as $wide;
            let right = b as $wide;
            let (result, overflows) = match operator {
                Operator::Add => left.overflowing_add(right),
                Operator::Sub => left.overflowing_sub(right),
                Operator::Mul => left.overflowing_mul(right),
                Operator::Neg => left.overflowing_neg(),
                Operator::Div => (left.checked_div(right)?, false),
                Operator::Rem => (left.checked_rem(right)?, wrap(of, (left / right) as u128) != (left / right) as u128),
                Operator::BitAnd => (left & right, false),
                Operator::BitOr => (left | right, false),
                Operator::BitXor => (left ^ right, false),
                Operator::Not if of == Scalar::Bool => (left ^ 1, false),
                Operator::Not => (wrap(of, !a) as $wide, false),
                Operator::Shl => (wrap(of, a << (b % size)) as $wide, b >= size),
                Operator::Shr => (left >> (b % size), b >= size),
                _ => return Some((compare(operator, left, right)?, false)),
            };
            let wrapped = wrap(of, result as u128);
            Some((wrapped, overflows || wrapped != result as u128))
        }};
    }
    if of.is_signed() { widely!(i128) } else { widely!(u128) }
}

macro_rules! floats {
    ($($name:ident $ty:ty;)*) => {$(
        fn $name(operator: Operator, a: $ty, b: $ty) -> Option<u128> {
            let result = match operator {
                Operator::Add => a + b,
                Operator::Sub => a - b,
                Operator::Mul => a * b,
                Operator::Div => a / b,
                Operator::Rem => a % b,
                Operator::Neg => -a,
                _ => return compare(operator, a, b),
            };
            // Hosts differ in which NaN they make, and the text must not.
            Some(if result.is_nan() && operator != Operator::Neg { <$ty>::NAN } else { result }.to_bits().into())
        }
    )*};
}
floats! {
    float32 f32;
    float64 f64;
}

fn convert(from: Scalar, to: Scalar, bits: u128) -> Option<u128> {
    let real = match from {
        Scalar::F32 => f64::from(f32::from_bits(bits as u32)),
        Scalar::F64 => f64::from_bits(bits as u64),
        _ => {
            return Some(match (to, from.is_signed()) {
                (Scalar::F32, true) => (bits as i128 as f32).to_bits().into(),
                (Scalar::F32, false) => (bits as f32).to_bits().into(),
                (Scalar::F64, true) => (bits as i128 as f64).to_bits().into(),
                (Scalar::F64, false) => (bits as f64).to_bits().into(),
                _ => wrap(to, bits),
            });
        }
    };
    let most = u128::MAX >> (128 - 8 * to.size() + usize::from(to.is_signed()));
    Some(match to {
        Scalar::F32 => (real as f32).to_bits().into(),
        Scalar::F64 => real.to_bits().into(),
        _ if to.is_signed() => (real as i128).clamp(!most as i128, most as i128) as u128,
        _ => (real as u128).min(most),
    })
}

#[test]
fn integers_fold_as_rust_computes_them() {
    type Reference = fn(i8, i8) -> Option<i8>;
    let references: [(Operator, Reference); 7] = [
        (Operator::Add, i8::checked_add),
        (Operator::Sub, i8::checked_sub),
        (Operator::Mul, i8::checked_mul),
        (Operator::Div, i8::checked_div),
        (Operator::Rem, i8::checked_rem),
        (Operator::Shl, |a, b| a.checked_shl(b.try_into().ok()?)),
        (Operator::Shr, |a, b| a.checked_shr(b.try_into().ok()?)),
    ];
    for (operator, reference) in references {
        for (a, b) in (i8::MIN..=i8::MAX).flat_map(|a| (i8::MIN..=i8::MAX).map(move |b| (a, b))) {
            let folded = integer(operator, Scalar::I8, a as u128, b as u128).filter(|(_, overflows)| !overflows);
            assert_eq!(
                folded.map(|(bits, _)| bits),
                reference(a, b).map(|result| result as u128),
                "{a} {operator:?} {b}"
            );
        }
    }
}
