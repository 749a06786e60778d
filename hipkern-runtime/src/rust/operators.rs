//! The language's own operators and casts. C++'s are used where they mean the same.

use super::places::bare;
use crate::abi::{Printer, Scalar, Ty};

fn scalar(ty: &Ty) -> &'static str {
    ty.scalar().map_or("", Scalar::name)
}

fn is_float(name: &str) -> bool {
    matches!(name, "f16" | "bf16" | "f32" | "f64")
}

/// Whether C++ computes with it as an `int`.
fn is_promoted(name: &str) -> bool {
    matches!(name, "bool" | "i8" | "u8" | "i16" | "u16")
}

pub(super) fn is_comparison(symbol: &str) -> bool {
    matches!(symbol, "==" | "!=" | "<" | "<=" | ">" | ">=")
}

/// Whether C++'s operator means what Rust's does, for operands of type `ty`.
pub(super) fn is_same(symbol: &str, ty: &Ty) -> bool {
    let name = scalar(ty);
    match symbol {
        "+" | "-" | "*" => matches!(name, "f32" | "f64") || (name.starts_with('u') && !is_promoted(name)),
        "/" => matches!(name, "f32" | "f64"),
        "&" | "|" | "^" => !is_promoted(name),
        _ => is_comparison(symbol),
    }
}

pub(super) fn unary(symbol: &str, ty: &Ty, operand: &str) -> String {
    match (symbol, scalar(ty)) {
        ("-", name) if is_float(name) => format!("(-{operand})"),
        ("-", _) => format!("rs::wrapping_neg({})", bare(operand)),
        (_, "bool") => format!("(!{operand})"),
        (_, name) if is_promoted(name) => format!("({name}(~{operand}))"),
        _ => format!("(~{operand})"),
    }
}

/// `ty` is that of the left operand. `site` is asked for the site of a check.
pub(super) fn binary(
    symbol: &str,
    ty: &Ty,
    [left, right]: [&str; 2],
    site: impl FnOnce() -> String,
    printer: &mut Printer,
) -> String {
    let name = scalar(ty);
    let call = |function: &str| format!("rs::{function}({}, {})", bare(left), bare(right));
    match symbol {
        "%" if is_float(name) => {
            printer.headers.insert("floats");
            call("fmod")
        }
        _ if is_same(symbol, ty) || is_float(name) => format!("({left} {symbol} {right})"),
        "+" => call("wrapping_add"),
        "-" => call("wrapping_sub"),
        "*" => call("wrapping_mul"),
        "<<" => call("wrapping_shl"),
        ">>" => call("wrapping_shr"),
        "/" | "%" if is_positive_literal(right) && !is_promoted(name) => format!("({left} {symbol} {right})"),
        "/" => format!("rs::div({}, {}, {})", bare(left), bare(right), site()),
        "%" => format!("rs::rem({}, {}, {})", bare(left), bare(right), site()),
        _ => format!("({name}({left} {symbol} {right}))"),
    }
}

/// Whether `text` is a constant that any integer can be divided by.
fn is_positive_literal(text: &str) -> bool {
    let digits = text.strip_prefix("usize(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(text);
    digits.trim_end_matches(['u', 'l']).parse::<u64>().is_ok_and(|number| number > 0)
}

pub(super) fn cast(from: &Ty, to: &Ty, value: &str) -> String {
    match (scalar(from), scalar(to)) {
        (from, to) if from == to => value.to_owned(),
        (from, to) if is_float(from) && !is_float(to) => format!("rs::saturate<{to}>({})", bare(value)),
        (_, to) => format!("({to}({}))", bare(value)),
    }
}

/// The `printf` conversion and argument that show `value`. `style` is what follows the colon in Rust.
pub(super) fn printed(ty: &Ty, style: &str, value: &str) -> (String, String) {
    let (value, name) = (bare(value), scalar(ty));
    let (layout, kind) = style.split_at(style.trim_end_matches(['x', 'X', 'e', '?']).len());
    let width = layout.split('.').next().unwrap_or_default();
    match kind.trim_end_matches('?') {
        _ if name == "bool" => {
            (format!("%-{}s", width.trim_start_matches('0')), format!("({value}) ? \"true\" : \"false\""))
        }
        "e" => (format!("%{layout}e"), format!("f64({value})")),
        _ if is_float(name) && layout.contains('.') => (format!("%{layout}f"), format!("f64({value})")),
        _ if is_float(name) => (format!("%{layout}.{}g", if name == "f64" { 17 } else { 9 }), format!("f64({value})")),
        hex @ ("x" | "X") => (format!("%{width}ll{hex}"), format!("u64(rs::bits_of({value}))")),
        _ if name.starts_with('i') => (format!("%{width}lld"), format!("i64({value})")),
        _ => (format!("%{width}llu"), format!("u64({value})")),
    }
}
