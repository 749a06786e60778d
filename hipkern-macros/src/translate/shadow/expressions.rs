//! Expressions that give a value or a place.

use hipkern_source::tree::{Expr, Form, Hole, Kind, Operator, Syntax, Target};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::Shadow;

/// `value`, with the first type of `slot` tied to it.
pub(super) fn first(slot: &Ident, value: &TokenStream) -> TokenStream {
    quote_spanned!(slot.span()=> #slot.value(#value))
}

/// `value`, with the second type of `slot` tied to it.
pub(super) fn second(slot: &Ident, value: &TokenStream) -> TokenStream {
    quote_spanned!(slot.span()=> #slot.second(#value))
}

/// `place`, with the first type of `slot` tied to it.
pub(super) fn placed(slot: &Ident, place: &TokenStream) -> TokenStream {
    quote_spanned!(slot.span()=> (*#slot.place(&#place)))
}

/// As [`first`]. Unlike a call, a branch passes on all that rustc expects of `value`, which can coerce its parts.
fn branched(slot: &Ident, value: &TokenStream) -> TokenStream {
    quote_spanned!(slot.span()=> (if false { #value } else { #slot.any() }))
}

impl Shadow<'_> {
    /// It is in parentheses wherever an operator could split it.
    pub(super) fn expr(&mut self, expr: &Expr) -> TokenStream {
        let span = self.span(expr.at);
        match &expr.kind {
            Kind::Literal { syntax, .. } => {
                let literal = self.syntax(*syntax);
                quote!((#literal))
            }
            Kind::Variable { syntax, .. } if self.is_in_closure => {
                let name = self.syntax(*syntax);
                quote_spanned!(span=> (*&#name))
            }
            Kind::Variable { syntax, .. } => self.syntax(*syntax).clone(),
            Kind::Named { path, hole } => self.named(span, *path, *hole),
            Kind::Closure { index } => self.closure(span, &self.lowered.body.closures[*index as usize]),
            Kind::Apply { callee, arguments } => {
                let callee = self.expr(callee);
                let arguments = arguments.iter().map(|argument| self.expr(argument));
                quote_spanned!(span=> (#callee)(#(#arguments),*))
            }
            Kind::Typed { inner, ty } => {
                let inner = self.expr(inner);
                self.typed(*ty, span, &inner)
            }
            Kind::Constant { syntax, hole } => self.constant(*syntax, *hole, "constant"),
            Kind::Namesake { syntax, hole } => {
                let name = self.syntax(*syntax);
                let tag = self.tag(*syntax);
                let slot = self.slot(*hole, span, quote!(namesake));
                quote_spanned!(span=> (*#slot.choose(#tag, &#name)))
            }
            Kind::Field { base, syntax, .. } => {
                let base = self.expr(base);
                let member = self.syntax(*syntax);
                quote!(#base.#member)
            }
            Kind::Index { base, index, brackets, hole } => {
                let slot = self.slot(*hole, span, quote_spanned!(span=> index));
                let base = placed(&slot, &self.expr(base));
                let index = second(&slot, &self.expr(index));
                // With the span of the body's own, an error here is the same error, which rustc prints once.
                let brackets = quote_spanned!(self.span(*brackets)=> [#index]);
                quote!(#base #brackets)
            }
            Kind::Deref { reference } => {
                let reference = self.expr(reference);
                quote_spanned!(span=> (*#reference))
            }
            Kind::Borrow { is_mutable, place } => {
                let mutability = is_mutable.then(|| quote!(mut));
                let place = self.expr(place);
                quote_spanned!(span=> (&#mutability #place))
            }
            Kind::Operation { operator, syntax, operands, hole } => {
                let slot = self.operator(*hole, span, *operator, false);
                let symbol = self.syntax(*syntax);
                let left = self.expr(&operands[0]);
                // A comparison borrows, so its sides need have no size.
                let left = if operator.is_comparison() { placed(&slot, &left) } else { first(&slot, &left) };
                let right = operands.get(1).map(|right| match (&right.kind, self.expr(right)) {
                    (Kind::Index { .. } | Kind::Deref { .. }, place) => {
                        quote_spanned!(span=> (*#slot.second_place(&#place)))
                    }
                    (_, value) => second(&slot, &value),
                });
                match right {
                    Some(right) => quote!((#left #symbol #right)),
                    None => quote!(({ #slot.second(()); #symbol #left })),
                }
            }
            Kind::Lazy { is_and, left, right } => {
                let symbol = if *is_and { quote!(&&) } else { quote!(||) };
                let left = self.expr(left);
                let right = self.expr(right);
                quote!((#left #symbol #right))
            }
            Kind::Cast { operand, ty, hole } => {
                let slot = self.slot(*hole, span, quote_spanned!(span=> cast));
                let operand = first(&slot, &self.expr(operand));
                let ty = self.syntax(*ty);
                second(&slot, &quote!(#operand as #ty))
            }
            Kind::Call { path, arguments, hole } => self.call(span, *path, arguments, *hole),
            Kind::Method { receiver, name, turbofish, arguments, hole, is_concrete } => {
                self.method(receiver, [*name, *turbofish], arguments, *hole, *is_concrete)
            }
            Kind::Make { form: Form::Struct { path, function: Some(hole), .. }, parts, ty } => {
                let made = self.call_capitalised(span, path.syntax, parts, *hole);
                self.made(*ty, span, &made)
            }
            Kind::Make { form, parts, ty } => {
                let made = self.make(form, parts);
                // A pair lacks something only if a part does.
                let is_pair = matches!(form, Form::Tuple) && parts.len() <= 2;
                if is_pair { self.typed(*ty, span, &made) } else { self.made(*ty, span, &made) }
            }
            Kind::Try { operand } => {
                let operand = self.expr(operand);
                quote_spanned!(span=> __rust::attempt(#operand))
            }
            Kind::Assign { target, equals, value, .. } => {
                let target = self.target(target);
                let equals = self.syntax(*equals);
                let value = self.expr(value);
                quote!((#target #equals #value))
            }
            Kind::Update { operator, syntax, place, value, hole, is_built_in } => {
                let slot = self.operator(*hole, span, *operator, true);
                let place = placed(&slot, &self.expr(place));
                let symbol = self.syntax(*syntax);
                let value = second(&slot, &self.expr(value));
                let flag = is_built_in.map(|hole| self.slot(hole, span, quote!(flag))).into_iter();
                quote!(({ #place #symbol #value; #(#flag.second(#slot.is_built_in());)* }))
            }
            _ => {
                let control = self.control(expr);
                quote!((#control))
            }
        }
    }

    /// `value`, whose type fills `hole`.
    pub(super) fn typed(&mut self, hole: Hole, span: Span, value: &TokenStream) -> TokenStream {
        branched(&self.type_slot(hole, span), value)
    }

    /// The same for a value that is made here, and so must be of a type that the device has.
    fn made(&mut self, hole: Hole, span: Span, value: &TokenStream) -> TokenStream {
        let method = Ident::new(if self.has_callables { "held" } else { "ty" }, span);
        branched(&self.slot(hole, span, quote!(#method)), value)
    }

    /// `method` is that of the runtime's `Slot` which says what kind of constant it must be.
    pub(super) fn constant(&mut self, syntax: Syntax, hole: Hole, method: &str) -> TokenStream {
        let value = self.syntax(syntax);
        let span = value.span();
        let method = Ident::new(method, span);
        let slot = self.slot(hole, span, quote!(#method));
        quote_spanned!(span=> #slot.evaluate(|| #value))
    }

    fn operator(&mut self, hole: Hole, span: Span, operator: Operator, assigns: bool) -> Ident {
        if operator.is_comparison() {
            let orders = !matches!(operator, Operator::Eq | Operator::Ne);
            return self.slot(hole, span, quote_spanned!(span=> comparison::<#orders>));
        }
        let code = operator.code(assigns);
        self.slot(hole, span, quote_spanned!(span=> operator::<#code>))
    }

    fn make(&mut self, form: &Form, parts: &[Expr]) -> TokenStream {
        let parts: Vec<TokenStream> = parts.iter().map(|part| self.expr(part)).collect();
        match form {
            Form::Tuple => quote!((#(#parts,)*)),
            Form::Array => quote!([#(#parts),*]),
            Form::Repeat { count } => {
                let count = self.syntax(*count);
                quote!([#(#parts)*; #count])
            }
            Form::Range { has_start, limits } => {
                let (start, end) = parts.split_at(usize::from(*has_start));
                let limits = self.syntax(*limits);
                quote!(#(#start)* #limits #(#end)*)
            }
            Form::Struct { path, fields, .. } => {
                let path = self.syntax(path.syntax);
                let members = fields.iter().map(|(_, member)| self.syntax(*member));
                let (values, base) = parts.split_at(fields.len());
                quote!(#path { #(#members: #values,)* #(..#base)* })
            }
        }
    }

    fn target(&mut self, target: &Target) -> TokenStream {
        match target {
            Target::Ignored => quote!(_),
            Target::Tuple { parts } => {
                let parts = parts.iter().map(|part| self.target(part));
                quote!((#(#parts,)*))
            }
            Target::Place { place } => self.expr(place),
        }
    }
}
