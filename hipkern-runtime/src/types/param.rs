//! A kernel's parameters.

use std::fmt;

use super::{DeviceType, Plain, TypeInfo};

/// One parameter of a kernel's Rust signature.
#[derive(Clone, Debug)]
pub struct Param {
    /// Empty where the signature has types only.
    pub(crate) name: &'static str,
    /// The value's type, or the element's.
    pub(crate) ty: TypeInfo,
    pub(crate) passing: Passing,
    pub(crate) mutable: bool,
}

/// How a [`Param`] is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passing {
    /// `T`.
    Value,
    /// `*const T` or `*mut T`.
    Pointer,
    /// `&[T]` or `&mut [T]`.
    Slice,
    /// `Option<&[T]>` or `Option<&mut [T]>`.
    OptionalSlice,
}

impl Param {
    /// A parameter passed by value.
    pub fn value<T: DeviceType>(name: &'static str) -> Self {
        Self { name, ty: T::describe(), passing: Passing::Value, mutable: false }
    }

    /// A parameter that refers to elements of `T` in device memory.
    pub fn memory<T: Plain>(name: &'static str, passing: Passing, mutable: bool) -> Self {
        Self { name, ty: T::describe(), passing, mutable }
    }

    pub(crate) fn is_slice(&self) -> bool {
        matches!(self.passing, Passing::Slice | Passing::OptionalSlice)
    }

    /// The whole list, as Rust writes it.
    pub(crate) fn list(params: &[Param]) -> String {
        let comma = if matches!(params, [only] if only.name.is_empty()) { "," } else { "" };
        format!("({}{comma})", params.iter().map(Param::to_string).collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.name.is_empty() {
            write!(f, "{}: ", self.name)?;
        }
        let (ty, mutable) = (&self.ty.rust, if self.mutable { "mut " } else { "" });
        match self.passing {
            Passing::Value => f.write_str(ty),
            Passing::Pointer if self.mutable => write!(f, "*mut {ty}"),
            Passing::Pointer => write!(f, "*const {ty}"),
            Passing::Slice => write!(f, "&{mutable}[{ty}]"),
            Passing::OptionalSlice => write!(f, "Option<&{mutable}[{ty}]>"),
        }
    }
}
