//! The C++ names of a function's variables and labels. No two share one, so C++'s scopes never matter.

use std::collections::{HashMap, HashSet};

use hipkern_source::cpp_identifier;

use crate::rust::ir::{Function, Label, Var};

/// Names that the generated text uses, and macros that a compiler or the prelude defines.
const TAKEN: [&str; 23] = [
    "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "i128", "u128", "isize", "usize", "f16", "bf16", "f32",
    "f64", "sink", "printf", "assert", "abort", "unix", "linux", "offsetof",
];

pub(super) struct Names {
    /// What each variable would be called, and what it is once it has been printed.
    wanted: Vec<Option<String>>,
    variables: HashMap<Var, String>,
    /// The label after each loop or block, and the one at the end of each round, once something jumps there.
    labels: HashMap<(Label, bool), String>,
    taken: HashSet<String>,
    /// The last number that was tried behind each name.
    numbers: HashMap<String, usize>,
}

impl Names {
    pub fn new(function: &Function) -> Self {
        Self {
            wanted: function.variables.iter().map(|variable| variable.name.clone()).collect(),
            variables: HashMap::new(),
            labels: HashMap::new(),
            taken: HashSet::new(),
            numbers: HashMap::new(),
        }
    }

    /// A name like `wanted` that nothing else in the function has.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut base = cpp_identifier(wanted);
        if base.starts_with("hip") || base.starts_with('_') && base[1..].starts_with(|c: char| !c.is_lowercase()) {
            base.insert(0, 'v');
        }
        if !base.contains(|c: char| c.is_ascii_lowercase()) || TAKEN.contains(&base.as_str()) {
            base.push('_');
        }
        let number = self.numbers.entry(base.clone()).or_insert(1);
        let mut name = base.clone();
        while !self.taken.insert(name.clone()) {
            *number += 1;
            name = format!("{base}_{number}");
        }
        name
    }

    pub fn variable(&mut self, variable: Var) -> String {
        if let Some(name) = self.variables.get(&variable) {
            return name.clone();
        }
        let wanted = self.wanted[variable].take();
        let name = self.fresh(wanted.as_deref().unwrap_or("temp"));
        self.variables.insert(variable, name.clone());
        name
    }

    /// Says that `variable` is never declared, since `cpp` does as well.
    pub fn call_it(&mut self, variable: Var, cpp: &str) {
        self.variables.insert(variable, cpp.to_owned());
    }

    /// Where a `goto` goes to leave `label`, or to start its next round.
    pub fn jump(&mut self, label: Label, leaves: bool) -> String {
        let name = self.labels.get(&(label, leaves)).cloned();
        let name = name.unwrap_or_else(|| self.fresh(if leaves { "end" } else { "next" }));
        self.labels.insert((label, leaves), name.clone());
        name
    }

    /// That, if something has jumped there.
    pub fn landing(&mut self, label: Label, leaves: bool) -> Option<String> {
        self.labels.remove(&(label, leaves))
    }
}
