//! C++ names and comments as Rust's lints want them.

use std::collections::HashSet;

/// Rust's keywords, and the names that a module of declarations needs for itself.
const RESERVED: &str = "Box Buffer Clone Copy Debug DevicePtr DeviceType Option Plain Self Vec View ViewMut _ abstract as async \
    await become bf16 bool box break const continue crate do dyn else enum extern f16 f32 f64 false final fn for gen hip_kernel \
    hipkern i16 i32 i64 i8 if impl in let loop macro match mod move mut override priv pub ref return self static struct super \
    trait true try type typeof u16 u32 u64 u8 unsafe unsized use usize virtual where while yield";

/// The names that are taken in one scope.
#[derive(Default)]
pub(super) struct Scope(HashSet<String>);

impl Scope {
    /// `wanted`, or that with a number.
    pub fn take(&mut self, wanted: &str) -> String {
        let is_type = wanted.starts_with(char::is_uppercase);
        let is_reserved = RESERVED.split(' ').any(|word| word == wanted);
        let first = if is_reserved && !is_type { format!("{wanted}_") } else { wanted.to_owned() };
        let numbered = (2..).map(|number| format!("{wanted}{}{number}", if is_type { "" } else { "_" }));
        let mut all = [first].into_iter().filter(|_| !(is_reserved && is_type)).chain(numbered);
        all.find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}

/// The words of `name`, in lower case. There is at least one, and it starts with a letter.
fn words(name: &str) -> Vec<String> {
    let letters = name.as_bytes();
    let mut spaced = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let before = letters.get(at.wrapping_sub(1)).copied().unwrap_or(b'_');
        let opens_word = before.is_ascii_lowercase() || letters.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        spaced.extend((letter.is_ascii_uppercase() && opens_word).then_some(' '));
        spaced.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase().into() } else { ' ' });
    }
    let mut words = Vec::from_iter(spaced.split_whitespace().map(String::from));
    if words.first().is_none_or(|first| first.starts_with(|c: char| c.is_ascii_digit())) {
        words.insert(0, "unnamed".into());
    }
    words
}

pub(super) fn snake_case(name: &str) -> String {
    words(name).join("_")
}

pub(super) fn camel_case(name: &str) -> String {
    words(name).iter().map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

/// `text` without what could end a comment's line, or turn it around.
pub(super) fn one_line(text: &str) -> String {
    let is_hidden = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    Vec::from_iter(text.split(|c: char| is_hidden(c) || c == ' ').filter(|word| !word.is_empty())).join(" ")
}

/// A line of a comment as Markdown that has no links, tags, headings or blocks of code.
pub(super) fn markdown(line: &str) -> String {
    let line = one_line(line);
    let word = |word: &str| {
        let is_markup = word.contains(['[', ']', '<', '>', '*', '#', '\\', '~', '|', '_', '`']) || word.contains("://");
        match word.replace('`', "") {
            bare if is_markup && !bare.is_empty() => format!("`{bare}`"),
            bare => bare,
        }
    };
    Vec::from_iter(line.split(' ').map(word).filter(|word| !word.is_empty())).join(" ").replace("` `", " ")
}

#[test]
fn names_follow_rusts_rules() {
    let names = ["matMulCUDA", "HTTPGet2D", "__d_A", "N", "é", "vec3Add"];
    assert_eq!(names.map(snake_case), ["mat_mul_cuda", "http_get2d", "d_a", "n", "unnamed", "vec3_add"]);
    assert_eq!(camel_case("block_q4_0"), "BlockQ40");
    let mut scope = Scope::default();
    assert_eq!(["in", "a", "a", "Option"].map(|name| scope.take(name)), ["in_", "a", "a_2", "Option2"]);
    assert_eq!(markdown("    ``` y[i] <- x, see http://a.b\r"), "`y[i] <-` x, see `http://a.b`");
}
