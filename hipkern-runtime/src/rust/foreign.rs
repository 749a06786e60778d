//! Helpers whose body is a `hip!`. They see HIP's types, so each has a wrapper that converts.

use std::fmt::Write;

use hipkern_source::{cpp_identifier, decode};

use super::function::{Routine, Site};
use super::unit::{Line, Unit};
use crate::abi::{Dialect, Ty};
use crate::error::Location;
use crate::program::{GENERATED, line_directive};

impl Unit<'_> {
    /// Adds the C++ function `name`, and returns the body of its wrapper.
    pub(super) fn foreign(&mut self, name: &str, function: &Routine, text: &str, site: Option<Site>) -> Vec<Line> {
        let (mut params, mut arguments, mut locals) = (Vec::new(), Vec::new(), String::new());
        for (param, ty) in &function.params {
            let ty = self.printer.ty_in(Dialect::Hip, ty);
            arguments.push(format!("rs::transmute<{ty}>({param})"));
            params.push(format!("{ty} {param}"));
        }
        for (generic, hole) in &function.generics {
            let (generic, ty) = (cpp_identifier(generic), self.printer.ty_in(Dialect::Hip, &hole.types[0]));
            _ = match hole.constant.as_ref().and_then(|value| self.printer.constant(&hole.types[0], value)) {
                Some(value) => writeln!(locals, "    constexpr {ty} {generic} = {value};"),
                None => writeln!(locals, "    typedef {ty} {generic};"),
            };
        }
        let is_unit = matches!(function.result, Ty::Library("unit", _));
        let result = if is_unit { "void".into() } else { self.printer.ty_in(Dialect::Hip, &function.result) };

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
            false => format!("return rs::transmute<{}>({call});", self.printer.ty(&function.result)),
        };
        vec![(line, None)]
    }
}

/// What goes ahead of the helpers' C++. It lets them name Rust's numbers and the structs.
pub(super) const OPENING: &str = "namespace hipkern_helpers {
using rs::i8; using rs::i16; using rs::i32; using rs::i64; using rs::i128; using rs::isize; using rs::f32;
using rs::u8; using rs::u16; using rs::u32; using rs::u64; using rs::u128; using rs::usize; using rs::f64;
namespace user = rs::user;

";
