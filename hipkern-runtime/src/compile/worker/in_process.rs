//! Compiles on a thread of this process.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Once, PoisonError, RwLock};
use std::thread;

use crate::compile::backend;
use crate::compile::job::{Job, Outcome};
use crate::error::{Result, error};

/// Held shared by each running job, and for good by a process that exits.
static RUNNING: RwLock<()> = RwLock::new(());

pub(super) fn run(job: &Job) -> Result<Outcome> {
    let _running = RUNNING.read().unwrap_or_else(PoisonError::into_inner);
    // A failure shows again, with its reason, when the job runs.
    _ = backend::load(job);
    wait_at_exit();
    thread::scope(|scope| {
        let thread = thread::Builder::new().name("hipkern-compile".into()).stack_size(backend::STACK_SIZE);
        let thread = thread.spawn_scoped(scope, || {
            COMPILING.set(true);
            backend::run(job, &std::env::temp_dir())
        });
        let thread = thread.map_err(|why| error!(CompilerFailed, "cannot start a thread for the compiler: {why}"))?;
        thread.join().map_err(|_| error!(CompilerFailed, "the compiler's thread panicked"))
    })
}

thread_local!(static COMPILING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });

/// Waits for running jobs, under whose feet `exit` would destroy LLVM's globals, and lets no more start.
extern "C" fn wait() {
    static WAITED: Once = Once::new();
    // A compiler that calls `exit` would wait for itself.
    if !COMPILING.get() {
        WAITED.call_once(|| std::mem::forget(RUNNING.write()));
    }
}

/// Makes an `exit` on the calling thread, which must be the main one, [`wait`] first of all.
///
/// Thread-locals are dropped ahead of every exit handler, also those that a compiler adds mid-job.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(super) fn wait_when_main_ends() {
    struct Waiter;
    impl Drop for Waiter {
        fn drop(&mut self) {
            wait();
        }
    }
    thread_local!(static WAITER: Waiter = const { Waiter });
    WAITER.with(|_| ());
}

/// Does the same for an `exit` on another thread, as far as an exit handler can.
///
/// Handlers run in reverse order, and a compiler adds its own when it is loaded and during its
/// first jobs. So this one is added again after each of those.
fn wait_at_exit() {
    static ADDED: AtomicUsize = AtomicUsize::new(0);
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
    }
    if ADDED.fetch_add(1, Ordering::Relaxed) < 16 {
        atexit(wait);
    }
}
