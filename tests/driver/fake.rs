//! Builds the fake HIP runtime, and controls it.

use std::ffi::{CStr, c_char};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// A folder for `ROCM_PATH` that holds the fake of that major version.
pub fn install(version: usize) -> PathBuf {
    static BUILT: [OnceLock<PathBuf>; 7] = [const { OnceLock::new() }; 7];
    let build = || {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fake-rocm-{version}"));
        std::fs::create_dir_all(root.join("lib")).unwrap();
        let mut compiler = Command::new("c++");
        compiler.args([
            "-shared",
            "-fPIC",
            &format!("-DROCM={version}"),
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/driver/fake_hip.cpp"),
            "-o",
        ]);
        assert!(compiler.arg(root.join("lib/libamdhip64.so")).status().unwrap().success());
        root
    };
    BUILT[version].get_or_init(build).clone()
}

pub struct Fake(libloading::Library);

impl Fake {
    pub fn open() -> Self {
        Self(unsafe { libloading::Library::new(std::env::var("ROCM_PATH").unwrap() + "/lib/libamdhip64.so") }.unwrap())
    }

    /// The calls since the last time, with `!` before one that failed. The call with the index
    /// `failing`, counted from now, will fail.
    pub fn calls(&self, failing: Option<usize>) -> Vec<String> {
        let calls = unsafe { self.0.get::<extern "C" fn(i64) -> *const c_char>("fake_calls") }.unwrap();
        let text = unsafe { CStr::from_ptr(calls(failing.map_or(-1, |index| index as i64))) };
        text.to_str().unwrap().split_whitespace().map(String::from).collect()
    }

    /// The number of handles and allocations that have not been released.
    pub fn live(&self) -> usize {
        unsafe { self.0.get::<extern "C" fn() -> usize>("fake_live") }.unwrap()()
    }

    pub fn reset_device(&self) {
        unsafe { self.0.get::<extern "C" fn(i32) -> i32>("hipSetDevice") }.unwrap()(0);
        self.calls(None);
    }

    pub fn current_device(&self) -> i32 {
        unsafe { self.0.get::<extern "C" fn() -> i32>("fake_current") }.unwrap()()
    }
}
