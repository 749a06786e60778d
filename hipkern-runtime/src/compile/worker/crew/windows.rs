//! Workers on Windows. Jobs come through standard input, and replies go through a pipe that the parent puts
//! into the worker once it runs: what a compiler prints must not reach that pipe.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, ptr, thread};

use windows_sys::Win32::Foundation::{
    CloseHandle, DUPLICATE_SAME_ACCESS, DuplicateHandle, STATUS_ACCESS_VIOLATION, STATUS_ILLEGAL_INSTRUCTION,
    STATUS_STACK_BUFFER_OVERRUN, STATUS_STACK_OVERFLOW,
};
use windows_sys::Win32::System::Diagnostics::Debug::{
    EXCEPTION_EXECUTE_HANDLER, EXCEPTION_POINTERS, SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
    SetUnhandledExceptionFilter,
};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, GetModuleHandleExW,
    GetModuleHandleW,
};
use windows_sys::Win32::System::Threading::{DETACHED_PROCESS, GetCurrentProcess, TerminateProcess};

use super::child::{self, OUTPUT};
use crate::compile::job::{Job, Outcome};
use crate::compile::toolchain::stamp;

/// The C runtime calls these in the order of their sections' names, and a program's own constructors are in `XCU`.
/// For an executable it does so outside the loader's lock, so the hook may start threads and load DLLs.
#[used]
#[unsafe(link_section = ".CRT$XCT")]
static HOOK: extern "C" fn() = hook;

/// The executable and its [`stamp`] at the start, if the hook is in it and has run.
static EXECUTABLE: OnceLock<(PathBuf, String)> = OnceLock::new();

extern "C" fn hook() {
    let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    let mut ours = ptr::null_mut();
    // SAFETY: with that flag, nothing is read at the address. No name stands for the executable.
    let is_in_executable = unsafe {
        GetModuleHandleExW(flags, (&raw const HOOK).cast(), &mut ours) != 0 && ours == GetModuleHandleW(ptr::null())
    };
    if is_in_executable && let Ok(path) = env::current_exe() {
        EXECUTABLE.get_or_init(|| (path.clone(), stamp(&path)));
        child::serve_if_asked();
    }
}

/// In a process that was started as a worker: whether that was for this copy of hipkern.
pub fn is_meant() -> bool {
    can_start()
}

/// Whether starting the executable runs the hook.
///
/// It does not if hipkern is in a DLL. If the file has been replaced, as by an update, it is another program.
pub fn can_start() -> bool {
    EXECUTABLE.get().is_some_and(|(path, first)| stamp(path) == *first)
}

/// In a worker: where its jobs come from, and where its replies go.
pub fn connect() -> io::Result<(File, File)> {
    /// This answer ends the process, with the exception's code as its status.
    extern "system" fn on_crash(_: *const EXCEPTION_POINTERS) -> i32 {
        EXCEPTION_EXECUTE_HANDLER
    }
    // SAFETY: neither has preconditions. A crash is reported to the parent, and needs no dialog and no debugger.
    unsafe {
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
        SetUnhandledExceptionFilter(Some(on_crash));
    }
    let mut jobs = File::from(io::stdin().as_handle().try_clone_to_owned()?);
    let mut handle = [0; size_of::<usize>()];
    jobs.read_exact(&mut handle)?;
    // SAFETY: the parent made this handle here, and nothing else knows of it.
    Ok((jobs, unsafe { File::from_raw_handle(ptr::without_provenance_mut(usize::from_le_bytes(handle))) }))
}

/// In a worker: removes its folder, and ends it without running the DLLs' destructors.
pub fn end(folder: &Path) -> ! {
    // Only a process in its own folder was started by a crew. A folder that is in use cannot be removed.
    if folder.join(OUTPUT).is_file() && env::set_current_dir(folder.join("..")).is_ok() {
        for handle in [io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
            // SAFETY: the process ends here, and a write in the meantime only fails.
            unsafe { CloseHandle(handle) };
        }
        child::remove(folder);
    }
    // SAFETY: neither call has preconditions.
    unsafe { TerminateProcess(GetCurrentProcess(), 1) };
    std::process::abort()
}

/// Starts this executable again, with no console: so it has no window, and Ctrl+C does not reach it.
pub fn command(folder: &Path) -> io::Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.env("TMP", folder).env("TEMP", folder).creation_flags(DETACHED_PROCESS);
    Ok(command)
}

/// The parent's end.
pub struct Link {
    pub child: Child,
    jobs: PipeWriter,
    replies: PipeReader,
}

impl Link {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let (input, mut jobs) = io::pipe()?;
        let (replies, output) = io::pipe()?;
        // If what follows fails, the worker sees its input close, and ends.
        let child = command.stdin(input).spawn()?;
        let mut theirs = ptr::null_mut();
        // SAFETY: the handles are live, and the new one is only ever a number in this process.
        let copied = unsafe {
            let [pipe, worker] = [output.as_raw_handle(), child.as_raw_handle()];
            DuplicateHandle(GetCurrentProcess(), pipe, worker, &mut theirs, 0, 0, DUPLICATE_SAME_ACCESS)
        };
        if copied == 0 {
            return Err(io::Error::last_os_error());
        }
        jobs.write_all(&theirs.addr().to_le_bytes())?;
        Ok(Self { child, jobs, replies })
    }

    /// A pipe has no time limit, so a thread ends the worker when the time is up, which breaks both pipes.
    pub fn exchange(&mut self, job: &Job, limit: Duration) -> io::Result<Outcome> {
        let Self { child: worker, jobs, replies } = self;
        let (running, ended) = mpsc::channel::<()>();
        let watch = move || {
            let is_late = ended.recv_timeout(limit) == Err(RecvTimeoutError::Timeout);
            if is_late {
                _ = worker.kill();
            }
            is_late
        };
        thread::scope(|scope| {
            let watch = thread::Builder::new().name("hipkern-timer".into()).spawn_scoped(scope, watch)?;
            let outcome = child::send(jobs, job).and_then(|()| child::receive(replies));
            drop(running);
            if watch.join().unwrap_or(true) { Err(io::ErrorKind::TimedOut.into()) } else { outcome }
        })
    }

    pub fn kill(&mut self) {
        _ = self.child.kill();
    }
}

pub fn describe(status: ExitStatus) -> String {
    let meaning = match status.code() {
        Some(STATUS_ACCESS_VIOLATION) => ", an access violation",
        Some(STATUS_STACK_OVERFLOW) => ", a stack overflow",
        Some(STATUS_ILLEGAL_INSTRUCTION) => ", an illegal instruction",
        // Microsoft's `abort` ends a process with this one.
        Some(STATUS_STACK_BUFFER_OVERRUN) => ", an abort",
        _ => "",
    };
    format!("{status}{meaning}")
}
