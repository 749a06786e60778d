//! Works out the condition of an `#if`, where that can be known without a compiler.

use std::collections::HashMap;

use hipkern_source::Token;

/// What is known of a macro.
#[derive(Clone)]
pub(super) enum Macro<'a> {
    Undefined,
    Defined(Vec<Token<'a>>),
    Unknown,
}

/// The macros at one place of a program.
pub(super) struct Macros<'a> {
    pub known: HashMap<&'a str, Macro<'a>>,
    /// Whether the compiler, or a header that is not the user's, may define a name.
    pub is_foreign: &'a dyn Fn(&str) -> bool,
}

/// A number, or `None` if only the compiler knows.
type Value = Option<i64>;

/// The binary operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["|"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// How many operands one condition may have, with those of its macros. It also bounds the stack.
const MAX_OPERANDS: u32 = 100;

impl Macros<'_> {
    pub fn is_defined(&self, name: &str) -> Option<bool> {
        match self.known.get(name) {
            Some(Macro::Defined(_)) => Some(true),
            Some(Macro::Undefined) => Some(false),
            Some(Macro::Unknown) => None,
            None => (!(self.is_foreign)(name)).then_some(false),
        }
    }

    pub fn holds(&self, condition: &[Token<'_>]) -> Option<bool> {
        Reader { macros: self, rest: condition, operands: &mut 0 }.whole().map(|value| value != 0)
    }
}

/// Its methods give `None` for text that they do not understand.
struct Reader<'r, 'a> {
    macros: &'r Macros<'a>,
    rest: &'r [Token<'r>],
    operands: &'r mut u32,
}

impl<'r> Reader<'r, '_> {
    fn whole(mut self) -> Value {
        self.binary(0)?.filter(|_| self.rest.is_empty())
    }

    fn next(&mut self) -> Option<&'r str> {
        self.rest.split_off_first().map(|token| token.text)
    }

    fn take(&mut self, mark: &str) -> bool {
        self.rest.first().is_some_and(|token| token.text == mark) && self.next().is_some()
    }

    /// Takes one of `level`, which the lexer may have split in two.
    fn operator(&mut self, level: &[&'static str]) -> Option<&'static str> {
        let (text, length) = match self.rest {
            [a, b, ..] if matches!((a.text, b.text), ("&", "&") | ("|", "|") | ("<", "<") | (">", ">" | "=")) => {
                ([a.text, b.text].concat(), 2)
            }
            rest => (rest.first()?.text.to_owned(), 1),
        };
        let found = level.iter().find(|operator| **operator == text)?;
        self.rest = &self.rest[length..];
        Some(found)
    }

    fn binary(&mut self, level: usize) -> Option<Value> {
        let Some(operators) = LEVELS.get(level) else { return self.operand() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = self.operator(operators) {
            left = apply(operator, left, self.binary(level + 1)?);
        }
        Some(left)
    }

    fn operand(&mut self) -> Option<Value> {
        *self.operands += 1;
        Some(match self.next().filter(|_| *self.operands <= MAX_OPERANDS)? {
            "!" => self.operand()?.map(|value| (value == 0).into()),
            "-" => self.operand()?.and_then(i64::checked_neg),
            "(" => self.binary(0).filter(|_| self.take(")"))?,
            "true" => Some(1),
            "defined" => {
                let is_enclosed = self.take("(");
                let name = self.next().filter(|_| !is_enclosed || self.take(")"))?;
                self.macros.is_defined(name).map(i64::from)
            }
            number if number.starts_with(|c: char| c.is_ascii_digit()) => integer(number)?.try_into().ok(),
            name => match self.macros.known.get(name) {
                // Operators outside parentheses would bind with the macro's neighbours.
                Some(Macro::Defined(body)) => {
                    let mut inner = Reader { macros: self.macros, rest: body, operands: self.operands };
                    inner.operand().filter(|_| inner.rest.is_empty())?
                }
                _ => self.macros.is_defined(name).map(|_| 0),
            },
        })
    }
}

/// The value of an integer literal.
pub(super) fn integer(literal: &str) -> Option<u64> {
    let digits = literal.to_ascii_lowercase().replace('\'', "");
    let digits = digits.trim_end_matches(['u', 'l']);
    match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

fn apply(operator: &str, left: Value, right: Value) -> Value {
    let either = |is_so: bool| [left, right].into_iter().flatten().any(|value| (value != 0) == is_so);
    match operator {
        "||" if either(true) => return Some(1),
        "&&" if either(false) => return Some(0),
        _ => {}
    }
    let (a, b) = left.zip(right)?;
    match operator {
        "||" => Some(0),
        "&&" => Some(1),
        "|" => Some(a | b),
        "&" => Some(a & b),
        "==" => Some((a == b).into()),
        "!=" => Some((a != b).into()),
        "<" => Some((a < b).into()),
        ">" => Some((a > b).into()),
        "<=" => Some((a <= b).into()),
        ">=" => Some((a >= b).into()),
        "<<" => a.checked_shl(b.try_into().ok()?),
        ">>" => a.checked_shr(b.try_into().ok()?),
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "/" => a.checked_div(b),
        _ => a.checked_rem(b),
    }
}
