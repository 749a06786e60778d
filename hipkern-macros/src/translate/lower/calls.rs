//! Calls, and the paths that may name a function.

use hipkern_source::tree::{Constructor, Form, Kind};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Lit, parse_quote_spanned};

use super::Lowering;
use crate::translate::syntax::{self, inner};

/// The most parameters of a function whose name has a capital. The runtime's `Constructed` has the same number.
const MOST_FIELDS: usize = 12;

const BY_SYMBOL: &str = "the device has this operator only by its symbol, as in `a += b` or `|a, b| a < b`";

/// Whether `path` is that of a comparison, an index or an assignment.
fn is_only_a_symbol(path: &syn::Path) -> bool {
    let names = Vec::from_iter(path.segments.iter().map(|segment| segment.ident.to_string()));
    let [.., owner, method] = &Vec::from_iter(names.iter().map(String::as_str))[..] else { return false };
    let is_assignment = |(name, own, _): (&str, &str, _)| {
        owner.strip_suffix("Assign") == Some(name) && method.strip_suffix("_assign") == Some(own)
    };
    match (*owner, *method) {
        ("PartialEq", "eq" | "ne") | ("PartialOrd", "lt" | "le" | "gt" | "ge") => true,
        ("Index", "index") | ("IndexMut", "index_mut") => true,
        _ => syntax::OPERATORS.into_iter().any(is_assignment),
    }
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: &syn::ExprCall) -> Kind {
        let function = match inner(&call.func) {
            syn::Expr::Path(function) if self.variable(function).is_none() => function,
            other => {
                let mut callee = Box::new(self.typed(other));
                // Under `macro_rules!` the name could be a function's all the same, and then it has no tag.
                if let Kind::Variable { variable, syntax } = callee.kind {
                    self.namesakes.insert(self.variables[variable as usize].name.clone());
                    callee.kind = Kind::Namesake { syntax, hole: self.hole() };
                }
                return Kind::Apply {
                    callee,
                    arguments: call.args.iter().map(|argument| self.typed(argument)).collect(),
                };
            }
        };
        if is_only_a_symbol(&function.path) {
            return self.refuse(function, BY_SYMBOL);
        }
        let name = function.path.segments.last().map(|last| &last.ident);
        if call.args.is_empty() && name.is_some_and(|name| name == "size_of" || name == "align_of") {
            return self.constant(quote!(const { #call }));
        } else if self.own_name.is_some_and(|own| function.path.is_ident(own)) {
            return self.refuse(function, "the device has no stack to recurse on; write a loop");
        }
        if name.is_some_and(syntax::is_capitalised) {
            let fields = (0..call.args.len()).map(|index| self.member(&index.into())).collect();
            let path = self.constructor(&function.path);
            let has_arguments = function.path.segments.iter().any(|segment| !segment.arguments.is_none());
            if path.variant.is_some()
                || has_arguments
                || function.path.is_ident("Self")
                || call.args.len() > MOST_FIELDS
            {
                return self.make(Form::Struct { path, fields, function: None }, &call.args);
            }
            let parts = call.args.iter().map(|argument| self.typed(argument)).collect();
            return Kind::Make {
                form: Form::Struct { path, fields, function: Some(self.hole()) },
                parts,
                ty: self.hole(),
            };
        }
        let path = self.keep(function);
        let arguments = call.args.iter().map(|argument| self.typed(argument)).collect();
        Kind::Call { path, arguments, hole: self.hole() }
    }

    pub(super) fn method(&mut self, call: &syn::ExprMethodCall) -> Kind {
        // As with `panic!`, the device has no use for the message.
        let is_message = |argument: &&syn::Expr| {
            call.method == "expect" && matches!(inner(argument), syn::Expr::Lit(syn::ExprLit { lit: Lit::Str(_), .. }))
        };
        Kind::Method {
            receiver: Box::new(self.typed(&call.receiver)),
            name: self.keep(&call.method),
            turbofish: self.keep(&call.turbofish),
            arguments: call
                .args
                .iter()
                .filter(|argument| !is_message(argument))
                .map(|argument| self.typed(argument))
                .collect(),
            hole: self.hole(),
            is_concrete: self.has_type_parameters.then(|| self.hole()),
        }
    }

    /// A path that is no variable, and is not called.
    pub(super) fn named(&mut self, path: &syn::ExprPath) -> Kind {
        if syntax::standard_variant(&path.path).is_some_and(|(_, variant)| variant != "None") {
            return self.closure(&parse_quote_spanned!(path.span()=> |__value| #path(__value)));
        }
        if path.path.segments.last().is_some_and(|last| syntax::is_capitalised(&last.ident)) {
            return self.constant_or_static(path);
        }
        if is_only_a_symbol(&path.path) {
            return self.refuse(path, BY_SYMBOL);
        }
        self.has_callables = true;
        Kind::Named { path: self.keep(path), hole: self.hole() }
    }

    /// A `static mut` would be read once, when the kernel is compiled. The lint says so at `cargo check`. Where lints
    /// are off, as in a dependency, and for an `extern` one, the `const` fails the build.
    fn constant_or_static(&mut self, path: &syn::ExprPath) -> Kind {
        if !self.is_unsafe {
            return self.constant(path);
        }
        let reason = "a kernel cannot read a `static mut`; pass the value as an argument, or put it in a buffer";
        self.constant(quote_spanned!(path.span()=> unsafe {
            let __value = const { #path };
            #[deny(static_mut_refs, reason = #reason)]
            __rust::same(&#path, &__value);
            __value
        }))
    }

    pub(super) fn constructor(&mut self, path: &syn::Path) -> Constructor {
        let mut segments = path.segments.iter().rev();
        let Some(last) = segments.next() else { return Constructor { syntax: self.keep(path), variant: None } };
        let parent = segments.next();
        // With this path, the shadow has a type error unless the body's own variant is the standard library's too.
        if let Some((home, variant)) = syntax::standard_variant(path) {
            let arguments =
                parent.filter(|_| last.arguments.is_none()).map_or(&last.arguments, |parent| &parent.arguments);
            let name = &last.ident;
            let syntax = self.keep(quote_spanned!(path.span()=> ::core::#home::#name #arguments));
            return Constructor { syntax, variant: Some(variant.into()) };
        }
        let is_after_type = parent.is_some_and(|parent| syntax::is_capitalised(&parent.ident));
        Constructor { syntax: self.keep(path), variant: is_after_type.then(|| last.ident.unraw().to_string()) }
    }
}
