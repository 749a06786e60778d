//! The standard library's macros that a body may use.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Macro, Pat, Token, parse_quote_spanned};

use super::output::{Piece, Translator, bare};
use super::statements::Dest;

impl Translator<'_> {
    pub fn macro_call(&mut self, call: &Macro, dest: &Dest) -> TokenStream {
        let (span, segments) = (call.path.span(), &call.path.segments);
        self.here = self.locate(span);
        let name = segments.last().map_or(String::new(), |last| last.ident.to_string());
        let is_standard = segments.len() == 1 || segments[0].ident == "std" || segments[0].ident == "core";
        match name.as_str() {
            // Its own expansion is the error.
            "hip" => quote!(__rust::any()),
            _ if !is_standard => self.refuse_macro(call),
            name => {
                let (path, shadow) = (&call.path, self.standard_macro(name, call, dest));
                let arguments = match name {
                    "assert" | "debug_assert" => quote!(true),
                    "assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne" | "matches" => quote!((), ()),
                    "print" | "println" | "panic" | "unreachable" | "todo" | "unimplemented" => quote!(""),
                    _ => return shadow,
                };
                // rustc calls the name ambiguous, unless it is the standard library's macro.
                quote!({ if false { use __rust::macros::*; #path!(#arguments); } #shadow })
            }
        }
    }

    fn standard_macro(&mut self, name: &str, call: &Macro, dest: &Dest) -> TokenStream {
        let span = call.path.span();
        match name {
            // The device has the meaning of a release build.
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => quote!(()),
            "assert" | "assert_eq" | "assert_ne" => {
                let condition = match (name, &self.arguments(call)[..]) {
                    ("assert", [condition, ..]) => condition.clone(),
                    ("assert_eq", [left, right, ..]) => parse_quote_spanned!(span=> (#left) == (#right)),
                    ("assert_ne", [left, right, ..]) => parse_quote_spanned!(span=> (#left) != (#right)),
                    _ => return quote!(()),
                };
                let (Piece { cpp, rust }, site) = (self.value(&condition), self.site(span));
                self.line(format!("rs::check({}, {site}, hipkern::fault_assert);", bare(&cpp)));
                quote_spanned!(span=> if (#rust) {})
            }
            "panic" | "unreachable" | "todo" | "unimplemented" => {
                let site = self.site(span);
                self.line(format!("rs::check(false, {site}, hipkern::fault_panic);"));
                quote!(loop {})
            }
            "print" | "println" => self.print(call, name == "println"),
            "matches" => {
                let choice = call.parse_body_with(|input: ParseStream| {
                    let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
                    let pattern = Pat::parse_multi_with_leading_vert(input)?;
                    let guard =
                        input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>()).transpose()?.into_iter();
                    input.parse::<Option<Token![,]>>()?;
                    Ok(parse_quote_spanned!(span=> match (#value) { #pattern #(if #guard)* => true, _ => false }))
                });
                self.take(choice).map(|choice| self.evaluate(&choice, dest)).unwrap_or_default()
            }
            _ => self.refuse_macro(call),
        }
    }

    pub fn arguments(&mut self, call: &Macro) -> Vec<Expr> {
        self.take(call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)).into_iter().flatten().collect()
    }

    fn refuse_macro(&mut self, call: &Macro) -> TokenStream {
        self.refuse(
            &call.path,
            "what this macro expands to cannot be translated; write a `#[hip_device]` function, or have the macro make the whole function",
        )
    }
}
