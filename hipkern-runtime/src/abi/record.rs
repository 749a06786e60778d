//! The types that live only in a Rust body. On the device their layout is the compiler's.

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
    /// That on the host, of an enum that a kernel can take.
    pub layout: Option<Layout>,
}

/// Where the fields of a [`Record`] are on the host.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub(crate) size: usize,
    pub(crate) align: usize,
    pub(crate) offsets: Vec<usize>,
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
    /// `gpu::pipeline`, which adapts nothing.
    Pipeline,
    Skip,
    SkipWhile,
    StepBy,
    Take,
    TakeWhile,
    Zip,
}

impl Record {
    /// One that never leaves the device.
    pub fn new(name: &'static str, shape: Shape, fields: Vec<(&'static str, Ty)>) -> Self {
        Self { name, shape, fields, layout: None }
    }

    /// The enum `E` with the layout that Rust defines for it. Under `repr(C)`, all variants start at one offset.
    pub fn laid_out<E>(mut self, is_c: bool) -> Self {
        let Shape::Enum(variants) = self.shape else { return self };
        let alignment = |index: usize| self.fields[index].1.layout().1;
        let most = (1..self.fields.len()).map(alignment).max().filter(|_| is_c).unwrap_or(1);
        let mut offsets = vec![0];
        for tag in 0..variants.len() {
            let mut end = self.fields[0].1.size().next_multiple_of(most);
            for index in self.fields_of(tag) {
                offsets.push(end.next_multiple_of(alignment(index)));
                end = offsets[index] + self.fields[index].1.size();
            }
        }
        self.layout = Some(Layout { size: size_of::<E>(), align: align_of::<E>(), offsets });
        self
    }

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
