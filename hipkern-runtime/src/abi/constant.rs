//! Prints values that the host worked out, for a translation.

use std::fmt::Write;

use super::{Printer, Scalar, Shape, Ty};

/// A value, as the bits of its scalars in order. A signed integer's are extended. The parts of an
/// `Option` or a slice follow their number, and the fields of an enum's variant its tag.
pub type Constant = Vec<u128>;

type Words<'a> = std::slice::Iter<'a, u128>;

impl Printer {
    /// An expression of exactly the type `ty`, unless the value is one that cannot be read.
    pub fn constant(&mut self, ty: &Ty, value: &[u128]) -> Option<String> {
        match ty {
            Ty::Array(..) | Ty::Struct(_) => self.global(ty, value),
            _ => self.literal(ty, &mut value.iter()),
        }
    }

    /// The name of a variable that holds the value, so that indexing it copies nothing.
    pub fn global(&mut self, ty: &Ty, value: &[u128]) -> Option<String> {
        self.variable(ty, &mut value.iter())
    }

    fn variable(&mut self, ty: &Ty, words: &mut Words) -> Option<String> {
        let definition = self.literal(ty, words)?;
        if let Some((_, name)) = self.constants.iter().find(|(other, _)| *other == definition) {
            return Some(format!("user::{name}"));
        }
        let name = self.fresh("constant");
        _ = writeln!(self.early, "HIPKERN_DEVICE constexpr auto {name} = {definition};\n");
        self.constants.push((definition, name.clone()));
        Some(format!("user::{name}"))
    }

    fn list<'a>(&mut self, types: impl IntoIterator<Item = &'a Ty>, words: &mut Words) -> Option<String> {
        let parts: Option<Vec<_>> = types.into_iter().map(|ty| self.literal(ty, words)).collect();
        Some(parts?.join(", "))
    }

    fn literal(&mut self, ty: &Ty, words: &mut Words) -> Option<String> {
        let name = self.ty(ty);
        let parts = match ty {
            Ty::Scalar(of) | Ty::Enum(_, of) => return Some(scalar(*of, *words.next()?)),
            Ty::Address(_) => return Some(scalar(Scalar::U64, *words.next()?)),
            Ty::Ref(target, false) => {
                let Ty::Slice(element) = &**target else {
                    return Some(format!("(&{})", self.variable(target, words)?));
                };
                let all = Ty::Array(element.clone(), *words.next()? as usize);
                return Some(format!("rs::view({})", self.variable(&all, words)?));
            }
            Ty::Array(element, count) => format!("{{{}}}", self.list(std::iter::repeat_n(&**element, *count), words)?),
            Ty::Struct(of) => self.list(of.fields.iter().map(|field| &field.ty), words)?,
            Ty::Record(of) if matches!(of.shape, Shape::Enum(_)) => {
                let tag = *words.next()?;
                let own = of.fields_of(tag as usize);
                let others = ", {}".repeat(own.start - 1);
                format!("{tag}{others}, {}", self.list(of.fields[own].iter().map(|(_, ty)| ty), words)?)
            }
            Ty::Record(of) => self.list(of.fields.iter().map(|(_, ty)| ty), words)?,
            Ty::Library("option", types) => match words.next()? {
                0 => String::new(),
                _ => format!("true, {}", self.list(types, words)?),
            },
            Ty::Library("range" | "range_inclusive", types) => self.list([&types[0]; 2], words)?,
            Ty::Library("dim3", _) => self.list([&Ty::Scalar(Scalar::Usize); 3], words)?,
            Ty::Library("unit" | "tuple" | "range_from" | "range_to" | "range_to_inclusive" | "range_full", types) => {
                self.list(types, words)?
            }
            // The state of an iterator cannot be read.
            Ty::Library(..) | Ty::Count(_) | Ty::Slice(_) | Ty::Ref(_, true) | Ty::Inferred => return None,
        };
        Some(format!("{name}{{{parts}}}"))
    }
}

fn scalar(of: Scalar, bits: u128) -> String {
    let name = of.name();
    let signed = bits as i128;
    let text = match of {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::F16 | Scalar::Bf16 => format!("{name}(rs::raw_bits{{}}, {bits:#x})"),
        Scalar::F32 if f32::from_bits(bits as u32).is_finite() => format!("{:?}f", f32::from_bits(bits as u32)),
        Scalar::F64 if f64::from_bits(bits as u64).is_finite() => format!("{:?}", f64::from_bits(bits as u64)),
        Scalar::F32 => format!("RS_FROM_BITS(f32, {bits:#x}u)"),
        Scalar::F64 => format!("RS_FROM_BITS(f64, {bits:#x}ull)"),
        Scalar::I32 if signed > i32::MIN.into() => signed.to_string(),
        Scalar::U32 => format!("{bits}u"),
        Scalar::U64 => format!("{bits}ull"),
        _ if of.is_signed() && signed.unsigned_abs() <= i64::MAX as u128 => format!("{name}({signed})"),
        _ if bits <= i64::MAX as u128 => format!("{name}({bits})"),
        Scalar::I128 | Scalar::U128 => format!("{name}(u128({:#x}ull) << 64 | {:#x}ull)", bits >> 64, bits as u64),
        _ => format!("{name}({:#x}ull)", bits as u64),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
}
