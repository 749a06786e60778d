//! `print!`. It takes each value apart as its `Debug` does, down to words and numbers.

use hipkern_source::tree::{self, Piece, Style, Unroll};

use super::comparisons::test;
use super::variants::Variant;
use super::{Resolver, Step, fold};
use crate::abi::Ty;
use crate::rust::ir::{Action, Expr, Operator, Output, types};
use crate::rust::traits::Names;

/// What is the same for all of one argument.
struct Printing<'a> {
    /// A reference to the thread's text.
    line: &'a Expr,
    style: &'a Style,
    names: &'a Names,
}

impl Resolver<'_, '_> {
    pub(super) fn print(&mut self, pieces: &[Piece], arguments: &[(tree::Expr, tree::Hole)]) -> Step<()> {
        let typed = Vec::from_iter(arguments.iter().map(|(argument, hole)| (argument, Some(self.ty(*hole)))));
        let mut values = self.operands(Vec::new(), typed)?;
        values.iter_mut().for_each(|value| self.keep(value));
        let line = self.state(Expr::unused(Ty::Library("line", Vec::new())));
        let line = &self.borrow(line, true)?;
        for piece in pieces {
            match piece {
                Piece::Text { text } => self.output(line, Output::Text(text.clone())),
                Piece::Argument { index, style } => {
                    let names = &self.hole(arguments[*index as usize].1).names;
                    self.debug(values[*index as usize].clone(), &Printing { line, style, names })?;
                }
            }
        }
        self.output(line, Output::End);
        Ok(())
    }

    fn output(&mut self, line: &Expr, output: Output) {
        self.emit(Action::Print(output, vec![line.clone()]));
    }

    fn text(&mut self, text: &str, printing: &Printing) -> Step<()> {
        self.output(printing.line, Output::Text(text.to_owned()));
        Ok(())
    }

    fn debug(&mut self, value: Expr, printing: &Printing) -> Step<()> {
        let value = fold::deref_all(value);
        let style = printing.style;
        match &value.ty {
            Ty::Scalar(of) if !of.is_float() && matches!(&*style.kind, "e" | "E") => {
                return Err(self.here.refuse("only a float is printed with an exponent; cast this to `f64`").into());
            }
            Ty::Scalar(_) => {
                self.emit(Action::Print(Output::Number(style.clone()), vec![printing.line.clone(), value]))
            }
            _ if style.kind != "?" || style.is_alternate => {
                return Err(self.here.refuse("what is no number is printed only by `{:?}`, without `#`").into());
            }
            Ty::Enum(..) => {
                for (_, number, name) in printing.names.iter().filter(|(ty, ..)| *ty == value.ty) {
                    let is_it = test(Operator::Eq, value.clone(), Expr::constant(value.ty.clone(), [*number]));
                    self.when(is_it, &mut |this| this.text(name, printing))?;
                }
            }
            Ty::Library("unit", _) => self.output(printing.line, Output::Word("()", style.clone())),
            Ty::Array(..) | Ty::Slice(_) => {
                self.text("[", printing)?;
                self.count_to(self.length(&value), Unroll::By { count: 1 }, &mut |this, index| {
                    let is_later = test(Operator::Ne, index.clone(), Expr::usize(0));
                    this.when(is_later, &mut |this| this.text(", ", printing))?;
                    this.debug(fold::element(value.clone(), index, None), printing)
                })?;
                self.text("]", printing)?;
            }
            ty => {
                for variant in Variant::all(ty) {
                    self.when(variant.test(&value), &mut |this| this.fields(&value, &variant, printing))?;
                }
            }
        }
        Ok(())
    }

    fn fields(&mut self, whole: &Expr, variant: &Variant, printing: &Printing) -> Step<()> {
        let name = variant.name();
        let is_range = types::is_range(&whole.ty);
        let has_names = !is_range && variant.fields.first().is_some_and(|(first, _)| *first != "0");
        let [opening, between, closing] = match variant.fields.len() {
            0 => [""; 3],
            _ if is_range => ["", "..", ""],
            _ if has_names => [" { ", ", ", " }"],
            1 if name.is_empty() => ["(", "", ",)"],
            _ => ["(", ", ", ")"],
        };
        self.text(&format!("{name}{opening}"), printing)?;
        for (position, ((field, _), part)) in variant.fields.iter().zip(variant.parts(whole)).enumerate() {
            let label = if has_names { format!("{field}: ") } else { String::new() };
            self.text(&format!("{}{label}", if position > 0 { between } else { "" }), printing)?;
            self.debug(part, printing)?;
        }
        self.text(closing, printing)
    }
}
