//! The harness of the test programs.
//!
//! A test that lacks its device or compiler shows as ignored. `HIPKERN_TEST_REQUIRE`, a list of
//! the names in [`Need`], makes it fail instead. `HIPKERN_DEVICE` limits device tests to one device.

#![allow(dead_code, unused_imports, unused_macros, reason = "each test program uses a part")]

mod child;
mod data;

use std::path::Path;
use std::sync::OnceLock;

pub use child::{Child, Scenario, eventually, print_log, resident_bytes};
pub use data::{POISON, SIZES, floats, integers, rng, scaled};
use hipkern::{Device, Error, ErrorKind, Program, Settings, Stream, Target};
pub use libtest_mimic::Trial;

pub type Outcome = Result<(), Box<dyn std::error::Error>>;

/// The variable that names the temporary folder.
pub const TEMPORARY: &str = if cfg!(windows) { "TMP" } else { "TMPDIR" };

/// Something that a machine may lack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    Nothing,
    Hiprtc,
    Nvrtc,
    /// The host's C++ compiler.
    Cxx,
}

impl Need {
    pub fn is_met(self) -> bool {
        static MET: [OnceLock<bool>; 4] = [const { OnceLock::new() }; 4];
        let probe = |id| !matches!(Program::new("probe", "").compile(&target(id)), Err(error) if error.kind() == ErrorKind::NoCompiler);
        *MET[self as usize].get_or_init(|| match self {
            _ if is_required(&format!("{self:?}")) => true,
            Self::Nothing => true,
            Self::Hiprtc => probe("gfx90a"),
            Self::Nvrtc => probe("sm_90"),
            Self::Cxx => probe("cpu"),
        })
    }
}

/// The compiler for a test that any will do for, and its target. Windows has none for the CPU.
pub const ANY: (Need, &str) = if cfg!(windows) { (Need::Nvrtc, "sm_90") } else { (Need::Cxx, "cpu") };
/// The same among the compilers that are libraries.
pub const LIBRARY: (Need, &str) = if cfg!(windows) { ANY } else { (Need::Hiprtc, "gfx90a") };

pub fn is_required(name: &str) -> bool {
    std::env::var("HIPKERN_TEST_REQUIRE").is_ok_and(|list| list.split(',').any(|item| item.eq_ignore_ascii_case(name)))
}

pub fn target(id: &str) -> Target {
    id.parse().unwrap()
}

/// Whether there is a compiler that knows `arch`. ROCm 5.2 ends at gfx1036.
pub fn knows(arch: &str) -> bool {
    let need = if arch.starts_with("sm_") { Need::Nvrtc } else { Need::Hiprtc };
    need.is_met()
        && !Program::new("probe", "").compile(&target(arch)).is_err_and(|error| error.kind() == ErrorKind::NoCompiler)
}

/// A test that is ignored unless `runnable`.
pub fn trial_if(runnable: bool, name: impl Into<String>, test: impl FnOnce() -> Outcome + Send + 'static) -> Trial {
    Trial::test(name, move || Ok(test()?)).with_ignored_flag(!runnable)
}

pub fn trial(need: Need, name: impl Into<String>, test: impl FnOnce() -> Outcome + Send + 'static) -> Trial {
    trial_if(need.is_met(), name, test)
}

/// The devices to test on, and whether this machine has each.
pub fn devices() -> Vec<(String, bool)> {
    if let Ok(id) = std::env::var("HIPKERN_DEVICE") {
        return vec![(id, true)];
    }
    let has = |id: &str| if id.starts_with("cpu") { Need::Cxx.is_met() } else { Device::open(id).is_ok() };
    ["cpu", "cpu:wave64", "amd:0", "nvidia:0"].map(|id| (id.to_owned(), has(id))).into()
}

/// One test for each device that `suits`, with a stream of its own.
pub fn on_devices(name: &str, suits: fn(&str) -> bool, test: fn(&Stream) -> Outcome) -> Vec<Trial> {
    let one = |(id, present): (String, bool)| {
        trial_if(present, format!("{name} [{id}]"), move || test(&Device::open(&id)?.stream()?))
    };
    devices().into_iter().filter(|(id, _)| suits(id)).map(one).collect()
}

/// One test for each vendor's compiler.
pub fn on_compilers(name: &str, test: fn(&Target) -> Outcome) -> Vec<Trial> {
    let one = |(need, id)| trial(need, format!("{name} [{id}]"), move || test(&target(id)));
    [(Need::Hiprtc, "gfx90a"), (Need::Nvrtc, "sm_90"), (Need::Cxx, "cpu")].map(one).into()
}

/// The name of a test function, with its module.
macro_rules! name {
    ($test:ident) => {
        &format!("{}::{}", module_path!().rsplit("::").next().unwrap(), stringify!($test))
    };
}

/// Tests of the form `fn(&Stream) -> Outcome`, for every device or for those whose id suits.
macro_rules! device_tests {
    ($suits:expr => $($test:ident),+ $(,)?) => {
        [$($crate::support::on_devices($crate::support::name!($test), $suits, $test)),+].into_iter().flatten()
    };
    ($($test:ident),+ $(,)?) => { $crate::support::device_tests!(|_| true => $($test),+) };
}

/// Tests of the form `fn(&Target) -> Outcome`, for each vendor's compiler.
macro_rules! compiler_tests {
    ($($test:ident),+ $(,)?) => {
        [$($crate::support::on_compilers($crate::support::name!($test), $test)),+].into_iter().flatten()
    };
}

/// Tests of the form `fn() -> Outcome`, that need one thing: a variant's name, or any [`Need`] before `=>`.
macro_rules! tests {
    ($need:ident: $($test:ident),+ $(,)?) => { $crate::support::tests!($crate::support::Need::$need => $($test),+) };
    ($need:expr => $($test:ident),+ $(,)?) => {
        [$($crate::support::trial($need, $crate::support::name!($test), $test)),+].into_iter()
    };
}
pub(crate) use {compiler_tests, device_tests, name, tests};

/// Runs the tests, or in a [`Child`] one of the scenarios.
pub fn main(scenarios: &[Scenario], tests: impl FnOnce() -> Vec<Trial>) {
    // The user's own cache is left alone.
    if let (None, Ok(mut settings)) = (std::env::var_os("HIPKERN_CACHE_DIR"), Settings::current()) {
        settings.cache_dir = Some(Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        settings.apply();
    }
    child::run_if_asked(scenarios);
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), tests()).exit()
}

/// The error of `result`, which must be of `kind` and say all of `words`.
#[track_caller]
pub fn fails<T>(result: hipkern::Result<T>, kind: ErrorKind, words: &[&str]) -> Error {
    let Err(error) = result else { panic!("expected an error of kind {kind:?} that says {words:?}") };
    assert_eq!(error.kind(), kind, "{error}");
    says(&error.to_string(), words);
    error
}

#[track_caller]
pub fn says(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "expected {word:?} in:\n{text}");
    }
}

/// What a kernel left in `buffer`, whose fault has been reported.
pub fn remains<T: hipkern::Plain>(stream: &Stream, buffer: &mut hipkern::Buffer<T>) -> hipkern::Result<Vec<T>> {
    buffer.as_mut_ptr_on(stream)?;
    buffer.to_vec()
}
