//! The C++ names and declarations of Rust types.

use std::fmt::Write;

use hipkern_source::cpp_identifier;

use crate::types::{Field, Shape, TypeInfo};
use crate::wire::Digest;

/// Names types in C++, and collects the declarations that the names need.
#[derive(Default)]
pub(crate) struct Twins {
    /// Whether structs get names that cannot clash with the user's, rather than their Rust names.
    private: bool,
    structs: Vec<(TypeInfo, String)>,
    /// Declarations that depend on nothing of the user's.
    pub early: String,
    /// Declarations that need the user's own structs, so must follow them.
    pub late: String,
}

fn short_hash(ty: &TypeInfo) -> String {
    Digest::default().add(format!("{ty:?}")).finish()[..12].to_owned()
}

fn needs_mapped(ty: &TypeInfo) -> bool {
    match &ty.shape {
        Shape::Integer { .. } | Shape::Builtin(_) => false,
        Shape::Pointer(element) | Shape::Array(element, _) => needs_mapped(element),
        Shape::Struct { mapped, fields } => mapped.is_some() || fields.iter().any(|field| needs_mapped(&field.ty)),
    }
}

impl Twins {
    /// For text that is added to a user's file. Its declarations may be repeated.
    pub fn private() -> Self {
        Self { private: true, ..Self::default() }
    }

    /// The C++ type that is `ty`.
    pub fn name(&mut self, ty: &TypeInfo) -> String {
        match &ty.shape {
            Shape::Integer { cpp, .. } => (*cpp).into(),
            Shape::Builtin(cpp) => {
                let check = format!("static_assert(sizeof({cpp}) == {}, \"the size of {cpp}\");\n", ty.size);
                if cpp.ends_with(|c: char| c.is_ascii_digit()) && !self.early.contains(&check) {
                    self.early += &check;
                }
                (*cpp).into()
            }
            Shape::Pointer(element) => self.name(element) + "*",
            Shape::Array(element, count) => format!("hipkern::array<{}, {count}>", self.name(element)),
            Shape::Struct { mapped, fields } => {
                if let Some((_, name)) = self.structs.iter().find(|(other, _)| other == ty) {
                    return name.clone();
                }
                let name = match mapped {
                    Some(name) => (*name).to_owned(),
                    None => self.declare(ty, fields),
                };
                self.structs.push((ty.clone(), name.clone()));
                self.assert_layout(ty, &name);
                name
            }
        }
    }

    fn declare(&mut self, ty: &TypeInfo, fields: &[Field]) -> String {
        let mut members = String::new();
        for field in fields {
            // CUDA aligns some vectors less than HIP does.
            let align = if field.ty.align > 8 { format!("alignas({}) ", field.ty.align) } else { String::new() };
            _ = writeln!(members, "    {align}{} {};", self.name(&field.ty), cpp_identifier(field.name));
        }
        let words = ty.rust.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        let mut name = cpp_identifier(&words.collect::<Vec<_>>().join("_"));
        if self.private || self.structs.iter().any(|(_, other)| *other == name) {
            name = format!("{name}_{}", short_hash(ty));
        }
        self.emit(ty, &name, &format!("struct alignas({}) {name} {{\n{members}}};\n", ty.align));
        name
    }

    fn assert_layout(&mut self, ty: &TypeInfo, name: &str) {
        let pattern = self.pattern(ty);
        let rust = cpp_identifier(ty.rust.split('<').next().unwrap_or_default());
        let advice =
            format!("the Rust struct {rust} and its C++ twin differ in size, or in a field's name, type or offset");
        let check = format!(
            "#include <hipkern/signature.h>\nstatic_assert(!hipkern::like::compare<{pattern}, {name}>::value, \"{advice}\");\n"
        );
        *self.text_for(ty) += &check;
    }

    /// The pattern of `hipkern/signature.h` that fits the C++ types that are like `ty`.
    pub fn pattern(&mut self, ty: &TypeInfo) -> String {
        match &ty.shape {
            Shape::Integer { signed, .. } => format!("hipkern::like::integer<{}, {signed}>", ty.size),
            Shape::Builtin("__half") => "hipkern::like::sized<2, __half HIPKERN_OR_FLOAT16>".into(),
            Shape::Builtin("__hip_bfloat16") => "hipkern::like::bfloat<__half>".into(),
            Shape::Builtin(cpp) if cpp.contains("longlong") => {
                format!("hipkern::like::sized<{}, {cpp}, {}>", ty.size, cpp.replace("longlong", "long"))
            }
            Shape::Builtin(cpp) => format!("hipkern::like::sized<{}, {cpp}>", ty.size),
            Shape::Pointer(element) => format!("hipkern::like::pointer<{}, 2>", self.pattern(element)),
            Shape::Array(element, count) => format!("hipkern::like::array<{}, {count}>", self.pattern(element)),
            Shape::Struct { fields, .. } => {
                let prefix = format!("hipkern_like_{}", short_hash(ty));
                let (mut declarations, mut pattern) = (String::new(), format!("hipkern::like::record<{}, 0", ty.size));
                for (index, Field { name, offset, ty }) in fields.iter().enumerate() {
                    let (name, like) = (cpp_identifier(name), self.pattern(ty));
                    _ = writeln!(declarations, "HIPKERN_LIKE_FIELD({prefix}_{index}, {name}, {offset}, {like})");
                    _ = write!(pattern, ", {prefix}_{index}");
                }
                if !self.early.contains(&declarations) {
                    self.early += &guarded(&prefix, &format!("#include <hipkern/signature.h>\n{declarations}"));
                }
                pattern + ">"
            }
        }
    }

    fn emit(&mut self, ty: &TypeInfo, name: &str, declaration: &str) {
        let text = if self.private { guarded(name, declaration) } else { declaration.to_owned() };
        *self.text_for(ty) += &text;
    }

    fn text_for(&mut self, ty: &TypeInfo) -> &mut String {
        if needs_mapped(ty) { &mut self.late } else { &mut self.early }
    }
}

fn guarded(name: &str, text: &str) -> String {
    format!("#ifndef HIPKERN_HAS_{name}\n#define HIPKERN_HAS_{name}\n{text}#endif\n")
}
