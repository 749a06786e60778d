//! Blocks, branches, loops, and the ways out of them.

use hipkern_source::tree::{Arm, Block, Condition, Head, Kind, Label, Statement, Unroll};
use syn::spanned::Spanned;
use syn::{Attribute, Lifetime, LitInt, Meta, Pat, Stmt};

use super::{Jumpable, Lowering};
use crate::translate::syntax::{self, inner};

impl Lowering<'_> {
    pub(super) fn control(&mut self, expression: &syn::Expr) -> Kind {
        match expression {
            syn::Expr::Block(syn::ExprBlock { label: name @ Some(_), block, .. }) => {
                self.inside(name, false, |this, label| Kind::Block {
                    label: Some(label),
                    block: this.block(&block.stmts),
                })
            }
            syn::Expr::Block(syn::ExprBlock { block, .. }) => {
                Kind::Block { label: None, block: self.block(&block.stmts) }
            }
            syn::Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                let outside = std::mem::replace(&mut self.is_unsafe, true);
                let block = self.block(&block.stmts);
                self.is_unsafe = outside;
                Kind::Block { label: None, block }
            }
            syn::Expr::If(branch) => {
                let (condition, then) =
                    self.scoped(|this| (this.condition(&branch.cond), this.block(&branch.then_branch.stmts)));
                Kind::If { condition, then, otherwise: branch.else_branch.as_ref().map(|(_, rest)| self.boxed(rest)) }
            }
            syn::Expr::Match(choice) => {
                let value = Box::new(self.typed(&choice.expr));
                let arms = choice
                    .arms
                    .iter()
                    .map(|arm| self.arm(&arm.pat, arm.guard.as_ref().map(|(_, guard)| &**guard), &arm.body));
                Kind::Match { value, arms: arms.collect() }
            }
            syn::Expr::Loop(repeat) => self.repeat(&repeat.label, &repeat.attrs, &repeat.body, |_| Head::Forever),
            syn::Expr::While(repeat) => self.repeat(&repeat.label, &repeat.attrs, &repeat.body, |this| Head::While {
                condition: this.condition(&repeat.cond),
            }),
            syn::Expr::ForLoop(repeat) => {
                let source = self.boxed(&repeat.expr);
                self.repeat(&repeat.label, &repeat.attrs, &repeat.body, |this| Head::For {
                    pattern: Box::new(this.pattern(&repeat.pat)),
                    source,
                    hole: this.hole(),
                })
            }
            syn::Expr::Break(exit) => match self.jump_target(&exit.label) {
                Some(label) => Kind::Break { label, value: exit.expr.as_ref().map(|value| self.boxed(value)) },
                None => self.refuse(exit, "there is no such loop to leave"),
            },
            syn::Expr::Continue(next) => match self.jump_target(&next.label) {
                Some(label) => Kind::Continue { label },
                None => self.refuse(next, "there is no such loop to continue"),
            },
            syn::Expr::Return(exit) => Kind::Return { value: exit.expr.as_ref().map(|value| self.boxed(value)) },
            syn::Expr::Macro(call) => self.macro_call(&call.mac),
            _ => self.refuse(expression, "the device has nothing like this; docs/rust-kernels.md lists what it has"),
        }
    }

    pub(super) fn block(&mut self, statements: &[Stmt]) -> Block {
        self.scoped(|this| {
            let mut block = Block { statements: Vec::new(), tail: None };
            for (index, statement) in statements.iter().enumerate() {
                let (expr, is_open) = match statement {
                    Stmt::Local(local) => {
                        block.statements.extend(this.local(local));
                        continue;
                    }
                    Stmt::Expr(expression, semicolon) => (this.expr(expression), semicolon.is_none()),
                    Stmt::Macro(call) => {
                        let kind = this.macro_call(&call.mac);
                        (this.node(call.mac.path.span(), kind), call.semi_token.is_none())
                    }
                    Stmt::Item(item) => {
                        let fix = match syntax::is_allowed(item) {
                            true => "move this to the outermost block of the function, or out of the function",
                            false => "move this out of the function",
                        };
                        this.refuse(item, fix);
                        continue;
                    }
                };
                match is_open && index + 1 == statements.len() {
                    true => block.tail = Some(Box::new(expr)),
                    false => block.statements.push(Statement::Run { expr }),
                }
            }
            block
        })
    }

    fn local(&mut self, local: &syn::Local) -> Option<Statement> {
        let at = self.at(local.let_token.span);
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(self.keep(&typed.ty))),
            pattern => (pattern, None),
        };
        let otherwise = local.init.as_ref().and_then(|init| init.diverge.as_ref());
        if let Some(binding) = syntax::plain_binding(pattern).filter(|_| otherwise.is_none()) {
            let value = local.init.as_ref().map(|init| self.expr(&init.expr));
            let variable = self.declare(&binding.ident, binding.mutability.is_some() || value.is_none());
            return Some(Statement::Declare { at, variable, ty, value });
        }
        let Some(init) = &local.init else {
            self.refuse(pattern, "declare each variable with a `let` of its own");
            return None;
        };
        let value = if ty.is_some() { self.expr(&init.expr) } else { self.typed(&init.expr) };
        let otherwise = otherwise.map(|(_, block)| self.expr(block));
        Some(Statement::Let {
            at,
            pattern: self.pattern(pattern),
            ty: ty.map(|ty| (ty, self.hole())),
            value,
            otherwise,
        })
    }

    /// It declares what it binds.
    fn condition(&mut self, condition: &syn::Expr) -> Vec<Condition> {
        match inner(condition) {
            syn::Expr::Let(binding) => {
                let value = self.typed(&binding.expr);
                vec![Condition::Let { pattern: self.pattern(&binding.pat), value }]
            }
            syn::Expr::Binary(chain) if syntax::has_let(condition) => {
                let mut all = self.condition(&chain.left);
                all.extend(self.condition(&chain.right));
                all
            }
            test => vec![Condition::Test { expr: self.expr(test) }],
        }
    }

    pub(super) fn arm(&mut self, pattern: &Pat, guard: Option<&syn::Expr>, body: &syn::Expr) -> Arm {
        self.scoped(|this| Arm {
            pattern: this.pattern(pattern),
            guard: guard.map(|guard| this.expr(guard)),
            body: this.expr(body),
        })
    }

    fn repeat(
        &mut self,
        name: &Option<syn::Label>,
        attributes: &[Attribute],
        body: &syn::Block,
        head: impl FnOnce(&mut Self) -> Head,
    ) -> Kind {
        let unroll = attributes.iter().find(|attribute| syntax::is_hint(attribute));
        let unroll = unroll.map_or(Unroll::Unstated, |hint| self.unroll(hint));
        self.inside(name, true, |this, label| {
            this.scoped(|this| Kind::Loop { label, unroll, head: head(this), body: this.block(&body.stmts) })
        })
    }

    fn unroll(&mut self, hint: &Attribute) -> Unroll {
        match (&hint.meta, hint.parse_args::<LitInt>().and_then(|count| count.base10_parse::<u16>())) {
            (Meta::Path(_), _) => Unroll::Wholly,
            (_, Ok(count @ 1..)) => Unroll::By { count: count.into() },
            _ => {
                self.refuse(hint, "write `#[unroll]`, or a number as in `#[unroll(4)]`");
                Unroll::Unstated
            }
        }
    }

    /// Lowers what `break` can leave.
    fn inside(
        &mut self,
        name: &Option<syn::Label>,
        is_loop: bool,
        lower: impl FnOnce(&mut Self, Label) -> Kind,
    ) -> Kind {
        let name = name.as_ref().map(|label| label.name.clone());
        // Under `macro_rules!`, a jump could mean either.
        if let Some(name) = name.as_ref().filter(|_| self.targets.iter().any(|target| target.name == name)) {
            self.refuse(name, "an enclosing loop or block has this label too; rename one");
        }
        let label = self.labels;
        self.labels += 1;
        self.targets.push(Jumpable { name, label, is_loop });
        let kind = lower(self, label);
        self.targets.pop();
        kind
    }

    fn jump_target(&self, name: &Option<Lifetime>) -> Option<Label> {
        let is_meant = |target: &&Jumpable| if name.is_some() { target.name == *name } else { target.is_loop };
        self.targets.iter().rfind(is_meant).map(|target| target.label)
    }
}
