//! Turns a compiler's answer into errors and warnings in the user's terms.

use std::path::Path;

use hipkern_source::{decode, read};

use super::job::{Outcome, Status};
use super::log::{self, Message, Place};
use super::{Failure, hints, mismatch};
use crate::error::{Diagnostic, Error, ErrorKind, Location, Severity, error};
use crate::program::{Entry, EntryKind, GENERATED, MAIN, Program, line_directive};
use crate::target::{Target, Vendor};

const MOST_MESSAGES: usize = 20;
const MOST_NOTES: usize = 4;

/// A program, and the text that the compiler was given for it.
struct Sources<'a> {
    program: &'a Program,
    texts: Vec<String>,
}

impl<'a> Sources<'a> {
    fn new(program: &'a Program, unit: &str) -> Self {
        let headers = program.headers.iter().map(|(name, text)| line_directive(name) + text);
        Self { program, texts: headers.chain([unit.to_owned()]).collect() }
    }

    /// The user's place for `place`. `None` if it is in text that the user did not write.
    fn locate(&self, place: &Place) -> Option<Location> {
        let file = if place.file.ends_with("hipkern-source.s") { MAIN } else { &place.file };
        let internal = file.starts_with('<')
            || file.contains("/<hipkern/")
            || file.starts_with("hipkern-entry-")
            || file.contains("hipkern-unit");
        if internal || file == GENERATED || file.ends_with("hiprtc_runtime.h") || file.contains("__nv_") {
            return None;
        }
        let on_disk = Some(Path::new(file)).filter(|path| path.is_absolute()).and_then(|path| read(path).ok());
        let on_disk = on_disk.map(|bytes| line_directive(file) + &decode(&bytes));
        let at = self.program.map.locate(
            file,
            place.line,
            place.column,
            self.texts.iter().chain(&on_disk).map(String::as_str),
        );
        (at.file != GENERATED).then_some(at)
    }

    fn diagnostic(&self, message: &Message) -> Diagnostic {
        let places = [&message.place].into_iter().chain(message.notes.iter().map(|(place, _)| place));
        let location = places.flatten().find_map(|place| self.locate(place));
        let note = |(place, text): &(Option<Place>, String)| match place.as_ref().map(|place| self.locate(place)) {
            Some(Some(at)) => Some(format!("{at}: {text}")),
            Some(None) if text.starts_with("expanded from") || text.starts_with("required ") => None,
            _ => Some(text.clone()),
        };
        Diagnostic {
            severity: message.severity,
            message: message.text.clone(),
            location: location.or_else(|| self.program.location.clone()),
            notes: message.notes.iter().filter_map(note).take(MOST_NOTES).collect(),
        }
    }

    fn diagnostics<'m>(&self, messages: impl IntoIterator<Item = &'m Message>) -> Vec<Diagnostic> {
        let mut found: Vec<Diagnostic> = Vec::new();
        for diagnostic in messages.into_iter().take(MOST_MESSAGES).map(|message| self.diagnostic(message)) {
            if !found.iter().any(|other| other.message == diagnostic.message && other.location == diagnostic.location) {
                found.push(diagnostic);
            }
        }
        found
    }
}

pub(super) fn warnings(program: &Program, log: &str, unit: &str) -> Vec<Diagnostic> {
    let mut messages = log::parse(log);
    // GCC has no flag for this warning, and a file may define a macro that the prelude has too.
    messages.retain(|message| !message.text.ends_with(" redefined"));
    if messages.is_empty() { Vec::new() } else { Sources::new(program, unit).diagnostics(&messages) }
}

