//! Workers on Linux with glibc. Each leads a process group, and has a socket as its standard input.

#[path = "preload.rs"]
mod preload;

use std::ffi::{CStr, c_void};
use std::fs;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use super::child::{self, OUTPUT};
use crate::compile::job::{Job, Outcome};
use crate::compile::worker::in_process;
use crate::runtime::Uninherited;

const EXECUTABLE: &str = "/proc/self/exe";

/// The lowest priority that programs may use, so it runs before their own constructors.
#[used]
#[unsafe(link_section = ".init_array.00101")]
static HOOK: extern "C" fn() = hook;

extern "C" fn hook() {
    if let Some(Home::Library(name)) = home() {
        preload::note(name);
    }
    child::serve_if_asked();
    // SAFETY: neither call has preconditions. A library can be loaded from any thread.
    if unsafe { libc::syscall(libc::SYS_gettid) == libc::getpid().into() } {
        in_process::wait_when_main_ends();
    }
}

/// The file that the hook is in.
enum Home {
    Executable,
    /// By the name that it was loaded by.
    Library(&'static CStr),
}

/// `None` if `/proc/self/exe` cannot be made to run the hook, as when the program was started through the dynamic loader.
/// A set-user-id program must not let its caller make it a worker.
fn home() -> Option<Home> {
    let object_at = |address: *const c_void| {
        let mut info = MaybeUninit::<libc::Dl_info>::uninit();
        // SAFETY: `dladdr` reads nothing at the address, and fills `info` when it succeeds.
        unsafe { (libc::dladdr(address, info.as_mut_ptr()) != 0).then(|| info.assume_init()) }
    };
    // SAFETY: `getauxval` has no preconditions.
    let [headers, loader, secure] =
        [libc::AT_PHDR, libc::AT_BASE, libc::AT_SECURE].map(|key| unsafe { libc::getauxval(key) });
    let ours = object_at(std::hint::black_box(&raw const HOOK).cast()).filter(|_| secure == 0 && loader != 0)?;
    if ours.dli_fbase == object_at(headers as *const c_void)?.dli_fbase {
        return Some(Home::Executable);
    }
    // SAFETY: the name is a C string, which lasts as long as this code is loaded.
    Some(Home::Library(unsafe { CStr::from_ptr(ours.dli_fname) }))
}

/// Whether [`command`] runs the hook.
pub fn can_start() -> bool {
    home().is_some_and(|home| {
        fs::exists(EXECUTABLE).unwrap_or(false) && (matches!(home, Home::Executable) || preload::works())
    })
}

/// In a process that was started as a worker: whether that was for this copy of hipkern.
pub fn is_meant() -> bool {
    home().is_some_and(|home| if let Home::Library(name) = home { preload::take(name) } else { true })
}

/// In a worker: where its jobs come from, and where its replies go.
pub fn connect() -> io::Result<(UnixStream, UnixStream)> {
    // SAFETY: the limit is a valid struct. A crash is reported to the parent, and needs no core.
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
    // comgr copies its device libraries, megabytes of them, for each compile. If that memory went back to the
    // system, faulting it in again would be a fifth of a small compile.
    // SAFETY: `mallopt` has no preconditions.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 256 << 20);
        // Only the main heap grows in steps that huge pages fit in.
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_TOP_PAD, 32 << 20);
    }
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    Ok((socket.try_clone()?, socket))
}

/// In a worker: removes its folder, and ends it together with the programs that it started.
pub fn end(folder: &Path) -> ! {
    // Only the leader of its own group, in its own folder, was started by a crew.
    // SAFETY: these calls have no preconditions.
    unsafe {
        if libc::getpgrp() == libc::getpid() && folder.join(OUTPUT).is_file() {
            child::remove(folder);
            libc::kill(0, libc::SIGKILL);
        }
        libc::_exit(1)
    }
}

/// Starts this executable again.
pub fn command(folder: &Path) -> io::Result<Command> {
    let mut command = Command::new(EXECUTABLE);
    command.arg0("hipkern-worker").env("TMPDIR", folder).process_group(0);
    // Huge pages for the heap spare a first compile many of its page faults.
    if std::env::var_os("GLIBC_TUNABLES").is_none() {
        command.env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
    }
    preload::add(&mut command, folder)?;
    Ok(command)
}

/// The parent's end.
pub struct Link {
    pub child: Child,
    socket: Uninherited<UnixStream>,
}

impl Link {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let socket = Uninherited::new(socket);
        Ok(Self { child: command.stdin(OwnedFd::from(theirs)).spawn()?, socket })
    }

    pub fn exchange(&mut self, job: &Job, limit: Duration) -> io::Result<Outcome> {
        let limit = Some(limit.max(Duration::from_micros(1)));
        self.socket.set_read_timeout(limit)?;
        self.socket.set_write_timeout(limit)?;
        child::send(&mut *self.socket, job)?;
        child::receive(&mut *self.socket)
    }

    /// Ends the worker, which must not have been waited for, and the programs that it started.
    pub fn kill(&mut self) {
        // SAFETY: `kill` has no preconditions. The group is the worker's own.
        unsafe { libc::kill(-(self.child.id() as libc::pid_t), libc::SIGKILL) };
    }
}

pub fn describe(status: ExitStatus) -> String {
    status.to_string()
}
