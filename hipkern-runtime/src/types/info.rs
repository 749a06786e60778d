//! What the code generator knows about a type.

/// The layout and names of a [`DeviceType`](super::DeviceType).
#[derive(Clone, Debug, PartialEq)]
pub struct TypeInfo {
    /// The name in Rust, without a module path, so that it is the same in build.rs.
    pub rust: String,
    /// `size_of`.
    pub size: usize,
    /// `align_of`.
    pub align: usize,
    /// What it consists of.
    pub shape: Shape,
}

/// The kinds of [`TypeInfo`].
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// An integer.
    Integer {
        /// The C++ name.
        cpp: &'static str,
        /// Whether it has a sign.
        signed: bool,
    },
    /// `bool`, a float or a vector, by its C++ name.
    Builtin(&'static str),
    /// A device address of this type.
    Pointer(Box<TypeInfo>),
    /// So many of this type.
    Array(Box<TypeInfo>, usize),
    /// A `#[repr(C)]` struct.
    Struct {
        /// The name of the user's own C++ struct, if it maps onto one.
        mapped: Option<&'static str>,
        /// In order.
        fields: Vec<Field>,
    },
}

/// A field of a struct.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// The name in C++.
    pub name: &'static str,
    /// In bytes.
    pub offset: usize,
    /// Its type.
    pub ty: TypeInfo,
}

impl TypeInfo {
    /// Describes `T`.
    pub fn of<T>(rust: impl Into<String>, shape: Shape) -> Self {
        Self { rust: rust.into(), size: size_of::<T>(), align: align_of::<T>(), shape }
    }
}
