//! Forms whose holes have several types, or are closures.
//!
//! | Hole | Becomes |
//! |---|---|
//! | `{A}` | an operand |
//! | `{=A}` | an operand without effects on variables, since the one before it is still borrowed |
//! | `{i}` | a small index |
//! | `{A,B->C}` | a closure that is `FnMut` |
//! | `{A=>C}` | a closure that is `Fn` |
//! | `{:A}` | the type |
//!
//! | Type | Is |
//! |---|---|
//! | `A`, `B` | the two that the form is completed for |
//! | `E` | the error of every `Result` |
//! | `b`, `u`, `o`, nothing | `bool`, `usize`, `Ordering`, `()` |
//! | `?A`, `!A`, `&A`, `*A` | `Option<A>`, `Result<A, E>`, `&A`, `&mut A` |

use super::Generator;
use super::closures::Signature;
use super::text::operand;
use super::types::{Access, Ty, UNIT, USIZE};
use super::values::Want;

impl Generator {
    pub fn form_type(&self, code: &str, a: &Ty, b: &Ty) -> Ty {
        let inner = || self.form_type(&code[1..], a, b);
        match code.chars().next() {
            None => UNIT,
            Some('A') => a.clone(),
            Some('B') => b.clone(),
            Some('E') => self.numbers[0].clone(),
            Some('b') => Ty::Bool,
            Some('u') => USIZE,
            Some('o') => Ty::Ordering,
            Some('?') => Ty::Option(inner().into()),
            Some('!') => self.result_of(inner()),
            Some('&') => Access::Shared.of(inner()),
            Some('*') => Access::Mutable.of(inner()),
            _ => panic!("`{code}` is no type"),
        }
    }

    /// Fills in the holes from left to right. Their loans last for the caller to end.
    pub fn complete_form(&mut self, form: &str, a: &Ty, b: &Ty) -> Option<String> {
        let mut pieces = form.split('{');
        let mut text = pieces.next()?.to_owned();
        for piece in pieces {
            let (hole, rest) = piece.split_once('}').expect("a hole is closed");
            text += &self.hole(hole, a, b)?;
            text += rest;
        }
        Some(text)
    }

    fn hole(&mut self, hole: &str, a: &Ty, b: &Ty) -> Option<String> {
        if let Some((parameters, result)) = hole.split_once("->").or(hole.split_once("=>")) {
            let parameters = parameters.split_terminator(',').map(|code| self.form_type(code, a, b)).collect();
            let result = self.form_type(result, a, b);
            let signature = Signature { parameters, result, is_shared: hole.contains("=>"), is_expected: true };
            return Some(self.closure(&signature)?.text);
        }
        Some(match hole.split_at(1) {
            ("i", _) => self.index(4),
            (":", code) => self.form_type(code, a, b).to_string(),
            ("=", code) => self.frozen(0..self.variables.len(), |this| this.hole(code, a, b))?,
            _ => operand(&self.value(&Want::exact(&self.form_type(hole, a, b)))?),
        })
    }
}
