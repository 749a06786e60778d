//! `print!` and `println!`, as `printf`.

use super::Writer;
use crate::abi::Scalar;
use crate::rust::ir::{Expr, Piece};

/// `c` in a C string that is a `printf` format.
fn escaped(c: char) -> String {
    match c {
        '%' => "%%".into(),
        '\n' => "\\n".into(),
        ' '..='~' if !"\"\\?".contains(c) => c.into(),
        _ => c.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect(),
    }
}

/// The `printf` conversion and argument that show `value`. `style` is what follows the colon in Rust.
fn conversion(of: Scalar, style: &str, value: &str) -> (String, String) {
    let (layout, kind) = style.split_at(style.trim_end_matches(['x', 'X', 'e', '?']).len());
    let width = layout.split('.').next().unwrap_or_default();
    match kind.trim_end_matches('?') {
        _ if of == Scalar::Bool => {
            (format!("%-{}s", width.trim_start_matches('0')), format!("({value}) ? \"true\" : \"false\""))
        }
        "e" => (format!("%{layout}e"), format!("f64({value})")),
        _ if of.is_float() && layout.contains('.') => (format!("%{layout}f"), format!("f64({value})")),
        _ if of.is_float() => {
            (format!("%{layout}.{}g", if of == Scalar::F64 { 17 } else { 9 }), format!("f64({value})"))
        }
        hex @ ("x" | "X") => (format!("%{width}ll{hex}"), format!("u64(rs::bits_of({value}))")),
        _ if of.is_signed() => (format!("%{width}lld"), format!("i64({value})")),
        _ => (format!("%{width}llu"), format!("u64({value})")),
    }
}

impl Writer<'_, '_> {
    pub(super) fn print(&mut self, pieces: &[Piece], values: &[Expr]) -> String {
        self.out.printer.headers.insert("print");
        let mut format = String::new();
        let mut arguments = String::new();
        for piece in pieces {
            match piece {
                Piece::Text { text } => format.extend(text.chars().map(escaped)),
                Piece::Argument { index, style } => {
                    let value = &values[*index as usize];
                    let (own, argument) =
                        conversion(value.ty.scalar().unwrap_or(Scalar::U64), style, &self.bare(value));
                    format += &own;
                    arguments += &format!(", {argument}");
                }
            }
        }
        format!("::printf(\"{format}\"{arguments});")
    }
}
