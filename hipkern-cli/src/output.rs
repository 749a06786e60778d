//! Writing: colours only on a terminal, and no panic when the reader has gone.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::Mutex;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    Bold,
    Red,
    Green,
    Yellow,
}

impl Style {
    /// `text` in this style, if `stream` is a terminal that wants colours.
    pub fn paint(self, text: impl Display, stream: &impl IsTerminal) -> String {
        let refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        let code = match self {
            _ if refused || !stream.is_terminal() => return text.to_string(),
            // The old console of Windows shows the codes as text, unless it is told.
            _ if anstyle_query::windows::enable_ansi_colors() == Some(false) => return text.to_string(),
            Self::Plain => return text.to_string(),
            Self::Bold => "1",
            Self::Red => "1;31",
            Self::Green => "32",
            Self::Yellow => "33",
        };
        format!("\x1b[{code}m{text}\x1b[0m")
    }
}

/// Writes a line to standard output. A closed pipe is no error: the command still ends with its own status.
pub fn line(text: impl Display) -> Result<(), String> {
    match writeln!(io::stdout(), "{text}") {
        Err(why) if why.kind() != ErrorKind::BrokenPipe => Err(format!("cannot write the output: {why}")),
        _ => Ok(()),
    }
}

/// Writes a line to standard error, which has nowhere to report its own failure.
pub fn aside(text: impl Display) {
    _ = writeln!(io::stderr(), "{text}");
}

pub fn error(error: &dyn Display) {
    aside(format_args!("{} {error}", Style::Red.paint("error:", &io::stderr())));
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
                aside(format_args!("{} {text}", Style::Yellow.paint("warning:", &io::stderr())));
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
    match bytes {
        ..1024 => format!("{bytes} B"),
        _ => {
            let power = (bytes.ilog2() / 10).min(4);
            let unit = ["KiB", "MiB", "GiB", "TiB"][power as usize - 1];
            format!("{:.1} {unit}", bytes as f64 / (1u64 << (10 * power)) as f64)
        }
    }
}
