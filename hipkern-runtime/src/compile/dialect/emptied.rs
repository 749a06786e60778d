//! Finds a kernel whose whole body the preprocessor leaves out. It would launch, and do nothing.

use std::collections::{BTreeMap, HashSet};

use super::branches::Stretch;

/// How many tokens may stand between a kernel's name and its `__global__`, or its body.
const LONGEST_HEAD: usize = 1000;

pub(super) struct Emptied<'a> {
    pub directive: &'a str,
    pub is_template: bool,
}

/// By their names. A name is left out if some kernel that has it keeps a body.
pub(super) fn all<'a>(stretches: &[Stretch<'a>]) -> BTreeMap<&'a str, Emptied<'a>> {
    let code = stretches.iter().filter(|stretch| !stretch.is_macro);
    // Each word that is compiled, and the directive that left out what stood ahead of it.
    let mut words: Vec<(&str, Option<&str>)> = Vec::new();
    let mut gap = None;
    for stretch in code {
        match stretch.left_out_by {
            None => words.extend(stretch.tokens.iter().map(|token| (token.text, gap.take()))),
            directive => gap = gap.or(directive),
        }
    }
    let mut found = BTreeMap::new();
    let mut kept = HashSet::new();
    for at in (0..words.len()).filter(|at| words[*at].0 == "__global__") {
        let rest = &words[at..words.len().min(at + LONGEST_HEAD)];
        let is_end = |(word, _): &(&str, _)| matches!(*word, "{" | ";" | "}");
        let Some(end) = rest.iter().position(is_end).filter(|end| rest[*end].0 == "{") else { continue };
        let mut names = rest[..end].windows(2).filter(|pair| matches!(pair[1].0, "(" | "<")).map(|pair| pair[0].0);
        let is_attribute =
            |name: &str| name.starts_with("__") && name.ends_with("__") || name.contains("LAUNCH_BOUNDS");
        let Some(name) = names.find(|name| !is_attribute(name)) else { continue };
        let mut ahead = words[..at].iter().rev().take(LONGEST_HEAD).take_while(|word| !is_end(word));
        match rest.get(end + 1) {
            Some(("}", Some(directive))) => {
                found.insert(name, Emptied { directive, is_template: ahead.any(|(word, _)| *word == "template") });
            }
            _ => drop(kept.insert(name)),
        }
    }
    found.retain(|name, _| !kept.contains(name));
    found
}
