//! `cvt`.

use super::instruction::{Instruction, in_cpp};

/// The modifiers that round to a float and to a whole number, that rounding in `narrow/format.h`, and its function.
const ROUNDINGS: [(&str, &str, &str, &str); 4] = [
    ("rn", "rni", "to_nearest", "rint"),
    ("rz", "rzi", "to_zero", "trunc"),
    ("rp", "rpi", "upward", "ceil"),
    ("rm", "rmi", "downward", "floor"),
];

fn is_integer(ty: &str) -> bool {
    ty.starts_with(['s', 'u'])
}

pub(super) fn translate(it: &mut Instruction) -> Option<String> {
    let [new, old] = it.types[..] else { return None };
    let cpp = in_cpp(new)?;
    let flushes = it.take(&["ftz"]).is_some();
    let flushed =
        |value: String, ty: &str| if flushes && ty == "f32" { format!("hipkern::ptx::flush({value})") } else { value };
    let to_real = ROUNDINGS.iter().find(|row| it.take(&[row.0]).is_some());
    let to_whole = ROUNDINGS.iter().find(|row| it.take(&[row.1]).is_some());
    let mode = format!("hipkern::narrow::{}", to_real.or(to_whole).unwrap_or(&ROUNDINGS[0]).2);
    let read = |operand: &&str| match old {
        "f16" | "bf16" => Some(format!("hipkern::narrow::{old}::decode({})", it.get(operand, "b16")?)),
        _ if is_integer(old) || matches!(old, "f32" | "f64") => Some(flushed(it.get(operand, old)?, old)),
        _ => None,
    };
    let values: Vec<String> = it.operands.get(1..)?.iter().map(read).collect::<Option<_>>()?;
    let encoded =
        |codec: &str, value: &str| format!("hipkern::narrow::encode<hipkern::narrow::{codec}>({value}, {mode})");

    let value = match (new, &values[..], to_whole) {
        (_, [a], None) if is_integer(new) && is_integer(old) => match it.take(&["sat"]) {
            Some(_) => format!("hipkern::ptx::saturate<{cpp}>({a})"),
            None => format!("({cpp}){a}"),
        },
        (_, [a], Some(_)) if is_integer(new) => {
            it.take(&["sat"]);
            format!("hipkern::ptx::to_integer<{cpp}>({a}, {mode})")
        }
        ("f32" | "f64", [a], _) => {
            let real = match (to_whole, old) {
                (Some((.., function)), _) => format!("({cpp}){function}({a})"),
                _ if is_integer(old) || (new, old) == ("f32", "f64") => {
                    format!("hipkern::narrow::to_real<{cpp}>({a}, {mode})")
                }
                _ => format!("({cpp}){a}"),
            };
            let real = flushed(real, new);
            if it.take(&["sat"]).is_some() { format!("hipkern::ptx::to_unit({real})") } else { real }
        }
        ("f16" | "bf16", [a], None) => encoded(new, a),
        ("f16x2" | "bf16x2", [high, low], None) => {
            let codec = new.trim_end_matches("x2");
            format!("(unsigned){} << 16 | {}", encoded(codec, high), encoded(codec, low))
        }
        ("tf32", [a], None) if it.take(&["rna"]).is_some() => format!("hipkern::ptx::to_tf32({a})"),
        _ => return None,
    };
    it.set(it.operands[0], &value)
}
