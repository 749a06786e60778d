//! Lowers a body from syn's tree to ours. It resolves variables and labels, and refuses what the device lacks.

mod calls;
mod closures;
mod control;
mod expressions;
mod formats;
mod macros;
mod patterns;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Display;

use hipkern_source::tree::{At, Block, Body, Closure, Declaration, Expr, Hole, Kind, Label, Pattern, Syntax, Variable};
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{FnArg, Ident, Lifetime, Signature};

use super::syntax;
use crate::errors::Errors;

/// A tree, with the tokens and the spans that it has numbers for.
pub struct Lowered {
    /// Its places are still to be filled in from `spans`.
    pub body: Body,
    pub syntax: Vec<TokenStream>,
    pub spans: Vec<Span>,
    /// The names of the variables among which a [`Kind::Namesake`] chooses.
    pub namesakes: HashSet<String>,
    /// Whether any of its expressions may be a closure or a function.
    pub has_callables: bool,
}

struct Lowering<'a> {
    errors: &'a mut Errors,
    /// The function's name, if a call of that is recursion.
    own_name: Option<&'a Ident>,
    has_type_parameters: bool,
    /// Whether this place is in an `unsafe` block or function.
    is_unsafe: bool,
    variables: Vec<Declaration>,
    closures: Vec<Closure>,
    has_callables: bool,
    /// The variables that the innermost closure has named so far.
    named: BTreeSet<Variable>,
    syntax: Vec<TokenStream>,
    spans: Vec<Span>,
    namesakes: HashSet<String>,
    holes: Hole,
    labels: Label,
    /// The variables in scope, in the order of their declarations, and the same by name.
    scope: Vec<Variable>,
    by_name: HashMap<String, Vec<Variable>>,
    /// The loops and labelled blocks around this place.
    targets: Vec<Jumpable>,
}

/// What `break` can leave.
struct Jumpable {
    name: Option<Lifetime>,
    label: Label,
    is_loop: bool,
}

/// `statements` are those of the function's block, without the items that it may have.
pub fn lower(
    signature: &Signature,
    statements: &[syn::Stmt],
    own_name: Option<&Ident>,
    has_type_parameters: bool,
    errors: &mut Errors,
) -> Lowered {
    let mut lowering = Lowering {
        errors,
        own_name,
        has_type_parameters,
        is_unsafe: signature.unsafety.is_some(),
        variables: Vec::new(),
        closures: Vec::new(),
        has_callables: false,
        named: BTreeSet::new(),
        syntax: Vec::new(),
        spans: Vec::new(),
        namesakes: HashSet::new(),
        holes: 0,
        labels: 0,
        scope: Vec::new(),
        by_name: HashMap::new(),
        targets: Vec::new(),
    };
    let params = signature.inputs.iter().map(|input| lowering.parameter(input)).collect();
    let block = lowering.block(statements);
    let Lowering { variables, closures, syntax, spans, namesakes, has_callables, .. } = lowering;
    let body = Body { params, block, variables, closures, places: Vec::new(), files: Vec::new() };
    Lowered { body, syntax, spans, namesakes, has_callables }
}

impl Lowering<'_> {
    fn parameter(&mut self, input: &FnArg) -> Pattern {
        match input {
            FnArg::Typed(input) => self.pattern(&input.pat),
            FnArg::Receiver(receiver) => {
                let is_mutable = receiver.reference.is_none() && receiver.mutability.is_some();
                let variable = self.declare(&syntax::this(), is_mutable);
                Pattern::Bind { variable, modifiers: self.keep(TokenStream::new()), rest: Box::new(Pattern::Any) }
            }
        }
    }

    /// Notes an error, and gives something to go on with.
    fn refuse(&mut self, tokens: impl ToTokens, message: impl Display) -> Kind {
        self.errors.add(tokens, message);
        nothing()
    }

    fn keep(&mut self, tokens: impl ToTokens) -> Syntax {
        self.syntax.push(tokens.into_token_stream());
        self.syntax.len() as Syntax - 1
    }

    fn at(&mut self, span: Span) -> At {
        self.spans.push(span);
        self.spans.len() as At - 1
    }

    fn hole(&mut self) -> Hole {
        self.holes += 1;
        self.holes - 1
    }

    fn node(&mut self, span: Span, kind: Kind) -> Expr {
        Expr { at: self.at(span), kind }
    }

    fn declare(&mut self, ident: &Ident, is_mutable: bool) -> Variable {
        let variable = self.variables.len() as Variable;
        let name = ident.unraw().to_string();
        self.by_name.entry(name.clone()).or_default().push(variable);
        self.scope.push(variable);
        let declaration = Declaration { name, syntax: self.keep(ident), is_mutable, ty: self.hole() };
        self.variables.push(declaration);
        variable
    }

    /// Runs `inside`, after which the variables that it declared are gone.
    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.scope.len();
        let result = inside(self);
        for variable in self.scope.drain(outside..) {
            self.by_name.get_mut(&self.variables[variable as usize].name).and_then(Vec::pop);
        }
        result
    }

    /// The variable that `path` names, if it names one.
    fn variable(&mut self, path: &syn::ExprPath) -> Option<Kind> {
        let ident = path.path.get_ident().filter(|_| path.qself.is_none())?;
        let ident = if ident == "self" { syntax::this() } else { ident.clone() };
        let name = ident.unraw().to_string();
        let candidates = self.by_name.get(&name)?;
        self.named.extend(candidates);
        match *candidates.as_slice() {
            [] => None,
            [variable] => Some(Kind::Variable { variable, syntax: self.keep(ident) }),
            _ => {
                self.namesakes.insert(name);
                Some(Kind::Namesake { syntax: self.keep(ident), hole: self.hole() })
            }
        }
    }
}

fn nothing() -> Kind {
    Kind::Block { label: None, block: Block { statements: Vec::new(), tail: None } }
}
