//! Assignments. Rust evaluates their right side first.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Expr;

use super::output::{Piece, Translator, bare, hole};
use super::places::Root;
use super::syntax::{has_effects, inner};

impl Translator<'_> {
    pub fn assignment(&mut self, assignment: &syn::ExprAssign) -> TokenStream {
        let Piece { mut cpp, rust } = self.value(&assignment.right);
        let is_whole = !matches!(inner(&assignment.left), Expr::Tuple(_) | Expr::Infer(_));
        if !is_whole || !self.is_variable(&assignment.left) && self.must_precede(&assignment.right, &[&assignment.left])
        {
            cpp = self.keep(&cpp);
        }
        let (place, equals) = (self.assign_to(&assignment.left, &cpp), assignment.eq_token);
        quote!(#place #equals #rust)
    }

    fn assign_to(&mut self, target: &Expr, value: &str) -> TokenStream {
        match inner(target) {
            Expr::Infer(_) => quote!(_),
            Expr::Tuple(tuple) => {
                let one = |(index, part)| self.assign_to(part, &format!("{value}._{index}"));
                let parts: Vec<_> = tuple.elems.iter().enumerate().map(one).collect();
                quote!((#(#parts,)*))
            }
            Expr::Array(_) | Expr::Struct(_) | Expr::Call(_) | Expr::Range(_) => {
                self.refuse(target, "only a whole tuple can be taken apart by `=`; use `let`")
            }
            place => {
                let Piece { cpp, rust } = self.place(place, Root::Statement);
                self.line(format!("{} = {};", bare(&cpp), bare(value)));
                rust
            }
        }
    }

    pub fn compound_assignment(&mut self, binary: &syn::ExprBinary) -> TokenStream {
        let (op, (slot, symbol), start) = (binary.op, self.operator(&binary.op), self.lines.len());
        let is_variable = self.is_variable(&binary.left);
        let order_matters = has_effects(&binary.right) || self.must_precede(&binary.right, &[&binary.left]);
        let mut value = self.value(&binary.right);
        if order_matters {
            value.cpp = self.keep(&value.cpp);
        }
        let place = if order_matters && !is_variable {
            // An overloaded operator is a call, so there the left side comes first.
            let right_side = self.lines[start..].to_vec();
            let is_built_in = self.also(&slot, quote!(is_built_in)).hole("constant", &[]);
            self.insert(start, format!("#if {is_built_in}"));
            self.line("#endif");
            let mut place = self.place(&binary.left, Root::Statement);
            place.cpp = self.pin(&place.cpp);
            self.line(format!("#if {}", hole("not", &is_built_in)));
            self.lines.extend(right_side);
            self.line("#endif");
            place
        } else {
            self.place(&binary.left, Root::Statement)
        };
        self.line(slot.hole("assign", &[&symbol[..symbol.len() - 1], &place.cpp, &value.cpp]));
        let (left, right) = (slot.place(place.rust), slot.second(value.rust));
        quote!(#left #op #right)
    }
}
