//! A kernel or variable that the host wants from a program.

use crate::abi::{Param, Printer};
use crate::error::{Location, Result, bail};
use crate::wire::Digest;

/// How [`Entry::label`] starts.
pub(crate) const ENTRY_PREFIX: &str = "hipkern_entry_";

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// A C++ expression that names it, such as `ns::fill<float, 4>`.
    pub name: String,
    pub kind: EntryKind,
    pub params: Vec<Param>,
    /// The types that `name` and `patterns` mention.
    pub declarations: String,
    /// What the real parameters must be like.
    pub patterns: String,
    /// Where the Rust signature stands.
    pub location: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum EntryKind {
    /// An `extern "C"` kernel whose parameters were written from the Rust signature.
    Generated,
    /// A kernel that the user wrote, which the compiler compares with the Rust signature.
    Kernel,
    /// A `__device__` or `__constant__` variable, whose type the compiler describes.
    Variable,
    /// A kernel whose parameters the compiler describes, and which it does not compile.
    Signature,
}

impl Entry {
    /// The entry of a kernel that the user wrote. `printer` holds the types that `name` mentions.
    pub fn kernel(name: &str, params: Vec<Param>, mut printer: Printer) -> Self {
        let patterns = params.iter().map(|param| printer.parameter_pattern(param)).collect::<Vec<_>>().join(", ");
        let declarations = printer.early + &printer.late;
        Self { name: name.trim().to_owned(), kind: EntryKind::Kernel, params, declarations, patterns, location: None }
    }

    /// The entry of a kernel that hipkern wrote, which needs no check.
    pub fn generated(symbol: &str, params: Vec<Param>) -> Self {
        let name = symbol.to_owned();
        Self {
            name,
            kind: EntryKind::Generated,
            params,
            declarations: String::new(),
            patterns: String::new(),
            location: None,
        }
    }

    /// Its program's appendix must declare `hipkern_vocabulary`.
    pub fn variable(name: &str) -> Self {
        Self { kind: EntryKind::Variable, ..Self::generated(name, Vec::new()) }
    }

    /// Likewise.
    pub fn signature(name: &str) -> Self {
        Self { kind: EntryKind::Signature, ..Self::generated(name, Vec::new()) }
    }

    /// Identifies the name together with the signature that it was checked against.
    pub fn id(&self) -> String {
        Digest::default().add([self.kind as u8]).add(&self.name).add(&self.declarations).add(&self.patterns).finish()
    }

    pub fn check(&self) -> Result<()> {
        let allowed = |c: char| c.is_ascii_alphanumeric() || " _:<>,*&()+-".contains(c);
        let starts_well = self.name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_' || c == ':');
        if !starts_well || !self.name.chars().all(allowed) {
            bail!(InvalidInput, "{:?} is not a C++ name; write one such as `add` or `ops::add<float, 4>`", self.name);
        }
        Ok(())
    }

    pub fn is_kernel(&self) -> bool {
        matches!(self.kind, EntryKind::Generated | EntryKind::Kernel)
    }

    /// The symbol that hipkern may define for the entry at `index`: on the CPU the function that runs
    /// one block of the kernel, on AMD a pointer to the kernel, and for a variable its description.
    pub fn label(index: usize) -> String {
        format!("{ENTRY_PREFIX}{index}")
    }

    /// The invented file in which the compiler finds fault with the entry at `index`.
    pub fn file(index: usize) -> String {
        format!("hipkern-entry-{index}")
    }

    /// The text that compares a kernel with the real thing, or describes a variable.
    pub fn question(&self, index: usize) -> String {
        let Self { name, patterns, declarations, .. } = self;
        let described = |what: String| {
            let label = Self::label(index);
            format!("extern \"C\" {{ HIPKERN_DEVICE auto {label} = hipkern::describe::{what}::hipkern_text(); }}\n")
        };
        match self.kind {
            EntryKind::Generated => String::new(),
            EntryKind::Kernel => {
                let check = format!("hipkern::check_kernel<{index}, hipkern::like::list<{patterns}>>(&{name})");
                format!("{declarations}static_assert(sizeof({check}), \"\");\n")
            }
            EntryKind::Variable => {
                described(format!("variable<hipkern_vocabulary, decltype({name}), __alignof__({name})>"))
            }
            EntryKind::Signature => described(format!("signature<hipkern_vocabulary, decltype(&{name})>")),
        }
    }
}
