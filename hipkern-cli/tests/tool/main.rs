//! The `hipkern` tool, run as a user runs it.

#![allow(clippy::missing_safety_doc, dead_code, reason = "the kernel is never launched")]

mod bind;
mod code;
mod machine;
mod self_test;
#[path = "../../../tests/support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A folder in which the tool runs.
struct Place(tempfile::TempDir);

/// The status, standard output and standard error of a run.
type Ran = (i32, String, String);

impl Place {
    fn with(files: &[(&str, &str)]) -> Self {
        let place = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            std::fs::create_dir_all(place.path(name).parent().unwrap()).unwrap();
            std::fs::write(place.path(name), text).unwrap();
        }
        place
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn prepare(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("HIPKERN_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command.env_remove("HIPKERN_DEVICE").current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    fn command(&self, words: &str) -> Command {
        let mut command = self.prepare(env!("CARGO_BIN_EXE_hipkern"));
        command.args(words.split(' '));
        command
    }

    fn run(&self, words: &str) -> Ran {
        run(&mut self.command(words))
    }

    /// The output of a run that must succeed in silence.
    #[track_caller]
    fn ok(&self, words: &str) -> String {
        let (status, out, errors) = self.run(words);
        assert!(status == 0 && errors.is_empty(), "{words}: {status}\n{out}{errors}");
        out
    }

    #[track_caller]
    fn fails(&self, words: &str, expected: &[&str]) {
        let (status, out, errors) = self.run(words);
        assert!(matches!(status, 1 | 2), "{words}: {status}\n{out}{errors}");
        support::says(&errors, expected);
    }
}

/// Nothing here is a terminal, so nothing may have colours or redraw a line.
fn run(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!out.contains(['\x1b', '\r']) && !errors.contains(['\x1b', '\r']), "{out:?} {errors:?}");
    (output.status.code().unwrap(), out, errors)
}

fn main() {
    support::main(code::SCENARIOS, || {
        code::tests().chain(bind::tests()).chain(machine::tests()).chain(self_test::tests()).collect()
    });
}
