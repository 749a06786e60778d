//! The types of a program's values, and the choice among them.

use std::fmt;
use std::rc::Rc;

use super::Generator;
use super::text::tuple;

pub const INTEGERS: [&str; 12] =
    ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "usize", "isize", "u128", "i128"];
pub const FLOATS: [&str; 2] = ["f32", "f64"];
pub const VARIANTS: [&str; 3] = ["Mode::Low", "Mode::Middle", "Mode::High"];
pub const U32: Ty = Ty::Int("u32");
pub const U64: Ty = Ty::Int("u64");
pub const USIZE: Ty = Ty::Int("usize");
pub const UNIT: Ty = Ty::Tuple(Vec::new());

#[derive(Clone, PartialEq)]
pub enum Ty {
    Bool,
    Int(&'static str),
    Float(&'static str),
    /// The function's `T: Int`.
    Generic,
    /// The program's `Mode`.
    Enum,
    Ordering,
    Struct(Rc<Struct>),
    /// The program's `Shape`, with its path and its variants.
    Shape(String, Vec<Rc<Struct>>),
    Tuple(Vec<Ty>),
    /// Without a length, it has the function's `N`.
    Array(Box<Ty>, Option<usize>),
    /// With the least length that it can have.
    Slice(Box<Ty>, usize),
    Option(Box<Ty>),
    /// Its error is the first of the program's numbers. It holds no references.
    Result(Box<Ty>, Box<Ty>),
    Ref(Access, Box<Ty>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Shared,
    Mutable,
}

#[derive(PartialEq)]
pub struct Struct {
    /// It serves as a type and in an expression.
    pub path: String,
    pub fields: Vec<(String, Ty)>,
}

impl Access {
    pub fn of(self, target: Ty) -> Ty {
        Ty::Ref(self, target.into())
    }

    pub fn sign(self) -> &'static str {
        if self == Self::Mutable { "&mut " } else { "&" }
    }

    /// The end of the name of a method that gives this access.
    pub fn suffix(self) -> &'static str {
        if self == Self::Mutable { "_mut" } else { "" }
    }
}

impl Struct {
    pub fn is_tuple(&self) -> bool {
        self.fields.first().is_some_and(|(name, _)| name == "0")
    }
}

impl Ty {
    /// Whether `test` holds for this type or one in its name.
    pub fn mentions(&self, test: fn(&Ty) -> bool) -> bool {
        test(self)
            || match self {
                Self::Tuple(parts) => parts.iter().any(|part| part.mentions(test)),
                Self::Array(inner, _)
                | Self::Slice(inner, _)
                | Self::Option(inner)
                | Self::Result(inner, _)
                | Self::Ref(_, inner) => inner.mentions(test),
                _ => false,
            }
    }

    pub fn has_references(&self) -> bool {
        self.mentions(|ty| matches!(ty, Self::Ref(..)))
    }

    pub fn has_mutable_references(&self) -> bool {
        self.mentions(|ty| matches!(ty, Self::Ref(Access::Mutable, _)))
    }

    pub fn is_copy(&self) -> bool {
        !matches!(self, Self::Slice(..)) && !self.has_mutable_references()
    }

    /// Whether it is `Copy` and borrows nothing. There is always an expression for such a type.
    pub fn is_plain(&self) -> bool {
        self.is_copy() && !self.has_references()
    }

    pub fn is_concrete_int(&self) -> bool {
        matches!(self, Self::Int(_))
    }

    pub fn is_int(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Generic)
    }

    pub fn is_signed(&self) -> bool {
        matches!(self, Self::Int(name) if name.starts_with('i'))
    }

