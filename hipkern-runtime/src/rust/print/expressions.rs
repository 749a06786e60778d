//! Expressions. C++'s own operators are used where they mean the same as Rust's.

use std::fmt;

use super::Writer;
use crate::abi::{Scalar, Ty, member};
use crate::rust::builtin::Builtin;
use crate::rust::ir::{At, Expr, Kind, Operator, types};

/// What [`Kind::Old`] is called.
pub(super) const OLD: &str = "hipkern_old";

/// C++ of exactly the Rust type. `Display` puts it in parentheses if an operator could split it.
pub(super) struct Cpp {
    pub bare: String,
    is_loose: bool,
}

impl fmt::Display for Cpp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_loose { write!(f, "({})", self.bare) } else { f.write_str(&self.bare) }
    }
}

fn tight(bare: String) -> Cpp {
    Cpp { bare, is_loose: false }
}

fn loose(bare: String) -> Cpp {
    Cpp { bare, is_loose: true }
}

/// Whether C++ computes with it as an `int`.
fn is_promoted(of: Scalar) -> bool {
    of.size() < 4 && !of.is_half()
}

/// Whether C++'s operator means what Rust's does for `of`, with no check.
pub(super) fn is_same(operator: Operator, of: Scalar) -> bool {
    let is_real = matches!(of, Scalar::F32 | Scalar::F64);
    match operator {
        Operator::Add | Operator::Sub | Operator::Mul => is_real || (of.is_unsigned() && !is_promoted(of)),
        Operator::Div => !is_promoted(of) && !of.is_half(),
        Operator::Rem => !is_promoted(of) && !of.is_float(),
        Operator::BitAnd | Operator::BitOr | Operator::BitXor => !is_promoted(of),
        _ => operator.is_comparison(),
    }
}

impl Writer<'_, '_> {
    pub(super) fn bare(&mut self, expr: &Expr) -> String {
        self.expr(expr).bare
    }

    /// `parts` and `more`, between commas.
    pub(super) fn list(&mut self, parts: &[Expr], more: Option<&At>) -> String {
        let mut all: Vec<String> = parts.iter().map(|part| self.bare(part)).collect();
        all.extend(more.map(|at| self.site(at)));
        all.join(", ")
    }

