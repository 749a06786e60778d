//! Finds the `asm` statements of a file, also in its macros.

use std::ops::Range;

use hipkern_source::{Token, lines};

pub(super) struct Statement {
    /// The bytes of each of its tokens.
    pub tokens: Vec<Range<usize>>,
    /// What its first strings hold.
    pub template: String,
    pub operands: Vec<Operand>,
    /// Whether that is all of it. Macros and directives can hide some.
    pub is_plain: bool,
}

pub(super) struct Operand {
    /// Its constraint, without `=` and `+`.
    pub letter: &'static str,
    pub is_read: bool,
    pub is_written: bool,
    pub expression: String,
}

/// Each constraint of PTX, and the type that it stands for.
const CONSTRAINTS: [(&str, &str); 6] = [
    ("d", "double"),
    ("f", "float"),
    ("h", "unsigned short"),
    ("l", "unsigned long long"),
    ("n", "long long"),
    ("r", "unsigned"),
];

impl Operand {
    pub fn ty(&self) -> Option<&'static str> {
        CONSTRAINTS.iter().find(|(letter, _)| *letter == self.letter).map(|(_, ty)| *ty)
    }
}

pub(super) fn all(text: &str) -> Vec<Statement> {
    let mut found = Vec::new();
    let mut code = Vec::new();
    // The places of the directives among the code.
    let mut directives = Vec::new();
    for line in lines(text) {
        if line[0].is_directive() {
            add(&line, &[], &mut found);
            directives.push(line[0].at);
        } else {
            code.extend(line);
        }
    }
    add(&code, &directives, &mut found);
    found
}

fn add(mut rest: &[Token], directives: &[usize], found: &mut Vec<Statement>) {
    while let Some(start) = rest.iter().position(|token| matches!(token.text, "asm" | "__asm" | "__asm__")) {
        rest = &rest[start..];
        let qualifiers = rest[1..].iter().take_while(|token| matches!(token.text, "volatile" | "__volatile__"));
        let open = 1 + qualifiers.count();
        if rest.get(open).is_none_or(|token| token.text != "(") {
            rest = &rest[open..];
            continue;
        }
        let Some(close) = outermost(&rest[open + 1..]).find(|(_, text)| *text == ")").map(|(at, _)| open + 1 + at)
        else {
            return;
        };
        let mut statement = read(&rest[open + 1..close]);
        let ahead = |token: &Token| directives.partition_point(|at| *at < token.at);
        statement.is_plain &= ahead(&rest[0]) == ahead(&rest[close]);
        statement.tokens = rest[..=close].iter().map(|token| token.at..token.end()).collect();
        found.push(statement);
        rest = &rest[close..];
    }
}

/// The index and the text of each token that is inside no brackets.
fn outermost<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = (usize, &'a str)> {
    let mut depth = 0usize;
    tokens.iter().map(|token| token.text).enumerate().filter(move |(_, text)| {
        let is_outside = depth == 0;
        depth = (depth + usize::from(*text == "(")).saturating_sub(usize::from(*text == ")"));
        is_outside
    })
}

/// `inside` is what stands between a statement's parentheses.
fn read(inside: &[Token]) -> Statement {
    let mut statement = Statement { tokens: Vec::new(), template: String::new(), operands: Vec::new(), is_plain: true };
    let marks = outermost(inside).filter(|(_, text)| matches!(*text, ":" | "::" | ","));
    let mut colons = 0;
    let mut start = 0;
    for (end, mark) in marks.chain([(inside.len(), "")]) {
        match (colons, &inside[start..end]) {
            (0, pieces) => {
                let strings = Vec::from_iter(pieces.iter().map(|piece| string(piece.text)));
                statement.is_plain &= strings.iter().all(Option::is_some);
                statement.template.extend(strings.into_iter().flatten());
            }
            (1 | 2, [constraint, expression @ ..]) => {
                let constraint = string(constraint.text).unwrap_or_default();
                let letter =
                    CONSTRAINTS.iter().find(|(letter, _)| *letter == constraint.trim_start_matches(['=', '+', '&']));
                statement.is_plain &= letter.is_some();
                statement.operands.push(Operand {
                    letter: letter.map_or("", |(letter, _)| letter),
                    is_read: !constraint.starts_with('='),
                    is_written: colons == 1,
                    expression: on_one_line(expression),
                });
            }
            _ => {}
        }
        colons += mark.matches(':').count();
        start = end + 1;
    }
    statement
}

/// What the string `literal` holds, with a space for a tab.
fn string(literal: &str) -> Option<String> {
    if let Some(raw) = literal.strip_prefix("R\"") {
        return Some(raw.split_once('(')?.1.rsplit_once(')')?.0.to_owned());
    }
    let text = literal.strip_prefix('"')?.strip_suffix('"')?;
    Some(text.replace("\\\n", "").replace("\\n", "\n").replace("\\t", " ").replace("\\r", " "))
}

fn on_one_line(tokens: &[Token]) -> String {
    let mut text = String::new();
    let mut end = tokens.first().map_or(0, |first| first.at);
    for token in tokens {
        text.extend([if token.at > end { " " } else { "" }, token.text]);
        end = token.end();
    }
    text
}
