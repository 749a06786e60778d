//! The types that live only in a Rust body, and so have no layout that the host must know.

use super::Ty;

/// A struct, an enum with fields, a closure or an iterator.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Its name, without generic arguments.
    pub name: &'static str,
    /// What it is.
    pub shape: Shape,
    /// In order. An enum has its tag, and then the fields of all its variants side by side.
    pub fields: Vec<(&'static str, Ty)>,
}

/// What a [`Record`] is.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A struct.
    Struct,
    /// An enum, with each variant's name and the names of its fields.
    Enum(&'static [(&'static str, &'static [&'static str])]),
    /// The closure or the function with this number. Its fields are what it can change of its own.
    Callable(usize),
    /// An iterator that runs in sequence.
    Iterator(Adapter),
}

/// What an iterator does with the one in its first field. Each is named for the standard library's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Adapter {
    Chain,
    Copied,
    Enumerate,
    Filter,
    FilterMap,
    Flatten,
    Inspect,
    Map,
    MapWhile,
    Skip,
    SkipWhile,
    StepBy,
    Take,
    TakeWhile,
    Zip,
}

impl Record {
    /// The indices of the fields of the variant with this tag.
    pub(crate) fn fields_of(&self, tag: usize) -> std::ops::Range<usize> {
        let Shape::Enum(variants) = self.shape else { return 0..self.fields.len() };
        let start = 1 + variants[..tag].iter().map(|(_, fields)| fields.len()).sum::<usize>();
        start..start + variants[tag].1.len()
    }
}

impl From<Record> for Ty {
    fn from(record: Record) -> Self {
        Self::Record(std::sync::Arc::new(record))
    }
}
