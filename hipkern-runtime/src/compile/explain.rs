//! Turns a compiler's answer into errors and warnings in the user's terms.

use std::path::Path;

use hipkern_source::{decode, read, without_comments};

use super::job::Outcome;
use super::log::{self, Message, Place};
use super::{Failure, compiler, hints, mismatch};
use crate::abi::LAYOUT_DIFFERS;
use crate::error::{COUNTS_AS_EMPTY, Diagnostic, Error, ErrorKind, Location, Severity, error};
use crate::program::{Entry, EntryKind, GENERATED, MAIN, Program, line_directive};
use crate::target::Target;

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
        Self { program, texts: headers.chain([line_directive(MAIN) + &program.text, unit.to_owned()]).collect() }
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
        let line = location.as_ref().and_then(|at| at.text.as_deref()).filter(|_| message.severity == Severity::Error);
        if line.is_some_and(|line| without_comments(line).contains(char::REPLACEMENT_CHARACTER)) {
            let start = location.map(|at| Location { column: 1, ..at });
            return Diagnostic::error("this line has bytes that are not UTF-8; save the file as UTF-8", start);
        }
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
    let failure = match outcome {
        Outcome::Rejected(log) if !log.trim().is_empty() => rejection(program, log.trim(), unit),
        Outcome::Rejected(_) | Outcome::Done(_) => {
            let causes = compiler::of(target.vendor()).silence_means();
            error!(CompilerFailed, "the compiler failed without a word. It does so when {causes}").into()
        }
        Outcome::Unfit(why) => diagnosed(ErrorKind::Compile, Diagnostic::error(why, program.location.clone())).into(),
        Outcome::UnknownTarget(known) => unknown_target(target, known).into(),
        Outcome::Broken(why) => error!(CompilerFailed, "{}", why.trim()).into(),
    };
    let titled = |error: Error| error.of_compile(&program.name, target);
    let entries = failure.entries.into_iter().map(|(index, error)| (index, titled(error))).collect();
    Failure { error: titled(failure.error), entries }
}

/// The failure of the entry at `index`, which names a function that is no kernel.
pub(super) fn not_kernel(program: &Program, target: &Target, index: usize) -> Failure {
    let error = bad_name(&program.entries[index], "it is not a kernel".into()).of_compile(&program.name, target);
    Failure { error: error.clone(), entries: vec![(index, error)] }
}

/// An error that is all in its diagnostic.
fn diagnosed(kind: ErrorKind, diagnostic: Diagnostic) -> Error {
    Error::new(kind, "").with_diagnostics(vec![diagnostic])
}

fn rejection(program: &Program, log: &str, unit: &str) -> Failure {
    let (errors, mut lacking): (Vec<_>, Vec<_>) =
        log::parse(log).into_iter().partition(|message| message.severity == Severity::Error);
    lacking.retain(|warning| warning.text.contains(COUNTS_AS_EMPTY));
    if errors.is_empty() {
        return error!(Compile, "the compiler says:\n{log}").into();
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
        return diagnosed(ErrorKind::Compile, diagnostic).into();
    }
    let mut entries: Vec<(usize, Error)> = Vec::new();
    let mut others = Vec::new();
    for message in &errors {
        match entry_error(program, message, &sources) {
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
    others.splice(..0, lacking.iter().take(MOST_NOTES));
    let advice = match others.iter().any(|error| crate::error::missing_header(&error.text).is_some()) {
        true => {
            "a header was not found. Give its folder with `include_dirs` or -I; an SDK's own headers need that SDK \
             at ROCM_PATH or CUDA_HOME"
        }
        false => "",
    };
    Error::new(ErrorKind::Compile, advice).with_diagnostics(sources.diagnostics(others)).into()
}

/// The entry that `message` is about, and its error, if the fault lies in its name or signature.
fn entry_error(program: &Program, message: &Message, sources: &Sources) -> Option<(usize, Error)> {
    if let Some((index, diagnostic)) = mismatch::explain(program, message) {
        return Some((index, diagnosed(ErrorKind::SignatureMismatch, diagnostic)));
    }
    let places = [&message.place].into_iter().chain(message.notes.iter().map(|(place, _)| place)).flatten();
    let index = places
        .take_while(|place| place.file.starts_with("hipkern-entry-") || sources.locate(place).is_none())
        .find_map(|place| (0..program.entries.len()).find(|index| place.file == Entry::file(*index)))?;
    let entry = program.entries.get(index).filter(|entry| entry.kind != EntryKind::Generated)?;
    let error = match message.text.contains(LAYOUT_DIFFERS) {
        true => diagnosed(ErrorKind::Compile, Diagnostic::error(&message.text, entry.location.clone())),
        false => bad_name(entry, format!("the compiler says: {}", message.text)),
    };
    Some((index, error))
}

fn bad_name(entry: &Entry, why: String) -> Error {
    let text = format!("`{}` does not name one kernel or variable of the source", entry.name);
    let fix = "give its full C++ name, with any namespace and template arguments; it must be `__global__`, and not overloaded";
    let notes = vec![why, fix.into()];
    diagnosed(ErrorKind::Compile, Diagnostic { notes, ..Diagnostic::error(text, entry.location.clone()) })
}

fn unknown_target(target: &Target, known: &[String]) -> Error {
    let wanted = target.processor();
    let mut known: Vec<_> = known.iter().map(String::as_str).collect();
    if known.contains(&wanted) {
        return error!(InvalidInput, "{wanted} does not have those features; write plain `{wanted}`");
    }
    if let members @ [_, ..] = target.member_names() {
        return error!(
            NoCompiler,
            "this compiler cannot make code for the family {wanted}; install a newer ROCm, or name the members that you need: {}",
            members.join(", ")
        );
    }
    known.retain(|name| name.ends_with("-generic") == target.is_generic());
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
