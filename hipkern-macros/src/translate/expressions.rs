//! Expressions that give a value.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Lit, Member, RangeLimits, UnOp};

use super::output::{Piece, Slot, Translator, bare, hole};
use super::places::Root;
use super::statements::Dest;
use super::syntax::{self, has_effects, inner};

/// The number by which the runtime's `Operator` knows the operator `symbol`. `!=` shares that of `==`.
pub fn operator_code(symbol: &str) -> u32 {
    symbol.replace("!=", "==").bytes().fold(0, |code, byte| code << 8 | u32::from(byte))
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

impl Translator<'_> {
    /// Writes the statements that `expression` needs. What remains to evaluate is the result.
    pub fn value(&mut self, expression: &Expr) -> Piece {
        let expression = inner(expression);
        match expression {
            Expr::Lit(literal) if matches!(literal.lit, Lit::Str(_) | Lit::CStr(_) | Lit::Char(_)) => {
                self.refuse(literal, "the device has no text; use bytes, such as `b'a'`")
            }
            _ if syntax::is_literal(expression) => self.constant(expression, "constant"),
            Expr::Const(_) => self.constant(expression, "constant"),
            Expr::Path(_) => self.variable(expression).unwrap_or_else(|| self.constant(expression, "constant")),
            Expr::Field(_) | Expr::Index(_) | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }) => {
                self.place(expression, Root::Value)
            }
            Expr::Reference(reference) => self.reference(reference),
            Expr::Unary(unary) => {
                let (op, operand) = (unary.op, self.value(&unary.expr));
                let (slot, symbol) = self.operator(&op);
                let (rust, unit) = (slot.value(operand.rust), slot.second(quote!(())));
                Piece { cpp: slot.hole("operator", &[&symbol, &operand.cpp]), rust: quote!(({ #unit; #op #rust })) }
            }
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => self.short_circuit(binary),
            Expr::Binary(binary) if !syntax::is_assignment(&binary.op) => {
                let (op, (cpp, rust)) = (binary.op, self.operands([&*binary.left, &*binary.right]));
                let (slot, symbol) = self.operator(&op);
                let (left, right) = (slot.value(&rust[0]), slot.second(&rust[1]));
                Piece { cpp: slot.hole("operator", &[&symbol, &cpp[0], &cpp[1]]), rust: quote!((#left #op #right)) }
            }
            Expr::Cast(cast) => self.cast(expression, cast),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Tuple(tuple) if tuple.elems.is_empty() => Piece { cpp: "rs::unit{}".into(), rust: quote!(()) },
            Expr::Tuple(tuple) => self.aggregate(expression, &tuple.elems, ["", ""], |parts| quote!((#(#parts,)*))),
            Expr::Array(array) => self.aggregate(expression, &array.elems, ["{", "}"], |parts| quote!([#(#parts),*])),
            Expr::Repeat(repeat) => {
                let (Piece { cpp, rust }, count) = (self.value(&repeat.expr), &repeat.len);
                let slot = self.slot(expression.span());
                let cpp = format!("rs::repeat<{}>({})", slot.hole("type", &[]), bare(&cpp));
                Piece { cpp, rust: slot.value(quote!([#rust; #count])) }
            }
            Expr::Range(range) => {
                self.aggregate(expression, range.start.iter().chain(&range.end).map(|end| &**end), ["", ""], |ends| {
                    let (start, end) = ends.split_at(range.start.is_some().into());
                    let limits: &RangeLimits = &range.limits;
                    quote!(#(#start)* #limits #(#end)*)
                })
            }
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Try(attempt) => self.attempt(attempt),
            Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => {
                let rust = self.evaluate(expression, &Dest::Discard);
                Piece { cpp: "rs::never{}".into(), rust: quote!((#rust)) }
            }
            _ if super::statements::is_statement(expression) => {
                let (slot, name) = (self.slot(expression.span()), self.temporary());
                self.line(format!("{} {name};", slot.hole("type", &[])));
                let rust = slot.value(self.evaluate(expression, &Dest::Assign(name.clone())));
                Piece { cpp: name, rust }
            }
            Expr::Closure(closure) => {
                self.refuse(closure, "the device has no closures; write a `for` loop, or a `#[hip_device]` function")
            }
            Expr::RawAddr(_) => self.refuse(expression, "a Rust body has no raw pointers; use a reference or a slice"),
            _ => self.refuse(expression, "the device has nothing like this; docs/rust-kernels.md lists what it has"),
        }
    }

    /// An expression that rustc evaluates on the host. `what` says how its hole is rendered.
    pub fn constant(&mut self, expression: &Expr, what: &str) -> Piece {
        let slot = self.evaluated(expression.span(), expression, quote!(Hole::constant));
        let cpp = slot.hole(what, &[]);
        if let (Some(counted), Expr::Path(_)) = (&mut self.counted, expression) {
            counted.constants.push((expression, cpp.clone()));
        }
        Piece { cpp, rust: slot.name.to_token_stream() }
    }

    /// The slot of the operator `op`, and its symbol.
    pub fn operator(&mut self, op: &dyn ToTokens) -> (Slot, String) {
        let symbol = op.to_token_stream().to_string();
        let code = operator_code(&symbol);
        (self.pair(op.span(), quote_spanned!(op.span()=> operator::<#code>)), symbol)
    }

    /// Whether `expression` must be evaluated in a statement of its own, to come ahead of `later`.
    pub fn must_precede(&self, expression: &Expr, later: &[&Expr]) -> bool {
        !self.is_stable(expression)
            && match has_effects(expression) {
                true => later.iter().any(|other| !self.is_stable(other)),
                false => later.iter().any(|other| has_effects(other)),
            }
    }

    /// Values that Rust evaluates from left to right, and C++ in any order.
    pub fn operands<'e>(&mut self, all: impl IntoIterator<Item = &'e Expr>) -> (Vec<String>, Vec<TokenStream>) {
        let all: Vec<_> = all.into_iter().collect();
        let one = |(index, expression): (usize, &&Expr)| {
            let Piece { cpp, rust } = self.value(expression);
            (if self.must_precede(expression, &all[index + 1..]) { self.keep(&cpp) } else { cpp }, rust)
        };
        all.iter().enumerate().map(one).unzip()
    }

    /// A value that C++ makes from `parts` in braces, between `opening` and `closing`.
    pub fn aggregate<'e>(
        &mut self,
        whole: &dyn ToTokens,
        parts: impl IntoIterator<Item = &'e Expr>,
        [opening, closing]: [&str; 2],
        shadow: impl FnOnce(&[TokenStream]) -> TokenStream,
    ) -> Piece {
        let (cpp, rust) = self.operands(parts);
        let (slot, list) = (self.slot(whole.span()), cpp.iter().map(|part| bare(part)).collect::<Vec<_>>().join(", "));
        Piece {
            cpp: format!("{}{{{opening}{list}{closing}}}", slot.hole("type", &[])),
            rust: slot.value(shadow(&rust)),
        }
    }

    fn short_circuit(&mut self, binary: &syn::ExprBinary) -> Piece {
        let (op, left) = (binary.op, self.value(&binary.left));
        let (start, right) = (self.lines.len(), self.value(&binary.right));
        let (left_rust, right_rust, is_and) = (left.rust, right.rust, matches!(op, BinOp::And(_)));
        let rust = quote!((#left_rust #op #right_rust));
        if self.lines.len() == start {
            return Piece { cpp: format!("({} {} {})", left.cpp, if is_and { "&&" } else { "||" }, right.cpp), rust };
        }
        let name = self.temporary();
        self.insert(start, format!("bool {name} = {};", bare(&left.cpp)));
        self.insert(start + 1, format!("if ({}{name}) {{", if is_and { "" } else { "!" }));
        self.line(format!("{name} = {};", bare(&right.cpp)));
        self.line("}");
        Piece { cpp: name, rust }
    }

    fn cast(&mut self, expression: &Expr, cast: &syn::ExprCast) -> Piece {
        // The cast gives the literal its type, which a slot between the two would prevent.
        if syntax::is_literal(&cast.expr) {
            return self.constant(expression, "constant");
        } else if syntax::ends_in_literal(&cast.expr) {
            return self.refuse(expression, "put the cast on the literal, inside the block");
        }
        let (Piece { cpp, rust }, ty, span) = (self.value(&cast.expr), &cast.ty, cast.as_token.span);
        let slot = self.pair(span, quote_spanned!(span=> cast));
        let rust = slot.value(rust);
        Piece { cpp: slot.hole("cast", &[&cpp]), rust: slot.second(quote!(#rust as #ty)) }
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct) -> Piece {
        let parts = literal.fields.iter().map(|field| &field.expr).chain(literal.rest.as_deref());
        let (cpp, rust) = self.operands(parts);
        let (slot, name, count) = (self.slot(literal.path.span()), self.temporary(), literal.fields.len());
        let base = cpp.get(count).map_or(String::new(), |base| format!(" = {}", bare(base)));
        self.line(format!("{} {name}{base};", slot.hole("type", &[])));
        for (field, value) in literal.fields.iter().zip(&cpp) {
            self.line(format!("{name}.{} = {};", hole("member", &member_name(&field.member)), bare(value)));
        }
        let (path, members) = (&literal.path, literal.fields.iter().map(|field| &field.member));
        let (values, rest) = rust.split_at(count);
        Piece { cpp: name, rust: slot.value(quote!(#path { #(#members: #values,)* #(..#rest)* })) }
    }

    /// `?`. The only type that the device has for it is `Option`.
    fn attempt(&mut self, attempt: &syn::ExprTry) -> Piece {
        let Piece { cpp, rust } = self.value(&attempt.expr);
        let name = self.keep(&cpp);
        self.line(format!("if (!{name}.some) return {{}};"));
        Piece { cpp: format!("{name}.value"), rust: quote!(::core::option::Option::unwrap(#rust)) }
    }
}
