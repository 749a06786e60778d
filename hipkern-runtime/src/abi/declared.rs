//! A C++ variable as `hipkern/describe.h` describes it, so that its type can be checked with no compiler.

use std::fmt;

use hipkern_source::cpp_identifier;

use super::{Form, Ty};
use crate::wire::{Wire, wire};

#[derive(Clone)]
pub(crate) struct Declared {
    pub name: String,
    /// Whether it is `const` or `__constant__`.
    pub is_constant: bool,
    pub ty: CppType,
}
wire!(struct Declared { name, is_constant, ty });

#[derive(Clone)]
pub(crate) struct CppType {
    /// HIP's names of the numbers and vectors that fit it, by the rules for parameters.
    leaves: Vec<String>,
    pub size: u64,
    pub shape: Shape,
    /// For an array, its length.
    pub count: u64,
    /// What it points to, or its element.
    pub inside: Option<Box<CppType>>,
    pub fields: Vec<CppField>,
    pub details: Details,
}
wire!(struct CppType { leaves, size, shape, count, inside, fields, details });

/// What only a detailed [`Vocabulary`] asks for. It is never stored.
#[derive(Clone, Default)]
pub(crate) struct Details {
    pub align: u64,
    pub is_void: bool,
    pub points_to_const: bool,
    /// Whether its bytes can be copied, and all its fields are equally public.
    pub is_plain: bool,
    /// That of a struct or a union, as the compiler writes it.
    pub name: String,
}

impl Wire for Details {
    fn put(&self, _: &mut Vec<u8>) {}

    fn take(_: &mut &[u8]) -> Option<Self> {
        Some(Self::default())
    }
}

impl Details {
    fn read(words: &mut dyn Iterator<Item = u64>) -> Option<Self> {
        let align = words.next()?;
        let points_to_const = words.next()? != 0;
        let is_plain = words.next()? != 0;
        let function = Vec::from_iter(words.take_while(|word| *word != 0).map(|word| word as u8));
        let function = String::from_utf8_lossy(&function);
        let name = function.split_once("Type = ").map_or("", |(_, rest)| rest.trim_end_matches(']')).to_owned();
        Some(Self { align, is_void: false, points_to_const, is_plain, name })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Plain,
    Pointer,
    Array,
    /// `void`, or too many pointers away to be described.
    Anything,
}
wire!(
    enum Shape {
        Plain,
        Pointer,
        Array,
        Anything,
    }
);

#[derive(Clone)]
pub(crate) struct CppField {
    pub name: String,
    pub offset: u64,
    pub ty: CppType,
}
wire!(struct CppField { name, offset, ty });

/// What the numbers in a description stand for.
pub(crate) struct Vocabulary {
    /// At most 64 numbers and vectors.
    pub leaves: Vec<Ty>,
    pub fields: Vec<String>,
    pub is_detailed: bool,
}

/// HIP's name for `ty`, if it is a number or a vector.
fn leaf_name(ty: &Ty) -> Option<&'static str> {
    match ty {
        Ty::Scalar(scalar) => Some(scalar.hip_name()),
        Ty::Struct(of) => match of.form {
            Form::Vector(name) => Some(name),
            _ => None,
        },
        _ => None,
    }
}

impl Declared {
    /// `None` if `words` are no description.
    pub fn read(name: &str, words: &mut dyn Iterator<Item = u64>, vocabulary: &Vocabulary) -> Option<Self> {
        Some(Self { name: name.to_owned(), is_constant: words.next()? != 0, ty: CppType::read(words, vocabulary)? })
    }
}

impl CppType {
    pub fn read(words: &mut dyn Iterator<Item = u64>, vocabulary: &Vocabulary) -> Option<Self> {
        let bits = words.next()?;
        let fitting = vocabulary.leaves.iter().enumerate().filter(|(index, _)| bits >> index & 1 == 1);
        let leaves = fitting.filter_map(|(_, leaf)| Some(leaf_name(leaf)?.to_owned())).collect();
        let size = words.next()?;
        let mut details = if vocabulary.is_detailed && size > 0 { Details::read(words)? } else { Details::default() };
        let number = words.next()? as usize;
        let shape = *[Shape::Plain, Shape::Pointer, Shape::Array, Shape::Anything, Shape::Anything].get(number)?;
        details.is_void = number == 3;
        let count = if shape == Shape::Array { words.next()? } else { 0 };
        let has_inside = matches!(shape, Shape::Pointer | Shape::Array);
        let inside = if has_inside { Some(Box::new(Self::read(words, vocabulary)?)) } else { None };
        let mut fields = Vec::new();
        while let Some(number) = words.next()?.checked_sub(1) {
            let name = vocabulary.fields.get(number as usize)?.clone();
            fields.push(CppField { name, offset: words.next()?, ty: Self::read(words, vocabulary)? });
        }
        fields.sort_by_key(|field| field.offset);
        Some(Self { leaves, size, shape, count, inside, fields, details })
    }

    /// Whether it is a `ty`, or an array of them of any rank.
    pub fn is_made_of(&self, ty: &Ty) -> bool {
        self.fits(ty) || self.inside(Shape::Array).is_some_and(|element| element.is_made_of(ty))
    }

    fn inside(&self, shape: Shape) -> Option<&Self> {
        self.inside.as_deref().filter(|_| self.shape == shape)
    }

    pub fn fits(&self, ty: &Ty) -> bool {
        let ty = ty.in_hip();
        match (&ty, leaf_name(&ty)) {
            _ if self.shape == Shape::Anything => true,
            (_, Some(name)) => self.leaves.iter().any(|leaf| leaf == name),
            (Ty::Address(element), _) => self.inside(Shape::Pointer).is_some_and(|pointee| pointee.fits(element)),
            (Ty::Array(element, count), _) => {
                self.count == *count as u64 && self.inside(Shape::Array).is_some_and(|theirs| theirs.fits(element))
            }
            (Ty::Struct(of), _) => {
                let has = |ours: &super::Field| {
                    let theirs = self.fields.iter().find(|theirs| theirs.name == cpp_identifier(ours.hip_name));
                    theirs.is_some_and(|theirs| theirs.offset == ours.offset as u64 && theirs.ty.fits(&ours.ty))
                };
                self.size == of.size as u64 && of.fields.iter().all(has)
            }
            _ => false,
        }
    }
}

impl fmt::Display for CppType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Any struct of two bytes passes for a `bf16`, and says more as itself.
        let leaf = self.leaves.first().filter(|leaf| self.size != 2 || self.fields.is_empty() || *leaf == "__half");
        match (leaf, &self.inside, self.shape) {
            (Some(leaf), ..) => f.write_str(leaf),
            (_, Some(pointee), Shape::Pointer) => write!(f, "{pointee}*"),
            (_, Some(element), _) => {
                match element.to_string().split_once('[').filter(|_| element.shape == Shape::Array) {
                    Some((innermost, rest)) => write!(f, "{innermost}[{}][{rest}", self.count),
                    None => write!(f, "{element}[{}]", self.count),
                }
            }
            (.., Shape::Anything) => f.write_str("void"),
            _ => {
                f.write_str("struct {")?;
                self.fields.iter().try_for_each(|field| write!(f, " {} {};", field.ty, field.name))?;
                write!(f, " /* {} bytes */ }}", self.size)
            }
        }
    }
}
