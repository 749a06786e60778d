//! A compiler's message, shown the way rustc shows its own.

use std::fmt;

/// One error or warning from a compiler.
///
/// ```
/// use hipkern::prelude::*;
///
/// let source = "__global__ void clear(float* x) {\n    x[0] = zero;\n}";
/// let error = Program::new("clear.hip", source).compile(&"cpu".parse()?).unwrap_err();
/// let first = &error.diagnostics()[0];
/// assert_eq!(first.severity, hipkern::Severity::Error);
/// assert!(first.message.contains("zero"));
/// let at = first.location.as_ref().unwrap();
/// assert_eq!((at.file.as_str(), at.line, at.column), ("clear.hip", 2, 12));
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the compile.
    pub severity: Severity,
    /// The compiler's words.
    pub message: String,
    /// Where it applies, if that is known.
    pub location: Option<Location>,
    /// Further explanations.
    pub notes: Vec<String>,
}

/// How serious a [`Diagnostic`] is.
///
/// [`Diagnostic`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The program was rejected.
    Error,
    /// The program may be wrong.
    Warning,
}

/// A place in a source file. For an inline kernel that is the `.rs` file.
///
/// [`Diagnostic`] has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file's path.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1. It is 0 where only the line is known.
    pub column: u32,
    /// The text of the line, if it is known.
    pub text: Option<String>,
}

impl Location {
    pub(crate) fn new(file: &str, line: u32, column: u32) -> Self {
        Self { file: file.to_owned(), line, column, text: None }
    }
}

impl Diagnostic {
    pub(crate) fn error(message: impl Into<String>, location: Option<Location>) -> Self {
        Self { severity: Severity::Error, message: message.into(), location, notes: Vec::new() }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        if self.column > 0 { write!(f, ":{}", self.column) } else { Ok(()) }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = if self.severity == Severity::Error { "error" } else { "warning" };
        write!(f, "{label}: {}", self.message)?;
        let gutter = " ".repeat(self.location.as_ref().map_or(1, |at| at.line.to_string().len()));
        if let Some(at) = &self.location {
            write!(f, "\n{gutter}--> {at}")?;
            if let Some(text) = &at.text {
                let (shown, marks) = underline(text, at.column as usize);
                write!(f, "\n{gutter} |\n{} | {shown}\n{gutter} |{marks}", at.line)?;
            }
        }
        for note in &self.notes {
            write!(f, "\n{gutter} = note: {}", note.replace('\n', &format!("\n{gutter}         ")))?;
        }
        Ok(())
    }
}

/// The part of `line` around `column`, and carets under the word that starts there.
fn underline(line: &str, column: usize) -> (String, String) {
    const REACH: usize = 100;
    let chars: Vec<char> = line.trim_end().chars().collect();
    let at = column.saturating_sub(1).min(chars.len());
    let (start, end) = (at.saturating_sub(REACH), (at + REACH).min(chars.len()));
    let text = |part: &[char]| String::from_iter(part).replace('\t', "    ");
    let before = if start > 0 { "..." } else { "" }.to_owned() + &text(&chars[start..at]);
    let word = chars[at..end].iter().take_while(|c| c.is_alphanumeric() || **c == '_').count();
    let marks = match column {
        0 => String::new(),
        _ => " ".repeat(before.chars().count() + 1) + &"^".repeat(word.max(1)),
    };
    (before + &text(&chars[at..end]) + if end < chars.len() { "..." } else { "" }, marks)
}
