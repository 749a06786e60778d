//! The checker: each kind of fault, in a faulty kernel and in its mended form.

#![allow(
    clippy::undocumented_unsafe_blocks,
    clippy::missing_safety_doc,
    reason = "the checker stops each stray access"
)]

mod barriers;
mod bounds;
mod races;
mod rust;
#[path = "../support/mod.rs"]
mod support;

use hipkern::{ErrorKind, Fault, Settings, Stream};
use support::{Child, Need, Outcome};

fn on_cpu(id: &str) -> bool {
    id.starts_with("cpu")
}

/// The fault that the next wait reports, which must say `words` and be at the line of `source` that has `marker`.
#[track_caller]
fn fault(stream: &Stream, source: &str, marker: &str, words: &[&str]) -> Fault {
    let error = support::fails(stream.synchronize(), ErrorKind::Fault, words);
    let fault = error.fault().unwrap().clone();
    assert_eq!(fault.location.as_ref().map(|at| at.line), Some(line_of(source, marker)), "{error}");
    assert!(fault.location.as_ref().is_some_and(|at| at.file.starts_with("tests/check/")), "{error}");
    fault
}

fn line_of(source: &str, marker: &str) -> u32 {
    source.lines().position(|line| line.contains(marker)).unwrap() as u32 + 1
}

/// The variable alone turns the checker on, and without it a wrong kernel still ends.
fn only_the_variable_turns_it_on() -> Outcome {
    assert_eq!(Child::new("diverge").without("HIPKERN_CHECK").run(), "ended\n");
    support::says(&Child::new("diverge").env("HIPKERN_CHECK", "1").run(), &["divergent barrier"]);
    support::says(&Child::new("diverge").env("HIPKERN_CHECK", "maybe").run(), &["HIPKERN_CHECK is `maybe`"]);
    Ok(())
}

/// The compilers differ in what they instrument, and in how they mark lines.
fn with_clang(clang: &str) -> Outcome {
    let mut command = std::process::Command::new(std::env::current_exe()?);
    let output = command.args(["--skip", "main::"]).env("CXX", clang).env("HIPKERN_DEVICE", "cpu").output()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    Ok(())
}

fn main() {
    support::main(&[("diverge", barriers::diverge)], || {
        let mut settings = Settings::current().unwrap();
        settings.check = true;
        settings.apply();
        let runs = |name: &&str| std::process::Command::new(name).arg("--version").output().is_ok();
        let clang = ["clang++", "clang++-15"].into_iter().find(runs);
        let own = [
            support::trial(Need::Cxx, "main::only_the_variable_turns_it_on", only_the_variable_turns_it_on),
            support::trial_if(clang.is_some(), "main::with_clang", move || with_clang(clang.unwrap_or_default())),
        ];
        own.into_iter()
            .chain(races::tests())
            .chain(bounds::tests())
            .chain(barriers::tests())
            .chain(rust::tests())
            .collect()
    });
}
