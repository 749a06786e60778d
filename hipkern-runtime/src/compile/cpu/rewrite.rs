//! Adds to a program's preprocessed text what no macro can: the marks of `hipkern/cpu/marks.h` in the user's
//! loops, and each kernel's `__launch_bounds__` in its body. Lines keep their numbers.

use std::collections::{HashMap, HashSet};

use crate::target::cpu::BOUND;

/// How the words start by which a loop can wait for another thread, other than through the prelude.
pub(super) const SIGNS_OF_POLLING: [&str; 4] = ["volatile", "__atomic_", "__hip_atomic_", "__sync_"];

/// How the pragmas about loops start. They may name macros, which are gone by now.
const LOOP_PRAGMAS: [&str; 4] = ["unroll", "nounroll", "GCC unroll", "clang loop"];

#[derive(Clone, Copy)]
struct Token<'a> {
    /// The white space and the directives ahead of it.
    gap: &'a str,
    text: &'a str,
    is_users: bool,
    /// For an opening bracket, the index of its closing one. Otherwise its own.
    last: usize,
}

pub(super) struct Preprocessed<'a> {
    tokens: Vec<Token<'a>>,
    /// What takes the place of some tokens.
    replaced: HashMap<usize, String>,
    /// What stands ahead of some.
    ahead: HashMap<usize, String>,
}

