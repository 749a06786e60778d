//! The parts of a `print!`, as calls of `hipkern/rust/print.h`.

use hipkern_source::tree::Style;

use super::Writer;
use crate::program::quoted;
use crate::rust::ir::{Expr, Output};

fn style(Style { fill, align, kind, has_sign, is_alternate, has_zeros, width, precision }: &Style) -> String {
    let [align, kind] =
        [align, kind].map(|letter| letter.chars().next().map_or("0".into(), |letter| format!("'{letter}'")));
    let precision = precision.map_or(-1, i64::from);
    format!("{{{}, {align}, {kind}, {has_sign}, {is_alternate}, {has_zeros}, {width}, {precision}}}", quoted(fill))
}

impl Writer<'_, '_> {
    /// `values` are a reference to the line, and the number that it shows if there is one.
    pub(super) fn print(&mut self, output: &Output, values: &[Expr]) -> String {
        let values = self.list(values, None);
        match output {
            Output::Text(text) => format!("rs::put({values}, {});", quoted(text)),
            Output::Word(word, how) => format!("rs::show({values}, {}, {});", quoted(word), style(how)),
            Output::Number(how) => format!("rs::show({values}, {});", style(how)),
            Output::End => format!("rs::flush({values});"),
        }
    }
}
