//! Splits C++ that has no comments into tokens, as finely as its readers here need.

/// The tokens of `text`, and the white space between them. Each line break is one of its own.
pub(super) fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let token;
        (token, text) = text.split_at(first_length(text)?);
        Some(token)
    })
}

pub(super) fn is_space(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_whitespace())
}

/// Whether it is a name or a number.
pub(super) fn is_word(token: &str) -> bool {
    token.chars().all(is_in_word)
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$' || !c.is_ascii()
}

fn first_length(text: &str) -> Option<usize> {
    let run = |belongs: fn(char) -> bool| text.find(|c| !belongs(c)).unwrap_or(text.len());
    Some(match text.chars().next()? {
        '\n' => 1,
        '"' | '\'' => literal_length(text),
        '0'..='9' => run(|c| is_in_word(c) || c == '\''),
        c if c.is_ascii_whitespace() => run(|c| c.is_ascii_whitespace() && c != '\n'),
        c if is_in_word(c) => {
            let (word, rest) = text.split_at(run(is_in_word));
            let is_raw = matches!(word, "R" | "LR" | "uR" | "UR" | "u8R");
            word.len() + is_raw.then(|| raw_length(rest)).flatten().unwrap_or(0)
        }
        _ if ["##", "==", "!=", "<=", ">="].iter().any(|pair| text.starts_with(pair)) => 2,
        _ => 1,
    })
}

/// A string or a character ends with its line at the latest.
fn literal_length(text: &str) -> usize {
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'\n' => return at,
            _ if byte == text.as_bytes()[0] => return at + 1,
            _ => {}
        }
    }
    text.len()
}

fn raw_length(text: &str) -> Option<usize> {
    let (delimiter, _) = text.strip_prefix('"')?.split_once('(')?;
    let end = format!("){delimiter}\"");
    Some(text.find(&end)? + end.len())
}

#[test]
fn literals_are_single_tokens() {
    let text = "a##b  1'0=='\\''\n\"{\\\"\"R\"x()\"\n)x\"é=";
    let expected = ["a", "##", "b", "  ", "1'0", "==", "'\\''", "\n", "\"{\\\"\"", "R\"x()\"\n)x\"", "é", "="];
    assert_eq!(Vec::from_iter(split(text)), expected);
}
