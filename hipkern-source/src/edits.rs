//! Changes to a file that move nothing to another line.

use std::ops::Range;

/// Replacements in one text.
#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    /// Puts `new` in place of `bytes`, with spaces for any that it is shorter by. An earlier edit there wins.
    pub fn replace(&mut self, bytes: Range<usize>, new: impl Into<String>) {
        self.0.push((bytes, new.into()));
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `text` with the changes.
    pub fn apply(mut self, text: &str) -> String {
        self.0.sort_by_key(|(bytes, _)| bytes.start);
        let mut edited = String::with_capacity(text.len());
        let mut done = 0;
        for (bytes, new) in self.0 {
            let Some(kept) = text.get(done..bytes.start) else { continue };
            edited.extend([kept, &new]);
            let old = &text.as_bytes()[bytes.clone()];
            for (index, byte) in old.iter().enumerate() {
                match byte {
                    b'\n' => edited.push('\n'),
                    // What is left of a directive must stay on its line.
                    b'\\' if old.get(index + 1) == Some(&b'\n') => edited.push('\\'),
                    _ => edited.extend((index >= new.len()).then_some(' ')),
                }
            }
            done = bytes.end;
        }
        edited + &text[done..]
    }
}
