//! Helpers whose body is a `hip!`. They see HIP's types, so each has a wrapper that converts.

use std::fmt::Write;

use hipkern_source::{cpp_identifier, decode};

use super::Writer;
use crate::abi::Dialect;
use crate::error::Location;
use crate::program::{GENERATED, line_directive};
use crate::rust::ir::{Foreign, types};

impl Writer<'_, '_> {
    /// Adds the C++ function that the wrapper `name` calls, and gives the body of that wrapper.
    pub(super) fn foreign(&mut self, name: &str, foreign: &Foreign) -> String {
        let function = self.function;
        let printer = &mut self.out.printer;
        let mut params = Vec::new();
        let mut arguments = Vec::new();
        for (param, own_name) in function.params.iter().zip(foreign.names) {
            let ty = printer.ty_in(Dialect::Hip, &function.variables[*param].ty);
            arguments.push(format!("rs::transmute<{ty}>({})", self.names.variable(*param)));
            params.push(format!("{ty} {own_name}"));
        }
        let mut locals = String::new();
        for (generic, ty, value) in &foreign.generics {
            let generic = cpp_identifier(generic);
            let hip = printer.ty_in(Dialect::Hip, ty);
            _ = match (!value.is_empty()).then(|| printer.constant(ty, value)).flatten() {
                Some(value) => writeln!(locals, "    constexpr {hip} {generic} = {value};"),
                None => writeln!(locals, "    typedef {hip} {generic};"),
            };
        }
        let is_unit = function.result == types::UNIT;
        let result = if is_unit { "void".into() } else { printer.ty_in(Dialect::Hip, &function.result) };

        let file = format!("hipkern-helper-{name}");
        let start =
            foreign.site.map_or(Location::new(&file, 1, 1), |(file, line, column)| Location::new(file, line, column));
        self.out.map.add(&file, start);
        // The blank line ends a last line that has a backslash.
        let text =
            format!("{}{}\n\n{}", line_directive(&file), decode(foreign.text.as_bytes()), line_directive(GENERATED));
        _ = writeln!(self.out.foreign, "RS_FN {result} {name}_body({}) {{\n{locals}{text}}}\n", params.join(", "));

        let call = format!("hipkern_helpers::{name}_body({})", arguments.join(", "));
        match is_unit {
            true => format!("return {call}, rs::unit{{}};"),
            false => format!("return rs::transmute<{}>({call});", printer.ty(&function.result)),
        }
    }
}

/// What goes ahead of the helpers' C++. It lets them name Rust's numbers and the structs.
pub(super) const OPENING: &str = "namespace hipkern_helpers {
using rs::i8; using rs::i16; using rs::i32; using rs::i64; using rs::i128; using rs::isize; using rs::f32;
using rs::u8; using rs::u16; using rs::u32; using rs::u64; using rs::u128; using rs::usize; using rs::f64;
namespace user = rs::user;

";
