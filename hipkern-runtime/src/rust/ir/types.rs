//! What the types of a Rust body are made of.

use crate::abi::{Record, Scalar, Shape, Ty};

pub const BOOL: Ty = Ty::Scalar(Scalar::Bool);
pub const USIZE: Ty = Ty::Scalar(Scalar::Usize);
pub const UNIT: Ty = Ty::Library("unit", Vec::new());

/// The names of the members of a tuple.
pub const POSITIONS: [&str; 8] = ["0", "1", "2", "3", "4", "5", "6", "7"];

pub fn reference(target: Ty, is_mutable: bool) -> Ty {
    Ty::Ref(Box::new(target), is_mutable)
}

/// The names and the types of its fields. An `Option` has `some` and `value`.
pub fn members(ty: &Ty) -> Vec<(&'static str, Ty)> {
    let each = |names: &[&'static str], ty: &Ty| names.iter().map(|name| (*name, ty.clone())).collect();
    match ty {
        Ty::Struct(of) => of.fields.iter().map(|field| (field.name, field.ty.clone())).collect(),
        Ty::Record(of) => of.fields.clone(),
        Ty::Library("tuple", parts) => POSITIONS.into_iter().zip(parts.iter().cloned()).collect(),
        Ty::Library("option", value) => vec![("some", BOOL), ("value", value[0].clone())],
        Ty::Library("dim3", _) => each(&["x", "y", "z"], &USIZE),
        Ty::Library("range" | "range_inclusive", end) => each(&["start", "end"], &end[0]),
        Ty::Library("range_from", end) => each(&["start"], &end[0]),
        Ty::Library("range_to" | "range_to_inclusive", end) => each(&["end"], &end[0]),
        _ => Vec::new(),
    }
}

/// The names and the types of its parts, if a kernel is passed those one by one.
pub fn bundled(ty: &Ty) -> Option<Vec<(String, Ty)>> {
    match ty {
        Ty::Array(element, count) if holds_reference(element) || bundled(element).is_some() => {
            Some((0..*count).map(|index| (index.to_string(), (**element).clone())).collect())
        }
        Ty::Record(of) if of.shape == Shape::Struct => {
            Some(of.fields.iter().map(|(name, ty)| ((*name).to_owned(), ty.clone())).collect())
        }
        _ => None,
    }
}

pub fn option(value: Ty) -> Ty {
    Ty::Library("option", vec![value])
}

/// How many references are around it.
pub fn depth(ty: &Ty) -> usize {
    if let Ty::Ref(target, _) = ty { 1 + depth(target) } else { 0 }
}

/// Visits it, and each type that it is made of.
pub fn visit(ty: &Ty, visitor: &mut dyn FnMut(&Ty)) {
    visitor(ty);
    match ty {
        Ty::Array(part, _) | Ty::Slice(part) | Ty::Ref(part, _) => visit(part, visitor),
        Ty::Library(_, parts) => parts.iter().for_each(|part| visit(part, visitor)),
        Ty::Record(of) => of.fields.iter().for_each(|(_, part)| visit(part, visitor)),
        _ => {}
    }
}

/// Whether only a value can say all that it is.
pub fn is_open(ty: &Ty) -> bool {
    let mut is_open = false;
    visit(ty, &mut |part| is_open |= matches!(part, Ty::Inferred));
    is_open
}

/// The numbers of the closures and the functions in it.
pub fn callables(ty: &Ty) -> Vec<usize> {
    let mut all = Vec::new();
    visit(ty, &mut |part| {
        if let Ty::Record(of) = part
            && let Shape::Callable(number) = of.shape
        {
            all.push(number);
        }
    });
    all
}

pub fn holds_callable(ty: &Ty) -> bool {
    !callables(ty).is_empty()
}

/// Whether a value of the type `own` is what rustc calls a `wanted`.
pub fn fits(own: &Ty, wanted: &Ty) -> bool {
    own == wanted || (is_open(wanted) && depth(own) >= depth(wanted))
}

/// `ty`, with `parts` for the types of its members or elements.
pub fn with_parts(ty: &Ty, parts: Vec<Ty>) -> Ty {
    match ty {
        Ty::Record(of) => {
            let fields = of.fields.iter().map(|(name, _)| *name).zip(parts).collect();
            Record { fields, ..Record::clone(of) }.into()
        }
        Ty::Array(_, count) if !parts.is_empty() => Ty::Array(Box::new(parts[0].clone()), *count),
        Ty::Library(name, _) => Ty::Library(name, parts),
        _ => ty.clone(),
    }
}

pub fn is_range(ty: &Ty) -> bool {
    matches!(ty, Ty::Library(name, _) if name.starts_with("range"))
}

/// That of an array or a slice.
pub fn element(ty: &Ty) -> Option<&Ty> {
    match ty {
        Ty::Array(element, _) | Ty::Slice(element) => Some(element),
        _ => None,
    }
}

/// What a `for` loop over it gives, if it has random access.
pub fn item(ty: &Ty) -> Option<Ty> {
    let pair = |parts: [Ty; 2]| Ty::Library("tuple", parts.into());
    let chunk = |element: &Ty| Ty::Slice(Box::new(element.clone()));
    Some(match ty {
        Ty::Array(element, _) => (**element).clone(),
        Ty::Ref(target, is_mutable) => reference(element(target)?.clone(), *is_mutable),
        Ty::Library(name, of) => match (*name, &of[..]) {
            ("strided", _) => USIZE,
            ("range" | "range_inclusive", [end]) => end.clone(),
            ("elements" | "elements_const", [element]) => reference(element.clone(), *name == "elements"),
            ("chunks" | "pieces", [element]) => reference(chunk(element), true),
            ("chunks_const" | "pieces_const" | "overlaps", [element]) => reference(chunk(element), false),
            ("values" | "reversed" | "stepped", [inner]) => item(inner)?,
            ("enumerated", [inner]) => pair([USIZE, item(inner)?]),
            ("zipped", [left, right]) => pair([item(left)?, item(right)?]),
            ("dereferenced", [inner]) => match item(inner)? {
                Ty::Ref(target, _) => *target,
                _ => return None,
            },
            _ => return None,
        },
        _ => return None,
    })
}

/// Whether the number of its items fits 64 bits, and takes no division by the size of the grid.
pub fn is_countable(ty: &Ty) -> bool {
    let mut is_countable = true;
    visit(ty, &mut |part| is_countable &= !matches!(part, Ty::Library("range_inclusive" | "strided", _)));
    is_countable
}

/// Whether it is a reference to a single value, and not to a slice.
pub fn refers_to_one(ty: &Ty) -> bool {
    matches!(ty, Ty::Ref(target, _) if !matches!(**target, Ty::Slice(_)))
}

/// The iterator that a `for` loop makes of it.
pub fn iterator(ty: &Ty) -> Ty {
    match ty {
        Ty::Array(..) => Ty::Library("values", vec![ty.clone()]),
        Ty::Ref(target, is_mutable) => Ty::Library(
            if *is_mutable { "elements" } else { "elements_const" },
            element(target).into_iter().cloned().collect(),
        ),
        _ => ty.clone(),
    }
}

/// Whether it is one of the standard library's iterators, and no range.
pub fn is_iterator(ty: &Ty) -> bool {
    matches!(ty, Ty::Library(..)) && !is_range(ty) && item(ty).is_some()
}

fn holds(ty: &Ty, only_mutable: bool) -> bool {
    match ty {
        Ty::Ref(_, is_mutable) => *is_mutable || !only_mutable,
        Ty::Array(element, _) | Ty::Slice(element) => holds(element, only_mutable),
        _ if is_iterator(ty) => item(ty).is_some_and(|item| holds(&item, only_mutable)),
        Ty::Library(_, parts) => parts.iter().any(|part| holds(part, only_mutable)),
        Ty::Record(of) => of.fields.iter().any(|(_, part)| holds(part, only_mutable)),
        _ => false,
    }
}

/// Whether a reference can be had from it.
pub fn holds_reference(ty: &Ty) -> bool {
    holds(ty, false)
}

/// Whether a mutable one can.
pub fn holds_mutable(ty: &Ty) -> bool {
    holds(ty, true)
}
