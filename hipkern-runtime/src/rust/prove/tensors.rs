//! The checks of tensors, and the offsets that fit 32 bits.

use std::rc::Rc;

use super::Prover;
use super::bounds::Path;
use super::sums::Int;
use super::value::Value;
use crate::rust::builtin::Builtin;
use crate::rust::ir::At;

impl Prover<'_> {
    /// The result of a function of `hipkern/rust/tensors.h`, which becomes its quicker form if a launch can prove that.
    pub(super) fn tensor(&mut self, builtin: &mut Rc<Builtin>, at: &At, values: &[Value], path: Path) -> Option<Value> {
        let one = Int::usize(1);
        let (margins, result) = match (builtin.name, values) {
            ("within", [Value::Int(index), Value::Int(size)]) => {
                (vec![self.bounds.margin(index, 1, size, path)], values[0].clone())
            }
            ("row", [.., Value::Int(length), Value::Int(stride)]) => {
                let margins =
                    [(stride, &one), (&one, stride)].map(|(low, high)| self.bounds.margin(low, 0, high, path));
                (margins.into(), Value::Slice(length.clone()))
            }
            ("shifted", [whole, _]) => return Some(whole.clone()),
            ("offset", [Value::Int(span), ..]) => {
                (vec![self.bounds.margin(span, 0, &Int::usize(u32::MAX as usize), path)], Value::Unknown)
            }
            _ => return None,
        };
        let mut check = Some(at.clone());
        self.claim(&mut check, &margins, path);
        match (check, builtin.name) {
            (None, "offset") => Rc::make_mut(builtin).name = "short_offset",
            (None, _) => Rc::make_mut(builtin).is_checked = false,
            _ => {}
        }
        Some(result)
    }
}