pub(super) fn failure(program: &Program, target: &Target, outcome: &Outcome, unit: &str) -> Failure {
    let title = format!("could not compile `{}` for {target}", program.name);
    let log = outcome.log.trim();
    let mut errors = log::parse(log);
    errors.retain(|message| message.severity == Severity::Error);
    match outcome.status {
        Status::UnknownTarget => return unknown_target(target, log).reword(|why| format!("{title}: {why}")).into(),
        Status::Broken => return error!(CompilerFailed, "{title}: {log}").into(),
        _ if log.is_empty() => {
            let causes = match target.vendor() {
                Vendor::Cpu => "CXX names something that is no C++ compiler",
                _ => "TMPDIR is full or read-only, or its libraries are of different versions",
            };
            return error!(CompilerFailed, "{title}: the compiler failed without a word. It does so when {causes}")
                .into();
        }
        _ if errors.is_empty() => return error!(Compile, "{title}:\n{log}").into(),
        _ => {}
    }

    let sources = Sources::new(program, unit);
    // The compiler finds a missing brace only in the text that hipkern adds after the user's.
    let is_stray = |error: &Message| {
        error.text.contains("expected a \"}\"")
            || error.place.as_ref().is_some_and(|place| sources.locate(place).is_none())
    };
    let strays = errors.iter().any(is_stray);
    if let Some((file, line, column)) = hints::unclosed_brace(&sources.texts).filter(|_| strays)
        && errors.iter().all(|error| mismatch::explain(program, error).is_none())
    {
        let at = sources.locate(&Place { file, line, column });
        let diagnostic = Diagnostic::error("this `{` is never closed; a `}` is missing after it", at);
        return Error::new(ErrorKind::Compile, title).with_diagnostics(vec![diagnostic]).into();
    }
    let mut entries: Vec<(usize, Error)> = Vec::new();
    let mut others = Vec::new();
    for message in &errors {
        match entry_error(program, message, &sources, &title) {
            Some((index, error)) if entries.iter().all(|(other, _)| *other != index) => entries.push((index, error)),
            Some(_) => {}
            // hipRTC repeats a bad name past the end of the source.
            None if !entries.is_empty()
                && message.place.as_ref().is_none_or(|place| sources.locate(place).is_none()) => {}
            None => others.push(message),
        }
    }
    if others.is_empty() {
        let diagnostics = entries.iter().flat_map(|(_, error)| error.diagnostics()).cloned().collect();
        return Failure { error: entries[0].1.clone().with_diagnostics(diagnostics), entries };
    }
    let title = match hints::host_code(&sources.texts) {
        Some(sign) => format!(
            "{title}: the source has host code (`{sign}`), and only device code can be compiled here. \
             Move the kernels to a file of their own, or put the host code under `#ifndef HIPKERN_WAVE_SIZE`"
        ),
        None if others.iter().any(|error| crate::error::missing_header(&error.text).is_some()) => format!(
            "{title}: a header was not found. Give its folder with `include_dirs`; an SDK's own headers need that SDK \
             at ROCM_PATH or CUDA_HOME"
        ),
        None => title,
    };
    Error::new(ErrorKind::Compile, title).with_diagnostics(sources.diagnostics(others)).into()
}

/// The entry that `message` is about, and its error, if the fault lies in its name or signature.
fn entry_error(program: &Program, message: &Message, sources: &Sources, title: &str) -> Option<(usize, Error)> {
    if let Some((index, diagnostic)) = mismatch::explain(program, message) {
        return Some((index, Error::new(ErrorKind::SignatureMismatch, title).with_diagnostics(vec![diagnostic])));
    }
    let places = [&message.place].into_iter().chain(message.notes.iter().map(|(place, _)| place)).flatten();
    let index = places
        .take_while(|place| place.file.starts_with("hipkern-entry-") || sources.locate(place).is_none())
        .find_map(|place| (0..program.entries.len()).find(|index| place.file == Entry::file(*index)))?;
    let entry = program.entries.get(index).filter(|entry| entry.kind != EntryKind::Generated)?;
    let mut diagnostic = Diagnostic::error(
        format!("`{}` does not name one kernel or variable of the source", entry.name),
        entry.location.clone(),
    );
    diagnostic.notes.push(format!("the compiler says: {}", message.text));
    diagnostic
        .notes
        .push("give its full C++ name, with any namespace and template arguments; it must be `__global__`, and not overloaded".into());
    if message.text.contains(crate::abi::LAYOUT_DIFFERS) {
        diagnostic = Diagnostic::error(&message.text, entry.location.clone());
    }
    Some((index, Error::new(ErrorKind::Compile, title).with_diagnostics(vec![diagnostic])))
}

fn unknown_target(target: &Target, known: &str) -> Error {
    let wanted = target.processor();
    let mut known: Vec<_> = known.split_whitespace().collect();
    if known.contains(&wanted) {
        return error!(InvalidInput, "{wanted} does not have those features; write plain `{wanted}`");
    }
    let shared = |name: &str| name.bytes().zip(wanted.bytes()).take_while(|(a, b)| a == b).count();
    known.reverse();
    known.sort_by_key(|name| std::cmp::Reverse(shared(name)));
    known.truncate(8);
    known.sort_unstable();
    error!(
        NoCompiler,
        "this compiler does not know {wanted}. The nearest that it knows are {}; a newer GPU needs a newer compiler, and a very old one an older",
        known.join(", ")
    )
}
