//! Goes between references and the places that they lead to.

use crate::abi::Ty;

/// The place that all the references around `value`, of type `ty`, lead to. A slice is its own place.
pub(super) fn dereference<'a>(value: &str, ty: &'a Ty) -> (String, &'a Ty) {
    match ty {
        Ty::Ref(target, _) if matches!(**target, Ty::Slice(_)) => (value.to_owned(), target),
        Ty::Ref(target, _) => dereference(&format!("(*{value})"), target),
        _ => (value.to_owned(), ty),
    }
}

/// A reference to `place`, which is of type `ty`.
pub(super) fn borrow(place: &str, ty: &Ty, mutable: bool) -> String {
    match (ty, mutable) {
        (Ty::Slice(_), true) => place.to_owned(),
        (Ty::Slice(_), false) => format!("rs::read_only({})", bare(place)),
        (_, true) => format!("(&{place})"),
        (_, false) => format!("rs::ref({})", bare(place)),
    }
}

/// `expression` without the parentheses around all of it.
pub(super) fn bare(expression: &str) -> &str {
    let Some(inner) = expression.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else { return expression };
    let depth = inner.bytes().try_fold(0u32, |depth, byte| match byte {
        b'(' => Some(depth + 1),
        b')' => depth.checked_sub(1),
        _ => Some(depth),
    });
    if depth.is_some() { inner } else { expression }
}

#[test]
fn only_parentheses_around_everything_are_removed() {
    assert_eq!(["(a + (b))", "(a) + (b)", "f(a)"].map(bare), ["a + (b)", "(a) + (b)", "f(a)"]);
}
