//! Helpers whose body is a `hip!`. They see HIP's types, so each has a wrapper that converts.

use std::fmt::Write;

use hipkern_source::{cpp_identifier, decode};

use super::function::{Function, Site};
use super::unit::{Line, Unit};
use crate::error::Location;
use crate::program::{GENERATED, line_directive};
use crate::types::Ty;

impl Unit<'_> {
    /// Adds the C++ function `name`, and returns the body of its wrapper.
    pub(super) fn foreign(&mut self, name: &str, function: &Function, text: &str, site: Option<Site>) -> Vec<Line> {
        let (mut params, mut arguments, mut locals) = (Vec::new(), Vec::new(), String::new());
        for (param, ty) in &function.params {
            let ty = self.hip_type(ty);
            arguments.push(format!("rs::transmute<{ty}>({param})"));
            params.push(format!("{ty} {param}"));
        }
        for (generic, hole) in &function.generics {
            let (generic, ty) = (cpp_identifier(generic), self.hip_type(&hole.types[0]));
            _ = match hole.constant.as_ref().and_then(|value| self.names.constant(&hole.types[0], value)) {
                Some(value) => writeln!(locals, "    constexpr {ty} {generic} = {value};"),
                None => writeln!(locals, "    typedef {ty} {generic};"),
            };
        }
        let is_unit = matches!(function.result, Ty::Library("unit", _));
        let result = if is_unit { "void".into() } else { self.hip_type(&function.result) };

        let file = format!("hipkern-helper-{name}");
        self.map.add(
            &file,
            site.map_or(Location::new(&file, 1, 1), |(file, line, column)| Location::new(file, line, column)),
        );
        // The blank line ends a last line that has a backslash.
        let text = format!("{}{}\n\n{}", line_directive(&file), decode(text.as_bytes()), line_directive(GENERATED));
        _ = writeln!(self.foreign, "RS_FN {result} {name}_body({}) {{\n{locals}{text}}}\n", params.join(", "));

        let call = format!("hipkern_helpers::{name}_body({})", arguments.join(", "));
        let line = match is_unit {
            true => format!("return {call}, rs::unit{{}};"),
            false => format!("return rs::transmute<{}>({call});", self.names.ty(&function.result)),
        };
        vec![(line, None)]
    }

    /// The type that a `hip!` sees. It has the layout of the one that translated code has.
    fn hip_type(&mut self, ty: &Ty) -> String {
        match ty {
            Ty::Scalar("f16") => "::__half".into(),
            Ty::Scalar("bf16") => "::__hip_bfloat16".into(),
            Ty::Struct { vector: Some(name), .. } => format!("::{name}"),
            Ty::Address(element) => self.hip_type(element) + "*",
            Ty::Array(element, count) => format!("hipkern::array<{}, {count}>", self.hip_type(element)),
            Ty::Ref(target, mutable) => {
                let constness = if *mutable { "" } else { " const" };
                match &**target {
                    Ty::Slice(element) => format!("hipkern::span<{}{constness}>", self.hip_type(element)),
                    target => format!("{}{constness}*", self.hip_type(target)),
                }
            }
            _ => self.names.ty(ty),
        }
    }
}

/// What goes ahead of the helpers' C++. It lets them name Rust's numbers and the structs.
pub(super) const OPENING: &str = "namespace hipkern_helpers {
using rs::i8; using rs::i16; using rs::i32; using rs::i64; using rs::i128; using rs::isize; using rs::f32;
using rs::u8; using rs::u16; using rs::u32; using rs::u64; using rs::u128; using rs::usize; using rs::f64;
namespace user = rs::user;

";
