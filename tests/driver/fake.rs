//! Builds the fake drivers, and controls them.

use std::ffi::{CStr, c_char};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use hipkern::Device;

use crate::support::{Child, Need};

/// Which driver is faked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Rocm5,
    Rocm6,
    Cuda,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Rocm5, Self::Rocm6, Self::Cuda];

    /// The compiler and the target for its second device.
    pub fn compiler(self) -> (Need, &'static str) {
        if self == Self::Cuda { (Need::Nvrtc, "sm_90") } else { (Need::Hiprtc, "gfx1030") }
    }

    /// The code of `k.hip` for that device, if it was compiled elsewhere.
    pub fn prebuilt_code(self) -> Option<Vec<u8>> {
        std::fs::read(prebuilt()?.join(format!("{}.hsaco", self.compiler().1))).ok()
    }

    /// A process that finds this fake in place of the real driver.
    pub fn child(self, scenario: &str) -> Child {
        let library = self.library();
        let child = Child::new(scenario).env("FAKE", library).env("FAKE_KIND", (self as usize).to_string());
        let folder = library.parent().unwrap();
        match self {
            Self::Cuda => child.env("LD_LIBRARY_PATH", folder),
            _ => child.env("ROCM_PATH", folder.parent().unwrap()),
        }
    }

    pub fn library(self) -> &'static PathBuf {
        static BUILT: [OnceLock<PathBuf>; 3] = [const { OnceLock::new() }; 3];
        let (source, on_linux, on_windows, define) = match self {
            Self::Rocm5 => ("fake_hip.cpp", "libamdhip64.so", "amdhip64.dll", "-DROCM=5"),
            Self::Rocm6 => ("fake_hip.cpp", "libamdhip64.so", "amdhip64_6.dll", "-DROCM=6"),
            Self::Cuda => ("fake_cuda.cpp", "libcuda.so.1", "nvcuda.dll", "-DCUDA"),
        };
        let name = if cfg!(windows) { on_windows } else { on_linux };
        BUILT[self as usize].get_or_init(|| build(&format!("{self:?}"), source, name, define))
    }
}

/// On Windows, the folder in which scripts/wine has built the fakes, and `k.hip` for their AMD device.
pub fn prebuilt() -> Option<PathBuf> {
    std::path::absolute(std::env::var_os("HIPKERN_TEST_FAKES").filter(|_| cfg!(windows))?).ok()
}

pub fn can_be_had() -> bool {
    prebuilt().is_some() || Need::Cxx.is_met()
}

/// The library `name`, in an installation of its own.
pub fn build(installation: &str, source: &str, name: &str, flag: &str) -> PathBuf {
    if let Some(folder) = prebuilt() {
        return folder.join(installation).join("bin").join(name);
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fake-{installation}/lib"));
    std::fs::create_dir_all(&folder).unwrap();
    let mut compiler = Command::new("c++");
    compiler.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/driver"));
    compiler.args(["-shared", "-fPIC", flag, source, "-o"]).arg(folder.join(name));
    assert!(compiler.status().unwrap().success());
    folder.join(name)
}

pub struct Fake {
    pub kind: Kind,
    library: libloading::Library,
}

impl Fake {
    /// The fake of a process that [`Kind::child`] made.
    pub fn open() -> Self {
        let kind = Kind::ALL[std::env::var("FAKE_KIND").unwrap().parse::<usize>().unwrap()];
        let path = std::env::var("FAKE").unwrap();
        #[cfg(unix)]
        let library = unsafe { libloading::Library::new(path) };
        #[cfg(windows)]
        let library = unsafe {
            use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
            Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH).map(Into::into)
        };
        Self { kind, library: library.unwrap() }
    }

    pub fn id(&self, index: usize) -> String {
        format!("{}:{index}", if self.kind == Kind::Cuda { "nvidia" } else { "amd" })
    }

    pub fn device(&self, index: usize) -> hipkern::Result<Device> {
        Device::open(&self.id(index))
    }

    /// The calls since the last time, with `!` before one that failed. The call with the index
    /// `failing`, counted from now, will fail.
    pub fn calls(&self, failing: Option<usize>) -> Vec<String> {
        let calls = unsafe { self.library.get::<extern "C" fn(i64) -> *const c_char>("fake_calls") }.unwrap();
        let text = unsafe { CStr::from_ptr(calls(failing.map_or(-1, |index| index as i64))) };
        text.to_str().unwrap().split_whitespace().map(String::from).collect()
    }

    /// The names of all its functions.
    pub fn functions(&self) -> impl Iterator<Item = &'static str> {
        let source = if self.kind == Kind::Cuda { include_str!("fake_cuda.cpp") } else { include_str!("fake_hip.cpp") };
        source.lines().filter_map(|line| Some(line.strip_prefix("CALL(")?.split_once(',')?.0))
    }

    fn call<T>(&self, name: &str) -> T {
        unsafe { self.library.get::<extern "C" fn() -> T>(name) }.unwrap()()
    }

    /// The number of handles and allocations that have not been released.
    pub fn live(&self) -> usize {
        self.call("fake_live")
    }

    /// Makes a device current on this thread, without a call that is noted.
    pub fn choose_device(&self, index: i32) {
        unsafe { self.library.get::<extern "C" fn(i32)>("fake_choose_device") }.unwrap()(index)
    }

    pub fn last_error(&self) -> i32 {
        self.call("hipPeekAtLastError")
    }

    pub fn current_device(&self) -> i32 {
        self.call("fake_current")
    }

    pub fn stop_capturing_launches(&self) {
        self.call("fake_stop_capturing_launches")
    }
}
