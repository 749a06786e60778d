//! Finds the indices that can be checked once, ahead of their loop. `hipkern/rust/ahead.h` does that.
//!
//! Such an index is reached in every iteration, and is made by `+`, `-` and `*` from the loop's
//! counter and from what the loop cannot change.

use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, ExprIndex, Lit, Type};

use super::expressions::member_name;
use super::output::{Slot, Translator, hole};
use super::syntax::inner;

/// The `for` loop whose body is being written.
pub struct Counted {
    /// The number of its counter among the variables in scope. Those before are from outside.
    counter: usize,
    /// The C++ name of a copy of its iterator.
    iterator: String,
    /// The index expressions that each iteration is sure to evaluate.
    certain: Vec<*const ExprIndex>,
    /// The constants that the body has named so far, with their holes.
    pub constants: Vec<(*const Expr, String)>,
    /// The lines that go ahead of it.
    pub checks: Vec<String>,
}

impl Counted {
    pub fn new(counter: usize, iterator: String, body: &Block) -> Self {
        let mut search = Search::default();
        search.visit_block(body);
        let certain = if search.may_leave { Vec::new() } else { search.certain };
        Self { counter, iterator, certain, constants: Vec::new(), checks: Vec::new() }
    }
}

#[derive(Default)]
struct Search {
    certain: Vec<*const ExprIndex>,
    is_conditional: bool,
    /// Whether an iteration may be cut short. A macro counts: its output should come before a fault.
    may_leave: bool,
}

impl Search {
    fn conditionally(&mut self, visit: impl FnOnce(&mut Self)) {
        let outside = std::mem::replace(&mut self.is_conditional, true);
        visit(self);
        self.is_conditional = outside;
    }
}

impl Visit<'_> for Search {
    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) | Expr::Try(_) => self.may_leave = true,
            Expr::Index(element) => {
                self.certain.extend((!self.is_conditional).then_some(std::ptr::from_ref(element)));
                visit::visit_expr(self, expression);
            }
            Expr::Binary(syn::ExprBinary { op: BinOp::And(_) | BinOp::Or(_), left, right, .. }) => {
                self.visit_expr(left);
                self.conditionally(|this| this.visit_expr(right));
            }
            Expr::If(branch) => {
                self.visit_expr(&branch.cond);
                self.conditionally(|this| {
                    this.visit_block(&branch.then_branch);
                    branch.else_branch.iter().for_each(|(_, otherwise)| this.visit_expr(otherwise));
                });
            }
            Expr::Match(_) | Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) => {
                self.conditionally(|this| visit::visit_expr(this, expression));
            }
            _ => visit::visit_expr(self, expression),
        }
    }

    fn visit_local_init(&mut self, init: &syn::LocalInit) {
        self.visit_expr(&init.expr);
        init.diverge.iter().for_each(|(_, otherwise)| self.conditionally(|this| this.visit_expr(otherwise)));
    }

    fn visit_macro(&mut self, _: &syn::Macro) {
        self.may_leave = true;
    }
}

impl Translator<'_> {
    /// Checks `element` ahead of the loop, if it can be, and returns the name of the outcome.
    pub fn check_ahead(&mut self, element: &ExprIndex, slot: &Slot) -> Option<String> {
        let counted = self.counted.as_ref().filter(|counted| counted.certain.contains(&std::ptr::from_ref(element)))?;
        let (iterator, slice) = (counted.iterator.clone(), self.outside(&element.expr)?);
        let (index, name) = (self.linear(&element.index)?, self.fresh("inside"));
        self.counted.as_mut()?.checks.push(slot.hole("ahead", &[&name, &slice, &index, &iterator]));
        Some(name)
    }

    /// The name of the variable that `expression` is, if nothing changes it and it is from outside the loop.
    fn outside(&self, expression: &Expr) -> Option<String> {
        let (number, local) = self.fixed_variable(expression)?;
        (number < self.counted.as_ref()?.counter).then(|| local.name.clone())
    }

    /// `expression` as a function of the counter.
    pub fn linear(&self, expression: &Expr) -> Option<String> {
        let counter = self.counted.as_ref().filter(|counted| !counted.certain.is_empty())?.counter;
        match inner(expression) {
            Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => {
                Some(format!("rs::level{{{}u}}", number.base10_parse::<u32>().ok()?))
            }
            Expr::Binary(binary) => {
                let function = match binary.op {
                    BinOp::Add(_) => "plus",
                    BinOp::Sub(_) => "minus",
                    BinOp::Mul(_) => "times",
                    _ => return None,
                };
                Some(format!("rs::{function}({}, {})", self.linear(&binary.left)?, self.linear(&binary.right)?))
            }
            Expr::Cast(cast) if matches!(&*cast.ty, Type::Path(ty) if ty.path.is_ident("usize")) => {
                self.leaf(&cast.expr, "widened", counter)
            }
            leaf => match self.fixed_variable(leaf) {
                Some((number, local)) if number > counter => local.linear.clone(),
                _ => self.leaf(leaf, "fixed", counter),
            },
        }
    }

    fn leaf(&self, expression: &Expr, function: &str, counter: usize) -> Option<String> {
        let value = match inner(expression) {
            Expr::Field(field) => {
                let (whole, member) = (self.outside(&field.base)?, hole("member", &member_name(&field.member)));
                format!("rs::field_of({whole}, rs::place({whole}).{member})")
            }
            path @ Expr::Path(_) if !self.is_variable(path) => {
                self.counted.as_ref()?.constants.iter().find(|(other, _)| std::ptr::eq(*other, path))?.1.clone()
            }
            variable if self.fixed_variable(variable)?.0 == counter => return Some("rs::counter()".into()),
            variable => self.outside(variable)?,
        };
        Some(format!("rs::{function}({value})"))
    }
}
