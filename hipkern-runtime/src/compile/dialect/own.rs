//! Finds the names that a program defines in another way than the prelude does.

use std::collections::{BTreeSet, HashSet};

/// The prelude's types that files define otherwise, each with its keywords in the order of [`KEYWORDS`], if those
/// are the same on every device.
const TYPES: [(&str, &str); 13] = [
    ("int8_t", "signed char"),
    ("int64_t", "long long"),
    ("uint64_t", "unsigned long long"),
    ("intmax_t", "long long"),
    ("uintmax_t", "unsigned long long"),
    ("ulong", "unsigned long"),
    ("size_t", "unsigned long"),
    ("uintptr_t", "?"),
    ("ssize_t", "long"),
    ("intptr_t", "?"),
    ("int_fast16_t", "?"),
    ("uint_fast16_t", "?"),
    ("ptrdiff_t", "long"),
];

const KEYWORDS: [&str; 6] = ["signed", "unsigned", "char", "short", "long", "int"];

/// Those whose first mention among `words` is such a definition, outside all braces.
pub(super) fn names(words: &[&str]) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut found = Vec::new();
    let mut depth = 0usize;
    for (at, word) in words.iter().enumerate() {
        depth = (depth + usize::from(*word == "{")).saturating_sub(usize::from(*word == "}"));
        let ours = TYPES.iter().find(|(name, _)| name == word);
        let is_simd = word.starts_with("__v") && word.ends_with(['2', '4']);
        if !(ours.is_some() || is_simd) || !seen.insert(word) || depth > 0 {
            continue;
        }
        let (before, behind) = (&words[..at], &words[at + 1..]);
        let differs = match ours {
            Some((_, spelling)) => aliased(before, behind).is_some_and(|theirs| spelled(theirs) != *spelling),
            None => before.last() == Some(&"int") && behind.first() == Some(&"("),
        };
        found.extend(differs.then(|| (*word).to_owned()));
    }
    found
}

/// The keywords of the `typedef` or `using` whose name stands between `before` and `behind`.
fn aliased<'w, 'a>(before: &'w [&'a str], behind: &'w [&'a str]) -> Option<&'w [&'a str]> {
    let ahead = before.iter().rev().take_while(|word| KEYWORDS.contains(word)).count();
    let keywords = match (before.split_at(before.len() - ahead), behind) {
        (([.., "typedef"], keywords), [";", ..]) => keywords,
        (([.., "using"], []), ["=", rest @ ..]) => &rest[..rest.iter().position(|word| *word == ";")?],
        _ => return None,
    };
    keywords.iter().all(|word| KEYWORDS.contains(word)).then_some(keywords)
}

/// `keywords` in order, and without those that say nothing.
fn spelled(keywords: &[&str]) -> String {
    let counts = |word: &&str| *word != "int" && (*word != "signed" || keywords.contains(&"char"));
    let mut kept: Vec<&str> = keywords.iter().copied().filter(counts).collect();
    kept.sort_by_key(|word| KEYWORDS.iter().position(|keyword| keyword == word));
    kept.join(" ")
}

/// The vectors that `words` give a `+=` or its like, and the functions that make those: see `parts/own_vectors.h`.
pub(super) fn vectors(words: &[&str]) -> Vec<String> {
    let is_known = |name: &str| {
        name.strip_suffix(['2', '3', '4']).is_some_and(|stem| matches!(stem, "float" | "double" | "int" | "uint"))
    };
    let updated = words.windows(6).filter_map(|six| match six {
        ["operator", "+" | "-" | "*" | "/", "=", "(", name, "&"] if is_known(name) => Some(*name),
        _ => None,
    });
    BTreeSet::from_iter(updated).into_iter().flat_map(|name| [name.to_owned(), format!("make_{name}")]).collect()
}
