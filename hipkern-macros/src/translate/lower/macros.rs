//! The standard library's macros that a body may use.

use hipkern_source::tree::{Kind, Piece, Syntax};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Ident, Lit, Macro, Pat, Token, parse_quote, parse_quote_spanned};

use super::formats::{Segment, counts, segments, style};
use super::{Lowering, nothing};
use crate::translate::syntax::{self, inner};

/// `tokens`, with `self` as the shadow has it.
fn without_self(tokens: TokenStream) -> TokenStream {
    let mut tokens = tokens.into_iter().peekable();
    let mut all = TokenStream::new();
    while let Some(token) = tokens.next() {
        let starts_path = matches!(tokens.peek(), Some(TokenTree::Punct(next)) if next.as_char() == ':');
        all.extend([match token {
            TokenTree::Ident(name) if name == "self" && !starts_path => syntax::this().into(),
            TokenTree::Group(group) => Group::new(group.delimiter(), without_self(group.stream())).into(),
            other => other,
        }]);
    }
    all
}

impl Lowering<'_> {
    pub(super) fn macro_call(&mut self, call: &Macro) -> Kind {
        let path = &call.path;
        let name = path.segments.last().map_or(String::new(), |last| last.ident.to_string());
        let is_standard =
            path.segments.len() == 1 || path.segments[0].ident == "std" || path.segments[0].ident == "core";
        let (kind, probed) = match name.trim_start_matches("debug_") {
            // Its own expansion is the error.
            "hip" => return Kind::Panic { message: self.keep(TokenStream::new()) },
            "assert" if is_standard => (self.assert(call, &name, None), quote!(true)),
            "assert_eq" if is_standard => (self.assert(call, &name, Some(quote!(==))), quote!((), ())),
            "assert_ne" if is_standard => (self.assert(call, &name, Some(quote!(!=))), quote!((), ())),
            "panic" | "unreachable" | "todo" | "unimplemented" if is_standard => {
                let arguments = self.arguments(call);
                (Kind::Panic { message: self.message(&arguments) }, quote!(""))
            }
            "print" | "println" if is_standard => (self.print(call, name == "println"), quote!("")),
            "matches" if is_standard => (self.matches(call), quote!((), ())),
            _ => {
                return self.refuse(
                    path,
                    "what this macro expands to cannot be translated; write a `#[hip_device]` function, or have the macro make the whole function",
                );
            }
        };
        Kind::Macro { probe: self.keep(quote!(#path!(#probed))), meaning: Box::new(self.node(path.span(), kind)) }
    }

    fn arguments(&mut self, call: &Macro) -> Vec<Expr> {
        let parsed = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        self.errors.take(parsed).into_iter().flatten().collect()
    }

    fn assert(&mut self, call: &Macro, name: &str, comparison: Option<TokenStream>) -> Kind {
        let span = call.path.span();
        let arguments = self.arguments(call);
        let (condition, message) = match (comparison, &arguments[..]) {
            (None, [condition, message @ ..]) => (condition.clone(), message),
            (Some(operator), [left, right, message @ ..]) => {
                let operator = operator.into_iter().map(|mut token| {
                    token.set_span(span);
                    token
                });
                (parse_quote_spanned!(span=> (#left) #(#operator)* (#right)), message)
            }
            _ => return nothing(),
        };
        Kind::Assert {
            condition: self.boxed(&condition),
            is_debug: name.starts_with("debug_"),
            message: self.message(message),
        }
    }

    /// Statements with all that a message says about types. The device does not evaluate them.
    fn message(&mut self, arguments: &[Expr]) -> Syntax {
        let mut statements = TokenStream::new();
        for argument in arguments {
            if syntax::can_leave(argument) {
                self.refuse(
                    argument,
                    "the device does not evaluate a message, so this cannot leave; work it out first",
                );
                continue;
            }
            match inner(argument) {
                Expr::Lit(syn::ExprLit { lit: Lit::Str(format), .. }) => {
                    // A width or a precision by name is a `usize`.
                    let is_named =
                        |name: &Ident| self.by_name.get(&name.to_string()).is_some_and(|all| !all.is_empty());
                    for mut name in counts(&format.value()).into_iter().filter(is_named) {
                        name.set_span(format.span());
                        statements.extend(quote!(let _: usize = #name;));
                    }
                }
                Expr::Assign(syn::ExprAssign { right: value, .. }) => statements.extend(quote!(let _ = &(#value);)),
                value => statements.extend(quote!(let _ = &(#value);)),
            }
        }
        self.keep(without_self(statements))
    }

    fn matches(&mut self, call: &Macro) -> Kind {
        let parts = call.parse_body_with(|input: ParseStream| {
            let value: Expr = input.parse()?;
            input.parse::<Token![,]>()?;
            let pattern = Pat::parse_multi_with_leading_vert(input)?;
            let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>()).transpose()?;
            input.parse::<Option<Token![,]>>()?;
            Ok((value, pattern, guard))
        });
        let Some((value, pattern, guard)) = self.errors.take(parts) else { return nothing() };
        let value = Box::new(self.typed(&value));
        let found = self.arm(&pattern, guard.as_ref(), &parse_quote!(true));
        Kind::Match { value, arms: vec![found, self.arm(&parse_quote!(_), None, &parse_quote!(false))] }
    }

    fn print(&mut self, call: &Macro, ends_line: bool) -> Kind {
        let mut given = self.arguments(call);
        let first = if given.is_empty() { parse_quote!("") } else { given.remove(0) };
        let Expr::Lit(syn::ExprLit { lit: Lit::Str(format), .. }) = inner(&first) else {
            return self.refuse(first, "the format must be a string literal");
        };
        if let Some(named) = given.iter().find(|argument| matches!(argument, Expr::Assign(_))) {
            return self.refuse(named, "pass the argument without a name, or name a variable in the format");
        }
        let mut pieces = Vec::new();
        let mut next = 0..;
        for segment in segments(&format.value()).into_iter().chain(ends_line.then_some(Segment::Text('\n'))) {
            match (segment, pieces.last_mut()) {
                (Segment::Text(c), Some(Piece::Text { text })) => text.push(c),
                (Segment::Text(c), _) => pieces.push(Piece::Text { text: c.into() }),
                (Segment::Argument(name, text), _) => {
                    let Some(style) = style(&text) else {
                        return self.refuse(
                            format,
                            "the device has no `$`, `*`, `p` or `x?` in a format; write the number there, or use `x`",
                        );
                    };
                    let index = match syn::parse_str::<Ident>(&name) {
                        Ok(mut variable) => {
                            variable.set_span(format.span());
                            given.push(parse_quote!(#variable));
                            Some(given.len() as u32 - 1)
                        }
                        Err(_) => name.parse().ok().or_else(|| next.next()),
                    };
                    pieces.extend(index.map(|index| Piece::Argument { index, style }));
                }
            }
        }
        Kind::Print {
            pieces,
            arguments: given
                .iter()
                .map(|argument| (self.expr(&parse_quote_spanned!(argument.span()=> &(#argument))), self.hole()))
                .collect(),
        }
    }
}
