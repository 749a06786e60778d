//! AMD's code object manager: which targets exist, and the assembler.

use std::ffi::{CStr, c_char, c_int};
use std::ptr::{null, null_mut};

use libloading::Library;

use crate::compile::job::{Assembly, Outcome};
use crate::compile::rtc::c_string;
use crate::locate::symbol;
use crate::target::Target;

/// Each of comgr's handles is a struct of one `uint64_t`, and is passed like one.
type Handle = u64;
type Text = *const c_char;

const TRIPLE: &str = "amdgcn-amd-amdhsa--";
const KIND_SOURCE: c_int = 1;
const KIND_LOG: c_int = 5;
const KIND_EXECUTABLE: c_int = 8;

/// Calls `amd_comgr_$name` with arguments of the stated types, and turns its status into a result.
macro_rules! call {
    ($comgr:expr, $name:literal $(, $argument:expr => $ty:ty)*) => {
        symbol::<unsafe extern "C" fn($($ty),*) -> c_int>($comgr.library, concat!("amd_comgr_", $name)).and_then(
            |function| match function($($argument),*) {
                0 => Ok(()),
                status => Err(format!("amd_comgr_{} failed with status {status}", $name)),
            },
        )
    };
}

pub(super) struct Comgr {
    pub library: &'static Library,
    major: usize,
}

/// A handle, and the name of the function that releases it.
struct Owned(Handle, &'static Library, &'static str);

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: every such function takes the one handle, which is not used again.
        _ = unsafe { symbol::<unsafe extern "C" fn(Handle) -> c_int>(self.1, self.2).map(|release| release(self.0)) };
    }
}

impl Comgr {
    pub fn new(library: &'static Library) -> Result<Self, String> {
        let (mut major, mut minor) = (0, 0);
        type Version = unsafe extern "C" fn(*mut usize, *mut usize);
        // SAFETY: the type is amd_comgr.h's.
        unsafe { symbol::<Version>(library, "amd_comgr_get_version")?(&mut major, &mut minor) };
        Ok(Self { library, major })
    }

    /// Whether `target` is valid. hipRTC crashes on one that is not.
    pub fn knows(&self, target: &Target) -> bool {
        self.action_info(target, &[]).is_ok()
    }

    pub fn processors(&self) -> Vec<String> {
        let name = |index| {
            let mut name = null();
            // SAFETY: the types are amd_comgr.h's, and on success `name` is a static C string.
            unsafe {
                call!(self, "get_isa_name", index => usize, &mut name => *mut Text).ok()?;
                Some(CStr::from_ptr(name).to_string_lossy().into_owned())
            }
        };
        (0..).map_while(name).filter_map(|id| Some(id.parse::<Target>().ok()?.processor().to_owned())).collect()
    }

    pub fn assemble(&self, target: &Target, assembly: &Assembly) -> Result<Outcome, String> {
        // Version 3 dropped two actions that came before these.
        let (link, assemble) = if self.major >= 3 { (7, 8) } else { (9, 10) };
        let (mut data, mut log) =
            (self.input(KIND_SOURCE, "hipkern-source.s", assembly.source.as_bytes())?, String::new());
        for (action, arguments) in [(assemble, &assembly.arguments[..]), (link, &[])] {
            let (info, output) = (self.action_info(target, arguments)?, self.data_set()?);
            // SAFETY: the types are amd_comgr.h's, and the handles are live.
            let done = unsafe {
                call!(self, "do_action", action => c_int, info.0 => Handle, data.0 => Handle, output.0 => Handle)
            };
            log += &String::from_utf8_lossy(&self.output(&output, KIND_LOG).unwrap_or_default());
            if done.is_err() {
                return Ok(Outcome::Rejected(log));
            }
            data = output;
        }
        Ok(Outcome::done(self.output(&data, KIND_EXECUTABLE)?, log))
    }

    fn action_info(&self, target: &Target, arguments: &[String]) -> Result<Owned, String> {
        let isa = c_string(&format!("{TRIPLE}{target}"))?;
        let arguments = arguments.iter().map(|argument| c_string(argument)).collect::<Result<Vec<_>, _>>()?;
        let list: Vec<Text> = arguments.iter().map(|argument| argument.as_ptr()).collect();
        let mut handle = 0;
        // SAFETY: the types are amd_comgr.h's, and comgr copies the strings.
        unsafe {
            call!(self, "create_action_info", &mut handle => *mut Handle)?;
            let info = Owned(handle, self.library, "amd_comgr_destroy_action_info");
            call!(self, "action_info_set_isa_name", handle => Handle, isa.as_ptr() => Text)?;
            call!(self, "action_info_set_option_list", handle => Handle, list.as_ptr() => *const Text, list.len() => usize)?;
            call!(self, "action_info_set_logging", handle => Handle, true => bool)?;
            Ok(info)
        }
    }

    fn data_set(&self) -> Result<Owned, String> {
        let mut handle = 0;
        // SAFETY: the types are amd_comgr.h's.
        unsafe { call!(self, "create_data_set", &mut handle => *mut Handle)? };
        Ok(Owned(handle, self.library, "amd_comgr_destroy_data_set"))
    }

    /// A data set of one file.
    fn input(&self, kind: c_int, name: &str, bytes: &[u8]) -> Result<Owned, String> {
        let (set, name, mut handle) = (self.data_set()?, c_string(name)?, 0);
        // SAFETY: the types are amd_comgr.h's; comgr copies the bytes, and the set keeps the data.
        unsafe {
            call!(self, "create_data", kind => c_int, &mut handle => *mut Handle)?;
            let _data = Owned(handle, self.library, "amd_comgr_release_data");
            call!(self, "set_data", handle => Handle, bytes.len() => usize, bytes.as_ptr() => *const u8)?;
            call!(self, "set_data_name", handle => Handle, name.as_ptr() => Text)?;
            call!(self, "data_set_add", set.0 => Handle, handle => Handle)?;
        }
        Ok(set)
    }

    /// The bytes of the first file of this kind in `set`.
    fn output(&self, set: &Owned, kind: c_int) -> Result<Vec<u8>, String> {
        let (mut handle, mut size) = (0, 0);
        // SAFETY: the types are amd_comgr.h's, and the buffer has the size that the first call gave.
        unsafe {
            call!(self, "action_data_get_data", set.0 => Handle, kind => c_int, 0 => usize, &mut handle => *mut Handle)?;
            let _data = Owned(handle, self.library, "amd_comgr_release_data");
            call!(self, "get_data", handle => Handle, &mut size => *mut usize, null_mut() => *mut u8)?;
            let mut bytes = vec![0; size];
            call!(self, "get_data", handle => Handle, &mut size => *mut usize, bytes.as_mut_ptr() => *mut u8)?;
            Ok(bytes)
        }
    }
}
