//! Updates of places that threads may share.

use super::Writer;
use super::expressions::OLD;
use crate::rust::ir::{Expr, Kind, Operator};

/// The operators and the builtins that `hipkern/rust/updates.h` has a single instruction for.
const NATIVE: [(Option<Operator>, &str, &str); 7] = [
    (Some(Operator::Add), "wrapping_add", "add_exactly"),
    (Some(Operator::Sub), "wrapping_sub", "sub_exactly"),
    (Some(Operator::BitAnd), "", "atomic_and"),
    (Some(Operator::BitOr), "", "atomic_or"),
    (Some(Operator::BitXor), "", "atomic_xor"),
    (None, "min", "atomic_min"),
    (None, "max", "atomic_max"),
];

/// The function that does all of `new`, and what that takes beside the old value.
fn native(new: &Expr) -> Option<(&'static str, usize)> {
    let (operator, _, function) = NATIVE.into_iter().find(|(operator, name, _)| match &new.kind {
        Kind::Operation(own, _) => Some(*own) == *operator,
        Kind::Builtin(builtin, _) => builtin.name == *name,
        _ => false,
    })?;
    let old = new.parts.iter().position(|part| part.kind == Kind::Old)?;
    let is_plain =
        !new.parts[1 - old].any(&mut |part| part.kind == Kind::Old) && (old == 0 || operator != Some(Operator::Sub));
    (is_plain && new.ty.size() >= 4).then_some((function, 1 - old))
}

impl Writer<'_, '_> {
    pub(super) fn atomic_update(&mut self, place: &Expr, new: &Expr) -> String {
        self.out.printer.headers.insert("updates");
        let ty = self.out.printer.ty(&place.ty);
        let Some((function, other)) = native(new) else {
            let place = format!("{ty}* const hipkern_place = &{};", self.expr(place));
            let attempt = format!("rs::try_update(hipkern_place, {OLD}, {})", self.bare(new));
            return format!("{{ {place} for ({ty} {OLD} = rs::peek(hipkern_place); !{attempt};) {{}} }}");
        };
        let value = self.bare(&new.parts[other]);
        let call = format!("rs::{function}<{ty}>(&{}, hipkern_value)", self.expr(place));
        let Kind::Operation(operator, Some(at)) = &new.kind else {
            return format!("{{ const {ty} hipkern_value = {value}; {call}; }}");
        };
        // What it found says whether it overflowed.
        self.out.printer.headers.insert("overflow");
        let name = if *operator == Operator::Add { "strict_add" } else { "strict_sub" };
        let site = self.site(at);
        format!("{{ const {ty} hipkern_value = {value}, {OLD} = {call}; rs::{name}({OLD}, hipkern_value, {site}); }}")
    }
}
