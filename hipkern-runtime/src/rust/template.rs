//! Fills in the holes of a function's template.
//!
//! Each line of a template is a place, a space and a line of C++. A place is `line:column:file`.
//! A hole is `«what number place»`, with any arguments after `¦`s ahead of the `»`; those may hold
//! holes themselves. `translate/output.rs` in the macros writes this.

use super::function::Hole;
use super::operators;
use super::places::{bare, borrow, dereference};
use super::unit::{Line, Unit};
use crate::abi::{Printer, Ty, member};
use crate::error::{Error, Location, Result, error};

/// A hole where it is used.
pub(super) struct Use<'a> {
    pub hole: &'a Hole,
    pub at: Location,
    pub arguments: Vec<String>,
}

impl Use<'_> {
    pub fn refuse(&self, why: &str) -> Error {
        error!(InvalidInput, "the Rust at {} cannot run on a device: {why}", self.at)
    }
}

pub(super) struct Template<'a> {
    pub files: &'a [&'a str],
    pub holes: &'a [Hole],
}

impl Template<'_> {
    pub fn render(&self, text: &str, unit: &mut Unit) -> Result<Vec<Line>> {
        let (mut lines, mut conditions) = (Vec::new(), Vec::new());
        for line in text.lines() {
            let (place, mut code) = line.split_once(' ').unwrap_or_default();
            // The lines from `#if` to `#endif` are kept only if its hole says `true`.
            let is_kept = !conditions.contains(&false);
            if let Some(mut condition) = code.strip_prefix("#if ") {
                conditions.push(is_kept && self.expression(&mut condition, unit)? == "true");
            } else if code == "#endif" {
                conditions.pop();
            } else if is_kept {
                lines.push((self.expression(&mut code, unit)?, Some(self.locate(place))));
            }
        }
        Ok(lines)
    }

    fn locate(&self, place: &str) -> Location {
        let mut numbers = place.split(':').map(|number| number.parse().unwrap_or(0));
        let [line, column, file] = [(); 3].map(|()| numbers.next().unwrap_or(0));
        Location::new(self.files.get(file as usize).unwrap_or(&"?"), line, column)
    }

    /// Renders `rest` up to the end of the argument or the line.
    fn expression(&self, rest: &mut &str, unit: &mut Unit) -> Result<String> {
        let mut text = String::new();
        loop {
            text += take_text(rest);
            let Some(inside) = rest.strip_prefix('«') else { return Ok(text) };
            *rest = inside;
            let mut words = take_text(rest).split(' ');
            let [what, number, place] = [(); 3].map(|()| words.next().unwrap_or_default());
            let mut arguments = Vec::new();
            while let Some(argument) = rest.strip_prefix('¦') {
                *rest = argument;
                arguments.push(self.expression(rest, unit)?);
            }
            *rest = rest.strip_prefix('»').unwrap_or(rest);
            let none = Hole::default();
            let hole = number.parse().ok().and_then(|number: usize| self.holes.get(number)).unwrap_or(&none);
            text += &unit.fill(what, &Use { hole, at: self.locate(place), arguments })?;
        }
    }
}

fn take_text<'a>(rest: &mut &'a str) -> &'a str {
    let text;
    (text, *rest) = rest.split_at(rest.find(['«', '¦', '»']).unwrap_or(rest.len()));
    text
}

impl Unit<'_> {
    fn fill(&mut self, what: &str, used: &Use) -> Result<String> {
        let arguments: Vec<&str> = used.arguments.iter().map(String::as_str).collect();
        Ok(match (what, &used.hole.types[..], &arguments[..]) {
            ("bare", _, [value]) => bare(value).to_owned(),
            ("not", _, [truth]) => (*truth == "false").to_string(),
            ("member", _, [field]) => member(field),
            ("name", ..) => used.hole.name.to_owned(),
            ("site", ..) => self.site(&used.at),
            ("include", _, [header]) => {
                self.printer.headers.extend(["iterators", "print"].into_iter().filter(|known| known == header));
                String::new()
            }
            ("type", [ty, ..], _) => self.printer.ty(ty),
            ("constant" | "global", [ty], _) => {
                let write = if what == "global" { Printer::global } else { Printer::constant };
                let text = used.hole.constant.as_ref().and_then(|value| write(&mut self.printer, ty, value));
                text.ok_or_else(|| used.refuse("this constant holds an iterator; make that in the function"))?
            }
            ("coerce", [ty], [value]) => self.coerce(ty, value),
            ("borrow", [ty], [place]) => borrow(place, ty, false),
            ("borrow_mut", [ty], [place]) => borrow(place, ty, true),
            ("deref", [Ty::Ref(target, _)], [value]) if matches!(**target, Ty::Slice(_)) => (*value).to_owned(),
            ("deref", [Ty::Ref(..)], [value]) => format!("(*{value})"),
            ("field", [ty], [base, field]) => match dereference(base, ty) {
                (_, Ty::Struct(of)) if of.fields.iter().all(|other| other.name != *field) => {
                    return Err(used.refuse(THROUGH_DEREF));
                }
                (place, _) if place == format!("(*{base})") => format!("{base}->{}", member(field)),
                (place, _) => format!("{place}.{}", member(field)),
            },
            ("index", [ty, index_ty], [base, index, ahead]) => {
                let function = if matches!(index_ty, Ty::Scalar(_)) { "at" } else { "part" };
                let (base, site) = (dereference(base, ty).0, self.site(&used.at));
                let ahead = if !ahead.is_empty() && can_check_ahead(ty, index_ty) {
                    format!(", {ahead}")
                } else {
                    String::new()
                };
                format!("rs::{function}({}, {}, {site}{ahead})", bare(&base), bare(index))
            }
            ("ahead", [ty, index_ty], [name, slice, index, iterator]) if can_check_ahead(ty, index_ty) => {
                self.printer.headers.insert("ahead");
                format!("const auto {name} = rs::check_ahead({slice}, {index}, {iterator}, {});", self.site(&used.at))
            }
            ("ahead", ..) => String::new(),
            ("cast", [from, to], [value]) => operators::cast(from, to, value),
            ("format" | "printed", [ty], [style, value]) => {
                let (value, ty) = dereference(value, ty);
                let (format, argument) = operators::printed(ty, style, &value);
                if what == "format" { format } else { argument }
            }
            ("operator", [left, right], [symbol, operands @ ..]) => {
                self.operator(used, symbol, [left, right], operands)?
            }
            ("assign", [left, right], [symbol, place, value]) => {
                self.assign(used, symbol, [left, right], [place, value])?
            }
            ("receiver", [ty], [place]) => self.receiver(used, ty, place)?,
            ("call", _, arguments) => self.call(used, arguments)?,
            _ => return Err(used.refuse(THROUGH_DEREF)),
        })
    }
}

/// Whether it is one element of a slice that the variable holds itself, so that its length is fixed.
/// The compiler does well enough with an array, whose length it knows.
fn can_check_ahead(sequence: &Ty, index: &Ty) -> bool {
    matches!((sequence, index), (Ty::Ref(target, _), Ty::Scalar(_)) if matches!(**target, Ty::Slice(_)))
}

pub(super) const THROUGH_DEREF: &str = "it goes through a `Deref` of yours; name the field instead";
