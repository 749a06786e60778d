//! Splits C++ into tokens, without running a preprocessor. It takes any text, in linear time.

/// A name, a number, a literal or a mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token<'a> {
    /// It is never empty.
    pub text: &'a str,
    /// Its first byte in the source.
    pub at: usize,
    /// Whether it starts its line. A backslash or a comment joins lines.
    pub is_first: bool,
}

impl Token<'_> {
    /// The byte behind it.
    pub fn end(&self) -> usize {
        self.at + self.text.len()
    }

    /// Whether it starts a directive.
    pub fn is_directive(&self) -> bool {
        self.is_first && matches!(self.text, "#" | "%:")
    }

    /// Whether it is a name or a keyword.
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| is_in_word(c) && !c.is_ascii_digit()) && !self.text.contains('"')
    }
}

/// The marks of several characters that readers here tell apart.
const MARKS: [&str; 8] = ["<<<", "::", "->", "##", "==", "!=", "<=", "%:"];

/// The tokens of `text`, without comments.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let mut is_first = at == 0;
        while let Some(length) = space_length(&text[at..]) {
            is_first |= text.as_bytes()[at] == b'\n';
            at += length;
        }
        let token = Token { text: &text[at..at + token_length(&text[at..])?], at, is_first };
        at = token.end();
        Some(token)
    })
}

/// The tokens of each line of `text`.
pub fn lines(text: &str) -> impl Iterator<Item = Vec<Token<'_>>> {
    let mut all = tokens(text).peekable();
    std::iter::from_fn(move || {
        let mut line = vec![all.next()?];
        line.extend(std::iter::from_fn(|| all.next_if(|token| !token.is_first)));
        Some(line)
    })
}

/// `text` with a space for each comment. Lines keep their numbers.
pub fn without_comments(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut done = 0;
    let end = Token { text: "", at: text.len(), is_first: false };
    for token in tokens(text).chain([end]) {
        match &text[done..token.at] {
            gap if gap.contains('/') => kept.extend([" "].into_iter().chain(gap.matches('\n'))),
            gap => kept += gap,
        }
        kept += token.text;
        done = token.end();
    }
    kept
}

/// Whether `text` has only the characters of names and numbers.
pub fn is_word(text: &str) -> bool {
    text.chars().all(is_in_word)
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$' || !c.is_ascii()
}

/// That of the comment, the joint of two lines or the one character of white space that starts `text`.
fn space_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'/', b'/', ..] => {
            let mut ends = text.match_indices('\n').map(|(at, _)| at);
            Some(ends.find(|at| !text[..*at].ends_with('\\')).unwrap_or(text.len()))
        }
        [b'/', b'*', ..] => Some(text[2..].find("*/").map_or(text.len(), |end| end + 4)),
        [b'\\', rest @ ..] => {
            let blanks = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            (rest.get(blanks) == Some(&b'\n')).then_some(blanks + 2)
        }
        [b' ' | b'\t'..=b'\r', ..] => Some(1),
        _ => None,
    }
}

fn token_length(text: &str) -> Option<usize> {
    let run = |belongs: fn(char) -> bool| text.find(|c| !belongs(c)).unwrap_or(text.len());
    Some(match text.chars().next()? {
        '"' | '\'' => literal_length(text),
        '0'..='9' => run(|c| is_in_word(c) || c == '\''),
        c if is_in_word(c) => {
            let (word, rest) = text.split_at(run(is_in_word));
            let is_raw = matches!(word, "R" | "LR" | "uR" | "UR" | "u8R");
            word.len() + is_raw.then(|| raw_length(rest)).flatten().unwrap_or(0)
        }
        _ => MARKS.iter().find(|mark| text.starts_with(**mark)).map_or(1, |mark| mark.len()),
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

/// A delimiter has at most 16 characters.
fn raw_length(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('"')?;
    let delimiter = &inside[..inside.bytes().take(17).position(|byte| byte == b'(')?];
    let end = format!("){delimiter}\"");
    Some(text.find(&end).map_or(text.len(), |at| at + end.len()))
}

#[test]
fn comments_and_literals_hide_what_is_in_them() {
    let text = "a##b 1'0 // c \\\n d\n'\\'' \"{\\\"\" /* \n */ R\"x()\"\n)x\" \\\n é<<<\n#";
    let found = Vec::from_iter(tokens(text).map(|token| (token.text, token.is_first)));
    let first = ["a", "'\\''", "#"];
    let all = ["a", "##", "b", "1'0", "'\\''", "\"{\\\"\"", "R\"x()\"\n)x\"", "é", "<<<", "#"];
    assert_eq!(found, all.map(|text| (text, first.contains(&text))));
}
