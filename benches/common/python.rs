//! The process that runs Triton and PyTorch.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

pub struct Python {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
    /// The versions of the peers.
    pub versions: String,
    /// Triton reads its kernels' text from a file.
    _script: tempfile::NamedTempFile,
}

impl Python {
    /// Runs `text`. Gives `None` if `python3` is not there, or lacks either package.
    pub fn start(text: &str) -> Option<Self> {
        let mut script = tempfile::NamedTempFile::with_suffix(".py").ok()?;
        script.write_all([include_str!("numbers.py"), text].concat().as_bytes()).ok()?;
        let mut command = Command::new("python3");
        let mut child = command.arg(script.path()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
        let mut answers = BufReader::new(child.stdout.take()?).lines();
        let versions = answers.next()?.ok()?;
        Some(Self { child, answers, versions, _script: script })
    }

    /// The seconds of one run, and samples of its result.
    pub fn ask(&mut self, request: &str) -> (f64, Vec<f64>) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{request}").unwrap();
        let answer = self.answers.next().expect("Python has ended").unwrap();
        let mut numbers = answer.split(' ').map(|number| number.parse().unwrap());
        (numbers.next().unwrap(), numbers.collect())
    }
}