    pub fn is_unsigned(&self) -> bool {
        matches!(self, Self::Int(name) if name.starts_with('u'))
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::Float(_))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Float(_))
    }

    /// The width of a number. That of `T` is at least 8.
    pub fn bits(&self) -> u32 {
        match self {
            Self::Int(name) | Self::Float(name) => name[1..].parse().unwrap_or(64),
            _ => 8,
        }
    }

    /// The members of a tuple or a struct.
    pub fn fields(&self) -> Vec<(String, Ty)> {
        match self {
            Self::Struct(declared) => declared.fields.clone(),
            Self::Tuple(parts) => parts.iter().enumerate().map(|(at, part)| (at.to_string(), part.clone())).collect(),
            _ => Vec::new(),
        }
    }

    /// The element of an array or a slice, and the least length.
    pub fn elements(&self) -> Option<(&Ty, usize)> {
        match self {
            Self::Array(element, length) => Some((element, length.unwrap_or(0))),
            Self::Slice(element, least) => Some((element, *least)),
            _ => None,
        }
    }

    /// Whether it is the type `wanted`, with slices that are long enough.
    pub fn fits(&self, wanted: &Ty) -> bool {
        match (self, wanted) {
            (Self::Slice(..), Self::Slice(..)) => self.unsizes_to(wanted),
            (Self::Ref(access, target), Self::Ref(asked, wanted)) => access == asked && target.fits(wanted),
            _ => self == wanted,
        }
    }

    /// As [`fits`](Self::fits), but an array will do for a slice.
    pub fn unsizes_to(&self, wanted: &Ty) -> bool {
        match (self.elements(), wanted) {
            (Some((element, length)), Self::Slice(asked, least)) => element == &**asked && length >= *least,
            _ => self.fits(wanted),
        }
    }

    /// A slice with half the least length.
    pub fn halved(self) -> Ty {
        match self {
            Self::Slice(element, least) => Self::Slice(element, least / 2),
            other => other,
        }
    }

    /// With `int` for `T` and `length` for `N`.
    pub fn instance(&self, int: &Ty, length: usize) -> Ty {
        let inner = |ty: &Ty| Box::new(ty.instance(int, length));
        match self {
            Self::Generic => int.clone(),
            Self::Tuple(parts) => Self::Tuple(parts.iter().map(|part| *inner(part)).collect()),
            Self::Array(element, own) => Self::Array(inner(element), own.or(Some(length))),
            Self::Slice(element, least) => Self::Slice(inner(element), *least),
            Self::Option(value) => Self::Option(inner(value)),
            Self::Result(value, error) => Self::Result(inner(value), error.clone()),
            Self::Ref(access, target) => Self::Ref(*access, inner(target)),
            _ => self.clone(),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool => write!(out, "bool"),
            Self::Int(name) | Self::Float(name) => write!(out, "{name}"),
            Self::Generic => write!(out, "T"),
            Self::Enum => write!(out, "Mode"),
            Self::Ordering => write!(out, "Ordering"),
            Self::Shape(path, _) => write!(out, "{path}"),
            Self::Result(value, error) => write!(out, "Result<{value}, {error}>"),
            Self::Struct(declared) => write!(out, "{}", declared.path),
            Self::Tuple(parts) => write!(out, "{}", tuple(&parts.iter().map(Ty::to_string).collect::<Vec<_>>())),
            Self::Array(element, Some(length)) => write!(out, "[{element}; {length}]"),
            Self::Array(element, None) => write!(out, "[{element}; N]"),
            Self::Slice(element, _) => write!(out, "[{element}]"),
            Self::Option(value) => write!(out, "Option<{value}>"),
            Self::Ref(access, target) => write!(out, "{}{target}", access.sign()),
        }
    }
}

impl Generator {
    pub fn access(&mut self) -> Access {
        self.pick(&[Access::Shared, Access::Mutable])
    }

    /// Not `T`.
    pub fn int_type(&mut self) -> Ty {
        let preferred = self.pick(&self.numbers.clone());
        if preferred.is_concrete_int() && self.chance(90) { preferred } else { Ty::Int(self.pick(&INTEGERS)) }
    }

    pub fn scalar_type(&mut self) -> Ty {
        match self.rng.u32(..20) {
            0..8 if self.body.has_type => Ty::Generic,
            8 | 9 => Ty::Bool,
            10 => Ty::Enum,
            _ => self.pick(&self.numbers.clone()),
        }
    }

    pub fn plain_type(&mut self) -> Ty {
        match self.rng.u32(..20) {
            0..3 if self.body.has_length => Ty::Array(self.scalar_type().into(), None),
            3 => Ty::Option(self.scalar_type().into()),
            4..12 => self.pick(&self.compounds.clone()),
            12 if self.chance(50) => Ty::Ordering,
            12 => self.result_type(),
            _ => self.scalar_type(),
        }
    }

    pub fn result_of(&self, value: Ty) -> Ty {
        Ty::Result(value.into(), self.numbers[0].clone().into())
    }

    pub fn result_type(&mut self) -> Ty {
        let value = self.scalar_type();
        self.result_of(value)
    }

    /// A slice of plain elements, mostly one that a variable with `access` can give.
    pub fn slice_type(&mut self, access: Access) -> Ty {
        let found = self.place(access, |place| place.ty.elements().is_some_and(|(element, _)| element.is_plain()));
        match found.as_ref().and_then(|place| place.ty.elements()) {
            Some((element, length)) => Ty::Slice(element.clone().into(), length),
            None => Ty::Slice(self.pick(&self.numbers.clone()).into(), self.rng.usize(..4)),
        }
    }

    /// Mostly one that can borrow from a variable. Only a shared one can lead to another reference.
    pub fn reference_type(&mut self, access: Access) -> Ty {
        let target = match self.rng.u32(..10) {
            0 => self.slice_type(access),
            1 | 2 => self.slice_type(access).halved(),
            3 if access == Access::Shared => self.reference_type(access),
            _ => self.place(access, |place| place.ty.is_plain()).map_or_else(|| self.plain_type(), |place| place.ty),
        };
        access.of(target)
    }

    /// A `Copy` type that holds shared references.
    pub fn borrowing_type(&mut self) -> Ty {
        let reference = self.reference_type(Access::Shared);
        match self.rng.u32(..10) {
            0 => Ty::Option(reference.into()),
            1 => Ty::Tuple(vec![reference, self.scalar_type()]),
            2 => Ty::Array(reference.into(), Some(2)),
            3 => Access::Shared.of(Ty::Slice(reference.into(), 2)),
            _ => reference,
        }
    }

    /// A type for a variable or a parameter: one that is `Copy`, or a `&mut`.
    pub fn any_type(&mut self) -> Ty {
        match self.rng.u32(..10) {
            0..3 => self.reference_type(Access::Mutable),
            3..6 => self.borrowing_type(),
            _ => self.plain_type(),
        }
    }
}
