//! What a build script tells cargo. A message that holds for several archs is shown once.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use crate::error::{Diagnostic, Error, Severity};
use crate::object::CodeObject;
use crate::target::Target;

#[derive(Default)]
pub(super) struct Report {
    instructions: BTreeSet<String>,
    messages: Vec<(Diagnostic, BTreeSet<Target>)>,
}

impl Report {
    pub fn instruct(&mut self, instruction: String) {
        // A line break would start another instruction.
        self.instructions.extend(Some(instruction).filter(|text| !text.contains(['\n', '\r'])));
    }

    pub fn depend_on(&mut self, file: &Path) {
        self.instruct(format!("rerun-if-changed={}", file.display()));
    }

    pub fn compiled(&mut self, code: &CodeObject) {
        code.warnings().iter().for_each(|warning| self.add(warning.clone(), Some(code.target())));
    }

    pub fn warn(&mut self, text: String) {
        self.add(Diagnostic { severity: Severity::Warning, ..Diagnostic::error(text, None) }, None);
    }

    pub fn error(&mut self, error: &Error, target: Option<&Target>) {
        error.summary().into_iter().for_each(|summary| self.add(Diagnostic::error(summary, None), target));
        error.diagnostics().iter().for_each(|diagnostic| self.add(diagnostic.clone(), target));
    }

    pub fn has_errors(&self) -> bool {
        self.messages.iter().any(|(message, _)| message.severity == Severity::Error)
    }

    fn add(&mut self, diagnostic: Diagnostic, target: Option<&Target>) {
        // Two vendors' compilers find the same fault in the same place, in different words.
        let is_same = |(other, targets): &(Diagnostic, BTreeSet<Target>)| {
            let other_vendor =
                target.is_some_and(|target| targets.first().is_some_and(|first| first.vendor() != target.vendor()));
            let same_words = other.message == diagnostic.message || (other_vendor && other.location.is_some());
            other.severity == diagnostic.severity && other.location == diagnostic.location && same_words
        };
        match self.messages.iter().position(is_same) {
            Some(index) => self.messages[index].1.extend(target.cloned()),
            None => self.messages.push((diagnostic, target.cloned().into_iter().collect())),
        }
    }

    pub fn print(self) {
        let mut lines: Vec<_> = self.instructions.into_iter().collect();
        for (mut diagnostic, targets) in self.messages {
            if !targets.is_empty() {
                diagnostic.notes.push(format!(
                    "compiling for {}",
                    targets.iter().map(Target::to_string).collect::<Vec<_>>().join(", ")
                ));
            }
            let label = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
            // Cargo puts the label before each line itself.
            let text = diagnostic.to_string();
            lines.extend(text[label.len() + 2..].split(['\n', '\r']).map(|line| format!("{label}={line}")));
        }
        _ = lines.iter().try_for_each(|line| writeln!(std::io::stdout(), "cargo::{line}"));
    }
}
