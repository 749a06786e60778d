//! Finds a kernel whose whole body the preprocessor leaves out. It would launch, and do nothing.

use super::branches::Stretch;

/// How many tokens may stand between a kernel's name and its `__global__`, or its body.
const LONGEST_HEAD: usize = 1000;

/// The directive that empties the kernel `name`, unless some kernel of that name keeps a body.
pub(super) fn by<'a>(stretches: &[Stretch<'a>], name: &str) -> Option<&'a str> {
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
    let mut found = None;
    for at in (0..words.len()).filter(|at| words[*at].0 == "__global__") {
        let rest = &words[at..words.len().min(at + LONGEST_HEAD)];
        let Some(end) = rest.iter().position(|(word, _)| matches!(*word, "{" | ";")) else { continue };
        let is_named = rest[..end].windows(2).any(|pair| pair[0].0 == name && matches!(pair[1].0, "(" | "<"));
        if is_named && rest[end].0 == "{" {
            found = Some(rest.get(end + 1).filter(|(word, _)| *word == "}")?.1?);
        }
    }
    found
}
