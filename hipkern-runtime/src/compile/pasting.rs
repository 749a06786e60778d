//! Finds the names that a program's macros may paste together, without running a preprocessor.
//!
//! Any words that can reach a `##` are taken to meet there, in any order.

use std::collections::{HashMap, HashSet};

use hipkern_source::{is_word, tokens, without_comments};

/// The words that may be pasted.
#[derive(Default)]
pub(super) struct Pieces(HashSet<String>);

pub(super) fn pieces<'a>(texts: impl Iterator<Item = &'a str>) -> Pieces {
    let texts: Vec<&str> = texts.collect();
    if !texts.iter().any(|text| text.contains("##")) {
        return Pieces::default();
    }
    let text = without_comments(&texts.join("\n").replace("\\\n", ""));
    let mut found = Found::default();
    text.lines().for_each(|line| found.read(line));
    let Found { mut words, macros, mut arguments, .. } = found;
    words.extend(macros.iter().filter_map(|name| arguments.remove(name)).flatten());
    Pieces(words.into_iter().map(String::from).collect())
}

#[derive(Default)]
struct Found<'a> {
    /// Those beside a `##`, those that end a macro, and the arguments of a macro's parameter.
    words: HashSet<&'a str>,
    macros: HashSet<&'a str>,
    /// The words in the parentheses after each name.
    arguments: HashMap<&'a str, HashSet<&'a str>>,
    /// What stands ahead of each parenthesis that is open, outside directives.
    open: Vec<&'a str>,
}

impl<'a> Found<'a> {
    fn read(&mut self, line: &'a str) {
        let tokens: Vec<&str> = tokens(line).map(|token| token.text).collect();
        match tokens[..] {
            ["#", "define", name, ref rest @ ..] => {
                let has_parameters = line.contains(&format!("{name}("));
                let end = rest.iter().position(|token| *token == ")").filter(|_| has_parameters);
                let (parameters, body) = rest.split_at(end.map_or(0, |end| end + 1));
                self.macros.insert(name);
                let outer = std::mem::take(&mut self.open);
                self.scan(body, parameters);
                self.open = outer;
                self.words.extend(body.last().filter(|last| is_word(last) && !parameters.contains(last)));
            }
            ["#", ..] => {}
            _ => self.scan(&tokens, &[]),
        }
    }

    fn scan(&mut self, tokens: &[&'a str], parameters: &[&str]) {
        for (index, &token) in tokens.iter().enumerate() {
            let before = index.checked_sub(1).map_or("", |before| tokens[before]);
            match (token, self.open.last()) {
                ("(", _) => self.open.push(before),
                (")", _) => drop(self.open.pop()),
                _ if !is_word(token) || parameters.contains(&token) => {}
                _ if before == "##" || tokens.get(index + 1) == Some(&"##") => drop(self.words.insert(token)),
                (_, Some(callee)) if parameters.contains(callee) => drop(self.words.insert(token)),
                (_, Some(callee)) => drop(self.arguments.entry(callee).or_default().insert(token)),
                (_, None) => {}
            }
        }
    }
}

impl Pieces {
    /// Whether some of them in a row make `name`.
    pub fn can_spell(&self, name: &str) -> bool {
        let mut joints = vec![0];
        for at in (1..=name.len()).filter(|at| name.is_char_boundary(*at)) {
            joints.extend(joints.iter().any(|&joint| self.0.contains(&name[joint..at])).then_some(at));
        }
        joints.last() == Some(&name.len())
    }

    /// Whether two or more of them make a name that holds `wanted`. A last character that ends a name is ignored.
    pub fn can_make(&self, wanted: &str) -> bool {
        let wanted = wanted.strip_suffix(|c: char| c.is_ascii_punctuation() && c != '_' || c == ' ').unwrap_or(wanted);
        if !is_word(wanted) {
            return false;
        }
        // The places in `wanted` at which a piece can end.
        let mut joints = Vec::new();
        for at in 1..wanted.len() {
            let starts_it = self.0.iter().any(|piece| piece.ends_with(&wanted[..at]));
            if starts_it || joints.iter().any(|&joint| self.0.contains(&wanted[joint..at])) {
                joints.push(at);
            }
        }
        joints.iter().any(|&joint| self.0.iter().any(|piece| piece.starts_with(&wanted[joint..])))
    }
}

#[test]
fn only_words_that_reach_a_paste_make_names() {
    let can_make = |text: &str, wanted: &str| pieces([text].into_iter()).can_make(wanted);
    let cat = "#define CAT2(a, b) a ## \\\n b\n#define CAT(a, b) CAT2(a, b)\n";
    assert!(can_make("#define R(op, mode) __f##op##_##mode\nR(add,\n rn)(x, y);", "_rn"));
    assert!(can_make(&format!("{cat}#define N 3\nCAT(int, N) x;"), "int3 "));
    assert!(can_make(&format!("{cat}CAT(CAT(__, sh), fl_xor)(x, 1);"), "__shfl"));
    assert!(can_make("#define EACH(X) X(ballot) X(any)\n#define CALL(name) __##name(1);\nEACH(CALL)", "__ballot"));
    assert!(!can_make(&format!("{cat}int as = f(as, sert); CAT(x, y);"), "assert"));
    assert!(!can_make(&format!("{cat}CAT(x, y); // CAT(as, sert)"), "assert"));
    assert!(!can_make("#define TWO(a, b) a + b\nTWO(as, sert);", "assert"));
}
