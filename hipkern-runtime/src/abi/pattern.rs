//! Prints the patterns of `hipkern/signature.h`, which fit the C++ types that are like a Rust one.

use std::fmt::Write;

use hipkern_source::cpp_identifier;

use super::printer::{guarded, short_hash};
use super::{Form, Param, Passing, Printer, Scalar, Struct, Ty};

/// The end of the assertion that a struct has one layout in both languages. The compiler quotes it.
pub(crate) const LAYOUT_DIFFERS: &str = "and its C++ form differ in size, or in a field's name, type or offset";

impl Printer {
    /// The pattern of a parameter of a kernel in a file.
    pub fn parameter_pattern(&mut self, param: &Param) -> String {
        let pattern = self.pattern(&param.ty);
        match param.passing {
            Passing::Value => pattern,
            _ => format!("hipkern::like::pointer<{pattern}, {}>", u8::from(!param.mutable)),
        }
    }

    pub fn pattern(&mut self, ty: &Ty) -> String {
        match ty.in_hip() {
            Ty::Scalar(Scalar::F16) => "hipkern::like::half_float<__half HIPKERN_OR_FLOAT16>".into(),
            Ty::Scalar(Scalar::Bf16) => "hipkern::like::bfloat<__half>".into(),
            Ty::Scalar(scalar) if scalar.is_signed() || scalar.is_unsigned() => {
                format!("hipkern::like::integer<{}, {}>", scalar.size(), scalar.is_signed())
            }
            Ty::Scalar(scalar) => format!("hipkern::like::sized<{}, {}>", scalar.size(), scalar.hip_name()),
            Ty::Address(element) => format!("hipkern::like::pointer<{}, 2>", self.pattern(&element)),
            Ty::Array(element, count) => format!("hipkern::like::array<{}, {count}>", self.pattern(&element)),
            Ty::Struct(of) => self.struct_pattern(&of),
            // No kernel takes such a type, and nothing fits this.
            Ty::Enum(..)
            | Ty::Slice(_)
            | Ty::Ref(..)
            | Ty::Library(..)
            | Ty::Count(_)
            | Ty::Record(_)
            | Ty::Inferred => "hipkern::like::sized<0>".into(),
        }
    }

    fn struct_pattern(&mut self, of: &Struct) -> String {
        match of.form {
            Form::Vector(name) if name.contains("longlong") => {
                return format!("hipkern::like::sized<{}, {name}, {}>", of.size, name.replace("longlong", "long"));
            }
            Form::Vector(name) => return format!("hipkern::like::sized<{}, {name}>", of.size),
            _ => {}
        }
        let prefix = format!("hipkern_like_{}", short_hash(of));
        let mut declarations = String::new();
        let mut pattern = format!("hipkern::like::record<{}, 0", of.size);
        for (index, field) in of.fields.iter().enumerate() {
            let name = cpp_identifier(field.hip_name);
            let like = self.pattern(&field.ty);
            _ = writeln!(declarations, "HIPKERN_LIKE_FIELD({prefix}_{index}, {name}, {}, {like})", field.offset);
            _ = write!(pattern, ", {prefix}_{index}");
        }
        if !self.early.contains(&declarations) {
            self.early += &guarded(&prefix, &format!("#include <hipkern/signature.h>\n{declarations}"));
        }
        pattern + ">"
    }

    /// Has the compiler compare `of` with the C++ struct `name`.
    pub(super) fn assert_layout(&mut self, of: &Struct, name: &str) {
        let pattern = self.struct_pattern(of);
        let advice = format!("the Rust struct {} {LAYOUT_DIFFERS}", cpp_identifier(of.name));
        let text = self.text_for(of);
        _ = writeln!(text, "#include <hipkern/signature.h>");
        _ = writeln!(text, "static_assert(!hipkern::like::compare<{pattern}, {name}>::value, \"{advice}\");");
    }
}
