//! The one model of types, for signatures and for Rust bodies.

use std::fmt;
use std::sync::Arc;

use super::{Record, Scalar};

/// A type that a device has. It holds no module paths, so that it is the same in build.rs.
#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    /// A number or `bool`.
    Scalar(Scalar),
    /// An enum without fields, by its name. On the device it is its integer.
    Enum(&'static str, Scalar),
    /// A `DevicePtr` to this type.
    Address(Box<Ty>),
    /// So many of this type.
    Array(Box<Ty>, usize),
    /// `[T]`.
    Slice(Box<Ty>),
    /// A reference, and whether it is mutable.
    Ref(Box<Ty>, bool),
    /// A struct with the layout of C.
    Struct(Box<Struct>),
    /// A template in `hipkern/rust/`, with its arguments.
    Library(&'static str, Vec<Ty>),
    /// A number among those arguments.
    Count(usize),
    /// A type that only a Rust body has.
    Record(Arc<Record>),
    /// A closure, or an iterator that runs in sequence. rustc cannot say which, but the value does.
    Inferred,
}

/// A struct with the layout of C.
#[derive(Clone, Debug, PartialEq)]
pub struct Struct {
    /// Its name, without generic arguments.
    pub name: &'static str,
    /// Those arguments, as Rust writes them.
    pub arguments: Vec<String>,
    /// `size_of`.
    pub size: usize,
    /// `align_of`.
    pub align: usize,
    /// What stands for it in HIP.
    pub form: Form,
    /// In order.
    pub fields: Vec<Field>,
}

/// What stands for a [`Struct`] in HIP.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// A struct that hipkern declares.
    Declared,
    /// The same, for a type of another crate.
    Foreign,
    /// Its only field.
    Transparent,
    /// HIP's vector type of this name.
    Vector(&'static str),
    /// The user's own struct of this name.
    Mapped(&'static str),
}

/// A field of a [`Struct`].
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Its name in Rust.
    pub name: &'static str,
    /// Its name in HIP.
    pub hip_name: &'static str,
    /// In bytes.
    pub offset: usize,
    /// Its type.
    pub ty: Ty,
}

impl Ty {
    /// The number or `bool` that it is on the device.
    pub(crate) fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Enum(_, scalar) => Some(*scalar),
            _ => None,
        }
    }

    /// What it is in HIP, where a transparent struct is its field and an enum its integer.
    pub(crate) fn in_hip(&self) -> Self {
        match self {
            Self::Enum(_, integer) => Self::Scalar(*integer),
            Self::Struct(outer) if outer.form == Form::Transparent => outer.fields[0].ty.in_hip(),
            _ => self.clone(),
        }
    }

    /// The size and the alignment of a type that can be passed to a kernel. Others have none.
    pub(crate) fn layout(&self) -> (usize, usize) {
        match self {
            Self::Scalar(scalar) | Self::Enum(_, scalar) => (scalar.size(), scalar.size()),
            Self::Address(_) => (size_of::<u64>(), align_of::<u64>()),
            Self::Array(element, count) => (element.size() * count, element.layout().1),
            Self::Struct(of) => (of.size, of.align),
            Self::Record(of) => of.layout.as_ref().map_or((0, 1), |layout| (layout.size, layout.align)),
            Self::Slice(_) | Self::Ref(..) | Self::Library(..) | Self::Count(_) | Self::Inferred => (0, 1),
        }
    }

    /// The bytes that are not padding, of a value at `start` whose type can lie in device memory.
    pub(crate) fn filled_bytes(&self, start: usize) -> Vec<std::ops::Range<usize>> {
        match self {
            Self::Array(element, count) => {
                (0..*count).flat_map(|index| element.filled_bytes(start + index * element.size())).collect()
            }
            Self::Struct(of) => {
                of.fields.iter().flat_map(|field| field.ty.filled_bytes(start + field.offset)).collect()
            }
            _ => Vec::from_iter(std::iter::once(start..start + self.size())),
        }
    }

    /// Whether it is a struct of another crate, for which hipkern has the operators.
    pub(crate) fn is_foreign(&self) -> bool {
        matches!(self, Self::Struct(of) if of.form == Form::Foreign)
    }

    /// Whether a value of it may have bytes that are not initialised.
    pub(crate) fn has_padding(&self) -> bool {
        match self {
            Self::Scalar(_) | Self::Enum(..) | Self::Address(_) => false,
            Self::Array(element, _) => element.has_padding(),
            Self::Struct(of) => {
                let types = of.fields.iter().map(|field| &field.ty);
                types.clone().any(Self::has_padding) || types.map(Self::size).sum::<usize>() != of.size
            }
            _ => true,
        }
    }

    /// Whether a `DevicePtr` is anywhere in it.
    pub(crate) fn holds_address(&self) -> bool {
        match self {
            Self::Address(_) => true,
            Self::Array(element, _) => element.holds_address(),
            Self::Struct(of) => of.fields.iter().any(|field| field.ty.holds_address()),
            Self::Record(of) => of.fields.iter().any(|(_, ty)| ty.holds_address()),
            _ => false,
        }
    }

    /// Whether its layout on the device may not be the host's.
    pub(crate) fn holds_record(&self) -> bool {
        match self {
            Self::Record(_) => true,
            Self::Array(element, _) => element.holds_record(),
            Self::Struct(of) => of.fields.iter().any(|field| field.ty.holds_record()),
            _ => false,
        }
    }

    /// Whether a struct or an enum of the user's is anywhere in it.
    pub(crate) fn holds_users_type(&self) -> bool {
        match self {
            Self::Scalar(_) | Self::Address(_) | Self::Count(_) | Self::Inferred => false,
            Self::Enum(..) | Self::Record(_) => true,
            Self::Struct(of) => !matches!(of.form, Form::Vector(_)),
            Self::Array(inside, _) | Self::Slice(inside) | Self::Ref(inside, _) => inside.holds_users_type(),
            Self::Library(_, arguments) => arguments.iter().any(Self::holds_users_type),
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.layout().0
    }
}

/// As Rust writes it.
impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => f.write_str(scalar.name()),
            Self::Enum(name, _) | Self::Library(name, _) => f.write_str(name),
            Self::Address(element) => write!(f, "DevicePtr<{element}>"),
            Self::Array(element, count) => write!(f, "[{element}; {count}]"),
            Self::Slice(element) => write!(f, "[{element}]"),
            Self::Ref(target, mutable) => write!(f, "&{}{target}", if *mutable { "mut " } else { "" }),
            Self::Struct(of) => of.fmt(f),
            Self::Record(of) => f.write_str(of.name),
            Self::Count(count) => count.fmt(f),
            Self::Inferred => f.write_str("_"),
        }
    }
}

impl fmt::Display for Struct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.arguments.is_empty() {
            true => f.write_str(self.name),
            false => write!(f, "{}<{}>", self.name, self.arguments.join(", ")),
        }
    }
}
