//! The format strings of `print!` and its like.

use hipkern_source::tree::Style;
use syn::Ident;

pub enum Segment {
    Text(char),
    /// What stands before the colon, and after it.
    Argument(String, String),
}

pub fn segments(format: &str) -> Vec<Segment> {
    let mut all = Vec::new();
    let mut rest = format.chars().peekable();
    while let Some(c) = rest.next() {
        let is_doubled = "{}".contains(c) && rest.next_if_eq(&c).is_some();
        all.push(if c == '{' && !is_doubled {
            let inside: String = rest.by_ref().take_while(|c| *c != '}').collect();
            let (name, style) = inside.split_once(':').unwrap_or((&inside, ""));
            Segment::Argument(name.trim().to_owned(), style.to_owned())
        } else {
            Segment::Text(c)
        });
    }
    all
}

/// What follows a colon, unless it takes a width or a precision from an argument, or is of a kind that the device lacks.
pub fn style(text: &str) -> Option<Style> {
    let is_align = |c: &char| "<^>".contains(*c);
    let mut rest = text.chars().peekable();
    let fill = text.chars().nth(1).filter(is_align).and_then(|_| rest.next()).unwrap_or(' ').to_string();
    let align = rest.next_if(is_align).into_iter().collect();
    let [has_sign, _, is_alternate, has_zeros] = ['+', '-', '#', '0'].map(|flag| rest.next_if_eq(&flag).is_some());
    let rest: String = rest.collect();
    let (numbers, kind) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len()));
    let (width, precision) = numbers.split_once('.').unwrap_or((numbers, ""));
    let kind =
        ["", "?", "x", "X", "o", "b", "e", "E"].contains(&kind.trim_end()).then(|| kind.trim_end().to_owned())?;
    let width = width.parse().unwrap_or(0);
    Some(Style { fill, align, kind, has_sign, is_alternate, has_zeros, width, precision: precision.parse().ok() })
}

/// The names in `format` that stand before a `$`.
pub fn counts(format: &str) -> Vec<Ident> {
    let styles = segments(format).into_iter().filter_map(|segment| match segment {
        Segment::Argument(_, style) => Some(style),
        Segment::Text(_) => None,
    });
    let names = |style: String| -> Vec<Ident> {
        let before = style.split_inclusive('$').filter_map(|part| part.strip_suffix('$'));
        let words = before.filter_map(|part| part.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
        words.filter_map(|word| syn::parse_str(word.trim_start_matches('0')).ok()).collect()
    };
    styles.flat_map(names).collect()
}
