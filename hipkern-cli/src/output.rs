//! Writing: colours only on a terminal, and no panic when the reader has gone.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::sync::Mutex;

use anstyle::AnsiColor;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    Bold,
    Red,
    Green,
    Yellow,
}

impl Style {
    /// `text` in this style. [`line`] and [`aside`] take that off again, except for a terminal that wants colours.
    pub fn paint(self, text: impl Display) -> String {
        let style = match self {
            Self::Plain => anstyle::Style::new(),
            Self::Bold => anstyle::Style::new().bold(),
            Self::Red => AnsiColor::Red.on_default().bold(),
            Self::Green => AnsiColor::Green.on_default(),
            Self::Yellow => AnsiColor::Yellow.on_default(),
        };
        format!("{style}{text}{style:#}")
    }
}

/// Writes a line to standard output. A closed pipe is no error: the command still ends with its own status.
pub fn line(text: impl Display) -> Result<(), String> {
    match writeln!(anstream::stdout(), "{text}") {
        Err(why) if why.kind() != ErrorKind::BrokenPipe => Err(format!("cannot write the output: {why}")),
        _ => Ok(()),
    }
}

/// Writes a line to standard error, which has nowhere to report its own failure.
pub fn aside(text: impl Display) {
    _ = writeln!(anstream::stderr(), "{text}");
}

pub fn error(error: &dyn Display) {
    aside(format_args!("{} {error}", Style::Red.paint("error:")));
}

/// Shows the library's warnings, each once.
pub fn show_warnings() {
    struct Warnings(Mutex<BTreeSet<String>>);

    impl log::Log for Warnings {
        fn enabled(&self, metadata: &log::Metadata) -> bool {
            metadata.level() <= log::Level::Warn
        }

        fn log(&self, record: &log::Record) {
            let text = record.args().to_string();
            if self.enabled(record.metadata()) && self.0.lock().is_ok_and(|mut shown| shown.insert(text.clone())) {
                aside(format_args!("{} {text}", Style::Yellow.paint("warning:")));
            }
        }

        fn flush(&self) {}
    }

    static WARNINGS: Warnings = Warnings(Mutex::new(BTreeSet::new()));
    if log::set_logger(&WARNINGS).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

/// `text` with its control characters escaped, since names come from files that anyone may have made.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

pub fn size(bytes: u64) -> String {
    indicatif::BinaryBytes(bytes).to_string()
}
