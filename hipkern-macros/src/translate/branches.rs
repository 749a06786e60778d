//! `if` and `match`. A `match` is never a `switch`, in which `break` would mean something else.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{BinOp, Expr};

use super::output::{Piece, Translator, bare};
use super::statements::Dest;
use super::syntax::inner;

/// Whether `condition` is a `let`, or a chain with one.
pub fn has_let(condition: &Expr) -> bool {
    match inner(condition) {
        Expr::Let(_) => true,
        Expr::Binary(binary) => matches!(binary.op, BinOp::And(_)) && (has_let(&binary.left) || has_let(&binary.right)),
        _ => false,
    }
}

impl Translator<'_> {
    /// Runs the statement `otherwise` unless `condition` holds, and declares what it binds.
    pub fn require(&mut self, condition: &Expr, otherwise: &str) -> TokenStream {
        match inner(condition) {
            Expr::Let(binding) => {
                let Piece { cpp, rust } = self.scrutinee(&binding.expr, [&*binding.pat]);
                let (pattern, matched) = self.pattern(&binding.pat, &cpp);
                self.line(format!("if (!({})) {otherwise}", matched.test()));
                let ties = self.bind(matched);
                quote!(let #pattern = (#rust) && { #ties true })
            }
            Expr::Binary(chain) if has_let(condition) => {
                let left = self.require(&chain.left, otherwise);
                let right = self.require(&chain.right, otherwise);
                quote!(#left && #right)
            }
            plain => {
                let Piece { cpp, rust } = self.value(plain);
                self.line(format!("if (!{cpp}) {otherwise}"));
                quote!((#rust))
            }
        }
    }

    pub fn branch(&mut self, branch: &syn::ExprIf, dest: &Dest) -> TokenStream {
        if has_let(&branch.cond) && !matches!(inner(&branch.cond), Expr::Let(_)) {
            return self.chain(branch, dest);
        }
        let (condition, then) = self.scoped(|this| {
            let (condition, ties) = match inner(&branch.cond) {
                Expr::Let(binding) => {
                    let Piece { cpp, rust } = this.scrutinee(&binding.expr, [&*binding.pat]);
                    let (pattern, matched) = this.pattern(&binding.pat, &cpp);
                    this.line(format!("if ({}) {{", matched.test()));
                    (quote!(let #pattern = (#rust)), this.bind(matched))
                }
                plain => {
                    let Piece { cpp, rust } = this.value(plain);
                    this.line(format!("if ({}) {{", bare(&cpp)));
                    (quote!((#rust)), TokenStream::new())
                }
            };
            let then = this.block(&branch.then_branch, dest);
            (condition, quote!({ #ties #then }))
        });
        let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| {
            self.line("} else {");
            let otherwise = self.evaluate(otherwise, dest);
            quote!(else { #otherwise })
        });
        self.line("}");
        quote!(if #condition #then #otherwise)
    }

    /// An `if` whose condition is several, with `let` among them.
    fn chain(&mut self, branch: &syn::ExprIf, dest: &Dest) -> TokenStream {
        let (failed, done) = (self.fresh("otherwise"), self.fresh("done"));
        self.line("{");
        let (condition, then) = self.scoped(|this| {
            (this.require(&branch.cond, &format!("goto {failed};")), this.block(&branch.then_branch, dest))
        });
        self.line(format!("goto {done};"));
        self.line("}");
        self.line(format!("{failed}: {{"));
        let otherwise =
            branch.else_branch.iter().map(|(_, otherwise)| self.evaluate(otherwise, dest)).collect::<Vec<_>>();
        self.line("}");
        self.line(format!("{done}:;"));
        quote!(if #condition #then #(else { #otherwise })*)
    }

    pub fn choice(&mut self, choice: &syn::ExprMatch, dest: &Dest) -> TokenStream {
        let Piece { cpp, rust } = self.scrutinee(&choice.expr, choice.arms.iter().map(|arm| &arm.pat));
        // An arm whose guard fails goes on to the next, which an `else` cannot do.
        let done = choice.arms.iter().any(|arm| arm.guard.is_some()).then(|| self.fresh("done"));
        let mut arms = Vec::new();
        for (index, arm) in choice.arms.iter().enumerate() {
            let (pattern, matched) = self.pattern(&arm.pat, &cpp);
            let joint = if index == 0 || done.is_some() { "" } else { "} else " };
            let is_last = index + 1 == choice.arms.len();
            self.line(if is_last { format!("{joint}{{") } else { format!("{joint}if ({}) {{", matched.test()) });
            arms.push(self.scoped(|this| {
                let ties = this.bind(matched);
                let guard = arm.guard.as_ref().map(|(_, guard)| {
                    let Piece { cpp, rust } = this.value(guard);
                    this.line(format!("if ({}) {{", bare(&cpp)));
                    quote!(if #rust)
                });
                let body = this.evaluate(&arm.body, dest);
                done.iter().for_each(|done| this.line(format!("goto {done};")));
                guard.iter().for_each(|_| this.line("}"));
                quote!(#pattern #guard => { #ties #body })
            }));
            if is_last || done.is_some() {
                self.line("}");
            }
        }
        done.iter().for_each(|done| self.line(format!("{done}:;")));
        quote!(match (#rust) { #(#arms)* })
    }
}
