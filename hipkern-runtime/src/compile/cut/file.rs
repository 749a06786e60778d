//! One file as tokens and directives, and the text that is left when some of them are blanked.

use std::ops::Range;

use hipkern_source::{Edits, Token, tokens};

/// The pragmas that belong to the statement behind them.
const LOCAL_PRAGMAS: [&str; 8] = ["GCC", "acc", "clang", "ivdep", "nounroll", "omp", "simd", "unroll"];

pub(super) struct File<'a> {
    pub text: &'a str,
    /// The tokens outside directives and `#if 0`.
    pub code: Vec<Token<'a>>,
    /// For each of those that opens a bracket, the one that closes it. For any other, itself.
    pub partners: Vec<usize>,
    pub directives: Vec<Directive<'a>>,
}

pub(super) struct Directive<'a> {
    /// With the `#`.
    pub tokens: Vec<Token<'a>>,
    /// The index in the code of the token behind it.
    pub before: usize,
}

/// An `#if` that is open.
struct Branch {
    /// The brackets that were open at its start.
    depth: usize,
    is_dead: bool,
    /// Whether an earlier branch has opened or closed a bracket, which this one then does again.
    repeats: bool,
}

impl<'a> Directive<'a> {
    pub fn word(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    pub fn bytes(&self) -> Range<usize> {
        self.tokens[0].at..self.tokens[self.tokens.len() - 1].end()
    }

    /// Whether it makes no sense without the code around it.
    pub fn is_local(&self) -> bool {
        let is_global = ["diagnostic", "force_cuda_host_device", "attribute"].contains(&self.word(3));
        self.word(1) == "include" || (self.word(1) == "pragma" && LOCAL_PRAGMAS.contains(&self.word(2)) && !is_global)
    }
}

impl<'a> File<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut file = Self { text, code: Vec::new(), partners: Vec::new(), directives: Vec::new() };
        let mut open = Vec::new();
        let mut branches: Vec<Branch> = Vec::new();
        let mut all = tokens(text).peekable();
        while let Some(mut token) = all.next() {
            if token.is_directive() {
                let rest = std::iter::from_fn(|| all.next_if(|token| !token.is_first));
                let directive =
                    Directive { tokens: [token].into_iter().chain(rest).collect(), before: file.code.len() };
                follow(&directive, &mut branches, open.len());
                file.directives.push(directive);
                continue;
            }
            let index = file.code.len();
            match (branches.last(), token.text) {
                (Some(Branch { is_dead: true, .. }), _) => continue,
                (Some(Branch { repeats: true, .. }), "(" | "[" | "{" | ")" | "]" | "}" | ";") => token.text = "?",
                (_, "(" | "[" | "{") => open.push(index),
                // A branch that is never compiled may have a bracket too many, which must not reach past its braces.
                (_, ")" | "]") => {
                    open.pop_if(|start| file.code[*start].text != "{")
                        .into_iter()
                        .for_each(|start| file.partners[start] = index);
                }
                (_, "}") => {
                    let brace = open.iter().rposition(|start| file.code[*start].text == "{");
                    open.drain(brace.unwrap_or(0)..).for_each(|start| file.partners[start] = index);
                }
                _ => {}
            }
            file.code.push(token);
            file.partners.push(index);
        }
        // What is never closed runs to the end, and so stays whole for the compiler to speak of.
        open.into_iter().for_each(|start| file.partners[start] = file.code.len() - 1);
        file
    }

    /// That of the token at `index`, if there is one.
    pub fn word(&self, index: usize) -> &'a str {
        self.code.get(index).map_or("", |token| token.text)
    }

    /// Blanks the tokens in `range`. Its directives stay, unless they are a part of that code.
    pub fn blank(&self, range: &Range<usize>, edits: &mut Edits) {
        self.code[range.clone()].iter().for_each(|token| edits.replace(token.at..token.end(), ""));
        let local = self.directives_in(range).iter().filter(|directive| directive.is_local());
        local.for_each(|directive| edits.replace(directive.bytes(), ""));
    }

    /// Those between the tokens of `range`.
    pub fn directives_in(&self, range: &Range<usize>) -> &[Directive<'a>] {
        let start = self.directives.partition_point(|directive| directive.before <= range.start);
        let end = self.directives.partition_point(|directive| directive.before < range.end);
        &self.directives[start..end.max(start)]
    }
}

fn follow(directive: &Directive, branches: &mut Vec<Branch>, depth: usize) {
    match directive.word(1) {
        "if" | "ifdef" | "ifndef" => {
            let is_never = directive.tokens.len() == 3 && directive.word(2) == "0";
            let is_dead = is_never || branches.last().is_some_and(|outer| outer.is_dead);
            branches.push(Branch { depth, is_dead, repeats: branches.last().is_some_and(|outer| outer.repeats) });
        }
        "else" | "elif" | "elifdef" | "elifndef" => {
            if let Some(last) = branches.pop() {
                let is_dead = branches.last().is_some_and(|outer| outer.is_dead);
                branches.push(Branch { depth: last.depth, is_dead, repeats: last.repeats || depth != last.depth });
            }
        }
        "endif" => drop(branches.pop()),
        _ => {}
    }
}
