//! The C++ names of types, with the declarations that they need.

use std::collections::BTreeSet;
use std::fmt::Write;

use hipkern_source::cpp_identifier;

use super::{Form, Record, Struct, Ty};
use crate::wire::Digest;

/// The text that a printer's names are for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setting {
    /// A kernel with a `hip!` body, which knows structs by their Rust names.
    Inline,
    /// Text that is added to a user's file. Its names cannot clash, and its declarations may be repeated.
    File,
    /// A translated Rust body, whose structs are in the namespace `rs::user`.
    Translation,
}

/// Whose names for types are used. Both give a type the same layout.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    /// `float`, `float4` and `hipkern::span`, which C++ that people write knows.
    Hip,
    /// `f32` and `rs::slice`, of `hipkern/rust/`.
    Rust,
}

pub(crate) struct Printer {
    setting: Setting,
    taken: BTreeSet<String>,
    structs: Vec<(Struct, String)>,
    records: Vec<(Record, String)>,
    /// Each constant's definition, with its name.
    pub(super) constants: Vec<(String, String)>,
    /// Those of `hipkern/rust/` that the text needs.
    pub headers: BTreeSet<&'static str>,
    /// Declarations that depend on nothing of the user's.
    pub early: String,
    /// Declarations that need the user's own structs, so must follow them.
    pub late: String,
}

impl Printer {
    pub fn new(setting: Setting) -> Self {
        Self {
            setting,
            taken: BTreeSet::new(),
            structs: Vec::new(),
            records: Vec::new(),
            constants: Vec::new(),
            headers: BTreeSet::new(),
            early: String::new(),
            late: String::new(),
        }
    }

    pub(super) fn dialect(&self) -> Dialect {
        if self.setting == Setting::Translation { Dialect::Rust } else { Dialect::Hip }
    }

    /// The C++ type that is `ty`.
    pub fn ty(&mut self, ty: &Ty) -> String {
        self.ty_in(self.dialect(), ty)
    }

    /// As [`ty`](Self::ty), for a `hip!` helper in a translation.
    pub fn ty_in(&mut self, dialect: Dialect, ty: &Ty) -> String {
        let is_hip = dialect == Dialect::Hip;
        match ty {
            Ty::Scalar(scalar) | Ty::Enum(_, scalar) if is_hip => scalar.hip_name().to_owned(),
            Ty::Scalar(scalar) | Ty::Enum(_, scalar) => {
                self.headers.extend(scalar.is_half().then_some("halves"));
                scalar.name().to_owned()
            }
            Ty::Address(element) if is_hip => self.ty_in(dialect, element) + "*",
            Ty::Address(_) => "u64".into(),
            Ty::Array(element, count) => {
                format!("{}::array<{}, {count}>", if is_hip { "hipkern" } else { "rs" }, self.ty_in(dialect, element))
            }
            Ty::Slice(_) => self.reference(dialect, ty, false),
            Ty::Ref(target, mutable) => self.reference(dialect, target, *mutable),
            Ty::Struct(of) => self.structure(dialect, of),
            Ty::Record(of) => self.record(of),
            // Only a variable that never gets a value still has this type.
            Ty::Inferred => "rs::unit".into(),
            Ty::Count(count) => count.to_string(),
            Ty::Library(name, arguments) => {
                match *name {
                    "dim3" => _ = self.headers.insert("threads"),
                    "line" => _ = self.headers.insert("print"),
                    "team" => _ = self.headers.insert("waves"),
                    "unit" | "tuple" | "option" => {}
                    _ if name.starts_with("tile") || matches!(*name, "staged" | "tensor_map") => {
                        _ = self.headers.insert("tiles")
                    }
                    _ if name.starts_with("range") => {}
                    _ => _ = self.headers.insert("iterators"),
                }
                format!("rs::{name}{}", self.arguments(arguments, None))
            }
        }
    }

    /// Template arguments in their brackets, or nothing if there are none.
    pub fn arguments(&mut self, types: &[Ty], last: Option<String>) -> String {
        let all: Vec<_> = types.iter().map(|ty| self.ty(ty)).chain(last).collect();
        if all.is_empty() { String::new() } else { format!("<{}>", all.join(", ")) }
    }