    fn call(&mut self, name: &str, arguments: &[Expr], site: Option<&At>) -> Cpp {
        tight(format!("rs::{name}({})", self.list(arguments, site)))
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> Cpp {
        let parts = &expr.parts[..];
        match &expr.kind {
            Kind::Constant(words) => tight(self.out.printer.constant(&expr.ty, words).expect("its words were counted")),
            Kind::Variable(variable) => tight(self.names.variable(*variable)),
            Kind::Old => tight(OLD.into()),
            Kind::Field(index) => {
                let name = member(types::members(&parts[0].ty)[*index].0);
                tight(match parts[0].kind {
                    Kind::Deref => format!("{}->{name}", self.expr(&parts[0].parts[0])),
                    _ => format!("{}.{name}", self.expr(&parts[0])),
                })
            }
            Kind::Element(Some(at)) => self.call("at", parts, Some(at)),
            Kind::Element(None) => {
                let all = if matches!(parts[0].ty, Ty::Slice(_)) { "data" } else { "items" };
                tight(format!("{}.{all}[{}]", self.expr(&parts[0]), self.bare(&parts[1])))
            }
            Kind::Part(at) => self.call("part", parts, at.as_ref()),
            // A slice is its own place.
            Kind::Deref if matches!(expr.ty, Ty::Slice(_)) => self.expr(&parts[0]),
            Kind::Deref => loose(format!("*{}", self.expr(&parts[0]))),
            Kind::Borrow => self.borrow(&parts[0], &expr.ty),
            Kind::Operation(operator, check) => self.operation(*operator, parts, check.as_ref()),
            Kind::And => loose(format!("{} && {}", self.expr(&parts[0]), self.expr(&parts[1]))),
            Kind::Or => loose(format!("{} || {}", self.expr(&parts[0]), self.expr(&parts[1]))),
            Kind::Cast => match (parts[0].ty.scalar(), expr.ty.scalar()) {
                (Some(from), Some(to)) if from.is_float() && !to.is_float() => {
                    self.call(&format!("saturate<{}>", to.name()), parts, None)
                }
                // C++ would read `(u64(i8(x)))` as the type of a function.
                _ => loose(format!("({}){}", self.out.printer.ty(&expr.ty), self.expr(&parts[0]))),
            },
            Kind::Make => {
                let ty = self.out.printer.ty(&expr.ty);
                let parts = self.list(parts, None);
                tight(match expr.ty {
                    Ty::Array(..) => format!("{ty}{{{{{parts}}}}}"),
                    Ty::Library("option", _) => format!("{ty}{{true, {parts}}}"),
                    _ => format!("{ty}{{{parts}}}"),
                })
            }
            Kind::Unused => tight(format!("rs::unused<{}>()", self.out.printer.ty(&expr.ty))),
            Kind::Repeat => {
                let name = format!("repeat<{}>", self.out.printer.ty(&expr.ty));
                self.call(&name, parts, None)
            }
            Kind::Builtin(builtin, at) => self.builtin(builtin, parts, at),
        }
    }

    pub(super) fn builtin(&mut self, builtin: &Builtin, arguments: &[Expr], at: &At) -> Cpp {
        self.out.printer.headers.insert(builtin.header);
        let strict = if builtin.can_overflow { "strict_" } else { "" };
        self.out.printer.headers.extend(builtin.can_overflow.then_some("overflow"));
        let types = self.out.printer.arguments(&builtin.types, builtin.storage.map(|number| number.to_string()));
        self.call(&format!("{strict}{}{types}", builtin.name), arguments, builtin.is_checked.then_some(at))
    }

    fn borrow(&mut self, place: &Expr, ty: &Ty) -> Cpp {
        let Ty::Ref(target, is_mutable) = ty else { return self.expr(place) };
        match (&place.kind, &place.ty, &**target, is_mutable) {
            (Kind::Deref, ..) if place.parts[0].ty == *ty => self.expr(&place.parts[0]),
            (_, Ty::Slice(_), _, true) => self.expr(place),
            (_, Ty::Slice(_), _, false) => tight(format!("rs::read_only({})", self.bare(place))),
            (_, _, Ty::Slice(_), true) => tight(format!("rs::view({})", self.bare(place))),
            (_, _, Ty::Slice(_), false) => tight(format!("rs::read_only(rs::view({}))", self.bare(place))),
            (.., true) => loose(format!("&{}", self.expr(place))),
            (.., false) => tight(format!("rs::ref({})", self.bare(place))),
        }
    }

    fn operation(&mut self, operator: Operator, operands: &[Expr], check: Option<&At>) -> Cpp {
        let of = operands[0].ty.scalar().expect("an operator of the language takes numbers");
        let name = match operator {
            Operator::Add => "add",
            Operator::Sub => "sub",
            Operator::Mul => "mul",
            Operator::Div => "div",
            Operator::Rem => "rem",
            Operator::Shl => "shl",
            Operator::Shr => "shr",
            _ => "neg",
        };
        let symbol = operator.symbol();
        match (operator, check) {
            (Operator::Div | Operator::Rem, Some(_)) => self.call(name, operands, check),
            (_, Some(_)) => {
                self.out.printer.headers.insert("overflow");
                self.call(&format!("strict_{name}"), operands, check)
            }
            (Operator::Rem, _) if of.is_float() => {
                self.out.printer.headers.insert("floats");
                self.call("fmod", operands, None)
            }
            (Operator::Neg, _) if of.is_float() => loose(format!("-{}", self.expr(&operands[0]))),
            (Operator::Not, _) if of == Scalar::Bool => loose(format!("!{}", self.expr(&operands[0]))),
            (Operator::Not, _) => loose(format!("{}(~{})", of.name(), self.expr(&operands[0]))),
            _ if is_same(operator, of) || of.is_float() => {
                loose(format!("{} {symbol} {}", self.expr(&operands[0]), self.expr(&operands[1])))
            }
            (Operator::Add | Operator::Sub | Operator::Mul | Operator::Shl | Operator::Shr | Operator::Neg, _) => {
                self.call(&format!("wrapping_{name}"), operands, None)
            }
            _ => loose(format!("{}({} {symbol} {})", of.name(), self.expr(&operands[0]), self.expr(&operands[1]))),
        }
    }
}
