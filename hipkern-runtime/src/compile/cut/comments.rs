//! The comments that belong to a declaration, as lines of plain text.

use std::ops::Range;

use super::file::File;

/// Those directly above the token at `at`. A blank line sets a comment apart.
pub(super) fn ahead(file: &File, at: usize) -> Vec<String> {
    let token = file.code[at];
    let directive = file.directives[..file.directives.partition_point(|line| line.before <= at)].last();
    let ends = [directive.map(|line| line.bytes().end), at.checked_sub(1).map(|last| file.code[last].end())];
    let gap = match ends.into_iter().flatten().max() {
        // The rest of that line belongs to what stands on it.
        Some(end) => file.text[end..token.at].split_once('\n').map_or("", |(_, rest)| rest),
        None => &file.text[..token.at],
    };
    let mut lines = Vec::new();
    let mut is_in_block = false;
    for line in gap.trim_end_matches([' ', '\t']).lines() {
        match is_in_block || !line.trim().is_empty() {
            true => lines.push(line),
            false => lines.clear(),
        }
        is_in_block = (is_in_block || line.trim_start().starts_with("/*")) && !line.contains("*/");
    }
    plain(lines)
}

/// Those, or else the one that ends the last line of `tokens`.
pub(super) fn around(file: &File, tokens: &Range<usize>) -> Vec<String> {
    let above = ahead(file, tokens.start);
    let last = tokens.end.saturating_sub(1);
    let next = file.code.get(last + 1).map_or(file.text.len(), |token| token.at);
    let gap = &file.text[file.code[last].end()..next];
    // A comment between two things on one line may be of either.
    if above.is_empty() { plain(gap.split_once('\n').map(|(line, _)| line)) } else { above }
}

fn plain<'a>(lines: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let bare = |line: &str| {
        let line =
            line.trim().trim_start_matches(['/', '*', '!', '<']).trim_end_matches('/').trim_end_matches('*').trim();
        // A rule across the page says nothing.
        if line.contains(char::is_alphanumeric) { line.to_owned() } else { String::new() }
    };
    let mut lines = Vec::from_iter(lines.into_iter().map(bare).skip_while(String::is_empty));
    lines.dedup_by(|next, last| next.is_empty() && last.is_empty());
    lines.pop_if(|last| last.is_empty());
    lines
}
