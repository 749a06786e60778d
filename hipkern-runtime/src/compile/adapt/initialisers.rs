//! Braces that mean zero for CUDA's plain structs, and that hipRTC's classes refuse.

use std::collections::HashSet;

use hipkern_source::{Edits, Token, tokens};

const ELEMENTS: [&str; 7] = ["char", "short", "int", "long", "longlong", "float", "double"];

/// The most tokens that the brackets behind a name may have.
const LONGEST_INDEX: usize = 64;

fn is_narrow(name: &str) -> bool {
    matches!(name.trim_start_matches('_'), "half" | "half2")
}

fn is_vector(name: &str) -> bool {
    name.strip_suffix(['1', '2', '3', '4']).is_some_and(|stem| ELEMENTS.contains(&stem.trim_start_matches('u')))
}

/// Spells `float4 a[2] = {0}` with empty braces, and `h = {}` with the type of `h` where that may be an f16.
pub(super) fn respell(text: &str, edits: &mut Edits) {
    let all = Vec::from_iter(tokens(text));
    let word = |at: usize| all.get(at).map_or("", |token| token.text);
    let mut narrow = HashSet::new();
    for (at, token) in all.iter().enumerate().filter(|(_, token)| token.is_name()) {
        let before = word(at.wrapping_sub(1));
        let is_pointer = matches!(before, "*" | "&");
        if is_narrow(word(at.wrapping_sub(1 + usize::from(is_pointer)))) {
            narrow.insert(token.text);
        }
        let is_declared = is_vector(before) || before.ends_with("half2");
        let is_assigned = matches!(before, ";" | "{" | "}" | ")" | "else") && narrow.contains(token.text);
        let Some(sign) = (is_declared || is_assigned).then(|| behind_brackets(&all, at + 1)).flatten() else {
            continue;
        };
        let length =
            (2..6).find(|length| word(sign + length) == "}").filter(|_| word(sign) == "=" && word(sign + 1) == "{");
        let Some(close) = length.map(|length| sign + length) else { continue };
        let inside = all[sign + 1].end()..all[close].at;
        let is_zero = text[inside.clone()].trim().trim_end_matches(['f', 'F', 'u', 'U']).parse() == Ok(0.0);
        let place = &text[token.at..all[sign - 1].end()];
        if is_declared && is_zero {
            edits.replace(inside, "");
        } else if is_assigned && close == sign + 2 && !place.contains('\n') {
            edits.replace(all[sign + 1].at..inside.start, format!("decltype(hipkern::copy_of({place})){{"));
        }
    }
}

/// The index of the first token from `start` on that is in no square brackets.
fn behind_brackets(all: &[Token], start: usize) -> Option<usize> {
    let mut depth = 0;
    let is_behind = |token: &Token| {
        depth += i32::from(token.text == "[");
        let is_outside = depth == 0;
        depth -= i32::from(token.text == "]");
        is_outside
    };
    Some(start + all[start..].iter().take(LONGEST_INDEX).position(is_behind)?)
}
