//! Blocks and `let`. NVRTC has no statement expressions, so a block's value is assigned to a variable.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Block, Expr, Pat, Stmt};

use super::output::{Piece, Translator, bare};
use super::syntax::{self, inner};

/// Where a value goes.
#[derive(Clone)]
pub enum Dest {
    Discard,
    /// Into this variable, which nothing else names until then.
    Assign(String),
    Return,
}

/// Whether C++ has `expression` only as a statement.
pub fn is_statement(expression: &Expr) -> bool {
    match inner(expression) {
        Expr::Binary(binary) => syntax::is_assignment(&binary.op),
        Expr::Block(_) | Expr::Unsafe(_) | Expr::If(_) | Expr::Match(_) | Expr::Assign(_) | Expr::Macro(_) => true,
        Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) | Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => {
            true
        }
        _ => false,
    }
}

impl Translator<'_> {
    /// Writes all of `expression`, and returns its shadow. A `()` is not delivered.
    pub fn evaluate(&mut self, expression: &Expr, dest: &Dest) -> TokenStream {
        let here = self.locate(expression.span());
        let outside = std::mem::replace(&mut self.here, here);
        let shadow = match inner(expression) {
            Expr::Block(block) => self.labelled_block(block, dest),
            Expr::Unsafe(block) => self.block(&block.block, dest),
            Expr::If(branch) => self.branch(branch, dest),
            Expr::Match(choice) => self.choice(choice, dest),
            Expr::Loop(endless) => self.endless_loop(endless, dest),
            Expr::While(repeat) => self.while_loop(repeat),
            Expr::ForLoop(repeat) => self.for_loop(repeat),
            Expr::Break(exit) => self.break_out(exit),
            Expr::Continue(next) => self.continue_with(next),
            Expr::Return(exit) => self.return_with(exit.expr.as_deref()),
            Expr::Assign(assignment) => self.assignment(assignment),
            Expr::Binary(binary) if syntax::is_assignment(&binary.op) => self.compound_assignment(binary),
            Expr::Macro(call) => self.macro_call(&call.mac, dest),
            value => {
                let Piece { cpp, rust } = self.value(value);
                match dest {
                    Dest::Discard if cpp == "rs::unit{}" => {}
                    Dest::Discard => self.line(format!("{};", bare(&cpp))),
                    Dest::Assign(name) => self.line(format!("{name} = {};", bare(&cpp))),
                    Dest::Return => self.line(format!("return {};", bare(&cpp))),
                }
                rust
            }
        };
        self.here = outside;
        shadow
    }

    /// It gets no braces of its own, since every variable has a name of its own.
    pub fn block(&mut self, block: &Block, dest: &Dest) -> TokenStream {
        let last = block.stmts.len().wrapping_sub(1);
        let statements: TokenStream = self.scoped(|this| {
            let one = |(index, statement): (usize, &Stmt)| match statement {
                Stmt::Local(local) => this.local(local),
                Stmt::Expr(tail, None) if index == last => this.evaluate(tail, dest),
                Stmt::Macro(tail) if index == last && tail.semi_token.is_none() => this.macro_call(&tail.mac, dest),
                Stmt::Expr(expression, _) => {
                    this.evaluate(expression, &Dest::Discard).into_iter().chain(quote!(;)).collect()
                }
                Stmt::Macro(call) => this.macro_call(&call.mac, &Dest::Discard).into_iter().chain(quote!(;)).collect(),
                Stmt::Item(item) if syntax::is_allowed(item) => {
                    this.refuse(item, "move this to the outermost block of the function, or out of the function")
                }
                Stmt::Item(item) => this.refuse(item, "move this out of the function"),
            };
            block.stmts.iter().enumerate().map(one).collect()
        });
        quote!({ #statements })
    }

    fn return_with(&mut self, value: Option<&Expr>) -> TokenStream {
        let (result, dest, start) = (self.source.result(), self.return_dest(), self.lines.len());
        let shadow = value.map_or(quote!(()), |value| self.evaluate(value, &dest));
        if self.lines.len() == start || !self.last_line().starts_with("return ") {
            self.line(if self.source.is_kernel { "return;" } else { "return {};" });
        }
        quote!({ let _: #result = #shadow; loop {} })
    }

    fn local(&mut self, local: &syn::Local) -> TokenStream {
        self.here = self.locate(local.let_token.span);
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(&typed.ty)),
            pattern => (pattern, None),
        };
        let annotation = ty.map(|ty| quote!(: #ty));
        let otherwise = local.init.as_ref().and_then(|init| init.diverge.as_ref());
        let initial = local.init.as_ref().map(|init| &*init.expr);

        if let Some((ident, is_mutable)) = syntax::plain_binding(pattern).filter(|_| otherwise.is_none()) {
            let (slot, name) = (self.slot(ident.span()), self.fresh(&ident.to_string()));
            let declaration = format!("{} {name}", slot.hole("type", &[]));
            let shadow = match initial {
                Some(initial) if !is_statement(initial) => {
                    let Piece { cpp, rust } = self.value(initial);
                    let cpp = if ty.is_some() { slot.hole("coerce", &[&cpp]) } else { bare(&cpp) };
                    self.line(format!("{declaration} = {cpp};"));
                    Some(rust)
                }
                _ => {
                    self.line(format!("{declaration};"));
                    initial.map(|initial| self.evaluate(initial, &Dest::Assign(name.clone())))
                }
            };
            let linear = initial.and_then(|initial| self.linear(initial));
            self.declare(ident, &name, !is_mutable && initial.is_some());
            self.locals.last_mut().into_iter().for_each(|local| local.linear.clone_from(&linear));
            let (shadow, tie) = (shadow.into_iter(), &slot.name);
            return quote!(let #ident @ _ #annotation #(= #shadow)*; #tie.place(&#ident););
        }

        let Some(initial) = initial else {
            return self.refuse(pattern, "declare each variable with a `let` of its own");
        };
        let Piece { cpp, rust } = self.scrutinee(initial, [pattern]);
        let (pattern, matched) = self.pattern(pattern, &cpp);
        let otherwise = otherwise.map(|(_, block)| {
            self.line(format!("if (!({})) {{", matched.test()));
            let block = self.evaluate(block, &Dest::Discard);
            self.line("}");
            quote!(else { #block })
        });
        let ties = self.bind(matched);
        quote!(let #pattern #annotation = (#rust) #otherwise; #ties)
    }
}
