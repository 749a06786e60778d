//! Blocks, branches, loops, and the macros.

use hipkern_source::tree::{Block, Condition, Expr, Head, Kind, Label, Statement, Syntax};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Lifetime;

use super::expressions::first;
use super::{Shadow, Ties};

fn lifetime(label: Label) -> Lifetime {
    Lifetime::new(&format!("'__label{label}"), Span::call_site())
}

impl Shadow<'_> {
    pub(super) fn block(&mut self, block: &Block) -> TokenStream {
        let statements = block.statements.iter().map(|statement| self.item(|this| this.statement(statement))).collect();
        let tail = self.item(|this| block.tail.iter().map(|tail| this.expr(tail)).collect());
        let inside = self.sequence(statements, tail);
        quote!({ #inside })
    }

    fn statement(&mut self, statement: &Statement) -> TokenStream {
        match statement {
            Statement::Run { expr } => {
                let expr = self.expr(expr);
                quote!(#expr;)
            }
            Statement::Declare { variable, ty, value, .. } => {
                let name = self.syntax(self.lowered.body.variables[*variable as usize].syntax);
                let ty = ty.map(|ty| self.syntax(ty)).into_iter();
                let value = value.as_ref().map(|value| self.expr(value)).into_iter();
                let mut ties = Ties::default();
                self.tie(*variable, &mut ties);
                quote!(let #name @ _ #(: #ty)* #(= #value)*; #ties)
            }
            Statement::Let { at, pattern, ty, value, otherwise } => {
                let value = self.expr(value);
                let otherwise = otherwise.as_ref().map(|block| self.expr(block)).into_iter();
                let (pattern, ties) = self.binding(pattern);
                let value = match ty {
                    Some((ty, hole)) => {
                        let ty = self.syntax(*ty);
                        self.typed(*hole, self.span(*at), &quote!(::core::convert::identity::<#ty>(#value)))
                    }
                    None => value,
                };
                quote!(let #pattern = (#value) #(else { #otherwise })*; #ties)
            }
        }
    }

    /// The condition, and the statements that go where it holds.
    fn condition(&mut self, all: &[Condition]) -> (TokenStream, Ties) {
        let mut parts = Vec::new();
        let mut ties = Ties::default();
        for condition in all {
            // Only a `let` can bring the tags of the earlier bindings into scope.
            let Ties { slots, tags } = std::mem::take(&mut ties);
            if !slots.is_empty() {
                let (names, values): (Vec<_>, Vec<_>) = tags.into_iter().unzip();
                parts.push(quote!(let (#(#names,)*) = { #slots (#(#values,)*) }));
            }
            parts.push(match condition {
                Condition::Test { expr } => self.expr(expr),
                Condition::Let { pattern, value } => {
                    let value = self.expr(value);
                    let pattern = self.pattern(pattern, &mut ties);
                    quote!(let #pattern = (#value))
                }
            });
        }
        (quote!(#(#parts)&&*), ties)
    }

    pub(super) fn control(&mut self, expr: &Expr) -> TokenStream {
        let span = self.span(expr.at);
        match &expr.kind {
            Kind::Block { label, block } => {
                let label = label.map(lifetime).into_iter();
                let block = self.block(block);
                quote!(#(#label:)* #block)
            }
            Kind::If { condition, then, otherwise } => {
                let (condition, ties) = self.condition(condition);
                let then = self.block(then);
                let otherwise = otherwise.as_ref().map(|otherwise| self.expr(otherwise)).into_iter();
                quote!(if #condition { #ties #then } #(else { #otherwise })*)
            }
            Kind::Match { value, arms } => {
                let value = self.expr(value);
                let mut printed = TokenStream::new();
                for arm in arms {
                    let (pattern, ties) = self.binding(&arm.pattern);
                    let guard = arm.guard.as_ref().map(|guard| self.expr(guard)).into_iter();
                    let body = self.expr(&arm.body);
                    printed.extend(quote!(#pattern => { #ties #(if #guard {})* #body }));
                }
                quote!(match (#value) { #printed _ => loop {} })
            }
            Kind::Loop { label, head, body, .. } => self.repeat(span, *label, head, body),
            Kind::Break { label, value } => {
                let label = lifetime(*label);
                let value = value.as_ref().map(|value| self.expr(value)).into_iter();
                quote!(break #label #((#value))*)
            }
            Kind::Continue { label } => {
                let label = lifetime(*label);
                quote!(continue #label)
            }
            Kind::Return { value } => {
                let value = value.as_ref().map_or(quote!(()), |value| self.expr(value));
                if self.is_in_closure {
                    return quote!(return #value);
                }
                let result = self.result;
                quote!({ let _: #result = #value; loop {} })
            }
            Kind::Macro { probe, meaning } => {
                let probe = self.syntax(*probe);
                let meaning = self.expr(meaning);
                // rustc calls the name ambiguous, unless it is the standard library's macro.
                quote!({ if false { use __rust::macros::*; #probe; } #meaning })
            }
            Kind::Assert { condition, message, .. } => {
                let condition = self.expr(condition);
                let message = self.message(*message);
                quote_spanned!(span=> if (#condition) { #message })
            }
            Kind::Panic { message } => {
                let message = self.message(*message);
                quote!({ #message loop {} })
            }
            Kind::Print { arguments, .. } => {
                let values = arguments.iter().map(|(argument, hole)| {
                    let span = self.span(argument.at);
                    first(&self.slot(*hole, span, quote_spanned!(span=> printable)), &self.expr(argument))
                });
                quote!({ #(#values;)* })
            }
            _ => self.expr(expr),
        }
    }

    fn repeat(&mut self, span: Span, label: Label, head: &Head, body: &Block) -> TokenStream {
        let (head, ties) = match head {
            Head::Forever => (quote!(loop), Ties::default()),
            Head::While { condition } => {
                let (condition, ties) = self.condition(condition);
                (quote!(while #condition), ties)
            }
            Head::For { pattern, source, hole } => {
                let at = self.span(source.at);
                let source = first(&self.slot(*hole, at, quote_spanned!(at=> iterable)), &self.expr(source));
                let (pattern, ties) = self.binding(pattern);
                (quote_spanned!(span=> for #pattern in #source), ties)
            }
        };
        let label = lifetime(label);
        let body = self.block(body);
        quote!(#label: #head { #ties #body })
    }

    /// It is the user's own text, so it needs the methods that the host has.
    fn message(&self, message: Syntax) -> Option<TokenStream> {
        let root = self.root;
        let statements = self.syntax(message);
        (!statements.is_empty()).then(|| quote!(unsafe { use #root::{Float as _, Int as _}; #statements }))
    }
}
