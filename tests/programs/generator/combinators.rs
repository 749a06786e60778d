//! The methods of `Option`, `Result`, `bool`, `Ordering` and arrays, and the library's helpers that take closures.

use super::types::{Access, Ty};
use super::values::Want;
use super::{Generator, require};

/// A weight, the type of the result, and forms of `forms`.
type Family = (u32, &'static str, &'static [&'static str]);

#[rustfmt::skip]
const FAMILIES: &[Family] = &[
    (2, "A", &[
        "once({B}, {B->A})", "twice({A}, {A=>A})", "rounds({u}, {A}, {u,A->A})", "compose({B}, {*B->}, {&B->A})",
    ]),
    (2, "A", &[
        "{?A}.unwrap_or_else({->A})", "{?B}.map_or({A}, {B->A})", "{?B}.map_or_else({->A}, {B->A})",
        "{!A}.unwrap_or({A})", "{!A}.unwrap_or_else({E->A})", "{!B}.map_or({A}, {B->A})",
        "{!B}.map_or_else({E->A}, {B->A})",
    ]),
    (12, "?A", &[
        "{?B}.map({B->A})", "{?B}.and({?A})", "{?B}.and_then({B->?A})", "{?A}.or({?A})", "{?A}.or_else({->?A})",
        "{?A}.filter({&A->b})", "{?A}.xor({?A})", "{??A}.flatten()", "{*?A}.take()", "{*?A}.replace({A})",
        "{&?A}.as_ref().copied()", "{*?B}.as_mut().map({*B->A})", "{?B}.zip({?A}).map(|pair| pair.1)", "{!A}.ok()",
        "{b}.then({->A})", "{b}.then_some({A})",
    ]),
    (12, "!A", &[
        "{?A}.ok_or({E})", "{?A}.ok_or_else({->E})", "{!B}.map({B->A})", "{!A}.map_err({E->E})", "{!B}.and({!A})",
        "{!B}.and_then({B->!A})", "{!A}.or({!A})", "{!A}.or_else({E->!A})",
    ]),
    (2, "?E", &["{!B}.err()"]),
    (5, "b", &[
        "{?B}.is_some_and({B->b})", "{?B}.is_none_or({B->b})", "{!B}.is_ok()", "{!B}.is_err()",
        "{!B}.is_ok_and({B->b})", "{!B}.is_err_and({E->b})", "{o}.is_lt()", "{o}.is_ge()", "{o}.is_ne()",
    ]),
    (6, "o", &["{o}.reverse()", "{o}.then({o})", "{o}.then_with({->o})"]),
];

/// The `A` with which `code` is `ty`.
fn argument(code: &str, ty: &Ty) -> Ty {
    match (code, ty) {
        ("?A", Ty::Option(value)) | ("!A", Ty::Result(value, _)) => (**value).clone(),
        _ => ty.clone(),
    }
}

impl Generator {
    pub fn combinator(&mut self, want: &Want) -> Option<String> {
        require(want.ty.is_plain())?;
        let other = self.plain_type();
        let gives = |code: &str| self.form_type(code, &argument(code, &want.ty), &other) == want.ty;
        let usable = FAMILIES.iter().filter(|(_, code, _)| gives(code));
        let mut usable = usable.map(|(weight, code, forms)| (*weight, (*code, *forms))).collect();
        let (code, forms) = self.draw(&mut usable)?;
        let form = self.pick(forms);
        self.complete_form(form, &argument(code, &want.ty), &other)
    }

    /// Few variables have the types that most combinators give.
    pub fn combinator_statement(&mut self, _: &()) -> Option<String> {
        let value = self.scalar_type();
        let code = self.pick(&["?A", "?A", "!A", "o", "?o", "b"]);
        let want = Want::exact(&self.form_type(code, &value, &value));
        let table = [(2, Self::combinator as fn(&mut Self, &Want) -> _), (2, Self::compared)];
        self.depth += 1;
        let text = self.released(|this| this.choose(&table, &want));
        self.depth -= 1;
        Some(format!("let {} = {};", self.bind(&want.ty, self.variables.len()), text?))
    }

    pub fn built_array(&mut self, want: &Want) -> Option<String> {
        let Ty::Array(element, length) = &want.ty else { return None };
        require(element.is_plain())?;
        let count = length.map_or("N".to_owned(), |length| length.to_string());
        let other = self.scalar_type();
        match (self.rng.u32(..3), length) {
            (0, _) => {
                let source = self.operand(&Ty::Array(other.clone().into(), *length));
                Some(source + &self.complete_form(".map({B->A})", element, &other)?)
            }
            (1, Some(length)) => {
                let slice = Access::Shared.of(Ty::Slice(element.clone(), *length));
                let form = self.pick(&["<{:B}>::try_from({A}).unwrap_or({=B})", "{A}.try_into().unwrap_or({=B})"]);
                self.complete_form(form, &slice, &want.ty)
            }
            _ => self.complete_form(&format!("array::from_fn::<{{:A}}, {count}, _>({{u->A}})"), element, &other),
        }
    }
}
