//! The worker's side: takes over the process before `main`, and serves jobs on standard input.

use std::ffi::c_void;
use std::io::{self, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::mpsc;
use std::{env, fs, thread};

use super::{STACK_SIZE, run_here};
use crate::compile::job::Job;
use crate::wire::Wire;

/// Set to [`TOKEN`] for a worker.
pub(super) const VARIABLE: &str = "HIPKERN_IS_WORKER";
/// An executable can hold two versions of this crate, each with a hook.
pub(super) const TOKEN: &str = env!("CARGO_PKG_VERSION");

/// The lowest priority that programs may use, so it runs before their own constructors.
#[used]
#[unsafe(link_section = ".init_array.00101")]
static HOOK: extern "C" fn() = hook;

extern "C" fn hook() {
    if env::var_os(VARIABLE).is_some_and(|token| token == TOKEN) && can_start() {
        _ = serve();
        end();
    }
    // SAFETY: neither call has preconditions. A library can be loaded from any thread.
    if unsafe { libc::syscall(libc::SYS_gettid) == libc::getpid().into() } {
        super::in_process::wait_when_main_ends();
    }
}

/// Whether starting `/proc/self/exe` runs the hook.
///
/// It does not if hipkern is in a shared library, or if the program was started through the
/// dynamic loader. A set-user-id program must not let its caller make it a worker.
pub(super) fn can_start() -> bool {
    let object_at = |address: *const c_void| {
        let mut info = MaybeUninit::<libc::Dl_info>::uninit();
        // SAFETY: `dladdr` reads nothing at the address, and fills `info` when it succeeds.
        unsafe { (libc::dladdr(address, info.as_mut_ptr()) != 0).then(|| info.assume_init().dli_fbase) }
    };
    // SAFETY: `getauxval` has no preconditions.
    let [headers, loader, secure] =
        [libc::AT_PHDR, libc::AT_BASE, libc::AT_SECURE].map(|key| unsafe { libc::getauxval(key) });
    let ours = object_at(std::hint::black_box(&raw const HOOK).cast());
    secure == 0
        && loader != 0
        && ours.is_some()
        && ours == object_at(headers as *const c_void)
        && fs::exists("/proc/self/exe").unwrap_or(false)
}

fn serve() -> io::Result<()> {
    // SAFETY: the limit is a valid struct. A crash is reported to the parent, and needs no core.
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut replies = socket.try_clone()?;
    let (sender, jobs) = mpsc::channel::<Job>();
    thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
        let output = env::temp_dir().join(OUTPUT);
        let serve = || jobs.iter().try_for_each(|job| send(&mut replies, &run_here(&job, Some(output.clone()))));
        _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(serve));
        end()
    })?;
    // This thread only reads, so it sees the parent go even while the compiler hangs.
    loop {
        sender.send(receive(&mut socket)?).map_err(io::Error::other)?;
    }
}

/// Removes the worker's folder, and ends it together with the programs that it started.
fn end() -> ! {
    // Only the leader of its own group, in its own folder, was started by a crew.
    // SAFETY: these calls have no preconditions.
    unsafe {
        let folder = env::temp_dir();
        if libc::getpgrp() == libc::getpid() && folder.join(OUTPUT).is_file() {
            _ = fs::remove_dir_all(folder);
            libc::kill(0, libc::SIGKILL);
        }
        libc::_exit(1)
    }
}

/// The file in a worker's folder that takes its standard output and error.
pub(super) const OUTPUT: &str = "hipkern-worker-output";

pub(super) fn send(socket: &mut impl Write, message: &impl Wire) -> io::Result<()> {
    let bytes = message.to_bytes();
    socket.write_all(&(bytes.len() as u64).to_le_bytes())?;
    socket.write_all(&bytes)
}

pub(super) fn receive<T: Wire>(socket: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    socket.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let mut bytes = Vec::with_capacity(length.min(64 << 20) as usize);
    socket.take(length).read_to_end(&mut bytes)?;
    T::from_bytes(&bytes).ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
}