    /// A name like `wanted` that nothing else in a translation's namespace `user` has.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut base = cpp_identifier(wanted);
        // It might be a macro, or hide a type of `rs`.
        if !base.contains(|c: char| c.is_ascii_lowercase()) || BUILTIN_NAMES.contains(&base.as_str()) {
            base.push('_');
        }
        let numbered = (2..).map(|number| format!("{base}_{number}"));
        let name = [base.clone()].into_iter().chain(numbered).find(|name| !self.taken.contains(name));
        let name = name.unwrap_or_default();
        self.taken.insert(name.clone());
        name
    }

    fn reference(&mut self, dialect: Dialect, target: &Ty, mutable: bool) -> String {
        let pointee = self.ty_in(dialect, if let Ty::Slice(element) = target { element } else { target });
        let pointee = if mutable { pointee } else { constant(&pointee) };
        match (target, dialect) {
            (Ty::Slice(_), Dialect::Hip) => format!("hipkern::span<{pointee}>"),
            (Ty::Slice(_), Dialect::Rust) => format!("rs::slice<{pointee}>"),
            _ => pointee + "*",
        }
    }

    fn structure(&mut self, dialect: Dialect, of: &Struct) -> String {
        match (of.form, dialect, self.dialect()) {
            (Form::Vector(name), Dialect::Hip, Dialect::Rust) => return format!("::{name}"),
            (Form::Vector(name), Dialect::Hip, _) => {
                let check = format!("static_assert(sizeof({name}) == {}, \"the size of {name}\");\n", of.size);
                if !self.early.contains(&check) {
                    self.early += &check;
                }
                return name.to_owned();
            }
            (Form::Transparent, _, Dialect::Hip) => return self.ty(&of.fields[0].ty),
            _ => {}
        }
        if let Some((_, name)) = self.structs.iter().find(|(other, _)| other == of) {
            return name.clone();
        }
        let name = match (of.form, self.dialect()) {
            (Form::Mapped(name), Dialect::Hip) => name.to_owned(),
            _ => self.declare(of),
        };
        self.structs.push((of.clone(), name.clone()));
        if self.dialect() == Dialect::Hip {
            self.assert_layout(of, &name);
        }
        name
    }

    fn record(&mut self, of: &Record) -> String {
        if let Some((_, name)) = self.records.iter().find(|(other, _)| other == of) {
            return name.clone();
        }
        let members: String =
            of.fields.iter().map(|(name, ty)| format!("    {} {};\n", self.ty(ty), member(name))).collect();
        let name = self.fresh(of.name);
        _ = writeln!(self.early, "struct {name} {{\n{members}}};\n");
        self.records.push((of.clone(), format!("user::{name}")));
        format!("user::{name}")
    }

    fn declare(&mut self, of: &Struct) -> String {
        let is_hip = self.dialect() == Dialect::Hip;
        let mut members = String::new();
        for field in &of.fields {
            // CUDA aligns some vectors less than HIP does.
            let align = field.ty.layout().1;
            let align = if is_hip && align > 8 { format!("alignas({align}) ") } else { String::new() };
            let name = if is_hip { cpp_identifier(field.hip_name) } else { member(field.name) };
            _ = writeln!(members, "    {align}{} {name};", self.ty(&field.ty));
        }
        let name = if is_hip { self.hip_name(of) } else { self.fresh(of.name) };
        let declaration = format!("struct alignas({}) {name} {{\n{members}}};\n", of.align);
        match self.setting {
            Setting::Inline => *self.text_for(of) += &declaration,
            Setting::File => *self.text_for(of) += &guarded(&name, &declaration),
            Setting::Translation if of.fields.iter().any(|field| field.ty.holds_record()) => {
                _ = writeln!(self.early, "struct {name} {{\n{members}}};\n");
                return format!("user::{name}");
            }
            Setting::Translation => {
                let size = of.size;
                _ = writeln!(
                    self.early,
                    "{declaration}static_assert(sizeof({name}) == {size}, \"its size in Rust\");\n"
                );
                return format!("user::{name}");
            }
        }
        name
    }

    fn hip_name(&self, of: &Struct) -> String {
        let rust = of.to_string();
        let words = rust.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        let name = cpp_identifier(&words.collect::<Vec<_>>().join("_"));
        let is_free = self.setting == Setting::Inline && self.structs.iter().all(|(_, other)| *other != name);
        if is_free { name } else { format!("{name}_{}", short_hash(of)) }
    }

    pub(super) fn text_for(&mut self, of: &Struct) -> &mut String {
        if needs_mapped(of) { &mut self.late } else { &mut self.early }
    }
}

/// Names that mean something in a translation.
const BUILTIN_NAMES: [&str; 20] = [
    "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "i128", "u128", "isize", "usize", "f16", "bf16", "f32",
    "f64", "rs", "user", "assert", "abort",
];

/// The name of a field in a translation.
pub(crate) fn member(field: &str) -> String {
    let name = cpp_identifier(field);
    if BUILTIN_NAMES.contains(&name.as_str()) { name + "_" } else { name }
}

/// The C++ type `name`, made `const`.
pub(super) fn constant(name: &str) -> String {
    if name.ends_with('*') { format!("{name} const") } else { format!("const {name}") }
}

pub(super) fn short_hash(of: &Struct) -> String {
    Digest::default().add(format!("{of:?}")).finish()[..12].to_owned()
}

pub(super) fn guarded(name: &str, text: &str) -> String {
    format!("#ifndef HIPKERN_HAS_{name}\n#define HIPKERN_HAS_{name}\n{text}#endif\n")
}

fn needs_mapped(of: &Struct) -> bool {
    fn holds_mapped(ty: &Ty) -> bool {
        match ty {
            Ty::Address(element) | Ty::Array(element, _) => holds_mapped(element),
            Ty::Struct(of) => needs_mapped(of),
            _ => false,
        }
    }
    matches!(of.form, Form::Mapped(_)) || of.fields.iter().any(|field| holds_mapped(&field.ty))
}
