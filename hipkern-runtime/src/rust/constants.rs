//! Values that rustc evaluated, as C++ writes them.

use std::fmt::Write;

use super::names::Names;
use crate::types::{Constant, Ty};

impl Names {
    /// An expression of exactly the type `ty`, unless the value is one that cannot be read.
    pub(super) fn constant(&mut self, ty: &Ty, value: &Constant) -> Option<String> {
        match ty {
            Ty::Array(..) | Ty::Struct { .. } => self.global(ty, value),
            _ => self.literal(ty, value),
        }
    }

    /// The name of a variable that holds the value, so that indexing it copies nothing.
    pub(super) fn global(&mut self, ty: &Ty, value: &Constant) -> Option<String> {
        let definition = self.literal(ty, value)?;
        if let Some((_, name)) = self.constants.iter().find(|(other, _)| *other == definition) {
            return Some(format!("user::{name}"));
        }
        let name = self.fresh("constant");
        _ = writeln!(self.declarations, "HIPKERN_DEVICE constexpr auto {name} = {definition};\n");
        self.constants.push((definition, name.clone()));
        Some(format!("user::{name}"))
    }

    fn literal(&mut self, ty: &Ty, value: &Constant) -> Option<String> {
        let name = self.ty(ty);
        let mut list = |types: &mut dyn Iterator<Item = &Ty>, parts: &[Constant]| {
            let parts: Option<Vec<_>> = types.zip(parts).map(|(ty, part)| self.literal(ty, part)).collect();
            parts.map(|parts| parts.join(", "))
        };
        Some(match (ty, value) {
            (Ty::Ref(target, _), _) => match (&**target, value) {
                (Ty::Slice(element), Constant::Parts(parts)) => {
                    format!("rs::view({})", self.global(&Ty::Array(element.clone(), parts.len()), value)?)
                }
                _ => format!("(&{})", self.global(target, value)?),
            },
            (_, Constant::Bits(bits)) => scalar(&name, *bits),
            (Ty::Array(element, _), Constant::Parts(parts)) => {
                format!("{name}{{{{{}}}}}", list(&mut std::iter::repeat(&**element), parts)?)
            }
            (Ty::Struct { fields, .. }, Constant::Parts(parts)) => {
                format!("{name}{{{}}}", list(&mut fields.iter().map(|(_, ty)| ty), parts)?)
            }
            (Ty::Library(template, types), Constant::Parts(parts)) => {
                let some = if *template == "option" && !parts.is_empty() { "true, " } else { "" };
                format!("{name}{{{some}{}}}", list(&mut types.iter().cycle(), parts)?)
            }
            _ => return None,
        })
    }
}

fn scalar(name: &str, bits: u128) -> String {
    let signed = bits as i128;
    let text = match name {
        "bool" => (bits != 0).to_string(),
        "f16" | "bf16" => format!("{name}(rs::raw_bits{{}}, {bits:#x})"),
        "f32" if f32::from_bits(bits as u32).is_finite() => format!("{:?}f", f32::from_bits(bits as u32)),
        "f64" if f64::from_bits(bits as u64).is_finite() => format!("{:?}", f64::from_bits(bits as u64)),
        "f32" => format!("RS_FROM_BITS(f32, {bits:#x}u)"),
        "f64" => format!("RS_FROM_BITS(f64, {bits:#x}ull)"),
        "i32" if signed > i32::MIN.into() => signed.to_string(),
        "u32" => format!("{bits}u"),
        "u64" => format!("{bits}ull"),
        _ if name.starts_with('i') && signed.unsigned_abs() <= i64::MAX as u128 => format!("{name}({signed})"),
        _ if bits <= i64::MAX as u128 => format!("{name}({bits})"),
        "i128" | "u128" => format!("{name}(u128({:#x}ull) << 64 | {:#x}ull)", bits >> 64, bits as u64),
        _ => format!("{name}({:#x}ull)", bits as u64),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
}
