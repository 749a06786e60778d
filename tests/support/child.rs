//! Runs a part of a test in a process of its own, with its own environment and its own output.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use super::Outcome;

/// A name, and a function that a [`Child`] can run.
pub type Scenario = (&'static str, fn() -> Outcome);

const VARIABLE: &str = "HIPKERN_TEST_SCENARIO";

pub struct Child(pub Command);

impl Child {
    pub fn new(scenario: &str) -> Self {
        Self::of(&std::env::current_exe().unwrap(), scenario)
    }

    /// In a copy of this test program.
    pub fn of(program: &Path, scenario: &str) -> Self {
        let mut command = Command::new(program);
        command.env(VARIABLE, scenario).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self(command)
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.0.env_remove(name);
        self
    }

    pub fn spawn(mut self) -> std::process::Child {
        self.0.spawn().unwrap()
    }

    /// What it printed. It must succeed, and print nothing on standard error.
    #[track_caller]
    pub fn run(self) -> String {
        Self::finish(self.spawn())
    }

    /// As [`run`](Self::run), for one that was spawned.
    #[track_caller]
    pub fn finish(child: std::process::Child) -> String {
        let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
        let (stdout, stderr) = (String::from_utf8_lossy(&stdout), String::from_utf8_lossy(&stderr));
        assert!(status.success() && stderr.is_empty(), "{status}\nstdout: {stdout}\nstderr: {stderr}");
        stdout.into_owned()
    }
}

pub(super) fn run_if_asked(scenarios: &[Scenario]) {
    if let Ok(wanted) = std::env::var(VARIABLE) {
        let (_, scenario) = scenarios.iter().find(|(name, _)| *name == wanted).expect("no such scenario");
        scenario().unwrap();
        std::process::exit(0);
    }
}

/// Waits until `done`, which must come about.
#[track_caller]
pub fn eventually(done: impl Fn() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The memory that this process occupies.
pub fn resident_bytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse::<usize>().unwrap() << 10
}

/// Prints the library's messages that hold `words`, from now on.
pub fn print_log(words: &'static str) {
    struct Printer(&'static str);
    impl log::Log for Printer {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }

        fn log(&self, record: &log::Record) {
            if record.args().to_string().contains(self.0) {
                println!("{}", record.args());
            }
        }

        fn flush(&self) {}
    }
    log::set_logger(Box::leak(Box::new(Printer(words)))).unwrap();
    log::set_max_level(log::LevelFilter::Debug);
}