impl<'a> Preprocessed<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens: Vec<Token> = Vec::new();
        let mut open = Vec::new();
        let mut is_users = false;
        let mut gap_start = 0;
        let mut at = 0;
        while let Some(next) = hipkern_source::tokens(&text[at..]).next() {
            let token = next.text;
            at += next.at;
            if token == "#" {
                let directive = text[at..].lines().next().unwrap_or_default();
                // hipkern's own files, and the compiler's, have names in angle brackets.
                if directive[1..].trim_start().starts_with(|c: char| c.is_ascii_digit()) {
                    is_users = !directive.contains("\"<");
                }
                at += directive.len();
                continue;
            }
            let index = tokens.len();
            match token {
                "(" | "[" | "{" => open.push(index),
                ")" | "]" | "}" => open.pop().into_iter().for_each(|opening: usize| tokens[opening].last = index),
                _ => {}
            }
            tokens.push(Token { gap: &text[gap_start..at], text: token, is_users, last: index });
            at += token.len();
            gap_start = at;
        }
        Self { tokens, replaced: HashMap::new(), ahead: HashMap::new() }
    }

    /// The new text, unless the program needs none. `steps` says that its threads will record their paths.
    pub fn rewrite(mut self, steps: bool) -> Option<String> {
        self.move_bounds();
        let polls = self.polls();
        if self.replaced.is_empty() && !polls && !steps {
            return None;
        }
        if polls || steps {
            self.mark_loops(if polls { "::hipkern::cpu::end_round_and_poll()" } else { "::hipkern::cpu::end_round()" });
        }
        let mut out = String::new();
        for (index, token) in self.tokens.iter().enumerate() {
            for line in token.gap.split_inclusive('\n') {
                let pragma = line.trim_start().strip_prefix("#pragma ").unwrap_or_default();
                out += if LOOP_PRAGMAS.iter().any(|start| pragma.starts_with(start)) { "\n" } else { line };
            }
            out.extend(self.ahead.get(&index).map(String::as_str));
            out += match self.replaced.get(&index) {
                Some(text) => text,
                // Code would seem to run on from there into whatever follows it.
                None if steps && token.text == "__builtin_unreachable" => "__builtin_trap",
                None => token.text,
            };
        }
        Some(out + "\n")
    }

    fn text(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    /// The index that follows a token, or the brackets that it opens.
    fn after(&self, index: usize) -> usize {
        self.tokens.get(index).map_or(index, |token| token.last) + 1
    }

    /// The tokens from `index` on, but for those inside brackets.
    fn outermost(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |index| Some(self.after(*index)))
            .take_while(|index| *index < self.tokens.len())
    }

    fn put_ahead(&mut self, index: usize, text: &str) {
        *self.ahead.entry(index).or_default() += text;
    }

    fn polls(&self) -> bool {
        self.tokens.windows(2).any(|pair| {
            let is_sign = SIGNS_OF_POLLING.iter().any(|sign| pair[1].text.starts_with(sign));
            is_sign && pair[1].is_users && !matches!(pair[0].text, "asm" | "__asm" | "__asm__")
        })
    }

    fn move_bounds(&mut self) {
        let mut bodies = HashMap::new();
        let marks = Vec::from_iter((0..self.tokens.len()).filter(|index| self.text(*index) == "hipkern_launch_bounds"));
        for mark in marks {
            let end = self.after(mark + 1);
            let arguments = self.tokens[mark + 1..end].iter();
            let arguments = arguments.flat_map(|token| [if token.gap.is_empty() { "" } else { " " }, token.text]);
            // A definition comes later than its declaration, and wins.
            bodies.extend(self.body_of_declaration(mark, end).zip(Some(arguments.collect::<String>())));
            self.replaced.extend((mark..end).map(|index| (index, String::new())));
        }
        for (body, arguments) in bodies {
            let array =
                format!("static const char {BOUND}[::hipkern::cpu::first_bound{arguments}] __attribute__((used))");
            self.put_ahead(body + 1, &format!("{array} = {{}};"));
        }
    }

    /// The opening brace of the function whose declaration has the tokens from `start` up to `end`.
    fn body_of_declaration(&self, start: usize, end: usize) -> Option<usize> {
        let ends_head = |index: &usize| matches!(self.text(*index), "{" | ";");
        let stop = self.outermost(end).find(ends_head)?;
        if self.text(stop) == "{" {
            return Some(stop);
        }
        // A template's definition may have other names for its parameters, which the bounds can use.
        let mut before =
            (0..start).rev().map(|index| self.text(index)).take_while(|text| !matches!(*text, ";" | "{" | "}"));
        if before.any(|text| text == "template") {
            return None;
        }
        let parameters = self.outermost(end).take_while(|index| *index < stop).filter(|index| self.text(*index) == "(");
        let name = parameters.map(|index| self.text(index - 1)).find(|name| *name != "__attribute__")?;
        let mut named = self.outermost(stop).take_while(|index| self.text(*index) != "}");
        let definition = named.find(|index| {
            self.text(*index) == name && self.text(index + 1) == "(" && self.text(self.after(index + 1)) == "{"
        });
        Some(self.after(definition? + 1))
    }

    /// The index that follows the statement at `start`.
    fn after_statement(&self, mut start: usize) -> usize {
        loop {
            let after_head = || self.outermost(start).find(|index| self.text(*index) == "(").map(|at| self.after(at));
            start = match self.text(start) {
                "{" => return self.after(start),
                "[" if self.text(start + 1) == "[" => self.after(start),
                "for" | "while" | "switch" => self.after(start + 1),
                "do" => return self.after(self.after_statement(start + 1) + 1) + 1,
                "if" => match self.after_statement(after_head().unwrap_or(start + 1)) {
                    end if self.text(end) == "else" => end + 1,
                    end => return end,
                },
                _ if self.text(start + 1) == ":" => start + 2,
                _ => return self.outermost(start).find(|index| self.text(*index) == ";").map_or(start, |end| end) + 1,
            }
        }
    }

    /// `end_round` is the expression that ends each round.
    fn mark_loops(&mut self, end_round: &str) {
        const START_ROUND: &str = " if (::hipkern::cpu::start_round()) {} else ";
        const LEAVE: &str = " if (::hipkern::cpu::stays()) {} else ";
        // What a `break` can leave, from the outside in: its end, and whether it repeats.
        let mut around: Vec<(usize, bool)> = Vec::new();
        let mut ends_of_do = HashSet::new();
        for index in 0..self.tokens.len() {
            around.retain(|(end, _)| index < *end);
            let head = index + 1;
            let body = self.after(head);
            match self.text(index) {
                _ if !self.tokens[index].is_users || ends_of_do.contains(&index) => {}
                "for" if self.text(head) == "(" => {
                    let inside = self.outermost(head + 1).take_while(|at| *at < body);
                    let second = inside.filter(|at| self.text(*at) == ";").nth(1);
                    if let Some(second) = second {
                        self.put_ahead(
                            second + 1,
                            &format!(" {end_round}{}", if second + 2 < body { ", " } else { "" }),
                        );
                    }
                    self.put_ahead(body, START_ROUND);
                    around.push((self.after_statement(body), true));
                }
                "while" => {
                    self.replaced.extend([(index, "for".into()), (head, "(;".into())]);
                    self.put_ahead(body - 1, &format!("; {end_round}"));
                    self.put_ahead(body, START_ROUND);
                    around.push((self.after_statement(body), true));
                }
                "do" => {
                    let end = self.after_statement(head);
                    let repeats = !(matches!(self.text(end + 2), "0" | "false") && self.text(end + 3) == ")");
                    if repeats {
                        self.put_ahead(head, START_ROUND);
                        self.put_ahead(end + 2, &format!("{end_round}, "));
                    }
                    ends_of_do.insert(end);
                    around.push((end, repeats));
                }
                "switch" => around.push((self.after_statement(body), false)),
                "break" if around.last().is_some_and(|(_, repeats)| *repeats) => self.put_ahead(index, LEAVE),
                "return" if around.iter().any(|(_, repeats)| *repeats) => self.put_ahead(index, LEAVE),
                // Not the one of `asm goto`.
                "goto" if self.text(head) != "(" => {
                    self.put_ahead(index, &format!(" if ({end_round}, false) {{}} else "))
                }
                _ => {}
            }
        }
    }
}
