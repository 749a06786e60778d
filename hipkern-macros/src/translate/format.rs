//! `print!` and `println!`, as `printf`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, Ident, Lit, Macro, parse_quote};

use super::output::{Translator, hole};
use super::syntax::inner;

enum Segment {
    Text(char),
    /// What stands before the colon, and after it.
    Argument(String, String),
}

fn segments(format: &str) -> Vec<Segment> {
    let (mut all, mut rest) = (Vec::new(), format.chars().peekable());
    while let Some(c) = rest.next() {
        let is_doubled = "{}".contains(c) && rest.next_if_eq(&c).is_some();
        all.push(if c == '{' && !is_doubled {
            let inside: String = rest.by_ref().take_while(|c| *c != '}').collect();
            let (name, style) = inside.split_once(':').unwrap_or((&inside, ""));
            Segment::Argument(name.trim().to_owned(), style.to_owned())
        } else {
            Segment::Text(c)
        });
    }
    all
}

/// `c` in a C string that is a `printf` format.
fn escaped(c: char) -> String {
    match c {
        '%' => "%%".into(),
        '\n' => "\\n".into(),
        ' '..='~' if !"\"\\?".contains(c) => c.into(),
        _ => c.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect(),
    }
}

/// Whether `printf` has this style: a width, a precision and a kind, each optional.
fn is_known(style: &str) -> bool {
    let layout = style.strip_suffix(['?', 'x', 'X', 'e']).unwrap_or(style);
    layout.chars().all(|c| c.is_ascii_digit() || c == '.')
}

impl Translator<'_> {
    pub fn print(&mut self, call: &Macro, ends_line: bool) -> TokenStream {
        let mut arguments = self.arguments(call);
        let first = if arguments.is_empty() { parse_quote!("") } else { arguments.remove(0) };
        let Expr::Lit(syn::ExprLit { lit: Lit::Str(literal), .. }) = inner(&first) else {
            return self.refuse(first, "the format must be a string literal");
        };
        if let Some(named) = arguments.iter().find(|argument| matches!(argument, Expr::Assign(_))) {
            return self.refuse(named, "pass the argument without a name, or name a variable in the format");
        }

        let (mut values, mut shadow) = (Vec::new(), TokenStream::new());
        let mut add = |this: &mut Self, argument: &Expr| {
            let (value, slot) = (this.value(argument), this.slot_for(argument.span(), "printable"));
            shadow.extend(slot.value(value.rust).into_iter().chain(quote!(;)));
            (slot, this.keep(&value.cpp))
        };
        values.extend(arguments.iter().map(|argument| add(self, argument)));
        let (mut format, mut passed, mut next) = (String::new(), String::new(), 0..);
        for segment in segments(&literal.value()) {
            let (name, style) = match segment {
                Segment::Argument(name, style) if is_known(&style) => (name, style),
                Segment::Argument(..) => {
                    return self.refuse(
                        literal,
                        "the device has a width, a precision, `x`, `e` and `?`, as in `{:8.3}`; remove the rest",
                    );
                }
                Segment::Text(c) => {
                    format += &escaped(c);
                    continue;
                }
            };
            let index = match syn::parse_str::<Ident>(&name) {
                Ok(mut variable) => {
                    variable.set_span(literal.span());
                    values.push(add(self, &parse_quote!(#variable)));
                    Some(values.len() - 1)
                }
                Err(_) => name.parse().ok().or_else(|| next.next()),
            };
            // rustc reports an argument that is missing.
            if let Some((slot, value)) = index.and_then(|index| values.get(index)) {
                format += &slot.hole("format", &[&style, value]);
                passed += &format!(", {}", slot.hole("printed", &[&style, value]));
            }
        }
        let ending = if ends_line { "\\n" } else { "" };
        self.line(format!("{}::printf(\"{format}{ending}\"{passed});", hole("include", "print")));
        quote!({ #shadow })
    }
}
