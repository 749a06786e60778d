//! A kernel's parameters, and the C++ parameters that each becomes.

use std::fmt;

use super::Ty;

/// One parameter of a kernel's Rust signature.
#[derive(Clone, Debug)]
pub struct Param {
    /// Empty where the signature has types only.
    pub(crate) name: &'static str,
    /// The value's type, or the element's.
    pub(crate) ty: Ty,
    pub(crate) passing: Passing,
    pub(crate) mutable: bool,
    /// For the memory of a tensor, its axes. The next two parameters are then its shape and its strides.
    pub(crate) axes: usize,
}

/// How a `Param` is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passing {
    /// `T`.
    Value,
    /// `*const T` or `*mut T`.
    Pointer,
    /// `&T` or `&mut T`.
    One,
    /// The same in an elementwise kernel, where it stands for each of many.
    Element,
    /// `&[T]` or `&mut [T]`.
    Slice,
    /// `Option<&[T]>` or `Option<&mut [T]>`.
    OptionalSlice,
}

/// Who wrote a kernel's C++ parameters, and so which there are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Convention {
    /// A slice is only its pointer, as in kernels that were written without hipkern.
    Bare,
    /// A slice is a pointer and then a length.
    Spans,
    /// As `Spans`, and a `hipkern::fault_sink` comes last.
    SpansAndSink,
}

/// One C++ parameter of a [`Param`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Slot {
    Value,
    Address,
    /// The number of elements at the address ahead of it.
    Length,
}

impl Param {
    /// The C++ parameters that it becomes, in order. The printer and the launch both go by this.
    pub(crate) fn slots(&self, convention: Convention) -> &'static [Slot] {
        match (self.passing, convention) {
            (Passing::Value, _) => &[Slot::Value],
            (Passing::Pointer | Passing::One | Passing::Element, _) | (_, Convention::Bare) => &[Slot::Address],
            (Passing::Slice | Passing::OptionalSlice, _) => &[Slot::Address, Slot::Length],
        }
    }

    /// The bytes that a launch passes for `slot`.
    pub(crate) fn size_of(&self, slot: Slot) -> usize {
        match slot {
            Slot::Value => self.ty.size(),
            Slot::Address | Slot::Length => size_of::<u64>(),
        }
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
        let ty = &self.ty;
        let mutable = if self.mutable { "mut " } else { "" };
        match self.passing {
            Passing::Value => ty.fmt(f),
            Passing::Pointer if self.mutable => write!(f, "*mut {ty}"),
            Passing::Pointer => write!(f, "*const {ty}"),
            Passing::One | Passing::Element => write!(f, "&{mutable}{ty}"),
            Passing::Slice if self.axes > 0 => {
                write!(f, "Tensor{}<{ty}, {}>", if self.mutable { "Mut" } else { "" }, self.axes)
            }
            Passing::Slice => write!(f, "&{mutable}[{ty}]"),
            Passing::OptionalSlice => write!(f, "Option<&{mutable}[{ty}]>"),
        }
    }
}
