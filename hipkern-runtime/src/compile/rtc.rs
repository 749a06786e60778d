//! hipRTC and NVRTC, whose functions differ only in their prefix.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};

use libloading::Library;

use super::job::{Job, Outcome, Output, Unit};
use crate::error::error;
use crate::locate::{self, symbol};
use crate::runtime::Part;
use crate::sync::Memo;
use crate::wire::Bytes;

type Handle = *mut c_void;
type Text = *const c_char;

/// The compilers' libraries that are loaded, by their paths.
#[derive(Default)]
struct Libraries(Memo<String, &'static Library>);

impl Part for Libraries {}

/// Loads the job's helper and then its compiler, and gives the compiler and the helper.
pub(super) fn load(job: &Job) -> Result<(&'static Library, Option<&'static Library>), String> {
    let library = |path: &str| {
        // SAFETY: the path names a vendor's compiler, in a folder that the user or the system chose.
        let load = || unsafe { locate::load(Path::new(path)) }.map_err(|why| error!(CompilerFailed, "{why}"));
        Libraries::get().0.get_or_make(path.to_owned(), load).map_err(|error| error.to_string())
    };
    let helper = job.helper.as_deref().map(library).transpose()?;
    Ok((library(&job.compiler)?, helper))
}

pub(super) fn c_string(text: &str) -> Result<CString, String> {
    c_bytes(text)
}

fn c_bytes(text: impl AsRef<[u8]>) -> Result<CString, String> {
    CString::new(text.as_ref()).map_err(|_| "an argument holds a NUL character".to_owned())
}

/// One of the two libraries.
pub(super) struct Rtc {
    pub library: &'static Library,
    pub prefix: &'static str,
}

/// A program of an [`Rtc`], which is destroyed on drop.
struct Created<'a>(&'a Rtc, Handle);

impl Rtc {
    /// Compiles the source of `unit`. `product` is the word after `Get` in the function that gives the result.
    pub fn compile(&self, unit: &Unit, arguments: &[String], product: &str) -> Result<Outcome, String> {
        self.compile_bytes(unit, arguments, product, |log| String::from_utf8_lossy(log).into_owned())
    }

    /// The same where the arguments and the log are not all UTF-8.
    pub fn compile_bytes(
        &self,
        unit: &Unit,
        arguments: &[impl AsRef<[u8]>],
        product: &str,
        decode: impl Fn(&[u8]) -> String,
    ) -> Result<Outcome, String> {
        let source = c_string(&unit.source)?;
        let names = unit.names.iter().map(|name| c_string(&format!("&{name}"))).collect::<Result<Vec<_>, _>>()?;
        let arguments = arguments.iter().map(c_bytes).collect::<Result<Vec<_>, _>>()?;
        let pointers: Vec<Text> = arguments.iter().map(|argument| argument.as_ptr()).collect();
        let mut program = Created(self, null_mut());

        // SAFETY: the types are those of hiprtc.h and nvrtc.h. Every string ends in a NUL and outlives
        // the program, and a lowered name is copied while the program that owns it lives.
        unsafe {
            type Create = unsafe extern "C" fn(*mut Handle, Text, Text, c_int, *const Text, *const Text) -> c_int;
            let create: Create = self.function("CreateProgram")?;
            let code = create(&mut program.1, source.as_ptr(), c"hipkern-unit".as_ptr(), 0, null(), null());
            self.check("CreateProgram", code)?;

            let add: unsafe extern "C" fn(Handle, Text) -> c_int = self.function("AddNameExpression")?;
            for name in &names {
                self.check("AddNameExpression", add(program.1, name.as_ptr()))?;
            }

            let compile: unsafe extern "C" fn(Handle, c_int, *const Text) -> c_int = self.function("CompileProgram")?;
            let code = compile(program.1, pointers.len() as c_int, pointers.as_ptr());
            let log = decode(&program.fetch("ProgramLog")?);
            if code != 0 {
                return Ok(Outcome::Rejected(log));
            }

            let lowered: unsafe extern "C" fn(Handle, Text, *mut Text) -> c_int = self.function("GetLoweredName")?;
            let mut symbols = Vec::new();
            for (name, expression) in unit.names.iter().zip(&names) {
                let mut symbol = null();
                if lowered(program.1, expression.as_ptr(), &mut symbol) == 0 && !symbol.is_null() {
                    symbols.push((name.clone(), CStr::from_ptr(symbol).to_string_lossy().into_owned()));
                }
            }
            Ok(Outcome::Done(Output { bytes: Bytes(program.fetch(product)?), log, symbols, read: None }))
        }
    }

    /// # Safety
    ///
    /// `F` must be the function's type.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F, String> {
        // SAFETY: the caller's duty.
        unsafe { symbol(self.library, &format!("{}{name}", self.prefix)) }
    }

    pub fn check(&self, name: &str, code: c_int) -> Result<(), String> {
        if code == 0 { Ok(()) } else { Err(format!("{}{name} failed with code {code}", self.prefix)) }
    }
}

impl Created<'_> {
    /// Calls the pair of functions that give the size and the bytes of `what`.
    fn fetch(&self, what: &str) -> Result<Vec<u8>, String> {
        let Self(rtc, handle) = *self;
        // SAFETY: every such pair has these types. The buffer has the size asked for, and one more
        // byte in case this version ends the text with a NUL that it does not count.
        unsafe {
            let size_of: unsafe extern "C" fn(Handle, *mut usize) -> c_int = rtc.function(&format!("Get{what}Size"))?;
            let get: unsafe extern "C" fn(Handle, *mut u8) -> c_int = rtc.function(&format!("Get{what}"))?;
            let mut size = 0;
            rtc.check(what, size_of(handle, &mut size))?;
            let mut bytes = vec![0; size + 1];
            if size > 0 {
                rtc.check(what, get(handle, bytes.as_mut_ptr()))?;
            }
            bytes.truncate(size);
            Ok(bytes)
        }
    }
}

impl Drop for Created<'_> {
    fn drop(&mut self) {
        // SAFETY: the type is the headers', and the handle is not used again.
        unsafe {
            let destroy = self.0.function::<unsafe extern "C" fn(*mut Handle) -> c_int>("DestroyProgram");
            if let (Ok(destroy), false) = (destroy, self.1.is_null()) {
                destroy(&mut self.1);
            }
        }
    }
}
