//! A kernel's options for some targets, as the macro gives them.

use crate::abi::Literal;
use crate::object::resources::budget::Budget;
use crate::reading::{Given, Readings};
use crate::rust::function::Routine;
use crate::wire::Digest;

/// A place in a Rust file: path, line and column.
pub type Site = (&'static str, u32, u32);

/// C++ text, and where it starts if it is a literal.
#[derive(Clone, Copy)]
pub struct Text(pub &'static str, pub Option<Site>);

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0) || self.0 == other.0
    }
}

/// Where a kernel's code is.
#[derive(Clone, Copy)]
pub enum Body {
    /// In a `hip!`.
    Inline(Text),
    /// In one of the recipe's files.
    File {
        /// Its name among them.
        name: &'static str,
        /// Its path from the root of the package that it is in, which is the same from wherever it is bound.
        home: &'static str,
    },
    /// In the function, as Rust, which this describes.
    Rust(fn() -> Routine),
}

/// The attribute's options, for some targets.
#[expect(missing_docs, reason = "each field is the option of that name")]
pub struct Recipe {
    pub body: Body,
    pub name: Option<&'static str>,
    /// The embedded files, named from the crate's root.
    pub files: &'static [(&'static str, &'static [u8])],
    /// Each a [`Link`](hipkern_source::Link).
    pub links: &'static [[&'static str; 3]],
    pub include_dirs: &'static [&'static str],
    pub includes: &'static [&'static str],
    pub preamble: Option<Given<Text>>,
    pub defines: Vec<(&'static str, Given<Literal>)>,
    pub std: Option<&'static str>,
    pub contract: bool,
    pub fast_math: bool,
    pub fast_atomics: bool,
    pub flags: &'static [&'static str],
    pub wave: Option<Given<u32>>,
    pub resident: Option<Given<i64>>,
    pub block: Option<Given<[i64; 3]>>,
    pub budget: Budget,
}

/// What those of a recipe's options that go into the program come to, at one moment.
#[derive(Clone, PartialEq)]
pub(super) struct Values {
    pub preamble: Option<Text>,
    pub defines: Vec<(&'static str, Literal)>,
    pub wave: Option<u32>,
}

impl Recipe {
    /// A recipe with no options.
    pub fn new(body: Body) -> Self {
        Self {
            body,
            name: None,
            files: &[],
            links: &[],
            include_dirs: &[],
            includes: &[],
            preamble: None,
            defines: Vec::new(),
            std: None,
            contract: false,
            fast_math: false,
            fast_atomics: false,
            flags: &[],
            wave: None,
            resident: None,
            block: None,
            budget: Budget::default(),
        }
    }

    pub(super) fn values(&self, readings: &mut Readings) -> Values {
        let define =
            |(name, value): &(&'static str, Given<Literal>)| (*name, readings.read(&format!("`{name}`"), value));
        Values {
            defines: self.defines.iter().map(define).collect(),
            preamble: self.preamble.as_ref().map(|preamble| readings.read("its `preamble`", preamble)),
            wave: self.wave(readings),
        }
    }

    pub(super) fn wave(&self, readings: &mut Readings) -> Option<u32> {
        self.wave.as_ref().map(|wave| readings.read("its `wave`", wave))
    }

    /// Whether kernels of these two recipes are in one file and compiled one way, if their [`Values`] are the same.
    pub(super) fn is_alike(&self, other: &Self) -> bool {
        let (Body::File { name: ours, .. }, Body::File { name: theirs, .. }) = (self.body, other.body) else {
            return false;
        };
        let options =
            |one: &Self| (one.include_dirs, one.includes, one.std, one.fast_math, one.fast_atomics, one.flags);
        ours == theirs && options(self) == options(other) && self.files == other.files
    }

    /// What all kernels of its file have in common, whatever their options. `None` if it has no file.
    pub(super) fn file_id(&self) -> Option<String> {
        let Body::File { name, home } = self.body else { return None };
        let text = self.files.iter().find(|(other, _)| *other == hipkern_source::join("", name));
        Some(Digest::default().add(home).add(text.map_or(&[][..], |(_, bytes)| bytes)).finish())
    }

    /// What decides how the variables of its file or function are declared.
    pub(super) fn class(&self, values: &Values) -> String {
        let mut digest = Digest::default();
        let defines = values.defines.iter().map(|(name, value)| format!("{name}={value}"));
        digest.add(values.preamble.map_or("", |Text(text, _)| text));
        digest.add(format!("{:?}", (Vec::from_iter(defines), self.includes, self.include_dirs, self.flags))).finish()
    }
}
