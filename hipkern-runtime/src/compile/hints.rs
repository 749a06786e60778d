//! Finds the usual causes behind a compiler's confusing errors.

use hipkern_source::without_comments;

/// The invented file, the line and the column of a `{` that its own file never closes.
///
/// Each of `texts` is files that start with a `#line 1` directive.
pub(super) fn unclosed_brace(texts: &[String]) -> Option<(String, u32, u32)> {
    let files = texts.iter().flat_map(|text| text.split("#line 1 \"")).filter_map(|file| file.split_once("\"\n"));
    files.filter(|(name, _)| *name != crate::program::GENERATED).find_map(|(name, text)| {
        let mut open = Vec::new();
        for (line, number) in without_comments(text).lines().zip(1..) {
            let (mut quote, mut escaped) = (None, false);
            for (at, c) in line.char_indices() {
                match (quote, c) {
                    (Some(_), _) if escaped => {}
                    (Some(end), _) if c == end => quote = None,
                    (None, '"' | '\'') => quote = Some(c),
                    (None, '{') => open.push((number, at as u32 + 1)),
                    (None, '}') => drop(open.pop()),
                    _ => {}
                }
                escaped = c == '\\' && !escaped;
            }
        }
        open.pop().map(|(line, column)| (name.to_owned(), line, column))
    })
}
