//! Loops, labelled blocks, and the ways out of them.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, Label, Lifetime, LitInt, Meta, RangeLimits};

use super::ahead::Counted;
use super::branches::has_let;
use super::output::{Piece, Translator, bare, hole};
use super::statements::Dest;
use super::syntax::{self, inner};

/// What `break` can leave.
pub struct Target {
    label: Option<Lifetime>,
    is_loop: bool,
    dest: Dest,
    /// The C++ labels after it and at the end of its body, once something jumps there.
    end: Option<String>,
    next: Option<String>,
}

fn is_hint(attribute: &Attribute) -> bool {
    attribute.path().is_ident("unroll")
}

/// `block` without the `#[unroll]`s on its loops, which rustc does not know.
pub fn remove_hints(block: &mut Block) {
    struct Remover;
    impl VisitMut for Remover {
        fn visit_expr_mut(&mut self, expression: &mut Expr) {
            if let Expr::ForLoop(syn::ExprForLoop { attrs, .. })
            | Expr::While(syn::ExprWhile { attrs, .. })
            | Expr::Loop(syn::ExprLoop { attrs, .. }) = expression
            {
                attrs.retain(|attribute| !is_hint(attribute));
            }
            visit_mut::visit_expr_mut(self, expression);
        }
    }
    Remover.visit_block_mut(block);
}

