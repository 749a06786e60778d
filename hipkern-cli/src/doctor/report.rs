//! What `doctor` has found, as lines of text or as JSON.

use serde_json::{Value, json};

use super::choice::Choice;
use crate::output::{self, Style};

/// Of the JSON. Adding a field does not change it.
const VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Fine,
    /// Not installed, which matters only to those who need it.
    Absent,
    Broken,
}

#[derive(Default)]
pub struct Report {
    pub problems: usize,
    section: String,
    /// The checks so far, if they are kept for JSON and not printed.
    checks: Option<Vec<Value>>,
}

impl Report {
    pub fn start(as_json: bool) -> Result<Self, String> {
        if !as_json {
            output::line(format_args!("hipkern {}", env!("CARGO_PKG_VERSION")))?;
        }
        Ok(Self { checks: as_json.then(Vec::new), ..Self::default() })
    }

    pub fn section(&mut self, title: &str) -> Result<(), String> {
        self.section = title.to_lowercase();
        match self.checks {
            Some(_) => Ok(()),
            None => output::line(format_args!("\n{}", Style::Bold.paint(title))),
        }
    }

    pub fn say(&mut self, verdict: Verdict, subject: &str, text: impl ToString) -> Result<(), String> {
        self.say_with(verdict, subject, text, None)
    }

    /// Also says where the subject was taken from.
    pub(super) fn say_with(
        &mut self,
        verdict: Verdict,
        subject: &str,
        text: impl ToString,
        choice: Option<Choice>,
    ) -> Result<(), String> {
        let (label, style) = match verdict {
            Verdict::Fine => ("ok", Style::Green),
            Verdict::Absent => ("absent", Style::Yellow),
            Verdict::Broken => ("FAILED", Style::Red),
        };
        self.problems += usize::from(verdict == Verdict::Broken);
        let mut text = text.to_string();
        if let Some(checks) = &mut self.checks {
            checks.push(json!({
                "section": self.section,
                "subject": subject,
                "verdict": label.to_lowercase(),
                "text": text,
                "installations": choice.as_ref().map(Choice::json),
            }));
            return Ok(());
        }
        text.extend(choice.map(|choice| format!("\n{choice}")));
        let text = text.replace('\n', &format!("\n{:20}", ""));
        output::line(format_args!("  {}  {subject:<9} {text}", style.paint(format!("{label:<6}"))))
    }

    pub fn finish(self, is_ok: bool, summary: &str) -> Result<(), String> {
        let Some(checks) = self.checks else { return output::line(format_args!("\n{summary}")) };
        let all = json!({
            "version": VERSION,
            "hipkern": env!("CARGO_PKG_VERSION"),
            "ok": is_ok,
            "summary": summary,
            "checks": checks,
        });
        output::line(format_args!("{all:#}"))
    }
}
