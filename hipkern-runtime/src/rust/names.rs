//! The C++ names of types, helpers and constants, with the declarations that they need.

use std::collections::BTreeSet;
use std::fmt::Write;

use hipkern_source::cpp_identifier;

use crate::types::Ty;

#[derive(Default)]
pub(super) struct Names {
    taken: BTreeSet<String>,
    structs: Vec<(Ty, String)>,
    /// Each constant's type and value, with its name.
    pub constants: Vec<(String, String)>,
    /// Those of `hipkern/rust/` that the text needs.
    pub headers: BTreeSet<&'static str>,
    /// Of the structs and constants.
    pub declarations: String,
}

impl Names {
    /// A name like `wanted` that nothing else in the namespace `user` has.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut base = cpp_identifier(wanted);
        // It might be a macro, or hide a type of `rs`.
        if !base.contains(|c: char| c.is_ascii_lowercase()) || is_builtin_name(&base) {
            base.push('_');
        }
        let numbered = (2..).map(|number| format!("{base}_{number}"));
        let name = [base.clone()].into_iter().chain(numbered).find(|name| !self.taken.contains(name));
        let name = name.unwrap_or_default();
        self.taken.insert(name.clone());
        name
    }

    pub fn ty(&mut self, ty: &Ty) -> String {
        match ty {
            Ty::Scalar(name) => {
                self.headers.extend(name.ends_with("f16").then_some("halves"));
                (*name).to_owned()
            }
            Ty::Address(_) => "u64".into(),
            Ty::Array(element, count) => format!("rs::array<{}, {count}>", self.ty(element)),
            Ty::Slice(element) => format!("rs::slice<{}>", self.constant_ty(element)),
            Ty::Ref(target, mutable) => match (&**target, mutable) {
                (Ty::Slice(element), true) => format!("rs::slice<{}>", self.ty(element)),
                (Ty::Slice(_), false) => self.ty(target),
                (_, true) => self.ty(target) + "*",
                (_, false) => self.constant_ty(target) + "*",
            },
            Ty::Struct { name, layout, fields, .. } => {
                if let Some((_, name)) = self.structs.iter().find(|(other, _)| other == ty) {
                    return name.clone();
                }
                let name = format!("user::{}", self.declare(name, *layout, fields));
                self.structs.push((ty.clone(), name.clone()));
                name
            }
            Ty::Library(name, arguments) => {
                match *name {
                    "dim3" => _ = self.headers.insert("threads"),
                    "unit" | "tuple" | "option" => {}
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

    fn constant_ty(&mut self, ty: &Ty) -> String {
        match self.ty(ty) {
            pointer if pointer.ends_with('*') => pointer + " const",
            name => format!("const {name}"),
        }
    }

    fn declare(&mut self, name: &str, (size, align): (usize, usize), fields: &[(&str, Ty)]) -> String {
        let members: String =
            fields.iter().map(|(field, ty)| format!("    {} {};\n", self.ty(ty), member(field))).collect();
        let name = self.fresh(name);
        _ = writeln!(self.declarations, "struct alignas({align}) {name} {{\n{members}}};");
        _ = writeln!(self.declarations, "static_assert(sizeof({name}) == {size}, \"its size in Rust\");\n");
        name
    }
}

fn is_builtin_name(name: &str) -> bool {
    const NAMES: &str = "i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize f16 bf16 f32 f64 rs user assert abort";
    NAMES.split(' ').any(|other| other == name)
}

/// The C++ name of a field.
pub(super) fn member(field: &str) -> String {
    let name = cpp_identifier(field);
    if is_builtin_name(&name) { name + "_" } else { name }
}

/// The place that all the references around `value`, of type `ty`, lead to. A slice is its own place.
pub(super) fn dereference<'a>(value: &str, ty: &'a Ty) -> (String, &'a Ty) {
    match ty {
        Ty::Ref(target, _) if matches!(**target, Ty::Slice(_)) => (value.to_owned(), target),
        Ty::Ref(target, _) => dereference(&format!("(*{value})"), target),
        _ => (value.to_owned(), ty),
    }
}

/// A reference to `place`, which is of type `ty`.
pub(super) fn borrow(place: &str, ty: &Ty, mutable: bool) -> String {
    match (ty, mutable) {
        (Ty::Slice(_), true) => place.to_owned(),
        (Ty::Slice(_), false) => format!("rs::read_only({})", bare(place)),
        (_, true) => format!("(&{place})"),
        (_, false) => format!("rs::ref({})", bare(place)),
    }
}

/// `expression` without the parentheses around all of it.
pub(super) fn bare(expression: &str) -> &str {
    let Some(inner) = expression.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else { return expression };
    let depth = inner.bytes().try_fold(0u32, |depth, byte| match byte {
        b'(' => Some(depth + 1),
        b')' => depth.checked_sub(1),
        _ => Some(depth),
    });
    if depth.is_some() { inner } else { expression }
}

#[test]
fn only_parentheses_around_everything_are_removed() {
    assert_eq!(["(a + (b))", "(a) + (b)", "f(a)"].map(bare), ["a + (b)", "(a) + (b)", "f(a)"]);
}
