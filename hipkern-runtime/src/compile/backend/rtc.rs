//! hipRTC and NVRTC, whose functions differ only in their prefix.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use libloading::Library;

use super::c_string;
use crate::compile::job::{Job, Outcome, Status, Task};
use crate::locate::symbol;
use crate::wire::Bytes;

type Handle = *mut c_void;
type Text = *const c_char;

struct RtcProgram {
    library: &'static Library,
    prefix: &'static str,
    handle: Handle,
}

pub(super) fn compile(library: &'static Library, job: &Job, arguments: &[String]) -> Result<Outcome, String> {
    let (prefix, output) = match job.task {
        Task::Cuda => ("nvrtc", "CUBIN"),
        Task::Ptx => ("nvrtc", "PTX"),
        Task::HipFrontEnd => ("hiprtc", "Bitcode"),
        _ => ("hiprtc", "Code"),
    };
    let mut program = RtcProgram { library, prefix, handle: null_mut() };
    let source = c_string(&job.source)?;
    let names = job.names.iter().map(|name| c_string(&format!("&{name}"))).collect::<Result<Vec<_>, _>>()?;
    let arguments = if prefix == "nvrtc" { program.for_this_nvrtc(arguments)? } else { arguments.to_vec() };
    let arguments = arguments.iter().map(|argument| c_string(argument)).collect::<Result<Vec<_>, _>>()?;
    let pointers: Vec<Text> = arguments.iter().map(|argument| argument.as_ptr()).collect();

    // SAFETY: the types are those of hiprtc.h and nvrtc.h. Every string ends in a NUL and outlives
    // the program, and a lowered name is copied while the program that owns it lives.
    unsafe {
        type Create = unsafe extern "C" fn(*mut Handle, Text, Text, c_int, *const Text, *const Text) -> c_int;
        let create: Create = program.function("CreateProgram")?;
        let code = create(&mut program.handle, source.as_ptr(), c"hipkern-unit".as_ptr(), 0, null(), null());
        program.check("CreateProgram", code)?;

        let add: unsafe extern "C" fn(Handle, Text) -> c_int = program.function("AddNameExpression")?;
        for name in &names {
            program.check("AddNameExpression", add(program.handle, name.as_ptr()))?;
        }

        let compile: unsafe extern "C" fn(Handle, c_int, *const Text) -> c_int = program.function("CompileProgram")?;
        let code = compile(program.handle, pointers.len() as c_int, pointers.as_ptr());
        let log = String::from_utf8_lossy(&program.fetch("ProgramLog")?).into_owned();
        if code != 0 && prefix == "nvrtc" && log.contains("invalid value for --gpu-architecture") {
            return Ok(Outcome::failed(Status::UnknownTarget, program.cuda_targets()?));
        } else if code != 0 {
            return Ok(Outcome::failed(Status::Rejected, log));
        }

        let lowered: unsafe extern "C" fn(Handle, Text, *mut Text) -> c_int = program.function("GetLoweredName")?;
        let mut symbols = Vec::new();
        for name in &names {
            let mut symbol = null();
            let found = lowered(program.handle, name.as_ptr(), &mut symbol) == 0 && !symbol.is_null();
            symbols.push(if found { CStr::from_ptr(symbol).to_string_lossy().into_owned() } else { String::new() });
        }
        Ok(Outcome { status: Status::Done, log, output: Bytes(program.fetch(output)?), symbols })
    }
}

impl RtcProgram {
    /// # Safety
    ///
    /// `F` must be the function's type.
    unsafe fn function<F: Copy>(&self, name: &str) -> Result<F, String> {
        // SAFETY: the caller's duty.
        unsafe { symbol(self.library, &format!("{}{name}", self.prefix)) }
    }

    fn check(&self, name: &str, code: c_int) -> Result<(), String> {
        if code == 0 { Ok(()) } else { Err(format!("{}{name} failed with code {code}", self.prefix)) }
    }

    /// Calls the pair of functions that give the size and the bytes of `what`.
    fn fetch(&self, what: &str) -> Result<Vec<u8>, String> {
        // SAFETY: every such pair has these types. The buffer has the size asked for, and one more
        // byte in case this version ends the text with a NUL that it does not count.
        unsafe {
            let size_of: unsafe extern "C" fn(Handle, *mut usize) -> c_int =
                self.function(&format!("Get{what}Size"))?;
            let get: unsafe extern "C" fn(Handle, *mut u8) -> c_int = self.function(&format!("Get{what}"))?;
            let mut size = 0;
            self.check(what, size_of(self.handle, &mut size))?;
            let mut bytes = vec![0; size + 1];
            if size > 0 {
                self.check(what, get(self.handle, bytes.as_mut_ptr()))?;
            }
            bytes.truncate(size);
            Ok(bytes)
        }
    }

    /// `arguments`, with the ones that only save time as far as this version knows them.
    fn for_this_nvrtc(&self, arguments: &[String]) -> Result<Vec<String>, String> {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: the type is that of nvrtc.h.
        unsafe {
            let version: unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int = self.function("Version")?;
            self.check("Version", version(&mut major, &mut minor))?;
        }
        let known = arguments.iter().filter(|argument| *argument != "--minimal" || (major, minor) >= (12, 4));
        // NVRTC's own cache starts the driver, which takes longer than a small compile.
        Ok(((major, minor) >= (12, 9)).then(|| "--no-cache".to_owned()).into_iter().chain(known.cloned()).collect())
    }

    fn cuda_targets(&self) -> Result<String, String> {
        type Query = unsafe extern "C" fn(*mut c_int) -> c_int;
        // SAFETY: the first call writes one number, and the second that many.
        unsafe {
            let mut count = 0;
            self.check("GetNumSupportedArchs", self.function::<Query>("GetNumSupportedArchs")?(&mut count))?;
            let mut archs = vec![0; count as usize];
            self.check("GetSupportedArchs", self.function::<Query>("GetSupportedArchs")?(archs.as_mut_ptr()))?;
            Ok(archs.iter().map(|arch| format!("sm_{arch} ")).collect())
        }
    }
}

impl Drop for RtcProgram {
    fn drop(&mut self) {
        // SAFETY: the type is the headers', and the handle is not used again.
        unsafe {
            let destroy = self.function::<unsafe extern "C" fn(*mut Handle) -> c_int>("DestroyProgram");
            if let (Ok(destroy), false) = (destroy, self.handle.is_null()) {
                destroy(&mut self.handle);
            }
        }
    }
}