impl Translator<'_> {
    /// Puts the head of a loop, and its hint, ahead of the lines from `at` on.
    fn open_loop(&mut self, at: usize, attributes: &[Attribute], head: &str) {
        self.insert(at, format!("{head} {{"));
        let Some(hint) = attributes.iter().find(|attribute| is_hint(attribute)) else { return };
        match (&hint.meta, hint.parse_args::<LitInt>().and_then(|count| count.base10_parse::<u16>())) {
            (Meta::Path(_), _) => self.insert(at, "RS_UNROLL"),
            (_, Ok(count @ 1..)) => self.insert(at, format!("RS_UNROLL_BY({count})")),
            _ => self.refuse(hint, "write `#[unroll]`, or a number as in `#[unroll(4)]`"),
        }
    }

    fn enter(&mut self, label: &Option<Label>, is_loop: bool, dest: &Dest) {
        let label = label.as_ref().map(|label| label.name.clone());
        if let Some(label) = label.as_ref().filter(|_| self.targets.iter().any(|target| target.label == label)) {
            self.refuse::<()>(label, "an enclosing loop or block has this label too; rename one");
        }
        self.targets.push(Target { label, is_loop, dest: dest.clone(), end: None, next: None });
    }

    /// Writes the body of what was entered last, and closes that.
    fn leave(&mut self, body: &Block, dest: &Dest) -> TokenStream {
        let start = self.lines.len();
        let shadow = self.block(body, dest);
        let Some(Target { end, next, .. }) = self.targets.pop() else { return shadow };
        if let Some(next) = next {
            // A `goto` may leave a variable's scope, but not enter it.
            self.insert(start, "{");
            self.line("}");
            self.line(format!("{next}:;"));
        }
        self.line("}");
        end.into_iter().for_each(|end| self.line(format!("{end}:;")));
        shadow
    }

    pub fn labelled_block(&mut self, block: &syn::ExprBlock, dest: &Dest) -> TokenStream {
        let Some(label) = &block.label else { return self.block(&block.block, dest) };
        self.enter(&block.label, false, dest);
        self.line("{");
        let body = self.leave(&block.block, dest);
        quote!((#label #body))
    }

    pub fn endless_loop(&mut self, endless: &syn::ExprLoop, dest: &Dest) -> TokenStream {
        self.enter(&endless.label, true, dest);
        self.open_loop(self.lines.len(), &endless.attrs, "while (true)");
        self.line("rs::progress();");
        let (label, body) = (&endless.label, self.leave(&endless.body, &Dest::Discard));
        quote!(#label loop #body)
    }

    pub fn while_loop(&mut self, repeat: &syn::ExprWhile) -> TokenStream {
        self.enter(&repeat.label, true, &Dest::Discard);
        self.scoped(|this| {
            let (start, mut head) = (this.lines.len(), "while (true)".to_owned());
            let condition = if has_let(&repeat.cond) {
                this.require(&repeat.cond, "break;")
            } else {
                let Piece { cpp, rust } = this.value(&repeat.cond);
                match this.lines.len() == start {
                    true => head = format!("while ({})", bare(&cpp)),
                    false => this.line(format!("if (!{cpp}) break;")),
                }
                quote!((#rust))
            };
            this.open_loop(start, &repeat.attrs, &head);
            this.line("rs::progress();");
            let (label, body) = (&repeat.label, this.leave(&repeat.body, &Dest::Discard));
            quote!(#label while #condition #body)
        })
    }

    pub fn for_loop(&mut self, repeat: &syn::ExprForLoop) -> TokenStream {
        let (slot, binding) = (self.slot_for(repeat.expr.span(), "iterable"), syntax::plain_binding(&repeat.pat));
        let counter = binding.filter(|(_, is_mutable)| !is_mutable).map(|(ident, _)| ident);
        let item = self.fresh(&counter.map_or("item".into(), ToString::to_string));
        let (iterator, source, ends) = match inner(&repeat.expr) {
            Expr::Range(syn::ExprRange {
                start: Some(start),
                limits: RangeLimits::HalfOpen(_),
                end: Some(end),
                ..
            }) => {
                let (cpp, rust) = self.operands([&**start, &**end]);
                let ends = [bare(&cpp[0]), bare(&cpp[1])];
                (format!("{}{{{}}}", slot.hole("type", &[]), ends.join(", ")), quote!(#(#rust)..*), Some(ends))
            }
            source => {
                let Piece { cpp, rust } = self.value(source);
                (format!("{}rs::into_iter({})", hole("include", "iterators"), bare(&cpp)), rust, None)
            }
        };
        let whole = self.fresh(&format!("{item}_all"));
        let it = self.fresh(&if ends.is_some() { format!("{item}_end") } else { "it".into() });
        // The head goes here, once the body has shown which checks go ahead of it.
        let (at, here) = (self.lines.len(), self.here.clone());
        if ends.is_none() {
            self.line(format!("auto {item} = rs::item({it});"));
        }
        let counted = counter.map(|_| Counted::new(self.locals.len(), whole.clone(), &repeat.body));
        let outside = std::mem::replace(&mut self.counted, counted);
        self.enter(&repeat.label, true, &Dest::Discard);
        let shadow = self.scoped(|this| {
            let (pattern, ties) = match counter {
                Some(ident) => {
                    this.declare(ident, &item, true);
                    (quote!(#ident @ _), TokenStream::new())
                }
                None => {
                    // The item of a plain range is C++'s own counter, which the body must not change.
                    let item = if syntax::borrows_mutably(&repeat.pat) { this.keep(&item) } else { item.clone() };
                    let (pattern, matched) = this.pattern(&repeat.pat, &item);
                    (pattern, this.bind(matched))
                }
            };
            let (label, source, body) = (&repeat.label, slot.value(source), this.leave(&repeat.body, &Dest::Discard));
            quote!(#label for #pattern in #source { #ties #body })
        });

        self.here = here;
        let checks = std::mem::replace(&mut self.counted, outside).map(|counted| counted.checks).unwrap_or_default();
        let head = match (ends, checks.is_empty()) {
            (Some(ends), is_direct) => {
                let [start, end] = if is_direct { ends } else { [format!("{whole}.start"), format!("{whole}.end")] };
                format!("for (auto {item} = {start}, {it} = {end}; {item} < {it}; {item}++)")
            }
            (None, is_direct) => {
                let start = if is_direct { &iterator } else { &whole };
                format!("for (auto {it} = {start}; rs::more({it}); rs::advance({it}))")
            }
        };
        self.open_loop(at, &repeat.attrs, &head);
        if !checks.is_empty() {
            checks.iter().rev().for_each(|check| self.insert(at, check));
            self.insert(at, format!("const auto {whole} = {iterator};"));
        }
        shadow
    }

    /// The target that `label` means, and whether C++'s own `break` and `continue` mean it too.
    fn target(&self, label: &Option<Lifetime>) -> Option<(usize, bool)> {
        let innermost = self.targets.iter().rposition(|target| target.is_loop);
        let named = |_| self.targets.iter().rposition(|target| target.label == *label);
        label.as_ref().map_or(innermost, named).map(|index| (index, Some(index) == innermost))
    }

    pub fn break_out(&mut self, exit: &syn::ExprBreak) -> TokenStream {
        let Some((index, is_innermost)) = self.target(&exit.label) else {
            return self.refuse(exit, "there is no such loop to leave");
        };
        let dest = self.targets[index].dest.clone();
        let (label, value) = (&exit.label, exit.expr.as_ref().map(|value| self.evaluate(value, &dest)).into_iter());
        if is_innermost {
            self.line("break;");
        } else {
            let end = self.targets[index].end.take().unwrap_or_else(|| self.fresh("end"));
            self.line(format!("goto {end};"));
            self.targets[index].end = Some(end);
        }
        quote!(break #label #((#value))*)
    }

    pub fn continue_with(&mut self, jump: &syn::ExprContinue) -> TokenStream {
        match self.target(&jump.label) {
            None => return self.refuse(jump, "there is no such loop to continue"),
            Some((_, true)) => self.line("continue;"),
            Some((index, false)) => {
                let next = self.targets[index].next.take().unwrap_or_else(|| self.fresh("next"));
                self.line(format!("goto {next};"));
                self.targets[index].next = Some(next);
            }
        }
        let label = &jump.label;
        quote!(continue #label)
    }
}
