//! Splits the logs of clang, GCC, NVRTC and the linkers into messages.

use crate::error::Severity;

/// A place as the compiler names it. The column counts bytes from 1, or is 0.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Place {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

#[derive(Debug)]
pub(super) struct Message {
    pub severity: Severity,
    pub text: String,
    pub place: Option<Place>,
    /// Notes, and the chain of includes and instantiations that led here.
    pub notes: Vec<(Option<Place>, String)>,
}

pub(super) fn parse(log: &str) -> Vec<Message> {
    let mut messages: Vec<Message> = Vec::new();
    // GCC gives an error's context ahead of it.
    let mut context = Vec::new();
    let lines_before = [""].into_iter().chain(log.lines());
    for (before, line) in lines_before.zip(log.lines()) {
        let (place, rest) = split_place(line);
        if let Some((severity, text)) = split_severity(rest, place.is_some()) {
            if !is_summary(text) {
                messages.push(Message { severity, text: text.to_owned(), place, notes: std::mem::take(&mut context) });
            }
        } else if let Some((_, symbol)) = line.split_once("undefined reference to ") {
            let text = format!("undefined symbol: {}", symbol.trim_matches(['`', '\'']));
            messages.push(Message { severity: Severity::Error, text, place: None, notes: Vec::new() });
        } else if let Some((_, instance)) = line.split_once(": In instantiation of ") {
            context = vec![(None, format!("in instantiation of {}", instance.trim_end_matches(':')))];
        } else if place.is_some() && rest.trim_start().starts_with("required ") {
            context.push((place, rest.trim().to_owned()));
        } else if let Some(last) = messages.last_mut() {
            continue_message(last, place, rest, before);
        }
    }
    messages
}

fn continue_message(message: &mut Message, place: Option<Place>, line: &str, before: &str) {
    let text = line.trim();
    if let Some(note) = text.strip_prefix("note: ").or(text.strip_prefix("note #3")) {
        message.notes.push((place, note.split_once("-D: ").map_or(note, |(_, note)| note).to_owned()));
    } else if let Some(note) =
        text.strip_prefix(">>> ").filter(|note| !note.contains("comgr-") && !note.contains(".o:"))
    {
        message.notes.push((None, note.to_owned()));
    } else if let Some(note) =
        Some(text.trim_start_matches("detected during ")).filter(|note| note.starts_with("instantiation of "))
    {
        // NVRTC's form is `instantiation of "..." at line 3 of file`.
        let place = note.rsplit_once(" at line ").and_then(|(_, place)| place.split_once(" of "));
        let place =
            place.and_then(|(line, file)| Some(Place { file: file.to_owned(), line: line.parse().ok()?, column: 0 }));
        message.notes.push((place, note.to_owned()));
    } else if let Some(place) = message.place.as_mut().filter(|place| place.column == 0 && text == "^") {
        // NVRTC gives no column, but quotes the line two spaces in, with a caret below.
        let mut indent = line.len() - line.trim_start().len();
        // It counts bytes on Linux, and characters on Windows.
        if cfg!(windows) {
            indent = before.char_indices().nth(indent).map_or(indent.max(before.len()), |(at, _)| at);
        }
        place.column = indent.saturating_sub(1) as u32;
    }
}

/// Takes `file:line:column: `, `file:line: ` or `file(line): ` off the front.
fn split_place(line: &str) -> (Option<Place>, &str) {
    let parse = || {
        let (head, rest) = line.split_once(": ").filter(|_| !line.starts_with(' '))?;
        let (file, line, column) = match head.strip_suffix(')').and_then(|head| head.rsplit_once('(')) {
            Some((file, line)) => (file, line.parse().ok()?, 0),
            None => {
                let (head, last) = head.rsplit_once(':')?;
                match head.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?))) {
                    Some((file, line)) => (file, line, last.parse().ok()?),
                    None => (head, last.parse().ok()?, 0),
                }
            }
        };
        Some((Some(Place { file: file.to_owned(), line, column }), rest))
    };
    parse().unwrap_or((None, line))
}

fn split_severity(text: &str, placed: bool) -> Option<(Severity, &str)> {
    let classify = |text| {
        let (label, rest) = str::split_once(text, ": ")?;
        match label.split(" #").next()?.trim_end().to_ascii_lowercase().as_str() {
            "error" | "fatal error" | "catastrophic error" | "ptxas error" | "ptxas fatal" | "fatal" => {
                Some((Severity::Error, rest))
            }
            "warning" | "ptxas warning" => Some((Severity::Warning, rest)),
            _ => None,
        }
    };
    // A tool may put its name first, as in `lld: error: `.
    let named =
        || text.split_once(": ").or(text.split_once("; ")).filter(|(tool, _)| !placed && !tool.starts_with(' '));
    let from_ptxas = || text.starts_with("ptxas").then(|| text.split_once("; ")).flatten();
    classify(text).or_else(|| classify(from_ptxas().or_else(named)?.1))
}

/// Whether the message only says that there were others.
fn is_summary(text: &str) -> bool {
    const SUMMARIES: [&str; 6] =
        ["ld returned", "linker command failed", "Failed to ", "too many errors", "Ptx assembly aborted", "Unable to "];
    SUMMARIES.iter().any(|summary| text.starts_with(summary))
}

#[test]
fn each_compilers_form_is_read() {
    let log = "a b.h:3:7: error: clang's\n    3 | x: error: no\n      |       ^\nb.h:1:2: note: here\n\
               c.h(4): warning #20-D: nvrtc's\n  int x;\n      ^\nlld: error: undefined symbol: f\n\
               ptxas application ptx input, line 9; error   : ptx\nError: Failed to compile\n";
    let found: Vec<_> =
        parse(log).into_iter().map(|m| (m.place.map(|p| (p.file, p.line, p.column)), m.text, m.notes.len())).collect();
    let expected = [
        (Some(("a b.h".to_owned(), 3, 7)), "clang's", 1),
        (Some(("c.h".to_owned(), 4, 5)), "nvrtc's", 0),
        (None, "undefined symbol: f", 0),
        (None, "ptx", 0),
    ];
    assert_eq!(found, expected.map(|(place, text, notes)| (place, text.to_owned(), notes)));
}
